"""The study's 20-joint Mixamo rig, and the way between its Unity rotations and ours.

The numbers were measured from the rig in SHINIK90/Tesis-Dynamic-GPT-Anim-Generation.
"""

import math

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, Indices, Quats
from ...body.bones import BONE, PARENTS

# The study's name, ours, Mixamo's; the rest rotation and the x, y, z ranges, in Unity's space.
_ROWS = [
    ("Hips", "hips", "Hips", (0.0, 0.0, 0.0, 1.0), ((-90, 90), (0, 360), (-90, 90))),
    (
        "LowerBack",
        "spine",
        "Spine",
        (-0.01779, 0.0, 0.0, 0.99984),
        ((-20, 20), (-15, 15), (-15, 15)),
    ),
    ("MiddleBack", "chest", "Spine1", (0.0, 0.0, 0.0, 1.0), ((-20, 20), (-15, 15), (-15, 15))),
    ("UpperBack", "upperChest", "Spine2", (0.0, 0.0, 0.0, 1.0), ((-20, 20), (-15, 15), (-15, 15))),
    ("Neck", "neck", "Neck", (0.01779, 0.0, 0.0, 0.99984), ((-10, 20), (-50, 50), (-30, 30))),
    ("Head", "head", "Head", (0.0, 0.0, 0.0, 1.0), ((-30, 30), (-20, 20), (-10, 10))),
    (
        "LeftScapula",
        "leftShoulder",
        "LeftShoulder",
        (-0.56583, 0.42219, -0.57195, -0.41769),
        ((60, 125), (-90, -45), (-5, 5)),
    ),
    (
        "LeftShoulder",
        "leftUpperArm",
        "LeftArm",
        (-0.14899, -0.00979, -0.00396, 0.98878),
        ((0, 70), (-60, 90), (-5, 5)),
    ),
    (
        "LeftElbow",
        "leftLowerArm",
        "LeftForeArm",
        (0.0, 0.00399, 0.0, 0.99999),
        ((-5, 5), (0, 90), (-150, 0)),
    ),
    (
        "LeftWrist",
        "leftHand",
        "LeftHand",
        (0.00787, -0.00907, 0.0533, 0.99851),
        ((-60, 60), (-5, 5), (-30, 30)),
    ),
    (
        "RightScapula",
        "rightShoulder",
        "RightShoulder",
        (-0.56569, -0.4223, 0.57208, -0.4176),
        ((60, 125), (45, 90), (-5, 5)),
    ),
    (
        "RightShoulder",
        "rightUpperArm",
        "RightArm",
        (-0.14898, 0.01009, 0.00416, 0.98878),
        ((0, 70), (-90, 60), (-5, 5)),
    ),
    (
        "RightElbow",
        "rightLowerArm",
        "RightForeArm",
        (0.0, -0.00418, 0.0, 0.99999),
        ((-5, 5), (0, 90), (0, 150)),
    ),
    (
        "RightWrist",
        "rightHand",
        "RightHand",
        (0.00905, 0.01698, -0.05325, 0.9984),
        ((-60, 60), (-5, 5), (-30, 30)),
    ),
    (
        "LeftLegHipJoint",
        "leftUpperLeg",
        "LeftUpLeg",
        (0.0023, -0.03233, 0.99947, 0.00339),
        ((-115, 45), (-45, 45), (135, 210)),
    ),
    (
        "LeftKnee",
        "leftLowerLeg",
        "LeftLeg",
        (0.01298, 9e-05, 0.00714, 0.99989),
        ((-150, 0), (-5, 5), (-5, 5)),
    ),
    (
        "LeftAnkle",
        "leftFoot",
        "LeftFoot",
        (0.50769, 0.02978, -0.0567, 0.85916),
        ((20, 80), (-30, 30), (-20, 20)),
    ),
    (
        "RightLegHipJoint",
        "rightUpperLeg",
        "RightUpLeg",
        (0.0024, 0.0337, -0.99942, 0.00338),
        ((-115, 45), (-45, 45), (135, 210)),
    ),
    (
        "RightKnee",
        "rightLowerLeg",
        "RightLeg",
        (0.01657, -0.00012, -0.00713, 0.99984),
        ((-150, 0), (-5, 5), (-5, 5)),
    ),
    (
        "RightAnkle",
        "rightFoot",
        "RightFoot",
        (0.50389, -0.03052, 0.05686, 0.86135),
        ((20, 80), (-30, 30), (-20, 20)),
    ),
]

JOINTS: tuple[str, ...] = tuple(row[0] for row in _ROWS)
JOINT: dict[str, int] = {name: index for index, name in enumerate(JOINTS)}
JOINT_BONES: Indices = np.array([BONE[row[1]] for row in _ROWS])
MIXAMO_JOINTS: dict[str, str] = {row[2].lower(): row[0] for row in _ROWS}
REST: Quats = rot.normalise(np.array([row[3] for row in _ROWS]))
RANGES: Floats = np.array([row[4] for row in _ROWS], dtype=float)
"""(joints, 3, 2): the lowest and highest degrees about x, y and z."""

_HANDEDNESS = np.array([1.0, -1.0, -1.0, 1.0])


def _rest_in_world() -> tuple[Quats, Quats]:
    """Return, in our space, the rest rotation of each joint's parent and of the joint itself."""
    world = {-1: rot.IDENTITY}
    for bone, rest in zip(JOINT_BONES.tolist(), REST, strict=True):
        world[bone] = rot.multiply(world[int(PARENTS[bone])], rest * _HANDEDNESS)
    parents = np.array([world[parent] for parent in PARENTS[JOINT_BONES].tolist()])
    return parents, np.array([world[bone] for bone in JOINT_BONES.tolist()])


_PARENT_REST, WORLD_REST = _rest_in_world()


_FROM_UNITY = rot.multiply(
    rot.multiply(_PARENT_REST[:, None], np.diag(_HANDEDNESS)), rot.inverse(WORLD_REST)[:, None]
)
"""(joints, 4, 4): a rotation between two fixed ones is linear in its components."""


def from_unity(rotations: Quats, joints: Indices | slice = slice(None)) -> Quats:
    """Turn the rig's local rotations (..., joints, 4) into ours, for all the joints or some."""
    return _by_joint(rotations, _FROM_UNITY[joints])


def to_unity(rotations: Quats, joints: Indices | slice = slice(None)) -> Quats:
    """Undo `from_unity`."""
    return _by_joint(rotations, _FROM_UNITY[joints].swapaxes(1, 2))


def _by_joint(rotations: Quats, matrices: Floats) -> Quats:
    frames = rotations.reshape(math.prod(rotations.shape[:-2]), len(matrices), 4)
    return (frames.swapaxes(0, 1) @ matrices).swapaxes(0, 1).reshape(rotations.shape)


def euler_near_ranges(rotations: Quats) -> Floats:
    """Of the many Euler degrees for each rotation, return those nearest to its joint's ranges.

    (joints, 4) -> (joints, 3).
    """
    usual = np.degrees(rot.to_euler_yxz(rotations))
    middle = np.where(np.ptp(RANGES, axis=-1) < 360, RANGES.mean(axis=-1), 0.0)
    both = np.stack([usual, usual * (-1, 1, 1) + 180])
    away = (both - middle + 180) % 360 - 180
    return middle + away[np.abs(away).sum(axis=-1).argmin(axis=0), np.arange(len(JOINTS))]
