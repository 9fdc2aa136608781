"""Training the root and bone modules: with supervision, and then by reinforcement."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import nn

from ...motion.arrays import Floats, Indices
from ..appendages.features import Features, describe
from ..appendages.modules import SHAPES, connect, forward
from ..dataset.creatures import Specimen
from ..surface import Surface
from .loop import DenseLearner

SUPERVISED = 0.7
"""The share of the epochs that come before reinforcement."""
_TREES = 8
"""How many are sampled for one specimen. Each one's baseline is the mean reward of the others."""
_DEFORMATION = 0.5
"""Its share in the reward. The rest is for the joints that have their true parents."""


class Example(NamedTuple):
    features: Features
    parents: Indices
    levers: Floats
    """(joints, joints): how far the skin of each is moved by a turn of each, squared, by area."""
    lineage: Floats
    """(joints, joints): 1 where the second is the first or one of its ancestors."""


def example(specimen: Specimen) -> Example:
    vertices, triangles, owners, joints, parents = specimen
    surface = Surface(vertices, triangles)
    levers, lineage = np.zeros((len(joints),) * 2), np.eye(len(joints))
    np.add.at(levers, owners, surface.areas[:, None] * cdist(vertices, joints, "sqeuclidean"))
    for joint in range(1, len(joints)):
        lineage[joint] += lineage[parents[joint]]
    return Example(describe(surface, joints), parents, levers / (levers * lineage).sum(), lineage)


def rewards(example: Example, parents: Indices, lineages: Floats) -> Floats:
    """Reward trees (trees, joints) from 0 to 1, for their parents and for how the mesh deforms.

    When every joint makes a small random turn, the skin's mean squared distance from where it
    should be is the sum of the levers that a tree has wrongly, or lacks. No pose need be sampled.
    """
    miss = np.sqrt((np.abs(lineages - example.lineage) * example.levers).sum(axis=(1, 2)))
    matched = (parents == example.parents).mean(axis=1)
    return (1 - _DEFORMATION) * matched + _DEFORMATION * np.exp(-miss)


class SkeletonLearner(DenseLearner):
    def __init__(
        self, examples: Mapping[str, Sequence[Example]], supervised: float = SUPERVISED
    ) -> None:
        super().__init__(SHAPES)
        self._examples, self._supervised = examples, supervised

    def batch_loss(self, size: int, random: np.random.Generator) -> torch.Tensor:
        reinforcing = self.progress >= self._supervised
        # Sampling is slow, and gives several trees of each specimen.
        count = max(1, size // 4) if reinforcing else size
        examples, losses = self._examples["train"], []
        for each in (examples[i] for i in random.integers(len(examples), size=count)):
            joints, _, between = each.features
            scores = forward(self.tensor(joints), self.tensor(between), self.named())
            roots, bones = (score.float() for score in scores)
            if reinforcing:
                losses.append(self._policy_loss(each, roots, bones, random))
            else:
                losses.append(self._supervised_loss(each, roots, bones))
        return torch.stack(losses).mean()

    def error(self, split: str) -> float:
        """Return the joints that get a wrong parent, in per cent."""
        parameters = self.export()
        wrong = [connect(e.features, parameters) != e.parents for e in self._examples[split]]
        return 100 * float(np.mean([each.mean() for each in wrong]))

    def _supervised_loss(
        self, example: Example, roots: torch.Tensor, bones: torch.Tensor
    ) -> torch.Tensor:
        a, b = example.features.pairs.T
        true = self.tensor((example.parents[a] == b) | (example.parents[b] == a))
        mistaken = nn.functional.binary_cross_entropy_with_logits(bones, true, reduction="sum")
        return mistaken / len(roots) - 0.3 * roots.log_softmax(dim=0)[0]

    def _policy_loss(
        self,
        example: Example,
        roots: torch.Tensor,
        bones: torch.Tensor,
        random: np.random.Generator,
    ) -> torch.Tensor:
        """Grow trees as Prim does, drawing each root and bone by its score, and apply REINFORCE.

        The value is the mean shortfall of the reward, and the gradient is the policy's.
        """
        root_scores, scores = (each.detach().cpu().numpy() for each in (roots, bones))
        (a, b), count, trees = example.features.pairs.T, len(root_scores), np.arange(_TREES)
        first = (root_scores + random.gumbel(size=(_TREES, count))).argmax(axis=1)
        joined, parents = np.eye(count, dtype=bool)[first], np.full((_TREES, count), -1)
        lineages, offered, taken = np.tile(np.eye(count), (_TREES, 1, 1)), [], []
        # Each pair has an exponential clock that starts when it is first offered. Such clocks have
        # no memory, so the first to ring is a fresh draw from all that are on offer.
        waits = random.exponential(size=(_TREES, len(a))) * np.exp(
            -scores.clip(-15, 15).astype(float)
        )
        for _ in range(count - 1):
            offered.append(frontier := joined[:, a] != joined[:, b])
            taken.append(pair := np.where(frontier, waits, np.inf).argmin(axis=1))
            waits -= frontier * waits[trees, pair, None]
            parent = np.where(joined[trees, a[pair]], a[pair], b[pair])
            child = a[pair] + b[pair] - parent
            joined[trees, child], parents[trees, child] = True, parent
            lineages[trees, child] += lineages[trees, parent]
        earned = rewards(example, parents, lineages)
        advantages = (earned - earned.mean()) * _TREES / (_TREES - 1)
        bones = bones.clip(-15, 15)
        totals = (self.tensor(np.array(offered)) * bones.exp()).sum(dim=-1)
        likelihoods = (bones[self.tensor(np.array(taken)).long()] - totals.log()).sum(dim=0)
        likelihoods = likelihoods + roots.log_softmax(dim=0)[self.tensor(first).long()]
        surrogate = -(self.tensor(advantages) * likelihoods).mean()
        return surrogate - surrogate.detach() + float(1 - earned.mean())
