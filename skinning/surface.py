"""`Surface`: triangles with their seams closed, and what the methods need to know about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..motion.arrays import Floats, Indices, Mask, Vectors, cross, dot, length, unit
from .graphs import links, row_means
from .rays import Rays

HEIGHT = 1.75
"""Every body is worked on at this height, in metres, upright on y = 0 and facing +Z."""

_SEAM = 1e-5
"""Vertices nearer than this share of the mesh's size are one."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Any number of pieces, open or closed, manifold or not."""

    vertices: Vectors
    """(vertices, 3)"""
    triangles: Indices
    """(triangles, 3), anticlockwise as seen from outside."""

    def __len__(self) -> int:
        return len(self.vertices)

    def only(self, kept: Mask) -> "Surface":
        """Return some of the vertices, with the triangles that lie wholly among them."""
        if kept.all():
            return self
        a, b, c = kept[self.triangles.T]
        triangles = self.triangles.compress(a & b & c, axis=0)
        return Surface(self.vertices.compress(kept, axis=0), (np.cumsum(kept) - 1)[triangles])

    def resized(self, base: Vectors, scale: float) -> "Surface":
        """Return it with `base` at the origin, and scaled about that."""
        return _Resized((self.vertices - base) * scale, self.triangles, self, base, scale)

    def face_vectors(self, vertices: Vectors) -> Vectors:
        """Return each triangle's normal times its area, with the vertices in other places."""
        a, b, c = vertices.take(self.triangles.T, axis=0)
        return cross(b - a, c - a) / 2

    @cached_property
    def face_areas(self) -> Floats:
        return length(self.face_vectors(self.vertices))

    @cached_property
    def from_faces(self) -> sparse.csr_array:
        """(vertices, triangles): gives a third of each triangle's value to each of its corners."""
        faces = np.arange(len(self.triangles)).repeat(3)
        thirds = np.full(len(faces), 1 / 3)
        return sparse.csr_array(
            (thirds, (self.triangles.ravel(), faces)), (len(self), len(self.triangles))
        )

    @cached_property
    def areas(self) -> Floats:
        """(vertices,), never quite zero."""
        return self.from_faces @ self.face_areas + 1e-12

    @cached_property
    def normals(self) -> Vectors:
        return unit(self.from_faces @ self.face_vectors(self.vertices))

    @cached_property
    def sides(self) -> Indices:
        """(3 * triangles, 2): the side that faces each corner of each triangle."""
        return self.triangles[:, [1, 2, 2, 0, 0, 1]].reshape(-1, 2)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """(vertices, vertices): 1 for each edge."""
        matrix = links(self.sides, np.ones(len(self.sides)), len(self))
        matrix.data[:] = 1
        return matrix

    @cached_property
    def neighbour_mean(self) -> sparse.csr_array:
        """(vertices, vertices): averages over each vertex's neighbours; a lone one is its own."""
        return row_means(self.adjacency + 1e-9 * sparse.eye_array(len(self)))

    @cached_property
    def pieces(self) -> Indices:
        """(vertices,): which connected piece each belongs to."""
        return connected_components(self.adjacency, directed=False)[1].astype(np.intp)

    @cached_property
    def piece_mean(self) -> sparse.csr_array:
        """(pieces, vertices): averages over each piece, by area."""
        return row_means(sparse.csr_array((self.areas, (self.pieces, np.arange(len(self))))))

    @cached_property
    def conductance(self) -> sparse.csr_array:
        """(vertices, vertices): cotangent weights.

        Those across obtuse angles are negative. Without them, heat would run faster along the
        diagonals of a coarse mesh's long quads.
        """
        corners = self.vertices[self.triangles]
        u, v = np.roll(corners, -1, axis=1) - corners, np.roll(corners, -2, axis=1) - corners
        cotangents = dot(u, v) / np.maximum(2 * self.face_areas, 1e-14)[:, None]
        # A sliver's three are scaled alike, which keeps the matrix semidefinite.
        cotangents /= np.maximum(np.abs(cotangents).max(axis=1, keepdims=True) / 50, 1)
        return links(self.sides, cotangents.ravel() / 2, len(self))

    def scatter(self, count: int, random: np.random.Generator) -> sparse.csr_array:
        """Return (count, vertices), which gives any values at points spread evenly by area."""
        total = np.cumsum(self.face_areas)
        passed = np.floor(total * (count / max(total[-1], 1e-300)) + 1 - random.random())
        passed[-1] = count
        corners = self.triangles.repeat(np.diff(passed.clip(max=count), prepend=0).astype(int), 0)
        # This is Dirichlet's distribution, which NumPy takes three times as long to draw.
        shares = random.standard_exponential((count, 3))
        shares *= 1 / (shares @ np.ones((3, 1)))
        rows = np.arange(0, 3 * count + 1, 3)
        return sparse.csr_array((shares.ravel(), corners.ravel(), rows), (count, len(self)))

    def points(self, count: int) -> Vectors:
        """Return points spread evenly by area (count, 3), the same ones each time."""
        return self.scatter(count, np.random.default_rng(0)) @ self.vertices

    def cast(self, origins: Vectors, directions: Vectors) -> tuple[Floats, Indices]:
        """Return how far each unit ray (n, 3) goes and the triangle it meets, or inf and -1."""
        return self._rays.cast(origins, directions)

    @cached_property
    def _rays(self) -> Rays:
        return Rays(self.vertices, self.triangles)


@dataclass(frozen=True, eq=False)
class _Resized(Surface):
    """Shares with its original what is slow to work out and does not depend on size."""

    original: Surface
    base: Vectors
    scale: float

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        return self.original.adjacency

    @cached_property
    def pieces(self) -> Indices:
        return self.original.pieces

    def cast(self, origins: Vectors, directions: Vectors) -> tuple[Floats, Indices]:
        ways, met = self.original.cast(origins / self.scale + self.base, directions)
        return ways * self.scale, met


def weld(vertices: Vectors, triangles: Indices) -> tuple[Surface, Indices]:
    """Close split seams and drop doubled and empty triangles. Also return where each vertex went.

    Vertices in one place get one set of weights, so no seam can open.
    """
    step = _SEAM * max(np.ptp(vertices, axis=0).max(), 1e-30)
    cells = np.rint((vertices - vertices.min(axis=0)) / step).astype(np.int64)
    keys = cells @ (1 << 40, 1 << 20, 1)
    _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
    triangles = merged[triangles]
    ordered = np.sort(triangles, axis=1)
    once = np.sort(np.unique(ordered @ (1 << 42, 1 << 21, 1), return_index=True)[1])
    whole = (np.diff(ordered[once], axis=1) > 0).all(axis=1)
    return Surface(vertices[first], triangles[once[whole]]), merged
