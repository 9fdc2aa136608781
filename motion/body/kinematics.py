"""Forward kinematics: from each bone's local rotation to where it is in the world."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .. import rotations as rot
from ..arrays import LEFT, UP, Floats, Indices, Quats, Vectors
from .bones import FEET, PARENTS
from .rig import Rig

_PARENTS = tuple(PARENTS.tolist())
_COMPOSING = rot.PRODUCTS.T.reshape(16, 4)
_CARRYING = rot.MATRICES.T.reshape(3, 48)
_LONG, _AT_ONCE = 500, 2048
"""Frames: from where a clip counts as long, and how many of a bone's stay in the cache."""


@dataclass(frozen=True, eq=False)
class WorldPose:
    """Every bone in world space, at every frame."""

    positions: Vectors
    """(frames, bones, 3)"""
    rotations: Quats
    """(frames, bones, 4); the identity in the T-pose."""

    def __getitem__(self, frames: slice | Indices) -> "WorldPose":
        return WorldPose(self.positions[frames], self.rotations[frames])

    def locate(self, bone: int | Indices, offset: Vectors) -> Vectors:
        """Return where points that are fixed to bones go: (...), (..., 3) -> (frames, ..., 3)."""
        return self.positions[:, bone] + self.direct(bone, offset)

    def direct(self, bone: int | Indices, direction: Vectors) -> Vectors:
        """Return which way directions that are fixed to bones point: -> (frames, ..., 3)."""
        return rot.rotate(self.rotations[:, bone], direction)

    @property
    def facing(self) -> Quats:
        """(frames, 4): the hips' turn about the vertical."""
        return rot.about(UP, rot.twist_angle(self.rotations[:, 0], UP))

    @property
    def foot_headings(self) -> Floats:
        """(frames, 2): each foot's radians about the vertical, however steeply it points."""
        sideways = self.direct(np.array(FEET), LEFT)
        return np.arctan2(-sideways[..., 2], sideways[..., 0])


def forward_kinematics(rig: Rig, rotations: Quats, root: Vectors) -> WorldPose:
    """Pose a rig from local `rotations` (frames, bones, 4) and the hips' place (frames, 3).

    `rotations` may hold only the first bones, such as `BODY_BONES` of them.
    """
    count = rotations.shape[1]
    return pose_tree(_PARENTS[:count], rig.offsets[:count], rotations, root)


def pose_tree(
    parents: tuple[int, ...], offsets: Vectors, rotations: Quats, root: Vectors
) -> WorldPose:
    """Pose any one tree of bones, given parents first, with their `offsets` (bones, 3)."""
    # With the frames last, every step below runs along unbroken rows of them.
    frames, local = len(rotations), rotations.transpose(1, 2, 0)
    world, positions = np.empty(local.shape), np.empty((len(parents), 3, frames))
    world[0], positions[0] = local[0], np.atleast_2d(root).T
    carriers = (offsets @ _CARRYING).reshape(-1, 12, 4)
    # A short clip is quickest with the fewest steps, and a long one with the fewest copies.
    steps = _generations(parents) if frames < _LONG else _one_by_one(parents)
    for start in range(0, frames, _AT_ONCE):
        own, turns, places = (a[..., start : start + _AT_ONCE] for a in (local, world, positions))
        for bones, above in steps:
            parent = turns[above]
            turns[bones] = _apply(_COMPOSING @ parent, np.ascontiguousarray(own[bones]))
            places[bones] = _apply(carriers[bones] @ parent, parent) + places[above]
    return WorldPose(positions.transpose(2, 0, 1), world.transpose(2, 0, 1))


def _apply(matrices: Floats, rotations: Floats) -> Floats:
    """(bones, n * 4, frames), (bones, 4, frames) -> (bones, n, frames)."""
    bones, _, frames = rotations.shape
    return np.einsum("bijf,bjf->bif", matrices.reshape(bones, -1, 4, frames), rotations)


def _one_by_one(parents: tuple[int, ...]) -> list[tuple[slice, slice]]:
    return [(slice(b, b + 1), slice(p, p + 1)) for b, p in enumerate(parents) if b]


@cache
def _generations(parents: tuple[int, ...]) -> list[tuple[Indices, Indices]]:
    """Group the bones below the root by depth, each group with its parents."""
    depth = np.zeros(len(parents), dtype=int)
    for bone, parent in enumerate(parents[1:], 1):
        depth[bone] = depth[parent] + 1
    groups = [np.flatnonzero(depth == level) for level in range(1, depth.max() + 1)]
    return [(bones, np.take(parents, bones)) for bones in groups]
