"""`Transcript`: a turn's words as they arrive, and when each is spoken."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from .events import Speech

_SECONDS_A_WORD, _SECONDS_A_LETTER = 0.13, 0.052
_PAUSES = dict.fromkeys(",;:", 0.18) | dict.fromkeys(".!?…", 0.4)
# Scripts that are written without spaces get a word for each sign.
_SIGNS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_SIGNS}][^\w\s]*|[^\s{_SIGNS}]+")


def well_formed(text: str) -> str:
    """Leave out any half of a surrogate pair: it is no character, and cannot be sent or said."""
    return re.sub("[\ud800-\udfff]", "", text)


class Transcript:
    """Times are estimated at about 160 words a minute, except those that are `given`.

    `given` has each word's seconds from the turn's start. It may grow while the turn streams.
    """

    def __init__(self, start: float, given: Sequence[float] = ()) -> None:
        self.text, self.start = "", start
        self.words: list[str] = []
        self.times: list[float] = []
        self._offsets: list[int] = []
        self._given = given

    def add(self, text: str, now: float) -> Speech:
        """Take more text, and return it with the times at which it is spoken."""
        known, before = len(self.words), len(self.text)
        self.text += text
        # The last word may have been only the start of one.
        resume = self._offsets[-1] if known else 0
        for index, found in enumerate(_WORD.finditer(self.text, resume), start=max(known - 1, 0)):
            if index < known:
                self.words[index] = found[0]
                continue
            self.times.append(self.next_time(now))
            self.words.append(found[0])
            self._offsets.append(found.start())
        begins = self.times[min(known, len(self.times) - 1)] if self.times else now
        offsets = (offset - before for offset in self._offsets[known:])
        return Speech(text, begins, tuple(zip(offsets, self.times[known:], strict=True)))

    def next_time(self, now: float) -> float:
        """Return when a word that arrived now would be spoken."""
        if len(self.words) < len(self._given):
            return round(self.start + self._given[len(self.words)], 3)
        return round(max(self.end, now), 3)

    @property
    def end(self) -> float:
        if not self.words:
            return self.start
        last = self.words[-1]
        letters = min(sum(sign.isalnum() for sign in last), 20)
        pause = _PAUSES.get(last.rstrip("\"')")[-1:], 0.0)
        return round(self.times[-1] + _SECONDS_A_WORD + _SECONDS_A_LETTER * letters + pause, 3)

    def offset_of(self, word: int) -> int:
        return self._offsets[word] if word < len(self._offsets) else len(self.text)

    def words_before(self, time: float) -> int:
        return bisect_left(self.times, time)
