"""The training loop that the networks share: Adam, exponential decay, and checkpoints."""

import io
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...motion.disk import write_whole
from ...motion.errors import KinesicError
from ..parameters import VERSION, Parameters

_LEARNING_RATE = 1e-3
_FINAL_SHARE = 0.04
"""What the learning rate has decayed to by the last epoch."""


@dataclass(frozen=True)
class Schedule:
    epochs: int = 100
    steps: int = 20
    """Batches in an epoch. Samples are made afresh, so an epoch has no natural length."""
    batch: int = 32
    seed: int = 0


class Learner(torch.nn.Module):
    """A network with its samples."""

    progress = 0.0
    """The share of the epochs that are done."""

    def batch_loss(self, size: int, random: np.random.Generator) -> torch.Tensor:
        raise NotImplementedError

    def error(self, split: str) -> float:
        """Return the error on the "val" or the "test" bodies."""
        raise NotImplementedError

    def export(self) -> Parameters:
        raise NotImplementedError

    def tensor(self, array: Any) -> torch.Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=next(self.parameters()).device)


class DenseLearner(Learner):
    """One of dense layers, given as each one's inputs and outputs."""

    def __init__(self, shapes: Mapping[str, tuple[int, int]]) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleDict({n: torch.nn.Linear(*s) for n, s in shapes.items()})

    def named(self) -> dict[str, torch.Tensor]:
        """Return the parameters as the forward pass takes them."""
        return {name: value.t() for name, value in self.layers.named_parameters()}

    def export(self) -> Parameters:
        return {name: value.detach().cpu().numpy() for name, value in self.named().items()}


def fit(
    learner: Learner,
    schedule: Schedule,
    checkpoint: Path,
    data: str,
    report: Callable[[int, float, float], None],
    until: int | None = None,
) -> None:
    """Train, or go on from `checkpoint`. `report` gets each epoch, its loss and validation error.

    `data` identifies the data set, so that a run is never resumed on another. `until` is an
    epoch after which to stop early.
    """
    device = next(learner.parameters()).device
    optimiser = torch.optim.Adam(learner.parameters(), _LEARNING_RATE)
    half = _half_precision(device)
    scaler = torch.GradScaler(device.type, enabled=half == torch.float16)
    parts = {"network": learner, "optimiser": optimiser, "scaler": scaler}
    run = f"version {VERSION}, data {data}, {schedule}"
    last = min(until or schedule.epochs, schedule.epochs)
    for epoch in range(_resume(checkpoint, run, parts), last):
        random = np.random.default_rng([schedule.seed, epoch])
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * _FINAL_SHARE ** (epoch / schedule.epochs)
        learner.progress = epoch / schedule.epochs
        learner.train()
        total = 0.0
        for _ in range(schedule.steps):
            with torch.autocast(device.type, half, enabled=half is not None):
                loss = learner.batch_loss(schedule.batch, random)
            optimiser.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            total += loss.item()
        content = io.BytesIO()
        states = {name: part.state_dict() for name, part in parts.items()}
        torch.save(states | {"run": run, "epochs": epoch + 1}, content)
        write_whole(checkpoint, content.getvalue())
        report(epoch + 1, total / schedule.steps, learner.error("val"))


def _half_precision(device: torch.device) -> torch.dtype | None:
    """Return the 16-bit type that the device computes in natively, if it has one."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return torch.bfloat16 if native() else None


def _resume(checkpoint: Path, run: str, parts: dict[str, Any]) -> int:
    """Load a checkpoint if there is one, and return the epochs that it has done."""
    if not checkpoint.exists():
        return 0
    try:
        stored = torch.load(checkpoint, map_location="cpu", weights_only=True)
        if stored["run"] != run:
            raise KinesicError(
                f"{checkpoint} is from a run with other settings ({stored['run']}). "
                "Use those, or choose another folder."
            )
        for name, part in parts.items():
            part.load_state_dict(stored[name])
        return stored["epochs"]
    except (OSError, RuntimeError, LookupError, ValueError, EOFError, pickle.UnpicklingError):
        raise KinesicError(f"{checkpoint} is damaged. Delete it to start again.") from None
