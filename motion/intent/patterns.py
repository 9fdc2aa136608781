"""Repetition in a signal: its turning points, its dips, its corners and its eights."""

from itertools import combinations, pairwise

import numpy as np

from ..arrays import (
    Floats,
    Vectors,
    cross,
    distances_along,
    interpolated,
    length,
    longest_run,
)

_OPEN, _PLUMP = 0.25, 0.4
"""The gap that a lobe of an eight may have, as a share of its reach, and its least roundness."""
_FILLED = {3: 0.68, 4: 0.9}
"""The share of a lap's area that a polygon of so many corners must fill. Of a circle, they fill
0.41 and 0.64."""
_LAP_POINTS = 24


def turning_points(values: Floats, least: float) -> list[int]:
    """Return the frames between which a signal makes each stroke of at least `least`."""
    samples: list[float] = values.tolist()
    least = max(least, 1e-6)  # Standing still is no stroke, however little is asked.
    turns: list[int] = []
    low = high = way = 0
    for frame, value in enumerate(samples):
        # Until the first stroke, a later frame at the same level is the better start.
        low = frame if value < samples[low] + (way == 0) * 1e-9 else low
        high = frame if value > samples[high] - (way == 0) * 1e-9 else high
        if way <= 0 and value - samples[low] >= least:
            turns.append(low)
            way, high = 1, frame
        elif way >= 0 and samples[high] - value >= least:
            turns.append(high)
            way, low = -1, frame
    return [*turns, high if way > 0 else low] if turns else []


def main_axis(path: Vectors) -> Vectors:
    """Return the direction that most of a path's movement follows: (frames, n) -> (n,)."""
    steps = np.diff(path, axis=0)
    return np.linalg.eigh(steps.T @ steps)[1][:, -1]


def meetings(distance: Floats, within: float, apart: float = 0.05) -> list[int]:
    """Return the frames at which a distance dips under `within`, having been `apart` more."""
    turns = turning_points(distance, apart)
    return [now for before, now in pairwise(turns) if distance[now] < min(within, distance[before])]


def corners(lap: Vectors) -> int:
    """Return 3 or 4 if a closed path (frames, 3) is that polygon, and 0 if it is rounder."""
    gone = distances_along(lap)
    points = interpolated(np.linspace(0, gone[-1], _LAP_POINTS), gone, lap)
    for count, share in _FILLED.items():
        polygons = points[np.array(list(combinations(range(_LAP_POINTS), count)))]
        if _area(polygons).max() > share * _area(points):
            return count
    return 0


def _area(polygons: Vectors) -> Floats:
    """Return the area within each polygon: (..., corners, 3) -> (...)."""
    return length(cross(polygons, np.roll(polygons, 1, axis=-2)).sum(axis=-2)) / 2


def eights(path: Vectors, least: float) -> tuple[int, int, int] | None:
    """Return the first frame, the last, and the count of a path's figures of eight in a row.

    A figure is at least `least` metres long. Each stroke along it joins two lobes that turn
    opposite ways.
    """
    found = []
    for values in path.T:
        turns = [0, *turning_points(values, least), len(path) - 1]
        spans = [_lobes(path, values, *turns[i : i + 4]) for i in range(len(turns) - 3)]
        start, stop = longest_run(np.array([bool(span) for span in spans]))
        if stop > start:
            found.append((spans[start][0], spans[stop - 1][1], (stop - start) // 2 + 1))
    return max(found, key=lambda each: each[2], default=None)


def _lobes(
    path: Vectors, values: Floats, before: int, start: int, end: int, after: int
) -> list[int]:
    """Return the first and last frame of the two lobes that a stroke joins, if it does."""
    middle = start + int(np.abs(values[start : end + 1] - values[[start, end]].mean()).argmin())
    away = length(path - path[middle])
    first = before + int(away[before : start + 1].argmin())
    last = end + int(away[end : after + 1].argmin())
    areas = []
    for lobe in (path[first : middle + 1] - path[middle], path[middle : last + 1] - path[middle]):
        areas.append(cross(lobe[:-1], lobe[1:]).sum(axis=0) / 2)
        closed = length(lobe[-1] - lobe[0]) < _OPEN * length(lobe).max()
        around = length(np.diff(lobe, axis=0)).sum()
        if not closed or 4 * np.pi * length(areas[-1]) < _PLUMP * around**2:
            return []
    return [first, last] if areas[0] @ areas[1] < 0 else []
