"""What a mesh of many pieces needs: ties between them, and pieces that move as a whole."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ...motion.arrays import Floats, Indices, length, unit
from ...motion.body.bones import BONES
from ..graphs import links, quick_tree
from ..skeleton import FittedSkeleton
from ..surface import Surface
from .survey import Survey

_GAP, _CONTACT = 0.015, 100.0
"""The metres within which two pieces touch, and the conductance of a square metre of contact."""
_EASE = 0.025
"""The metres between a garment and the skin at which its tie is half as strong."""
_GARMENT, _OVERLAP = 3000.0, 30.0
"""The conductance of a square metre of a piece that mostly covers others, and of any piece."""
_RIGID = 0.9
"""A piece of which one bone has this share, such as a head, a hat or a buckle, is wholly its."""
_OFF_CENTRE = 2 / 3
"""A ball of which one bone has this share lies on that bone, and would wobble about the joint."""
_STUD, _SAMPLES = 0.05, 30_000
"""The radius in metres of the largest stud, and the points among which its seat is sought."""


def contacts(surface: Surface) -> sparse.csr_array:
    """Join each vertex to the nearest one of another piece, if that is close."""
    pieces, count = surface.pieces, len(surface)
    gaps, others = np.full(count, np.inf), np.zeros(count, np.intp)
    # Any two pieces differ in some bit of their numbers, so a search across each bit meets all.
    for bit in range(int(pieces.max()).bit_length()):
        halves = [np.flatnonzero(pieces >> bit & 1 == value) for value in (0, 1)]
        for here, there in (halves, halves[::-1]):
            tree = quick_tree(surface.vertices[there])
            found, which = tree.query(surface.vertices[here], distance_upper_bound=_GAP)
            nearer = found < gaps[here]
            gaps[here[nearer]], others[here[nearer]] = (
                found[nearer],
                there[np.asarray(which)[nearer]],
            )
    touching = np.flatnonzero(np.isfinite(gaps))
    strengths = surface.areas[touching] * _CONTACT * (1 - gaps[touching] / _GAP)
    return links(np.column_stack([touching, others[touching]]), strengths, count)


def linings(surface: Surface, seen: Survey) -> sparse.csr_array:
    """Tie clothes, which see no bone, to the skin beneath. The skin is not tied to them."""
    over = np.flatnonzero(seen.beneath >= 0)
    corners, footings = surface.triangles[seen.beneath[over]], seen.footings[over]
    shares = (length(surface.vertices[corners] - footings[:, None]) + 1e-4) ** -2
    covering = (surface.piece_mean @ (seen.beneath >= 0))[surface.pieces[over]]
    strengths = _OVERLAP + _GARMENT * np.interp(covering, (0.5, 0.8), (0, 1))
    strengths /= 1 + (length(footings - surface.vertices[over]) / _EASE) ** 4
    ties = shares * (strengths * surface.areas[over] / shares.sum(axis=1))[:, None]
    return sparse.csr_array((ties.ravel(), (over.repeat(3), corners.ravel())), (len(surface),) * 2)


def stiffened(weights: Floats, surface: Surface, skeleton: FittedSkeleton) -> Floats:
    """Return weights in which rigid pieces have one bone, and studs those of their seats."""
    means, balls = surface.piece_mean @ weights, _ball_joints(surface, skeleton)
    is_owned = means.max(axis=1) > np.where(balls < 0, _RIGID, _OFF_CENTRE)
    owners = np.where(is_owned, means.argmax(axis=1), balls)
    owners = owners[surface.pieces]
    weights = np.where(owners[:, None] < 0, weights, np.eye(len(BONES))[owners])
    return _seated(weights, surface, skeleton)


def _ball_joints(surface: Surface, skeleton: FittedSkeleton) -> Indices:
    """Return the bone of each piece that is a ball around a joint, as robots have, or -1."""
    mean, centres = surface.piece_mean, surface.piece_mean @ surface.vertices
    spokes = surface.vertices - centres[surface.pieces]
    radii = mean @ length(spokes)
    roughness = np.sqrt(mean @ (length(spokes) - radii[surface.pieces]) ** 2)
    # A ring is as round as a ball, but its spokes lie in one plane.
    spreads = mean @ np.einsum("ni,nj->nij", unit(spokes), unit(spokes)).reshape(-1, 9)
    is_ball = (roughness < 0.075 * radii) & (np.linalg.det(spreads.reshape(-1, 3, 3)) > 0.027)
    gaps = cdist(centres, skeleton.joints[skeleton.bones])
    is_joint = is_ball & (gaps.min(axis=1) < radii / 2)
    return np.where(is_joint, skeleton.bones[gaps.argmin(axis=1)], -1)


def _seated(weights: Floats, surface: Surface, skeleton: FittedSkeleton) -> Floats:
    """Give each small piece with no bone in it the weights of the surface that it sits on."""
    pieces, centres = surface.pieces, surface.piece_mean @ surface.vertices
    radii = np.zeros(len(centres))
    np.maximum.at(radii, pieces, length(surface.vertices - centres[pieces]))
    studs = (radii < _STUD) & (radii < skeleton.distances(centres).min(axis=1))
    hosts = surface.triangles[radii[pieces[surface.triangles[:, 0]]] >= _STUD]
    if not (studs.any() and len(hosts)):
        return weights
    samples = Surface(surface.vertices, hosts).scatter(_SAMPLES, np.random.default_rng(0))
    gaps, seats = quick_tree(samples @ surface.vertices).query(centres)
    studs &= gaps < radii + _GAP
    return np.where(studs[pieces, None], (samples[seats] @ weights)[pieces], weights)
