"""`Playback`: one continuous motion, put together from `Motion` events as an engine would."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from ...motion import Clip, KinesicError
from ...motion import rotations as rot
from ...motion.arrays import Quats, Vectors
from ...motion.body.posing import STANDING
from ...motion.body.rig import STANDARD_RIG
from ...motion.clip import FPS
from .events import Event, Frames, Motion

_LONGEST_CLIP = 3600.0
_STILL = Frames(STANDING[None], STANDARD_RIG.positions[:1])


def frame_at(seconds: float) -> int:
    return round(seconds * FPS)


@dataclass(frozen=True, eq=False)
class _Segment:
    start: int
    frames: Frames
    rest: Frames

    def pose(self, frame: int) -> tuple[Quats, Vectors]:
        index = max(frame - self.start, 0)
        if index < len(self.frames):
            return self.frames.rotations[index], self.frames.root[index]
        index = (index - len(self.frames)) % len(self.rest)
        return self.rest.rotations[index], self.rest.root[index]


class Playback:
    """Give it every event, in order, and ask it for the pose at any time."""

    def __init__(self) -> None:
        self._segments = [_Segment(-1, _STILL, _STILL)]

    def add(self, event: Event) -> None:
        if isinstance(event, Motion):
            start = frame_at(event.start)
            kept = [
                segment for segment in self._segments if segment.start < start
            ] or self._segments[:1]
            self._segments = [*kept, _Segment(start, event.frames, event.rest or kept[-1].rest)]

    def pose(self, time: float) -> tuple[Quats, Vectors]:
        """Return every bone's rotation (bones, 4) and the hips' place (3,)."""
        frame, amount = divmod(time * FPS, 1)
        (before, here), (after, there) = self._pose(int(frame)), self._pose(int(frame) + 1)
        return rot.slerp(before, after, np.array(amount)), here + (there - here) * amount

    def clip(self, start: float, end: float, name: str = "performance") -> Clip:
        if not 0 <= end - start <= _LONGEST_CLIP:
            raise KinesicError(
                f"A clip runs forward, for at most {_LONGEST_CLIP:g} s. Check its times."
            )
        frames = range(frame_at(start), max(frame_at(end), frame_at(start) + 1) + 1)
        rotations, root = zip(*map(self._pose, frames), strict=True)
        return Clip(name, (len(frames) - 1) / FPS, np.array(rotations), np.array(root))

    def forget(self, before: float) -> None:
        """Free what has finished playing by some time."""
        self._segments = self._segments[_playing(self._segments, frame_at(before)) :]

    def rest_before(self, time: float) -> Frames:
        return self._segments[_playing(self._segments, frame_at(time) - 1)].rest

    def _pose(self, frame: int) -> tuple[Quats, Vectors]:
        segments = self._segments  # Another thread may replace the list.
        return segments[_playing(segments, frame)].pose(frame)


def _playing(segments: list[_Segment], frame: int) -> int:
    return max(bisect_right(segments, frame, key=lambda segment: segment.start) - 1, 0)
