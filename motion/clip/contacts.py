"""Telling from a clip's motion when its feet are planted."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Mask, accumulate, length, runs
from ..body.support import ON_FLOOR
from .clip import Clip

_LONGEST_SLIP = 0.12
"""A foot that moves farther than this along the floor was meant to, and is not held."""
SURE_SLIP = 0.03
"""The same in motion that has its own path, where no slip comes of guessing the hips' way."""
_RESTING_SPEED = 0.15


def find_contacts(clip: Clip, longest_slip: float = _LONGEST_SLIP) -> Mask:
    """Return when each foot is on the floor and goes nowhere much: (frames, 2)."""
    underside = clip.underside
    slips = underside.slips() / clip.rig.scale
    paths = accumulate(slips)
    low = np.abs(underside.foot_heights) < ON_FLOOR * clip.rig.scale
    contacts = np.zeros_like(low)

    def stays(foot: int, start: int, stop: int) -> bool:
        path = paths[start:stop, foot]
        slip = math.hypot(*(path.max(axis=0) - path.min(axis=0)).tolist())
        return stop - start > 1 and slip <= longest_slip

    for foot in range(2):
        for start, stop in runs(low[:, foot]):
            if stays(foot, start, stop):
                contacts[start:stop, foot] = True
                continue
            speeds = length(np.concatenate([slips[:1, foot], slips[:, foot]])) * clip.fps
            for first, last in runs(speeds[start:stop] < _RESTING_SPEED):
                contacts[start + first : start + last, foot] = stays(
                    foot, start + first, start + last
                )
    return contacts


def with_contacts(clip: Clip, longest_slip: float = _LONGEST_SLIP) -> Clip:
    """Return a clip that says when its feet are planted: as it did, or else as they move."""
    if clip.contacts is not None:
        return clip
    return replace(clip, contacts=find_contacts(clip, longest_slip))
