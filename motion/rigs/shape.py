"""Finding the arms and legs from a skeleton's shape, where its names do not give them."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product

import numpy as np

from ..arrays import dot, length, unit
from .joining import joined_by_place
from .limbs import Limb, Limbs, Pair, are_apart, facing
from .names import is_appendage
from .tree import Tree

_MOST_RIVALS = 16
_MOST_FORKS = 32


def limbs_in_any_tree(tree: Tree) -> tuple[Tree, Limbs | None]:
    """Return the limbs, and the tree that has them.

    That is the file's own, unless its feet or whole limbs are loose, or its wrists are end sites.
    """
    limbs, joined = _limbs(tree), joined_by_place(tree)
    if limbs and _are_whole(tree, limbs):
        moved = joined.anatomy.parents != tree.anatomy.parents
        moved_onto = set(joined.anatomy.parents[moved])
        bare = [limb for pair in limbs for limb in pair if not tree.children[limb[2]]]
        if not any(moved_onto & set(limb[1:]) for limb in bare):
            return tree, limbs
        whole = Limbs(*((_to_its_end(joined, a), _to_its_end(joined, b)) for a, b in limbs))
        return joined, _left_first(joined, whole)
    for base, other in ((joined, joined), (tree, tree.with_tips()), (joined, joined.with_tips())):
        if other is not tree and (found := _limbs(other)) and _are_whole(other, found):
            return base, found
    return tree, limbs


def _to_its_end(joined: Tree, limb: Limb) -> Limb:
    """Return a limb that ends in the foot or hand from which its tip now hangs, if there is one."""
    upper, lower, tip = limb
    above = int(joined.anatomy.parents[tip])
    return upper, lower, tip if above == joined.skeleton.parents[tip] else above


def _are_whole(tree: Tree, limbs: Limbs) -> bool:
    """Return whether limbs stand, and the arms are no collarbone and upper arm for lack of more."""
    upper, lower, hand = limbs.arms[0]
    stubby = tree.span(upper, lower) < 0.7 * tree.span(lower, hand)
    return limbs.stand(tree) and not (stubby and not tree.children[hand])


def _limbs(tree: Tree) -> Limbs | None:
    """Return the two most telling pairs of like branches: legs at one end of a trunk, and arms."""
    pairs = sorted(_like_branches(tree), reverse=True)[:_MOST_RIVALS]
    rivals = []
    for (arm_size, arms), (leg_size, legs) in product(pairs, repeat=2):
        limbs = Limbs(arms, legs)
        if not are_apart(tree, limbs):
            continue
        chest, hips = (tree.fork(left[0], right[0]) for left, right in limbs)
        if tree.depth(chest) <= tree.depth(hips):
            continue
        # Which arm goes with which leg.
        if dot(tree.across(arms), tree.across(legs)) < 0:
            limbs = Limbs(limbs.swapped().arms, legs)
        trunk = tree.middle(arms, 0) - tree.middle(legs, 0)
        downward = -dot(unit(trunk), unit(tree.middle(legs, 2) - tree.middle(legs, 0)))
        rivals.append((arm_size * leg_size * (1.5 + downward), limbs, chest))
    # However long ears and plaits are, they branch off above the arms, and arms are no legs.
    standing = [rival for rival in rivals if rival[1].stand(tree)]
    rivals = [
        (score, limbs, chest)
        for score, limbs, chest in standing or rivals
        if not any(
            other.legs == limbs.legs and size > 0.3 * score and _is_head(tree, chest, other)
            for size, other, _ in standing
        )
    ]
    if not rivals:
        return None
    return _left_first(tree, max(rivals, key=lambda rival: rival[0])[1])


def _left_first(tree: Tree, limbs: Limbs) -> Limbs:
    return limbs if facing(tree, limbs, guess=True) >= 0 else limbs.swapped()


def _is_head(tree: Tree, node: int, limbs: Limbs) -> bool:
    """Return whether a node is on a neck above these arms."""
    shoulders, chest = tree.middle(limbs.arms, 0), tree.fork(limbs.arms[0][0], limbs.arms[1][0])
    trunk = shoulders - tree.middle(limbs.legs, 0)
    above = dot(tree.places[node] - shoulders, trunk) > 0
    return bool(above) and tree.hangs(node, chest) and tree.depth(node) > tree.depth(chest) + 1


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
    named_otherwise = all(is_appendage(tree.skeleton.names[n]) for limb in pair for n in limb[:2])
    size = min(_size(tree, limb) for limb in pair) * (0.1 if named_otherwise else 1.0)
    return size * (1 - 8 * unlike) * apart**0.5


def _long_bones(tree: Tree, start: int) -> list[Limb]:
    """Return the likeliest few places down a branch for two long bones in a row."""
    chain = tree.distinct(tree.longest_chain(start))[:16]
    limbs = [(chain[i], chain[i + 1], chain[i + 2]) for i in range(len(chain) - 2)]
    limbs += [
        (chain[i], chain[i + 2], chain[i + 4])
        for i in range(len(chain) - 4)
        if _has_twist_bones(tree, chain[i : i + 5])
    ]
    limbs.sort(key=lambda limb: -_size(tree, limb))
    return [(upper, lower, tree.first_at(end)) for upper, lower, end in limbs[:3]]


def _size(tree: Tree, limb: Limb) -> float:
    upper, lower = tree.span(*limb[:2]), tree.span(*limb[1:])
    straightness = tree.span(limb[0], limb[2]) / (upper + lower)
    return (upper * lower * min(upper, lower)) ** (1 / 3) * (1 + straightness)


def _has_twist_bones(tree: Tree, chain: list[int]) -> bool:
    """Return whether five nodes are two bones, each cut in half or both at the same share."""
    bones = chain[:3], chain[2:]
    first, second = (tree.span(a, b) / max(tree.span(a, c), 1e-12) for a, b, c in bones)
    alike = abs(first - second) < 0.03 and 0.5 < first < 0.7
    return all(_is_cut_at(tree, first if alike else 0.5, *bone) for bone in bones)


def _is_cut_at(tree: Tree, share: float, start: int, middle: int, end: int) -> bool:
    off = length(tree.step(start, middle) - share * tree.step(start, end))
    return bool(off < 0.06 * tree.span(start, end))
