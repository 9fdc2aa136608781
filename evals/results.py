"""`Results`: the conditions of one run or of several, lined up on their tasks."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from .measures import Measure
from .records import CAVEATS, Condition, Run, Sample, labels
from .statistics import Analysis, Table, analyse, verdict
from .statistics.wording import counted
from .store import read_run
from .suites import Task


@dataclass(frozen=True, eq=False)
class Entry:
    """One condition of one run."""

    name: str
    """Unique among the results."""
    run: Run
    condition: Condition
    samples: tuple[Sample, ...]
    """Their `task` is an id among the results' tasks."""
    missing: int

    def mean(self, attribute: str) -> float | None:
        """Return the mean over the samples that asked anything, or None if any is unknown."""
        values = [getattr(sample, attribute) for sample in self.samples if sample.rounds]
        return sum(values) / len(values) if values and None not in values else None


@dataclass(frozen=True, eq=False)
class Results:
    runs: tuple[Run, ...]
    tasks: tuple[Task, ...]
    entries: tuple[Entry, ...]

    @classmethod
    def read(cls, folders: Iterable[str | os.PathLike[str]]) -> Self:
        runs = {run.folder.resolve(): run for run in map(read_run, folders)}
        return cls.of(list(runs.values()))

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        """Line runs up. Two tasks are one only if their id, request and expectations agree."""
        tasks: dict[tuple[object, ...], Task] = {}
        entries: list[Entry] = []
        names = _names(runs)
        for run in runs:
            ids = {}
            for task in run.suite.tasks:
                if (key := (task.id, task.request, task.expect)) not in tasks:
                    tasks[key] = replace(task, id=_unused(task.id, (t.id for t in tasks.values())))
                ids[task.id] = tasks[key].id
            for condition in run.conditions:
                name = _unused(next(names), (entry.name for entry in entries))
                own = [
                    replace(s, task=ids[s.task]) for s in run.samples if s.condition == condition
                ]
                missing = sum(gap.condition == condition for gap in run.missing)
                entries.append(Entry(name, run, condition, tuple(own), missing))
        return cls(tuple(runs), tuple(tasks.values()), tuple(entries))

    @property
    def seed(self) -> int:
        return self.runs[0].seed

    def samples(self) -> Iterator[tuple[Entry, Sample]]:
        return ((entry, sample) for entry in self.entries for sample in entry.samples)

    def table(self, measure: Measure) -> Table:
        return Table.of(
            [task.id for task in self.tasks],
            [entry.name for entry in self.entries],
            ((sample.task, entry.name, measure.of(sample)) for entry, sample in self.samples()),
            rates=measure.rate,
        )

    def analyse(self, measure: Measure) -> Analysis:
        return analyse(self.table(measure), lowest_first=not measure.rate, seed=self.seed)

    def ranked(self, analysis: Analysis) -> list[Entry]:
        """Return the entries in an analysis's order, and then those that it has no value for."""
        places = {group.name: place for place, group in enumerate(analysis.groups)}
        return sorted(self.entries, key=lambda entry: places.get(entry.name, len(places)))

    def scope(self) -> str:
        """Say in one line what was run."""
        models = {entry.condition.model for entry in self.entries}
        suites = ", ".join(dict.fromkeys(run.suite.name for run in self.runs))
        counts = [
            counted(len(self.entries), "condition"),
            counted(len(self.tasks), "task"),
            counted(sum(len(entry.samples) for entry in self.entries), "sample"),
        ]
        who = models.pop() if len(models) == 1 else counted(len(models), "model")
        return f"{who} on the suite {suites}: {', '.join(counts)}"

    def caveats(self) -> list[str]:
        """Return what must be said beside any ranking of these results."""
        sources = {entry.condition.source for entry in self.entries}
        caveats = [text for source, text in CAVEATS.items() if source in sources]
        if missing := sum(entry.missing for entry in self.entries):
            caveats.append(
                f"Unfinished, and left out: {counted(missing, 'planned sample')}. They are no "
                "failures, and running again finishes them."
            )
        if len({frozenset(s.task for s in e.samples) for e in self.entries if e.samples}) > 1:
            caveats.append(
                "The conditions do not all have the same tasks. Each mean is over its own, and "
                "each pair is tested on those that both have."
            )
        held = {r.answer.constrained for _, sample in self.samples() for r in sample.rounds}
        if len(held) > 1:
            caveats.append(
                "Some answers were held to a strict schema and others were not, which bears on "
                "validity and cost."
            )
        return caveats


def verdict_on(analysis: Analysis, measure: Measure) -> str:
    return verdict(analysis, measure.noun, measure.show)


def _names(runs: Sequence[Run]) -> Iterator[str]:
    """Name every run's conditions in turn, as briefly as tells them apart."""
    conditions = [condition for run in runs for condition in run.conditions]
    names = labels(list(dict.fromkeys(conditions)))
    if len(names) > 1 and len({condition.model for condition in names}) == 1:
        # A library keeps its label, so that a line quoted alone is not taken for a model's.
        names = {
            c: name if c.source == "library" else name.removeprefix(f"{c.model} ")
            for c, name in names.items()
        }
    times = Counter(conditions)
    for run in runs:
        folder = run.folder.resolve().name
        yield from (names[c] + f" [{folder}]" * (times[c] > 1) for c in run.conditions)


def _unused(name: str, taken: Iterable[str]) -> str:
    used, unique, number = set(taken), name, 1
    while unique in used:
        number += 1
        unique = f"{name} ({number})"
    return unique
