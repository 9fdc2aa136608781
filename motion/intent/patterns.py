"""Repetition in a signal: strokes, meetings and circles."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats, Vectors, length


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


def strokes(path: Floats, values: Floats, least: float) -> list[int]:
    """As `turning_points` of a path's (frames, n) `values`, without the way in and the way out.

    Those are the strokes at either end that are far longer than the rest, or go somewhere else.
    """
    turns = turning_points(values, least)
    if len(turns) < 4:
        return turns
    widths, strides = np.abs(np.diff(values[turns])), length(np.diff(path[turns], axis=0))
    elsewhere = strides / widths > 1.2 * np.quantile(strides / widths, 0.4)
    own = np.flatnonzero(~elsewhere & (strides < 2 * np.median(strides)))
    return turns[own[0] : own[-1] + 2] if len(own) else turns


def main_axis(path: Vectors) -> Floats:
    """Return a path's position along the line that most of its movement follows: (frames,)."""
    steps = np.diff(path, axis=0)
    return path @ np.linalg.eigh(steps.T @ steps)[1][:, -1]


def meetings(distance: Floats, within: float, apart: float = 0.05) -> list[int]:
    """Return the frames at which a distance dips under `within`, having been `apart` more."""
    turns = turning_points(distance, apart)
    return [now for before, now in pairwise(turns) if distance[now] < min(within, distance[before])]


def laps(path: Vectors, width: float) -> Floats:
    """Return the most turns one way round that a path has made by each frame: (frames,).

    Only a loop at least `width` across at its narrowest counts; to and fro along an arc is none.
    """
    found = [_winding(path, width)]
    # A long way in would pull the middle out of a small circle, so also try without it.
    for values in path.T:
        turns = strokes(path, values, width / 2)
        if len(turns) > 2:
            margin = (turns[2] - turns[0]) // 4
            start, stop = max(turns[0] - margin, 0), min(turns[-1] + margin + 1, len(path))
            found.append(
                np.pad(_winding(path[start:stop], width), (start, len(path) - stop), "edge")
            )
    return max(found, key=lambda made: made[-1])


def _winding(path: Vectors, width: float) -> Floats:
    steps = np.diff(path, axis=0)
    pace = length(steps)
    if pace.sum() < 1e-6:
        return np.zeros(len(path))
    # The middle of the path by distance, not by time, so that a pause does not pull it aside.
    centred = path - pace @ (path[1:] + path[:-1]) / (2 * pace.sum())
    weighted = centred[1:] * np.sqrt(pace)[:, None]
    flat = centred @ np.linalg.eigh(weighted.T @ weighted)[1][:, -2:]
    wide = length(flat) > width / 4
    turned = np.diff(np.unwrap(np.arctan2(flat[:, 0], flat[:, 1]))) * (wide[1:] & wide[:-1])
    turned = np.concatenate([[0.0], np.cumsum(turned)]) / (2 * np.pi)
    if np.ptp(flat, axis=0).min() < width:
        return np.zeros(len(path))
    return np.maximum.accumulate(turned) - np.minimum.accumulate(turned)
