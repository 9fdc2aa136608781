"""`Chains`: the bones of a character that swing, as they rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Indices, Vectors, length
from ..bone_map import BoneMap
from .colliders import Colliders
from .kinds import SPRINGS, Spring

_SHORTEST = 1e-3
"""Metres. A shorter bone points nowhere."""
_USUAL_LENGTH, _SLOWEST, _QUICKEST = 0.5, 0.6, 2.0


@dataclass(frozen=True, eq=False)
class Chains:
    """A bone runs from a node that swings to a child of it. Parents come first."""

    bone_map: BoneMap
    nodes: Indices
    """(bones,): the node that turns each. One at a fork turns several."""
    tips: Indices
    """(bones,): the node at which each ends."""
    springs: Spring[Floats]
    """Each field is (bones,)."""

    @cached_property
    def colliders(self) -> Colliders:
        return Colliders.of(self.bone_map)

    @cached_property
    def ends(self) -> Vectors:
        """(2, bones, 3): each one's start and tip, in our space."""
        places = self.bone_map.skeleton.rest.positions
        return self.bone_map.to_ours(places[np.array([self.nodes, self.tips])])

    @cached_property
    def lengths(self) -> Floats:
        return length(self.ends[1] - self.ends[0])

    @cached_property
    def parents(self) -> Indices:
        """(bones,): the bone that ends where each starts, or -1."""
        ending = {tip: bone for bone, tip in enumerate(self.tips.tolist())}
        return np.array([ending.get(node, -1) for node in self.nodes.tolist()])

    @cached_property
    def lines(self) -> Floats:
        """(bones, bones): each row has 1 for the bone itself, and for those that it hangs from."""
        lines = np.eye(len(self.nodes))
        for bone in np.flatnonzero(self.parents >= 0):
            lines[bone] += lines[self.parents[bone]]
        return lines

    @cached_property
    def laplacian(self) -> Floats:
        """(bones, bones): gives by how much each bone's neighbours exceed it in some value."""
        joined = self.parents[:, None] == np.arange(len(self.parents))
        joined = joined | joined.T
        counts = joined.sum(axis=1)
        return (joined - np.diag(counts)) / np.maximum(counts, 2)[:, None]

    @cached_property
    def shares(self) -> Floats:
        """(bones,): how far along its chain each ends, up to 1."""
        return self.lines @ self.lengths / self.spans

    @cached_property
    def paces(self) -> Floats:
        """(bones,): how much quicker each is than its kind. So lag grows down a chain."""
        pendulum = np.sqrt(_USUAL_LENGTH / self.spans).clip(_SLOWEST, _QUICKEST)
        return pendulum * 2 / (1 + self.shares)

    @cached_property
    def spans(self) -> Floats:
        """(bones,): the length of the longest chain that each is part of."""
        return (self.lines * (self.lines @ self.lengths)[:, None]).max(axis=0)


def find_chains(bone_map: BoneMap, kinds: Mapping[int, str]) -> Chains | None:
    """Return the chains that nodes of these `kinds` make. What carries a limb cannot swing."""
    skeleton, places = bone_map.skeleton, bone_map.skeleton.rest.positions
    free = (kinds.keys() & bone_map.body) - set(skeleton.with_ancestors(bone_map.bones.values()))
    bones = []
    for node in (node for node in skeleton.order if node in free):
        children = skeleton.children[node]
        for tip in [child for child in children if child in free] or children[:1]:
            if length(places[tip] - places[node]) * bone_map.scale > _SHORTEST:
                bones.append((node, tip))
    if not bones:
        return None
    nodes, tips = np.array(bones).T
    springs = np.array([SPRINGS.get(kinds[node], SPRINGS["other"]) for node in nodes])
    return Chains(bone_map, nodes, tips, Spring(*springs.T))
