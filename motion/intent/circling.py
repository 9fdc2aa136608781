"""Finding where a path goes round, and counting its laps."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Vectors, accumulate, cross, distances_along, interpolated, length, runs

_SAMPLES = 24
"""Points to a lap."""
_LONGEST_LAP, _NEXT_LENGTH = 12.0, 1.12
"""The metres round the largest loop that is looked for, and the ratio between those tried."""
_MOST_POINTS = 20_000
_LEAST_ROUNDNESS, _ALIKE = 0.45, 0.85
_RING = 0.4, 1.6
"""The radii between which a path is still on its loop."""
_NEARLY = 0.3
"""The share of a lap that may be missing from the last."""


class Circling(NamedTuple):
    first: int
    ends: list[int]
    """The frame by which each lap is made."""
    last: int
    width: float
    roundness: float
    """1 for a circle, about 0.8 for a square, and 0 for a line."""


class _Loops(NamedTuple):
    """Each stretch of one length along a path."""

    starts: Floats
    """Metres along the path."""
    points: Vectors
    """(stretches, `_SAMPLES`, 3)"""
    roundness: Floats


def circling(path: Vectors, width: float) -> Circling | None:
    """Return the most laps that a path (frames, 3) makes in a row, round its roundest loop.

    Only a loop at least `width` metres across counts; to and fro along an arc is none.
    """
    if len(path) < 2:
        return None
    gone = distances_along(path)
    shortest = max(2.5 * width, 0.01, gone[-1] * _SAMPLES / _MOST_POINTS)
    longest = min(gone[-1], _LONGEST_LAP)
    if longest <= shortest or np.median(np.ptp(path, axis=0)) < width / 2:
        return None
    tries = int(np.log(longest / shortest) / np.log(_NEXT_LENGTH)) + 2
    laps = np.geomspace(shortest, longest, tries)
    found = [(lap, _loops(path, gone, lap, width)) for lap in laps]
    lap, loops = max(found, key=lambda each: each[1].roundness.max())
    if (roundness := float(loops.roundness.max())) < _LEAST_ROUNDNESS:
        return None

    # The middle follows the loops that are about as round, so that circles may drift.
    alike, best = loops.roundness > _ALIKE * roundness, loops.points[loops.roundness.argmax()]
    middles = interpolated(gone, loops.starts[alike] + lap / 2, loops.points[alike].mean(axis=1))
    spreads, axes = np.linalg.eigh(np.cov(best.T, bias=True))
    radii = np.sqrt(2 * spreads[[1, 1, 2]])
    aside, x, y = ((path - middles) @ axes / radii).T
    radius, turned = np.hypot(x, y), np.unwrap(np.arctan2(x, y)) / (2 * np.pi)
    on_it = (radius > _RING[0]) & (np.hypot(radius, aside) < _RING[1])
    start, stop = max(runs(on_it), key=lambda run: np.ptp(turned[slice(*run)]), default=(0, 1))
    made = np.maximum.accumulate(turned[start:stop]) - np.minimum.accumulate(turned[start:stop])
    ends = start + np.searchsorted(made, np.arange(1, int(made[-1] + _NEARLY) + 1) - _NEARLY)
    if not len(ends):
        return None
    first, last = start + np.searchsorted(made, [0.02, made[-1] - 0.02])
    return Circling(int(first), ends.tolist(), int(last), float(radii[1:].sum()), roundness)


def _loops(path: Vectors, gone: Floats, lap: float, width: float) -> _Loops:
    """Measure each stretch that is `lap` metres long: its area against a circle's, if it closes."""
    marks = np.arange(max(int(gone[-1] / lap * _SAMPLES), _SAMPLES) + 1) * lap / _SAMPLES
    points = interpolated(marks, gone, path)
    swept = accumulate(cross(points[:-1], points[1:]))
    begin, end = points[:-_SAMPLES], points[_SAMPLES:]
    area = length(swept[_SAMPLES:] - swept[:-_SAMPLES] + cross(end, begin)) / 2
    roundness = 4 * np.pi * area / (lap + 2 * length(end - begin)) ** 2
    # This is a circle's diameter, and a little more than an oval's breadth.
    breadth = 4 * area / lap
    windows = np.lib.stride_tricks.sliding_window_view(points[:-1], _SAMPLES, axis=0)
    return _Loops(marks[: len(begin)], windows.swapaxes(1, 2), roundness * (breadth >= width))
