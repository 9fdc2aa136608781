"""The experiment's outcome as text: the means, and the figures behind the paper's findings."""

from collections.abc import Sequence

import numpy as np

from ...motion.arrays import Floats
from ...motion.blending import METHODS
from ..statistics.wording import columns
from .experiment import COLUMNS
from .results import BASELINE, Trial, by_column, by_movement, rows

_REGIONS = {
    "trunk": ("spine", "chest", "upperChest", "neck", "head"),
    "arms": ("UpperArm", "LowerArm", "Hand"),
    "legs": ("UpperLeg", "LowerLeg", "Foot"),
    "hands": ("Hand",),
    "feet": ("Foot",),
}


def summary(trials: Sequence[Trial], *, per_movement: bool) -> str:
    return f"{_means(trials, per_movement)}\n\n{_findings(trials)}"


def _means(trials: Sequence[Trial], per_movement: bool) -> str:
    table = [("method", "gap, frames", "gaps", "position, cm", f"of {BASELINE}", "rotation, °")]
    table += [
        (
            f"{row['movement']}: {row['method']}" if per_movement else row["method"],
            str(row["gap_frames"]),
            str(row["gaps"]),
            f"{row['position_cm']:.2f}",
            "-" if row["position_ratio"] is None else f"{row['position_ratio']:.3f}",
            f"{row['rotation_deg']:.2f}",
        )
        for row in rows(trials, per_movement=per_movement)
    ]
    return columns(table)


def _findings(trials: Sequence[Trial]) -> str:
    bones = by_column(trials)
    movements = np.stack(list(by_movement(trials).values()), axis=-1)
    table = [("over all gaps", *METHODS)]
    for region, endings in _REGIONS.items():
        means = bones[..., [name.endswith(endings) for name in COLUMNS]].mean(axis=-1)
        table.append((region, *(f"{cm:.1f} cm, {degrees:.1f}°" for cm, degrees in means.T)))
    # The hips are aligned, and their zeros would pass for agreement.
    for across, values in (("movements", movements), ("bones", bones[..., 1:])):
        table.append((f"r of cm and ° across {across}", *map(_correlation, *values)))
    return columns(table)


def _correlation(a: Floats, b: Floats) -> str:
    if len(a) < 3 or min(a.std(), b.std()) < 1e-9:
        return "-"
    return f"{np.corrcoef(a, b)[0, 1]:.2f}"
