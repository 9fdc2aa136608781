"""Keeping the feet where they are while the hips move over them."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats, Vectors, length
from ..body import ik
from ..body.bones import FEET, THIGHS
from ..clip import Clip

_SOFTNESS = 0.0008
"""The metres within which both legs count as the one that bears the weight."""


def plant_feet(clip: Clip, ankles: Vectors, feet: Quats, standing: Floats | float = 1.0) -> Clip:
    """Put the ankles (frames, 2, 3) and turn the feet (frames, 2, 4) where they are given.

    As far as the body is `standing`, the hips rise or sink until one knee is as bent as it is in
    `clip`. The other takes up the slack, as the free leg of a person does.
    """
    world = clip.body
    hips = world.positions[:, THIGHS]
    legs, way = length(world.positions[:, FEET] - hips), hips - ankles
    room = np.sqrt(np.maximum(legs**2 - way[..., 0] ** 2 - way[..., 2] ** 2, 0.0)) - way[..., 1]
    softness = _SOFTNESS * clip.rig.scale
    least = room.mean(axis=1) - np.hypot(room[:, 0] - room[:, 1], softness) / 2 + softness / 2
    lift = np.outer(least * standing, (0.0, 1.0, 0.0))

    feet = np.broadcast_to(feet, (clip.frames, 2, 4))
    rotations = ik.bend_legs(clip.rig, clip.rotations, -way - lift[:, None], feet)
    return replace(clip, rotations=rot.normalise(rotations), root=clip.root + lift)
