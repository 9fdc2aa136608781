"""SciPy's tests of whole tables. Each gives None where the data leave it undefined."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ...motion.arrays import Floats


@dataclass(frozen=True)
class Outcome:
    statistic: float
    p: float


def shapiro_wilk(values: Floats) -> Outcome | None:
    """Test whether values are normal. The statistic is W."""
    return _run("shapiro", values) if len(values) >= 3 and np.ptp(values) else None


def kruskal_wallis(groups: Sequence[Floats]) -> Outcome | None:
    """Test whether groups differ, taking them as independent. The statistic is H."""
    groups = [group for group in groups if len(group)]
    return _run("kruskal", *groups) if len(groups) >= 2 and np.ptp(np.hstack(groups)) else None


def friedman(values: Floats) -> Outcome | None:
    """Test whether three groups or more differ, on the rows (tasks, groups) that all of them have.

    Ties are corrected for, which makes this Cochran's Q for outcomes of 0 or 1.
    """
    rows = values[~np.isnan(values).any(axis=1)]
    if rows.shape[1] < 3 or len(rows) < 2 or not np.ptp(rows, axis=1).any():
        return None
    return _run("friedmanchisquare", *rows.T)


def normal_quantiles(count: int) -> Floats:
    """Return where `count` sorted normal values are expected to lie, by Blom's formula."""
    return np.array([NormalDist().inv_cdf((n + 0.625) / (count + 0.25)) for n in range(count)])


def _run(name: str, *samples: Floats) -> Outcome | None:
    from scipy import stats

    # SciPy warns that Shapiro-Wilk's p is approximate beyond 5,000 values.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        result: Any = getattr(stats, name)(*samples)
    statistic, p = float(result.statistic), float(result.pvalue)
    return Outcome(statistic, p) if np.isfinite([statistic, p]).all() else None
