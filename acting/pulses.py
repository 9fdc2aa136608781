"""Pulses: the small movements whose sum is all that a body does unasked.

A pulse eases some controls out to a value, holds them and eases them back. People move in just
such overlapping pieces. Each is a function of time alone, so any stretch can be sampled by itself,
and gives the same values as it does in a longer one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import floor
from random import Random

import numpy as np

from ..motion.arrays import Floats
from ..motion.body.channels import CHANNELS
from ..motion.library.bearings import channel_values

_NOT_CHANNELS = ("left_arm.cover", "right_arm.cover", "eyes.turn", "eyes.bend")
CONTROL = {name: index for index, name in enumerate([*CHANNELS, *_NOT_CHANNELS])}
"""The anatomical channels; how far talk has each arm to itself; and the degrees by which the
eyes are off their target."""

_LAG_SECONDS = {
    -0.05: ("pelvis", "spine", "root", "knee", "clavicle"),
    0.0: ("shoulder", "elbow", "arm", "hip", "ankle", "head", "eyes"),
    0.05: ("wrist",),
    0.09: ("thumb", "index", "fingers"),
}
"""A movement starts in the trunk, and reaches the fingers last."""


def columns(*joints: str) -> list[int]:
    """Return the controls of some kinds of joint, on both sides."""
    return [i for name, i in CONTROL.items() if name.split(".")[0].split("_")[-1] in joints]


_LAGGING = {lag: columns(*joints) for lag, joints in _LAG_SECONDS.items()}


def controls(named: Mapping[str, float]) -> Floats:
    """Return some values by name as (controls,). A limb's channel with no side is on both."""
    channels = channel_values({k: v for k, v in named.items() if k not in _NOT_CHANNELS})
    return np.append(channels, [named.get(name, 0.0) for name in _NOT_CHANNELS])


@dataclass(frozen=True, eq=False)
class Pulse:
    """It rises from `start` for `rise` seconds, and falls from `end` for `fall` seconds."""

    values: Floats
    start: float
    rise: float
    end: float
    fall: float


def flick(values: Floats, peak: float, rise: float, fall: float) -> Pulse:
    """Return a pulse that is not held, such as a nod."""
    return Pulse(values, peak - rise, rise, peak, fall)


def ease(x: Floats) -> Floats:
    """Rise from 0 at x <= 0 to 1 at x >= 1 with the least jerk, as a reaching hand does."""
    t = np.clip(x, 0.0, 1.0)
    return t * t * t * (10 + t * (6 * t - 15))


def play(pulses: Sequence[Pulse], times: Floats) -> Floats:
    """Return the sum of some pulses at rising `times`: (frames, controls)."""
    values = np.zeros((len(times), len(CONTROL)))
    first, last = times[0] - max(_LAG_SECONDS), times[-1] - min(_LAG_SECONDS)
    if playing := [p for p in pulses if p.start < last and p.end + p.fall > first]:
        start, rise, end, fall = np.array([(p.start, p.rise, p.end, p.fall) for p in playing]).T
        heights = np.array([pulse.values for pulse in playing])
        for lag, own in _LAGGING.items():
            used = heights[:, own].any(axis=1)
            late = times[:, None] - lag
            weights = ease((late - start[used]) / rise[used]) - ease(
                (late - end[used]) / fall[used]
            )
            values[:, own] = weights @ heights[used][:, own]
    return values


def chances(seed: int, name: str, every: float, times: Floats) -> Iterator[tuple[float, Random]]:
    """Yield uneven moments, about `every` seconds apart, each with dice of its own.

    They reach two past each end of `times`, and are the same whatever stretch is asked for.
    """
    for slot in range(floor(times[0] / every) - 2, floor(times[-1] / every) + 3):
        dice = Random(f"{seed} {name} {slot}")
        yield (slot + dice.uniform(0.0, 0.7)) * every, dice


# NumPy promises that this generator's numbers never change.
_NOISE = np.random.RandomState(0).standard_normal(65_537)


def drift(seed: int, name: str, rates: Floats, times: Floats) -> Floats:
    """Return smooth noise of about unit size, at `rates` turns a second: (frames, rates)."""
    dice = Random(f"{seed} {name}")
    origins = np.array([dice.uniform(0, len(_NOISE)) for _ in rates])
    whole, t = np.divmod(times[:, None] * rates + origins, 1.0)
    a, b, c, d = (_NOISE.take(whole.astype(int) + step, mode="wrap") for step in range(4))
    # A cubic B-spline, so that speed and acceleration are smooth too.
    return (
        a + 4 * b + c + t * (3 * (c - a) + t * (3 * (a + c) - 6 * b + t * (d - a + 3 * (b - c))))
    ) / 4
