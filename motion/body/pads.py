"""The parts that can bear the body's weight, each as a few balls of flesh on its bones."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Vectors
from .bones import SIDES
from .flesh import BALLS, HEELS, PLACES, SOLIDS, Place
from .kinematics import WorldPose
from .rig import Rig


class Pad(NamedTuple):
    """All of its balls touch what it rests on, and the first keeps its place there."""

    bones: Indices
    offsets: Vectors
    """(balls, 3), on the standard rig."""
    radii: Floats

    @classmethod
    def of(cls, *balls: tuple[Place, float]) -> "Pad":
        return cls(
            np.array([place.bone for place, _ in balls]),
            np.array([place.standard_offset for place, _ in balls]),
            np.array([radius for _, radius in balls]),
        )

    def centres(self, rig: Rig, world: WorldPose) -> Vectors:
        """Return the middle of each ball in the world: (frames, balls, 3)."""
        return world.locate(self.bones, rig.build.carry(self.bones, self.offsets))

    def flesh(self, rig: Rig) -> Floats:
        """Return each ball's radius on a rig: (balls,)."""
        return self.radii * rig.build.stretch[self.bones, 2]


def _palm(side: str, along: float, thumbward: float) -> tuple[Place, float]:
    palm = PLACES[f"{side}_hand"]
    shift = (along if side == "left" else -along, 0.0, thumbward)
    return Place(palm.bone, palm.standard_offset + shift, palm.normal), 0.01


_HEAD, _CHEST, _, _, _PELVIS = ((solid.centre, float(solid.radii[2])) for solid in SOLIDS)
PADS: dict[str, Pad] = {
    "hips": Pad.of(_PELVIS),
    "back": Pad.of(_CHEST),
    "chest": Pad.of(_CHEST),
    "belly": Pad.of(_PELVIS),
    "head": Pad.of(_HEAD),
} | {
    f"{side}_{part}": Pad.of(*balls)
    for side in SIDES
    for part, balls in {
        "shoulder": [(Place.at_joint(side + "UpperArm"), 0.05)],
        "elbow": [(Place.at_joint(side + "LowerArm"), 0.04)],
        "hand": [_palm(side, 0, 0), _palm(side, 0.06, 0.03), _palm(side, 0.06, -0.03)],
        "knee": [(Place.at_joint(side + "LowerLeg"), 0.05)],
        "foot": [(BALLS[side], 0.0), (HEELS[side], 0.0)],
        "toes": [(BALLS[side], 0.0)],
    }.items()
}
