"""Letting hips and knees take part in a gesture that was written for the upper body alone."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, LEFT, UP, Floats, length
from ..body.bones import BONE, FEET, SHINS, SIDES
from ..clip import Clip
from ..curves import smooth
from .hips import LOWER_BODY
from .planting import plant_feet

# In professional standing gestures the hips move 0.4-3 cm sideways and 1-9 cm forward and back,
# the pelvis turns 1-8°, and the knees bend 2-7°.
_COUNTER_CHEST, _COUNTER_HANDS = 0.3, 0.05
"""The metres by which the hips go back for each that the head, or a hand, goes out."""
_WITH_THE_CHEST, _WITH_THE_REACH = 0.3, np.radians(9.0)
"""The pelvis turns by a share of the chest's turn, and so much for a metre of one arm's reach."""
_TILT = np.radians(70.0)
"""The pelvis's tilt for each metre that it goes sideways."""
_KNEES_GIVE, _FULL_EFFORT = np.radians(7.0), 1.3
"""The most that the knees bend, and the hands' metres a second at which they do about that."""
_HEAD_COUNTS = 4.0
_SMOOTH_SECONDS, _FADE_SECONDS = 0.12, 0.35
_STILL, _UNSEEN = np.radians(0.05), 0.001
_HANDS, _HEAD, _CHEST = [BONE[side + "Hand"] for side in SIDES], BONE["head"], BONE["upperChest"]
_SPINE = BONE["spine"]


def shift_weight(clip: Clip) -> Clip:
    """Balance the hips against the arms and the trunk, and let the knees give with the effort.

    Only legs that stand dead still are changed. The feet, the chest's turn in the world, and the
    first and last pose stay as they are.
    """
    legs, world, scale = clip.rotations[:, LOWER_BODY], clip.body, clip.rig.scale
    is_upright = clip.root[0, 1] > 0.95 * clip.rig.positions[0, 1]
    if (
        not is_upright
        or clip.supports
        or np.ptp(clip.root, axis=0).any()
        or rot.angle_between(legs, legs[0]).max() > _STILL
    ):
        return clip
    fade = clip.fade(_FADE_SECONDS)

    def eased(values: Floats) -> Floats:
        return (smooth(values, _SMOOTH_SECONDS * clip.fps).T * fade).T

    facing = world.facing[0]
    face = world.locate(_HEAD, np.array([0.0, 0.1, 0.1]) * scale)
    places = np.concatenate([world.positions[:, _HANDS], face[:, None]], axis=1)
    moved = rot.rotate(rot.inverse(facing), places - places[0]) / scale
    if np.abs(moved).max() < _UNSEEN:
        return clip
    shift = -eased(_COUNTER_CHEST * moved[:, 2] + _COUNTER_HANDS * moved[:, :2].sum(axis=1)) * FLAT
    # A raised arm puts the weight on the other foot.
    shift[:, 0] -= _COUNTER_HANDS * 0.3 * eased(moved[:, 0, 1] - moved[:, 1, 1])
    chest = rot.twist_angle(
        rot.multiply(world.rotations[:, _CHEST], rot.inverse(world.rotations[0, _CHEST])), UP
    )
    turn = eased(_WITH_THE_CHEST * chest + _WITH_THE_REACH * (moved[:, 1, 2] - moved[:, 0, 2]))
    pelvis = rot.from_rotvec(
        rot.rotate(facing, np.stack([0 * turn, turn, _TILT * shift[:, 0]], axis=1))
    )
    speeds = length(np.gradient(moved, axis=0)) * clip.fps
    effort = np.tanh(eased(speeds @ (1.0, 1.0, _HEAD_COUNTS)) / _FULL_EFFORT)

    rotations = clip.rotations.copy()
    rotations[:, 0] = rot.multiply(pelvis, rotations[:, 0])
    rotations[:, _SPINE] = rot.multiply(rot.inverse(rotations[:, 0]), world.rotations[:, _SPINE])
    rotations[:, SHINS] = rot.multiply(
        rot.about(LEFT, _KNEES_GIVE * effort)[:, None], rotations[:, SHINS]
    )
    swayed = replace(clip, rotations=rotations, root=clip.root + rot.rotate(facing, shift) * scale)
    return plant_feet(swayed, world.positions[:, FEET], world.rotations[:, FEET])
