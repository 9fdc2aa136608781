"""How hands lie on a thing, how it lies in a hand, and how an arm carries it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import hypot, inf
from typing import Any, Self

import numpy as np

from ..motion import Clip, KinesicError, parse
from ..motion import rotations as rot
from ..motion.arrays import FORWARD, LEFT, UP, Floats, Quats, Vectors, length, unit
from ..motion.body.bones import BONE, OTHER_SIDE, OUTWARD, SIDES, Side, limb_bones
from ..motion.body.flesh import PLACES
from ..motion.body.ik import place_limb
from ..motion.body.limits import clamp
from ..motion.body.rig import Rig
from ..motion.clip import FPS
from ..motion.clip.prop import Prop
from ..motion.clip.span import Point
from .things import Thing, as_point, is_point

HANDLE = (0.04, 0.12, 0.04)
"""The size of a thing that is only a point."""
FARTHEST_GRIP = 5.0
"""A thing's middle is within these metres of the hand that holds it, on each axis."""

_ONE_HAND, _THIN = 0.16, 0.05
"""The metres across that one hand can take, and the height under which it takes from above."""
_CURLS = (0.02, 0.06, 0.12, 0.3), (0.66, 0.3, -0.1, -0.4)
"""How far fingers close on things of some widths."""
_PALM_DOWN = 0.75


def size_of(thing: Thing) -> Point:
    return thing.size or HANDLE


def needs_both_hands(size: Point, rig: Rig) -> bool:
    return size[1] > _THIN and min(size[0], size[2]) > _ONE_HAND * max(rig.scale, 1.0)


def is_flat(thing: Thing) -> bool:
    """Say whether a hand cannot get beside a thing, and so takes it from above."""
    return size_of(thing)[1] <= _THIN or (not thing.size and thing.place[1] < _THIN)


def arm_length(rig: Rig) -> float:
    """Return the metres from a shoulder to its wrist."""
    return float(length(rig.offsets[list(limb_bones("left", "arm")[1:])]).sum())


def outward(side: Side) -> float:
    return 1.0 if side == "left" else -1.0


@dataclass(frozen=True)
class Grasp:
    """How hands lie on a thing that stands upright."""

    side: Side
    size: Point
    to_middle: Point
    """From the leading palm, in metres left, up and the way that the fingers head."""
    pitch: float
    """The degrees by which the fingers point up."""
    both: bool = False
    from_above: bool = False

    @property
    def sides(self) -> tuple[Side, ...]:
        return (self.side, OTHER_SIDE[self.side]) if self.both else (self.side,)

    def curl(self, rig: Rig) -> float:
        across = self.size[1] + _THIN if self.from_above else 2 * abs(self.to_middle[0])
        return float(np.interp(across / rig.scale, *_CURLS))

    def palm(self, side: Side) -> Vectors:
        """Return the step from the thing's middle to a palm, in the axes of `to_middle`."""
        return -np.array(self.to_middle) * (1 if side == self.side else -1, 1, 1)

    def fingers(self, heading: float = 0.0) -> Vectors:
        """Return which way they point, if they head some degrees to the left."""
        level = rot.rotate(rot.about(UP, np.radians(heading)), FORWARD)
        return level * np.cos(np.radians(self.pitch)) + UP * np.sin(np.radians(self.pitch))

    def carrying_goals(self, rig: Rig, start: float, end: float) -> list[dict[str, Any]]:
        """Return the goals of hands that carry the thing in front of the body."""
        width, height, depth = np.array(self.size) / rig.scale
        left, up, forward = np.array(self.to_middle) / rig.scale
        if self.both:
            lift = 0.02 + max(0.3 * height + min(up, 0.0), 0.0) - up
            out, ahead = abs(left), 0.06 + max(width, depth) / 2 - forward
        else:
            lift = 0.07 + 0.002 * np.clip(self.pitch, -25, 35) * (not self.from_above)
            out, ahead = 0.17 + abs(left) + 0.1 * (height > 0.4), 0.17 + min(width, depth) / 2
            # Short arms on a stout trunk carry lower, and more to the side.
            belly = PLACES["belly"].offset(rig) + rig.positions[PLACES["belly"].bone]
            _, above, before = (rig.positions[BONE["leftUpperArm"]] - belly) / rig.scale
            arm = arm_length(rig) / rig.scale
            spare = min(before + 0.72 * arm - ahead, 0.0)
            lift, out, ahead = lift + min(above - 0.66 * arm, 0.0), out - spare, ahead + spare
        held = replace(self, pitch=0.0) if self.from_above else self
        return [
            {
                "part": f"{side}_hand",
                "target": "belly",
                "offset": [outward(side) * float(out), float(lift), float(ahead)],
                "palm": "in",
                "aim": held.fingers(-12.0 * outward(side) * (not self.both)).tolist(),
                "start": start,
                "end": end,
            }
            for side in self.sides
        ]


def finger_tracks(side: Side, keys: list[tuple[float, float]]) -> list[dict[str, Any]]:
    """Return the tracks of a hand whose fingers have some curls at some times."""
    shares = {"thumb.curl": 0.8, "index.curl": 0.95, "fingers.curl": 1.0}
    return [
        {"channel": f"{side}_{name}", "keys": [[time, share * curl] for time, curl in keys]}
        for name, share in shares.items()
    ]


@dataclass(frozen=True)
class Grip:
    """How a thing lies in a hand: its middle and its rotation, in the hand bone's space."""

    side: Side
    size: Point
    offset: Point
    rotation: tuple[float, float, float, float]

    @classmethod
    def taken(cls, grasp: Grasp, clip: Clip, frame: int, middle: Vectors, turn: Quats) -> Self:
        """Return the grip of a hand that closes, in a frame, on a thing that is so placed."""
        world, hand = clip.body, BONE[grasp.side + "Hand"]
        undone = rot.inverse(world.rotations[frame, hand])
        offset = rot.rotate(undone, middle - world.positions[frame, hand]).round(4) + 0.0
        rotation = rot.canonical(rot.multiply(undone, turn)).round(5) + 0.0
        return cls(grasp.side, grasp.size, tuple(offset.tolist()), tuple(rotation.tolist()))

    @classmethod
    def checked(cls, side: Side, size: Point, offset: Point, rotation: Sequence[float]) -> Self:
        """Return a caller's grip, or say what is wrong with it."""
        is_turn = len(rotation) == 4 and abs(hypot(*rotation) - 1) < 0.01
        is_near = is_point(offset) and max(map(abs, offset)) < FARTHEST_GRIP
        if not (side in SIDES and is_near and is_turn):
            raise KinesicError(
                'A grab needs the hand "left" or "right", an offset of metres [x, y, z] from it, '
                "and a unit quaternion [x, y, z, w]."
            )
        x, y, z, w = map(float, rotation)
        return cls(side, size, as_point(offset), (x, y, z, w))

    @property
    def up(self) -> Vectors:
        """The thing's own, in the hand's space."""
        return unit(rot.rotate(np.array(self.rotation), UP))

    def pose(self, clip: Clip) -> tuple[Vectors, Quats]:
        """Return the thing's middle and rotation in each frame."""
        world, hand = clip.body, BONE[self.side + "Hand"]
        turn = rot.multiply(world.rotations[:, hand], np.array(self.rotation))
        return world.locate(hand, np.array(self.offset)), turn

    def grasp(self, rig: Rig) -> Grasp:
        up, fingers = self.up, OUTWARD[self.side]
        ahead = unit(fingers - up * (fingers @ up))
        way = np.array(self.offset) - PLACES[f"{self.side}_hand"].offset(rig)
        to_middle = float(way @ np.cross(up, ahead)), float(way @ up), float(way @ ahead)
        pitch = float(np.degrees(np.arcsin(np.clip(fingers @ up, -1, 1))))
        from_above = bool(up[1] > abs(up[2]) * _PALM_DOWN)
        both = needs_both_hands(self.size, rig) and not from_above
        return Grasp(self.side, self.size, to_middle, pitch, both, from_above)


@dataclass(eq=False)
class Carry:
    """A thing is in a hand from frame `start` to frame `end`."""

    name: str
    grip: Grip
    grasp: Grasp
    start: int
    source: Thing | None = None
    """As the game last had it. While it still does, only we know where the thing is."""
    lay: Thing | None = None
    """Where it was picked up, unless it came from a hand."""
    end: float = inf
    left: Thing | None = None
    """Where the hand lets go of it."""
    to: str | None = None
    """Who takes it then, if anyone does."""

    def where_left(self, given: Thing | None, now: float) -> Thing | None:
        """Return the thing as the hand leaves it, unless the game has moved it since.

        `given` is where the game has it at the frame `now`.
        """
        return self.left if self.end > now or (given and given == self.source) else None

    def prop(self, rig: Rig) -> Prop:
        """Return it as a clip has it. It is there for as long as no one else has it."""
        size, taken, released = np.array(self.grip.size), self.start / FPS, self.end / FPS
        is_round = size[0] == size[2] and not (self.grasp.both or self.grasp.from_above)
        x, y, z = (size / rig.scale).tolist()
        grip = y / 2 - self.grasp.to_middle[1] / rig.scale
        return Prop(
            name=self.name,
            shape="cup" if is_round else "box",
            size=(x, y, z),
            side=self.grip.side,
            both=self.grasp.both,
            start=-inf if self.lay else taken,
            end=inf if self.left and not self.to else released,
            taken=taken,
            released=released,
            grips=(grip, grip),
            lies=(*(np.array(self.grip.offset) / rig.scale).tolist(), *self.grip.rotation),
        )


def props_of(carries: list[Carry], rig: Rig) -> list[Prop]:
    """Return a prop for each carry. A thing that is taken again is in one at a time."""
    props, last = [carry.prop(rig) for carry in carries], dict[str, int]()
    for index, prop in enumerate(props):
        if (earlier := last.get(prop.name)) is not None:
            swap = (props[earlier].released + prop.taken) / 2
            props[earlier] = replace(props[earlier], end=min(props[earlier].end, swap))
            props[index] = replace(prop, start=max(prop.start, swap))
        last[prop.name] = index
    return props


@lru_cache(maxsize=64)
def carrying(grasp: Grasp, rig: Rig) -> Clip:
    """Return a body that stands and carries."""
    tracks = [t for side in grasp.sides for t in finger_tracks(side, [(0.0, grasp.curl(rig))])]
    goals = grasp.carrying_goals(rig, 0.0, 0.1)
    return parse({"duration": 0.1, "tracks": tracks, "goals": goals}, "anatomical").clip(rig)


def levelled(clip: Clip, grip: Grip, weights: Floats) -> Clip:
    """Turn forearm and wrist to keep a thing upright, as far as they go and `weights` say."""
    _, lower, hand = limb_bones(grip.side, "arm")
    world, rotations = clip.body, clip.rotations.copy()
    righting = rot.slerp(rot.IDENTITY, rot.arc(world.direct(hand, grip.up), UP), weights)
    wanted = rot.multiply(righting, world.rotations[:, hand])
    wrist = rot.multiply(rot.inverse(world.rotations[:, lower]), wanted)
    twist = rot.twist_angle(wrist, LEFT) - rot.twist_angle(rotations[:, hand], LEFT)
    forearm = rot.multiply(rotations[:, lower], rot.about(LEFT, twist))
    forearm = clamp(forearm[:, None], [lower])[:, 0]
    wrist = rot.multiply(rot.multiply(rot.inverse(forearm), rotations[:, lower]), wrist)
    moved = np.stack([forearm, clamp(wrist[:, None], [hand])[:, 0]], axis=1)
    rotations[:, [lower, hand]] = np.where(
        weights[:, None, None] > 0, moved, rotations[:, [lower, hand]]
    )
    return replace(clip, rotations=rotations)


def with_second_hand(clip: Clip, grip: Grip, weights: Floats) -> Clip:
    """Keep the other hand across a thing from the one that leads, as far as `weights` say."""
    world, lead = clip.body, BONE[grip.side + "Hand"]
    bones = list(limb_bones(OTHER_SIDE[grip.side], "arm"))
    wrist = world.locate(lead, 2 * grip.offset[1] * UP)
    turn = rot.multiply(world.rotations[:, lead], rot.about(FORWARD, np.pi))
    shoulder, offsets = world.positions[:, bones[0]], clip.rig.offsets
    # An elbow that is pulled quite straight would snap.
    most = 0.99 * length(offsets[bones[1]] + offsets[bones[2]])
    wrist = shoulder + (wrist - shoulder) * np.minimum(most / length(wrist - shoulder), 1)[:, None]
    placed = clamp(place_limb(clip.rig, clip.rotations, world, bones, wrist, turn)[:, bones], bones)
    rotations = clip.rotations.copy()
    rotations[:, bones] = rot.slerp(rotations[:, bones], placed, weights[:, None])
    return replace(clip, rotations=rotations)
