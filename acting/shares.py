"""How much room the plan's acts leave for other layers, from 0 to 1 in each frame."""

from collections.abc import Callable, Iterable

import numpy as np

from ..motion.arrays import Floats
from ..motion.clip import frame_at
from .acts import Act, Stance
from .postures import Posture
from .pulses import ramp

_EARLY, _YIELDS, _RETURNS = frame_at(0.2), frame_at(0.55), frame_at(1.1)
"""What gives way to an act starts to a little before it, and is slower to come back."""


def during(
    acts: Iterable[Act], frames: Floats, early: float = _EARLY, over: int = _YIELDS
) -> Floats:
    """Return how far any of some acts is under way. It comes `over` some frames, from `early`."""
    idle = np.ones(len(frames))
    for act in acts:
        going = ramp(frames, act.end + early - over, over)
        idle *= 1 - ramp(frames, act.start - early, over) * (1 - going)
    return 1 - idle


def standing_still(stances: list[Stance], frames: Floats) -> Floats:
    """Return how far the body stands, with nothing else for its legs to do."""
    return _share(stances, frames, [Posture.STANDING], lambda _: True)


def on_foot(stances: list[Stance], frames: Floats) -> Floats:
    """Return how far the body stands, whatever it does meanwhile."""
    return _share(stances, frames, [Posture.STANDING], lambda _: False)


def sitting_still(stances: list[Stance], frames: Floats) -> Floats:
    return _share(stances, frames, [Posture.SEATED], lambda _: True)


def upright(stances: list[Stance], frames: Floats) -> Floats:
    """Return how far the trunk is free: it does not lie, and no move but a walk is under way."""
    postures = set(Posture) - {Posture.LYING}
    return _share(stances, frames, postures, lambda act: act.needs_whole_body)


def feet_flat(stances: list[Stance], frames: Floats) -> Floats:
    """Return how far the body stands or sits, whatever it does meanwhile."""
    return _share(stances, frames, [Posture.STANDING, Posture.SEATED], lambda _: False)


def _share(
    stances: list[Stance],
    frames: Floats,
    postures: Iterable[Posture],
    breaks: Callable[[Act], bool],
) -> Floats:
    """Return how far the body is in one of some postures, and in no act that `breaks` it."""
    share = before = float(Posture.STANDING in postures)
    for stance in stances:
        after = float(stance.posture in postures)
        if stance.act is None:
            share += after - before
        elif breaks(stance.act):
            share -= before * ramp(frames, stance.start - _EARLY, _YIELDS)
            share += after * ramp(frames, stance.end - _EARLY, _RETURNS)
        elif after != before:
            share += (after - before) * ramp(frames, stance.start, stance.end - stance.start)
        before = after
    return (np.zeros(len(frames)) + share).clip(0.0, 1.0)
