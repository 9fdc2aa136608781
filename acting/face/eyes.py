"""Blinks, and lids that follow the gaze."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import dist
from random import Random

import numpy as np

from ...motion.arrays import Floats
from ...motion.curves import smoothstep
from ..plan import Plan
from ..pulses import Pulse, chances, columns

_BLINK_SECONDS = 4.4
"""Between the blinks that have no cause. The others bring it to 17 a minute, and 25 in talk."""
_WITH_A_LOOK, _AFTER_A_PHRASE, _WITH_A_NEW_FOCUS, _TWICE = 0.15, 0.22, 0.8, 0.08
_LARGE_LOOK, _ELSEWHERE = 14.0, 1.0
"""Degrees; metres."""
_CLOSING, _SHUT, _OPENING = 0.08, 0.04, 0.17
_LID_DOWN, _LID_UP = 0.3, 0.35
"""How far the lids close, and widen, with eyes that look 20° down, or up."""
_LIDS_MOVE_TO = np.sin(np.radians(20.0))
_TURN, _BEND = columns("eyes").tolist()


def blinks(plan: Plan, pulses: Iterable[Pulse], times: Floats) -> Floats:
    """Return how far the eyes are shut by blinking, among the `pulses` of the body: (frames,)."""
    if not (starts := list(_blink_times(plan, pulses, times))):
        return np.zeros(len(times))
    # A heavy mood has heavy lids.
    timed = [(s, plan.tempers.at(s).mood.tempo ** -1.2) for s in starts]
    start, slow = np.array(timed).T[..., None]
    since = times - start
    opening = smoothstep(1 - (since - (_CLOSING + _SHUT * slow**2)) / (_OPENING * slow))
    return (smoothstep(since / _CLOSING) * opening * np.sqrt(opening)).max(axis=0)


def lids(down: Floats) -> tuple[Floats, Floats]:
    """Return how far the upper lids close, and widen, over eyes that look some radians `down`."""
    share = np.sin(down) / _LIDS_MOVE_TO
    return _LID_DOWN * share.clip(0.0, 1.0), _LID_UP * (-share).clip(0.0, 1.0)


def _blink_times(plan: Plan, pulses: Iterable[Pulse], times: Floats) -> Iterator[float]:
    for start, dice in chances(plan.seed, "blink", _BLINK_SECONDS, times, _BLINK_SECONDS / 2):
        yield (start := start + dice.uniform(0.0, 0.25 * _BLINK_SECONDS))
        if dice.random() < _TWICE:
            yield start + 0.4
    looks = (p for p in pulses if max(abs(p.values[_TURN]), abs(p.values[_BEND])) > _LARGE_LOOK)
    causes = [(time, _WITH_A_LOOK) for pulse in looks for time in (pulse.start, pulse.end)]
    causes += [(phrase.end, _AFTER_A_PHRASE) for phrase in plan.phrases_near(times)]
    # A focus that is only brought up to date, as when the player walks by, is no new one.
    causes += [
        (start, _WITH_A_NEW_FOCUS)
        for (_, _, old), (start, _, new) in pairwise(plan.foci.spans(times))
        if not (old.points and new.points) or dist(old.points[-1], new.points[0]) > _ELSEWHERE
    ]
    for time, chance in causes:
        is_near = times[0] - 1 < time < times[-1]
        if is_near and Random(f"{plan.seed} blink {time:.2f}").random() < chance:
            yield time
