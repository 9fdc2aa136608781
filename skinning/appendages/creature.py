"""A skeleton and weights for a creature that is no humanoid."""

import numpy as np
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Vectors, length
from ...motion.body.bones import BONES
from ...motion.errors import KinesicError
from ..figure import Figure
from ..joints.placement import turn_of, ways_to_stand
from ..parameters import Parameters
from ..skeleton import FittedSkeleton
from ..surface import HEIGHT, Surface
from .bones import ExtraBones, parents_first, tree_weights
from .features import describe
from .modules import connect
from .tracing import Trace, distances_from, near_in_trace, neighbourhood, trace

_POINTS, _MOST_JOINTS = 16_000, 200


def creature_turn(surface: Surface, up: str | None, forward: str | None) -> Floats:
    """Return its left, up and forward (3, 3). Unless told, Y is up, and its sides match."""
    up = up or ("+z" if forward and forward[1] == "y" else "+y")
    ways = ways_to_stand([up], [forward] if forward else ("+z", "-y", "+x"))
    points = surface.points(3000)
    turns = [turn_of(*way) for way in ways]
    points -= points.mean(axis=0)
    mirrored = (points - 2 * np.outer(points @ turn[0], turn[0]) for turn in turns)
    return turns[np.argmin([np.mean(KDTree(points).query(each)[0]) for each in mirrored])]


def rig_creature(surface: Surface, network: Parameters) -> tuple[Figure, ExtraBones]:
    """Return a figure that has only hips, which are the root, and all the other bones."""
    joints, before, radii = _proposed(surface)
    if not 3 <= len(joints) <= _MOST_JOINTS:
        raise KinesicError("The mesh has no body and limbs to follow. Export one creature alone.")
    tree = connect(describe(surface, joints, near_in_trace(before)), network)
    order = parents_first(tree)
    weights = tree_weights(surface.vertices, joints, tree, radii)[:, order[1:]]
    weights = ((weights + surface.neighbour_mean @ weights) / 2).astype(np.float32)
    slots = np.append(0, len(BONES) + np.arange(len(order) - 1))[np.argsort(order)]
    names = tuple(f"bone{number}" for number in range(1, len(order)))
    bones = ExtraBones(
        names, (None,) * len(names), joints[order[1:]], slots[tree[order[1:]]], weights
    )
    hips, places = np.arange(len(BONES)) == 0, np.tile(joints[order[0]], (len(BONES), 1))
    return Figure(
        surface, FittedSkeleton(places, places, hips), np.tile(1.0 * hips, (len(surface), 1))
    ), bones


def _proposed(surface: Surface) -> Trace:
    """Trace from the nose or the tail's tip, whichever is farther out, so that both sides match."""
    points: Vectors = surface.points(_POINTS)
    graph, offsets = neighbourhood(points), points - points.mean(axis=0)
    end = points[np.argmax(length(offsets[:, 1:]) - 2 * np.abs(offsets[:, 0]))]
    distances = distances_from(graph, length(points - end) < 0.02 * HEIGHT)
    step = np.clip(HEIGHT / 8, distances.max() / 45, distances.max() / 16)
    return _with_girdles(_thinned(trace(points, graph, distances, step)), points[:, 0].mean(), step)


def _thinned(traced: Trace) -> Trace:
    """Drop joints from unbranched stretches, until no bone is shorter than its flesh is thick."""
    joints, before, radii = traced.joints, traced.before.copy(), traced.radii
    kept = np.ones(len(joints), dtype=bool)
    for joint in range(1, len(joints)):
        after, last = np.flatnonzero(before == joint), before[joint]
        follows_fork = (kept & (before == last)).sum() > 1
        if (
            len(after) == 1
            and not follows_fork
            and length(joints[joint] - joints[last]) < radii[joint]
        ):
            kept[joint], before[after] = False, last
    slots = np.append(np.cumsum(kept) - 1, -1)
    return Trace(joints[kept], slots[before[kept]], radii[kept])


def _with_girdles(traced: Trace, middle: float, step: float) -> Trace:
    """Add hips, shoulders and knees: rings part from the trunk only well down a limb."""
    joints, before, radii = (list(each) for each in traced)
    for joint, last in enumerate(traced.before[1:], 1):
        start, end = traced.joints[[last, joint]]
        aside, reach = end[0] - middle, length(end - start)
        if (
            abs(start[0] - middle) < 0.3 * abs(aside)
            and abs(aside) > radii[joint] / 2
            and reach > 1.5 * step
        ):
            girdle = start + 0.15 * (end - start)
            girdle[0] = middle + np.sign(aside) * min(
                0.85 * abs(aside), 0.6 * radii[last], reach / 3
            )
            for place in (girdle, (girdle + end) / 2)[: 1 + (length(end - girdle) > 2.2 * step)]:
                joints.append(place)
                before.append(before[joint])
                radii.append(max(radii[joint], radii[last] / 3))
                before[joint] = len(joints) - 1
    return Trace(np.array(joints), np.array(before), np.array(radii))
