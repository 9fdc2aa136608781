"""Simulated experiments whose truth is known, for checking the tests, planner and ratings."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.special import ndtr, ndtri

from kinesic.evals.rating.ranking import rank_by_wins
from kinesic.evals.statistics import Measurements, analyse, analysis


@dataclass(frozen=True)
class Design:
    """Tasks differ in difficulty, which every group shares."""

    outcome: str
    groups: int = 2
    tasks: int = 40
    repeats: int = 1
    rate: float = 0.5
    shift: float = 0.0
    """How far the first group is ahead, in standard deviations of a task's difference."""

    def draw(self, generator):
        """Return values (tasks, groups), and each group's true mean."""
        shape = self.tasks, self.groups
        if self.outcome == "binary":
            chances = generator.beta(2 * self.rate, 2 - 2 * self.rate, (self.tasks, 1))
            values = generator.binomial(self.repeats, chances, shape) / self.repeats
            return values, np.full(self.groups, self.rate)
        values = generator.normal(size=(self.tasks, 1)) + generator.normal(size=shape)
        if self.outcome == "skewed":
            return np.exp(values / np.sqrt(2)), np.full(self.groups, np.exp(0.5))
        means = np.eye(self.groups)[0] * self.shift * np.sqrt(2)
        return values + means, means


class Shares(NamedTuple):
    winner: float
    any_pair: float
    means_covered: float
    differences_covered: float


def simulate(design, experiments):
    generator = np.random.default_rng(0)
    tasks, groups = (tuple(map(str, range(count))) for count in (design.tasks, design.groups))
    outcomes = []
    for seed in range(experiments):
        values, means = design.draw(generator)
        truth = dict(zip(groups, means, strict=True))
        found = analyse(Measurements(tasks, groups, values, design.outcome == "binary"), seed=seed)
        outcomes.append(
            (
                found.winner == "0" if design.shift else found.winner is not None,
                any(pair.significant for pair in found.pairs),
                np.mean([_covers(g.interval, truth[g.name]) for g in found.groups]),
                np.mean(
                    [_covers(p.interval, truth[p.first] - truth[p.second]) for p in found.pairs]
                ),
            )
        )
    return Shares(*np.mean(outcomes, axis=0).tolist())


def _covers(interval, value):
    return interval.low <= value <= interval.high


def true_power(tasks, repeats, conditions, difference, experiments):
    """Return how often `analyse` finds the first condition ahead of another, as planned for."""
    generator = np.random.default_rng(1)
    steps = np.sqrt(2) * ndtri((1 + difference) / 2) * np.r_[1, -np.ones(conditions - 1)]
    chances = ndtr(generator.normal(size=(experiments, tasks, 1)) + steps)
    names = [tuple(map(str, range(count))) for count in (tasks, conditions)]
    tables = generator.binomial(repeats, chances) / repeats
    # Intervals take most of the time, and decide nothing.
    with mock.patch.multiple(analysis, sign_flip_interval=_nothing, bounded_interval=_nothing):
        found = [len(analyse(Measurements(*names, table, True)).behind("0")) for table in tables]
    return np.mean(found) / (conditions - 1)


def rating_coverage(strengths, votes, experiments, *, tasks=None, ties=0.0):
    """Return the share of intervals that hold a condition's true preference.

    Pairs and `tasks` come up in turn, as on the page. Two conditions' meetings on one task all go
    the same way, which is the worst case.
    """
    generator, strengths = np.random.default_rng(2), np.array(strengths, dtype=float)
    tasks, count = tasks or votes, len(strengths)
    chances = strengths[:, None] / (strengths[:, None] + strengths)
    covered = []
    for seed in range(experiments):
        pairs = generator.permutation(list(combinations(range(count), 2)))
        (a, b), task = np.resize(pairs, (votes, 2)).T, np.arange(votes) % tasks
        luck, tied = generator.random((2, tasks, count, count))[:, task, a, b]
        scores = np.where(tied < ties, 0.5, luck < chances[a, b])
        wins = np.zeros((tasks, count, count))
        np.add.at(wins, (task, a, b), scores)
        np.add.at(wins, (task, b, a), 1 - scores)
        met = np.unique([a, b])
        _, found = rank_by_wins(wins[:, met][:, :, met], list(map(str, met)), seed)
        truths = (chances[met][:, met].sum(1) - 0.5) / (len(met) - 1) * (1 - ties) + ties / 2
        covered += [low <= t <= high for t, (_, (low, high)) in zip(truths, found, strict=True)]
    return np.mean(covered)


def _nothing(*_):
    return None
