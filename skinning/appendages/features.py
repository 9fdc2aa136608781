"""What the root and bone modules see of some joints in a mesh. None of it depends on the size."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from ...motion.arrays import Floats, Indices, Mask, Vectors, length, unit
from ..surface import Surface
from ..voxels import SIZE, cell_depths, voxelise

JOINT_FEATURES, PAIR_FEATURES = 14, 20
_NEIGHBOURS = 12
"""A joint may be joined to this many of the nearest."""


class Features(NamedTuple):
    joints: Floats
    """(joints, JOINT_FEATURES)"""
    pairs: Indices
    """(pairs, 2): those that may be bones."""
    between: Floats
    """(2, pairs, PAIR_FEATURES + 2 * JOINT_FEATURES): each pair as seen from either end."""


def describe(surface: Surface, joints: Vectors, allowed: Mask | None = None) -> Features:
    """Measure joints in a mesh that faces +Z. `allowed` (joints, joints) replaces near pairs."""
    solid = voxelise(surface)
    cells = np.argwhere(solid.filled)
    filled = np.pad(solid.filled[*map(slice, cells.max(axis=0) + 1)], 1)
    depths = cell_depths(filled)
    # From here on, places are in cells of that grid.
    joints = (joints - solid.corner) * (SIZE / solid.side) + 0.5

    def depth(points: Vectors) -> Floats:
        return np.asarray(ndimage.map_coordinates(depths, np.moveaxis(points, -1, 0), order=1))

    gaps = cdist(joints, joints) + 0.05
    apart = gaps + np.diag(np.full(len(joints), 10.0 * SIZE))
    ranks, nearest = apart.argsort(axis=1).argsort(axis=1), apart.min(axis=1)
    shortest = minimum_spanning_tree(apart)
    ways = shortest_path(shortest, directed=False)
    hops = shortest_path(shortest, directed=False, unweighted=True)
    aside = joints[:, 0] - (filled.shape[0] - 1) / 2
    twins = cdist(joints, joints - 2 * aside[:, None] * (1, 0, 0))
    midline = np.exp(-np.diag(twins) / nearest)
    centre = np.average(cells + 1, axis=0, weights=depths[*(cells + 1).T] ** 2)
    spread, remoteness = length(joints - centre).mean() + 0.05, ways.mean(axis=1)
    # The legs are the joints off the midline that lie below; a root is usually over the hind ones.
    low = (1 - midline) * np.exp(-4 * (joints[:, 1] - joints[:, 1].min()) / spread) + 1e-9
    hind = np.quantile(joints[:, 2], 0.2, weights=low, method="inverted_cdf")
    closeness = np.exp(-apart / (0.25 * spread))
    own = np.column_stack(
        [
            depth(joints) / depths.max(),
            midline,
            np.abs(aside) / spread,
            (joints - centre)[:, 1:] / spread,
            length(joints - centre) / spread,
            np.log(remoteness / remoteness.min()),
            np.log(nearest / spread) / 2 + 1,
            (hops == 1).sum(axis=1) - 2,
            np.tanh(3 * (joints[:, 2] - hind) / spread),
            np.log1p(closeness @ (1 - midline)),
            np.log1p(closeness @ midline),
            np.tanh(3 * (closeness * (joints[:, 1] - joints[:, 1:2])) @ (1 - midline) / spread),
            np.log(np.sort(apart, axis=1)[:, 1] / nearest).clip(max=3),
        ]
    )
    near = (ranks < _NEIGHBOURS) | (hops == 1) if allowed is None else allowed
    pairs = np.argwhere(np.triu(near | near.T, 1))
    toward = unit(joints - joints[:, None])

    def seen_from(a: Indices, b: Indices) -> Floats:
        gap, way = gaps[a, b], toward[a, b]
        along = depth(np.linspace(joints[a], joints[b], 9))
        others = np.ones((len(a), len(joints)), dtype=bool)
        others[np.arange(len(a)), a] = others[np.arange(len(a)), b] = False
        cosines = np.einsum("pjk,pk->pj", toward[a], way)
        columns = [
            np.log(gap / spread) / 2 + 1,
            np.log(gap / nearest[a]),
            np.log1p(ranks[a, b]),
            1 / hops[a, b],
            np.log(ways[a, b] / gap),
            (along < 0.3).mean(axis=0) * 3,
            (along.min(axis=0) + 0.5) / (along[[0, -1]].min(axis=0) + 0.5),
            np.log(gap / (along.mean(axis=0) + 0.5)) / 2,
            # Whether another joint lies on the way, and whether one carries the line on.
            np.where(others, (gaps[a] + gaps[b]) / gap[:, None], 3).min(axis=1).clip(max=3) - 1,
            np.where(others, np.maximum(gaps[a], gaps[b]) / gap[:, None], 2)
            .min(axis=1)
            .clip(max=2),
            np.where(others & (ranks[a] < 3), cosines, 1).min(axis=1),
            np.where(others & (gaps[a] < gap[:, None]), cosines, -1).max(axis=1),
            (aside[a] * aside[b] < 0) * (1 - midline[a]) * (1 - midline[b]),
            np.exp(-twins[a, b] / nearest[a]),
            way[:, 0] * np.sign(aside[a] + aside[b]),
            way[:, 1],
            way[:, 2],
            (remoteness[b] - remoteness[a]).clip(-2 * gap, 2 * gap) / gap,
            (length(joints[b] - centre) - length(joints[a] - centre)) / gap,
            np.log1p((others & (gaps[a] < gap[:, None]) & (midline > 0.5)).sum(axis=1)),
        ]
        return np.column_stack([*columns, own[a], own[b]])

    between = np.array([seen_from(*pairs.T), seen_from(*pairs.T[::-1])], np.float32)
    return Features(own.astype(np.float32), pairs, between)
