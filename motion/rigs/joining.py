"""Putting together a body whose parts hang from the root, as IK feet and Rigify's limbs do.

In the rigger's program, constraints held them together. No file keeps those.
"""

from itertools import pairwise

import numpy as np

from ..arrays import Vectors, dot, length, unit
from .limbs import Limb, Limbs
from .names import FINGERS, TRUNK_PARTS
from .tree import Tree

_LOWEST_HIPS = 0.15
"""A node this share of the legs' length below their tops is no pelvis, but a handle for all."""
_NEAR = 0.15
"""The widest gap that is closed without names, as a share of the skeleton's size."""
_MOST_PIECES = 64


def joined_by_name(tree: Tree, limbs: Limbs) -> Tree:
    """Return the tree with each of these limbs in one piece, and on the trunk."""
    for pair, extremities in zip(limbs, (FINGERS, ("toes",)), strict=True):
        for limb in pair:
            tree = _joined_limb(tree, limb, extremities)
    return _joined_trunk(tree, limbs)


def _joined_limb(tree: Tree, limb: Limb, extremities: tuple[str, ...]) -> Tree:
    said, side = tree.said, tree.said[limb[0]].side
    own = [n for n in tree.deforming if side and said[n].side == side and not said[n].helper]
    for bone, following in pairwise(limb):
        if not tree.hangs(following, bone):
            # Rigify cuts each long bone in two.
            halves = [n for n in own if said[n].part == said[bone].part and tree.hangs(n, bone)]
            tree = tree.hung({following: (halves or [bone])[-1]})
    end, size = limb[2], tree.span(*limb[:2]) + tree.span(*limb[1:])
    on_it = {said[n].part for n in own if tree.hangs(n, end)}
    for part in (part for part in extremities if part not in on_it):
        loose = [n for n in own if said[n].part == part and tree.span(end, n) < size]
        chain = [end, *sorted(loose, key=lambda node: tree.span(end, node))]
        tops = {n for n in loose if tree.anatomy.parents[n] not in loose}
        tree = tree.hung({node: before for before, node in pairwise(chain) if node in tops})
    return tree


def _joined_trunk(tree: Tree, limbs: Limbs) -> Tree:
    said, thighs = tree.said, tree.middle(limbs.legs, 0)
    tops = [limb[0] for pair in limbs for limb in pair]
    up = unit(tree.middle(limbs.arms, 0) - thighs)
    legs = float(dot(thighs - tree.middle(limbs.legs, 2), up))
    level = (tree.places - thighs) @ up
    trunk = [
        node
        for node in tree.deforming
        if said[node].part in TRUNK_PARTS
        and not (said[node].side or said[node].helper)
        and level[node] > -0.5 * legs
        and tree.hangs(node, tree.anatomy.lineage(tops[0])[0])
    ][:_MOST_PIECES]
    back = [node for node in trunk if said[node].part in TRUNK_PARTS[:2]]
    if not back or legs <= 0:
        return tree

    chest, pelvis = tree.fork(*tops[:2]), tree.fork(*tops[2:])
    hips = tree.fork(chest, pelvis)
    in_the_body = said[hips].part in TRUNK_PARTS or level[hips] > -_LOWEST_HIPS * legs
    holds_all = in_the_body and hips in tree.deforming
    has_arms = chest != hips or chest in back[1:] or len(back) == 1
    heads = [tree.hangs(node, hips) for node in trunk if said[node].part == "head"]
    if holds_all and has_arms and (any(heads) or not heads):
        return tree
    if not holds_all:
        lowest = min(back, key=level.__getitem__)
        # A pelvis may go by any name, as Auto-Rig Pro's "root.x" does.
        under = int(tree.anatomy.parents[lowest])
        if under in tree.deforming and -_LOWEST_HIPS * legs < level[under] < level[lowest]:
            lowest = under
        hips = next((n for n in back if said[n].part == "hips"), lowest)

    def carrier(node: int) -> int:
        below = [n for n in trunk if level[n] < level[node] and tree.hangs(n, hips)]
        return max(below, key=level.__getitem__, default=hips)

    for node in sorted(trunk, key=level.__getitem__):
        if not (tree.hangs(node, hips) or tree.hangs(hips, node)):
            tree = tree.hung({node: carrier(node)})
    tree = tree.hung({thigh: hips for thigh in tops[2:] if not tree.hangs(thigh, hips)})
    trunk = [node for node in back if node != hips]
    for arm in tops[:2]:
        if not (holds_all and has_arms) and not any(tree.hangs(arm, node) for node in trunk):
            collar = _collar(tree, arm)
            tree = tree.hung({} if tree.hangs(arm, collar) else {arm: collar})
            tree = tree.hung({collar: carrier(collar)})
    return tree


def _collar(tree: Tree, arm: int) -> int:
    """Return the collarbone of an upper arm, or the arm itself if it has none."""
    wanted = [(tree.said[arm].side, part, False) for part in ("collar", "shoulder")]
    named = (n for n in tree.deforming if tree.said[n] in wanted and not tree.hangs(n, arm))
    return next(named, arm)


def joined_by_place(tree: Tree) -> Tree:
    """Return the tree with each pair of like branches of its root hung from the nearest bones."""
    hub = next((node for node in tree.nodes if len(tree.children[node]) > 2), None)
    if hub is None or len(branches := tree.children[hub]) > _MOST_PIECES:
        return tree
    loose = [node for node in branches if any(_are_twins(tree, node, n) for n in branches)]
    widest = _NEAR * length(np.ptp(tree.places[tree.nodes], axis=0))
    single = [node for node in branches if node not in loose]
    # Legs belong on a root that is the hips, but feet do not on one that lies between them.
    on_the_floor = single and all(tree.span(hub, node) > widest for node in single)
    bones: dict[int, Vectors] = {} if on_the_floor else {hub: np.zeros(3)}
    for node in single:
        bones |= _bones_below(tree, node)
    parents, nearest = {}, {node: tree.nearest(node, bones) for node in loose}
    while nearest:
        node = min(nearest, key=nearest.__getitem__)
        gap, bone = nearest.pop(node)
        if gap > widest:
            break
        parents[node] = bone
        # The shin's tip and the foot are in one place, and whichever is the foot, both must move.
        for tip in tree.children[bone]:
            if not tree.children[tip] and tree.span(tip, node) < 0.1 * tree.span(bone, tip):
                parents |= {tip: node} if tree.anatomy.children[node] else {node: tip}
        bones = _bones_below(tree, node)
        # Feet that stand together may be nearer to each other than to their shins.
        for other in [n for n in nearest if not _are_twins(tree, node, n)]:
            nearest[other] = min(nearest[other], tree.nearest(other, bones))
    return tree.hung(parents)


def _are_twins(tree: Tree, one: int, other: int) -> bool:
    if one == other or abs(tree.reach[one] - tree.reach[other]) >= 0.08 * tree.reach[one]:
        return False
    return len(tree.longest_chain(one)) == len(tree.longest_chain(other))


def _bones_below(tree: Tree, top: int) -> dict[int, Vectors]:
    """Return the step along each bone of a branch. A last bone goes on as its parent does."""
    steps, nodes = {}, [top]
    for node in nodes:
        nodes += (children := tree.children[node])
        if children:
            steps[node] = tree.places[children].mean(axis=0) - tree.places[node]
        else:
            steps[node] = tree.step(int(tree.anatomy.parents[node]), node) * (node != top)
    return steps
