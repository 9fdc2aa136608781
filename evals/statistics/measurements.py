"""The measurements that are compared: one number for each task in each group."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from ...motion.arrays import Floats


@dataclass(frozen=True, eq=False)
class Measurements:
    tasks: tuple[str, ...]
    groups: tuple[str, ...]
    values: Floats
    """(tasks, groups), with NaN where there is none."""
    rates: bool = False
    """Whether each value is a share of successes, within 0..1."""

    @classmethod
    def of(
        cls,
        tasks: Sequence[str],
        groups: Sequence[str],
        observations: Iterable[tuple[str, str, float | None]],
        *,
        rates: bool = False,
    ) -> Self:
        """Return the mean of each task's repeats in each group, from (task, group, value).

        Repeats are not independent evidence, so they count once.
        """
        cells = defaultdict(list)
        for task, group, value in observations:
            if value is not None:
                cells[task, group].append(value)
        rows = [[fmean(cells[task, group] or [np.nan]) for group in groups] for task in tasks]
        return cls(tuple(tasks), tuple(groups), np.reshape(rows, (len(tasks), len(groups))), rates)

    def column(self, group: str) -> Floats:
        """Return the values that a group has."""
        values = self.values[:, self.groups.index(group)]
        return values[~np.isnan(values)]

    def differences(self, first: str, second: str) -> Floats:
        """Return `first` minus `second` for each task: (tasks,), with NaN where either has none."""
        a, b = (self.values[:, self.groups.index(group)] for group in (first, second))
        # Means that are equal but for rounding are a tie.
        return np.where(np.isclose(a, b, rtol=1e-12, atol=0), 0.0, a - b)
