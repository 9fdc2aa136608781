"""Finding the tails, wings, ears, hair and capes among what a humanoid's flesh leaves uncovered.

Sizes are in metres, on a body 1.75 m tall.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Indices, Mask, Vectors, dot, length, unit
from ...motion.body.bones import BONE
from ..graphs import clusters, distinct, links, quick_tree
from ..skeleton import FittedSkeleton
from ..surface import Surface
from .flesh import Flesh, find_flesh

KINDS = ("tail", "wing", "ear", "hair", "cape")
PAIRED = ("wing", "ear")
_SHORTEST, _TOUCH, _FLOATING = 0.2, 0.035, 0.15
_MOST_TRIED = 48
"""Only this many of the largest regions are examined."""


class Part(NamedTuple):
    kind: str
    vertices: Mask
    """Those of the surface that belong to it."""
    points: Vectors
    """Points spread evenly over it."""
    roots: Mask
    """(points,): those at which it is fixed to the body."""


def find_parts(surface: Surface, skeleton: FittedSkeleton) -> list[Part]:
    flesh = find_flesh(surface, skeleton)
    if not ((flesh.regions >= 0).any() and flesh.trunk.any()):
        return []
    classifier = _Classifier(surface, skeleton, flesh)
    regions, loose = flesh.regions, flesh.regions >= 0
    count = flesh.vertex_regions.max() + 1
    kinds, largest = np.full(count, -1), np.argsort(-np.bincount(regions[loose]))[:_MOST_TRIED]

    @cache
    def parts_of(*members: int) -> list[Part]:
        return classifier.parts(np.isin(np.arange(count), members))

    for region in largest:
        if own := parts_of(int(region)):
            kinds[region] = KINDS.index(own[0].kind)

    # Feathers, spikes and strands go with what they touch, unless they are on the body itself.
    middles = np.unique(flesh.vertex_regions, return_index=True)[1][-count:]
    owners = np.concatenate([regions[loose], np.arange(count)])
    places = quick_tree(np.vstack([flesh.points[loose], surface.vertices[middles]]))
    near = np.asarray(places.query(places.data, k=10, distance_upper_bound=_TOUCH)[1])
    here, which = np.nonzero(near < len(owners))
    pairs = np.column_stack([owners[here], owners[near[here, which]]])
    pairs = distinct(pairs[pairs[:, 0] != pairs[:, 1]], count)
    worn = np.bincount(regions[loose], classifier.gaps[loose] < _TOUCH, count) > 0
    free = pairs[(~worn | (kinds >= 0))[pairs].all(axis=1)]
    if (seeds := np.flatnonzero(kinds >= 0)).size:
        graph = links(free, np.ones(len(free)), count)
        hosts = dijkstra(graph, True, seeds, True, unweighted=True, min_only=True)[2]
        kinds = np.where(hosts >= 0, kinds[hosts.clip(0)], -1)
    alike = pairs[kinds[pairs[:, 0]] == kinds[pairs[:, 1]]]
    groups = clusters(alike, count)
    largest = np.argsort(-np.bincount(groups[regions[loose]]))[:_MOST_TRIED]
    parts = [
        part for group in largest for part in parts_of(*np.flatnonzero(groups == group).tolist())
    ]
    found = Counter(part.kind for part in parts)
    return [part for part in parts if part.kind not in PAIRED or found[part.kind] > 1]


def seam_of(surface: Surface, vertices: Mask) -> Mask:
    """Return the other vertices to which some are joined."""
    return ~vertices & (surface.adjacency @ vertices > 0)


def _farthest(points: Vectors, others: KDTree) -> float:
    """Return the greatest distance from one of `points` to the nearest of `others`."""
    # A search from far off is slow. No point is farther than it is from any one of the others.
    bounds = length(points - others.data[0])
    least = others.query(points[bounds.argmax()])[0]
    return float(np.max(others.query(points[bounds > least])[0], initial=least))


@dataclass(frozen=True, eq=False)
class _Classifier:
    """Tells by shape and place what the regions that stand clear of one body are."""

    surface: Surface
    skeleton: FittedSkeleton
    flesh: Flesh

    @cached_property
    def gaps(self) -> Floats:
        """(points,): from each loose one to the trunk's skin, as far as `_FLOATING`."""
        points, loose = self.flesh.points, self.flesh.regions >= 0
        trunk, gaps = quick_tree(points[self.flesh.trunk]), np.zeros(len(points))
        gaps[loose] = trunk.query(points[loose], distance_upper_bound=_FLOATING)[0]
        return gaps

    @cached_property
    def _loose(self) -> KDTree:
        return quick_tree(self.flesh.points[self.flesh.regions >= 0])

    def parts(self, regions: Mask) -> list[Part]:
        """Return what some regions are: nothing, one part, or a pair that meets in the middle."""
        regions = np.append(regions, False)
        own = np.flatnonzero(regions[self.flesh.regions])
        points = self.flesh.points[own]
        if len(own) < 20 or length(np.ptp(points, axis=0)) < _SHORTEST:
            return []
        vertices, middle = regions[self.flesh.vertex_regions], self.skeleton.joints[0, 0]
        if part := self._part(own, vertices):
            return [part]
        sides, vertex_sides = points[:, 0] > middle, self.surface.vertices[:, 0] > middle
        if not 0.3 < sides.mean() < 0.7:
            return []
        halves = [
            self._part(own[sides == s], vertices & (vertex_sides == s)) for s in (True, False)
        ]
        pair = [half for half in halves if half and half.kind in PAIRED]
        return pair if len(pair) == 2 else []

    def _part(self, own: Indices, vertices: Mask) -> Part | None:
        points, gaps = self.flesh.points[own], self.gaps[own]
        if not np.isfinite(gaps.min()):
            return None
        touching, thickness = gaps < gaps.min() + _TOUCH, self._thickness(own)
        # What hangs is fixed at its top, wherever else it brushes the body.
        roots = touching & (points[:, 1] > points[touching, 1].max() - max(0.08, 1.5 * thickness))
        reach = _farthest(points, held := quick_tree(points[roots]))
        if reach < max(_SHORTEST, 1.5 * thickness):
            return None
        if self._is_wing(points, touching, reach, thickness):
            aside = np.abs(points[:, 0] - self._joint("hips")[0])
            return Part("wing", vertices, points, touching & (aside < aside[touching].min() + 0.08))
        # The back of a robe is sewn to the rest of it all the way down.
        seam = self.surface.vertices[seam_of(self.surface, vertices)]
        if len(seam) and _farthest(seam, held) > 0.6 * reach:
            return None
        on_head = points[roots, 1].mean() > self._joint("head")[1] and gaps[roots].min() < _TOUCH
        kind = self._on_head(points, roots, reach, thickness) if on_head else None
        kind = kind or self._on_back(points, roots, reach, thickness)
        return Part(kind, vertices, points, roots) if kind else None

    def _is_wing(self, points: Vectors, touching: Mask, reach: float, thickness: float) -> bool:
        hips, heights = self._joint("hips"), points[touching, 1]
        return bool(
            reach > max(0.35, 3 * thickness)
            and abs(points[:, 0].mean() - hips[0]) > 0.2
            and heights.max() > hips[1]
            and np.quantile(heights, 0.25) < self._joint("leftUpperArm")[1] + 0.1
            and self._is_behind(points)
            and self._has_twin(points)
        )

    def _on_head(self, points: Vectors, roots: Mask, reach: float, thickness: float) -> str | None:
        """Ears stand out in pairs, and hair hangs to the neck. Hats and buns do neither."""
        head, root, centre = self._joint("head"), points[roots].mean(axis=0), points.mean(axis=0)
        (_, rise, ahead), width = unit(centre - root), np.ptp(points[:, 0])
        stands_out = rise > -0.4 and abs(ahead) < 0.6 and np.ptp(points[:, 2]) < 1.3 * reach
        if stands_out and abs(centre[0] - head[0]) > 0.04 and self._has_twin(points):
            return "ear"
        bottom = points[:, 1].min()
        hangs = bottom < min(head[1] - 0.06, root[1] - max(0.25, 0.8 * width, 2 * thickness))
        is_cape = width > 0.45 and bottom < self._joint("hips")[1]
        return "hair" if hangs and centre[2] < head[2] + 0.03 and not is_cape else None

    def _on_back(self, points: Vectors, roots: Mask, reach: float, thickness: float) -> str | None:
        hips, root = self._joint("hips"), points[roots].mean(axis=0)
        if not self._is_behind(points) or root[1] < self._joint("leftLowerLeg")[1]:
            return None
        if root[1] < (hips[1] + self._joint("leftUpperArm")[1]) / 2:
            is_narrow = np.ptp(points[roots, 0]) < 0.6 * reach and reach > max(0.25, 2 * thickness)
            return "tail" if is_narrow and abs(root[0] - hips[0]) < 0.1 else None
        # Unlike a sword or a pair of wings, a cape fills its outline, down its middle too.
        width, drop = np.ptp(points[:, 0]), root[1] - points[:, 1].min()
        cover = len(np.unique(points[:, :2] // 0.05, axis=0)) * 0.05**2 / (width * drop + 1e-9)
        hem = points[np.abs(points[:, 0] - hips[0]) < 0.08, 1].min(initial=np.inf)
        is_sheet = drop > max(0.4, 6 * thickness) and 0.2 < width < 2 * drop and cover > 0.6
        return "cape" if is_sheet and hem < hips[1] - 0.03 else None

    def _joint(self, name: str) -> Vectors:
        return self.skeleton.joints[BONE[name]]

    def _is_behind(self, points: Vectors) -> bool:
        return bool((points - self.flesh.axis(points))[:, 2].mean() < -0.05)

    def _has_twin(self, points: Vectors) -> bool:
        mirrored = points[:: 1 + len(points) // 100] * (-1, 1, 1)
        mirrored[:, 0] += 2 * self.skeleton.joints[0, 0]
        return bool(np.median(self._loose.query(mirrored)[0]) < 0.08)

    def _thickness(self, own: Indices) -> float:
        """Return the usual way from a point through to the far side. An open sheet has none."""
        own, surface = own[:: 1 + len(own) // 100], self.surface
        corners = self.flesh.corners[own]
        inward = -unit(surface.normals[corners].sum(axis=1))
        ways, met = surface.cast(self.flesh.points[own] + 1e-3 * inward, inward)
        far = surface.triangles[met]
        leaves = (met >= 0) & (dot(surface.normals[far].sum(axis=1), inward) > 0)
        leaves &= surface.pieces[far[:, 0]] == surface.pieces[corners[:, 0]]
        return float(np.median(np.where(leaves, ways, 0)))
