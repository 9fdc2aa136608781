"""`analyse`: a table's groups in order, with intervals, and each pair of them tested."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from ...motion.arrays import Floats
from .classical import Outcome, friedman, kruskal_wallis, shapiro_wilk
from .intervals import Interval, bounded_interval, studentised_interval
from .measurements import Measurements
from .paired import ALPHA, holm, sign_flip_p, standardised


@dataclass(frozen=True)
class Group:
    name: str
    tasks: int
    mean: float
    median: float
    interval: Interval | None


@dataclass(frozen=True)
class Pair:
    """Two groups on the tasks that both have."""

    first: str
    second: str
    tasks: int
    difference: float
    """The mean of `first` minus `second`."""
    interval: Interval | None
    effect_size: float | None
    """The difference in standard deviations of the tasks' differences."""
    higher: int
    lower: int
    """On how many tasks `first` is the higher, and the lower."""
    p: float
    p_holm: float

    @property
    def significant(self) -> bool:
        return self.p_holm < ALPHA


@dataclass(frozen=True, eq=False)
class Analysis:
    table: Measurements
    lowest_first: bool
    groups: tuple[Group, ...]
    """Those that have any value, in order of their means."""
    pairs: tuple[Pair, ...]
    """Those that share any task, with `first` the earlier in `groups`."""

    def group(self, name: str) -> Group | None:
        return next((group for group in self.groups if group.name == name), None)

    def behind(self, name: str) -> list[str]:
        """Return the groups that one is shown to be ahead of."""
        orders = [
            (p.first, p.second) if (p.difference < 0) == self.lowest_first else (p.second, p.first)
            for p in self.pairs
            if p.significant
        ]
        return [other for ahead, other in orders if ahead == name]

    @property
    def winner(self) -> str | None:
        """The group that is shown to be ahead of every other, if there is one."""
        others = len(self.groups) - 1
        return next((g.name for g in self.groups if 0 < len(self.behind(g.name)) == others), None)

    @cached_property
    def shapiro_wilk(self) -> dict[str, Outcome | None]:
        return {name: shapiro_wilk(self.table.column(name)) for name in self.table.groups}

    @cached_property
    def kruskal_wallis(self) -> Outcome | None:
        return kruskal_wallis([self.table.column(name) for name in self.table.groups])

    @cached_property
    def friedman(self) -> Outcome | None:
        return friedman(self.table.values[:, ~np.isnan(self.table.values).all(axis=0)])

    def to_json(self) -> dict[str, Any]:
        def fields(outcome: Outcome | None) -> dict[str, float] | None:
            return outcome and asdict(outcome)

        return {
            "winner": self.winner,
            "groups": [asdict(group) for group in self.groups],
            "pairs": [asdict(pair) | {"significant": pair.significant} for pair in self.pairs],
            "shapiro_wilk": {name: fields(found) for name, found in self.shapiro_wilk.items()},
            "kruskal_wallis": fields(self.kruskal_wallis),
            "friedman": fields(self.friedman),
        }


def analyse(table: Measurements, *, lowest_first: bool = False, seed: int = 0) -> Analysis:
    """Rank a table's groups and test every pair. `seed` moves only the intervals' last digits."""
    groups = [estimate(table, name, seed) for name in table.groups if len(table.column(name))]
    groups.sort(key=lambda group: group.mean, reverse=not lowest_first)
    pairs = compare_pairs(table, list(combinations([group.name for group in groups], 2)), seed)
    return Analysis(table, lowest_first, tuple(groups), tuple(pairs))


def estimate(table: Measurements, name: str, seed: int) -> Group:
    """Describe a group that has at least one value."""
    values = table.column(name)
    if table.rates:
        interval = bounded_interval(values, Interval(0.0, 1.0), seed)
    elif (interval := studentised_interval(values, seed)) and np.nanmin(table.values) >= 0:
        interval = Interval(max(interval.low, 0.0), interval.high)
    return Group(name, len(values), float(values.mean()), float(np.median(values)), interval)


def compare_pairs(table: Measurements, names: list[tuple[str, str]], seed: int) -> list[Pair]:
    """Test pairs of groups as one family. Those that share no task are left out."""
    found = {pair: table.differences(*pair) for pair in names}
    shared = {pair: d[~np.isnan(d)] for pair, d in found.items() if not np.isnan(d).all()}
    p_values = [sign_flip_p(differences) for differences in shared.values()]
    return [
        Pair(
            *pair,
            tasks=len(differences),
            difference=float(differences.mean()),
            interval=_difference_interval(differences, table.rates, seed),
            effect_size=standardised(differences),
            higher=int((differences > 0).sum()),
            lower=int((differences < 0).sum()),
            p=p,
            p_holm=adjusted,
        )
        for (pair, differences), p, adjusted in zip(
            shared.items(), p_values, holm(p_values), strict=True
        )
    ]


def _difference_interval(differences: Floats, rates: bool, seed: int) -> Interval | None:
    if not rates:
        return studentised_interval(differences, seed)
    # Means of many repeats never come near ±1, and bounds out there would swamp them.
    reach = float(np.abs(differences).max()) or 1.0
    return bounded_interval(differences, Interval(-reach, reach), seed)
