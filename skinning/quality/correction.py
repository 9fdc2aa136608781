"""Mending weights where the skin is faulty."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...motion.arrays import Floats, Indices
from ...motion.body.bones import BONES
from ..figure import Figure, strongest
from ..poses import random_poses
from ..surface import Surface
from ..weights.heat import heat
from .faults import Gauge
from .score import Quality, quality, regions_of

_ROUNDS, _POSES = 2, 8
_WORTHWHILE = 0.05
"""The share of a region's loss that a remedy must win back."""
_CLEAR_GAIN = 0.003
"""The rise in Q that a round must show on poses of its own, or be dropped."""


def correct(figure: Figure) -> tuple[Figure, list[str]]:
    """Return the figure with better weights, and the joints around which they changed.

    Each region takes the remedy that suits it best on one set of random poses. The result is kept
    only if Q also rises clearly on two other sets. The standard poses are never used.
    """
    surface, gauge, random = figure.surface, Gauge(figure.surface), np.random.default_rng(0)
    fresh, mended = heat(surface, figure.skeleton), set()
    for _ in range(_ROUNDS):
        trial, *checks = (random_poses(_POSES, random) for _ in range(3))
        regions = regions_of(figure)
        options = [figure.weights, *map(strongest, _remedies(figure, fresh))]
        scores = [quality(replace(figure, weights=w), trial, gauge=gauge) for w in options]
        losses = np.array([_by_region(score, scores[0], regions) for score in scores])
        losses[0] = (1 - _WORTHWHILE) * losses[0] - 1e-4
        choices = losses.argmin(axis=0)
        masks = _smoothed(surface, np.eye(len(options))[choices[regions]], 2)
        weights = np.einsum("vo,ovb->vb", masks, options)
        touched = masks[:, :1] < 1 - 1e-6
        better = replace(figure, weights=np.where(touched, strongest(weights, 0), figure.weights))
        if not choices.any() or any(
            quality(better, poses, gauge=gauge).q
            < quality(figure, poses, gauge=gauge).q + _CLEAR_GAIN
            for poses in checks
        ):
            break
        figure, mended = better, mended | set(np.flatnonzero(choices))
    return figure, [BONES[bone] for bone in sorted(mended)]


def _remedies(figure: Figure, fresh: Floats) -> Iterator[Floats]:
    """Yield weights that are softer, much softer, firmer, and made anew."""
    softer = _smoothed(figure.surface, figure.weights, 2)
    yield softer
    yield _smoothed(figure.surface, softer, 8)
    yield softer**1.6
    yield fresh


def _smoothed(surface: Surface, values: Floats, rounds: int) -> Floats:
    for _ in range(rounds):
        values = (values + surface.neighbour_mean @ values) / 2
    return values


def _by_region(score: Quality, present: Quality, regions: Indices) -> Floats:
    """Return what each region would lose, at the prices that faults have in the present weights."""
    return np.bincount(regions, present.prices @ score.amounts, len(BONES)).astype(float)
