"""Proposing joints along the middle of a shape: one in each ring of equal distance over it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ...motion.arrays import Floats, Indices, Mask, Vectors, length
from ..graphs import clusters, distinct, links, quick_tree

_NEIGHBOURS = 10


class Trace(NamedTuple):
    joints: Vectors
    """Each branch ends in a joint at its tip."""
    before: Indices
    """(joints,): the one that the rings passed just earlier; -1 for the first."""
    radii: Floats
    """(joints,): how far the surface is around each."""


def neighbourhood(points: Vectors) -> sparse.csr_array:
    """Join each point to those near it, and each separate cluster to the largest."""
    near = np.asarray(quick_tree(points).query(points, k=min(_NEIGHBOURS + 1, len(points)))[1])
    pairs = np.column_stack([np.arange(len(points)).repeat(near.shape[1]), near.ravel()])
    if (groups := clusters(pairs, len(points))).any():
        largest = groups == np.bincount(groups).argmax()
        main, rest = np.flatnonzero(largest), np.flatnonzero(~largest)
        gaps, nearest = map(np.asarray, quick_tree(points[main]).query(points[rest]))
        order = np.argsort(gaps)
        best = order[np.unique(groups[rest[order]], return_index=True)[1]]
        pairs = np.vstack([pairs, np.column_stack([rest[best], main[nearest[best]]])])
    pairs = distinct(pairs, len(points))
    return links(pairs, length(np.subtract(*points.take(pairs.T, axis=0))) + 1e-9, len(points))


def distances_from(graph: sparse.csr_array, sources: Mask) -> Floats:
    return dijkstra(graph, indices=np.flatnonzero(sources), min_only=True)


def trace(points: Vectors, graph: sparse.csr_array, distances: Floats, step: float) -> Trace:
    """Cut points into bands `step` wide, and put a joint where each ring of a band starts."""
    bands, (a, b) = (distances / step).astype(np.intp), graph.nonzero()
    level = np.column_stack([a, b])[bands[a] == bands[b]]
    rings = clusters(level, len(points))
    rings[bands == 0] = rings[distances.argmin()]
    # Numbered by where they start, so that each comes after the one that it grows from.
    order = np.argsort(distances, kind="stable")
    _, first, rings[order] = np.unique(rings[order], return_index=True, return_inverse=True)
    rings = np.argsort(np.argsort(first))[rings]
    count, outward = len(first), bands[a] < bands[b]
    contacts = sparse.csr_array(
        (np.ones(outward.sum()), (rings[b[outward]], rings[a[outward]])), (count, count)
    )
    before = np.asarray(contacts.argmax(axis=1)).ravel()
    before[0] = -1

    starts, ends = distances[order[np.sort(first)]], np.zeros(count)
    np.maximum.at(ends, rings, distances)
    sizes, leads_on = np.bincount(rings), contacts.sum(axis=0) > 0
    has_heir = np.isin(np.arange(count), before)
    # A ring that rejoins another, or that ends almost at once, is no branch.
    ends[leads_on & ~has_heir] = 0
    for ring in range(count - 1, 0, -1):
        ends[before[ring]] = max(ends[before[ring]], ends[ring])
        sizes[before[ring]] += sizes[ring]
    kept = (ends - starts > 0.6 * step) & (sizes > 5)
    kept[0] = True
    hosts = np.arange(count)
    for ring in range(1, count):
        kept[ring] &= kept[before[ring]]
        hosts[ring] = ring if kept[ring] else hosts[before[ring]]

    slots, joints, radii = np.cumsum(kept) - 1, [], []
    earlier = [-1, *slots[before[kept][1:]].tolist()]
    for ring in np.flatnonzero(kept):
        edge = points[(rings == ring) & (distances <= starts[ring] + 0.3 * step * (ring > 0))]
        joints.append((edge.mean(axis=0) + (edge.min(axis=0) + edge.max(axis=0)) / 2) / 2)
        radii.append(length(edge - joints[-1]).mean())
    for slot, ring in enumerate(np.flatnonzero(kept)):
        if slot not in earlier:
            own = hosts[rings] == ring
            joints.append(
                points[own & (distances > distances[own].max() - 0.2 * step)].mean(axis=0)
            )
            earlier.append(slot)
            radii.append(radii[slot])
    return Trace(np.array(joints), np.array(earlier), np.maximum(radii, 0.1 * step))


def near_in_trace(before: Indices) -> Mask:
    """Return (joints, joints): which are at most two steps apart."""
    steps = np.eye(len(before)) + (before[:, None] == np.arange(len(before)))
    steps += steps.T
    return steps @ steps > 0
