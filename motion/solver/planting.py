"""Keeping the feet where they are while the hips move over them."""

import numpy as np

from .. import rotations as rot
from ..arrays import LEFT, UP, Floats, Quats, Vectors, dot, unit
from ..body import ik
from ..body.bones import FEET, SHINS, THIGHS
from ..clip import Clip

_SOFTNESS = 0.0008
"""The metres within which both legs count as the one that bears the weight."""


def plant_feet(clip: Clip, ankles: Vectors, feet: Quats, standing: Floats | float = 1.0) -> Clip:
    """Put the ankles (frames, 2, 3) and turn the feet (frames, 2, 4) where they are given.

    As far as the body is `standing`, the hips rise or sink until one knee is as bent as it is in
    `clip`. The other takes up the slack, as the free leg of a person does.
    """
    rig, pelvis = clip.rig, clip.rotations[:, :1]
    thighs, shins = clip.rotations.take(THIGHS, axis=1), clip.rotations.take(SHINS, axis=1)
    joints, bone, effector = rig.offsets[[THIGHS, SHINS, FEET]]
    axes = rot.to_matrix(pelvis[:, 0])
    way = ankles - clip.root[:, None] - (axes @ joints.T).swapaxes(1, 2)
    legs, (aside, up, ahead) = bone + rot.rotate(shins, effector), way.T
    left, right = np.sqrt(np.maximum(dot(legs, legs).T - aside * aside - ahead * ahead, 0.0)) + up
    softness = _SOFTNESS * rig.scale
    least = (left + right - np.hypot(left - right, softness) + softness) / 2
    lift = (least * standing)[:, None] * UP

    thighs, shins = ik.reach(thighs, shins, bone, effector, LEFT, (way - lift[:, None]) @ axes)
    feet = rot.multiply(rot.inverse(rot.multiply(rot.multiply(pelvis, thighs), shins)), feet)
    rotations = clip.rotations.copy()
    rotations[:, THIGHS + SHINS + FEET] = unit(np.concatenate([thighs, shins, feet], axis=1))
    return clip.with_rotations(rotations, root=clip.root + lift)
