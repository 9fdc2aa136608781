"""`Voice` and `Utterance`: what speaks a text, and all that is known of how it was spoken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ...acting.talk.phones import phones_of
from ...motion import KinesicError
from ...motion.errors import quote
from .audio import LONGEST_AUDIO, Audio

MOST_TIMES = 20_000


@dataclass(frozen=True, eq=False)
class Utterance:
    """A text as it was spoken. Give whatever there is: the rest is worked out from it.

    Times are seconds from its start, and the text is the line without its cues.
    """

    audio: Audio | None = None
    word_times: Sequence[float] = ()
    """When each word begins."""
    letter_times: Sequence[float] = ()
    """When each character begins, spaces and punctuation included."""
    visemes: Sequence[tuple[float, str | int]] = ()
    """When each shape of the mouth begins: a viseme of Oculus, Azure or Polly, or a phoneme."""

    def __post_init__(self) -> None:
        check_times("word_times", self.word_times, "word")
        check_times("letter_times", self.letter_times, "character")
        check_times("visemes", [time for time, _ in self.visemes], "viseme")
        for name in {str(name) for _, name in self.visemes}:
            if phones_of(name, 0.0, 0.0) is None:
                raise KinesicError(
                    f"There is no viseme {quote(name)}. Use Oculus's names (sil, PP, aa, ...), "
                    "Azure's numbers, Polly's letters, or phonemes in ARPAbet or the IPA."
                )


class Voice(Protocol):
    name: str

    async def speak(self, sentence: str) -> Utterance:
        """Return a sentence's sound, or its times, or both."""
        ...


def check_times(field: str, times: Sequence[float], each: str) -> None:
    if len(times) > MOST_TIMES:
        raise KinesicError(
            f"There are {len(times):,} {field}. Give one for each {each}, {MOST_TIMES:,} at most."
        )
    if not all(0 <= seconds < LONGEST_AUDIO for seconds in times) or sorted(times) != list(times):
        raise KinesicError(
            f"{field} must be seconds from the line's start, one a {each}, in order, and under "
            f"{LONGEST_AUDIO:g}."
        )
