"""Which bone each vertex lies over, and whether it can reach it without leaving the body."""

from dataclasses import dataclass

import numpy as np

from ...motion.arrays import Floats, Indices, Mask, Vectors, dot, length, unit
from ...motion.body.bones import THIGHS
from ..skeleton import FittedSkeleton
from ..surface import Surface

_LAYERS = 5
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
    beneath: Indices
    """(vertices,): the triangle of another piece that hides the bone, as under clothes, or -1."""
    footings: Vectors
    """(vertices, 3): where the line of sight meets that triangle."""


def survey(surface: Surface, skeleton: FittedSkeleton) -> Survey:
    vertices, pieces = surface.vertices, surface.pieces
    distances = skeleton.distances(vertices)
    outward = unit(vertices - skeleton.nearest_points(vertices, distances.argmin(axis=1)))
    # Every face has an equal say, or a long one would tilt the rings that lie close at a joint.
    normals = unit(surface.from_faces @ unit(surface.face_vectors(vertices)))
    inside_out = surface.piece_mean @ dot(outward, normals) < -0.3
    normals *= np.where(inside_out[pieces, None], -1, 1)

    along = vertices @ skeleton.axes.T - dot(skeleton.joints, skeleton.axes)
    reached = along.clip(0, length(skeleton.tails - skeleton.joints))
    heights = dot(vertices, normals)[:, None] - normals @ skeleton.joints.T
    cosines = (heights - reached * (normals @ skeleton.axes.T)) / distances
    depths = distances / (0.501 + 0.5 * cosines.clip(-1, 1))
    depths[distances > _FARTHEST * distances.min(axis=1, keepdims=True)] = np.inf
    targets = skeleton.nearest_points(vertices, depths.argmin(axis=1))
    in_sight, beneath, footings = _look(surface, normals, targets)
    depths[~in_sight] = distances[~in_sight]
    # The hip joints are nearer to a belt than the spine is, but a belt does not follow the legs.
    depths[:, THIGHS] *= 1 + np.maximum(-along[:, THIGHS], 0) / distances[:, THIGHS]
    return Survey(distances, normals, depths, depths.argmin(axis=1), in_sight, beneath, footings)


def _look(surface: Surface, normals: Vectors, targets: Vectors) -> tuple[Mask, Indices, Vectors]:
    """Return `in_sight`, `beneath` and `footings` for the lines from the vertices to `targets`.

    A line is blocked where it enters skin from outside. Leaving is allowed, since that is how it
    passes through a piece that overlaps another.
    """
    vertices, pieces = surface.vertices, surface.pieces
    faces = normals[surface.triangles].sum(axis=1)
    ways, lengths = unit(targets - vertices), length(targets - vertices)
    blockers, footings = np.full(len(surface), -1), vertices.copy()
    hides_itself = np.zeros(len(surface), dtype=bool)
    gone, going = 0.02 * lengths, np.arange(len(surface))
    for _ in range(_LAYERS):
        free, met = surface.cast(vertices[going] + gone[going, None] * ways[going], ways[going])
        gone[going] += free + 1e-4
        short = gone[going] < lengths[going]
        going, met = going[short], met[short]
        entering = dot(faces[met], ways[going]) < 0
        first = going[fresh := entering & (blockers[going] < 0)]
        blockers[first] = met[fresh]
        footings[first] += gone[first, None] * ways[first]
        hides_itself[going] = entering & (pieces[surface.triangles[met, 0]] == pieces[going])
        going = going[~hides_itself[going]]
    return blockers < 0, np.where(hides_itself, -1, blockers), footings
