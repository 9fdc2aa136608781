"""Forward kinematics: from each bone's local rotation to where it is in the world."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import rotations as rot
from ..arrays import LEFT, UP, Floats, Indices, Quats, Vectors
from ..twins import twinned
from .bones import FEET, PARENTS
from .rig import Rig

_PARENTS = tuple(PARENTS.tolist())
_CARRYING = rot.MATRICES.T.reshape(3, 48)
_AT_ONCE = 16_000
"""How many bones times frames stay in the processor's cache."""


@dataclass(frozen=True, eq=False, repr=False)
class WorldPose:
    """Every bone in world space, at every frame."""

    positions: Vectors
    """(frames, bones, 3)"""
    rotations: Quats
    """(frames, bones, 4); the identity in the T-pose."""

    def __getitem__(self, frames: slice | Indices) -> "WorldPose":
        return WorldPose(self.positions[frames], self.rotations[frames])

    def shifted(self, steps: Vectors) -> "WorldPose":
        """Return it with the whole body moved by `steps` (frames, 3)."""
        return WorldPose((self.positions.T + steps.T[:, None]).T, self.rotations)

    def locate(self, bone: int | Indices, offset: Vectors) -> Vectors:
        """Return where points that are fixed to bones go: (...), (..., 3) -> (frames, ..., 3)."""
        if isinstance(bone, np.ndarray) and bone.ndim == 1:
            origins = self.positions.transpose(1, 2, 0).take(bone, axis=0).transpose(2, 0, 1)
            return origins + self.direct(bone, offset)
        return self.positions[:, bone] + self.direct(bone, offset)

    @twinned
    def direct(self, bone: int | Indices, direction: Vectors) -> Vectors:
        """Return which way directions that are fixed to bones point: -> (frames, ..., 3)."""
        if not (isinstance(bone, np.ndarray) and bone.ndim == 1 and direction.ndim < 3):
            return rot.rotate(self.rotations[:, bone], direction)
        turns = self.rotations.transpose(1, 2, 0).take(bone, axis=0)
        terms = direction.dot(_CARRYING).reshape(-1, 12, 4) @ turns
        shape = len(bone), 3, 4, len(self.rotations)
        return np.einsum("bijf,bjf->bif", terms.reshape(shape), turns).transpose(2, 0, 1)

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


@twinned
def pose_tree(
    parents: tuple[int, ...], offsets: Vectors, rotations: Quats, root: Vectors
) -> WorldPose:
    """Pose any one tree of bones, given parents first, with their `offsets` (bones, 3)."""
    # With the frames last, every step runs along unbroken rows of them.
    tree, frames, count = _tree(parents), len(rotations), len(parents)
    world, positions = np.empty((count, 4, frames)), np.empty((count, 3, frames))
    offsets, at_once = offsets.take(tree.order, axis=0), max(_AT_ONCE // count, 1)
    for start in range(0, frames, at_once):
        some = slice(start, start + at_once)
        wz, xy = turns = _composed(tree, rotations[some])
        for axis, values in enumerate((np.real(xy), np.imag(xy), np.imag(wz), np.real(wz))):
            world[tree.order, axis, some] = values
        places = _turned(turns.take(tree.parents, axis=1), offsets)
        places[0] = root[some].T if root.size > 3 else root.reshape(3, 1)
        for bones, above in tree.generations:
            places[bones] += places.take(above, axis=0)
        positions[tree.order, :, some] = places
    return WorldPose(positions.transpose(2, 0, 1), world.transpose(2, 0, 1))


class _Tree(NamedTuple):
    """Bones by depth, so that each generation is one slice and is posed in one step."""

    order: Indices
    parents: Indices
    """As places in `order`. The root is its own."""
    generations: list[tuple[slice, Indices]]
    """Those below the root, each with its parents."""


@cache
def _tree(parents: tuple[int, ...]) -> _Tree:
    depths = np.zeros(len(parents), dtype=int)
    for bone, parent in enumerate(parents[1:], 1):
        depths[bone] = depths[parent] + 1
    order = depths.argsort(kind="stable")
    above = order.argsort()[np.take((0, *parents[1:]), order)]
    stops = np.bincount(depths).cumsum().tolist()
    return _Tree(order, above, [(slice(a, b), above[a:b]) for a, b in pairwise(stops)])


def _composed(tree: _Tree, local: Quats) -> np.ndarray:
    """Return each rotation in the world as w + zi and x + yi: (2, bones in order, frames).

    Such a pair is the upper row of a unitary matrix, and rotations compose as those multiply.
    """
    upper = np.ascontiguousarray(local, float).view(complex).T[::-1].take(tree.order, axis=1)
    upper[0] = upper[0].conj() * 1j
    lower = upper[::-1].conj()
    lower[0] *= -1
    for bones, above in tree.generations:
        parent, own = upper.take(above, axis=1), upper[:, bones]
        np.add(parent[0] * own, parent[1] * lower[:, bones], out=own)
    return upper


def _turned(turns: np.ndarray, offsets: Vectors) -> Floats:
    """Turn offsets by such pairs: (2, bones, frames), (bones, 3) -> (bones, 3, frames)."""
    a, b = turns
    xy, z = offsets[:, :1] + 1j * offsets[:, 1:2], offsets[:, 2:] * 1j
    first, second = a * z - b * xy.conj(), a * xy - b * z
    flat, high = second * a - first * b, first * a.conj() + second * b.conj()
    axes = np.real(flat), np.imag(flat), np.imag(high)
    return np.concatenate(axes, axis=1).reshape(len(a), 3, -1)
