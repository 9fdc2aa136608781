"""`Results`: the conditions of one run or of several, lined up on their tasks."""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

from ..motion import KinesicError
from .labels import labels
from .measures import DIALOGUE_MEASURES, MEASURES, Measure
from .records import Condition, Run, Sample, Slot
from .statistics import Analysis, Measurements, analyse, verdict
from .statistics.wording import counted, series
from .store import Store, read_run, task_key
from .suites import Task


@dataclass(frozen=True)
class Provenance:
    """Where some samples came from. Each field has every known value, in order."""

    dates: tuple[str, ...]
    """When the first and the last answer came."""
    kinesic: tuple[str, ...]
    """The versions that asked and scored."""
    judges: tuple[int, ...]
    served_by: tuple[str, ...]
    """The models that the server says answered."""

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        rounds = [round for sample in samples for round in sample.rounds]
        dates = _known(round.date for round in rounds)
        return cls(
            dates[:1] + dates[-1:],
            _known(record.kinesic for record in (*rounds, *samples)),
            tuple(sorted({sample.judge for sample in samples})),
            _known(round.answer.served_by for round in rounds),
        )

    @property
    def days(self) -> str:
        return " to ".join(dict.fromkeys(date[:10] for date in self.dates))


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
    tasks: Mapping[str, Task]
    """The run's own, by those ids."""

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance.of(self.samples)

    def slot_of(self, sample: Sample) -> Slot:
        """Return where the run's store has one of the samples."""
        return Slot(self.condition, self.tasks[sample.task], sample.repeat, sample.rig)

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
    def read(cls, folders: Iterable[str | os.PathLike[str]], *, outline: bool = False) -> Self:
        runs = (read_run(folder, outline=outline) for folder in folders)
        return cls.of(list({run.folder.resolve(): run for run in runs}.values()))

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        """Combine runs. Two tasks are one only if all that they are judged by agrees."""
        if len({run.suite.is_dialogue for run in runs}) > 1:
            raise KinesicError(
                "A run of dialogue and a run of clips have no measure in common. Name one kind."
            )
        tasks: dict[str, Task] = {}
        entries: dict[str, Entry] = {}
        names, taken = _names(runs), set[str]()
        for run in runs:
            ids = {}
            for task in run.suite.tasks:
                if (key := task_key(task)) not in tasks:
                    tasks[key] = replace(task, id=_unused(task.id, taken))
                    taken.add(tasks[key].id)
                ids[task.id] = tasks[key].id
            own = {ids[task.id]: task for task in run.suite.tasks}
            samples, missing = defaultdict(list), Counter(gap.condition for gap in run.missing)
            for sample in run.samples:
                same = ids[sample.task] == sample.task
                samples[sample.condition].append(
                    sample if same else replace(sample, task=ids[sample.task])
                )
            for c in run.conditions:
                name = _unused(next(names), entries)
                entries[name] = Entry(name, run, c, tuple(samples[c]), missing[c], own)
        return cls(tuple(runs), tuple(tasks.values()), tuple(entries.values()))

    @property
    def seed(self) -> int:
        return self.runs[0].seed

    @property
    def is_dialogue(self) -> bool:
        return self.runs[0].suite.is_dialogue

    @property
    def measures(self) -> dict[str, Measure]:
        return DIALOGUE_MEASURES if self.is_dialogue else MEASURES

    def samples(self) -> Iterator[tuple[Entry, Sample]]:
        return ((entry, sample) for entry in self.entries for sample in entry.samples)

    def in_full(
        self, some: Iterable[tuple[Entry, Sample]] | None = None
    ) -> Iterator[tuple[Entry, Sample]]:
        """Yield `some` samples, or all, with the texts that outlines lack, one at a time."""
        with ExitStack() as stack:
            open_store = cache(lambda folder: stack.enter_context(Store(folder)))
            for entry, sample in self.samples() if some is None else some:
                if not entry.run.outlined:
                    yield entry, sample
                    continue
                found = open_store(entry.run.folder).sample(entry.slot_of(sample))
                if isinstance(found, Sample):  # A run may have come to it again meanwhile.
                    yield entry, replace(found, task=sample.task)

    def table(self, measure: Measure) -> Measurements:
        return Measurements.of(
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

    def mixed_judges(self) -> str | None:
        """Say so if more than one version of the judge gave the scores."""
        runs = defaultdict(dict)
        for entry in self.entries:
            for judge in entry.provenance.judges:
                runs[judge][entry.run.name] = None
        if len(runs) < 2:
            return None
        versions = "; ".join(f"version {n} in {series(list(runs[n]))}" for n in sorted(runs))
        return (
            f"These scores are not comparable: different versions of the judge gave them "
            f"({versions}). Run `evals rescore` on each older run, which asks no model."
        )

    def caveats(self) -> list[str]:
        """Return the caveats to print beside any ranking of these results."""
        caveats = [mixed] if (mixed := self.mixed_judges()) else []
        caveats += _known(entry.condition.caveat for entry in self.entries)
        caveats += [
            f"The model behind {entry.name} changed while it ran: the server says that "
            f"{series(entry.provenance.served_by)} answered."
            for entry in self.entries
            if len(entry.provenance.served_by) > 1
        ]
        if missing := sum(entry.missing for entry in self.entries):
            caveats.append(
                f"Unfinished, and left out: {counted(missing, 'planned sample')}. They are no "
                "failures, and running again finishes them."
            )
        answered = [bool(sample.rounds) for _, sample in self.samples()]
        if not all(answered):
            caveats.append(
                f"{answered.count(False)} of {counted(len(answered), 'sample')} got no answer at "
                "all. They count as failures, and say nothing of a format or a prompt."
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


def _known(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, values))))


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
        yield from (names[c] + f" [{run.name}]" * (times[c] > 1) for c in run.conditions)


def _unused(name: str, taken: Container[str]) -> str:
    unique, number = name, 1
    while unique in taken:
        number += 1
        unique = f"{name} ({number})"
    return unique
