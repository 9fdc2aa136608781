"""Training the network for weights, on patches of the bodies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import nn

from ...motion import rotations as rot
from ...motion.arrays import Floats, length
from ...motion.body.bones import BODY_BONES, BONE, BONES
from ..dataset.proportions import restyle
from ..deform import carry, linear
from ..figure import Figure
from ..weights.network import SHAPES, Graph, build_graph, forward
from .loop import DenseLearner

_PATCH, _FRAMES, _VARIANTS = 96, 4, 3
_OPTIONAL = {"upperChest": 0.2, "neck": 0.1, "Shoulder": 0.1, "Toes": 0.15}
"""The chance that a rig goes without each."""


class Example(NamedTuple):
    figure: Figure
    graph: Graph
    frames: Floats
    """(frames, bones, 3, 4): the body's animations."""


class WeightLearner(DenseLearner):
    def __init__(self, bodies: Mapping[str, Sequence[tuple[Figure, Floats]]], seed: int) -> None:
        super().__init__(SHAPES)
        # Training starts from plain heat diffusion.
        for parameter in self.layers["head"].parameters():
            nn.init.zeros_(parameter)
        random = np.random.default_rng(seed)
        self._examples = {
            split: [
                _example(figure, frames, random, restyled=variant > 0)
                for figure, frames in bodies[split]
                for variant in range(_VARIANTS if split == "train" else 1)
            ]
            for split in bodies
        }

    def batch_loss(self, size: int, random: np.random.Generator) -> torch.Tensor:
        weight_error, shift = self._errors("train", size, random)
        return weight_error + 40 * shift

    def error(self, split: str) -> float:
        """Return the vertices' mean error over the animations, in centimetres."""
        with torch.no_grad():
            return 100 * float(self._errors(split, 64, np.random.default_rng(0))[1])

    def _errors(
        self, split: str, size: int, random: np.random.Generator
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the mean L1 error of the weights, and that of the posed vertices in metres."""
        examples = self._examples[split]
        patches = [_patch(examples[i], random) for i in random.integers(len(examples), size=size)]
        graphs, wanted, misses = zip(*patches, strict=True)
        weights = forward(self._joined(graphs), self.named(), torch.relu).float().softmax(dim=1)
        shifts = (weights[:, :, None, None] * self.tensor(np.concatenate(misses))).sum(dim=1)
        errors = (weights - self.tensor(np.concatenate(wanted))).abs().sum(dim=1)
        return errors.mean(), shifts.norm(dim=-1).mean()

    def _joined(self, graphs: Sequence[Graph]) -> Graph:
        candidates = np.vstack([g.candidates + n * len(BONES) for n, g in enumerate(graphs)])
        _, pairs, shares, neighbours, bones, kin = zip(*graphs, strict=True)
        return Graph(
            self.tensor(candidates).long(),
            self.tensor(np.concatenate(pairs)),
            self.tensor(np.concatenate(shares)),
            self._sparse(neighbours),
            self.tensor(np.concatenate(bones)),
            self._sparse(kin),
        )

    def _sparse(self, blocks: Sequence[sparse.csr_array]) -> "_Gather":
        matrix = sparse.coo_array(sparse.block_diag(blocks))
        rows, columns = (self.tensor(index).long() for index in matrix.coords)
        return _Gather(rows, columns, self.tensor(matrix.data))


class _Gather(NamedTuple):
    """A square sparse matrix whose product works on every device and in every precision."""

    rows: torch.Tensor
    columns: torch.Tensor
    values: torch.Tensor

    def __matmul__(self, x: torch.Tensor) -> torch.Tensor:
        terms = x.index_select(0, self.columns) * self.values[:, None].to(x.dtype)
        return torch.zeros_like(x).index_add_(0, self.rows, terms)


def _example(
    figure: Figure, frames: Floats, random: np.random.Generator, restyled: bool
) -> Example:
    """Vary a body's build and bones, and fit its animations to the result."""
    rest = figure.skeleton
    if restyled:
        present = (np.arange(len(BONES)) < BODY_BONES) | (random.random() < 0.4)
        for ending, chance in _OPTIONAL.items():
            if random.random() < chance:
                present &= [not name.endswith(ending) for name in BONE]
        figure = figure.moved(restyle(rest, random, random.uniform(0, 0.8))).with_bones(present)
    figure = figure.standing()
    skeleton = figure.skeleton
    change = rot.to_matrix(rot.multiply(rot.inverse(rest.to_t_pose), skeleton.to_t_pose))
    frames = skeleton.chain(frames[..., :3] @ change).astype(np.float32)
    return Example(figure, build_graph(figure.surface, skeleton), frames)


def _patch(example: Example, random: np.random.Generator) -> tuple[Graph, Floats, Floats]:
    """Return the graph around a random place, and two things of each vertex's candidates.

    They are its true weight, and how far from the truth it alone would put the vertex in a few
    frames: (vertices, CANDIDATES, frames, 3).
    """
    figure, graph, frames = example
    vertices, chances = figure.surface.vertices, np.sqrt(figure.surface.areas)
    centre = vertices[random.choice(len(vertices), p=chances / chances.sum())]
    inside = np.argpartition(length(vertices - centre), _PATCH)[:_PATCH]
    patch, weights, points = graph.among(inside), figure.weights[inside], vertices[inside]
    candidates, neighbours = patch.candidates, patch.neighbours
    neighbours.data[:] = 1 / np.diff(neighbours.indptr).repeat(np.diff(neighbours.indptr))
    misses = [
        carry(frame[candidates], points[:, None]) - linear(points, weights, frame)[:, None]
        for frame in random.choice(frames, _FRAMES)
    ]
    return patch, np.take_along_axis(weights, candidates, axis=1), np.stack(misses, axis=2)
