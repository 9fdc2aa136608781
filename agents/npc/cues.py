"""Taking cues out of a stream of text, and holding back no more of it than might be one.

A cue is written `[gesture: wave twice]`. Models also write it with other brackets, leave it
unclosed, or write a stage direction such as `[nods]` or `*waves*`; none of those is spoken.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_KEYWORD = "gesture"
_OTHER_KINDS = {"mood": "mood", "emotion": "mood", "style": "style"}
_LONGEST_CUE, _LONGEST_DIRECTION = 240, 48

_OPENER = re.compile(r"[\[<({*]")
_OPENING = re.compile(r"(?P<brackets>[\[<({*]{1,3}) ?(?P<word>/?[a-zA-Z]*)")
_CLOSERS = {"[": "]", "<": ">", "(": ")", "{": "}", "*": "*"}
# Where an unclosed cue most likely gave way to speech again.
_SPEECH_RESUMES = re.compile(
    r"(?<=\w)(?:[.,!?;]+(?=\s|$)|(?=\s+[A-Z\"\N{LEFT DOUBLE QUOTATION MARK}])|(?=\n))"
)


@dataclass(frozen=True)
class Cue:
    request: str
    kind: str = _KEYWORD
    """Or else "mood" or "style", as in `[mood: sad]`."""


class CueReader:
    """`is_gesture` says whether a few words in brackets, with no keyword, are a stage direction."""

    def __init__(self, is_gesture: Callable[[str], bool]) -> None:
        self._is_gesture = is_gesture
        self._held = ""
        self._after_space = True
        self._after_cue = False

    def feed(self, chunk: str, *, last: bool = False) -> Iterator[str | Cue]:
        """Yield the speech and the cues that this chunk completes."""
        text, self._held = self._held + chunk, ""
        while opener := _OPENER.search(text):
            yield from self._speak(text[: opener.start()])
            text = text[opener.start() :]
            found = self._read(text, last)
            if found is None:
                self._held = text
                return
            cue, length = found
            if cue is None:
                yield from self._speak(text[:length])
            else:
                self._after_cue = True
                if cue.request:
                    yield cue
            text = text[length:]
        yield from self._speak(text)

    def _speak(self, text: str) -> Iterator[str]:
        if self._after_cue and self._after_space:
            text = text.lstrip(" ")
        if text:
            self._after_space, self._after_cue = text[-1].isspace(), False
            yield text

    def _read(self, text: str, last: bool) -> tuple[Cue | None, int] | None:
        """Return the cue that `text` starts with, if any, and its length; None if too soon."""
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
        if word in (_KEYWORD, _KEYWORD + "s") and (brackets != "(" or rest[0] in ":="):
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
        return Cue(_request(body[: resumes.start()] if resumes else body)), start + (
            resumes.end() if resumes else len(body)
        )

    def _read_element(self, text: str, start: int, last: bool) -> tuple[Cue, int] | None:
        """Read `<gesture>wave</gesture>` up to its closing tag, which is then an empty cue."""
        end = text.find("<", start, start + _LONGEST_DIRECTION)
        if "/" in text[:start] or (end < 0 and (last or len(text) - start >= _LONGEST_DIRECTION)):
            return Cue(""), start
        return None if end < 0 else (Cue(_request(text[start:end])), end)

    def _read_direction(
        self, text: str, brackets: str, closers: str, last: bool
    ) -> tuple[Cue | None, int] | None:
        if brackets not in ("[", "[[", "*"):
            return None, 1
        words = re.match(r"[a-zA-Z][a-zA-Z ,'-]*|", text[len(brackets) :])
        assert words
        inside, after = words[0], text[len(brackets) + words.end() :]
        if len(inside) > _LONGEST_DIRECTION:
            return None, 1
        if after != closers and closers.startswith(after) and not last:
            return None
        # Asterisks also mark emphasis, so "*stop*" is speech and only "*stops*" a direction.
        narrated = brackets != "*" or inside.partition(" ")[0].endswith("s")
        if inside and after.startswith(closers) and narrated and self._is_gesture(inside):
            return Cue(inside), len(brackets) + len(inside) + len(closers)
        return None, 1


def _request(inside: str) -> str:
    named = re.sub(r"^\s*(?:name|type)\s*=", "", inside)
    return " ".join(re.sub(r"[:=\"/_]", " ", named).split()).strip(" '-")
