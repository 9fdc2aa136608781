"""`Feed`: which of an actor's frames one client has, and which it is to be sent next."""

import asyncio
import math
import time
from collections import OrderedDict
from hashlib import sha1

import numpy as np

from ...agents.npc import Actor
from ...agents.npc.actor import Detail
from ...motion import Clip
from ...motion.clip import FPS, frame_at
from .codec import Channels, frames_header, packed
from .puppet import Puppet

_LEAST = 1.2
"""The seconds ahead at which a client is sent more."""
_STRIDE, _WHILE_WRITTEN = 4.0, 1.6
"""The seconds that are sent at once. To make any frames at all costs as much as seconds of them,
but what is sent of a line that is still being written will mostly be sent again."""
_BEHIND = frame_at(1.0)
"""Motion may be rendered after it was due, and a client may play somewhat late."""
_NEARLY_DRY, _UNNOTICED = 0.5, 0.3
"""Real seconds: of frames that a client should always have, and by which a listener may lag."""
_IN_A_LOOP = 3
"""The strides that make up the loop of an actor who has long had nothing to do."""


class Feed:
    """Its first frames begin at the present, since a new or loaded actor has no past."""

    def __init__(self, number: int, actor: Actor, puppet: Puppet) -> None:
        self._number, self._actor, self._puppet = number, actor, puppet
        self.detail: Detail = "full"
        self.news, self.up_to_date = asyncio.Event(), asyncio.Event()
        """The one is set when it may have become due, and the other once it is not."""
        self._first = frame_at(actor.now())
        self._sent: Channels = np.zeros((0, 0), np.int32)
        self._changed_at: float | None = time.monotonic()
        self._encoded = OrderedDict[bytes, tuple[Channels, bytes]]()

    def note_change(self) -> None:
        self._changed_at = self._changed_at or time.monotonic()
        self.wake()

    def wake(self) -> None:
        self.news.set()
        self.up_to_date.clear()

    def take_change(self) -> bool:
        """Return whether the motion has changed since this was last called."""
        changed_at, self._changed_at = self._changed_at, None
        return changed_at is not None

    def due_in(self, now: float, speed: float) -> float:
        """Return the real seconds until it must be read."""
        if self.detail == "hidden":
            return math.inf
        spare = self._stop / FPS - now - _LEAST * max(speed, 1)
        if self._changed_at or spare <= 0 or frame_at(now) < self._first:
            return 0.0
        return spare / speed if speed else math.inf

    def deadline(self, now: float, speed: float) -> float:
        """Return the moment by which its client would miss the frames, as `time.monotonic`."""
        dry = time.monotonic() + (self._stop / FPS - now) / max(speed, 1) - _NEARLY_DRY
        if self._changed_at is None:
            return dry
        return min(dry, self._changed_at + (0 if self._actor.is_speaking else _UNNOTICED))

    def read(self, now: float, speed: float, changed: bool) -> bytes | None:
        """Return a message with the frames that the client lacks, or has wrong. Use a thread."""
        present, pace = frame_at(now), max(speed, 1)
        if not self._first <= present < self._stop + _BEHIND:
            self._first, self._sent = present, self._sent[:0]
        elif (past := min(present - _BEHIND - self._first, len(self._sent))) > 0:
            self._first, self._sent = self._first + past, self._sent[past:]
        ahead = pace * (_WHILE_WRITTEN if self._actor.is_streaming else _STRIDE)
        if not changed:
            return self._add(frame_at(ahead))
        has_enough = self._stop / FPS - now > _LEAST * pace
        return self._replace(frame_at(now + ahead), has_enough=has_enough)

    @property
    def _stop(self) -> int:
        return self._first + len(self._sent)

    def _add(self, count: int) -> bytes:
        clip = self._clip(first := self._stop, count)
        key = _fingerprint(clip)
        if key not in self._encoded:
            self._encoded[key] = (fresh := self._channels(clip, count)), packed(fresh)
            if len(self._encoded) > _IN_A_LOOP:
                self._encoded.popitem(last=False)
        return self._message(first, *self._encoded[key])

    def _replace(self, stop: int, *, has_enough: bool) -> bytes | None:
        self._encoded.clear()
        count = max(stop - self._first, 1)
        fresh = self._channels(self._clip(self._first, count), count)
        known = min(count, len(self._sent))
        differs = (fresh[:known] != self._sent[:known]).any(axis=1) if known else []
        same = int(np.append(differs, True).argmax())
        if same == len(self._sent) and has_enough:
            return None
        # One frame is enough to take back all that the client has from there on.
        same = min(same, count - 1)
        return self._message(self._first + same, fresh[same:], packed(fresh[same:]))

    def _message(self, first: int, channels: Channels, content: bytes) -> bytes:
        kept = self._sent[: first - self._first]
        self._sent = np.vstack([kept, channels]) if len(kept) else channels
        return frames_header(self._number, first, len(channels)) + content

    def _clip(self, first: int, count: int) -> Clip:
        """Return some frames, between as many more as the face's rules look to each side."""
        margin = self._puppet.margin if self.detail == "full" else 0
        return self._actor.clip((first - margin) / FPS, (first + count + margin) / FPS)

    def _channels(self, clip: Clip, count: int) -> Channels:
        margin = (clip.frames - count) // 2
        return self._puppet.channels(clip, slice(margin, margin + count), self.detail == "full")


def _fingerprint(clip: Clip) -> bytes:
    digest = sha1(usedforsecurity=False)
    for values in (clip.root, clip.rotations, *clip.poses.curves.values()):
        digest.update(values.tobytes())
    return digest.digest()
