"""Choosing the few moments that tell a clip's story."""

from collections.abc import Sequence

import numpy as np

from ..motion.arrays import FLAT, UP, Floats, Mask, Vectors, length, runs
from ..motion.body.bones import BODY_BONES
from ..motion.body.flesh import FINGERTIPS, PLACES
from ..motion.body.hands import measure_hands
from ..motion.body.kinematics import forward_kinematics
from ..motion.clip import Clip

_MOST_SAMPLES = 1200
_NOTICEABLE = 0.004
"""Metres. Motion smaller than this does not decide a moment."""
_ALIKE, _RESTING = 0.03, 0.08
"""Metres. A held pose this near to another, or an end that near, is not worth its own picture."""
_PAUSE, _STROKE = 0.07, 0.3
"""Seconds either way: a key pose is the slowest within the first, and slow within the second."""
_HOLD, _STILL = 0.1, 0.05
"""A pose is held if, for these seconds either way, nothing moves at these metres a second."""
_FINGER = 0.12
"""The metres that a finger counts for, from relaxed to straight or to closed."""
_SLIGHT = 0.12
"""A key pose gives way to an in-between if it shows less than this share of what that would."""


def telling_times(clip: Clip, count: int, wanted: Sequence[float] = ()) -> Floats:
    """Return `count` rising times, in seconds, that show the motion.

    Up to half of them are the first of `wanted`. Then come the end if it differs, the poses that
    are held, the start, and the extremes at which the body reverses, which evenly spaced times can
    miss altogether. In-betweens fill what room is left.
    """
    steps = clip.frames - 1
    steps = min(steps * -(-8 * count // steps), _MOST_SAMPLES)
    times = np.linspace(0.0, clip.duration, steps + 1)

    exact: dict[int, float] = {}
    for time in np.clip(np.nan_to_num(wanted), 0.0, clip.duration).tolist():
        if len(exact) < (count + 1) // 2:
            exact.setdefault(round(time / clip.duration * steps), time)
    times[list(exact)] = list(exact.values())

    points = _landmarks(clip, times)
    speed = length(np.gradient(points, axis=0)) * steps / clip.duration
    keys = _key_poses(speed.sum(axis=1), steps / clip.duration)
    held = _held_poses(clip, times, speed)
    chosen = set(exact)
    # A path is shown by its trail, which is whole only at its end, whatever the pose there.
    for end in [goal.end for goal in clip.goals if goal.path][: (count - len(chosen)) // 2]:
        chosen.add(int(np.abs(times - end).argmin()))
    # An end that differs from the start is the result, which no pause on the way may crowd out.
    if count > max(len(chosen), 2) and _differs(points, steps, [0, *sorted(chosen)[-1:]]):
        chosen.add(steps)
    while len(chosen) < count:
        novelty = _novelty(times, points, sorted(chosen))[0] * held
        if novelty.max() < _ALIKE:
            break
        chosen.add(int(novelty.argmax()))
    # With very few pictures, the action matters more than the rest on either side of it.
    if count > max(len(chosen), 1) and _differs(points, 0, sorted(chosen)[:1]):
        chosen.add(0)
    while len(chosen) < count:
        chosen.add(_most_telling(times, points, keys, sorted(chosen)))
    return times[sorted(chosen)]


def _landmarks(clip: Clip, times: Floats) -> Vectors:
    """Return the joints, with points that show a nod, a turned hand or a finger: (times, n, 3)."""
    rotations, root = clip.sample(times)
    world = forward_kinematics(clip.rig, rotations, root)
    tips = [PLACES["nose"], PLACES["top_of_head"], *FINGERTIPS.values()]
    paths = np.stack([tip.path(clip.rig, world) for tip in tips], axis=1)
    points = np.concatenate([world.positions[:, :BODY_BONES], paths], axis=1)
    # The camera follows the hips over the floor, so travel alone changes little in a picture.
    points = (points - 0.9 * world.positions[:, :1] * FLAT) / clip.rig.scale
    return np.concatenate([points, _FINGER * measure_hands(rotations)[..., None] * UP], axis=1)


def _differs(points: Vectors, sample: int, others: list[int]) -> bool:
    return bool((length(points[others] - points[sample]).max(axis=1) > _RESTING).all())


def _around(values: Floats, samples: float) -> Floats:
    """Return the values within some samples of each: (n,) -> (n, window)."""
    reach = int(np.clip(samples, 1, len(values)))
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)


def _key_poses(speed: Floats, rate: float) -> Mask:
    """Return the samples, taken `rate` a second, at which the body holds or reverses: (times,)."""
    slowest = speed <= _around(speed, _PAUSE * rate).min(axis=1)
    return slowest & (speed <= 0.6 * _around(speed, _STROKE * rate).max(axis=1))


def _held_poses(clip: Clip, times: Floats, speed: Floats) -> Mask:
    """Return one sample for each pause, goal and support, from `speed` (times, points)."""
    still = _around(speed.max(axis=1), _HOLD / times[1]).max(axis=1) < _STILL
    goals = [goal for goal in clip.goals if not goal.path]
    spans = [np.searchsorted(times, (s.start - 1e-6, s.end)) for s in (*goals, *clip.supports)]
    held, total = np.zeros(len(times), dtype=bool), speed.sum(axis=1)
    for first, stop in (*runs(still), *spans):
        first = min(first, len(times) - 1)
        within = total[first : max(stop, first + 1)]
        calm = np.flatnonzero(within <= within.min() + _STILL)
        held[first + calm[len(calm) // 2]] = True
    return held


def _novelty(times: Floats, points: Vectors, chosen: list[int]) -> tuple[Floats, Floats]:
    """Return the metres from each sample to its chosen neighbours, and to the way between them."""
    known = np.unique([0, *chosen, len(times) - 1])
    place = np.interp(times, times[known], np.arange(len(known)))
    span = np.minimum(place.astype(int), len(known) - 2)
    before, after = points[known[span]], points[known[span + 1]]
    expected = before + (place - span)[:, None, None] * (after - before)
    from_before, from_after, from_expected = (
        length(points - other).max(axis=1) for other in (before, after, expected)
    )
    # A pose that repeats a neighbour tells nothing new, however late or early it comes.
    novelty = np.minimum(from_before, from_after)
    return novelty, np.minimum(novelty, from_expected)


def _most_telling(times: Floats, points: Vectors, keys: Mask, chosen: list[int]) -> int:
    """Return the key pose least like its chosen neighbours, or else the least expected sample."""
    novelty, surprise = _novelty(times, points, chosen)
    if (novelty * keys).max() > max(_NOTICEABLE, _SLIGHT * surprise.max()):
        return int((novelty * keys).argmax())
    if surprise.max() > _NOTICEABLE:
        return int(surprise.argmax())
    gaps = np.abs(np.arange(len(times))[:, None] - chosen).min(axis=1, initial=len(times))
    return int(gaps.argmax())
