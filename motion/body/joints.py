"""The joints of trunk and limbs, and their rotations as two angles of swing and one of twist."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, sine_and_cosine, unwrapped
from ..twins import twinned
from .bones import BODY_BONES, BONE, SIDES

_Axis: TypeAlias = tuple[int, int, int]
_X, _Y, _Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
_NOT_X, _NOT_Y, _NOT_Z = (-1, 0, 0), (0, -1, 0), (0, 0, -1)

Axes: TypeAlias = tuple[_Axis, _Axis, _Axis]
"""The axes of a left or central joint's two swings and its twist, in the parent's space."""

MIRROR = np.array([1.0, -1.0, -1.0])
"""Turns an axis of rotation on the left into the one that means the same on the right."""


class Joint(NamedTuple):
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


class SwingTwist:
    """Converts the body bones' rotations to and from degrees: two of swing, one of twist.

    The two swing angles are the components of one rotation vector, so neither comes first.

    In a joint's own axes a quaternion is two complex numbers, one across the bone and one along
    it. The twist is the phase of the second, and only turns the first within its plane.
    """

    def __init__(self, axes: Floats, twist_first: Mask) -> None:
        """`axes` is (bones, 3, 3), each along x, y or z. `twist_first` is (bones,)."""
        self.axes, self._twist_first = axes, twist_first
        self._subsets: dict[tuple[int, ...], SwingTwist] = {}
        # Twisting first, or about a left-handed third axis, turns that plane the other way.
        spin = np.linalg.det(axes).round() * np.where(twist_first, -1, 1)
        self.half_radians = spin * np.pi / 360
        basis = np.zeros((len(axes), 4, 4))
        basis[:, :2, :3], basis[:, 2, 3] = axes[:, :2], 1.0
        basis[:, 3, :3] = axes[:, 2] * spin[:, None]
        self._to_own, self._from_own = _shuffle(basis), _shuffle(basis.swapaxes(1, 2))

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
        if (key := tuple(bones)) not in self._subsets:
            self._subsets[key] = SwingTwist(self.axes[bones], self._twist_first[bones])
        return self._subsets[key]

    @twinned
    def join(self, angles: Floats) -> Quats:
        """(..., bones, 3) -> (..., bones, 4)."""
        first, second = angles[..., 0], angles[..., 1]
        degrees = np.sqrt(first * first + second * second) + 1e-100
        halves = np.array([degrees * (np.pi / 360), angles[..., 2] * self.half_radians])
        (across, twist_sine), (along, twist_cosine) = sine_and_cosine(halves)
        across /= degrees
        first, second, own = first * across, second * across, np.empty((*degrees.shape, 4))
        own[..., 0] = first * twist_cosine + second * twist_sine
        own[..., 1] = second * twist_cosine - first * twist_sine
        own[..., 2], own[..., 3] = along * twist_cosine, along * twist_sine
        return self._from_own(own)

    @twinned
    def split(self, rotations: Quats, *, unwrap: bool = False) -> Floats:
        """(..., bones, 4) -> (..., bones, 3).

        With `unwrap` the first axis is time, and angles count on past half a turn.
        """
        pairs = self._to_own(rot.continuous(rot.canonical(rotations)) if unwrap else rotations)
        # A swing of exactly half a turn has no twist to speak of, and this makes that 0.
        across, along = pairs.view(complex)[..., 0], pairs.view(complex)[..., 1] + 1e-100
        half, sine = np.arctan(np.imag(along) / np.real(along)), np.abs(across)
        if unwrap:
            half = unwrapped(half, np.pi)
            twist = np.exp(1j * half)
            swing, cosine, size = across * twist, np.real(along * twist.conj()), sine
        else:
            swing, cosine = across * along, np.abs(along)
            size = sine * cosine
        scale = np.arctan2(sine, cosine) / np.maximum(size, 1e-200) * (360 / np.pi)
        angles = np.empty((*half.shape, 3))
        angles[..., 0], angles[..., 1] = np.real(swing) * scale, np.imag(swing) * scale
        angles[..., 2] = half / self.half_radians
        return angles


def _shuffle(matrices: Floats) -> Callable[[Floats], Floats]:
    """Return a quick way to apply matrices (bones, 4, 4) that only swap and negate components."""
    sources = np.abs(matrices).argmax(axis=2) + 4 * np.arange(len(matrices))[:, None]
    signs = matrices.sum(axis=2)
    return lambda values: values.reshape(*values.shape[:-2], signs.size).take(sources, -1) * signs


FROM_T_POSE = SwingTwist.along(AXES)
