"""Pieces of a clip's timeline: its last pose held, and a moment of it."""

import numpy as np

from ..clip import Clip, frame_times
from ..document import Document, as_clip
from ..errors import KinesicError

_LAST_MOMENT = 0.02
"""Seconds. Clips are joined on whole frames, so a span may end this far short of its clip."""


def hold(clip: Clip | Document, seconds: float) -> Clip:
    """Return a clip that stays in another's last pose. With 0 `seconds`, it does for a frame."""
    clip = as_clip(clip)
    if not 0 <= seconds < np.inf:
        raise KinesicError(f"A pose is held for 0 or more seconds; got {seconds:g}.")
    seconds = seconds or 1 / clip.fps
    last = np.full(len(frame_times(seconds, clip.fps)), -1)
    lasting = (
        piece
        for span in clip.spans
        if span.end >= clip.duration - _LAST_MOMENT
        for piece in span.lasting().delayed(-clip.duration).within(0.0, seconds)
    )
    return clip.with_poses(clip.poses[last], seconds, loop=False).with_spans(lasting)


def moment(clip: Clip, start: float, seconds: float) -> Clip:
    """Return two frames of a clip: at `start`, and `seconds` later."""
    poses = clip.poses_at(np.array([start, start + seconds]))
    return clip.with_poses(poses, seconds, goals=(), props=(), supports=())
