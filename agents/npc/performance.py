"""`Performance`: a whole turn as one clip, for those who do not stream it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ...motion import Clip
from ..voices import Audio
from ..voices.audio import placed
from .events import Done, Event, Gesture, Note, Sound


@dataclass(frozen=True, eq=False)
class Performance:
    """A whole turn. Times count from the start of `clip`."""

    text: str
    clip: Clip = field(repr=False)
    gestures: tuple[Gesture, ...]
    word_times: tuple[float, ...]
    notes: tuple[str, ...]
    audio: Audio | None = field(default=None, repr=False)
    """Its voice or its recording, as long as `clip`."""

    @classmethod
    def of(
        cls, done: Done, events: Sequence[Event], clip: Clip, gestures: tuple[Gesture, ...]
    ) -> Self:
        sounds = [(e.start - done.start, e.audio) for e in events if isinstance(e, Sound)]
        return cls(
            done.text,
            clip,
            gestures,
            tuple(round(seconds - done.start, 3) for seconds in done.word_times),
            tuple(event.message for event in events if isinstance(event, Note)),
            placed(sounds, done.end - done.start),
        )
