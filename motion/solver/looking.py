"""A head that looks at something."""

import numpy as np

from .. import rotations as rot
from ..arrays import Quats, Vectors, unit
from ..body.bones import BODY_BONES
from ..body.channels import CHANNELS
from ..body.flesh import PLACES
from ..body.joints import FROM_T_POSE, JOINTS
from ..body.kinematics import WorldPose, forward_kinematics
from ..body.limits import clamp
from ..clip import Clip
from ..clip.easing import TimedGoal
from ..clip.targets import target_of

_EASY_LOOK = (-40, 0, -60), (45, 0, 60)
"""The degrees of bend and turn past which the back helps the neck."""
_MOST_HELP = 50.0
_HEAD = [CHANNELS[f"head.{angle}"] for angle in ("bend", "side_bend", "turn")]
_HEAD_RANGE = [channel.low for channel in _HEAD], [channel.high for channel in _HEAD]
_LOOK_ROUNDS, _LOOK_GAIN = 4, 0.8


def look(clip: Clip, timed: TimedGoal) -> Quats:
    """Return the rotations in a goal's frames, with neck and back turned to its target."""
    frames, rig = timed.frames(clip), clip.rig
    rotations, world = clip.rotations[frames].copy(), clip.body[frames]
    spine, head = (list(JOINTS[name].bones) for name in ("spine", "head"))
    tilt = FROM_T_POSE.only(head).split(rotations[:, head])[..., 1].sum(axis=1)

    def bearing(world: WorldPose, bone: int) -> Vectors:
        """Return the bend and turn, in degrees, that would take a bone's gaze to the target."""
        way = target_of(timed.goal, clip, frames, world) - PLACES["eyes"].path(rig, world)
        x, y, z = unit(rot.rotate(rot.inverse(world.rotations[:, bone]), way)).T
        turn = np.unwrap(np.arctan2(x, z))
        turn -= 2 * np.pi * np.round(turn[timed.first - frames.start] / (2 * np.pi))
        return np.degrees(np.stack([-np.arcsin(np.clip(y, -1, 1)), 0 * x, turn], axis=-1))

    def spread(name: str, angles: Vectors) -> Quats:
        bones, shares = list(JOINTS[name].bones), np.array(JOINTS[name].shares)[:, None]
        return FROM_T_POSE.only(bones).join(angles[:, None] * shares)

    # The back takes what would strain the neck, unless that would carry the target off with it.
    wanted, most = bearing(world, spine[-1]), 0.0 if timed.goal.seeks_an_arm else _MOST_HELP
    beyond = np.clip(wanted - np.clip(wanted, *_EASY_LOOK), -most, most)
    rotations[:, spine] = clamp(rot.multiply(rotations[:, spine], spread("spine", beyond)), spine)
    angles = wanted - beyond + tilt[:, None] * (0, 1, 0)
    # The trunk comes first among the bones, and is enough unless the target is on the body.
    posed = BODY_BONES if timed.goal.carrier is not None else head[-1] + 1
    for _ in range(_LOOK_ROUNDS):
        angles = np.clip(angles, *_HEAD_RANGE)
        rotations[:, head] = spread("head", angles)
        world = forward_kinematics(rig, rotations[:, :posed], clip.root[frames])
        angles += _LOOK_GAIN * bearing(world, head[-1])
    return rotations
