"""An arm that reaches or points: within its limits, clear of the body, the elbow hanging low."""

from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..arrays import (
    FORWARD,
    LEFT,
    UP,
    Floats,
    Indices,
    Quats,
    Vectors,
    across,
    cross,
    dot,
    length,
    unit,
)
from ..body import ik
from ..body.bones import BONE, arm_bones
from ..body.channels import CHANNELS
from ..body.collision import depths
from ..body.joints import FROM_T_POSE
from ..body.kinematics import WorldPose
from ..body.limits import clamp, excess
from ..body.rig import Rig
from ..curves import rise, smoothstep
from .clearance import arm_line

_SWIVELS = np.radians(np.arange(-180.0, 180.0, 12.0))
_CLEARANCE = np.array([0.02, 0.03, 0.025, 0.02, 0.015, 0.01, 0.0, 0.0])
"""The metres that each of `arm_points` would rather keep from the trunk."""
_MID_RANGE = 0.6
"""The middle of the arm's range is this far out to the side for each metre forward."""
_FIRST_BEND, _PALM_ROUNDS = 60.0, 4
_NEAR_TARGET, _NEAR_CURL = (0.15, 0.07), 45.0
"""A target at these metres, too near for the elbow alone, curls the wrist by these degrees."""
_FULL_REACH, _FOLLOW_HIGH, _FOLLOW = (0.9, 1.1), 0.5, np.radians(17.0)
"""The shoulder follows a target at this share of the arm's length, and a high one half as much."""

_PRONATION, _WRIST = CHANNELS["left_elbow.pronation"], CHANNELS["left_wrist.flexion"]
_WRIST_EASY, _WRIST_MOST = (_WRIST.low + 5, _WRIST.high - 25), _WRIST.high - 2
_WRONG_WAY_PALM, _PALM_ACROSS = (180.0, 150.0), (0.0, 0.5)


class _Cost:
    """How bad each fault of an arm is, where 1 is a centimetre off the target."""

    MISS = 100.0
    """For each metre, as are the next three."""
    INSIDE = 60.0
    HIGH_ELBOW = 4.0
    ELBOW_OFF_TRACKS = 8.0
    BENT_WRIST = 0.6
    """For each radian, squared."""
    TURNED_SHOULDER, TURNED_WRITTEN_SHOULDER = 0.25, 0.5
    """For each radian from where the tracks have it."""
    SQUARE_PALM = 3.0
    STRAIN_MARGIN, STRAIN_DEGREES = 35.0, 30.0
    """Strain starts these degrees inside the shoulder's limits, and costs 1 after these more."""


@dataclass(frozen=True, eq=False)
class Reach:
    """One arm's task. Every array has a row for each frame, and vectors are in the world."""

    rig: Rig
    side: str
    world: WorldPose
    start: Quats
    """(frames, 4, 4): clavicle, upper arm, forearm and hand as the tracks have them."""
    effector: Vectors
    """In the hand's space."""
    target: Vectors
    palm: Vectors | None
    follow_elbow: bool
    """Whether the tracks say where the elbow should be."""

    @property
    def bones(self) -> list[int]:
        return arm_bones(self.side)

    @property
    def out(self) -> Vectors:
        return LEFT if self.side == "left" else -LEFT

    def rows(self, frames: Indices | slice) -> "Reach":
        return replace(
            self,
            world=self.world[frames],
            start=self.start[frames],
            effector=self.effector[frames],
            target=self.target[frames],
            palm=None if self.palm is None else self.palm[frames],
        )


def solve_arm(task: Reach, judged: Indices) -> Quats:
    """Return clavicle, upper arm, forearm and hand: (frames, 4, 4).

    The elbow keeps one swivel throughout, so that it cannot flip: the best in the `judged` frames.
    """
    trials = task.rows(np.tile(judged, len(_SWIVELS)))
    costs = _discomfort(trials, _solve(trials, np.repeat(_SWIVELS, len(judged))))
    return _solve(task, _SWIVELS[np.argmin(costs.reshape(len(_SWIVELS), -1).sum(axis=1))])


def _solve(task: Reach, swivel: Floats) -> Quats:
    bones, offsets = task.bones, task.rig.offsets
    clavicle = _clavicle(task)
    to_local = rot.inverse(rot.multiply(task.world.rotations[:, BONE["upperChest"]], clavicle))
    target = (
        rot.rotate(to_local, task.target - task.world.positions[:, bones[0]]) - offsets[bones[1]]
    )
    # Carrying "down" along from the middle of the arm's range has no blind spot inside that range.
    below = rot.rotate(rot.arc(FORWARD + _MID_RANGE * task.out, target), -UP)
    pole = rot.rotate(rot.about(unit(target), swivel * task.out[0]), below)

    converter = FROM_T_POSE.only(bones[2:])
    hinge = converter.axes[0, 0]
    angles = converter.split(clamp(task.start[:, 2:], bones[2:]))
    angles[:, 0, :2] = _FIRST_BEND, 0.0
    palm = None if task.palm is None else rot.rotate(to_local, task.palm)
    curl = _NEAR_CURL * rise(length(target) / task.rig.scale, _NEAR_TARGET)
    upper, tries = task.start[:, 1], 1 if palm is None else _PALM_ROUNDS
    while True:
        lower, hand = converter.join(angles).swapaxes(0, 1)
        hand = clamp(hand[:, None], bones[3:])[:, 0]
        effector = offsets[bones[3]] + rot.rotate(hand, task.effector)
        upper, lower = ik.reach(upper, lower, offsets[bones[2]], effector, hinge, target)
        upper = ik.swivel(upper, hinge, target, pole)
        if palm is None or (tries := tries - 1) == 0:
            return clamp(np.stack([clavicle, upper, lower, hand], axis=1), bones)
        flexion = converter.split(np.stack([lower, hand], axis=1))[:, 0, 0]
        forearm = rot.multiply(upper, rot.about(hinge, np.radians(flexion)))
        pronation, wrist = _turn_palm(rot.rotate(rot.inverse(forearm), palm), task.out)
        wrist = np.minimum(wrist + curl, _WRIST_MOST)
        angles[:, 0, 0], angles[:, 0, 2], angles[:, 1, 0], angles[:, 1, 2] = (
            flexion,
            pronation,
            wrist,
            0,
        )


def _clavicle(task: Reach) -> Quats:
    """Let the shoulder follow a target that is high or at the end of the arm's reach."""
    bones, offsets, start = task.bones, task.rig.offsets, task.start[:, 0]
    to_chest = rot.inverse(task.world.rotations[:, BONE["upperChest"]])
    way = rot.rotate(to_chest, task.target - task.world.positions[:, bones[1]])
    arm = length(offsets[bones[2]] + offsets[bones[3]] + task.effector)
    far, high = rise(length(way) / arm, _FULL_REACH), smoothstep(way[:, 1] / arm)
    toward = cross(
        unit(offsets[bones[1]]), unit(way) * far[:, None] + _FOLLOW_HIGH * UP * high[:, None]
    )
    return clamp(rot.multiply(rot.from_rotvec(_FOLLOW * toward), start)[:, None], bones[:1])[:, 0]


def _turn_palm(palm: Vectors, along: Vectors) -> tuple[Floats, Floats]:
    """Return the pronation and wrist flexion that best face a palm this way from its forearm."""
    around = across(palm, along)
    pronation = np.degrees(ik.signed_angle(-UP, around, LEFT))
    # Past its limit the forearm gives up gradually, so that it does not jump to the other limit.
    effort = rise(np.abs(pronation), _WRONG_WAY_PALM)
    # It gives up too where the palm is to face along it, and no turn is better than another.
    effort *= rise(length(around), _PALM_ACROSS)
    flexion = np.degrees(np.arcsin(np.clip(-dot(palm, along), -1.0, 1.0)))
    return np.clip(pronation, _PRONATION.low, _PRONATION.high) * effort, np.clip(
        flexion, *_WRIST_EASY
    )


def _discomfort(task: Reach, arm: Quats) -> Floats:
    """Return how unnatural each pose is, as the sum of its `_Cost`s."""
    bones, rig, world = task.bones, task.rig, task.world
    points, joints, hand = arm_line(rig, world, task.side, arm)
    shoulder, elbow, wrist = joints.swapaxes(0, 1)
    inside = depths(rig, world, points).max(axis=1)
    cost = _Cost.MISS * length(wrist + rot.rotate(hand, task.effector) - task.target) / rig.scale
    cost += _Cost.INSIDE * np.maximum(inside / rig.scale + _CLEARANCE, 0.0).max(axis=1)
    cost += _Cost.HIGH_ELBOW * (elbow - shoulder)[:, 1] / rig.scale
    strain = np.maximum(excess(arm[:, 1:2], bones[1:2])[:, 0] + _Cost.STRAIN_MARGIN, 0.0)
    cost += (strain / _Cost.STRAIN_DEGREES) ** 2
    cost += _Cost.BENT_WRIST * rot.angle_between(arm[:, 3], rot.IDENTITY) ** 2
    if task.palm is not None:
        cost += _Cost.SQUARE_PALM * (1 - dot(rot.rotate(hand, -UP), task.palm))
    if task.follow_elbow:
        cost += _Cost.ELBOW_OFF_TRACKS * length(elbow - world.positions[:, bones[2]]) / rig.scale
    turning = _Cost.TURNED_WRITTEN_SHOULDER if task.follow_elbow else _Cost.TURNED_SHOULDER
    return cost + turning * rot.angle_between(arm[:, 1], task.start[:, 1])
