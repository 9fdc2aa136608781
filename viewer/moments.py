"""Choosing the few moments that tell a clip's story."""

from collections.abc import Sequence

import numpy as np

from ..motion.arrays import Floats, Mask, Vectors, length
from ..motion.body.bones import BODY_BONES
from ..motion.body.flesh import FINGERTIPS, PLACES
from ..motion.body.kinematics import forward_kinematics
from ..motion.clip import Clip

_MOST_SAMPLES = 1200
_NOTICEABLE = 0.004
"""Metres. Motion smaller than this does not decide a moment."""
_ALIKE = 0.03
"""Metres. A last pose this near to the first is not worth a picture of its own."""
_PAUSE, _STROKE = 0.07, 0.3
"""Seconds either way: a key pose is the slowest within the first, and slow within the second."""
_SLIGHT = 0.12
"""A key pose gives way to an in-between if it shows less than this share of what that would."""


def telling_times(clip: Clip, count: int, wanted: Sequence[float] = ()) -> Floats:
    """Return `count` rising times, in seconds, that show the motion.

    Up to half of them are the first of `wanted`. Then come the start, the end if it differs, and
    the key poses, at which the body holds or reverses and which evenly spaced times can miss
    altogether. In-betweens fill what room is left.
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
    chosen = set(exact)
    # With very few pictures, the action matters more than the rest on either side of it.
    if count - len(chosen) >= 2:
        chosen.add(0)
    if count - len(chosen) >= 2 and length(points[-1] - points[0]).max() > _ALIKE:
        chosen.add(steps)
    keys = _key_poses(points, steps / clip.duration)
    while len(chosen) < count:
        chosen.add(_most_telling(times, points, keys, sorted(chosen)))
    return times[sorted(chosen)]


def _landmarks(clip: Clip, times: Floats) -> Vectors:
    """Return the joints, with points that show a nod or a turn of the hand: (times, points, 3)."""
    world = forward_kinematics(clip.rig, *clip.sample(times))
    tips = [PLACES["nose"], PLACES["top_of_head"], *FINGERTIPS.values()]
    paths = np.stack([tip.path(clip.rig, world) for tip in tips], axis=1)
    points = np.concatenate([world.positions[:, :BODY_BONES], paths], axis=1)
    # The camera follows the hips over the floor, so travel alone changes little in a picture.
    return points - 0.9 * world.positions[:, :1] * (1, 0, 1)


def _key_poses(points: Vectors, rate: float) -> Mask:
    """Return the samples, taken `rate` a second, at which the body holds or reverses: (times,)."""
    speed = length(np.gradient(points, axis=0)).sum(axis=1)

    def around(seconds: float) -> Floats:
        reach = int(np.clip(seconds * rate, 1, len(speed)))
        return np.lib.stride_tricks.sliding_window_view(np.pad(speed, reach, "edge"), 2 * reach + 1)

    return (speed <= around(_PAUSE).min(axis=1)) & (speed <= 0.6 * around(_STROKE).max(axis=1))


def _most_telling(times: Floats, points: Vectors, keys: Mask, chosen: list[int]) -> int:
    """Return the key pose least like its chosen neighbours, or else the least expected sample."""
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
    surprise = np.minimum(novelty, from_expected)
    if (novelty * keys).max() > max(_NOTICEABLE, _SLIGHT * surprise.max()):
        return int((novelty * keys).argmax())
    if surprise.max() > _NOTICEABLE:
        return int(surprise.argmax())
    gaps = np.abs(np.arange(len(times))[:, None] - chosen).min(axis=1, initial=len(times))
    return int(gaps.argmax())
