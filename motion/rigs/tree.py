"""Measuring a skeleton's joints in one pose: the questions that finding bones asks."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Vectors, length
from .skeleton import Pose, Skeleton


class Tree:
    """The joints and what joins them. Meshes, props and end sites are left out."""

    def __init__(self, skeleton: Skeleton, pose: Pose) -> None:
        self.skeleton, self.places = skeleton, pose.positions
        kept = skeleton.joints.copy()
        for node in reversed(skeleton.order):
            if kept[node] and skeleton.parents[node] >= 0:
                kept[skeleton.parents[node]] = True
        self.nodes = [node for node in skeleton.order if kept[node]]
        self.children = [[child for child in own if kept[child]] for own in skeleton.children]

    @cached_property
    def reach(self) -> Floats:
        """(nodes,): the longest way from each node's parent, through it, to a tip."""
        reach = length(self.places - self.places[self.skeleton.parents])
        for node in reversed(self.nodes):
            reach[node] += max((reach[child] for child in self.children[node]), default=0.0)
        return reach

    def step(self, start: int, end: int) -> Vectors:
        return self.places[end] - self.places[start]

    def span(self, start: int, end: int) -> float:
        return float(length(self.step(start, end)))

    def middle(self, pair: Sequence[Sequence[int]], joint: int) -> Vectors:
        """Return the point between the same joint of two limbs."""
        return self.places[[limb[joint] for limb in pair]].mean(axis=0)

    def across(self, pair: Sequence[Sequence[int]]) -> Vectors:
        """Return the step from the top of the second limb to the top of the first."""
        return self.step(pair[1][0], pair[0][0])

    def depth(self, node: int) -> int:
        return len(self.skeleton.lineage(node))

    def fork(self, one: int, other: int) -> int:
        """Return the lowest node from which both hang."""
        above = set(self.skeleton.lineage(one))
        return [node for node in self.skeleton.lineage(other) if node in above][-1]

    def between(self, top: int, bottom: int) -> list[int]:
        """Return the nodes below `top` down to `bottom`, which is included."""
        return self.skeleton.lineage(bottom)[self.depth(top) :]

    def longest_chain(self, node: int) -> list[int]:
        """Return the nodes from this one to its farthest tip."""
        chain = [node]
        while children := self.children[chain[-1]]:
            chain.append(max(children, key=self._onward))
        return chain

    def tip(self, node: int) -> int:
        """Return the end of a node's longest chain, which may be an end site."""
        last = self.longest_chain(node)[-1]
        return last if last != node else next(iter(self.skeleton.children[node]), node)

    def distinct(self, chain: Sequence[int]) -> list[int]:
        """Of nodes in a row that lie at one place, keep the last, which turns what follows."""
        if len(chain) < 2:
            return list(chain)
        steps = np.array([self.span(*bone) for bone in pairwise(chain)])
        moved = np.flatnonzero(steps > 0.005 * steps.sum())
        # Nothing follows the final place, so there the first node is the bone.
        return [chain[i] for i in [*moved, moved[-1] + 1]] if len(moved) else [chain[0]]

    def first_at(self, node: int) -> int:
        """Return the highest of the nodes in a row that lie exactly where this one does."""
        line = self.skeleton.lineage(node)
        while len(line) > 1 and self.span(*line[-2:]) < 1e-5 * self.span(line[0], node):
            line.pop()
        return line[-1]

    def _onward(self, node: int) -> float:
        # A lone bone beside a chain is a twist bone or a prop, however long it is.
        return self.reach[node] * (1.0 if self.children[node] else 0.3)
