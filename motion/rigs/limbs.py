"""The arms and legs, and finding them by the nodes' names."""

from itertools import combinations, groupby, pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import across, cross, dot, unit
from ..body.bones import SIDES
from .names import deforms
from .stance import are_upright
from .tree import Tree

Limb: TypeAlias = tuple[int, int, int]
"""The upper, lower and end node."""
Pair: TypeAlias = tuple[Limb, Limb]

_ORDER = {
    "hand": ("collar", "shoulder", "arm", "upperarm", "forearm"),
    "foot": ("hip", "thigh", "leg", "shin"),
}
_VAGUE = (("collar", "arm"), ("shoulder", "arm"), ("hip", "leg"))
_MOST_ALIKE = 6


class Limbs(NamedTuple):
    """Each pair is left, then right."""

    arms: Pair
    legs: Pair

    def stand(self, tree: Tree) -> bool:
        """Return whether they lie as a standing person's do."""
        arms, legs = tree.places[np.array(self)].swapaxes(1, 2)
        return are_upright(legs[0], legs[2], arms[0], arms[1])

    def swapped(self) -> "Limbs":
        return Limbs((self.arms[1], self.arms[0]), (self.legs[1], self.legs[0]))


def limbs_by_name(tree: Tree) -> Limbs | None:
    """Return the limbs that the names give, if the tree or the joints' places bear them out.

    A limb may be in pieces, as when its foot hangs from the root, and may stop at an end site.
    """
    pairs = []
    for end in _ORDER:
        left, right = (_whole_limb(tree, side, end) for side in SIDES)
        if not (left and right):
            left, right = (_pieced_limb(tree, side, end) for side in SIDES)
            if not (left and right and _are_alike(tree, (left, right))):
                return None
        pairs.append((left, right))
    found = Limbs(*pairs)
    return found if are_apart(tree, found) else None


def _whole_limb(tree: Tree, side: str, end: str) -> Limb | None:
    order, found = _ORDER[end], []
    for node in tree.nodes:
        if tree.said[node] != (side, end, False):
            continue
        above = [
            (order.index(said.part), ancestor)
            for ancestor in tree.anatomy.lineage(node)
            if (said := tree.said[ancestor]).side == side and said.part in order and not said.helper
        ]
        # What a word means depends on its company: "Leg" is the shin below "UpLeg", and the thigh
        # above "Knee". Whatever they are called, the last two parts are the long bones.
        parts = [[n for _, n in run] for _, run in groupby(above, key=lambda entry: entry[0])]
        if len(parts) >= 2 and above == sorted(above, key=lambda entry: entry[0]):
            middle = _start(tree, parts[-1], node)
            readings = [(_start(tree, parts[-2], middle), middle, node)]
            # Below a shoulder, "Arm" and "Arm.001" may be one bone in two halves, or both bones.
            if (tree.said[parts[-2][0]].part, tree.said[middle].part) in _VAGUE:
                readings += [(parts[-1][0], lower, node) for lower in parts[-1][1:_MOST_ALIKE]]
            found.append(next((r for r in readings if _is_even(tree, r)), readings[0]))
    names = tree.skeleton.names
    # A control rig has several of each limb. The one that deforms the mesh says so.
    sound = [limb for limb in found if _in_proportion(tree, limb)]
    if any(tree.said[n] == (side, end, False) and deforms(names[n]) for n in tree.nodes):
        sound = [limb for limb in sound if deforms(names[limb[2]])]
    return next(iter(sound), None)


def _pieced_limb(tree: Tree, side: str, end: str) -> Limb | None:
    """Return the named long bones, wherever they hang, with the best node for their end."""
    order = _ORDER[end]
    own = [node for node in tree.deforming if tree.said[node].side == side]
    ranks = {
        node: order.index(part)
        for node in own
        if (part := tree.said[node].part) in order[1:] and not tree.said[node].helper
    }
    bones = list(ranks)[: 3 * _MOST_ALIKE]
    ends = [node for node in own if tree.said[node].part == end][:_MOST_ALIKE]

    def merit(limb: Limb) -> tuple[float, ...]:
        upper, lower, last = limb
        named = last in ends
        # Of like nodes the first counts, and of two characters the one that is nearer in the tree.
        return (
            not tree.hangs(last, lower) or last not in ranks,
            tree.hangs(lower, upper),
            ranks[lower],
            ranks[upper],
            named and not tree.said[last].helper,
            not named and tree.joints[last] and not tree.said[last].helper,
            named and (bool(tree.children[lower]) <= bool(tree.children[last])),
            len(set(tree.anatomy.lineage(last)) & set(tree.anatomy.lineage(upper))),
        )

    limbs = [
        (upper, lower, last)
        for upper, lower in product(bones, repeat=2)
        if ranks[upper] < ranks[lower] and _may_follow(tree, lower, upper)
        if _points_at(tree, upper, lower)
        for last in [*ends, *_next_joint(tree, lower)]
        if _may_follow(tree, last, lower) and _in_proportion(tree, (upper, lower, last))
    ]
    return max(limbs, key=merit, default=None)


def _may_follow(tree: Tree, node: int, bone: int) -> bool:
    """Return whether a node hangs from a bone, or else from no limb, in the same tree."""
    *above, _ = tree.anatomy.lineage(node)
    said, parts = tree.said, {part for order in _ORDER.values() for part in order}
    on_a_limb = any(said[n].side and said[n].part in parts and not said[n].helper for n in above)
    return bone in above or (bool(above) and tree.hangs(bone, above[0]) and not on_a_limb)


def _points_at(tree: Tree, bone: int, node: int) -> bool:
    """Return whether a node may be at a bone's far end. A pole target that is named Knee is not."""
    line = tree.anatomy.lineage(tree.longest_chain(bone)[-1])
    pieces = tree.distinct([n for n in line if tree.said[n][:2] == tree.said[bone][:2]])
    if tree.hangs(node, bone) or len(pieces) < 2:
        return True
    return bool(dot(unit(tree.step(*pieces[:2])), unit(tree.step(pieces[0], node))) > 0.95)


def _next_joint(tree: Tree, lower: int) -> list[int]:
    """Return the node at the far end of a forearm or a shin, if there is one."""
    said = tree.said
    for node in tree.longest_chain(lower)[1:]:
        if not said[node].helper and said[node].part != said[lower].part:
            return [node]
    last = tree.longest_chain(lower)[-1]
    tip = max([last, *tree.anatomy.children[last]], key=lambda node: tree.span(lower, node))
    return [] if tip == lower else [tip if last == lower or not said[last].helper else last]


def _in_proportion(tree: Tree, limb: Limb) -> bool:
    upper, lower = tree.span(*limb[:2]), tree.span(*limb[1:])
    return 0.25 * upper < lower < 4 * upper


def _is_even(tree: Tree, limb: Limb) -> bool:
    upper, lower = tree.span(*limb[:2]), tree.span(*limb[1:])
    return 0.6 * upper < lower < upper / 0.6


def _are_alike(tree: Tree, pair: Pair) -> bool:
    left, right = np.array([[tree.span(*bone) for bone in pairwise(limb)] for limb in pair])
    return bool((np.abs(left - right) < 0.15 * left).all())


def _start(tree: Tree, alike: list[int], end: int) -> int:
    """Of nodes in a row that are named alike, return the one where the straight bone begins."""
    for node, following in pairwise(alike):
        if dot(unit(tree.step(node, following)), unit(tree.step(following, end))) > 0.97:
            return node
    return alike[-1]


def facing(tree: Tree, limbs: Limbs, *, guess: bool = False) -> float:
    """Return how far toes and knees point the way that these sides imply: about 1, or -1.

    If they say nothing, that is 0. To `guess` is then to go by the usual facing, +Z or -Y.
    """
    left = unit(tree.across(limbs.legs))
    evidence = 0.0
    for hip, knee, ankle in limbs.legs:
        thigh, shin = unit(tree.step(hip, knee)), unit(tree.step(knee, ankle))
        foot = unit(across(tree.step(ankle, tree.tip(ankle)), shin))
        evidence += float(dot(cross(foot, shin) + cross(thigh, shin), left)) / 2
    if guess and abs(evidence) < 0.05:
        up = tree.middle(limbs.arms, 0) - tree.middle(limbs.legs, 0)
        return float(dot(cross(left, unit(up)), np.array([0.0, -1.0, 1.0])))
    return evidence


def are_apart(tree: Tree, limbs: Limbs) -> bool:
    """Return whether the limbs are in one tree, and none hangs from another."""
    lines = [tree.anatomy.lineage(limb[0]) for pair in limbs for limb in pair]
    return all(
        a[0] == b[0] and a[-1] not in b and b[-1] not in a for a, b in combinations(lines, 2)
    )
