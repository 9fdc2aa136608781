"""Holding JSON to its schema, after forgiving the slips whose meaning is plain."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import nearest, quote, unknown
from .problems import Json, Problem, is_number

if TYPE_CHECKING:
    from jsonschema import ValidationError

Schema: TypeAlias = Mapping[str, Any]
Guess: TypeAlias = Callable[[str], str | None]

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "number": (float, int),
    "boolean": (bool,),
}
_IN_WORDS = {
    "object": "an object, as {...}",
    "array": "a list, as [...]",
    "string": "text in quotes",
    "number": "a number",
    "boolean": "true or false",
}


def validate(data: Json, schema: Schema, guess: Guess) -> tuple[Json, list[Problem]]:
    """Return `data` tidied, and all that is wrong with it.

    `schema` has no `$ref` left. `guess` may know what an unknown name was meant to be.
    """
    if conforms(data, schema):
        return data, []
    problems: list[Problem] = []
    data = _tidy(data, schema, [], problems, guess)
    if not conforms(data, schema):
        # jsonschema is slow to import and to run, so it is asked only what is wrong.
        from jsonschema import Draft202012Validator

        errors = Draft202012Validator(schema).iter_errors(data)
        problems += dict.fromkeys(p for error in errors for p in _explain(error, guess))
    return data, problems


def conforms(value: Any, schema: Schema) -> bool:
    """Say quickly whether jsonschema would pass `value`, and its numbers are finite."""
    kind = schema["type"]
    if type(value) not in _TYPES[kind]:
        return False
    if kind == "number":
        return schema["minimum"] <= value <= schema["maximum"]
    if kind == "array":
        items = schema["items"]
        fits = schema.get("minItems", 0) <= len(value) <= schema.get("maxItems", math.inf)
        return fits and all(conforms(item, items) for item in value)
    if kind == "object":
        fields = schema["properties"]
        return all(name in value for name in schema.get("required", ())) and all(
            name in fields and conforms(item, fields[name]) for name, item in value.items()
        )
    return "enum" not in schema or value in schema["enum"]


def fold(name: object) -> str:
    """Return a name without the letter case and separators that people vary."""
    return re.sub(r"[\s_.-]", "", str(name)).lower()


def _same_name(name: object, known: Iterable[str]) -> str | None:
    folded = fold(name)
    return next((candidate for candidate in known if fold(candidate) == folded), None)


def _tidy(
    value: Any, schema: Schema, at: list[str | int], problems: list[Problem], guess: Guess
) -> Any:
    kind = schema["type"]
    if kind == "object" and isinstance(value, dict):
        fields, tidied = schema["properties"], {}
        for written, item in value.items():
            name = written if written in fields else _same_name(written, fields)
            if name is None:
                problems.append(_unknown_field(str(written), item, fields, at, guess))
            elif item is not None:  # Strict structured output writes null for "left out".
                if name in tidied:
                    problems.append(given_twice(_path([*at, name])))
                tidied[name] = _tidy(item, fields[name], [*at, name], problems, guess)
        return tidied
    if kind == "array" and isinstance(value, list | tuple):
        return [_tidy(v, schema["items"], [*at, i], problems, guess) for i, v in enumerate(value)]
    if kind == "number" and (is_number(value) or isinstance(value, str)):
        try:
            number = float(value)
        except ValueError:
            return value
        except OverflowError:
            number = math.inf
        if math.isfinite(number):
            return value if type(value) is int else number
        problems.append(Problem(_path(at), f"{number} is not a finite number. Write a real value."))
        return math.nan
    if kind == "boolean" and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    if "enum" in schema and isinstance(value, str) and value not in schema["enum"]:
        return _same_name(value, schema["enum"]) or value
    return value


def given_twice(path: str, what: str = "this") -> Problem:
    return Problem(path, f"{what} is given twice, and only the last counts. Keep one.", "warning")


def _unknown_field(
    name: str, value: Any, fields: Schema, at: list[str | int], guess: Guess
) -> Problem:
    path = _path([*at, quote(name)[1:-1]])
    known = [field for field, schema in fields.items() if not schema.get("deprecated")]
    # Passing over a misspelt field, or a list or object, would silently lose motion.
    if nearest(name, known, cutoff=0.75) or (value and isinstance(value, list | dict)):
        meant = guess(name)
        return Problem(path, unknown("field", name, known, meant if meant in known else None))
    return Problem(path, "this field is not part of the format, and is ignored.", "warning")


def _explain(error: "ValidationError", guess: Guess) -> Iterator[Problem]:
    path, value = _path(error.absolute_path), error.instance
    schema: Any = error.schema
    hint = f" {schema['description']}" if "description" in schema else ""
    match error.validator:
        case "required":
            for name in schema["required"]:
                if name not in value:  # pyright: ignore[reportOperatorIssue]
                    about = schema["properties"][name].get("description", "")
                    message = f"this field is missing. Add it. {about}".strip()
                    yield Problem(_path([*error.absolute_path, name]), message)
        case "enum" if isinstance(value, str):
            meant = guess(value)
            meant = meant if meant in schema["enum"] else None
            yield Problem(path, unknown(schema["title"], value, schema["enum"], meant))
        case "type":
            shown = quote(json.dumps(value, default=str), 40)[1:-1]
            yield Problem(path, f"found {shown}. Write {_IN_WORDS[schema['type']]}.{hint}")
        case "minItems" | "maxItems":
            low, high = schema.get("minItems", 0), schema.get("maxItems")
            bound = "at least" if error.validator == "minItems" else "at most"
            need = f"exactly {low}" if low == high else f"{bound} {error.validator_value}"
            count = len(value)  # pyright: ignore[reportArgumentType]
            yield Problem(path, f"the list's length is {count}. It needs {need}.{hint}")
        case "minimum" | "maximum":
            within = f"{schema['minimum']:g}..{schema['maximum']:g}"
            yield Problem(path, f"{value:g} is out of range. Keep it within {within}.{hint}")


def _path(parts: Iterable[str | int]) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in parts).removeprefix(".")
