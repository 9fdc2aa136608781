"""The body around the bones: named places on its surface, and the solids that it fills.

The tables are for the standard rig in its T-pose, and for the left side where there are two.
On another rig each entry follows that rig's `Build`.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, Quats, Vectors, unit
from .bones import BODY_BONES, BONE, PARENTS, SIDES
from .kinematics import WorldPose
from .rig import STANDARD_RIG, Rig

_Triple: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Place:
    """A point that moves with a bone, and the way that the skin faces there."""

    bone: int
    standard_offset: Vectors
    normal: Vectors

    @classmethod
    def at_joint(cls, bone: str) -> "Place":
        """Return the point about which a bone turns. It has no skin, and faces forward."""
        return cls(BONE[bone], np.zeros(3), FORWARD)

    def offset(self, rig: Rig) -> Vectors:
        """Return the point in its bone's space."""
        return rig.build.carry(self.bone, self.standard_offset)

    def path(self, rig: Rig, world: WorldPose) -> Vectors:
        """Return the point in the world: (frames, 3)."""
        return world.locate(self.bone, self.offset(rig))

    def on_body(self, rig: Rig, rotations: Quats) -> tuple[int, Vectors]:
        """Return the body bone that carries it, and the point in that bone's space.

        For a fingertip that is the hand, with a point for each frame of the local `rotations`.
        """
        bone, point = self.bone, self.offset(rig)
        while bone >= BODY_BONES:
            point = rig.offsets[bone] + rot.rotate(rotations[:, bone], point)
            bone = int(PARENTS[bone])
        return bone, point


class Solid(NamedTuple):
    """An ellipsoid of flesh that no limb can pass through."""

    name: str
    centre: Place
    radii: Vectors


def _place(bone: str, point: _Triple, normal: _Triple = (0, 0, 1), side: str = "left") -> Place:
    mirror = np.array([1.0 if side == "left" else -1.0, 1.0, 1.0])
    index = BONE[bone.replace("left", side)]
    return Place(index, mirror * point - STANDARD_RIG.positions[index], unit(mirror * normal))


_CENTRAL: dict[str, tuple[str, _Triple, _Triple]] = {
    "top_of_head": ("head", (0, 1.75, 0.01), (0, 1, 0)),
    "back_of_head": ("head", (0, 1.65, -0.088), (0, 0.1, -1)),
    "forehead": ("head", (0, 1.682, 0.098), (0, 0.2, 1)),
    "eyes": ("head", (0, 1.632, 0.105), (0, 0, 1)),
    "nose": ("head", (0, 1.598, 0.121), (0, 0, 1)),
    "mouth": ("head", (0, 1.566, 0.104), (0, -0.1, 1)),
    "chin": ("head", (0, 1.528, 0.09), (0, -0.5, 1)),
    "back_of_neck": ("neck", (0, 1.5, -0.062), (0, 0.2, -1)),
    "chest": ("upperChest", (0, 1.31, 0.108), (0, 0.15, 1)),
    "belly": ("spine", (0, 1.07, 0.098), (0, 0, 1)),
    "lower_back": ("spine", (0, 1.05, -0.092), (0, 0, -1)),
}
_SIDED: dict[str, tuple[str, _Triple, _Triple]] = {
    "temple": ("head", (0.068, 1.665, 0.055), (1, 0.1, 0.4)),
    "ear": ("head", (0.082, 1.62, 0.005), (1, 0, 0)),
    "cheek": ("head", (0.056, 1.585, 0.068), (1, -0.2, 0.7)),
    "shoulder": ("leftShoulder", (0.15, 1.44, 0.025), (0, 1, 1)),
    "upper_arm": ("leftUpperArm", (0.3, 1.433, 0.013), (0, 1, 1)),
    "elbow": ("leftLowerArm", (0.417, 1.402, -0.056), (0, 0, -1)),
    "wrist": ("leftLowerArm", (0.645, 1.424, -0.018), (0, 1, 0)),
    "hand": ("leftHand", (0.728, 1.387, -0.018), (0, -1, 0)),
    "hip": ("hips", (0.15, 1.0, 0.015), (1, 0.25, 0.2)),
    "thigh": ("leftUpperLeg", (0.094, 0.7, 0.066), (0, 0, 1)),
    "knee": ("leftUpperLeg", (0.094, 0.51, 0.036), (0, 0, 1)),
    "foot": ("leftFoot", (0.094, 0.062, 0.045), (0, 1, 0.6)),
}
PLACES: dict[str, Place] = {name: _place(*row) for name, row in _CENTRAL.items()} | {
    f"{side}_{name}": _place(*row, side) for name, row in _SIDED.items() for side in SIDES
}
"""What a hand or a foot can touch. `SIDE_hand` is the middle of the palm."""

FINGERTIPS: dict[str, Place] = {
    side: _place("leftIndexDistal", (0.831, 1.402, 0.011), (1, 0, 0), side) for side in SIDES
}
HEELS: dict[str, Place] = {
    side: _place("leftFoot", (0.094, 0.0, -0.085), (0, -1, 0), side) for side in SIDES
}
BALLS: dict[str, Place] = {
    side: _place("leftFoot", (0.094, 0.0, 0.083), (0, -1, 0), side) for side in SIDES
}

SOLIDS: tuple[Solid, ...] = tuple(
    Solid(name, _place(bone, centre), np.array(radii))
    for name, bone, centre, radii in [
        ("head", "head", (0, 1.635, 0.01), (0.077, 0.115, 0.098)),
        ("chest", "upperChest", (0, 1.31, -0.005), (0.15, 0.16, 0.112)),
        ("chest", "chest", (0, 1.2, 0.0), (0.14, 0.16, 0.104)),
        ("belly", "spine", (0, 1.08, 0.003), (0.135, 0.15, 0.095)),
        ("pelvis", "hips", (0, 0.95, -0.008), (0.16, 0.12, 0.105)),
    ]
)

THIGHS: tuple[Solid, ...] = tuple(
    Solid(
        f"{side} thigh",
        _place("leftUpperLeg", (0.094, 0.73, 0), side=side),
        np.array((0.072, 0.24, 0.075)),
    )
    for side in SIDES
)

MID_FINGERS: dict[str, Place] = {
    side: _place("leftHand", (0.78, 1.395, -0.015), (1, 0, 0), side) for side in SIDES
}
"""About the middle of the fingers, open or closed."""
