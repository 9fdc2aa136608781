"""Pulses: the small movements whose sum is all that a body does unasked.

A pulse eases some controls out to a value, holds them and eases them back. People move in just
such overlapping pieces. Each is a function of time alone, so any stretch can be sampled by itself,
and gives the same values as it does in a longer one.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor
from random import Random

import numpy as np

from ..motion.arrays import Floats, Indices
from ..motion.body.bones import SIDES
from ..motion.body.channels import CHANNELS

ACTORS_KEPT = 1024
"""For how many actors, or rigs, the little that each needs at every frame is kept."""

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


def columns(*joints: str) -> Indices:
    """Return the controls of some kinds of joint, on both sides."""
    return np.array([i for n, i in CONTROL.items() if n.split(".")[0].split("_")[-1] in joints])


def on_both_sides(name: str) -> Indices:
    """Return the left and the right control of a limb's channel, such as "elbow.flexion"."""
    return np.array([CONTROL[f"{side}_{name}"] for side in SIDES])


_LAGS = np.array(list(_LAG_SECONDS))
_LAGGING = np.array(
    [np.isin(range(len(CONTROL)), columns(*j)) for j in _LAG_SECONDS.values()], float
)
_NAMED = {name: [index] for name, index in CONTROL.items()} | {
    limb: on_both_sides(limb).tolist()
    for limb in (name.removeprefix("left_") for name in CONTROL if name.startswith("left_"))
}
LEADS = 1.0
"""The most seconds by which what is done at a moment begins before it."""
_LATEST = 0.7
"""How far into its slot a moment may come."""


def controls(named: Mapping[str, float]) -> Floats:
    """Return some values by name as (controls,). A limb's channel with no side is on both."""
    values = np.zeros(len(CONTROL))
    for name, value in named.items():
        for index in _NAMED[name]:
            values[index] = value
    return values


@dataclass(eq=False, slots=True)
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
    t = np.minimum(np.maximum(x, 0.0), 1.0)
    return t * t * t * (10 + t * (6 * t - 15))


def ramp(times: Floats, start: float, seconds: float) -> Floats | float:
    """As `ease` over some `seconds` from `start`, but one number if rising `times` miss them."""
    if times[-1] <= start:
        return 0.0
    return 1.0 if times[0] >= start + seconds else ease((times - start) / seconds)


def playing(pulses: Iterable[Pulse], times: Floats) -> list[Pulse]:
    """Return those that move anything at some rising `times`."""
    first, last = float(times[0]) - max(_LAG_SECONDS), float(times[-1]) - min(_LAG_SECONDS)
    return [p for p in pulses if p.start < last and p.end + p.fall > first]


def play(pulses: Iterable[Pulse], times: Floats) -> Floats:
    """Return the sum of some pulses at rising `times`: (frames, controls)."""
    if not (pulses := playing(pulses, times)):
        return np.zeros((len(times), len(CONTROL)))
    heights = np.array([pulse.values for pulse in pulses])
    # A pulse has one weight for each lag at which it moves anything.
    which, lag = (np.abs(heights) @ _LAGGING.T).nonzero()
    timing = np.array([(p.start, p.end, p.rise, p.fall) for p in pulses]).T[:, which, None]
    rising, falling = ease((times - (timing[:2] + _LAGS[lag, None])) / timing[2:])
    return (rising - falling).T @ (heights[which] * _LAGGING[lag])


def chances(
    seed: int, name: str, every: float, times: Floats, lasts: float, *, until_next: bool = False
) -> Iterator[tuple[float, Random]]:
    """Yield those of some uneven moments that can be felt at `times`, each with its own dice.

    They are about `every` seconds apart, and the same whatever stretch is asked for. What is done
    at one `lasts` so many seconds at the most: from then, or from the next if it goes `until_next`.
    """
    first = ceil((float(times[0]) - lasts) / every - _LATEST) - until_next
    last = floor((float(times[-1]) + LEADS) / every) + until_next
    for slot in range(first, last + 1):
        dice = Random(f"{seed} {name} {slot}")
        yield (slot + dice.uniform(0.0, _LATEST)) * every, dice


# NumPy promises that this generator's numbers never change.
_NOISE = np.random.RandomState(0).standard_normal(65_537)
_KNOTS = np.arange(4)[:, None]
_B_SPLINE = np.array([(1, 4, 1, 0), (-3, 0, 3, 0), (3, -6, 3, 0), (-1, 3, -3, 1)]) / 4
"""From four knots to the powers of a cubic, whose speed and acceleration are smooth too."""


def drift(seed: int, name: str, rates: Floats, times: Floats) -> Floats:
    """Return smooth noise of about unit size, at `rates` turns a second: (rates, frames)."""
    places = rates[:, None] * times + _origins(seed, name, len(rates))
    whole = np.floor(places)
    # Wrapping takes a step for each lap, so it is left only the last.
    knots = _NOISE.take(whole.astype(int).ravel() % len(_NOISE) + _KNOTS, mode="wrap")
    (a, b, c, d), t = (_B_SPLINE @ knots).reshape(4, *places.shape), places - whole
    return a + t * (b + t * (c + t * d))


@lru_cache(maxsize=3 * ACTORS_KEPT)
def _origins(seed: int, name: str, count: int) -> Floats:
    dice = Random(f"{seed} {name}")
    return np.array([[dice.uniform(0, len(_NOISE))] for _ in range(count)])
