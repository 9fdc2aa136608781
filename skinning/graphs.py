"""Pairs of things as sparse matrices, and finding which points are near."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..motion.arrays import Floats, Indices


def links(pairs: Indices, strengths: Floats, count: int) -> sparse.csr_array:
    """Return the symmetric matrix (count, count) that joins pairs (n, 2); repeats add up."""
    one_way = sparse.csr_array((strengths, (pairs[:, 0], pairs[:, 1])), (count, count))
    return sparse.csr_array(one_way + one_way.T)


def clusters(pairs: Indices, count: int) -> Indices:
    """Number the groups into which pairs (n, 2) join `count` things, by their first members."""
    graph = sparse.coo_array((np.ones(len(pairs)), pairs.T), (count, count))
    return connected_components(graph, directed=False)[1].astype(np.intp)


def distinct(pairs: Indices, count: int) -> Indices:
    """Return pairs (n, 2) of `count` things in order and each once, whichever way round it was."""
    keys = np.sort(np.minimum(*pairs.T).astype(np.intp) * count + np.maximum(*pairs.T))
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], count))


def quick_tree(points: Floats) -> KDTree:
    """Return a k-d tree that is built in half the time, for points that are searched only once."""
    return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def row_means(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to sum to 1. An empty row stays empty."""
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-30)) @ matrix)
