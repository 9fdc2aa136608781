"""Keeping a goal met when other layers move its target: a hand stays on a head that nods.

Each gesture has been solved alone on the character. So all that is left is to move the limb as far
as the mix has moved the target, seen from the chest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import Floats, Quats, Vectors, length
from ..motion.body import ik
from ..motion.body.bones import BODY_BONES, BONE, PARENTS, THIGHS, arm_bones
from ..motion.body.flesh import PLACES
from ..motion.body.joints import JOINTS
from ..motion.body.kinematics import WorldPose, forward_kinematics
from ..motion.body.limits import clamp
from ..motion.body.rig import Rig
from ..motion.clip.carrying import held_prop
from ..motion.clip.goal import Goal
from ..motion.clip.targets import miss, target_of
from ..motion.curves import envelope, rise
from ..motion.lazy import cached_property
from .mixer import Layer

_CHEST = BONE["upperChest"]
_LEFT_BEHIND, _ROUNDS = 0.008, 2
"""The metres by which a hand may fall short of a head that has turned."""
_COMES_ROUND = 12
"""The frames that such a head takes to turn back toward the hand."""
_HOLDING, _STRAIGHTEST = (0.5, 1.0), 0.995
_WORTH_TURNING = 2.6, 1.3
"""Radians. A hand that is farther round is still on its way, and could be turned either way."""
_NECK = list(JOINTS["head"].bones)
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Alone:
    """How a clip meets a goal by itself. Each array has a row for each of its frames.

    An arm follows the target as if it were fixed to a `carrier` bone, or else to the world.
    """

    carrier: int | None
    way: Vectors
    """From the target to the wrist, in the carrier's space. If the goal aims, from the chest to the
    target, in the chest's."""
    turn: Quats
    """The chest in the carrier's space, or the hand if it holds a prop."""
    strain: Quats | None
    """How far past their limits the arm's joints are, if that is to aim a prop."""
    misses: Floats | None
    """The metres by which it is off, if it is on the head or a thigh."""

    @classmethod
    def of(cls, goal: Goal, clip: Clip) -> Self:
        world, arm = clip.body, arm_bones(goal.effector.side or "left")[1:]
        target, prop = _target(goal, clip, _ALL, world), held_prop(clip, goal)
        # What is between the palms turns with the chest, whatever the hands do.
        carrier = goal.carrier
        if goal.effector.aims or (prop.between_palms if prop else carrier is None):
            carrier = _CHEST
        undone = rot.IDENTITY if carrier is None else rot.inverse(world.rotations[:, carrier])
        way = world.positions[:, arm[2]] - target
        way = target - world.positions[:, _CHEST] if goal.effector.aims else way
        joints = clip.rotations[:, arm]
        is_judged = goal.place and PLACES[goal.place].bone in (BONE["head"], *THIGHS)
        return cls(
            carrier,
            rot.rotate(undone, way),
            rot.multiply(undone, world.rotations[:, arm[2] if prop else _CHEST]),
            rot.multiply(rot.inverse(clamp(joints, arm)), joints) if prop else None,
            miss(goal, clip, _ALL) if is_judged else None,
        )


_ALONE = WeakKeyDictionary[Clip, dict[Goal, Alone]]()
"""Kept for as long as each clip is."""


@dataclass(frozen=True, eq=False)
class MixedGoal:
    """A `goal` of a mix, which a layer's own clip meets as `solved`."""

    goal: Goal
    solved: Goal
    layer: Layer
    weights: Floats
    """How much it counts in each frame of the layer."""

    @cached_property
    def alone(self) -> Alone:
        goal, known = self.solved, _ALONE.setdefault(self.layer.clip, {})
        return known.get(goal) or known.setdefault(goal, Alone.of(goal, self.layer.clip))

    def is_on(self, bones: Sequence[int]) -> bool:
        return bool(self.goal.place) and self.goal.carrier in bones

    def frames(self, among: slice, least: float = 0.0) -> tuple[slice, slice] | None:
        """Return the frames of a mix in which it counts, if any, and the same of its layer."""
        first = max(among.start - self.layer.start, 0)
        counts = (self.weights[first : max(among.stop - self.layer.start, 0)] > least).nonzero()[0]
        if not len(counts):
            return None
        first, stop = first + int(counts[0]), first + int(counts[-1]) + 1
        return slice(self.layer.start + first, self.layer.start + stop), slice(first, stop)

    def behind(self, mixed: Clip, frames: slice, own: slice) -> Floats:
        """Return the metres by which a mix misses a place on the head or a thigh more."""
        assert self.alone.misses is not None
        return miss(self.goal, mixed, frames) - self.layer.played(self.alone.misses, own)


def follow(mixed: Clip, goals: Sequence[MixedGoal]) -> Clip:
    """Return a mix in which goals are met as nearly as they are alone.

    A head that would leave a hand behind turns less.
    """
    whole = slice(0, mixed.frames)
    touches = [g for g in goals if g.is_on([BONE["head"]]) and g.frames(whole, _HOLDING[0])]
    # A target on an arm moves when that arm follows its own.
    goals = sorted(goals, key=lambda wanted: wanted.goal.seeks_an_arm)
    rotations = mixed.rotations
    followed = replace(mixed, rotations=_followed(mixed, rotations, goals, whole))
    for _ in range(_ROUNDS if touches else 0):
        before, rotations = rotations, _head_held_back(rotations, followed, touches)
        if not len(turned := (before[:, _NECK] != rotations[:, _NECK]).nonzero()[0]):
            break
        frames, again = slice(int(turned[0]), int(turned[-1]) + 1), followed.rotations.copy()
        again[frames] = _followed(mixed, rotations, goals, frames)[frames]
        followed = replace(mixed, rotations=again)
    return followed


def _head_held_back(rotations: Quats, followed: Clip, touches: Sequence[MixedGoal]) -> Quats:
    """Turn the neck back toward how it is alone, as far as hands are left behind."""
    rotations = rotations.copy()
    for touch in touches:
        frames, own = touch.layer.overlap(followed.frames)
        behind = touch.behind(followed, frames, own) * rise(touch.weights[own], _HOLDING)
        if behind.max() > _LEFT_BEHIND:
            share = envelope(1 - _LEFT_BEHIND / np.maximum(behind, _LEFT_BEHIND), _COMES_ROUND)
            neck = touch.layer.turned(touch.layer.clip.rotations[:, _NECK], own)
            turned = rot.slerp(rotations[frames, _NECK], neck, share[:, None])
            rotations[frames, _NECK] = np.where(
                share[:, None, None] > 0, turned, rotations[frames, _NECK]
            )
    return rotations


def _followed(mixed: Clip, rotations: Quats, goals: Sequence[MixedGoal], among: slice) -> Quats:
    """Return other `rotations` of a mix, with each goal followed in turn in some frames."""
    rotations = rotations.copy()
    for wanted in goals:
        if counts := wanted.frames(among):
            (frames, own), local = counts, rotations[counts[0], :BODY_BONES]
            world = forward_kinematics(mixed.rig, local, mixed.root[frames])
            target = _target(wanted.goal, mixed, frames, world)
            if wanted.goal.effector.aims:
                bones, turned = _aimed(wanted, own, world, target)
            else:
                bones, turned = _reached(wanted, own, world, target, mixed.rig, local)
            rotations[frames, bones] = turned
    return rotations


def _target(goal: Goal, clip: Clip, frames: slice, world: WorldPose) -> Vectors:
    if isinstance(goal.target, str) and not goal.place:
        # A prop's points go with its hand, also in frames in which the mix does not show the prop.
        goal = replace(goal, target=goal.target.partition("_")[0] + "_hand")
    return target_of(goal, clip, frames, world)


def _aimed(
    wanted: MixedGoal, own: slice, world: WorldPose, target: Vectors
) -> tuple[list[int], Quats]:
    """Return the neck's bones or an upper arm, turned as far as the target has moved."""
    effector = wanted.goal.effector
    bones = _NECK if effector.kind == "head" else arm_bones(effector.side)[1:2]
    pivot = world.positions[:, bones[-1]]
    former = world.locate(_CHEST, wanted.layer.played(wanted.alone.way, own))
    turn = rot.to_rotvec(rot.arc(former - pivot, target - pivot)) * wanted.weights[own, None]
    shares = np.arange(len(bones) + 1)[:, None] / len(bones)
    chain = world.rotations[:, [PARENTS[bones[0]], *bones]]
    turned = rot.multiply(rot.from_rotvec(turn[:, None] * shares), chain)
    return bones, clamp(rot.multiply(rot.inverse(turned[:, :-1]), turned[:, 1:]), bones)


def _reached(
    wanted: MixedGoal, own: slice, world: WorldPose, target: Vectors, rig: Rig, local: Quats
) -> tuple[list[int], Quats]:
    """Return upper arm, forearm and hand, moved and turned as far as the target is."""
    solo, layer, weights = wanted.alone, wanted.layer, wanted.weights[own]
    upper, lower, hand = bones = arm_bones(wanted.goal.effector.side)[1:]
    carrier = rot.IDENTITY if solo.carrier is None else world.rotations[:, solo.carrier]
    shoulder, wrist = world.positions[:, upper], world.positions[:, hand]
    shift = target + rot.rotate(carrier, layer.played(solo.way, own)) - wrist
    way = wrist + shift * weights[:, None] - shoulder
    # An elbow that is pulled quite straight would snap.
    straightest = _STRAIGHTEST * length(rig.offsets[lower] + rig.offsets[hand])
    way *= np.minimum(np.maximum(length(wrist - shoulder), straightest) / length(way), 1.0)[:, None]

    # A few degrees at the wrist are a hand's breadth at the tip of a spade, so a hand with a prop
    # is turned just as it is alone. Any other keeps what the mix has added.
    turned = world.rotations[:, hand if solo.strain is not None else _CHEST]
    turn = rot.multiply(rot.multiply(carrier, layer.turned(solo.turn, own)), rot.inverse(turned))
    turn = rot.to_rotvec(turn)
    turn = rot.from_rotvec(turn * (weights * rise(length(turn), _WORTH_TURNING))[:, None])
    turned = rot.multiply(turn, world.rotations[:, hand])
    moved = ik.place_limb(rig, local, world, bones, shoulder + way, turned)[:, bones]
    if solo.strain is None:
        return bones, clamp(moved, bones)
    strain = layer.turned(solo.strain, own)
    return bones, rot.multiply(clamp(rot.multiply(moved, rot.inverse(strain)), bones), strain)
