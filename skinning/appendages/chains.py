"""Giving a humanoid's appendages their bones."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Indices
from ...motion.body.bones import BONES
from ...motion.curves import smoothstep
from ..parameters import Parameters
from ..skeleton import BODY, FittedSkeleton
from ..surface import Surface
from .bones import ExtraBones, parents_first, tree_weights
from .features import describe
from .modules import forward, spanning_tree
from .parts import PAIRED, Part, seam_of
from .tracing import Trace, distances_from, near_in_trace, neighbourhood, trace

_EASE = 0.15
"""The metres from its root over which a part's own bones take over from the body's."""
_BONE_LENGTH, _FEWEST, _MOST = 0.18, 3, 7
_TRUNK, _HEAD = (
    np.isin(BONES, ["hips", "spine", "chest", "upperChest"]),
    np.isin(BONES, ["neck", "head"]),
)


def rig_parts(
    surface: Surface, skeleton: FittedSkeleton, parts: Sequence[Part], network: Parameters
) -> ExtraBones:
    """Propose joints in each part, attach them by the bone module, and weight them."""
    traces = [_traced(part) for part in parts]
    names, kinds, joints, parents, weights = [], [], [], [], []
    attached = _attached(surface, skeleton, [part.kind for part in parts], traces, network)
    for part, label, (places, _, radii), (carrier, tree) in zip(
        parts, labels(parts, skeleton), traces, attached, strict=True
    ):
        order = parents_first(tree)
        slots = len(BONES) + len(names) + np.argsort(order)
        names += [f"{label}{number}" for number in range(1, len(order) + 1)]
        kinds += [part.kind] * len(order)
        joints.append(places[order])
        parents.append(np.where(tree < 0, carrier, slots[tree])[order])
        own = tree_weights(surface.vertices[part.vertices], places, tree, radii)[:, order]
        weights.append(np.zeros((len(surface), len(order)), np.float32))
        weights[-1][part.vertices] = own * _freedom(surface, part)[:, None]
    return ExtraBones(
        tuple(names), tuple(kinds), np.vstack(joints), np.concatenate(parents), np.hstack(weights)
    )


def labels(parts: Sequence[Part], skeleton: FittedSkeleton) -> list[str]:
    """Name parts as "tail" and "leftWing". A second of one name is "tailB"."""
    names, seen = [], Counter[str]()
    for part in parts:
        aside, name = part.points[:, 0].mean() - skeleton.joints[0, 0], part.kind
        if name in ("wing", "ear") or (name == "hair" and abs(aside) > 0.08):
            name = ("left" if aside > 0 else "right") + name.title()
        names.append(name + (_letters(seen[name]) if seen[name] else ""))
        seen[name] += 1
    return names


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _traced(part: Part) -> Trace:
    graph = neighbourhood(part.points)
    distances = distances_from(graph, part.roots)
    bones = np.clip(round(distances.max() / _BONE_LENGTH), _FEWEST, _MOST)
    return trace(part.points, graph, distances, 1.001 * distances.max() / bones)


def _attached(
    surface: Surface,
    skeleton: FittedSkeleton,
    kinds: list[str],
    traces: list[Trace],
    network: Parameters,
) -> list[tuple[int, Indices]]:
    """Return each trace's humanoid bone, and its joints' parents among themselves.

    The humanoid's own bones are fixed, and only a part's first joint may hang on them.
    """
    bones = np.flatnonzero(skeleton.present & BODY)
    fixed = skeleton.parents[bones, None] == bones
    allowed = np.array(block_diag(fixed, *(near_in_trace(each.before) for each in traces)), bool)
    starts = len(bones) + np.cumsum([0, *(len(each.joints) for each in traces)])
    allowed[starts[:-1], : len(bones)] = [
        (_HEAD if k in ("ear", "hair") else _TRUNK)[bones] for k in kinds
    ]
    joints = np.vstack([skeleton.joints[bones], *(each.joints for each in traces)])
    features = describe(surface, joints, allowed)
    scores = forward(features.joints, features.between, network)[1]
    for kind in PAIRED:
        if kinds.count(kind) == 2:
            # A pair hangs on one bone, or it would go askew as the back bends.
            left, right = (
                np.flatnonzero(
                    (features.pairs[:, 0] < len(bones)) & (features.pairs[:, 1] == start)
                )
                for start in starts[:-1][np.equal(kinds, kind)]
            )
            scores[left] = scores[right] = (scores[left] + scores[right]) / 2
    scores[(features.pairs < len(bones)).all(axis=1)] = scores.max() + 1
    tree = spanning_tree(features.pairs, scores, 0)
    return [
        (int(bones[tree[start]]), (tree[start:stop] - start).clip(-1))
        for start, stop in pairwise(starts)
    ]


def _freedom(surface: Surface, part: Part) -> Floats:
    """Return the share that its bones have in each of a part's vertices: none at a root or seam."""
    seam = seam_of(surface, part.vertices)
    held = KDTree(np.vstack([part.points[part.roots], surface.vertices[seam]]))
    return smoothstep(np.asarray(held.query(surface.vertices[part.vertices])[0]) / _EASE)
