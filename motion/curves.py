"""Values over time: flowing through keys, and choosing the few keys that a curve needs."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Indices, Mask, length
from .twins import twinned


@twinned
def smoothstep(x: Floats | float) -> Floats:
    """Rise from 0 at x <= 0 to 1 at x >= 1, starting and ending at rest."""
    t = np.minimum(np.maximum(x, 0.0), 1.0)
    return t * t * (3 - 2 * t)


@twinned
def rise(values: ArrayLike, band: tuple[float, float]) -> Floats:
    """Go smoothly from 0 to 1 as `values` go from a `band`'s first number to its second."""
    return smoothstep((np.asarray(values) - band[0]) / (band[1] - band[0]))


def interpolate(key_times: Floats, keys: Floats, times: Floats, *, loop: bool = False) -> Floats:
    """Flow through keys without overshoot, and hold outside them: (k,), (k, d), (n,) -> (n, d).

    This is the monotone cubic of Fritsch and Butland. It starts and ends at rest, unless `loop`
    joins the last key to the first.
    """
    return interpolate_all([(key_times, keys, loop)], times)[0]


def interpolate_all(curves: Sequence[tuple[Floats, Floats, bool]], times: Floats) -> Floats:
    """As `interpolate`, for one or more (key_times, keys, loop) in one pass: -> (curves, n, d)."""
    curves = [(at, keys, loop) if len(at) > 1 else _held(at, keys) for at, keys, loop in curves]
    firsts = list(accumulate((len(at) for at, _, _ in curves), initial=0))
    key_times = np.concatenate([at for at, _, _ in curves])
    keys = np.concatenate([keys for _, keys, _ in curves])
    return _flow(key_times, keys, firsts, [loop for _, _, loop in curves], times)


@twinned
def _flow(
    key_times: Floats, keys: Floats, firsts: list[int], loops: list[bool], times: Floats
) -> Floats:
    """Interpolate curves that lie end to end, each from one of `firsts` up to the next."""
    # The step from one curve to the next is level, so both are at rest there.
    spans = (key_times[1:] - key_times[:-1])[:, None]
    between = [first - 1 for first in firsts[1:-1]]
    spans[between] = 1
    secants = (keys[1:] - keys[:-1]) / spans
    secants[between] = 0.0
    slopes = np.zeros(keys.shape)
    slopes[1:-1] = _slope_between(spans[:-1], secants[:-1], spans[1:], secants[1:])
    i = np.empty((len(loops), len(times)), dtype=np.intp)
    for row, loop, (first, stop) in zip(i, loops, pairwise(firsts), strict=True):
        row[:] = key_times[first + 1 : stop - 1].searchsorted(times, side="right") + first
        if loop:
            into, out = (spans[stop - 2], secants[stop - 2]), (spans[first], secants[first])
            slopes[first] = slopes[stop - 1] = _slope_between(*into, *out)

    start, end = slopes[:-1], slopes[1:]
    turning = start + end - 2 * secants
    cubics = np.array([start, secants - start - turning, turning]) * spans
    linear, square, cube = cubics.take(i, axis=1)
    t = ((times - key_times.take(i))[..., None] / spans.take(i, axis=0)).clip(0.0, 1.0)
    return keys.take(i, axis=0) + t * (linear + t * (square + t * cube))


def _held(time: Floats, key: Floats) -> tuple[Floats, Floats, bool]:
    return np.array([time[0], time[0] + 1]), key.repeat(2, axis=0), False


def _slope_between(span_in: Floats, into: Floats, span_out: Floats, out: Floats) -> Floats:
    weight_in, weight_out = span_in + 2 * span_out, 2 * span_in + span_out
    product = into * out
    rising_or_falling = product > 0
    divisor = np.where(rising_or_falling, weight_in * out + weight_out * into, 1.0)
    return np.where(rising_or_falling, (weight_in + weight_out) * product / divisor, 0.0)


def thin(times: Floats, values: Floats, tolerance: float, *, loop: bool = False) -> Indices:
    """Choose frames whose `interpolate` stays within `tolerance` of all: (n,), (n, d) -> (k,)."""
    kept = np.zeros(len(times), dtype=bool)
    kept[[0, -1]] = True
    while True:
        keys = np.flatnonzero(kept)
        error = length(interpolate(times[keys], values[keys], times, loop=loop) - values)
        error[keys] = 0.0
        if error.max() <= tolerance:
            return keys
        # Add the worst frame between each pair of neighbouring keys.
        span = np.cumsum(kept) - 1
        worst = np.flatnonzero(
            (error > tolerance) & (error == np.maximum.reduceat(error, keys)[span])
        )
        kept[worst[np.unique(span[worst], return_index=True)[1]]] = True


@twinned
def smooth(values: Floats, frames: float) -> Floats:
    """Blur along the first axis with a bell whose standard deviation is `frames`. Ends hold."""
    reach = math.ceil(3 * frames)
    if reach == 0:
        return values
    steps = np.arange(-reach, reach + 1)
    bell = np.exp(steps * steps * (-0.5 / frames**2))
    around = _around(values, steps).reshape(len(steps), -1)
    return (bell / bell.sum()).dot(around).reshape(values.shape)


def smooth_path(path: Floats, frames: float) -> Floats:
    """As `smooth` for (n, d), but each end keeps its place and its pace, so a loop still closes."""
    # The path is mirrored through its ends. `np.pad` is slow, but can do that more than once.
    if (margin := int(3 * frames) + 1) >= len(path):
        extended = np.pad(path, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    else:
        before, after = path[margin:0:-1], path[-2 : -margin - 2 : -1]
        extended = np.concatenate([2 * path[0] - before, path, 2 * path[-1] - after])
    return smooth(extended, frames)[margin:-margin]


@twinned
def envelope(values: Floats, frames: float) -> Floats:
    """Return the lowest curve of soft hills, each `frames` to its foot, that covers (n,) values."""
    if not values.any():
        return np.zeros(len(values))
    steps = np.arange(-int(frames), int(frames) + 1)
    hill = smoothstep(1 - np.abs(steps) / max(frames, 1.0))
    return (_around(values, steps) * hill[:, None]).max(axis=0)


def _around(values: Floats, steps: Indices) -> Floats:
    """Return the values each number of `steps` later, with the ends held: -> (steps, n, ...)."""
    return values.take(steps[:, None] + np.arange(len(values)), axis=0, mode="clip")


def sudden(speeds: Floats, threshold: float) -> Mask:
    """Return which steps along the first axis are fast, with stillness just before and after."""
    padded = np.concatenate(
        [0 * speeds[:1], 0 * speeds[:1], speeds, 0 * speeds[:1], 0 * speeds[:1]]
    )
    before_2, before, after, after_2 = padded[:-4], padded[1:-3], padded[3:-1], padded[4:]
    # A jump between two keys lands in one step, or is shared by two.
    around = np.minimum(np.maximum(before, after_2), np.maximum(before_2, after))
    return (speeds > threshold) & (around < 0.2 * speeds)
