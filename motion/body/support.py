"""What the body rests on, and where the hips must be for that to lie still on the floor."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import FLAT, FORWARD, Floats, Mask, Vectors, dot, paces, unit
from ..curves import rise, smoothstep
from ..lazy import cached_property
from ..twins import twinned
from .bones import BONE, FEET, SIDES, TOES
from .flesh import BALLS, HEELS, PLACES, SOLIDS, Place
from .kinematics import WorldPose
from .rig import Rig

ON_FLOOR = 0.018
"""A foot lower than this, in metres, is on the floor."""
_SHORTEST_STRIDE, _TOE_LENGTH = 0.15, 0.06
_DEEPEST_DIP = 0.06
"""About the most metres by which a swinging foot may be written below the standing one."""
_JOLT = 0.004
"""A change of feet at 1 m/s is as unlikely as standing on the higher for these metre-seconds."""
_SOFT_PARTS, _SOFT_SOLE = 0.002, 0.004
"""The metres within which the lowest parts, or a heel and its ball, share the weight."""


# Each part's name, its middle, and the metres of flesh around that.
_SOLES = [(f"{side} foot", places[side], 0.0) for side in SIDES for places in (HEELS, BALLS)]
_BODY = [
    *((f"{side} knee", Place.at_joint(side + "LowerLeg"), 0.05) for side in SIDES),
    *((solid.name, solid.centre, float(solid.radii[2])) for solid in SOLIDS),
]
_ARMS = [
    *((f"{side} elbow", Place.at_joint(side + "LowerArm"), 0.04) for side in SIDES),
    *((f"{side} hand", PLACES[f"{side}_hand"], 0.01) for side in SIDES),
]
_PARTS = _SOLES + _BODY + _ARMS
SOLE_PARTS = len(_SOLES)
"""How many of the parts are heels and balls. They come first."""
PART_NAMES: tuple[str, ...] = tuple(name for name, _, _ in _PARTS)
PART_BONES = np.array([place.bone for _, place, _ in _PARTS])
_OFFSETS = np.array([place.standard_offset for _, place, _ in _PARTS])
_RADII = np.array([radius for _, _, radius in _PARTS])
_CHEST = BONE["upperChest"]


@dataclass(frozen=True, eq=False, repr=False)
class Underside:
    """The lowest point of each part that can meet the floor, starting with heels and balls."""

    points: Vectors
    """(frames, parts, 3)"""
    bearing: Floats
    """(frames, parts): each point's height, raised out of reach where it would bear no weight."""

    @classmethod
    def of(cls, rig: Rig, world: WorldPose) -> "Underside":
        offsets, radii = _parts_on(rig)
        points, at = world.locate(PART_BONES, offsets), world.positions
        points[..., 1] -= radii
        # Arms carry the body only when the feet are not under it, as in a push-up or a handstand.
        x, y, z = ((at[:, FEET[0]] + at[:, FEET[1]]) / 2 - at[:, _CHEST]).T / rig.scale
        bearing = points[..., 1].copy(order="K")
        bearing[:, -len(_ARMS) :] += rise(np.maximum(np.hypot(x, z), y + 0.75), (0.8, 0.6))[:, None]
        return cls(points, bearing)

    def shifted(self, steps: Vectors) -> "Underside":
        """Return it with the whole body moved by `steps` (frames, 3)."""
        by = np.ascontiguousarray(steps.T)
        points = self.points.transpose(1, 2, 0) + by
        return Underside(points.transpose(2, 0, 1), (self.bearing.T + by[1]).T)

    @property
    def soles(self) -> Vectors:
        """(frames, feet, heel and ball, 3)"""
        return self.points[:, :SOLE_PARTS].reshape(-1, 2, 2, 3)

    @cached_property
    def foot_heights(self) -> Floats:
        """(frames, feet)"""
        return np.minimum(self.points[:, 0:4:2, 1], self.points[:, 1:4:2, 1])

    @cached_property
    def feet_are_still(self) -> bool:
        """Whether neither foot moves at all, as in most gestures."""
        soles = self.points[:, : len(_SOLES)]
        return bool(np.abs(soles - soles[0]).max() < 1e-9)

    @cached_property
    def feet_move_as_one(self) -> bool:
        """Whether each foot does just what the other does, as in a squat or a bow."""
        apart = self.points[:, 0:2] - self.points[:, 2:4]
        return bool(np.abs(apart - apart[0]).max() < 1e-9)

    @cached_property
    def _middles(self) -> Vectors:
        """(frames, feet, 3): half-way from each heel to its ball."""
        return (self.points[:, 0:4:2] + self.points[:, 1:4:2]) / 2

    @cached_property
    def _slips(self) -> Vectors:
        return slips_of(self.soles)

    def slips(self) -> Vectors:
        """Return how far each foot's lowest part moves to the next frame: (frames - 1, 2, 3)."""
        return self._slips

    def parting_speeds(self, fps: float) -> Floats:
        """Return the metres a second at which one foot passes the other over the floor."""
        x, _, z = paces(self._middles[:, 0] - self._middles[:, 1]).T
        return np.hypot(x, z) * fps

    def stance(self, fps: float, scale: float) -> Mask:
        """Return which one foot carries the body: (frames, 2).

        It is the lower one, except that weight does not pass between feet that are moving apart
        or together, which would jolt the hips. So a swing that dips too low is still a swing.
        """
        gaps = (self.foot_heights - self.foot_heights.min(axis=1, keepdims=True)) / scale
        staying = gaps * (1 + (gaps / _DEEPEST_DIP) ** 4) / fps
        changing = (_JOLT * self.parting_speeds(fps) / scale).tolist()
        # How much more the best history that ends on the left foot costs than that on the right.
        extra, extras = 0.0, []
        for more, change in zip((staying[:, 0] - staying[:, 1]).tolist(), changing, strict=True):
            extra = (change if extra > change else -change if extra < -change else extra) + more
            extras.append(extra)
        on_left = [extra <= 0 for extra in extras]
        for frame in range(len(extras) - 2, -1, -1):
            if abs(extras[frame]) <= changing[frame + 1]:
                on_left[frame] = on_left[frame + 1]
        return np.array(on_left)[:, None] == (True, False)

    def travel(self, world: WorldPose) -> Vectors:
        """Return the hips' step to each next frame that holds the lowest point still."""
        if self.feet_move_as_one:
            return -_lowest_step(self.points, self.bearing, _SOFT_PARTS)
        # Where both feet brush the floor, the one that is moving back is taken to be pushing.
        facing, middles = unit(world.direct(0, FORWARD) * FLAT), self._middles
        apart, heights = middles[:, 0] - middles[:, 1], self.bearing
        # Feet that never make a stride are only wobbling, which must not add up to a creep.
        ahead = dot(apart, facing)
        if (stride := ahead.max() - ahead.min()) > _SHORTEST_STRIDE:
            lead = (dot(paces(apart), facing) / 0.01).clip(-1.0, 1.0)
            lead *= 0.003 * smoothstep(stride / _SHORTEST_STRIDE - 1)
            heights = heights.copy(order="K")
            heights[:, : len(_SOLES)] += lead[:, None] * (1, 1, -1, -1)
        return -_lowest_step(self.points, heights, _SOFT_PARTS)


@lru_cache(maxsize=256)
def _parts_on(rig: Rig) -> tuple[Vectors, Floats]:
    return rig.build.carry(PART_BONES, _OFFSETS), _RADII * rig.build.stretch[PART_BONES, 2]


def soles_of(rig: Rig, world: WorldPose) -> Vectors:
    """Return `Underside.soles` alone."""
    count = len(_SOLES)
    return world.locate(PART_BONES[:count], _parts_on(rig)[0][:count]).reshape(-1, 2, 2, 3)


def slips_of(soles: Vectors) -> Vectors:
    """Return `Underside.slips` for any soles."""
    return _lowest_step(soles, soles[..., 1], _SOFT_SOLE)


def toe_tips(rig: Rig, world: WorldPose) -> Vectors:
    """Return the ends of the toes, which give and so bear no weight: (frames, 2, 3)."""
    return world.locate(np.array(TOES), FORWARD * (_TOE_LENGTH * rig.scale))


@twinned
def _lowest_step(points: Vectors, heights: Floats, softness: float) -> Vectors:
    """Return the level step of whichever points are lowest.

    (frames, ..., n, 3), (frames, ..., n) -> (frames - 1, ..., 3).
    """
    between = (heights[1:] + heights[:-1]) / (2 * softness)
    weights = np.exp(between.min(axis=-1, keepdims=True) - between)
    weights /= weights.sum(axis=-1, keepdims=True)
    steps = np.einsum("...ni,...n->...i", points[1:] - points[:-1], weights)
    steps[..., 1] = 0.0
    return steps
