"""Sampling curves whose keys fall at any times, as glTF and Unity store them."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, Indices
from ..clip import FPS
from ..rigs.limits import MAX_FPS, require_short

_RATES = (30.0, 24.0, 25.0, 60.0, 50.0, 120.0)


def frame_grid(
    key_times: Iterable[Floats], nodes: int, rate: float | None = None, start: float = np.inf
) -> Floats:
    """Return even times at the rate that the keys were made at.

    They run to the last key from the first, or from `start` if that is earlier.
    """
    times = np.unique(np.concatenate([*key_times, []]))
    if not len(times):
        return np.zeros(1)
    start, end = min(start, float(times[0])), float(times[-1])
    if end - start < 1e-4:
        return times[:1]
    frames = np.rint((end - start) * min(rate or _rate_of(times - times[0]), MAX_FPS)) + 1
    require_short(end - start, frames, nodes)
    return np.linspace(start, end, max(2, int(frames)))


def _rate_of(times: Floats) -> float:
    steps = np.diff(times)
    steps = steps[steps > 1e-4]
    own = len(steps) / max(float(times[-1]), 1e-4)
    if len(steps) > 2 and own >= 10 and np.ptp(steps) < 0.1 / own:
        return own
    on_frames = (r for r in _RATES if np.abs(times * r - np.rint(times * r)).max() < 0.02)
    return next(on_frames, FPS if own <= FPS else 2 * FPS)


def locate(key_times: Floats, times: Floats) -> tuple[Indices, Floats, Floats]:
    """Return each time's key before, how far on it is (0..1), and the seconds to the next key.

    There must be two keys or more. A time within rounding of a key counts as on it.
    """
    slack = 1e-5 + 2e-7 * abs(float(key_times[-1]))
    before = np.searchsorted(key_times[1:-1], times + slack, side="right")
    span = np.maximum(key_times[before + 1] - key_times[before], 1e-9)
    amount = np.clip((times - key_times[before]) / span, 0.0, 1.0)
    return before, np.where(times + slack >= key_times[-1], 1.0, amount), span


def hermite(key_times: Floats, keys: Floats, into: Floats, out: Floats, times: Floats) -> Floats:
    """Follow cubics through (k, d) keys, whose slopes `into` and `out` of each are per second."""
    before, amount, span = locate(key_times, times)
    t, span = amount[:, None], span[:, None]
    start, end = keys[before], keys[before + 1]
    slopes = out[before] * (1 - t) - into[before + 1] * t
    return start + (end - start) * t * t * (3 - 2 * t) + span * t * (1 - t) * slopes
