"""Poses as a camera sees them, and cameras that keep a whole clip in the picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import UP, Floats, Quats, Vectors
from ..motion.body.kinematics import forward_kinematics
from ..motion.clip import Clip
from ..motion.errors import KinesicError, unknown
from ..motion.mannequin import mannequin, on_mannequin

_TURNS: dict[str, float] = {"front": 0.0, "side": 90.0, "three-quarter": 35.0}
VIEWS: tuple[str, ...] = tuple(_TURNS)
"""The side is seen from the character's right, so that forward is to the right of the picture."""

_MARGIN = 0.06
_TRAVEL = 0.3
"""Metres across the picture that the hips may move before the camera follows them."""
_LOWEST, _HIGHEST = -1.0, 3.4
"""The heights beyond which the camera leaves the floor rather than shrink the figure further."""


@dataclass(frozen=True, eq=False)
class Pose:
    """The mannequin at one moment. Points are relative to the hips, along the world's axes."""

    hips: Vectors
    """(3,), in the world."""
    joints: Vectors
    rotations: Quats
    vertices: Vectors
    normals: Vectors


def poses(clip: Clip, times: Floats) -> list[Pose]:
    """Return the mannequin at each of `times`, in seconds."""
    clip = on_mannequin(clip)
    rotations, root = clip.sample(times)
    world = forward_kinematics(clip.rig, rotations, np.zeros_like(root))
    return [
        Pose(hips, joints, turns, *mannequin().deform(joints, turns))
        for hips, joints, turns in zip(root, world.positions, world.rotations, strict=True)
    ]


def view_axes(view: str) -> Floats:
    """Return the matrix that takes rows of world vectors to right, up and toward the eye."""
    if view not in _TURNS:
        raise KinesicError(f"There is {unknown('view', view, VIEWS)}")
    return rot.to_matrix(rot.about(UP, np.radians(_TURNS[view]))).T


@dataclass(frozen=True, eq=False)
class Camera:
    """A level view without perspective, placed relative to the hips."""

    view: str
    centre: Floats
    """(2,): metres right and up from the hips to the middle of the picture."""
    scale: float
    """Pixels a metre."""
    size: tuple[int, int]
    """Width and height in pixels."""

    def project(self, points: Vectors) -> Floats:
        """Return pixels right, pixels down and metres toward the eye: (..., 3) -> (..., 3)."""
        seen = points @ view_axes(self.view) - (*self.centre, 0.0)
        return seen * (self.scale, -self.scale, 1.0) + (self.size[0] / 2, self.size[1] / 2, 0.0)


@dataclass(frozen=True, eq=False)
class Framing:
    """Where to look so that each of some poses fits, in one view and at one scale."""

    view: str
    centres: Floats
    """(poses, 2): metres right and up from each one's hips to the middle of what must show."""
    width: float
    height: float
    """The metres that the picture must span."""


def frame(shown: Sequence[Pose], view: str) -> Framing:
    """Fit poses and the floor in a view, with a still camera unless the hips travel."""
    axes = view_axes(view)[:, :2]
    hips = np.array([pose.hips for pose in shown]) @ axes
    seen = [axes.T @ pose.vertices.T for pose in shown]
    low, high = np.array([s.min(axis=1) for s in seen]), np.array([s.max(axis=1) for s in seen])

    # Where the hips are in the picture, from a point on the floor that the camera moves with.
    across = hips[:, 0] - hips[0, 0] if np.ptp(hips[:, 0]) <= _TRAVEL else np.zeros(len(shown))
    up = np.clip(hips[:, 1], _LOWEST - low[:, 1], _HIGHEST - high[:, 1])
    placed = np.column_stack([across, up])
    low, high = (placed + low).min(axis=0), (placed + high).max(axis=0)
    low[1], high[1] = min(low[1], 0.0), max(high[1], 0.0)
    width, height = (high - low + 2 * _MARGIN).tolist()
    return Framing(view, (low + high) / 2 - placed, width, height)
