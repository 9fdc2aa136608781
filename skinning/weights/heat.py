"""Heat diffusion, after Baran and Popović (2007), for meshes of many pieces.

Each bone warms the surface that sees it, and the heat spreads along the surface and across the
small gaps between pieces, so that clothes move with what they cover.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ...motion.arrays import Floats
from ...motion.body.skeleton import BONES
from ..skeleton import Skeleton
from ..surface import Surface, links
from .survey import Survey, survey

_WARMTH = 3.0
"""How firmly a bone holds the surface that sees it. More makes the blend at joints narrower."""
_UNSEEN = 1e-4
"""The same where no bone is in sight: just enough that a piece with no other heat has some."""
_GAP, _CONTACT = 0.015, 100.0
"""The metres within which two pieces touch, and the conductance of a square metre of contact."""
_RIGID = 0.9
"""A piece of which one bone has this share, such as a head, a hat or a buckle, is wholly its."""


def heat(surface: Surface, skeleton: Skeleton) -> Floats:
    return diffuse(surface, skeleton, survey(surface, skeleton))


def diffuse(surface: Surface, skeleton: Skeleton, seen: Survey) -> Floats:
    depths = seen.depths[:, skeleton.bones]
    least = depths.min(axis=1, keepdims=True)
    # Outside a bend, two bones are nearest at their shared joint, and both warm the surface.
    exposure = np.where(seen.in_sight, _WARMTH, _UNSEEN) * surface.areas
    strengths = np.maximum(exposure[:, None] / np.maximum(least, 1e-3) ** 2, 1e-9)
    sources = (depths <= 1.0001 * least) * strengths
    conductance = surface.conductance + _contacts(surface)
    system = sparse.diags_array(conductance.sum(axis=1) + sources.sum(axis=1)) - conductance
    factors = splu(system.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    weights = np.zeros((len(surface), len(BONES)))
    weights[:, skeleton.bones] = factors.solve(sources)
    means = surface.piece_mean @ weights
    rigid = (means.max(axis=1) > _RIGID)[surface.pieces]
    weights[rigid] = np.eye(len(BONES))[means.argmax(axis=1)[surface.pieces[rigid]]]
    return weights.clip(0, 1)


def _contacts(surface: Surface) -> sparse.csr_array:
    """Join each vertex to the nearest one of another piece, if that is close."""
    pieces, count = surface.pieces, len(surface)
    gaps, others = np.full(count, np.inf), np.zeros(count, np.intp)
    # Any two pieces differ in some bit of their numbers, so a search across each bit meets all.
    for bit in range(int(pieces.max()).bit_length()):
        halves = [np.flatnonzero(pieces >> bit & 1 == value) for value in (0, 1)]
        for here, there in (halves, halves[::-1]):
            tree = KDTree(surface.vertices[there], balanced_tree=False, compact_nodes=False)
            found, which = tree.query(surface.vertices[here], distance_upper_bound=_GAP)
            nearer = found < gaps[here]
            gaps[here[nearer]], others[here[nearer]] = (
                found[nearer],
                there[np.asarray(which)[nearer]],
            )
    touching = np.flatnonzero(np.isfinite(gaps))
    strengths = surface.areas[touching] * _CONTACT * (1 - gaps[touching] / _GAP)
    return links(np.column_stack([touching, others[touching]]), strengths, count)
