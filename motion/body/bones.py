"""The bones of VRM 1.0's humanoid: their names, their tree, and their places in the T-pose."""

import re
from typing import Literal, TypeAlias

import numpy as np

from ..arrays import LEFT, Indices, Vectors

Side: TypeAlias = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")
OTHER_SIDE: dict[str, Side] = {"left": "right", "right": "left"}
OUTWARD: dict[str, Vectors] = {"left": LEFT, "right": -LEFT}
"""The way from the middle of the body to each side, along which its arm lies in the T-pose."""
_OTHER_WORD = {**OTHER_SIDE, "Left": "Right", "Right": "Left"}
_SIDE_WORD = re.compile(r"(?:(?<![a-z])(?:left|right)|Left|Right)(?![a-z])")

_Row: TypeAlias = tuple[str, str | None, tuple[float, float, float]]

# Name, parent, and place in the T-pose, in metres. Trunk and limbs have the proportions of the
# study's rig, made straight and symmetric, so that its clips touch what they were made to touch.
_TRUNK: list[_Row] = [
    ("hips", None, (0.0, 0.954, 0.0)),
    ("spine", "hips", (0.0, 1.055, -0.004)),
    ("chest", "spine", (0.0, 1.172, -0.008)),
    ("upperChest", "chest", (0.0, 1.306, -0.013)),
    ("neck", "upperChest", (0.0, 1.457, -0.018)),
    ("head", "neck", (0.0, 1.538, 0.009)),
]
_LEFT_LIMBS: list[_Row] = [
    ("leftShoulder", "upperChest", (0.06, 1.439, -0.018)),
    ("leftUpperArm", "leftShoulder", (0.179, 1.402, -0.018)),
    ("leftLowerArm", "leftUpperArm", (0.417, 1.402, -0.018)),
    ("leftHand", "leftLowerArm", (0.662, 1.402, -0.018)),
    ("leftUpperLeg", "hips", (0.094, 0.899, 0.0)),
    ("leftLowerLeg", "leftUpperLeg", (0.094, 0.476, -0.022)),
    ("leftFoot", "leftLowerLeg", (0.094, 0.085, -0.042)),
    ("leftToes", "leftFoot", (0.094, 0.015, 0.083)),
]
_LEFT_DETAILS: list[_Row] = [
    ("leftEye", "head", (0.031, 1.632, 0.088)),
    ("leftThumbMetacarpal", "leftHand", (0.684, 1.395, 0.002)),
    ("leftThumbProximal", "leftThumbMetacarpal", (0.712, 1.395, 0.03)),
    ("leftThumbDistal", "leftThumbProximal", (0.734, 1.395, 0.052)),
    ("leftIndexProximal", "leftHand", (0.749, 1.402, 0.011)),
    ("leftIndexIntermediate", "leftIndexProximal", (0.786, 1.402, 0.011)),
    ("leftIndexDistal", "leftIndexIntermediate", (0.81, 1.402, 0.011)),
    ("leftMiddleProximal", "leftHand", (0.751, 1.402, -0.009)),
    ("leftMiddleIntermediate", "leftMiddleProximal", (0.791, 1.402, -0.009)),
    ("leftMiddleDistal", "leftMiddleIntermediate", (0.817, 1.402, -0.009)),
    ("leftRingProximal", "leftHand", (0.748, 1.402, -0.028)),
    ("leftRingIntermediate", "leftRingProximal", (0.785, 1.402, -0.028)),
    ("leftRingDistal", "leftRingIntermediate", (0.809, 1.402, -0.028)),
    ("leftLittleProximal", "leftHand", (0.742, 1.402, -0.046)),
    ("leftLittleIntermediate", "leftLittleProximal", (0.772, 1.402, -0.046)),
    ("leftLittleDistal", "leftLittleIntermediate", (0.791, 1.402, -0.046)),
]


def _both_sides(rows: list[_Row]) -> list[_Row]:
    return rows + [
        (name.replace("left", "right"), parent and parent.replace("left", "right"), (-x, y, z))
        for name, parent, (x, y, z) in rows
    ]


_BODY = _TRUNK + _both_sides(_LEFT_LIMBS)
_ROWS: list[_Row] = [*_BODY, ("jaw", "head", (0.0, 1.575, 0.035)), *_both_sides(_LEFT_DETAILS)]

BONES: tuple[str, ...] = tuple(name for name, _, _ in _ROWS)
"""Every bone, parents first. Trunk and limbs come before face and fingers."""
BODY_BONES = len(_BODY)
"""How many of `BONES` are trunk and limbs."""
BONE: dict[str, int] = {name: index for index, name in enumerate(BONES)}
PARENTS: Indices = np.array([BONE[parent] if parent else -1 for _, parent, _ in _ROWS])
STANDARD_POSITIONS: Vectors = np.array([place for _, _, place in _ROWS])
"""(bones, 3): the T-pose of a person 1.75 m tall."""
STANDARD_POSITIONS.flags.writeable = False

THIGHS, SHINS, FEET, TOES = (
    [BONE[side + bone] for side in SIDES] for bone in ("UpperLeg", "LowerLeg", "Foot", "Toes")
)


def swap_sides(text: str) -> str:
    """Exchange the words left and right, as in "left_hand", "leftHand" or "mouthSmileLeft"."""
    return _SIDE_WORD.sub(lambda word: _OTHER_WORD[word[0]], text)


MIRROR_BONES = [BONE[swap_sides(bone)] for bone in BONES]
"""For each bone, its like on the other side, or itself."""


def limb_bones(side: str, limb: str) -> tuple[int, int, int]:
    """Return the upper, lower and end bone of an "arm" or a "leg"."""
    upper, lower, end = {
        "arm": ("UpperArm", "LowerArm", "Hand"),
        "leg": ("UpperLeg", "LowerLeg", "Foot"),
    }[limb]
    return BONE[side + upper], BONE[side + lower], BONE[side + end]


def arm_bones(side: str) -> list[int]:
    """Return the clavicle, upper arm, forearm and hand."""
    return [BONE[side + "Shoulder"], *limb_bones(side, "arm")]


def subtree(bone: int) -> list[int]:
    """Return a bone and all that hang from it."""
    found = [bone]
    for child, parent in enumerate(PARENTS.tolist()):
        if parent in found:
            found.append(child)
    return found
