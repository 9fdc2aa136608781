"""A movement's errors under every method, and their means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...motion.arrays import Floats
from ...motion.blending import DEFAULT, METHODS
from .experiment import INSIDE, Gap, errors, excerpt, refill
from .movements import Movement

BASELINE = "crossfade"
MEASURES = {"position": "cm", "rotation": "degrees"}


@dataclass(frozen=True, eq=False)
class Trial:
    """One gap's errors, averaged over the frames inside it."""

    movement: str
    gap_frames: int
    errors: Floats
    """(measures, methods, columns)"""


def measure(movement: Movement) -> dict[Gap, Floats]:
    """Return each gap's errors, margins included: (measures, methods, frames, columns)."""
    measured = {}
    for gap in movement.gaps:
        real = excerpt(movement.clip, gap)
        measured[gap] = errors(real, [refill(real, method) for method in METHODS.values()])
    return measured


def trials(name: str, measured: dict[Gap, Floats]) -> list[Trial]:
    return [Trial(name, gap.frames, e[:, :, INSIDE].mean(axis=2)) for gap, e in measured.items()]


def by_column(all_trials: Iterable[Trial]) -> Floats:
    """(measures, methods, columns). Every gap counts the same, whatever its length."""
    return np.mean([trial.errors for trial in all_trials], axis=0)


def by_movement(all_trials: Iterable[Trial]) -> dict[str, Floats]:
    """Return (measures, methods) for each movement."""
    groups: dict[str, list[Trial]] = {}
    for trial in all_trials:
        groups.setdefault(trial.movement, []).append(trial)
    return {name: by_column(group).mean(axis=-1) for name, group in groups.items()}


def rows(all_trials: Sequence[Trial], *, per_movement: bool) -> list[dict[str, Any]]:
    """Return a line for each method and length of gap, or for each method and movement."""
    groups: dict[tuple[str, int], list[Trial]] = {}
    for trial in all_trials if per_movement else sorted(all_trials, key=lambda t: t.gap_frames):
        groups.setdefault((trial.movement * per_movement, trial.gap_frames), []).append(trial)
    lines = []
    for (movement, frames), group in groups.items():
        positions, rotations = by_column(group).mean(axis=-1).tolist()
        baseline = positions[list(METHODS).index(BASELINE)]
        lines += [
            ({"movement": movement} if per_movement else {})
            | {
                "method": method,
                "gap_frames": frames,
                "gaps": len(group),
                "position_cm": position,
                "rotation_deg": rotation,
                "position_ratio": position / baseline if baseline > 1e-6 else None,
                "default": method == DEFAULT,
            }
            for method, position, rotation in zip(METHODS, positions, rotations, strict=True)
        ]
    return lines
