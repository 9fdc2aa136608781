"""Which bone each vertex lies over, and whether it can reach it without leaving the body."""

from dataclasses import dataclass

import numpy as np

from ...motion.arrays import Floats, Indices, Mask, Vectors, dot, length, unit
from ..rays import Rays
from ..skeleton import Skeleton
from ..surface import Surface

_LAYERS = 4
"""How many surfaces a line of sight is followed through."""
_FARTHEST = 3.0
"""However a vertex faces, it does not lie over a bone this many times as far as the nearest."""


@dataclass(frozen=True, eq=False)
class Survey:
    distances: Floats
    """(vertices, bones); inf for absent bones."""
    normals: Vectors
    """(vertices, 3): outward, even on pieces that are wound inside out."""
    depths: Floats
    """(vertices, bones): the distances, stretched for bones that are not behind the surface.

    Where no bone is in sight, the way that a vertex faces says nothing, and they are left as is.
    """
    bones: Indices
    """(vertices,): the bone at the least depth."""
    in_sight: Mask


def survey(surface: Surface, skeleton: Skeleton) -> Survey:
    vertices, pieces = surface.vertices, surface.pieces
    distances = skeleton.distances(vertices)
    outward = unit(vertices - skeleton.nearest_points(vertices, distances.argmin(axis=1)))
    inside_out = surface.piece_mean @ dot(outward, surface.normals) < -0.3
    normals = surface.normals * np.where(inside_out[pieces, None], -1, 1)

    along = vertices @ skeleton.axes.T - dot(skeleton.joints, skeleton.axes)
    along = along.clip(0, length(skeleton.tails - skeleton.joints))
    heights = dot(vertices, normals)[:, None] - normals @ skeleton.joints.T
    cosines = (heights - along * (normals @ skeleton.axes.T)) / distances
    depths = distances / (0.501 + 0.5 * cosines.clip(-1, 1))
    depths[distances > _FARTHEST * distances.min(axis=1, keepdims=True)] = np.inf
    in_sight = _in_sight(surface, normals, skeleton.nearest_points(vertices, depths.argmin(axis=1)))
    depths[~in_sight] = distances[~in_sight]
    return Survey(distances, normals, depths, depths.argmin(axis=1), in_sight)


def _in_sight(surface: Surface, normals: Vectors, targets: Vectors) -> Mask:
    """Return which vertices reach their targets without entering any skin from outside.

    Leaving is allowed, since that is how a line passes through a piece that overlaps another.
    """
    rays = Rays(surface.vertices, surface.triangles)
    faces = normals[surface.triangles].sum(axis=1)
    ways, lengths = unit(targets - surface.vertices), length(targets - surface.vertices)
    in_sight, gone, going = (
        np.ones(len(surface), dtype=bool),
        0.02 * lengths,
        np.arange(len(surface)),
    )
    for _ in range(_LAYERS):
        free, met = rays.cast(
            surface.vertices[going] + gone[going, None] * ways[going], ways[going]
        )
        gone[going] += free + 1e-4
        short, entering = gone[going] < lengths[going], dot(faces[met], ways[going]) < 0
        in_sight[going[short & entering]] = False
        going = going[short & ~entering]
    return in_sight
