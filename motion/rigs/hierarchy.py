"""`Hierarchy`: which node hangs from which."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices
from ..errors import quote
from .limits import MAX_DEPTH


@dataclass(frozen=True, eq=False)
class Hierarchy:
    names: tuple[str, ...]
    """Empty where a node has none. They need not be unique."""
    parents: Indices
    """(nodes,): -1 for a root. A parent may come after its child; see `order`."""

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for node, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                children[parent].append(node)
        return children

    @cached_property
    def order(self) -> list[int]:
        """Every node, parents first."""
        return self._below(np.flatnonzero(self.parents < 0).tolist())

    def subtree(self, node: int) -> list[int]:
        """Return a node and all that hang from it, parents first."""
        return self._below([node])

    def lineage(self, node: int) -> list[int]:
        """Return the nodes from the root down to `node`, both included."""
        line = []
        while node >= 0:
            line.append(node)
            node = int(self.parents[node])
        return line[::-1]

    def with_ancestors(self, nodes: Iterable[int]) -> list[int]:
        """Return some nodes and all that they hang from, parents first."""
        kept, parents = set(nodes), self.parents.tolist()
        for node in reversed(self.order):
            if node in kept:
                kept.add(parents[node])
        return [node for node in self.order if node in kept]

    def label(self, node: int) -> str:
        """Return what to call a node in a message."""
        return quote(self.names[node]) if self.names[node] else f"node {node}"

    def _below(self, level: list[int]) -> list[int]:
        found: list[int] = []
        for _ in range(MAX_DEPTH):
            found += level
            if not (level := [child for node in level for child in self.children[node]]):
                break
        return found
