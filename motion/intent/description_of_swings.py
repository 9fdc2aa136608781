"""How a hand, a foot or a prop's tip swings to and fro. Its own describer makes the sentence."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Mask, Vectors, length
from .measures import Measures
from .remark import MARKED, Remark, bouts, times_in_words
from .swinging import Swings
from .whereabouts import nearest_way

LEAST_STROKE, USUAL_SWING = 0.04, 0.2
"""Metres."""
_LEAST_QUICK_STROKE, _QUICK_SECONDS = 0.015, 0.3
"""A smaller stroke counts if it is this quick, and one of many."""
_BRISK_SECONDS = 0.6
_SWINGS = ("sideways", "up and down", "forward and back")
_ASTRAY = 0.4
"""A turn that is this share of a stroke from the last at that end has not come back to it."""


def swings_of(body: Measures, part: str, untold: Mask) -> Iterator[tuple[Remark, str, float]]:
    """Yield each bout in which a part swings: a remark with no text, how it swings, and how far."""
    path, untold = body.swing(part), untold.copy()
    found = [
        (_trimmed(path, bout), way)
        for values, way in zip(path.T, _SWINGS, strict=True)
        for bout in _bouts(path, values, body.clip.fps)
    ]
    for (turns, ends, width), way in sorted(found, key=lambda b: -len(b[0].turns) * b[0].width):
        stride = np.median(length(np.diff(path[turns], axis=0)))
        drifts = path[turns[2:]] - path[turns[:-2]]
        comes_back = np.median(length(drifts)) < (0.6 if len(turns) > 3 else _ASTRAY) * stride
        # Strokes that go steadily on, as in writing, never come back.
        zigzags = len(ends) > 2 and length(drifts.mean(axis=0)) > 0.8 * length(drifts).mean()
        during = slice(turns[0], turns[-1] + 1)
        # Going somewhere and coming back after a while is a hold, and no swing.
        brisk = len(ends) > 1 or np.diff(turns).max() < _BRISK_SECONDS * body.clip.fps
        # What stays put while the hips move only seems to swing.
        moves = np.median(length(np.diff(body.point(part)[turns], axis=0))) > 0.5 * stride
        swings = brisk and (comes_back or zigzags) and moves and width > 0.5 * stride
        if swings and untold[during].mean() > 0.6:
            untold[during] = False
            size = np.clip(width / USUAL_SWING, 0.8, 1.5)
            remark = Remark(int(turns[0]), int(turns[-1]), "", MARKED, size, len(ends))
            onward = "" if comes_back else f" in a zigzag going {nearest_way(drifts.mean(axis=0))}"
            yield remark, f"{way} {times_in_words(len(ends))}{onward}", width


def _trimmed(path: Vectors, bout: Swings) -> Swings:
    """Return a long bout without the turns that a part makes on its way there and back."""
    if len(bout.turns) < 7:
        return bout
    points = path[bout.turns]
    drifts, stride = length(points[2:] - points[:-2]), np.median(length(np.diff(points, axis=0)))
    steady = np.flatnonzero(drifts < np.median(drifts) + _ASTRAY / 2 * stride)
    turns = bout.turns[steady[0] : steady[-1] + 3]
    return bout._replace(turns=turns, ends=bout.ends[(len(bout.turns) - len(turns)) // 2 :])


def _bouts(path: Vectors, values: Floats, fps: float) -> Iterator[Swings]:
    yield from (bout for bout in bouts(path, values, LEAST_STROKE, fps) if len(bout.turns) > 2)
    for bout in bouts(path, values, _LEAST_QUICK_STROKE, fps):
        small = bout.width < 1.5 * LEAST_STROKE and len(bout.ends) > 2
        if small and 1 < np.median(np.diff(bout.turns)) < _QUICK_SECONDS * fps:
            yield bout
