"""Bending whatever pose a skeleton comes in into a T-pose, as an animator would by hand."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Quats, Vectors, across, cross, dot, length, unit
from ..body.bones import BONE, OUTWARD, SIDES
from ..body.rig import STANDARD_RIG
from .fingers import JOINTS
from .hierarchy import Hierarchy
from .names import FINGERS
from .overrides import AXES
from .skeleton import Pose, Skeleton, Take
from .stance import BACKBONE, both, nearest_axis, sampled

# A rest pose that is within these degrees of the T was meant as one, and is left as its author
# made it. Engines take it so too, and a clip must mean the same to them as to us.
_LIMB, _HAND, _PALM, _FINGER, _THUMB = 7.0, 15.0, 30.0, 20.0, 40.0
_BENT = 12.0
"""A knee or an elbow that is bent this far shows which way its hinge lies."""


def straighten(
    skeleton: Skeleton,
    anatomy: Hierarchy,
    bones: Mapping[str, int],
    pose: Pose,
    take: Take | None,
    turn: Quats,
) -> tuple[Pose, str]:
    """Return the T-pose for a `pose` in our axes, and a word for the pose that it was.

    With a `take`, the pose is only a typical one of that, so no part of it is taken as meant.
    """
    puppet = _Puppet(anatomy, bones, pose, exact=take is not None)
    lowered = _degrees(puppet.step("leftUpperArm", "leftLowerArm"), UP) - 90
    if take:
        _trunk(puppet)
    for side in SIDES:
        _arm(puppet, side)
        _leg(puppet, side, _sole(skeleton, bones, side, take, turn) if take else None)
    kind = "none" if take else "T" if lowered < 15 else "A" if lowered < 70 else "arms down"
    return Pose(puppet.places, puppet.rotations), kind


class _Puppet:
    """A pose that is turned one joint at a time, each taking along all that hangs from it.

    If it is `exact`, no part of the pose is taken as meant, so bones get no slack and are squared.
    """

    def __init__(
        self, anatomy: Hierarchy, bones: Mapping[str, int], pose: Pose, *, exact: bool
    ) -> None:
        self.anatomy, self.bones, self.exact = anatomy, bones, exact
        self.places, self.rotations = pose.positions.copy(), pose.rotations.copy()

    def step(self, start: str, end: str) -> Vectors:
        return self.places[self.bones[end]] - self.places[self.bones[start]]

    def rotation(self, bone: str) -> Quats:
        return self.rotations[self.bones[bone]].copy()

    def turn(self, bone: str, rotation: Quats) -> None:
        nodes = self.anatomy.subtree(self.bones[bone])
        pivot = self.places[nodes[0]].copy()
        self.places[nodes] = pivot + rot.rotate(rotation, self.places[nodes] - pivot)
        self.rotations[nodes] = rot.multiply(rotation, self.rotations[nodes])

    def aim(self, bone: str, child: str, slack: float = 0.0) -> None:
        """Point a bone at its child as the standard rig does."""
        wanted = STANDARD_RIG.positions[BONE[child]] - STANDARD_RIG.positions[BONE[bone]]
        self.swing(bone, self.step(bone, child), wanted, slack)

    def swing(self, bone: str, now: Vectors, wanted: Vectors, slack: float = 0.0) -> None:
        if length(now) > 1e-4 and _degrees(now, wanted) > (0.0 if self.exact else slack):
            self.turn(bone, rot.arc(now, wanted))

    def roll(
        self,
        bone: str,
        axis: Vectors,
        now: Vectors,
        wanted: Vectors,
        within: tuple[float, float] = (0.0, 180.0),
    ) -> None:
        """Turn a bone about `axis` to bring `now` to `wanted`, if `within` so many degrees."""
        axis = unit(axis)
        now, wanted = across(now, axis), across(wanted, axis)
        angle = np.arctan2(dot(cross(now, wanted), axis), dot(now, wanted))
        if within[0] <= np.degrees(abs(angle)) <= within[1]:
            self.turn(bone, rot.about(axis, angle))

    def square(self, bone: str, axis: Vectors, wanted: Vectors, most: float = 45.0) -> None:
        """Roll a bone until one of its own axes points the `wanted` way.

        Riggers who lay bones along one axis put the hinge on another, which motion shows roughly.
        """
        if self.exact:
            self.roll(bone, axis, self.own_axis(bone, wanted), wanted, (0.0, most))

    def own_axis(self, bone: str, near: Vectors) -> Vectors:
        own = self.rotation(bone)
        return rot.rotate(own, AXES[nearest_axis(rot.rotate(rot.inverse(own), near))])

    def level(self, bone: str, along: Vectors, second: Vectors, most: float = 45.0) -> None:
        """Square a bone that has no child to aim at, or none whose place is known."""
        if bone in self.bones and _degrees(own := self.own_axis(bone, along), along) <= most:
            self.swing(bone, own, along)
            self.square(bone, along, second)


def _trunk(puppet: _Puppet) -> None:
    trunk = [bone for bone in BACKBONE if bone in puppet.bones]
    hips, shoulders = (puppet.places[both(puppet.bones, bone)] for bone in ("UpperLeg", "UpperArm"))
    puppet.swing("hips", (shoulders - hips).mean(axis=0), UP)
    puppet.roll("hips", UP, puppet.step("rightUpperLeg", "leftUpperLeg"), LEFT)
    for bone, child in pairwise(trunk):
        if bone == "hips":
            puppet.level(bone, UP, LEFT)
            continue
        puppet.swing(bone, puppet.step(bone, child), UP)
        puppet.square(bone, UP, LEFT)
    puppet.level("head", UP, LEFT)


def _arm(puppet: _Puppet, side: str) -> None:
    outward = OUTWARD[side]
    upper, lower, hand = (side + bone for bone in ("UpperArm", "LowerArm", "Hand"))
    if puppet.exact:
        puppet.level(side + "Shoulder", outward, FORWARD, most=15.0)
    _long_bones(puppet, upper, lower, hand, bends=FORWARD)

    knuckles = [f"{side}{finger}Proximal" for finger in FINGERS[1:]]
    knuckles = [bone for bone in knuckles if bone in puppet.bones]
    if len(knuckles) > 1:
        palm = sum(puppet.step(hand, knuckle) for knuckle in knuckles)
        puppet.swing(hand, np.asarray(palm), outward, _HAND)
        row = puppet.step(knuckles[-1], knuckles[0])
        if puppet.exact:
            puppet.roll(hand, outward, row, FORWARD)
        else:
            puppet.roll(lower, puppet.step(lower, hand), row, FORWARD, (_PALM, 180.0))
    elif puppet.exact:
        puppet.level(hand, outward, FORWARD, most=90.0)

    for finger, joints in JOINTS.items():
        chain = [bone for joint in joints if (bone := side + finger + joint) in puppet.bones]
        for bone, child in pairwise(chain):
            puppet.aim(bone, child, _THUMB if finger == "Thumb" else _FINGER)
        if puppet.exact and len(chain) > 1:
            along = puppet.step(*chain[-2:])
            puppet.swing(chain[-1], puppet.own_axis(chain[-1], along), along)


def _leg(puppet: _Puppet, side: str, sole: Vectors | None) -> None:
    upper, lower, foot, toes = (side + bone for bone in ("UpperLeg", "LowerLeg", "Foot", "Toes"))
    flat = puppet.rotation(foot)
    toe_out = puppet.step(foot, toes)[0] if toes in puppet.bones else 0.0
    _long_bones(puppet, upper, lower, foot, bends=-FORWARD)
    if not puppet.exact:
        # Feet stay flat when a character stands with its legs apart. But some skeletons, as
        # CMU's, splay the whole leg, and their toes point ahead only once it has been brought in.
        splayed = np.degrees(rot.angle_between(flat, puppet.rotation(foot))) > 12
        if not (splayed and toe_out and abs(puppet.step(foot, toes)[0]) < abs(toe_out) / 4):
            puppet.turn(foot, rot.multiply(flat, rot.inverse(puppet.rotation(foot))))
        return
    if toes in puppet.bones:
        puppet.aim(foot, toes)
        puppet.square(foot, puppet.step(foot, toes), LEFT)
    if sole is not None:
        puppet.roll(foot, LEFT, rot.rotate(puppet.rotation(foot), sole), UP, (0.0, 30.0))
    puppet.level(toes, FORWARD, LEFT)


def _long_bones(puppet: _Puppet, upper: str, lower: str, end: str, bends: Vectors) -> None:
    """Straighten a limb whose lower bone `bends` toward that direction in the T-pose."""
    puppet.aim(upper, lower, _LIMB)
    axis, fold = puppet.step(upper, lower), puppet.step(lower, end)
    hinge = unit(cross(axis, bends))
    bent = _degrees(axis, fold) > _BENT
    if bent:
        puppet.roll(upper, axis, fold, bends, (0.0, 180.0 if puppet.exact else 60.0))
    puppet.square(upper, axis, hinge, most=25.0 if bent else 45.0)
    puppet.aim(lower, end, _LIMB)
    puppet.square(lower, puppet.step(lower, end), hinge)


def _sole(
    skeleton: Skeleton, bones: Mapping[str, int], side: str, take: Take, turn: Quats
) -> Vectors:
    """Return which way is up, in a foot's own space, while its ankle is at its lowest."""
    foot = skeleton.play(sampled(take), [bones[side + "Foot"]])
    up = rot.rotate(rot.inverse(turn), UP)
    heights = dot(foot.positions[:, 0], up)
    planted = foot.rotations[heights <= np.quantile(heights, 0.3), 0]
    return np.median(rot.rotate(rot.inverse(planted), up), axis=0)


def _degrees(a: Vectors, b: Vectors) -> float:
    return float(np.degrees(np.arctan2(length(cross(a, b)), dot(a, b))))
