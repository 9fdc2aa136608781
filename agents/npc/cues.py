"""Taking cues out of a stream of text, and holding back no more of it than might be one.

A cue is written `[gesture: wave twice]`. Models also write it with other brackets, leave it
unclosed, or write a stage direction such as `[nods]` or `*waves*`; none of those is spoken,
and nor is their reasoning.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...motion.reasoning import ReasoningFilter
from .directions import Aside
from .scripts import open_phrase_length

_KEYWORD = "gesture"
_OTHER_KINDS = {"mood": "mood", "emotion": "mood", "style": "style"}
_LONGEST_CUE, _LONGEST_ELEMENT, _LONGEST_DIRECTION = 240, 48, 400
_CONTEXT = 24
"""How many of the last characters spoken bear on what a bracket means."""

_FULL_WIDTH = str.maketrans(
    "\u3010\u3011\u3014\u3015\u3016\u3017\u3008\u3009\u300a\u300b\u3000", "[][][]<><> "
) | {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
_OPENER = re.compile(r"[\[<({*_]")
_OPENING = re.compile(r"(?P<brackets>[\[<({*_]{1,3}) ?(?P<word>/?[a-zA-Z]*)")
_CLOSERS = {"[": "]", "<": ">", "(": ")", "{": "}", "*": "*", "_": "_"}
# Where an unclosed cue most likely gave way to speech again.
_SPEECH_RESUMES = re.compile(
    r"(?<=\w)(?:[.,!?;]+(?=\s|$)|(?=\s+[A-Z\"\N{LEFT DOUBLE QUOTATION MARK}])|(?=\n))"
)


@dataclass(frozen=True)
class Cue:
    request: str
    kind: str = _KEYWORD
    """Or else "mood" or "style", as in `[mood: sad]`, or "direction", as in `*she nods*`."""


class CueReader:
    """`is_gesture` says whether a few words in brackets, with no keyword, can be acted.

    The result is the same however the text is split, but for reasoning that has no opening tag:
    what came of it in earlier chunks cannot be taken back.
    """

    def __init__(self, is_gesture: Callable[[str], bool]) -> None:
        self._is_gesture = is_gesture
        self._reasoning = ReasoningFilter()
        self._held = self._spoken = ""
        self._after_cue = False

    def feed(self, chunk: str, *, last: bool = False) -> Iterator[str | Cue]:
        """Yield the speech and the cues that this chunk completes."""
        text, self._held = self._held + self._reasoning.feed(chunk, last=last), ""
        plain, start = text.translate(_FULL_WIDTH), 0
        while opener := _OPENER.search(plain, start):
            yield from self._speak(text[start : opener.start()])
            start = opener.start()
            found = self._read(plain[start:], last)
            if found is None:
                self._held = text[start:]
                return
            cue, length = found
            if cue is None:
                yield from self._speak(text[start : start + length])
            else:
                self._after_cue = True
                if cue.request:
                    yield cue
            start += length
        # Speech says where its words begin, which in Thai is known only at the phrase's end.
        end = len(text) - (0 if last else open_phrase_length(text[start:]))
        self._held = text[end:]
        yield from self._speak(text[start:end])

    def _speak(self, text: str) -> Iterator[str]:
        if self._after_cue and not self._spoken[-1:].strip():
            text = text.lstrip(" ")
        if text:
            self._spoken, self._after_cue = (self._spoken + text)[-_CONTEXT:], False
            yield text

    def _read(self, text: str, last: bool) -> tuple[Cue | None, int] | None:
        """Return the cue that `text` starts with, if any, and its length; None if too soon."""
        if text[0] == "_" and self._spoken[-1:].isalnum():
            return None, 1
        opening = _OPENING.match(text)
        assert opening
        brackets, word = opening["brackets"], opening["word"].lower().removeprefix("/")
        closers = "".join(_CLOSERS[bracket] for bracket in reversed(brackets))
        rest = text[opening.end() :]
        if not rest and _KEYWORD.startswith(word.removesuffix("s")):
            if not last:
                return None
            # The stream ended in the middle of the keyword.
            return (Cue(""), len(text)) if len(word) > 1 else (None, len(text))
        # "(gesture of goodwill)" is speech; in any bracket but a round one it is a cue.
        if word in (_KEYWORD, _KEYWORD + "s") and (brackets not in ("(", "_") or rest[0] in ":="):
            return self._read_marked(text, opening.end(), closers, last)
        if rest in ("", " ") and not last and any(k.startswith(word) for k in _OTHER_KINDS):
            return None
        if word in _OTHER_KINDS and rest.lstrip(" ").startswith((":", "=")):
            found = self._read_marked(text, opening.end(), closers, last)
            return found and (Cue(found[0].request, _OTHER_KINDS[word]), found[1])
        return self._read_direction(text, brackets, closers, last)

    def _read_marked(
        self, text: str, start: int, closers: str, last: bool
    ) -> tuple[Cue, int] | None:
        body = text[start : start + _LONGEST_CUE]
        # Any closing bracket will do, but for a round one that the cue opened itself.
        outside = re.sub(r"\([^()]*(?:\)|$)", lambda aside: " " * len(aside[0]), body)
        end = re.search(rf"[\]>}}){re.escape(closers[0])}]|(?=[\[<\n])", outside)
        if end is None and not last and len(body) < _LONGEST_CUE:
            return None
        if end and end[0]:
            length = start + end.start()
            for closer in closers[1:]:
                if length + 1 == len(text) and not last:
                    return None
                length += text[length + 1 : length + 2] == closer
            inside = body[: end.start()]
            if text[0] == "<" and not inside.strip():
                return self._read_element(text, length + 1, last)
            return Cue(_request(inside)), length + 1
        body = body[: end.start()] if end else body
        resumes = _SPEECH_RESUMES.search(body)
        cue_ends, speech_begins = resumes.span() if resumes else (len(body), len(body))
        return Cue(_request(body[:cue_ends])), start + speech_begins

    def _read_element(self, text: str, start: int, last: bool) -> tuple[Cue, int] | None:
        """Read `<gesture>wave</gesture>` up to its closing tag, which is then an empty cue."""
        end = text.find("<", start, start + _LONGEST_ELEMENT)
        if "/" in text[:start] or (end < 0 and (last or len(text) - start >= _LONGEST_ELEMENT)):
            return Cue(""), start
        return None if end < 0 else (Cue(_request(text[start:end])), end)

    def _read_direction(
        self, text: str, brackets: str, closers: str, last: bool
    ) -> tuple[Cue | None, int] | None:
        start = len(brackets)
        body = text[start : start + _LONGEST_DIRECTION]
        inside = re.split(rf"[{re.escape(closers[0])}\n]", body, maxsplit=1)[0]
        aside, rest = Aside(inside, brackets[-1], self._spoken), text[start + len(inside) :]
        if not aside.may_direct() or len(inside) == _LONGEST_DIRECTION:
            return None, 1
        # What follows shows whether a sentence runs on through the brackets.
        after = rest[len(closers) : len(closers) + _CONTEXT]
        if not last and closers.startswith(rest[: len(closers)]) and _may_go_on(after):
            return None
        # A direction may be cut off by the end of the stream.
        closed = rest.startswith(closers) or (not rest and " " in inside.strip())
        if closed and aside.directs(after.lstrip(" ")[:1], self._is_gesture):
            direction = Cue(" ".join(inside.split()).rstrip("."), "direction")
            return direction, min(start + len(inside) + len(closers), len(text))
        return None, 1


def _may_go_on(spaces: str) -> bool:
    return len(spaces) < _CONTEXT and not spaces.strip(" ")


def _request(inside: str) -> str:
    named = re.sub(r"^\s*(?:name|type)\s*=", "", inside)
    return " ".join(re.sub(r"[:=\"/_]", " ", named).split()).strip(" '-")
