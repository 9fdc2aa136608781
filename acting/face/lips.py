"""From timed phones to visemes that flow into each other.

Each phone pulls the mouth toward its shape, most while it sounds and less on either side, and the
mouth is the weighted mean (Cohen and Massaro's dominance). A phone that needs the lips to touch is
not averaged: it overrules the rest for at least one frame.
"""

from collections.abc import Iterable

import numpy as np

from ...motion.arrays import Floats
from ...motion.body.face import VISEMES
from ...motion.curves import rise
from ..talk.phones import Phone

_LEAD = 0.025
"""The seconds by which a shape is whole before its sound."""
_DOMINANCE = {"DD": 0.35, "nn": 0.3, "kk": 0.25, "RR": 0.7, "SS": 1.2, "CH": 1.3, "TH": 0.9}
"""Against a vowel's 1. Sounds that the tongue makes leave the lips to their neighbours."""
_AT_REST = 0.05
"""The dominance of silence, which shuts the mouth in a pause."""
_BEFORE, _ROUNDING, _AFTER = 0.05, 0.07, 0.04
"""The seconds over which a phone's pull grows, more for rounded lips, and dies away."""
_TEETH, _LIPS = VISEMES.index("viseme_FF"), VISEMES.index("viseme_PP")
"""The two that touch. They have no dominance."""
_CLOSING, _SHORTEST_TOUCH, _PARTING = 0.07, 0.05, 0.06
_FELT = 0.3
_AROUND = np.array([[-_FELT], [_FELT]])
_OF_VISEME = {
    name: (
        row,
        0.0 if row in (_TEETH, _LIPS) else _DOMINANCE.get(name, 1.0),
        _ROUNDING if name in ("O", "U") else _BEFORE,
    )
    for row, name in enumerate(viseme.removeprefix("viseme_") for viseme in VISEMES)
}


def visemes(phones: Iterable[Phone], times: Floats) -> Floats:
    """Return the mouth at rising `times`: (`VISEMES`, frames). They sum to 1 at the most."""
    first, last = float(times[0]) - _FELT, float(times[-1]) + _FELT
    rows = [
        (*_OF_VISEME[p.viseme], p.start, p.end, p.strength)
        for p in phones
        if p.start < last and p.end > first
    ]
    mouth, times = np.zeros((len(VISEMES), len(times))), times + _LEAD
    if not rows:
        return mouth
    # One column for each frame that each phone is felt in, so the cost grows only with the length.
    table = np.array(rows).T
    begins, stops = times.searchsorted(table[3:5] + _AROUND)
    counts = stops - begins
    frame = np.arange(counts.sum()) + (stops - counts.cumsum()).repeat(counts)
    row, dominance, before, start, end, strength = table.repeat(counts, axis=1)
    cell, since, seconds = row.astype(int) * len(times) + frame, times[frame] - start, end - start

    away = np.maximum(np.maximum(-since / before, (since - seconds) / _AFTER), 0.0)
    # A long phone is no stronger than a short one at its edges, but one that is very short is.
    pull = np.minimum(seconds / 0.06, 1.0) * dominance * np.exp(-away * away)
    mouth += np.bincount(cell, pull * strength, mouth.size).reshape(mouth.shape)
    mouth /= _AT_REST + np.bincount(frame, pull, len(times))

    touches = dominance == 0
    np.maximum.at(mouth.ravel(), cell[touches], _touch(since[touches], seconds[touches]))
    teeth, lips = mouth[_TEETH].copy(), mouth[_LIPS].copy()
    mouth *= (1 - teeth) * (1 - lips)
    mouth[_TEETH], mouth[_LIPS] = teeth * (1 - lips), lips
    return mouth


def _touch(since: Floats, seconds: Floats) -> Floats:
    """Return how far the lips touch, at some seconds `since` a phone of some `seconds` began."""
    parts = np.maximum(seconds - 0.015, _SHORTEST_TOUCH)
    return rise(since, (-_CLOSING, 0.0)) * rise(since - parts, (_PARTING, 0.0))
