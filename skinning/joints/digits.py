"""Finding the digits of a hand: the tubes into which its surface branches beyond the wrist.

Branches are told apart along the surface, so fingers may touch or even overlap. Lengths are in
metres on a body of the working height.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from ...motion.arrays import Floats, Indices, Mask, Vectors, across, length, unit
from ..graphs import distinct, links
from ..surface import Surface

_SAMPLES, _PROBES, _RINGS = 8000, 16, 6
_BEHIND, _REACH = 0.07, 0.42
"""How far behind the wrist, and how far from it, a hand is sought."""
_SETBACK = 0.03
"""The origin is this far up the arm, in case the wrist was placed in the palm."""
_GAP = 0.025
"""A piece that starts further than this from the hand is no part of it."""
_SHORTEST, _THINNEST, _THICKEST = 0.09, 0.012, 0.14
"""A digit's least length and the range of its radius, as shares of the hand's length."""
_FLATTEST = 0.42
"""A digit's least depth over its width. A plate of armour or a mitten's paddle is flatter."""


@dataclass(frozen=True, eq=False)
class Digit:
    line: Vectors
    """(points, 3): its middle, from the tip to where it parts from the hand."""
    radius: float
    is_jointed: bool
    """Whether it is a piece apart from the palm, and so starts at its knuckle and not at a web."""

    @property
    def span(self) -> float:
        return float(length(np.diff(self.line, axis=0)).sum())


@dataclass(frozen=True, eq=False)
class HandSurface:
    """The skin around a wrist and beyond it."""

    surface: Surface
    wrist: Vectors
    axis: Vectors
    """The forearm's direction."""
    origin: Vectors

    @cached_property
    def levels(self) -> Floats:
        """(vertices,): how far each is from the origin."""
        return length(self.surface.vertices - self.origin)

    @cached_property
    def is_ahead(self) -> Mask:
        return (self.surface.vertices - self.wrist) @ self.axis > 0

    @cached_property
    def size(self) -> float:
        return float(length(self.surface.vertices - self.wrist)[self.is_ahead].max(initial=0.01))

    @cached_property
    def samples(self) -> tuple[Vectors, Floats, Indices]:
        """Points spread evenly over it, their levels, and their triangles' outermost vertices."""
        spread = self.surface.scatter(_SAMPLES, np.random.default_rng(0))
        points, corners = spread @ self.surface.vertices, spread.indices.reshape(-1, 3)
        tops = corners[np.arange(_SAMPLES), self.levels[corners].argmax(axis=1)]
        return points, length(points - self.origin), tops.astype(np.intp)

    def from_its_back(self) -> Self:
        """Return it with the origin over its back, from where curled fingers still lead away."""
        points, levels, _ = self.samples
        droop = across(
            points[levels >= np.quantile(levels, 0.9)].mean(axis=0) - self.wrist, self.axis
        )
        return replace(self, origin=self.origin - 1.5 * droop)


def cut_hand(surface: Surface, elbow: Vectors, wrist: Vectors) -> HandSurface | None:
    """Return what lies beyond a wrist, without a thigh, a skirt or a staff that passes by."""
    axis, spokes = unit(wrist - elbow), surface.vertices - wrist
    near = length(spokes) < _REACH
    inside = near & (spokes @ axis > -_BEHIND)
    around = _part(surface, surface.triangles[inside[surface.triangles].any(axis=1)])
    spokes, pieces = around.vertices - wrist, around.pieces
    along, aside = spokes @ axis, length(across(spokes, axis))
    # A hand leaves the region only up the arm.
    strays = (length(spokes) >= _REACH) & (along > -_BEHIND)
    strays |= (along <= -_BEHIND) & (aside > 0.13 - 0.5 * along)
    own = ~np.isin(pieces, pieces[strays])
    hand = _part(around, around.triangles[own[around.triangles[:, 0]]])
    if not hand.face_areas.any():
        return None
    # The arm's long triangles are pressed flat at the cut, so that it is never the far end.
    behind = np.minimum((hand.vertices - wrist) @ axis + _BEHIND, 0)
    pressed = Surface(hand.vertices - behind[:, None] * axis, hand.triangles)
    return HandSurface(pressed, wrist, axis, wrist - _SETBACK * axis)


def _part(surface: Surface, triangles: Indices) -> Surface:
    used, corners = np.unique(triangles, return_inverse=True)
    return Surface(surface.vertices[used], corners.reshape(-1, 3))


def find_digits(hand: HandSurface) -> list[Digit]:
    """Sweep in from the fingertips, and take each tube as it meets another or the palm."""
    levels, count = hand.levels, len(hand.surface)
    pairs = np.vstack([np.column_stack(hand.surface.adjacency.nonzero()), _bridges(hand)])
    pairs = distinct(pairs, count)
    tree = minimum_spanning_tree(links(pairs, 1 + levels.max() - levels[pairs].min(axis=1), count))
    pairs = np.column_stack(tree.nonzero())
    pairs = pairs[np.argsort(-levels[pairs].min(axis=1), kind="stable")]

    branch_of, members = list(range(count)), [[vertex] for vertex in range(count)]
    peaks, forked, digits = levels.tolist(), [False] * count, []
    for (a, b), level in zip(pairs.tolist(), levels[pairs].min(axis=1).tolist(), strict=True):
        short, tall = sorted((branch_of[a], branch_of[b]), key=peaks.__getitem__)
        is_fork = forked[short]
        if peaks[short] - level > 0.6 * _SHORTEST * hand.size:
            side = None if forked[short] else _digit(hand, members[short], level)
            if is_fork := is_fork or side is not None:
                main = None if forked[tall] else _digit(hand, members[tall], level)
                if side and main and _leads_to(side, main):
                    is_fork = False
                else:
                    digits += [digit for digit in (side, main) if digit]
        few, many = sorted((short, tall), key=lambda branch: len(members[branch]))
        for vertex in members[few]:
            branch_of[vertex] = many
        members[many] += members[few]
        peaks[many], forked[many] = peaks[tall], is_fork or forked[tall]
    return _without_doubles(digits)


def _bridges(hand: HandSurface) -> Indices:
    """Return pairs of vertices that hang each piece, by its inner end, on one that starts sooner.

    So a robot's finger is joined end to end, and never to the finger beside it.
    """
    points, levels, tops = hand.samples
    order = np.argsort(levels)
    points, levels, tops = points[order], levels[order], tops[order]
    pieces = hand.surface.pieces[tops]
    starts = np.sort(np.unique(pieces, return_index=True)[1])
    rising = np.argsort(hand.levels)
    roots = rising[np.unique(hand.surface.pieces[rising], return_index=True)[1]]
    joined, bridges = pieces == pieces[0], []
    for start in starts[1:]:
        own = np.flatnonzero(pieces == pieces[start])
        end = own[levels[own] <= levels[start] + min(0.3 * np.ptp(levels[own]), 0.04 * hand.size)]
        probes = end[:: -(-len(end) // _PROBES)]
        hosts = np.flatnonzero(joined & (levels < levels[start] + 2 * _GAP))
        gaps = cdist(points[probes], points[hosts])
        if gaps.min() < _GAP or (points[start] - hand.wrist) @ hand.axis < _SETBACK:
            seats = hosts[gaps.argmin(axis=1)]
            chosen = np.flatnonzero(pieces[seats] == np.bincount(pieces[seats]).argmax())[-1]
            bridges.append((roots[pieces[start]], tops[seats[chosen]]))
            joined[own] = True
    return np.array(bridges, np.intp).reshape(-1, 2)


def _digit(hand: HandSurface, vertices: list[int], level: float) -> Digit | None:
    """Return the branch of these vertices, from `level` outward, if it has a digit's shape."""
    points, levels, tops = hand.samples
    own = np.isin(tops, vertices, kind="table") & (levels > level)
    pieces = hand.surface.pieces[tops]
    apart = own & ~np.isin(pieces, pieces[levels < level - 0.1 * hand.size])
    # A finger that is stuck into the palm has taken some of the palm with it.
    is_jointed = bool(apart.any() and np.ptp(levels[apart]) > 0.85 * np.ptp(levels[own]))
    own = apart if is_jointed else own
    if own.sum() < 5 * _RINGS:
        return None
    points, levels = points[own], levels[own]
    # A curled finger's tip is not its outermost point, but is the furthest from its root.
    out = length(points - points[levels <= np.quantile(levels, 0.15)].mean(axis=0))
    tip = points[out >= np.quantile(out, 0.97)].mean(axis=0)
    slim = (back := length(points - tip)) < _flare(points, back)
    points, back = points[slim], back[slim]
    rings = (back / np.quantile(back, 0.97) * _RINGS).astype(int)
    rings = [points[rings == ring] for ring in range(_RINGS)]
    rings = [ring for ring in rings if len(ring) > 3]
    if len(rings) < 4:
        return None
    middles = np.array([ring.mean(axis=0) for ring in rings])
    ways = unit(np.gradient(middles, axis=0))
    spokes = [across(r - m, way) for r, m, way in zip(rings, middles, ways, strict=True)][1:-1]
    depth, width = np.median([np.linalg.eigvalsh(s.T @ s / len(s))[1:] for s in spokes], axis=0)
    radius = float(np.sqrt(depth + width))
    # A web draws the last ring aside, so the line runs on from the rings before it.
    root = middles[-2] + ways[-3] * np.quantile((points - middles[-2]) @ ways[-3], 0.97)
    digit = Digit(np.vstack([tip, middles[1:-1], root]), radius, is_jointed)
    is_tube = depth > _FLATTEST**2 * width and _THINNEST < radius / hand.size < _THICKEST
    is_long = digit.span > max(_SHORTEST * hand.size, 2 * radius)
    # A strap or a bracelet goes round the hand, and not out from it.
    far, near = length(digit.line[[0, -1]] - hand.origin)
    points_out = far - near > 0.3 * digit.span and (tip - hand.wrist) @ hand.axis > 0.1 * hand.size
    return digit if is_tube and is_long and points_out else None


def _flare(points: Vectors, back: Floats) -> float:
    """Return how far `back` from its tip a branch suddenly widens into the palm, or inf."""
    edges, girths = np.linspace(0, back.max(), 3 * _RINGS), []
    for near, far in pairwise(edges[2:]):
        if len(ring := points[(back >= near) & (back < far)]) > 5:
            girth = np.sqrt(ring.var(axis=0).sum())
            if len(girths) > 4 and girth > 1.45 * max(girths):
                return near
            girths.append(girth)
    return np.inf


def _leads_to(inner: Digit, outer: Digit) -> bool:
    """Return whether two branches are the segments of one bent finger."""
    return bool(length(inner.line[0] - outer.line[-1]) < 0.8 * (inner.radius + outer.radius))


def _without_doubles(digits: list[Digit]) -> list[Digit]:
    """Return them from the longest, less stubs and those within another, as in a glove."""
    kept: list[Digit] = []
    for digit in sorted(digits, key=lambda digit: -digit.span):
        is_stub = bool(kept) and digit.span < 0.3 * kept[0].span
        if not is_stub and not any(_runs_within(digit, other) for other in kept):
            kept.append(digit)
    return kept


def _runs_within(digit: Digit, other: Digit) -> bool:
    line = np.linspace(other.line[:-1], other.line[1:], 6).reshape(-1, 3)
    return bool(np.median(cdist(digit.line, line).min(axis=1)) < max(digit.radius, other.radius))
