"""`Feed`: which of an actor's frames one client has, and which it is to be sent next."""

import asyncio
import math
from collections.abc import Callable
from time import monotonic

import numpy as np

from ...agents.npc import Actor
from ...agents.npc.limits import Detail
from ...agents.npc.turn import Turn
from ...motion import Clip
from ...motion.arrays import stowed
from ...motion.clip import FPS, frame_at
from .codec import Channels, frames_header, packed
from .encoder import Need
from .puppet import Puppet

_USUALLY, _WHILE_WRITTEN, _WRITTEN_IN_A_CROWD = (2.0, 4.0), (1.2, 1.6), (1.5, 3.0)
"""The seconds ahead at which a client is sent more, and those that it is then sent. What is sent
of a line that is still being written will mostly be sent again, but in a crowd not so soon."""
_OPENING = 2.0
"""The most seconds of an answer that are made at first, since the player is waiting for them."""
_BLOCK = frame_at(12.0)
"""What is made at once, since to make any frames costs as much as five seconds of them. It is as
long as the loop of an actor who has long had nothing to do."""
_BEHIND = frame_at(1.0)
"""Motion may be rendered after it was due, and a client may play somewhat late."""
_LOW, _NEARLY_DRY = 1.0, 0.5
"""Real seconds of frames: those that a client should always have, and those that are too few."""
_UNNOTICED = 0.5
"""The real seconds by which a change may lag."""


class Feed:
    """Its first frames begin at the present, since a new or loaded actor has no past."""

    def __init__(self, number: int, actor: Actor, puppet: Puppet) -> None:
        self._number, self._actor, self._puppet = number, actor, puppet
        self.detail: Detail = "full"
        self.news, self.up_to_date = asyncio.Event(), asyncio.Event()
        """`news` is set when frames may have become due, and `up_to_date` once none are."""
        self._first = frame_at(actor.now())
        self._sent: Channels = np.zeros((0, 0), np.int32)
        self._ready = self._sent
        """The frames that follow those, and have yet to be sent."""
        self._changed_at: float | None = monotonic()
        self._read_at = -math.inf
        self._last_block = b"", self._sent
        self._opened: Turn | None = None
        """The last turn of which it has been sent the beginning."""

    def note_change(self) -> None:
        self._changed_at = self._changed_at or monotonic()
        self.wake()

    def wake(self) -> None:
        self.news.set()
        self.up_to_date.clear()

    def due_in(self, now: float, speed: float) -> float:
        """Return the real seconds until it must be read."""
        if self.detail == "hidden":
            return math.inf
        spare = self._stop / FPS - now - self._margins[0] * max(speed, 1)
        if spare <= 0 or frame_at(now) < self._first:
            return 0.0
        lasts = spare / speed if speed else math.inf
        return min(lasts, self._gathering()) if self._changed_at else lasts

    def need(self, now: float, speed: float) -> Need:
        """Say how soon its client would miss the frames. The deadline is `time.monotonic`'s."""
        left = (self._stop / FPS - now) / max(speed, 1)
        dry = monotonic() + left - _LOW
        deadline = min(dry, self._changed_at + _UNNOTICED) if self._changed_at else dry
        is_nearly_dry = speed > 0 and len(self._sent) > 0 and left < _NEARLY_DRY
        return Need(not (is_nearly_dry or (self._changed_at and self._is_awaited)), deadline)

    def reader(self, now: float, speed: float) -> Callable[[], bytes | None]:
        """Return the work, for a thread, of making the frames that the client lacks or has wrong.

        It gives their message. Any change from now on is for the next reader.
        """
        is_late = self._actor.worker.is_crowded() and self.need(now, speed).deadline < monotonic()
        changed, self._changed_at, self._read_at = self._changed_at is not None, None, monotonic()
        opening = self._answer if changed and self._is_awaited else None
        most = _OPENING if opening and self._actor.is_streaming else math.inf

        def read() -> bytes | None:
            # An answer is awaited until frames that show something of it have gone.
            if (frames := self._read(now, speed, changed, is_late, most)) and opening:
                self._opened = opening
            return frames

        return read

    def _read(
        self, now: float, speed: float, changed: bool, is_late: bool, most: float
    ) -> bytes | None:
        present, pace, is_written = frame_at(now), max(speed, 1), self._actor.is_streaming
        if not self._first <= present < self._stop + _BEHIND:
            self._first, self._sent, self._ready = present, self._sent[:0], self._ready[:0]
        elif (past := min(present - _BEHIND - self._first, len(self._sent))) > 0:
            self._first, self._sent = self._first + past, self._sent[past:]
        least, stride = (frame_at(pace * min(seconds, most)) for seconds in self._margins)
        # A worker that has fallen behind makes only what is needed now, and so catches up.
        made = stride if is_written or is_late else max(_BLOCK, stride)
        if not changed:
            self._ready = self._ready if len(self._ready) else self._next_block(made)
            return self._send(stride)
        has_enough = self._stop - present > least
        if not self._take_back(present + made) and has_enough:
            return None
        return self._send(present + stride - self._stop)

    def _gathering(self) -> float:
        """Return the real seconds that a change waits. In a crowd, a line's phrases go together."""
        if self._is_awaited or not (self._actor.is_streaming and self._actor.worker.is_crowded()):
            return 0.0
        return max(self._read_at + _UNNOTICED - monotonic(), 0.0)

    @property
    def _is_awaited(self) -> bool:
        """Whether an answer has begun, of which the client has yet to see anything."""
        return self._answer not in (None, self._opened)

    @property
    def _answer(self) -> Turn | None:
        """The actor's latest turn, once it has a word or a cue."""
        turn = self._actor.turn
        return turn if turn and (turn.transcript.words or turn.cues) else None

    @property
    def _margins(self) -> tuple[float, float]:
        if not self._actor.is_streaming:
            return _USUALLY
        return _WRITTEN_IN_A_CROWD if self._actor.worker.is_crowded() else _WHILE_WRITTEN

    @property
    def _stop(self) -> int:
        return self._first + len(self._sent)

    def _next_block(self, count: int) -> Channels:
        clip = self._clip(self._stop, count)
        # No two stretches have the same poses unless they are the same stretch of a loop.
        sample = clip.root.tobytes() + clip.rotations[:: round(FPS)].tobytes()
        if sample != self._last_block[0]:
            self._last_block = sample, self._channels(clip, count)
        return self._last_block[1]

    def _take_back(self, stop: int) -> bool:
        """Make the frames anew, and say whether any that the client has are wrong."""
        self._last_block, count = (b"", self._sent[:0]), stop - self._first
        fresh = self._channels(self._clip(self._first, count), count)
        known = min(count, len(self._sent))
        differs = (fresh[:known] != self._sent[:known]).any(axis=1) if known else []
        same = int(np.append(differs, True).argmax())
        is_wrong = same < len(self._sent)
        # One frame is enough to take back all that the client has from there on.
        same = min(same, count - 1)
        self._sent, self._ready = fresh[:same], fresh[same:]
        return is_wrong

    def _send(self, count: int) -> bytes:
        first, count = self._stop, max(count, 1)
        channels, self._ready = self._ready[:count], self._ready[count:]
        self._sent = np.vstack([self._sent, channels]) if len(self._sent) else channels
        return frames_header(self._number, first, len(channels)) + packed(channels)

    def _clip(self, first: int, count: int) -> Clip:
        """Return some frames, between as many more as the face's rules look to each side."""
        margin = self._puppet.margin if self.detail == "full" else 0
        return self._actor.clip((first - margin) / FPS, (first + count + margin) / FPS)

    def _channels(self, clip: Clip, count: int) -> Channels:
        margin = (clip.frames - count) // 2
        frames, has_face = slice(margin, margin + count), self.detail == "full"
        return stowed(self._puppet.channels(clip, frames, has_face).T, np.int32).T
