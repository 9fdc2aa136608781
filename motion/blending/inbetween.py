"""The likeliest path through a gap, given the last few frames before it and the first few after.

A cubic through both ends' velocities trusts those velocities for ever, so it overshoots in a long
gap and magnifies any jitter. Here each angle is a Gaussian process instead, whose velocity and
acceleration are forgotten over a fraction of a second. How fast, and how much of the signal is
jitter, differs from angle to angle, so several guesses are weighed by how well they explain it.
"""

import numpy as np

from ..arrays import Floats

_MEMORIES = (0.1, 0.15, 0.45)
"""Seconds over which a joint keeps to its course. With the next two, chosen on motion capture."""
_JITTERS = (1e-4, 2e-3, 4e-2)
"""The variance of jitter, as a share of that of a movement whose memory is `_USUAL_MEMORY`."""
_TRUST = 0.6
"""The power to which each guess's likelihood is raised. At 1 a few frames would decide too much."""
_USUAL_MEMORY, _JITTER_SECONDS = 0.15, 0.05


def inbetween(known_times: Floats, known: Floats, times: Floats) -> Floats:
    """Pass through known values: (k,), (k, ...), (n,) -> (n, ...). Times are seconds."""
    count = len(known_times)
    # Only the steps between values are modelled, so that no pose is likelier than another.
    stepping = np.diff(np.eye(count), axis=0)
    covariances = _covariances(known_times, np.concatenate([known_times, times]))
    among, toward = covariances[..., :count], covariances[..., count:]
    among_steps = stepping @ among @ stepping.T
    steps = np.diff(known, axis=0).reshape(count - 1, -1)
    weights = np.linalg.solve(among_steps, steps[None])
    paths = (stepping @ (toward - among[..., :1])).swapaxes(1, 2) @ weights

    # The size of the movement is unknown too, and is integrated out.
    size = np.maximum((steps * weights).sum(axis=1), 1e-18)
    fit = -((count - 1) * np.log(size) + np.linalg.slogdet(among_steps)[1][:, None]) / 2
    shares = np.exp(_TRUST * (fit - fit.max(axis=0)))
    path = np.einsum("gc,gnc->nc", shares / shares.sum(axis=0), paths)
    return known[0] + path.reshape(len(times), *known.shape[1:])


def _covariances(rows: Floats, columns: Floats) -> Floats:
    """Return each guess's covariance, Matérn 5/2 plus jitter: (guesses, rows, columns)."""
    apart = np.abs(rows[:, None] - columns)
    # Without a memory as long as the gap, a slow move would rest half way.
    memories = np.array([*_MEMORIES[:-1], max(_MEMORIES[-1], np.ptp(rows) / 3)])[
        :, None, None, None
    ]
    x = apart / memories
    jitter = np.array(_JITTERS)[:, None, None] * (_USUAL_MEMORY / memories) ** 3
    both = (1 + x + x * x / 3) * np.exp(-x) + jitter * np.exp(-apart / _JITTER_SECONDS)
    return both.reshape(-1, *apart.shape)
