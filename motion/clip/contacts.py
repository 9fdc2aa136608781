"""Telling from a clip's motion when its feet are planted."""

import numpy as np

from ..arrays import Mask, accumulate, length, runs
from ..body.support import ON_FLOOR, Underside
from .clip import Clip

_LONGEST_SLIP = 0.12
"""A foot that moves farther than this along the floor was meant to, and is not held."""


_RESTING_SPEED = 0.15


def find_contacts(clip: Clip, underside: Underside, longest_slip: float = _LONGEST_SLIP) -> Mask:
    """Return when each foot is on the floor and goes nowhere much: (frames, 2)."""
    slips = underside.slips() / clip.rig.scale
    paths = accumulate(slips)
    speeds = length(np.concatenate([slips[:1], slips])) * clip.fps
    low = np.abs(underside.foot_heights) < ON_FLOOR * clip.rig.scale
    contacts = np.zeros_like(low)

    def stays(foot: int, start: int, stop: int) -> bool:
        slip = float(length(np.ptp(paths[start:stop, foot], axis=0)))
        return stop - start > 1 and slip <= longest_slip

    for foot in range(2):
        for start, stop in runs(low[:, foot]):
            if stays(foot, start, stop):
                contacts[start:stop, foot] = True
                continue
            for first, last in runs(speeds[start:stop, foot] < _RESTING_SPEED):
                contacts[start + first : start + last, foot] = stays(
                    foot, start + first, start + last
                )
    return contacts
