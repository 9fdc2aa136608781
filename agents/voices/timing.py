"""From an utterance to the times and the sounds of its words, by the best that it has."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from ...acting.talk.phones import Phone, phones_of, spread
from ...acting.talk.spelling import pronounce
from .base import Utterance

_LAST_SHAPE, _LONGEST_SHAPE, _A_LETTER = 0.12, 0.5, 0.08
_SLOWEST = 1.8
"""How many times longer than we reckon a word may last before the rest of its time is a pause."""


@dataclass(frozen=True)
class Spoken:
    """One word. Its `phones` are None where only its spelling can tell them."""

    start: float
    end: float
    phones: tuple[Phone, ...] | None = None

    def delayed(self, seconds: float) -> Self:
        phones = self.phones and tuple(phone.delayed(seconds) for phone in self.phones)
        return type(self)(round(self.start + seconds, 3), self.end + seconds, phones)


@dataclass(frozen=True)
class Written:
    """One word, at its `offset` in a text, and the `seconds` that we reckon it takes."""

    text: str
    offset: int
    seconds: float


def time_words(words: Sequence[Written], utterance: Utterance) -> tuple[list[Spoken], str]:
    """Return how each word is spoken, as far as an utterance tells, and any note about that."""
    spoken = _as_given(words, utterance)
    if utterance.visemes:
        phones = _phones_given(utterance)
        spoken = spoken if len(spoken) == len(words) else _over(words, phones)
        return _with_phones(spoken, phones), ""
    if not (audio := utterance.audio) or not words:
        return spoken, ""

    from .aligner import Unaligned, align
    from .loudness import Loudness

    texts, loudness = [word.text for word in words], Loudness.of(audio)
    note = "The sound is silent, so the lips stay shut."
    if loudness.speaking.any():
        try:
            return _of_phones(align(audio, texts, loudness)), ""
        except Unaligned as why:
            note = f"The lips follow the sound's loudness: {why}."
    if len(spoken) == len(words):
        return spoken, ""
    starts = loudness.word_starts(texts)
    spoken = [Spoken(*times) for times in pairwise(starts)]
    return _with_phones(spoken, loudness.phones(texts, starts)), note


def _as_given(words: Sequence[Written], utterance: Utterance) -> list[Spoken]:
    if len(letters := utterance.letter_times) and not len(utterance.word_times):
        times = [*letters, letters[-1] + _A_LETTER]
        return [_by_letter(word, times) for word in words if word.offset < len(letters)]
    starts = list(utterance.word_times[: len(words)])
    ends = [*starts[1:], np.inf]
    return [
        Spoken(start, end if end - start < _SLOWEST * word.seconds else start + word.seconds)
        for word, start, end in zip(words, starts, ends, strict=False)
    ]


def _by_letter(word: Written, times: Sequence[float]) -> Spoken:
    """Return a word whose sounds are spread over its letters, each of which has its own length."""
    sounded = [i for i, sign in enumerate(word.text) if sign.isalnum()] or [0]
    at = np.minimum(word.offset + np.arange(sounded[0], sounded[-1] + 2), len(times) - 1)
    letters = np.array([times[i] for i in at])

    def when(share: float) -> float:
        return float(np.interp(share, np.linspace(0, 1, len(letters)), letters))

    phones = spread(pronounce(word.text), 0.0, 1.0)
    timed = tuple(replace(p, start=when(p.start), end=when(p.end)) for p in phones)
    return Spoken(times[word.offset], when(1.0), timed)


def _phones_given(utterance: Utterance) -> list[Phone]:
    ends = [*(time for time, _ in utterance.visemes[1:]), utterance.visemes[-1][0] + _LAST_SHAPE]
    return [
        phone
        for (start, name), end in zip(utterance.visemes, ends, strict=True)
        for phone in phones_of(str(name), start, min(end, start + _LONGEST_SHAPE)) or ()
    ]


def _over(words: Sequence[Written], phones: Sequence[Phone]) -> list[Spoken]:
    """Return words that share some phones between them, by how many their spelling suggests."""
    counts = np.cumsum([0, *(len(pronounce(word.text)) for word in words)])
    times = [*(phone.start for phone in phones), phones[-1].end if phones else 0.0]
    firsts = counts * len(phones) // max(counts[-1], 1)
    return [Spoken(times[first], times[stop]) for first, stop in pairwise(firsts)]


def _with_phones(words: Sequence[Spoken], phones: Sequence[Phone]) -> list[Spoken]:
    """Return words that each have the phones up to the next word, and end with them."""
    starts, own = [word.start for word in words], [list[Phone]() for _ in words]
    for phone in phones if words else ():
        own[max(bisect_right(starts, (phone.start + phone.end) / 2) - 1, 0)].append(phone)
    return [
        Spoken(start, max(start, sounds[-1].end) if sounds else start, tuple(sounds))
        for start, sounds in zip(starts, own, strict=True)
    ]


def _of_phones(words: Sequence[Sequence[Phone]]) -> list[Spoken]:
    """A word with no sound, such as a dash, is where the one before it ended."""
    spoken: list[Spoken] = []
    for phones in words:
        end = phones[-1].end if phones else spoken[-1].end if spoken else 0.0
        spoken.append(Spoken(phones[0].start if phones else end, end, tuple(phones)))
    return spoken
