"""Pieces of a clip's timeline: its last pose held, and a moment of it."""

from dataclasses import replace

import numpy as np

from ..clip import Clip, frame_times
from ..document import Document, as_clip


def hold(clip: Clip | Document, seconds: float) -> Clip:
    """Return a clip that stays in another's last pose."""
    clip = as_clip(clip)
    last = np.full(len(frame_times(seconds, clip.fps)), -1)
    lasting = [
        replace(g, start=0.0, end=seconds) for g in clip.goals if g.end >= clip.duration - 1e-3
    ]
    return clip.with_poses(clip.poses[last], seconds, goals=tuple(lasting), loop=False)


def moment(clip: Clip, start: float, seconds: float) -> Clip:
    """Return two frames of a clip: at `start`, and `seconds` later."""
    return clip.with_poses(clip.poses_at(np.array([start, start + seconds])), seconds, goals=())
