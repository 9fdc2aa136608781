"""What is wrong with the skin at each vertex in one pose. docs/skinning.md defines each measure."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ...motion import rotations as rot
from ...motion.arrays import Floats, Indices, Mask, Vectors, dot, length, unit
from ..deform import Blend, carry
from ..figure import Figure
from ..graphs import row_means
from ..rays import Rays
from ..surface import Surface

PARTS = (
    *("volume", "smoothness", "detail", "stretch"),
    *("collapse", "candy_wrapper", "penetration", "bends"),
)
_LIFT = 1e-3
"""Metres above the skin from which rays start."""


class Gauge:
    """What the faults of any weights on one surface are measured against: that surface at rest."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self._edges = np.column_stack(sparse.triu(surface.adjacency).nonzero())
        self._from_edges = _spread(self._edges, len(surface))
        # Slivers would turn the smallest slip into a huge strain.
        self._slack = 0.1 * np.asarray(self._from_edges @ self._lengths(surface.vertices)) + 1e-4
        sides = np.sort(surface.sides, axis=1)
        order = np.lexsort(sides.T)
        shared = np.flatnonzero((sides[order[1:]] == sides[order[:-1]]).all(axis=1))
        self._hinges = np.column_stack([order[shared], order[shared + 1]]) // 3
        self._from_hinges = _spread(sides[order[shared]], len(surface))

    def faults(self, figure: Figure, matrices: Floats, blend: Blend) -> Floats:
        """Return (poses, PARTS, vertices), 0 where the skin is sound, for (poses, bones, 3, 4)."""
        hold = _Hold(figure)
        return np.array([self._in_pose(hold, pose, blend) for pose in matrices], np.float32)

    def _in_pose(self, hold: "_Hold", matrices: Floats, blend: Blend) -> list[Floats]:
        rest, (lengths, angles, details, buried) = self.surface, self._at_rest
        posed = blend(rest.vertices, hold.figure.weights, matrices)
        faces = rest.face_vectors(posed)
        areas, carriers = rest.from_faces @ faces, matrices[hold.bones]
        normals = unit(areas)

        slack = self._slack[self._edges[:, 0]]
        ratios = (self._lengths(posed) + slack) / (lengths + slack)
        strains = np.minimum(np.maximum(ratios, 1 / ratios) - 1, 4)
        creases = np.maximum(self._angles(faces) - angles, 0)
        detail = np.minimum(np.abs(self._details(posed) - details) / (10 * self._slack), 2)

        cones = dot(areas, posed - carry(carriers, hold.anchors))
        change = np.abs(np.bincount(hold.bones, cones - hold.cones, len(matrices)))
        volume = np.minimum(change / hold.volumes, 1)[hold.bones]

        shrink = 1 - length(posed - carry(carriers, hold.pivots)) / hold.spokes
        pinch, twist = _ramp(shrink, 0.1, 0.5), hold.twist_shares(matrices)
        slip = length(posed - carry(carriers, rest.vertices)) / hold.radii
        kinks = self._from_hinges @ _ramp(creases, np.radians(30), np.radians(90))
        # Skin that a limb leaves behind is not deformed at all, and must not count as well kept.
        parted = length(posed - carry(matrices[hold.nearest], rest.vertices)) - 2 * hold.depths
        astray = _ramp(parted, 0.15, 0.35)
        return [
            np.maximum(volume, astray),
            np.maximum(self._from_hinges @ creases**2, astray),
            np.maximum(detail**2, astray),
            np.maximum(self._from_edges @ strains**2, astray),
            pinch * (1 - twist),
            pinch * twist,
            (self._buried(posed, faces, normals) & ~buried).astype(float),
            np.max([_ramp(slip, 0.1, 0.6) * hold.mid_bone, kinks, astray], axis=0),
        ]

    @cached_property
    def _at_rest(self) -> tuple[Floats, Floats, Floats, Mask]:
        vertices = self.surface.vertices
        faces = self.surface.face_vectors(vertices)
        buried = self._buried(vertices, faces, self.surface.normals)
        return self._lengths(vertices), self._angles(faces), self._details(vertices), buried

    def _lengths(self, vertices: Vectors) -> Floats:
        return length(vertices[self._edges[:, 0]] - vertices[self._edges[:, 1]])

    def _angles(self, faces: Vectors) -> Floats:
        normals = unit(faces)
        return np.arccos(dot(normals[self._hinges[:, 0]], normals[self._hinges[:, 1]]).clip(-1, 1))

    def _details(self, vertices: Vectors) -> Floats:
        return length(vertices - self.surface.neighbour_mean @ vertices)

    def _buried(self, vertices: Vectors, faces: Vectors, normals: Vectors) -> Mask:
        """A vertex is under other skin if the first face that it looks out on is turned away."""
        met = Rays(vertices, self.surface.triangles).cast(vertices + _LIFT * normals, normals)[1]
        return (met >= 0) & (dot(faces[met], normals) > 0)


class _Hold:
    """How each vertex hangs on its two strongest bones, at rest."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        surface, skeleton, vertices = figure.surface, figure.skeleton, figure.surface.vertices
        self.bones = figure.weights.argmax(axis=1)
        others = figure.weights.copy()
        others[np.arange(len(others)), self.bones] = 1e-9
        self._seconds = others.argmax(axis=1)
        # Parents come first, so the later of two bones starts at the joint between them.
        self._joints = np.maximum(self.bones, self._seconds)
        distances = skeleton.distances(vertices)
        self.nearest, self.depths = distances.argmin(axis=1), distances.min(axis=1)
        self.pivots = skeleton.joints[self._joints]
        self.spokes = length(vertices - self.pivots) + 1e-9
        self.anchors = skeleton.nearest_points(vertices, self.bones)
        self.radii = length(vertices - self.anchors) + 0.01
        self.mid_bone = _ramp(length(self.anchors - self.pivots) / self.radii, 1.0, 2.0)
        areas = surface.from_faces @ surface.face_vectors(vertices)
        self.cones = dot(areas, vertices - self.anchors)
        self.volumes = np.bincount(self.bones, np.abs(self.cones), len(skeleton.joints)) + 1e-12

    def twist_shares(self, matrices: Floats) -> Floats:
        """Return how much of the turn between each vertex's two bones is about their length."""
        turns = rot.from_matrix(matrices[..., :3])
        between = rot.multiply(rot.inverse(turns)[:, None], turns)[..., :3]
        axes = unit(between)[self.bones, self._seconds]
        return dot(axes, self.figure.skeleton.axes[self._joints]) ** 2


def _ramp(values: Floats, start: float, end: float) -> Floats:
    return ((values - start) / (end - start)).clip(0, 1)


def _spread(pairs: Indices, count: int) -> sparse.csr_array:
    """Return (count, pairs), which averages over the pairs (n, 2) that each vertex is in."""
    columns = np.arange(len(pairs)).repeat(2)
    ones = np.ones(pairs.size)
    return row_means(sparse.csr_array((ones, (pairs.ravel(), columns)), (count, len(pairs))))
