"""Reading JSON from loosely written text, and writing it with one track a line."""

import json
import marshal
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from .disk import MAX_TEXT_BYTES
from .errors import KinesicError, quote

MAX_DEPTH = 32
MAX_VALUES = 4_000_000
MAX_FIELDS = 1000
"""In one object."""
MAX_OBJECTS = 1000
"""Side by side in one text."""

_NESTING = (dict, list, tuple)
_SCALARS = (float, int, str, type(None))
_PLAIN = {dict, list, bool, *_SCALARS}

# Sound JSON needs none of these, so `re` is left to compile each when it is first used.
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*|#[^\n]*|/\*.*?(?:\*/|\Z)"
_OBJECT_START = r"""\{\s*(?:["'}/#]|\w+\s*:|\Z)"""
_STRUCTURE = rf'(?s){_STRING}|{_COMMENT}|```|[{{}}]|"[^\n]*'
_COMMENTS = rf'(?s)({_STRING}|"[^\n]*)|{_COMMENT}'
_TRAILING_COMMAS = rf'({_STRING}|"[^\n]*)|,(?=\s*+[}}\]])'
_FIELD = rf'(?P<field>"\s?:\s?{_STRING}(?=\s*+[,}}]))'


class Unreadable(KinesicError):
    """Text that holds no whole JSON object, or one that is past the limits."""


def read_object(
    text: str, wanted: Callable[[dict[str, Any]], bool] = bool
) -> tuple[dict[str, Any], list[str]]:
    """Return the JSON object in `text`, and the names that it gives twice in one object.

    Reasoning, code fences, prose, comments and trailing commas are passed over. Of several objects
    the last `wanted` one counts. An object that never closes is an error, whatever came before it.
    """
    if len(text) > MAX_TEXT_BYTES:
        raise Unreadable(f"the text is over {MAX_TEXT_BYTES // 2**20} MiB. Use fewer keys.")
    try:
        value, twice = _loads(text)
        if isinstance(value, dict):
            return value, twice
    except ValueError:
        pass

    text = _blank_reasoning(text)
    chosen: tuple[dict[str, Any], list[str]] | None = None
    failure, longest = None, 0
    for start, source in _objects(text):
        try:
            found = _loads(re.sub(_TRAILING_COMMAS, _blank, re.sub(_COMMENTS, _blank, source)))
            if chosen is None or wanted(found[0]) or not wanted(chosen[0]):
                chosen, longest = found, len(source) if wanted(found[0]) else longest
        except ValueError as error:
            # A broken object that dwarfs the sound one before it is the real answer.
            if len(source) > longest / 2:
                chosen, longest, failure = None, len(source), (start, error)
    if chosen is not None and (not longest or wanted(chosen[0])):
        return chosen
    if failure:
        raise _syntax_error(text, *failure)
    raise Unreadable("no JSON object was found. Write one, as {...}.")


def read_object_or_list(text: str, list_name: str) -> dict[str, Any]:
    """Return the JSON object in `text`. Text that is one list gives `{list_name: list}`."""
    bare = text.lstrip().startswith("[")
    return read_object(f"{{{json.dumps(list_name)}: {text}\n}}" if bare else text)[0]


def _blank_reasoning(text: str) -> str:
    """Put spaces in the place of a model's reasoning, so that positions still hold."""
    from .reasoning import TAG, answer_spans

    if not TAG.search(text):
        return text
    found = re.finditer(f"{_FIELD}|{TAG.pattern}", text, TAG.flags)
    tags = (tag for tag in found if not tag["field"])
    pieces, done = [], 0
    for start, end in answer_spans(text, tags):
        pieces += re.sub(r"[^\n]", " ", text[done:start]), text[start:end]
        done = end
    if not (answer := "".join(pieces)).strip():
        raise Unreadable("the text is all reasoning, with no answer after it. Write the JSON.")
    return answer


def _objects(text: str) -> Iterator[tuple[int, str]]:
    """Yield each outermost stretch of text that looks like an object, with where it starts."""
    end = 0
    for _ in range(MAX_OBJECTS + 1):
        if not (found := re.compile(_OBJECT_START).search(text, end)):
            return
        end = _closing_brace(text, found.start())
        yield found.start(), text[found.start() : end]
    raise Unreadable(f"the text holds over {MAX_OBJECTS:,} JSON objects. Send one.")


def _loads(text: str) -> tuple[Any, list[str]]:
    twice: list[str] = []

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        built = dict(pairs)
        if len(built) < len(pairs):
            twice.extend(name for name, n in Counter(name for name, _ in pairs).items() if n > 1)
        return built

    try:
        return json.loads(text, object_pairs_hook=build), twice
    except RecursionError:
        raise _too_deep() from None


def _closing_brace(text: str, start: int) -> int:
    depth = 0
    for token in re.compile(_STRUCTURE).finditer(text, start):
        if token[0] == "```":
            break
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    raise Unreadable(
        "the JSON is cut off: its opening { is never closed. Send it whole, with fewer keys if "
        "it was too long."
    )


def _blank(match: re.Match[str]) -> str:
    """Keep a string; put spaces in the place of anything else, so that positions still hold."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def _syntax_error(text: str, offset: int, error: ValueError) -> Unreadable:
    if not isinstance(error, json.JSONDecodeError):
        return Unreadable("a number has thousands of digits. Round it.")
    at = offset + error.pos
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return Unreadable(
        f"not valid JSON at line {line}, column {column}, near {quote(text[at : at + 24])}: "
        f"{error.msg}. Correct it there."
    )


def _too_deep() -> Unreadable:
    return Unreadable(f"the JSON is nested over {MAX_DEPTH} levels deep. A clip needs 5 at most.")


def require_shallow(value: Any) -> None:
    """Refuse nesting that would overflow the stack of whatever walks it, and sizes past reason."""
    _types_in(value)


def json_copy(value: dict[str, Any]) -> dict[str, Any]:
    """Return `as_json` of an object that `require_shallow` would let pass."""
    return marshal.loads(marshal.dumps(value, 2)) if _types_in(value) <= _PLAIN else as_json(value)


def in_json_types(value: dict[str, Any]) -> dict[str, Any]:
    """As `json_copy`, but an object that has only JSON's types is returned itself."""
    return value if _types_in(value) <= _PLAIN else as_json(value)


def _types_in(value: Any) -> set[type]:
    level: list[Any] = [value]
    count, kinds, found = 0, {type(value)}, set[type]()
    for _ in range(MAX_DEPTH):
        if (count := count + sum(map(len, level))) > MAX_VALUES:
            raise Unreadable(f"the JSON holds over {MAX_VALUES:,} values. Use fewer keys.")
        if {dict, list} <= kinds or not kinds <= _PLAIN:
            objects = [p for p in level if isinstance(p, dict)]
            lists = [p for p in level if not isinstance(p, dict)]
        else:
            objects, lists = (level, []) if dict in kinds else ([], level)
        if max(map(len, objects), default=0) > MAX_FIELDS:
            raise Unreadable(f"an object has over {MAX_FIELDS:,} fields. Write keys as a list.")
        children = [*chain.from_iterable(chain(map(dict.values, objects), lists))]
        found |= (kinds := set(map(type, children)))
        nesting = [issubclass(kind, _NESTING) for kind in kinds]
        if not any(nesting):
            return found
        level = children if all(nesting) else [c for c in children if isinstance(c, _NESTING)]
    raise _too_deep()


def as_json(value: Any) -> Any:
    """Return a copy in JSON's own types: a tuple as a list, and what JSON lacks as its text."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, dict):
        return {name: as_json(item) for name, item in value.items()}
    return list(map(as_json, value)) if isinstance(value, _NESTING) else str(value)


def write_object(data: dict[str, Any]) -> str:
    """Return JSON with one track, joint or goal a line."""

    def entry(name: str, value: Any) -> str:
        if value and isinstance(value, list) and isinstance(value[0], dict):
            rows = ",\n".join(f"    {json.dumps(row)}" for row in value)
            return f"  {json.dumps(name)}: [\n{rows}\n  ]"
        return f"  {json.dumps(name)}: {json.dumps(value)}"

    return "{\n" + ",\n".join(entry(*item) for item in data.items()) + "\n}\n"
