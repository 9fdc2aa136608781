"""Where a clip takes the character, as apart from how its hips sway over its feet."""

import numpy as np

from ..arrays import FLAT, Vectors
from ..body.bones import FEET
from ..curves import smooth_path
from .clip import Clip

_BLUR_SECONDS = 0.2
"""Enough to even out the steps of a walk."""
_NOWHERE = 0.1
"""Feet that stay within these metres are only rocking on heels and toes."""


def travel(clip: Clip) -> Vectors:
    """Return the character's path over the floor, from zero: (frames, 3).

    It follows the feet, so that a bow or a squat goes nowhere.
    """
    path = clip.body.positions[:, FEET].mean(axis=1) * FLAT
    path -= path[0]
    if np.abs(path).max() < _NOWHERE * clip.rig.stride:
        return np.zeros_like(path)
    return smooth_path(path, _BLUR_SECONDS * clip.fps)
