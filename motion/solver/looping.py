"""Solving a loop as a loop, so that the solver leaves no seam where the keys have none."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT
from ..body.bones import BODY_BONES
from ..clip import Clip, Poses
from ..clip.draft import Draft

_CLOSED = np.radians(2.0)
_LEAD_SECONDS = 1.2
"""As far as the effect of any pass reaches in time."""


def is_closed(clip: Clip) -> bool:
    """Say whether a clip ends in the pose in which it starts."""
    first, last = clip.rotations[[0, -1], :BODY_BONES]
    return bool(rot.angle_between(first, last).max() < _CLOSED)


def round_the_loop(solve: Callable[[Clip], Clip], clip: Clip) -> Clip:
    """Return what a pass makes of a clip. If it opens a loop, it is run between other laps."""
    solved = solve(clip)
    if not (clip.loop and is_closed(clip)) or is_closed(solved):
        return solved
    laps = _laps(clip)
    middle = _middle(solve(_tiled(clip, laps)), clip, laps)
    return replace(middle, goals=solved.goals, props=solved.props, supports=solved.supports)


def stand_round_the_loop(stand: Callable[[Draft], Clip], draft: Draft) -> Clip:
    """As `round_the_loop`, for the passes that stand a draft on the floor."""
    solved, clip = stand(draft), draft.pose
    if not (clip.loop and is_closed(clip)) or is_closed(solved) or draft.steps:
        return solved
    laps = _laps(clip)
    axes = {
        name: np.concatenate(
            [
                *(v[:-1] + n * (v[-1] - v[0]) for n in range(-laps, laps + 1)),
                v[-1:] + laps * (v[-1] - v[0]),
            ]
        )
        for name, v in draft.given.items()
    }
    middle = _middle(stand(replace(draft, pose=_tiled(clip, laps), **axes)), solved, laps)
    return replace(middle, root=middle.root + (solved.root[0] - middle.root[0]) * FLAT)


def _laps(clip: Clip) -> int:
    """Return how many laps go on either side."""
    return min(ceil(_LEAD_SECONDS / clip.duration), 8)


def _tiled(clip: Clip, laps: int) -> Clip:
    gain, numbers = (clip.root[-1] - clip.root[0]) * FLAT, range(-laps, laps + 1)
    each = [replace(clip.poses, root=clip.root + lap * gain) for lap in numbers]
    poses = Poses.join([*(lap[:-1] for lap in each), each[-1][-1:]])
    spans = (
        span.delayed((lap + laps) * clip.duration).moved(rot.IDENTITY, lap * gain)
        for lap in numbers
        for span in clip.spans
    )
    return clip.with_poses(poses, len(numbers) * clip.duration, loop=False).with_spans(spans)


def _middle(tiled: Clip, lap: Clip, laps: int) -> Clip:
    first = laps * (lap.frames - 1)
    return lap.with_poses(tiled.poses[first : first + lap.frames], animated=tiled.animated)
