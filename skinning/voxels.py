"""A mesh as a solid on a grid, and distances that stay inside it."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ..motion.arrays import Floats, Mask, Vectors, length
from .graphs import links
from .surface import Surface

SIZE = 88
_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])


@dataclass(frozen=True, eq=False)
class Solid:
    filled: Mask
    """(SIZE, SIZE, SIZE), by x, y and z."""
    corner: Vectors
    side: float
    """The length of the whole grid."""


def voxelise(surface: Surface) -> Solid:
    """Fill a mesh. A cell is inside if two of its three slices enclose it, so holes do not leak."""
    corner, side = surface.vertices.min(axis=0), float(np.ptp(surface.vertices, axis=0).max())
    count = int(np.clip(12 * surface.face_areas.sum() * (SIZE / side) ** 2, 1e3, 1e6))
    points = surface.points(count)
    cells = (np.vstack([points, surface.vertices]) - corner) * (SIZE / side)
    cells = cells.astype(int).clip(0, SIZE - 1)
    shell = np.zeros(cells.max(axis=0) + 1, dtype=bool)
    shell[*cells.T] = True
    votes = np.zeros(shell.shape, dtype=np.uint8)
    around = np.pad(~shell, 1, constant_values=True)
    for axis in range(3):
        in_slice = ndimage.generate_binary_structure(3, 1)
        np.moveaxis(in_slice, axis, 0)[[0, 2]] = False
        spaces = np.zeros(around.shape, np.int32)
        ndimage.label(around, in_slice, output=spaces)
        # The corner of each slice is in the open.
        corners = spaces[*(slice(None if other == axis else 1) for other in range(3))]
        votes += (spaces != corners)[1:-1, 1:-1, 1:-1]
    return Solid(np.pad(votes >= 2, [(0, SIZE - n) for n in shell.shape]), corner, side)


def cell_depths(filled: Mask) -> Floats:
    """Return each cell's distance to the nearest empty one. The grid's edge must be empty.

    SciPy's transform takes ten times as long, since it cannot count on a body being shallow.
    """
    squares = filled * np.int16(SIZE**2)
    for axis in np.argsort(filled.shape):
        before, step = np.moveaxis(squares, axis, 0).copy(), 1
        after = before.copy()
        while step < len(after) and step**2 < after.max():
            np.minimum(after[step:], before[:-step] + step**2, out=after[step:])
            np.minimum(after[:-step], before[step:] + step**2, out=after[:-step])
            step += 1
        squares = np.moveaxis(after, 0, axis)
    return np.sqrt(squares, dtype=float, order="C")


def geodesics(solid: Solid, points: Vectors, starts: Vectors, ends: Vectors) -> Floats:
    """Return the shortest way through the solid from points to segments: (points, segments).

    Pieces that do not touch are reached through the air, at a higher price.
    """
    cell = solid.side / SIZE
    cells = np.argwhere(solid.filled)
    centres = solid.corner + (cells + 0.5) * cell
    number = np.full((SIZE + 2,) * 3, -1)
    number[*(cells + 1).T] = np.arange(len(cells))
    neighbours = number[*np.moveaxis(cells[:, None] + 1 + _STEPS, -1, 0)]
    here, step = np.nonzero(neighbours >= 0)
    pairs = np.column_stack([here, neighbours[here, step]])
    graph = links(pairs, cell * length(_STEPS.astype(float))[step], len(cells))

    tree = KDTree(centres)
    gaps, around = tree.query(points, k=4)
    around = np.minimum(around, len(cells) - 1)
    columns = []
    for start, end in zip(starts, ends, strict=True):
        samples = np.linspace(start, end, 2 + int(2 * length(end - start) / cell))
        sources = np.unique(tree.query(samples)[1])
        through = (dijkstra(graph, indices=sources, min_only=True)[around] + gaps).min(axis=1)
        straight = KDTree(samples).query(points)[0]
        # Within a few cells the grid is too coarse to tell more than a straight line does.
        through = np.where(through < 2.5 * cell, straight, np.maximum(through, straight))
        columns.append(np.where(np.isfinite(through), through, solid.side + straight))
    return np.column_stack(columns)
