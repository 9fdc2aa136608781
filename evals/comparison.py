"""Whether a new run is worse than its baseline."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from ..motion import KinesicError
from .measures import Measure
from .records import Condition, Run
from .results import Entry, Results
from .statistics import Pair
from .statistics.analysis import compare_pairs
from .statistics.paired import fewest_tasks
from .statistics.wording import counted, series

# What two conditions must share to be one before and after a change, from the most to the least.
_LIKENESSES: tuple[Callable[[Condition], Hashable], ...] = (
    lambda c: c,
    lambda c: replace(c, wording="", server=None),
    lambda c: replace(c, wording="", server=None, prompt=""),
    lambda c: replace(c, wording="", server=None, model=""),
    lambda c: (c.model, c.format),
    lambda c: c.format,
    lambda c: c.model,
)


@dataclass(frozen=True)
class Change:
    """One condition before and after, on the tasks that both runs have."""

    pair: Pair
    """The candidate is `first`, and the baseline `second`."""
    before: float
    after: float
    drop: float
    """How much worse the mean has become. Below 0 it is better."""
    worse_tasks: tuple[str, ...]
    regressed: bool


@dataclass(frozen=True)
class Comparison:
    changes: tuple[Change, ...]
    verdict: str
    caveats: tuple[str, ...]

    @property
    def regressed(self) -> bool:
        return any(change.regressed for change in self.changes)


def compare(
    baseline: Run, candidate: Run, measure: Measure, max_drop: float | None = None
) -> Comparison:
    """A drop is a regression if it is significant, or if it is over `max_drop` regardless."""
    for run in (baseline, candidate):
        if run.missing:
            raise KinesicError(
                f"{run.folder} has {counted(len(run.missing), 'unfinished sample')}, which could "
                "hide a regression. Run it again to finish it."
            )
    results = Results.of([baseline, candidate])
    split = len(baseline.conditions)
    matches = _match(list(results.entries[:split]), list(results.entries[split:]))
    table = results.table(measure)
    pairs = compare_pairs(table, [(new.name, old.name) for old, new in matches], results.seed)
    if len(pairs) < len(matches):
        raise KinesicError(
            f"{baseline.folder} and {candidate.folder} share no task with a {measure.noun}. Run "
            "both on one suite; a task whose request or expectations changed is another task."
        )

    changes = []
    for pair in pairs:
        worse = -1 if measure.rate else 1
        drops = worse * table.differences(pair.first, pair.second)
        before = float(table.values[~np.isnan(drops), table.groups.index(pair.second)].mean())
        tasks = tuple(task for task, drop in zip(table.tasks, drops, strict=True) if drop > 0)
        drop = worse * pair.difference
        too_far = max_drop is not None and drop > max_drop + 1e-12
        regressed = too_far or (pair.significant and drop > 0)
        changes.append(Change(pair, before, before + pair.difference, drop, tasks, regressed))

    caveats = results.caveats()
    matched = {entry for match in matches for entry in match}
    if alone := [entry.name for entry in results.entries if entry not in matched]:
        caveats.append(f"Not compared, for want of a counterpart: {series(alone)}.")
    needed = fewest_tasks(len(pairs))
    if max_drop is None and min(pair.tasks for pair in pairs) < needed:
        caveats.append(f"With under {needed} tasks no drop can be significant. Set --max-drop.")
    return Comparison(tuple(changes), _verdict(changes, measure), tuple(caveats))


def _match(old: list[Entry], new: list[Entry]) -> list[tuple[Entry, Entry]]:
    """Pair off conditions, where each has exactly one counterpart."""
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    matches = []
    for likeness in _LIKENESSES:
        for key in dict.fromkeys(likeness(entry.condition) for entry in new):
            a, b = ([e for e in side if likeness(e.condition) == key] for side in (old, new))
            if len(a) == len(b) == 1:
                matches.append((a[0], b[0]))
                old.remove(a[0])
                new.remove(b[0])
    if not matches:
        raise KinesicError(
            "No condition has one clear counterpart in the other run. Run the same grid in both, "
            "or rank them all with `evals report A B`."
        )
    return matches


def _verdict(changes: list[Change], measure: Measure) -> str:
    def moves(some: list[Change]) -> str:
        show = measure.show
        return series(
            [f"from {show(c.before)} to {show(c.after)} for {c.pair.first}" for c in some]
        )

    if worse := [change for change in changes if change.regressed]:
        return f"Regression: the {measure.noun} went {moves(worse)}."
    if better := [change for change in changes if change.pair.significant]:
        return f"No regression: the {measure.noun} improved, {moves(better)}."
    return f"There is no evidence of a difference in {measure.noun} between the two runs."
