"""Where on the floor a clip must stand to carry on from another."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, UP, Mask, Quats, Vectors, length
from ..body.bones import FEET, TOES
from ..body.support import ON_FLOOR
from ..clip import Clip
from .timeline import moment

_FEET_AGREE = np.radians(10.0)
_GAIT_SECONDS, _WALKING_SPEED, _HIPS_TWIST = 1.0, 0.3, np.radians(15.0)
_STRIDE = 0.1
"""A body that coasts farther than this, in metres, is not standing on one spot."""


def follow_on(first: Clip, second: Clip) -> Clip:
    """Turn and move `second` so that it starts where `first` ends, facing the same way."""
    turn = rot.multiply(first.world[-1:].facing[0], rot.inverse(second.world[:1].facing[0]))
    return moved_onto(second, turn, second.root[0], first.root[-1])


def stood_at(clip: Clip, place: Vectors, facing: float) -> Clip:
    """Turn a clip about the origin, by radians to its left, and move that over a place."""
    return moved_onto(clip, rot.about(UP, facing), np.zeros(3), place)


def take_over(first: Clip, leave: float, second: Clip, gap: float) -> Clip:
    """Place `second` to start `gap` seconds after `first` is left, on the same foot if it can.

    The hips sway and twist over the feet, so going by them alone would make the character wander.
    """
    leaving = moment(first, leave - 1 / first.fps, 1 / first.fps)
    arriving = moment(second, 0.0, 1 / second.fps)
    old, new = leaving.body[1:], arriving.body[:1]
    shared = _on_floor(leaving)[1] & _on_floor(arriving)[0]
    turn = rot.multiply(old.facing[0], rot.inverse(new.facing[0]))
    by_feet = rot.about(UP, old.foot_headings[0] - new.foot_headings[0])
    if shared.all() and rot.angle_between(by_feet[0], by_feet[1]) < _FEET_AGREE:
        turn = rot.slerp(by_feet[0], by_feet[1], 0.5)
    came = _velocity(moment(first, leave - _GAIT_SECONDS, _GAIT_SECONDS)) * FLAT
    goes = _velocity(moment(second, 0.0, _GAIT_SECONDS)) * FLAT
    if min(length(came), length(goes)) > _WALKING_SPEED * first.rig.scale:
        by_path = rot.arc(goes, came)
        turn = by_path if rot.angle_between(by_path, turn) < _HIPS_TWIST else turn

    velocity = _velocity(leaving) + rot.rotate(turn, _velocity(arriving))
    coast = velocity / 2 * gap * FLAT
    if not shared.any() or length(coast) > _STRIDE * leaving.rig.scale:
        return moved_onto(second, turn, arriving.root[0], leaving.root[1] + coast)
    # The weight is on the foot that is under the hips, unless its heel is up.
    ankles = old.positions[0, FEET]
    unloaded = length((ankles - leaving.root[1]) * FLAT) + 6 * ankles[:, 1]
    toes = TOES[int(np.where(shared, unloaded, np.inf).argmin())]
    return moved_onto(second, turn, new.positions[0, toes], old.positions[0, toes])


def _on_floor(clip: Clip) -> Mask:
    """Return which feet are down: (frames, 2)."""
    return clip.underside.foot_heights < ON_FLOOR * clip.rig.scale


def _velocity(two_frames: Clip) -> Vectors:
    return (two_frames.root[1] - two_frames.root[0]) / two_frames.duration


def moved_onto(clip: Clip, turn: Quats, point: Vectors, onto: Vectors) -> Clip:
    """Turn a clip about the vertical, and move it along the floor to put `point` over `onto`."""
    shift = (onto - rot.rotate(turn, point)) * FLAT
    rotations = clip.rotations.copy()
    rotations[:, 0] = rot.multiply(turn, rotations[:, 0])
    goals = tuple(goal.moved(turn, shift) for goal in clip.goals)
    return replace(clip, rotations=rotations, root=rot.rotate(turn, clip.root) + shift, goals=goals)
