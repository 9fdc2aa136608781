"""Conditions ranked by people's choices, and how far our scores agree with those."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...motion.arrays import Floats
from ..measures import MEASURES, Measure
from ..records import Sample
from ..results import Results
from ..statistics import Interval, Measurements
from ..statistics.analysis import estimate
from ..statistics.intervals import RESAMPLES, TAILS
from ..statistics.paired import ALPHA, holm, sign_flip_p
from ..statistics.wording import counted, series
from .choices import read_choices, sample_key

_SCORES = {"left": 1.0, "tie": 0.5, "right": 0.0}
_FIT_ROUNDS = 200


@dataclass(frozen=True)
class Standing:
    name: str
    preference: float
    """The chance of being chosen over a rival drawn from the other conditions."""
    interval: Interval
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Agreement:
    """Of the choices in which a measure also favours one clip, how many fall on that clip."""

    measure: str
    choices: int
    share: float
    """Averaged within each task first. Chance gives a half."""
    interval: Interval | None


@dataclass(frozen=True)
class Preferences:
    choices: int
    ties: int
    raters: int
    tasks: int
    verdict: str
    standings: tuple[Standing, ...]
    agreements: tuple[Agreement, ...]


class _Game(NamedTuple):
    rater: str
    names: tuple[str, str]
    samples: tuple[Sample, Sample]
    score: float
    """The first's: 1, 0.5 or 0."""

    @property
    def task(self) -> str:
        return self.samples[0].task


def preferences(results: Results) -> Preferences | None:
    """Return what the choices in the runs' folders say, or None if none is about these clips."""
    games = _games(results)
    if not games:
        return None
    tasks = list(dict.fromkeys(game.task for game in games))
    scores = [
        (name, score)
        for game in games
        for name, score in zip(game.names, (game.score, 1 - game.score), strict=True)
    ]
    names = list(dict.fromkeys(name for name, _ in scores))
    wins = np.zeros((len(tasks), len(names), len(names)))
    places = {task: place for place, task in enumerate(tasks)}
    for game in games:
        task, (a, b) = places[game.task], map(names.index, game.names)
        wins[task, a, b] += game.score
        wins[task, b, a] += 1 - game.score

    weights = np.random.default_rng(abs(results.seed)).exponential(size=(RESAMPLES, len(tasks)))
    bounds = np.quantile(bradley_terry(np.tensordot(weights, wins, 1)), TAILS, axis=0)
    standings = []
    for name, chance, (low, high) in zip(names, bradley_terry(wins.sum(0)), bounds.T, strict=True):
        own = [score for whose, score in scores if whose == name]
        interval = Interval(float(min(low, chance)), float(max(high, chance)))
        standings.append(Standing(name, float(chance), interval, *map(own.count, (1.0, 0.5, 0.0))))
    agreements = (_agreement(measure, games, tasks, results.seed) for measure in MEASURES.values())
    return Preferences(
        choices=len(games),
        ties=sum(game.score == 0.5 for game in games),
        raters=len({game.rater for game in games}),
        tasks=len(tasks),
        verdict=_verdict(wins, names),
        standings=tuple(sorted(standings, key=lambda standing: -standing.preference)),
        agreements=tuple(filter(None, agreements)),
    )


def bradley_terry(wins: Floats) -> Floats:
    """Return each one's chance against a random other, from who beat whom: (..., n, n) -> (..., n).

    Each is also given one tie with an average rival, so that the unbeaten have a finite strength.
    """
    played, won = wins + wins.swapaxes(-1, -2), wins.sum(-1) + 0.5
    strengths = np.ones_like(won)
    for _ in range(_FIT_ROUNDS):
        sums = strengths[..., :, None] + strengths[..., None, :]
        strengths = won / ((played / sums).sum(-1) + 1 / (strengths + 1))
    chances = strengths[..., :, None] / (strengths[..., :, None] + strengths[..., None, :])
    return (chances.sum(-1) - 0.5) / (wins.shape[-1] - 1)


def _verdict(wins: Floats, names: list[str]) -> str:
    """Test each pair on its own meetings, a task at a time. `wins` is (tasks, winner, loser)."""
    margins = {}
    for a, b in combinations(range(len(names)), 2):
        met = wins[:, a, b] + wins[:, b, a]
        if met.any():
            margins[a, b] = (wins[:, a, b] - wins[:, b, a])[met > 0] / met[met > 0]
    p_values = holm([sign_flip_p(margin) for margin in margins.values()])
    beaten: dict[str, list[str]] = {}
    for ((a, b), margin), p in zip(margins.items(), p_values, strict=True):
        if p < ALPHA:
            better, worse = (a, b) if margin.sum() > 0 else (b, a)
            beaten.setdefault(names[better], []).append(names[worse])
    clear = [f"{name} is clearly preferred to {series(own)}." for name, own in beaten.items()]
    return " ".join(clear) or (
        f"There is no evidence of a difference in preference over {counted(len(wins), 'task')}."
    )


def _games(results: Results) -> list[_Game]:
    choices = {
        (choice.rater, frozenset((choice.left, choice.right))): choice
        for run in results.runs
        for choice in read_choices(run.folder)
    }
    if not choices:
        return []
    seen = {sample_key(s): (entry.name, s.outline()) for entry, s in results.in_full()}
    games = []
    for choice in choices.values():
        if choice.left in seen and choice.right in seen:
            (a, left), (b, right) = seen[choice.left], seen[choice.right]
            games.append(_Game(choice.rater, (a, b), (left, right), _SCORES[choice.better]))
    return [game for game in games if game.names[0] != game.names[1]]


def _agreement(
    measure: Measure, games: list[_Game], tasks: list[str], seed: int
) -> Agreement | None:
    agreed = []
    for game in games:
        first, second = map(measure.of, game.samples)
        if game.score != 0.5 and first is not None and second is not None and first != second:
            favours_first = (first > second) == measure.rate
            agreed.append((game.task, measure.name, float(favours_first == (game.score == 1))))
    if not agreed:
        return None
    group = estimate(Measurements.of(tasks, [measure.name], agreed, rates=True), measure.name, seed)
    return Agreement(measure.name, len(agreed), group.mean, group.interval)
