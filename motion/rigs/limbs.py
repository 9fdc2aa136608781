"""Finding the arms and legs: from the nodes' names, or else from the skeleton's shape."""

from collections.abc import Iterator
from itertools import combinations, groupby, pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import across, cross, dot, length, unit
from ..body.bones import SIDES
from .names import meaning
from .tree import Tree

Limb: TypeAlias = tuple[int, int, int]
"""The upper, lower and end node."""
Pair: TypeAlias = tuple[Limb, Limb]

_ORDER = {
    "hand": ("collar", "shoulder", "arm", "upperarm", "forearm"),
    "foot": ("hip", "thigh", "leg", "shin"),
}
_MOST_RIVALS = 16
_MOST_FORKS = 32


class Limbs(NamedTuple):
    """Each pair is left, then right."""

    arms: Pair
    legs: Pair

    def swapped(self) -> "Limbs":
        return Limbs((self.arms[1], self.arms[0]), (self.legs[1], self.legs[0]))


def limbs_by_name(tree: Tree) -> Limbs | None:
    """Return the limbs that the names give, if the tree bears them out."""
    limbs = [_named_limb(tree, side, end) for end in _ORDER for side in SIDES]
    left_arm, right_arm, left_leg, right_leg = limbs
    if not (left_arm and right_arm and left_leg and right_leg):
        return None
    found = Limbs((left_arm, right_arm), (left_leg, right_leg))
    return found if _apart(tree, found) else None


def _named_limb(tree: Tree, side: str, end: str) -> Limb | None:
    names, order, found = tree.skeleton.names, _ORDER[end], []
    for node in tree.nodes:
        if meaning(names[node]) != (side, end, False):
            continue
        above = [
            (order.index(said.part), ancestor)
            for ancestor in tree.skeleton.lineage(node)
            if (said := meaning(names[ancestor])).side == side
            and said.part in order
            and not said.helper
        ]
        # What a word means depends on its company: "Leg" is the shin below "UpLeg", and the thigh
        # above "Knee". Whatever they are called, the last two parts are the long bones.
        parts = [[n for _, n in run] for _, run in groupby(above, key=lambda entry: entry[0])]
        if len(parts) >= 2 and above == sorted(above, key=lambda entry: entry[0]):
            middle = _start(tree, parts[-1], node)
            limb = _start(tree, parts[-2], middle), middle, node
            upper, lower = tree.span(*limb[:2]), tree.span(*limb[1:])
            if 0.25 * upper < lower < 4 * upper:
                found.append(limb)
    # A control rig has several of each limb. The one that deforms the mesh says so.
    return min(found, key=lambda limb: "DEF" not in names[limb[2]].upper(), default=None)


def _start(tree: Tree, alike: list[int], end: int) -> int:
    """Of nodes in a row that are named alike, return the one where the straight bone begins."""
    for node, following in pairwise(alike):
        if dot(unit(tree.step(node, following)), unit(tree.step(following, end))) > 0.97:
            return node
    return alike[-1]


def limbs_by_shape(tree: Tree) -> Limbs | None:
    """Return the two most telling pairs of like branches: legs at one end of a trunk, and arms."""
    pairs = sorted(_like_branches(tree), reverse=True)[:_MOST_RIVALS]
    best, found = 0.0, None
    for (arm_size, arms), (leg_size, legs) in product(pairs, repeat=2):
        limbs = Limbs(arms, legs)
        if not _apart(tree, limbs):
            continue
        chest, hips = (tree.fork(left[0], right[0]) for left, right in limbs)
        if tree.depth(chest) <= tree.depth(hips):
            continue
        trunk = tree.middle(arms, 0) - tree.middle(legs, 0)
        downward = -dot(unit(trunk), unit(tree.middle(legs, 2) - tree.middle(legs, 0)))
        if (score := arm_size * leg_size * (1.5 + downward)) > best:
            best, found = score, limbs
    if found is None:
        return None
    # Which arm goes with which leg, and then which of the two is the left.
    if dot(tree.across(found.arms), tree.across(found.legs)) < 0:
        found = Limbs(found.swapped().arms, found.legs)
    return found if facing(tree, found, guess=True) >= 0 else found.swapped()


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


def _like_branches(tree: Tree) -> Iterator[tuple[float, Pair]]:
    """Yield the likeliest limbs on each two branches that mirror one another, with their size."""
    forks = {
        node: sorted(children, key=lambda child: -tree.reach[child])[:_MOST_RIVALS]
        for node in tree.nodes
        if len(children := tree.children[node]) > 1
    }
    # Limbs are long, so hair and cloth need not all be tried.
    for node in sorted(forks, key=lambda node: -tree.reach[forks[node][1]])[:_MOST_FORKS]:
        branches = forks[node]
        for ones, others in combinations([_long_bones(tree, child) for child in branches], 2):
            pairs = [(_likeness(tree, node, pair), pair) for pair in product(ones, others)]
            if pairs and (best := max(pairs))[0] > 0:
                yield best


def _likeness(tree: Tree, fork: int, pair: Pair) -> float:
    lengths = np.array([[tree.span(*bone) for bone in pairwise((fork, *limb))] for limb in pair])
    unlike = np.abs(lengths[0] - lengths[1]).sum() / lengths.sum()
    # Collarbones may be as long as forearms, but they start from the middle.
    apart = min(1.0, 3 * float(length(tree.across(pair))) / lengths[:, 1].mean())
    return min(_size(tree, limb) for limb in pair) * (1 - 8 * unlike) * apart**0.5


def _long_bones(tree: Tree, start: int) -> list[Limb]:
    """Return the likeliest few places down a branch for two long bones in a row."""
    chain = tree.distinct(tree.longest_chain(start))[:16]
    limbs = [(chain[i], chain[i + 1], chain[i + 2]) for i in range(len(chain) - 2)]
    limbs += [
        (chain[i], chain[i + 2], chain[i + 4])
        for i in range(len(chain) - 4)
        if _halves(tree, *chain[i : i + 3]) and _halves(tree, *chain[i + 2 : i + 5])
    ]
    limbs.sort(key=lambda limb: -_size(tree, limb))
    return [(upper, lower, tree.first_at(end)) for upper, lower, end in limbs[:3]]


def _size(tree: Tree, limb: Limb) -> float:
    upper, lower = tree.span(*limb[:2]), tree.span(*limb[1:])
    straightness = tree.span(limb[0], limb[2]) / (upper + lower)
    return (upper * lower * min(upper, lower)) ** (1 / 3) * (1 + straightness)


def _halves(tree: Tree, start: int, middle: int, end: int) -> bool:
    """Return whether `middle` only cuts a bone in two, as a twist bone does."""
    off = length(tree.step(start, middle) - tree.step(middle, end))
    return bool(off < 0.12 * tree.span(start, end))


def _apart(tree: Tree, limbs: Limbs) -> bool:
    """Return whether the limbs are in one tree, and none hangs from another."""
    lines = [tree.skeleton.lineage(limb[0]) for pair in limbs for limb in pair]
    return all(
        a[0] == b[0] and a[-1] not in b and b[-1] not in a for a, b in combinations(lines, 2)
    )
