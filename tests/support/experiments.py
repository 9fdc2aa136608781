"""Simulated experiments whose truth is known, for checking the statistics."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinesic.evals.statistics import Measurements, analyse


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
