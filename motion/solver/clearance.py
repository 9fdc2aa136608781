"""Taking an arm round the body, where it would otherwise go through."""

from dataclasses import replace
from itertools import product

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Indices, Mask, Quats, Vectors, length, runs, unit
from ..body.bones import BONE, SIDES, arm_bones
from ..body.collision import arm_points, depths, penetrations
from ..body.flesh import MID_FINGERS
from ..body.joints import FROM_T_POSE
from ..body.kinematics import WorldPose
from ..body.limits import NORMAL, clamp, excess, joint_angles
from ..body.rig import Rig
from ..clip import Clip
from ..curves import envelope, rise

TOUCHING = 0.012
"""The metres by which an arm's centre line may be inside the body, as flesh gives."""

# Each way out turns the shoulder about one of 26 axes, with or without opening the elbow.
_AXES = unit(np.array([axis for axis in product((-1.0, 0.0, 1.0), repeat=3) if any(axis)]))
_WAYS = np.array([(*axis, opening) for axis in _AXES for opening in (0, 1)] + [(0, 0, 0, 1)])
_AMOUNTS = np.radians([3.0, 6, 10, 15, 21, 28, 38, 52, 70])
_MOST_JUDGED, _ROUNDS = 5, 3
_EASE_SECONDS, _PINNED_EASE_SECONDS = 0.35, 0.15
_COST_INSIDE, _COST_A_RADIAN = 50.0, 0.1
"""What a metre that is left inside the body costs, and a turn, where a metre's shift costs 1."""
_CHEST, _WATCHED = BONE["upperChest"], [1, -1]
"""The points of an arm whose shift counts: the elbow and the fingers."""
_PAST_LIMITS = (5.0, 0.0)
"""Degrees. An arm that is past its limits already is not this pass's to mend."""


def arm_line(rig: Rig, world: WorldPose, side: str, arm: Quats) -> tuple[Vectors, Vectors, Quats]:
    """Pose clavicle, upper arm, forearm and hand (frames, 4, 4) on the chest of `world`.

    Returns `arm_points`, the shoulder, elbow and wrist (frames, 3, 3), and the hand's rotation.
    """
    chest, clavicle = world.rotations[:, _CHEST], world.positions[:, arm_bones(side)[0]]
    return _line_from(rig, chest, clavicle, side, arm)


def _line_from(
    rig: Rig, turned: Quats, clavicle: Vectors, side: str, arm: Quats
) -> tuple[Vectors, Vectors, Quats]:
    bones, joints = arm_bones(side), [clavicle]
    for index in range(3):
        turned = rot.multiply(turned, arm[:, index])
        joints.append(joints[-1] + rot.rotate(turned, rig.offsets[bones[index + 1]]))
    hand = rot.multiply(turned, arm[:, 3])
    fingers = joints[3] + rot.rotate(hand, MID_FINGERS[side].offset(rig))
    return (
        arm_points(joints[1], joints[2], joints[3], fingers),
        np.array(joints[1:]).swapaxes(0, 1),
        hand,
    )


def clear_arm(clip: Clip, side: str, free: Mask, pinned: Mask | None = None) -> Clip:
    """Move an arm out of the body in the `free` frames, smoothly and as little as will do.

    `pinned` frames move only if they are inside themselves.
    """
    bones = arm_bones(side)
    arm = original = clip.rotations[:, bones]
    for _ in range(_ROUNDS):
        inside = (_depth(clip, side, None if arm is original else arm) > TOUCHING) & free
        if not inside.any():
            break
        held = np.zeros(clip.frames, dtype=bool) if pinned is None else pinned & ~inside
        leeway = 1 - envelope(held.astype(float), _PINNED_EASE_SECONDS * clip.fps)
        arm, ease = arm.copy(), _EASE_SECONDS * clip.fps
        for start, stop in runs(inside):
            way, needed = _way_out(clip, side, np.arange(start, stop), arm)
            near = np.arange(max(start - int(ease), 0), min(stop + int(ease), clip.frames))
            amounts = np.pad(needed, (start - near[0], near[-1] + 1 - stop))
            amounts = np.maximum(amounts, envelope(amounts, ease) * leeway[near])
            moving = near[amounts > 0]
            arm[moving] = _moved(arm[moving], bones, way * amounts[amounts > 0, None])
    if arm is original:
        return clip
    rotations = clip.rotations.copy()
    rotations[:, bones] = arm
    return replace(clip, rotations=rotations)


def _depth(clip: Clip, side: str, arm: Quats | None) -> Floats:
    """Return how deep an arm is in the body: the clip's own, or another."""
    rig, body = clip.rig, clip.body
    if arm is None:
        return clip.arms_inside[:, SIDES.index(side)] / rig.scale
    return penetrations(rig, body, arm_line(rig, body, side, arm)[0]).max(axis=(1, 2)) / rig.scale


def _way_out(clip: Clip, side: str, frames: Indices, arm: Quats) -> tuple[Floats, Floats]:
    """Return the one way that best clears a stretch of frames, and how far to go in each."""
    bones, rig = arm_bones(side), clip.rig

    def attempt(ways: Floats, frames: Indices) -> tuple[Indices, Floats]:
        """Return, for each frame and way, the least of `_AMOUNTS` that clears it, and its cost."""
        world, steps = clip.body[frames], (ways[:, None] * _AMOUNTS[:, None]).reshape(-1, 4)
        tried = _moved(arm[frames, None], bones, steps).reshape(-1, 4, 4)
        chest, clavicle = world.rotations[:, _CHEST], world.positions[:, bones[0]]
        under = chest.repeat(len(steps), axis=0), clavicle.repeat(len(steps), axis=0)
        after = _line_from(rig, *under, side, tried)[0].reshape(len(frames), len(steps), -1, 3)
        before = arm_line(rig, world, side, arm[frames])[0][:, None]
        deepest = depths(rig, world, after.swapaxes(1, 2).reshape(len(frames), -1, 3))
        left = deepest.reshape(len(frames), -1, len(steps)).max(axis=1) / rig.scale - TOUCHING / 3
        shift = length(after[:, :, _WATCHED] - before[:, :, _WATCHED]).sum(axis=2) / rig.scale
        costs = (shift + _COST_INSIDE * np.maximum(left, 0.0)).reshape(len(frames), len(ways), -1)
        costs += _COST_A_RADIAN * _AMOUNTS
        return costs.argmin(axis=2), costs.min(axis=2)

    judged = frames[
        np.unique(np.linspace(0, len(frames) - 1, _MOST_JUDGED + 2).round().astype(int)[1:-1])
    ]
    way = _WAYS[attempt(_WAYS, judged)[1].sum(axis=0).argmin()]
    return way, _AMOUNTS[attempt(way[None], frames)[0][:, 0]]


def _moved(arm: Quats, bones: list[int], steps: Floats) -> Quats:
    """Turn the shoulder by a rotation vector and open the elbow, by `steps` (..., 4) in radians.

    Their leading axes broadcast against those of the `arm` (..., 4, 4).
    """
    upper = rot.multiply(rot.from_rotvec(steps[..., :3]), arm[..., 1, :])[..., None, :]
    within = rise(excess(arm[..., 1:2, :], bones[1:2], NORMAL), _PAST_LIMITS)
    flexion = np.radians(np.maximum(joint_angles(arm[..., 2:3, :], bones[2:3])[..., 0, 0], 0.0))
    opening = rot.about(FROM_T_POSE.axes[bones[2], 0], -np.minimum(steps[..., 3], flexion))
    moved = np.broadcast_to(arm, (*upper.shape[:-2], 4, 4)).copy()
    moved[..., 1:2, :] = rot.slerp(upper, clamp(upper, bones[1:2]), within)
    moved[..., 2, :] = rot.multiply(opening, arm[..., 2, :])
    return moved
