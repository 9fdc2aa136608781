"""Forward kinematics: from each bone's local rotation to where it is in the world."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .. import rotations as rot
from ..arrays import Indices, Quats, Vectors
from .skeleton import PARENTS, Rig


@dataclass(frozen=True, eq=False)
class Posture:
    """Every bone in world space, at every frame."""

    positions: Vectors
    """(frames, bones, 3)"""
    rotations: Quats
    """(frames, bones, 4); the identity in the T-pose."""

    def __getitem__(self, frames: slice | Indices) -> "Posture":
        return Posture(self.positions[frames], self.rotations[frames])

    def locate(self, bone: int | Indices, offset: Vectors) -> Vectors:
        """Return where points that are fixed to bones go: (...), (..., 3) -> (frames, ..., 3)."""
        return self.positions[:, bone] + self.direct(bone, offset)

    def direct(self, bone: int | Indices, direction: Vectors) -> Vectors:
        """Return which way directions that are fixed to bones point: -> (frames, ..., 3)."""
        return rot.rotate(self.rotations[:, bone], direction)


def forward_kinematics(rig: Rig, rotations: Quats, root: Vectors) -> Posture:
    """Pose a rig from local `rotations` (frames, bones, 4) and the hips' place (frames, 3).

    `rotations` may hold only the first bones, such as `BODY_BONES` of them.
    """
    count = rotations.shape[1]
    world = np.array(rotations, dtype=float)
    for bones, parents in _generations(count):
        world[:, bones] = rot.multiply(world[:, parents], rotations[:, bones])
    positions = rot.rotate(world[:, PARENTS[:count]], rig.offsets[:count])
    positions[:, 0] = root
    for bones, parents in _generations(count):
        positions[:, bones] += positions[:, parents]
    return Posture(positions, world)


@cache
def _generations(count: int) -> list[tuple[Indices, Indices]]:
    """Group the bones below the hips by depth, each group with its parents."""
    depth = np.zeros(count, dtype=int)
    for bone in range(1, count):
        depth[bone] = depth[PARENTS[bone]] + 1
    groups = [np.flatnonzero(depth == level) for level in range(1, depth.max() + 1)]
    return [(bones, PARENTS[bones]) for bones in groups]
