"""An arm that reaches or points: within its limits, clear of the body, the elbow hanging low."""

from dataclasses import dataclass, replace
from typing import NamedTuple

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
from ..body.bones import BONE, OUTWARD, arm_bones
from ..body.collision import depths
from ..body.joints import FROM_T_POSE
from ..body.kinematics import WorldPose
from ..body.limits import clamp, excess, inside, joint_angles
from ..body.rig import Rig
from ..curves import rise, smooth, smoothstep
from ..lazy import cached_property
from .clearance import arm_line
from .wrist import WRIST_MOST, Wishes, turn_hand, turn_palm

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

_LEVER_ROUNDS = 4
_MOST_WRIST_TWIST = 25.0
_BEHIND = 0.03
"""Metres behind the chest's middle, past which a forearm that crosses the body is at its back."""


class _Cost:
    """How bad each fault of an arm is, where 1 is a centimetre off the target."""

    MISS = 100.0
    """For each metre, as are the next three."""
    INSIDE = 60.0
    HIGH_ELBOW = 4.0
    ELBOW_OFF_TRACKS, ELBOW_OFF_ITS_PLACE = 8.0, 40.0
    BENT_WRIST, TWISTED_FOREARM = 0.6, 0.6
    """For each radian, squared."""
    TURNED_SHOULDER, TURNED_WRITTEN_SHOULDER = 0.25, 0.5
    """For each radian from where the tracks have it."""
    SQUARE_PALM, WRONG_AIM, WRONG_ELBOW = 3.0, 25.0, 4.0
    """For a direction that is a right angle off."""
    AT_THE_BACK = 20.0
    SWIVELLING = 12.0
    """For each radian, squared, from one judged frame to the next."""
    STRAIN_MARGIN, STRAIN_DEGREES = 35.0, 30.0
    """Strain starts these degrees inside the shoulder's limits, and costs 1 after these more."""


@dataclass(frozen=True, eq=False, repr=False)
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
    wishes: Wishes
    follow_elbow: bool
    """Whether the tracks say where the elbow should be."""
    elbow: Vectors | None = None
    """Which way the elbow should stick out."""
    crosses: bool = False
    """Whether it goes to the other arm, in front of the body."""
    sought: Vectors | None = None
    """Where the other hand expects the elbow to be."""
    lever: float = 0.0
    """The metres along the wishes' `axis` from the `effector` to what must be on the target."""

    @property
    def bones(self) -> list[int]:
        return arm_bones(self.side)

    @property
    def out(self) -> Vectors:
        return OUTWARD[self.side]

    def rows(self, frames: Indices | slice) -> "Reach":
        return replace(
            self,
            world=self.world[frames],
            start=self.start[frames],
            effector=self.effector[frames],
            target=self.target[frames],
            wishes=self.wishes.rows(frames),
            elbow=None if self.elbow is None else self.elbow[frames],
            sought=None if self.sought is None else self.sought[frames],
        )

    @cached_property
    def approach(self) -> "_Approach":
        """All of the solution that the elbow's swivel has no say in."""
        return _approach(self)


class _Approach(NamedTuple):
    """An arm on its target before its elbow is swivelled. Vectors are in the clavicle's space."""

    arm: Quats
    """(frames, 4, 4)"""
    angles: Floats
    """(frames, 2, 3): of the elbow and the wrist."""
    effector: Vectors
    target: Vectors
    below: Vectors
    """Where the elbow sticks out with no swivel."""
    wishes: Wishes

    def rows(self, frames: Indices) -> "_Approach":
        arrays = self.arm, self.angles, self.effector, self.target, self.below
        arm, angles, effector, target, below = (a.take(frames, axis=0) for a in arrays)
        return _Approach(arm, angles, effector, target, below, self.wishes.rows(frames))


def easiest(
    tasks: list[Reach], judged: Indices, *, wanders: bool = False
) -> tuple[Reach, Floats, float]:
    """Return the task and the elbow's swivel that cost least in the `judged` frames, and the cost.

    An elbow keeps one swivel throughout a goal, so that it cannot flip. If the target `wanders`,
    the swivel may drift with it.
    """
    found = []
    for task in tasks:
        rows, swivels = np.tile(judged, len(_SWIVELS)), _SWIVELS.repeat(len(judged))
        trials = task.rows(rows)
        if task.lever:
            costs = _discomfort(trials, solve_arm(trials, swivels))
        else:
            costs = _discomfort(trials, _swivelled(task, task.approach.rows(rows), swivels))
        costs = costs.reshape(len(_SWIVELS), -1).T
        chosen = (
            _cheapest_course(costs) if wanders else np.full(len(judged), costs.sum(axis=0).argmin())
        )
        swivels = np.interp(np.arange(len(task.target)), judged, _SWIVELS[chosen])
        swivels = smooth(swivels, float(np.diff(judged).max(initial=0))) if wanders else swivels
        found.append((task, swivels, float(costs[np.arange(len(judged)), chosen].mean())))
    return min(found, key=lambda way: way[2])


def _cheapest_course(costs: Floats) -> Indices:
    """Return each frame's swivel, by Viterbi's method: (frames, swivels) -> (frames,)."""
    changing = _Cost.SWIVELLING * (_SWIVELS[:, None] - _SWIVELS) ** 2
    totals = [costs[0]]
    for row in costs[1:]:
        totals.append(row + (totals[-1] + changing).min(axis=1))
    course = [totals[-1].argmin()]
    for total in reversed(totals[:-1]):
        course.append((total + changing[course[-1]]).argmin())
    return np.array(course[::-1])


def solve_arm(task: Reach, swivel: Floats | float) -> Quats:
    """Return clavicle, upper arm, forearm and hand: (frames, 4, 4)."""
    axis, aim = task.wishes.axis, task.wishes.aim
    if axis is None or not task.lever:
        return _solve(task, swivel)
    if aim is None:
        return _solve(replace(task, effector=task.effector + task.lever * axis), swivel)
    # Where the wrist cannot give a long prop its aim, the aim yields, and the end stays on target.
    arm = task.start
    for _ in range(_LEVER_ROUNDS):
        wishes = replace(task.wishes, aim=aim)
        arm = _solve(replace(task, target=task.target - task.lever * aim, wishes=wishes), swivel)
        had, aim = aim, rot.rotate(arm_line(task.rig, task.world, task.side, arm)[2], axis)
        if length(aim - had).max() * abs(task.lever) < 2e-3:
            return arm
    return _swung_onto_target(task, arm)


def _reached(task: Reach, wrist: Vectors, hand: Quats) -> Vectors:
    lever = 0.0 if task.wishes.axis is None else task.lever * task.wishes.axis
    return wrist + rot.rotate(hand, task.effector + lever)


def _swung_onto_target(task: Reach, arm: Quats) -> Quats:
    """Turn the whole arm at the shoulder, to take up what is left of a miss."""
    _, joints, hand = arm_line(task.rig, task.world, task.side, arm)
    to_local = rot.inverse(rot.multiply(task.world.rotations[:, BONE["upperChest"]], arm[:, 0]))
    ways = (point - joints[:, 0] for point in (_reached(task, joints[:, 2], hand), task.target))
    upper = rot.multiply(rot.arc(*(rot.rotate(to_local, way) for way in ways)), arm[:, 1])
    return clamp(np.stack([arm[:, 0], upper, arm[:, 2], arm[:, 3]], axis=1), task.bones)


def _solve(task: Reach, swivel: Floats | float) -> Quats:
    return _swivelled(task, task.approach, swivel)


def _approach(task: Reach) -> _Approach:
    bones, clavicle = task.bones, _clavicle(task)
    to_local = rot.inverse(rot.multiply(task.world.rotations[:, BONE["upperChest"]], clavicle))
    target = rot.rotate(to_local, task.target - task.world.positions[:, bones[0]])
    target -= task.rig.offsets[bones[1]]
    # Carrying "down" along from the middle of the arm's range has no blind spot inside that range.
    below = rot.rotate(rot.arc(FORWARD + _MID_RANGE * task.out, target), -UP)
    angles = inside(joint_angles(task.start[:, 2:], bones[2:]), bones[2:])
    angles[:, 0, :2] = _FIRST_BEND, 0.0
    limb = _bent(task, task.start[:, 1], angles, task.effector, target)
    arm = np.array([clavicle, *limb]).swapaxes(0, 1)
    return _Approach(arm, angles, task.effector, target, below, task.wishes.turned(to_local))


def _bent(
    task: Reach, upper: Quats, angles: Floats, effector: Vectors, target: Vectors
) -> tuple[Quats, Quats, Quats]:
    """Return upper arm, forearm and hand on the target, from the elbow's and wrist's `angles`."""
    (_, _, elbow, wrist), offsets = task.bones, task.rig.offsets
    angles = np.concatenate([angles[:, :1], inside(angles[:, 1:], [wrist])], axis=1)
    lower, hand = FROM_T_POSE.only([elbow, wrist]).join(angles).swapaxes(0, 1)
    effector, hinge = offsets[wrist] + rot.rotate(hand, effector), FROM_T_POSE.axes[elbow, 0]
    return *ik.reach(upper, lower, offsets[elbow], effector, hinge, target), hand


def _swivelled(task: Reach, approach: _Approach, swivel: Floats | float) -> Quats:
    """Turn the elbow about the line to the target, and then the hand as it is wished."""
    bones, target, wishes = task.bones, approach.target, approach.wishes
    (clavicle, upper, lower, hand), line = approach.arm.swapaxes(0, 1), unit(target)
    hinge, angles = FROM_T_POSE.axes[bones[2], 0], approach.angles.copy()
    pole = rot.rotate(rot.about(line, swivel * task.out[0]), approach.below)
    upper = ik.swivel(upper, hinge, target, pole)
    for _ in range(_PALM_ROUNDS - 1 if wishes.directions else 0):
        angles[:, 0, 0] = FROM_T_POSE.only(bones[2:3]).split(lower[:, None])[:, 0, 0]
        forearm = rot.multiply(upper, rot.about(hinge, np.radians(angles[:, 0, 0])))
        seen = wishes.turned(rot.inverse(forearm))
        if seen.palm is not None and len(seen.directions) == 1:
            curl = _NEAR_CURL * rise(length(target) / task.rig.scale, _NEAR_TARGET)
            angles[:, 0, 2], wrist = turn_palm(seen.palm, task.out)
            angles[:, 1, 0], angles[:, 1, 2] = np.minimum(wrist + curl, WRIST_MOST), 0.0
        else:
            angles[:, 0, 2], hand = turn_hand(seen, task.out, angles[:, 0, 2])
            angles[:, 1] = FROM_T_POSE.only(bones[3:]).split(hand[:, None])[:, 0]
            angles[:, 1, 2] = angles[:, 1, 2].clip(-_MOST_WRIST_TWIST, _MOST_WRIST_TWIST)
        upper, lower, hand = _bent(task, upper, angles, approach.effector, target)
        upper = ik.swivel(upper, hinge, target, pole)
    return clamp(np.array([clavicle, upper, lower, hand]).swapaxes(0, 1), bones)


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


def _discomfort(task: Reach, arm: Quats) -> Floats:
    """Return how unnatural each pose is, as the sum of its `_Cost`s."""
    bones, rig, world = task.bones, task.rig, task.world
    points, joints, hand = arm_line(rig, world, task.side, arm)
    shoulder, elbow, wrist = joints.swapaxes(0, 1)
    depth = depths(rig, world, points).max(axis=1)
    cost = _Cost.MISS * length(_reached(task, wrist, hand) - task.target) / rig.scale
    cost += _Cost.INSIDE * np.maximum(depth / rig.scale + _CLEARANCE, 0.0).max(axis=1)
    cost += _Cost.INSIDE * np.maximum(-elbow[:, 1] / rig.scale, 0.0)
    cost += _Cost.HIGH_ELBOW * (elbow - shoulder)[:, 1] / rig.scale
    strain = np.maximum(excess(arm[:, 1:2], bones[1:2])[:, 0] + _Cost.STRAIN_MARGIN, 0.0)
    cost += (strain / _Cost.STRAIN_DEGREES) ** 2
    cost += _Cost.BENT_WRIST * rot.angle_between(arm[:, 3], rot.IDENTITY) ** 2
    for line, way in task.wishes.pairs(task.out):
        weight = _Cost.SQUARE_PALM if way is task.wishes.palm else _Cost.WRONG_AIM
        cost += weight * (1 - dot(rot.rotate(hand, line), way))
    if task.wishes.aim is not None:
        cost += _Cost.HIGH_ELBOW * np.maximum((elbow - wrist)[:, 1], 0.0) / rig.scale
        cost += _Cost.TWISTED_FOREARM * rot.twist_angle(arm[:, 2], LEFT) ** 2
    if task.elbow is not None:
        line = unit(wrist - shoulder)
        sticks_out = unit(across(elbow - shoulder, line))
        cost += _Cost.WRONG_ELBOW * (1 - dot(sticks_out, task.elbow))
    if task.sought is not None:
        cost += _Cost.ELBOW_OFF_ITS_PLACE * length(elbow - task.sought) / rig.scale
    if task.crosses:
        chest = BONE["upperChest"]
        ahead = dot((elbow + wrist) / 2 - world.positions[:, chest], world.direct(chest, FORWARD))
        cost += _Cost.AT_THE_BACK * (ahead < -_BEHIND * rig.scale)
    if task.follow_elbow:
        cost += _Cost.ELBOW_OFF_TRACKS * length(elbow - world.positions[:, bones[2]]) / rig.scale
    turning = _Cost.TURNED_WRITTEN_SHOULDER if task.follow_elbow else _Cost.TURNED_SHOULDER
    return cost + turning * rot.angle_between(arm[:, 1], task.start[:, 1])
