"""Finding the floor under imported motion. Only the hips' height changes, never the pose."""

from dataclasses import replace

import numpy as np

from ..arrays import UP, length, runs
from ..clip import Clip
from ..curves import smooth

# Metres and seconds, on the standard rig.
_ON_FLOOR, _IN_THE_AIR = 0.01, 0.15
_LOWEST_STEP = 0.08
"""A foot that rests higher than this stands on something."""
_RESTING_SPEED, _RESTING_SECONDS = 0.3, 0.08
"""At the top of a hop a foot is as slow, but not for as long."""


def on_the_floor(clip: Clip, *, known: bool) -> Clip:
    """Put the floor where the body most often has its lowest point.

    If the floor is `known` to be at y = 0, that is doubted only when the body just misses it.
    """
    lowest = np.sort(clip.underside.bearing.min(axis=1)) / clip.rig.scale
    lower = lowest[: max(1, int(0.7 * len(lowest)))]
    near = np.searchsorted(lower, lower + 2 * _ON_FLOOR) - np.arange(len(lower))
    level = float(lower[near.argmax() + near.max() // 2])
    # A fall or a swim never touches the floor, and one touch shows that a jump has it right.
    if abs(level) < _ON_FLOOR or abs(lowest[0]) < _ON_FLOOR / 4 or (known and level > _IN_THE_AIR):
        return clip
    return replace(clip, root=clip.root - level * clip.rig.scale * UP)


def settled(clip: Clip) -> Clip:
    """Bring resting feet onto the floor, which another body's legs leave them a little off."""
    underside, scale = clip.underside, clip.rig.scale
    soles = underside.soles.reshape(clip.frames, -1, 3)
    frames, lowest = np.arange(clip.frames), soles[..., 1].argmin(axis=1)
    blurred = smooth(soles, 0.02 * clip.fps)
    speeds = length(np.gradient(blurred, axis=0)[frames, lowest]) * clip.fps
    heights = soles[frames, lowest, 1]
    resting = (speeds < _RESTING_SPEED * scale) & (np.abs(heights) < _LOWEST_STEP * scale)
    resting &= heights < underside.bearing.min(axis=1) + _LOWEST_STEP * scale
    for start, stop in runs(resting):
        resting[start:stop] = stop - start >= min(_RESTING_SECONDS * clip.fps, clip.frames)
    if not resting.any():
        return clip
    off = smooth(np.interp(frames, frames[resting], heights[resting]), 0.04 * clip.fps)
    return replace(clip, root=clip.root - off[:, None] * UP)
