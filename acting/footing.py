"""`Footing`: where on the floor a body stands, and which way it faces."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import FLAT, UP, Floats, Quats, Vectors
from ..motion.blending.placing import stood_at
from ..motion.clip import Poses
from ..motion.clip.span import Point

_Angles = TypeVar("_Angles", float, Floats)


@dataclass(frozen=True)
class Footing:
    """Metres in the scene, and degrees to the left of +Z."""

    x: float = 0.0
    z: float = 0.0
    facing: float = 0.0

    @classmethod
    def at(cls, place: Point | Vectors, facing: float) -> Self:
        return cls(float(place[0]), float(place[2]), float(facing))

    @property
    def place(self) -> Vectors:
        return np.array([self.x, 0.0, self.z])

    @property
    def turn(self) -> Quats:
        return rot.about(UP, np.radians(self.facing))

    @property
    def undone(self) -> "Footing":
        """The footing that takes this one back to the origin."""
        return Footing.at(self.seen(np.zeros(3)), -self.facing) if self != Footing() else self

    def seen(self, points: Vectors) -> Vectors:
        """Return points of the scene as metres left, up and forward of the body."""
        return rot.rotate(rot.inverse(self.turn), points - self.place)

    def in_scene(self, points: Vectors) -> Vectors:
        """Undo `seen`."""
        return rot.rotate(self.turn, points) + self.place

    def put(self, clip: Clip) -> Clip:
        """Return a clip that was made at the origin, as it plays here."""
        return clip if self == Footing() else stood_at(clip, self.place, np.radians(self.facing))

    def put_poses(self, poses: Poses) -> Poses:
        if self == Footing():
            return poses
        rotations = poses.rotations.copy()
        rotations[:, 0] = rot.multiply(self.turn, rotations[:, 0])
        return replace(poses, rotations=rotations, root=self.in_scene(poses.root))

    def toward(self, point: Vectors) -> "Footing":
        """Return this place, facing a point."""
        way = (point - self.place) * FLAT
        return Footing(self.x, self.z, heading_of(way)) if way.any() else self


def heading_of(way: Vectors) -> float:
    """Return the degrees by which a direction is left of +Z."""
    return float(np.degrees(np.arctan2(way[0], way[2])))


def wrapped(degrees: _Angles) -> _Angles:
    """Return the same turn the short way round."""
    return (degrees + 180.0) % 360.0 - 180.0
