"""The joints of trunk and limbs, and their rotations as two angles of swing and one of twist."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, dot, length
from .skeleton import BODY_BONES, BONE, SIDES

_Axis: TypeAlias = tuple[int, int, int]
_X, _Y, _Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
_NOT_X, _NOT_Y, _NOT_Z = (-1, 0, 0), (0, -1, 0), (0, 0, -1)

Axes: TypeAlias = tuple[_Axis, _Axis, _Axis]
"""The axes of a left or central joint's two swings and its twist, in the parent's space."""

MIRROR = np.array([1.0, -1.0, -1.0])
"""Turns an axis of rotation on the left into the one that means the same on the right."""


@dataclass(frozen=True)
class Joint:
    """A joint as anatomy names it. The spine and the neck each spread over several bones."""

    kind: str
    side: str
    """Either "left" or "right", and "" along the trunk."""
    bones: tuple[int, ...]
    shares: tuple[float, ...]

    @property
    def name(self) -> str:
        return f"{self.side}_{self.kind}" if self.side else self.kind

    @property
    def chain(self) -> str:
        """The part of the body that it belongs to: "trunk", "head", `SIDE_arm` or `SIDE_leg`."""
        if not self.side:
            return "head" if self.kind == "head" else "trunk"
        return f"{self.side}_{'leg' if self.kind in ('hip', 'knee', 'ankle', 'toes') else 'arm'}"


_TRUNK = {
    "pelvis": {"hips": 1.0},
    "spine": {"spine": 0.36, "chest": 0.34, "upperChest": 0.3},
    "head": {"neck": 0.45, "head": 0.55},
}
_LIMBS = {
    "clavicle": "Shoulder",
    "shoulder": "UpperArm",
    "elbow": "LowerArm",
    "wrist": "Hand",
    "hip": "UpperLeg",
    "knee": "LowerLeg",
    "ankle": "Foot",
    "toes": "Toes",
}
JOINTS: dict[str, Joint] = {
    joint.name: joint
    for joint in [
        *(
            Joint(kind, "", tuple(BONE[bone] for bone in shares), tuple(shares.values()))
            for kind, shares in _TRUNK.items()
        ),
        *(
            Joint(kind, side, (BONE[side + bone],), (1.0,))
            for side in SIDES
            for kind, bone in _LIMBS.items()
        ),
    ]
}
JOINT_OF: dict[int, Joint] = {bone: joint for joint in JOINTS.values() for bone in joint.bones}

AXES: dict[str, Axes] = {
    "pelvis": (_X, _NOT_Z, _Y),
    "spine": (_X, _NOT_Z, _Y),
    "head": (_X, _NOT_Z, _Y),
    "clavicle": (_Z, _NOT_Y, _X),
    "shoulder": (_NOT_Y, _Z, _NOT_X),
    "elbow": (_NOT_Y, _Z, _X),
    "wrist": (_NOT_Z, _NOT_Y, _X),
    "hip": (_NOT_X, _Z, _Y),
    "knee": (_X, _Z, _Y),
    "ankle": (_NOT_X, _NOT_Z, _Y),
    "toes": (_NOT_X, _Y, _Z),
}
"""Each kind of joint's axes in the T-pose."""

# A turned head nods toward where it faces, and a turned hand bends toward its own palm.
_TWIST_FIRST = ("pelvis", "spine", "head", "wrist")


@dataclass(frozen=True, eq=False)
class SwingTwist:
    """Converts the body bones' rotations to and from degrees: two of swing, one of twist.

    The two swing angles are the components of one rotation vector, so neither comes first.
    """

    axes: Floats
    """(bones, 3, 3)"""
    twist_first: Mask

    @classmethod
    def along(cls, axes: Mapping[str, Axes]) -> Self:
        joints = [JOINT_OF[bone] for bone in range(BODY_BONES)]
        return cls(
            np.array(
                [axes[j.kind] * (MIRROR if j.side == "right" else np.ones(3)) for j in joints]
            ),
            np.array([joint.kind in _TWIST_FIRST for joint in joints]),
        )

    def only(self, bones: list[int]) -> "SwingTwist":
        """Return the converter for arrays that hold just these bones."""
        return SwingTwist(self.axes[bones], self.twist_first[bones])

    def join(self, angles: Floats) -> Quats:
        """(..., bones, 3) -> (..., bones, 4)."""
        turns = np.radians(angles)[..., None] * self.axes
        swing = rot.from_rotvec(turns[..., 0, :] + turns[..., 1, :])
        twist = rot.from_rotvec(turns[..., 2, :])
        return self._ordered(twist, swing)

    def split(self, rotations: Quats, *, unwrap: bool = False) -> Floats:
        """(..., bones, 4) -> (..., bones, 3).

        With `unwrap` the first axis is time, and angles count on past half a turn.
        """
        axis = self.axes[:, 2]
        rotations = rot.canonical(rotations)
        twist = rot.twist_angle(rotations, axis)
        if unwrap:
            rotations, twist = rot.continuous(rotations), np.unwrap(twist, axis=0)
        swing = self._ordered(rot.about(axis, -twist), rotations)
        sine = length(swing[..., :3])
        scale = 2 * np.arctan2(sine, swing[..., 3]) / np.maximum(sine, 1e-12)
        first, second = (scale * dot(swing[..., :3], self.axes[:, i]) for i in (0, 1))
        return np.degrees(np.stack([first, second, twist], axis=-1))

    def _ordered(self, twist: Quats, swing: Quats) -> Quats:
        first = self.twist_first[:, None]
        return rot.multiply(np.where(first, twist, swing), np.where(first, swing, twist))


FROM_T_POSE = SwingTwist.along(AXES)
