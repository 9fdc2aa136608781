"""Which two clips to show next."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from ..playback import showing
from ..records import Sample
from ..results import Results
from ..suites import Task
from .choices import Choice
from .credit import clip_name


@dataclass(frozen=True, eq=False)
class Matchup:
    """Two conditions' clips for one task and repeat, in the order in which they are shown."""

    task: Task
    conditions: frozenset[str]
    left: Sample
    right: Sample
    keys: tuple[str, str]


def matchups(results: Results, rater: str) -> list[Matchup]:
    """Return every pair of valid clips that differ as played, on random sides, shuffled."""
    shuffler = random.Random(f"{results.seed} {rater}")
    tasks = {task.id: task for task in results.tasks}
    rivals = defaultdict(list)
    for entry, sample in results.samples():
        if sample.valid:
            key = clip_name(results, entry, sample)
            rivals[sample.task, sample.repeat].append((entry.name, sample, key))
    found = []
    for (task, _), clips in rivals.items():
        for pair in combinations(clips, 2):
            names, (left, right), keys = zip(*shuffler.sample(pair, 2), strict=True)
            if showing(left) != showing(right):
                found.append(Matchup(tasks[task], frozenset(names), left, right, keys))
    shuffler.shuffle(found)
    return found


def rated(every: list[Matchup], choices: Iterable[Choice]) -> set[Matchup]:
    seen = {frozenset((choice.left, choice.right)) for choice in choices}
    return {matchup for matchup in every if frozenset(matchup.keys) in seen}


def next_matchup(every: list[Matchup], done: set[Matchup]) -> Matchup | None:
    """Return one whose task and conditions have been seen least, so that any stop is balanced."""
    tasks, pairs = Counter(m.task.id for m in done), Counter(m.conditions for m in done)
    waiting = (matchup for matchup in every if matchup not in done)
    return min(waiting, key=lambda m: (tasks[m.task.id], pairs[m.conditions]), default=None)
