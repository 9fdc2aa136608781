"""`Clip`: motion as a full pose for every frame, whatever file or format it came from."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, Vectors
from ..body.bones import BODY_BONES, BONES
from ..body.kinematics import WorldPose, forward_kinematics
from ..body.rig import STANDARD_RIG, Rig
from ..lazy import cached_property
from .goal import Goal

FPS = 30.0
"""The rate at which keyed formats are sampled."""


def frame_times(duration: float, fps: float = FPS) -> Floats:
    """Return evenly spaced times from 0 to exactly `duration`, as near to `fps` as that allows."""
    return np.linspace(0.0, duration, max(2, round(duration * fps) + 1))


@dataclass(frozen=True, eq=False)
class Clip:
    """Immutable motion on a rig. Its two or more frames run evenly from 0 to `duration`."""

    name: str
    duration: float
    """Seconds."""
    rotations: Quats
    """(frames, bones, 4): each bone relative to its parent. All identity is the T-pose."""
    root: Vectors
    """(frames, 3): the hips in the world."""
    animated: Mask = field(default_factory=lambda: np.ones(len(BONES), dtype=bool))
    """(bones,): the bones that the author wrote, which this clip takes over as a layer."""
    contacts: Mask | None = None
    """(frames, 2): when the left and the right foot are planted, where that is known."""
    goals: tuple[Goal, ...] = ()
    loop: bool = False
    rig: Rig = STANDARD_RIG

    def __post_init__(self) -> None:
        frames = len(self.rotations)
        shapes = self.rotations.shape, self.root.shape
        if frames < 2 or shapes != ((frames, len(BONES), 4), (frames, 3)):
            raise ValueError(
                f"A clip needs rotations of shape (frames, {len(BONES)}, 4) and a root of shape "
                f"(frames, 3), with two frames or more; got {shapes[0]} and {shapes[1]}."
            )
        if not self.duration > 0:
            raise ValueError(f"A clip's duration must be above 0 seconds; got {self.duration}.")
        for name in ("rotations", "root", "animated", "contacts"):
            array = getattr(self, name)
            if array is not None and array.flags.writeable:
                frozen = array.copy()
                frozen.flags.writeable = False
                object.__setattr__(self, name, frozen)

    @property
    def frames(self) -> int:
        return len(self.rotations)

    @property
    def fps(self) -> float:
        return (self.frames - 1) / self.duration

    @cached_property
    def times(self) -> Floats:
        return np.linspace(0.0, self.duration, self.frames)

    @cached_property
    def world(self) -> WorldPose:
        """Every bone in world space."""
        return forward_kinematics(self.rig, self.rotations, self.root)

    @property
    def posture(self) -> WorldPose:
        """The earlier name of `world`."""
        return self.world

    @cached_property
    def body(self) -> WorldPose:
        """Trunk and limbs alone in world space, which is quicker than `world`."""
        return forward_kinematics(self.rig, self.rotations[:, :BODY_BONES], self.root)

    def sample(self, times: Floats | float) -> tuple[Quats, Vectors]:
        """Return the rotations and the root at any times, holding the ends outside the clip."""
        position = np.clip(np.atleast_1d(times) * self.fps, 0, self.frames - 1)
        before = np.minimum(position.astype(int), self.frames - 2)
        amount = (position - before)[:, None]
        rotations = rot.slerp(self.rotations[before], self.rotations[before + 1], amount)
        return rotations, self.root[before] * (1 - amount) + self.root[before + 1] * amount

    def resample(self, fps: float) -> Self:
        """Return the same motion at another frame rate."""
        times = frame_times(self.duration, fps)
        if len(times) == self.frames:
            return self
        rotations, root = self.sample(times)
        nearest = np.rint(times * self.fps).astype(int)
        contacts = None if self.contacts is None else self.contacts[nearest]
        return replace(self, rotations=rotations, root=root, contacts=contacts)
