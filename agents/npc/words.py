"""`Transcript`: a turn's words as they arrive, and when each is spoken."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from ..voices.timing import Spoken
from .events import Speech
from .scripts import has_full_stop, is_abbreviation, is_unpunctuated, runs

_SECONDS_A_WORD, _SECONDS_A_LETTER, _MOST_LETTERS = 0.13, 0.052, 20
_SHORT_PAUSE, _LONG_PAUSE = 0.18, 0.4
_COMMAS = ",;:\u3001\uff0c\uff1b\uff1a\u060c\u061b\u1363\u1364\u104a"
_PAUSES = dict.fromkeys(_COMMAS, _SHORT_PAUSE) | dict.fromkeys(".!?…", _LONG_PAUSE)
_NON_LATIN_MARK = re.compile(r"(?!\w)[\u0370-\u1fff\u3000-\u303f\uff00-\uffef]")
# What a sign takes to say, beyond what it counts for as a letter.
_MORE_LETTERS = [
    (re.compile(r"(?!\w)[\u0900-\u0963\u0980-\u0eff\u102b-\u103e\u17b6-\u17d1]"), 1.0),  # Vowels.
    (re.compile(r"[\uac00-\ud7a3\u1200-\u135a]"), 1.4),  # Korean and Ethiopic syllables.
    (re.compile(r"[\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3]"), 0.4),  # Unwritten vowels.
]


class Transcript:
    """Times are estimated at about 160 words a minute, except those that are `given`.

    `given` has each word's seconds from the turn's start. It may grow while the turn streams.
    Better still is a word's entry in `spoken`, which must be there before its text is added.
    """

    def __init__(self, start: float, given: Sequence[float] = ()) -> None:
        self.text, self.start = "", start
        self.words: list[str] = []
        self.times: list[float] = []
        self.spoken: dict[int, Spoken] = {}
        self.sound_ends = start
        self._offsets: list[int] = []
        self._given = given
        self._last_run = 0
        """The index of the first word that more text could lengthen, or part differently."""

    def add(self, text: str, now: float) -> Speech:
        """Take more text, and return it with the times at which it is spoken."""
        first, before = self._last_run, len(self.text)
        resume = self.offset_of(first)
        earlier = list(zip(self._offsets[first:], self.times[first:], strict=True))[::-1]
        del self.words[first:], self.times[first:], self._offsets[first:]
        self.text += text
        for run in runs(self.text, resume):
            self._last_run = len(self.words)
            for offset, word in run:
                if earlier and earlier[-1][0] != offset:
                    earlier.clear()
                self.times.append(earlier.pop()[1] if earlier else self.next_time(now))
                self.words.append(word)
                self._offsets.append(offset)
        known = bisect_left(self._offsets, before)
        begins = self.times[min(known, len(self.times) - 1)] if self.times else now
        offsets = (offset - before for offset in self._offsets[known:])
        return Speech(text, begins, tuple(zip(offsets, self.times[known:], strict=True)))

    @property
    def settled(self) -> int:
        """How many words no further text can change, nor whether they end a sentence."""
        if not self.text[-1:].isspace():
            return self._last_run
        return len(self.words) - bool(self.words and self._ends_phrase(len(self.words) - 1))

    def ends_sentence(self, index: int) -> bool:
        """Whether a sentence ends with a word that is settled, or of a line that has ended."""
        if self._ends_phrase(index):
            # Thai also puts spaces round numbers and foreign words.
            return index + 1 == len(self.words) or is_unpunctuated(self.words[index + 1][0])
        return has_full_stop(self.words[index]) and not is_abbreviation(self.words[index])

    def next_time(self, now: float) -> float:
        """Return when a word that arrived now would be spoken."""
        if spoken := self.spoken.get(len(self.words)):
            return spoken.start
        if len(self.words) < len(self._given):
            return round(self.start + self._given[len(self.words)], 3)
        return round(max(self.end, now), 3)

    @property
    def end(self) -> float:
        if not self.words:
            return self.sound_ends
        last = self.words[-1]
        pause = _PAUSES.get(last.rstrip("\"')")[-1:], 0.0)
        if not last.isascii():
            if _NON_LATIN_MARK.search(last) and has_full_stop(last):
                pause = _LONG_PAUSE
            elif self._ends_phrase(len(self.words) - 1):
                pause = _SHORT_PAUSE
        said = self.times[-1] + self.seconds_to_say(len(self.words) - 1)
        return round(max(said + pause, self.sound_ends), 3)

    def seconds_to_say(self, index: int) -> float:
        """Return how long a word lasts, or is likely to, without any pause after it."""
        if spoken := self.spoken.get(index):
            return spoken.end - spoken.start
        word = self.words[index]
        letters = sum(sign.isalnum() for sign in word)
        if not word.isascii():
            letters += sum(more * len(signs.findall(word)) for signs, more in _MORE_LETTERS)
        return _SECONDS_A_WORD + _SECONDS_A_LETTER * min(letters, _MOST_LETTERS)

    def offset_of(self, word: int) -> int:
        return self._offsets[word] if word < len(self._offsets) else len(self.text)

    def words_before(self, time: float) -> int:
        return bisect_left(self.times, time)

    def _ends_phrase(self, index: int) -> bool:
        """Whether a word is followed by the space that Thai and Lao have for punctuation."""
        after = self._offsets[index] + len(self.words[index])
        return self.text[after : after + 1].isspace() and is_unpunctuated(self.words[index][-1])
