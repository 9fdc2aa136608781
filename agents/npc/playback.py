"""`Playback`: one continuous motion, put together from `Motion` events as an engine would."""

import numpy as np

from ...acting.offsets import standing
from ...acting.track import Track
from ...motion import Clip
from ...motion.arrays import Quats, Vectors
from ...motion.body.rig import STANDARD_RIG
from ...motion.clip import FPS, frame_at
from .events import Event, Motion


class Playback:
    """Give it every event, in order, and ask it for the pose at any time."""

    def __init__(self) -> None:
        self._track, self._rig = Track(standing(STANDARD_RIG).poses[:1]), STANDARD_RIG

    def add(self, event: Event) -> None:
        if isinstance(event, Motion):
            self._track.put(frame_at(event.start), event.frames, event.rest, event.spans)
            self._rig = event.frames.rig

    def pose(self, time: float) -> tuple[Quats, Vectors]:
        """Return every bone's rotation (bones, 4) and the hips' place (3,)."""
        frame, amount = divmod(time * FPS, 1)
        pose = self._track.poses(int(frame), int(frame) + 2).at(np.array([amount]))
        return pose.rotations[0], pose.root[0]

    def clip(self, start: float, end: float, name: str = "performance") -> Clip:
        """Return the motion between two times."""
        return self._track.excerpt(start, end, self._rig, name)

    def forget(self, before: float) -> None:
        """Free what has finished playing by some time."""
        self._track.forget(frame_at(before))
