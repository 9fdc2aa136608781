"""Two-bone inverse kinematics, in the space of the upper bone's parent."""

from collections.abc import Sequence

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, Vectors, across, cross, dot, length, unit
from ..twins import twinned
from .bones import FEET, PARENTS, SHINS, THIGHS, limb_bones
from .joints import FROM_T_POSE
from .kinematics import WorldPose
from .limits import LIMITS, clamp
from .rig import Rig

MOST_BEND = np.radians(LIMITS["elbow"].span(0)[1])
_LEGS, _BOTH = np.array([THIGHS, SHINS, FEET]), np.ones(2, dtype=bool)
_KNEE = FROM_T_POSE.axes[SHINS[0], 0]


@twinned
def reach(
    upper: Quats, lower: Quats, bone: Vectors, effector: Vectors, hinge: Vectors, target: Vectors
) -> tuple[Quats, Quats]:
    """Change two local rotations as little as brings the effector to the target, or nearest to it.

    `bone` leads from the upper joint to the hinge, in the upper bone's space, as does the unit
    axis `hinge`. `effector` is in the lower bone's space, and `target` is from the upper joint.
    """
    # A dot product with this gives a vector's place in the hinge's plane, with the bone's at 0°.
    flat_bone = across(bone, hinge)
    plane = flat_bone - 1j * cross(hinge, flat_bone)
    limb = rot.rotate(lower, effector)
    flat_limb, straight_on = np.vecdot(plane, limb), np.vecdot(plane, rot.rotate(lower, bone))
    both = bone + limb
    overlap = (dot(target, target) - dot(both, both)) / 2 + np.real(flat_limb)
    wanted = np.arccos((overlap / np.maximum(np.abs(flat_limb), 1e-12)).clip(-1.0, 1.0))

    bend, flexion = (np.arctan2(np.imag(flat), np.real(flat)) for flat in (flat_limb, straight_on))
    least, most = np.minimum(-flexion, 0.0), np.maximum(MOST_BEND - flexion, 0.0)
    lower = rot.multiply(
        rot.about(hinge, np.minimum(np.maximum(wanted - bend, least), most)), lower
    )
    reached = rot.rotate(upper, bone + rot.rotate(lower, effector))
    return rot.multiply(rot.arc(reached, target), upper), lower


def place_foot(
    rig: Rig, rotations: Quats, world: WorldPose, side: str, ankle: Vectors, foot: Quats
) -> Quats:
    """Return local `rotations` with one ankle's place and foot's rotation set, in the world."""
    return place_limb(rig, rotations, world, limb_bones(side, "leg"), ankle, foot)


def place_feet(
    rig: Rig, rotations: Quats, world: WorldPose, ankles: Vectors, feet: Quats, which: Mask
) -> Quats:
    """As `place_foot` for (frames, 2, ...), and for `which` (2,) of the feet, in one pass."""
    return bend_legs(rig, rotations, ankles - world.positions[:, _LEGS[0]], feet, which)


def bend_legs(rig: Rig, rotations: Quats, ways: Vectors, feet: Quats, which: Mask = _BOTH) -> Quats:
    """As `place_feet`, with no body to pose: the `ways` lead from each hip to its ankle."""
    sides, frames = which.nonzero()[0], len(rotations)
    if not len(sides):
        return rotations
    # The legs go one after the other, as if they were frames of one.
    bones = _LEGS.take(sides, axis=1)
    thigh, shin = rotations.swapaxes(0, 1)[bones[:2]].reshape(2, -1, 4)
    way, foot = (a.swapaxes(0, 1)[sides].reshape(len(thigh), -1) for a in (ways, feet))
    bone, effector = rig.offsets.take(bones[1:], axis=0).repeat(frames, axis=1)
    hips = np.concatenate([rotations[:, 0]] * len(sides))
    placed = np.concatenate(_placed(hips, thigh, shin, bone, effector, _KNEE, way, foot))
    rotations = rotations.copy()
    rotations[:, bones.ravel()] = placed.reshape(-1, frames, 4).swapaxes(0, 1)
    return rotations


def place_limb(
    rig: Rig, rotations: Quats, world: WorldPose, bones: Sequence[int], place: Vectors, turn: Quats
) -> Quats:
    """As `place_foot`, for the upper, lower and end bone of an arm or a leg."""
    (upper, lower, end), rotations = bones, rotations.copy()
    rotations[:, upper], rotations[:, lower], rotations[:, end] = _placed(
        world.rotations[:, PARENTS[upper]],
        rotations[:, upper],
        rotations[:, lower],
        rig.offsets[lower],
        rig.offsets[end],
        FROM_T_POSE.axes[lower, 0],
        place - world.positions[:, upper],
        turn,
    )
    return rotations


def _placed(
    parent: Quats,
    upper: Quats,
    lower: Quats,
    bone: Vectors,
    effector: Vectors,
    hinge: Vectors,
    way: Vectors,
    turn: Quats,
) -> tuple[Quats, Quats, Quats]:
    """As `reach`, with the end bone's rotation too. `way` and `turn` are in the world."""
    upper, lower = reach(upper, lower, bone, effector, hinge, rot.rotate(rot.inverse(parent), way))
    carrier = rot.multiply(rot.multiply(parent, upper), lower)
    return upper, lower, rot.multiply(rot.inverse(carrier), turn)


def shift_limb(
    rig: Rig, rotations: Quats, world: WorldPose, bones: Sequence[int], by: Vectors
) -> Quats:
    """Return local `rotations` with a hand or a foot moved, unturned, as far as joints allow."""
    end, own = bones[-1], list(bones)
    moved = place_limb(
        rig, rotations, world, own, world.positions[:, end] + by, world.rotations[:, end]
    )
    moved[:, own] = clamp(moved[:, own], own)
    return np.where((length(by) > 0)[:, None, None], moved, rotations)


@twinned
def swivel(upper: Quats, hinge: Vectors, target: Vectors, pole: Vectors) -> Quats:
    """Turn a limb about the line to its target until the middle joint sticks out toward `pole`."""
    line = unit(target)
    # The hinge says which way the joint sticks out even when the limb is straight.
    axis = rot.rotate(upper, hinge)
    cosine, sine = dot(cross(line, axis), pole), dot(axis, line) * dot(pole, line) - dot(axis, pole)
    return rot.multiply(rot.about(line, np.arctan2(sine, cosine)), upper)


def signed_angle(start: Vectors, end: Vectors, axis: Vectors) -> Floats:
    """Return the radians about a unit `axis` from one vector to another, both square to it."""
    return np.arctan2(dot(cross(start, end), axis), dot(start, end))
