"""Finding a hand's fingers. Names here have no side: "IndexProximal"."""

from collections.abc import Sequence
from itertools import pairwise

from ..arrays import across, dot, unit
from .names import FINGERS, Meaning, deforms
from .tree import Tree

JOINTS = dict.fromkeys(FINGERS, ("Proximal", "Intermediate", "Distal")) | {
    "Thumb": ("Metacarpal", "Proximal", "Distal")
}
_LARGEST_HAND = 300
"""Nodes. Whatever has more cannot be told from its shape."""


def fingers_by_name(tree: Tree, hand: int, said: Sequence[Meaning]) -> dict[str, int]:
    below = [node for node in tree.anatomy.subtree(hand)[1:] if tree.joints[node]]
    below = [node for node in below if deforms(tree.skeleton.names[node])] or below
    found: dict[str, int] = {}
    for finger in FINGERS:
        if own := [node for node in below if said[node].part == finger and not said[node].helper]:
            chain = [node for node in tree.longest_chain(own[0]) if node in own]
            found |= _joints(tree, hand, finger, chain)
    return found


def fingers_by_shape(tree: Tree, hand: int) -> dict[str, int]:
    """Take the chain that starts nearest to the wrist as the thumb, and count on from it."""
    chains = _chains(tree, hand) if len(tree.anatomy.subtree(hand)) <= _LARGEST_HAND else []
    if not 2 <= len(chains) <= 5:
        return {}
    knuckles = {chain[0]: _knuckle(tree, hand, chain) for chain in chains}
    heading = (tree.places[list(knuckles.values())] - tree.places[hand]).sum(axis=0)
    thumb = min(chains, key=lambda chain: float(dot(tree.places[knuckles[chain[0]]], heading)))
    others = [chain for chain in chains if chain is not thumb]
    middle = tree.places[[knuckles[chain[0]] for chain in others]].mean(axis=0)
    along = unit(middle - tree.places[hand])
    thumbward = across(tree.step(hand, thumb[1]), along)
    others.sort(key=lambda chain: -float(dot(tree.places[knuckles[chain[0]]], thumbward)))
    found: dict[str, int] = {}
    for finger, chain in zip(FINGERS, [thumb, *others], strict=False):
        found |= _joints(tree, hand, finger, chain)
    return found


def _chains(tree: Tree, node: int) -> list[list[int]]:
    """Return the unbranched runs of two joints or more that end the branches below a node."""
    chains = []
    for child in tree.children[node]:
        below = _chains(tree, child)
        chain = tree.distinct(tree.longest_chain(child))
        chains += below if len(below) > 1 else [chain] if len(chain) > 1 else []
    return chains


def _knuckle(tree: Tree, hand: int, chain: list[int]) -> int:
    return chain[1] if _starts_in_palm(tree, hand, chain) else chain[0]


def _starts_in_palm(tree: Tree, hand: int, chain: list[int]) -> bool:
    """Return whether a chain's first bone is a metacarpal: near the wrist, and the longest."""
    lengths = [tree.span(*bone) for bone in pairwise(chain)]
    return len(chain) > 3 and lengths[0] > 1.15 * tree.span(hand, chain[0])


def _joints(tree: Tree, hand: int, finger: str, chain: list[int]) -> dict[str, int]:
    chain = tree.distinct(chain)
    if finger != "Thumb" and _starts_in_palm(tree, hand, chain):
        chain = chain[1:]
    return {finger + joint: node for joint, node in zip(JOINTS[finger], chain, strict=False)}
