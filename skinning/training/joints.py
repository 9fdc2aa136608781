"""Training the network for joints."""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn

from ...motion.arrays import length
from ...motion.body.bones import BODY_BONES
from ..figure import Figure
from ..joints.network import CELL_CENTRES, LAYERS, forward, predict
from ..parameters import Parameters
from ..skeleton import MIRROR
from .joint_samples import BACK, FRONT, JointSamples
from .loop import Learner

_FACING = 6.0
"""The verdict above which a humanoid is more likely seen from the front than from the back."""
_KEPT = 3000
_FRESH = 0.25
"""A picture costs more to make than to learn from, so only this share of a batch is new."""


class JointLearner(Learner):
    def __init__(self, figures: Mapping[str, Sequence[Figure]]) -> None:
        super().__init__()
        self.convolutions = nn.ModuleDict(
            {
                name: nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=name == "votes")
                for name, (inputs, outputs, kernel, stride, _) in LAYERS.items()
            }
        ).to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
        self.norms = nn.ModuleDict(
            {
                name: nn.BatchNorm2d(layer.outputs)
                for name, layer in LAYERS.items()
                if name != "votes"
            }
        )
        self._samples = JointSamples(figures["train"])
        self._recent = deque(maxlen=_KEPT)
        self._held = {
            split: JointSamples(figures[split]).batch(48, np.random.default_rng(0))
            for split in ("val", "test")
        }

    def batch_loss(self, size: int, random: np.random.Generator) -> torch.Tensor:
        fresh = size if len(self._recent) < 10 * size else max(1, round(_FRESH * size))
        self._recent.extend(zip(*self._samples.batch(fresh, random), strict=True))
        chosen = [self._recent[i] for i in random.integers(len(self._recent), size=size)]
        pictures, joints, grades = (np.array(part) for part in zip(*chosen, strict=True))
        mirrored = slice(size // 2)
        pictures[mirrored, :5] = pictures[mirrored, :5, ::-1]
        pictures[mirrored, 3] *= -1
        joints[mirrored] = joints[mirrored, MIRROR[:BODY_BONES]] * (-1, 1, 1)

        seen = self.tensor(pictures).contiguous(memory_format=torch.channels_last)
        says, offsets, verdict = (out.float() for out in forward(seen, self._layer))
        targets, cells = map(self.tensor, (joints, CELL_CENTRES))
        upright, genuine = (self.tensor(grades >= grade) for grade in (BACK, FRONT))
        placed = (says.softmax(dim=-1) * (cells + offsets)).sum(dim=-1)
        # Teaching the cells near a joint to speak for it makes the votes local, and so general.
        near = (-((cells[:2] - targets[..., :2, None]) ** 2).sum(dim=2) / 0.012).softmax(dim=-1)
        misplaced = -(near * says[:, :, 0].log_softmax(dim=-1)).sum(dim=-1)
        errors = 10 * (placed - targets).norm(dim=-1) + 0.2 * misplaced
        # One number is graded twice, so that doubt about the front is no doubt about the body.
        doubt = nn.functional.binary_cross_entropy_with_logits
        mistaken = 2 * doubt(verdict, upright) + doubt(verdict - _FACING, genuine)
        return (errors.mean(dim=1) * genuine).mean() + 0.4 * mistaken

    def error(self, split: str) -> float:
        """Return the joints' mean error in per cent of the picture's width."""
        pictures, joints, grades = self._held[split]
        placed, _ = predict(pictures[grades == FRONT], self.export())
        return float(length(placed - joints[grades == FRONT]).mean() * 50)

    def export(self) -> Parameters:
        """Fold each batch normalisation into its convolution."""
        state = {name: value.detach().cpu().numpy() for name, value in self.state_dict().items()}
        parameters = {}
        for name in LAYERS:
            weight, bias = state[f"convolutions.{name}.weight"], state["convolutions.votes.bias"]
            if name in self.norms:
                gain, shift, mean, variance = (
                    state[f"norms.{name}.{part}"]
                    for part in ("weight", "bias", "running_mean", "running_var")
                )
                gain = gain / np.sqrt(variance + 1e-5)
                weight, bias = weight * gain[:, None, None, None], shift - mean * gain
            parameters |= {f"{name}.weight": weight, f"{name}.bias": bias}
        return parameters

    def _layer(self, name: str, x: torch.Tensor) -> torch.Tensor:
        x = self.convolutions[name](x)
        if name in self.norms:
            x = self.norms[name](x).relu()
        return nn.functional.interpolate(x, scale_factor=2) if LAYERS[name].enlarge else x
