"""Where the parts of a body are and which way they point, by their everyday names."""

from dataclasses import dataclass, field

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, Quats, Vectors, length, paces, runs, unit
from ..body.bones import BONE, SIDES
from ..body.channels import CHANNELS, as_written
from ..body.face_channels import FACE_CHANNELS, measure_face
from ..body.flesh import BALLS, FINGERTIPS, HEELS, PLACES, SOLIDS, Place
from ..body.hands import DIGITS, measure_hands
from ..body.posing import measure
from ..body.rig import STANDARD_RIG
from ..clip import Clip
from ..clip.prop import ENDS
from ..clip.scenery import Piece, scenery
from ..lazy import cached_property
from .solids import Solids

_JOINTS = {"hips": "hips", "neck": "neck"} | {
    f"{side}_{part}": side + bone
    for side in SIDES
    for part, bone in {"elbow": "LowerArm", "wrist": "Hand", "knee": "LowerLeg"}.items()
}
_HEAD, _CHEST = SOLIDS[:2]
_BACK = Place(_CHEST.centre.bone, _CHEST.centre.standard_offset - _CHEST.radii * FORWARD, -FORWARD)
_TIP = 0.8
"""How far a finger goes on past its last joint, as a share of the bone before."""


def _fingertip(side: str, digit: str) -> Place:
    bone = BONE[f"{side}{digit.title()}Distal"]
    return Place(bone, _TIP * STANDARD_RIG.offsets[bone], unit(STANDARD_RIG.offsets[bone]))


_TIPS = {digit: {side: _fingertip(side, digit) for side in SIDES} for digit in DIGITS}
_TIPS |= {"index": FINGERTIPS, "toes": BALLS, "heel": HEELS}
_PLACES = PLACES | {"head": _HEAD.centre, "back": _BACK}
_PLACES |= {f"{side}_{part}": places[side] for part, places in _TIPS.items() for side in SIDES}
_PROP_POINTS = {f"{side}_{end}": share for end, share in ENDS.items() for side in SIDES}
_PROPS = tuple(f"{side}_prop" for side in SIDES)
POINTS: tuple[str, ...] = (*(_PLACES | _JOINTS), *_PROP_POINTS, "floor")

_HEAD_RADIUS = 0.09

# A line runs from one joint to another, or is a direction fixed to a bone.
_SPANS = {"trunk": ("hips", "neck")} | {
    f"{side}_{part}": (side + start, side + end)
    for side in SIDES
    for part, (start, end) in {
        "arm": ("UpperArm", "Hand"),
        "upper_arm": ("UpperArm", "LowerArm"),
        "forearm": ("LowerArm", "Hand"),
        "hand": ("Hand", "MiddleProximal"),
        **{digit: (f"{digit.title()}Proximal", f"{digit.title()}Distal") for digit in DIGITS},
        "leg": ("UpperLeg", "Foot"),
        "thigh": ("UpperLeg", "LowerLeg"),
        "shin": ("LowerLeg", "Foot"),
    }.items()
}
_FIXED = {"head": ("head", FORWARD), "chest": ("upperChest", FORWARD), "hips": ("hips", FORWARD)}
_FIXED |= {f"{side}_palm": (side + "Hand", -UP) for side in SIDES}
LINES: tuple[str, ...] = (*_SPANS, *_FIXED, *_PROPS)
ANGLES: tuple[str, ...] = (
    *(name for name in CHANNELS if not name.startswith("root.")),
    *FACE_CHANNELS,
)

DIRECTIONS: dict[str, Vectors] = {
    "up": UP,
    "down": -UP,
    "forward": FORWARD,
    "back": -FORWARD,
    "left": LEFT,
    "right": -LEFT,
}


class AbsentError(Exception):
    """The clip has no such prop or surface, so there is nothing to measure."""

    def __init__(self, message: str, *, elsewhere: bool = False) -> None:
        super().__init__(message)
        self.elsewhere = elsewhere
        """Whether the other hand has one."""


def direction(words: str, part: str) -> Vectors:
    """Return a direction such as "up and out", where out is away from the body on `part`'s side."""
    out = -LEFT if part.startswith("right") else LEFT
    named = DIRECTIONS | {"out": out, "in": -out}
    return unit(np.sum([named[word] for word in words.split(" and ")], axis=0))


@dataclass(frozen=True, eq=False)
class Measures:
    """A clip's measurements, each (frames, ...), in metres on a body of standard size."""

    clip: Clip
    _points: dict[str, Vectors] = field(default_factory=dict, init=False, repr=False)

    def point(self, name: str) -> Vectors:
        """Return one of `POINTS` in the world. A foot is the middle of its sole's lowest edge."""
        if name not in self._points:
            self._points[name] = self._locate(name)
        return self._points[name]

    def _locate(self, name: str) -> Vectors:
        rig, world = self.clip.rig, self.clip.world
        side, _, part = name.partition("_")
        if name in _JOINTS:
            return world.positions[:, BONE[_JOINTS[name]]] / rig.scale
        if name in _PROP_POINTS:
            held = self.prop(side)
            return held.middles + held.axis * _PROP_POINTS[name] * held.sizes[:, 1:2]
        if part == "foot":
            heel, ball = (places[side].path(rig, world) for places in (HEELS, BALLS))
            middle = (heel + ball) / 2
            middle[:, 1] = np.minimum(heel[:, 1], ball[:, 1])
            return middle / rig.scale
        return self.surface(name)

    def surface(self, name: str) -> Vectors:
        """Return a place on the skin, in the world."""
        return _PLACES[name].path(self.clip.rig, self.clip.world) / self.clip.rig.scale

    def prop(self, side: str) -> Solids:
        """Return a hand's prop: in each frame, the one that it holds nearest to that time."""
        own = [p for p in self.scenery if p.prop and (p.prop.both or p.prop.side == side)]
        if not own:
            elsewhere = bool(self.clip.props)
            who = f"the {side} hand" if elsewhere else "the clip"
            raise AbsentError(f"{who} has no prop", elsewhere=elsewhere)
        return Solids.of(own, self.clip)

    def as_hips_face(self, vectors: Vectors) -> Vectors:
        """Turn directions in the world into left, up and forward as the hips face."""
        return rot.rotate(self._unturn, vectors)

    def between(self, part: str, other: str) -> Vectors:
        """Return the step from `other` to `part` as left, up and forward, as the hips face."""
        if other == "floor":
            return self.point(part) * UP
        return self.as_hips_face(self.point(part) - self.point(other))

    def distance(self, part: str, other: str) -> Floats:
        """Return how far apart two parts are. A joint, or the head, is as near as its skin."""
        if other == "floor":
            return self.point(part)[:, 1]
        for prop, point in ((other, part), (part, other)):
            if prop in _PROPS:
                return self.prop(prop.partition("_")[0]).gaps(self.point(point)).clip(0)
        ones, others = (
            [self.point(n), *([self.surface(n)] if n in PLACES else [])] for n in (part, other)
        )
        nearest = np.min([length(a - b) for a in ones for b in others], axis=0)
        return np.maximum(nearest - _HEAD_RADIUS * ("head" in (part, other)), 0.0)

    def steps(self) -> list[tuple[int, int, str]]:
        """Return each time that one foot is lifted, in order: start, stop and side."""
        heights = dict(
            zip(SIDES, self.clip.underside.foot_heights.T / self.clip.rig.scale, strict=True)
        )
        lower = np.minimum(*heights.values())
        return sorted(
            (start, stop, side)
            for side in SIDES
            for start, stop in runs(heights[side] - lower > 0.005)
            if (heights[side] - lower)[start:stop].max() > 0.015
            and stop - start > 0.08 * self.clip.fps
        )

    def origin(self, line: str) -> Vectors:
        """Return where one of `LINES` starts."""
        if line == "head":
            return self.point("eyes")
        if line in _PROPS:
            return self.point(f"{line}_base")
        bone = (_FIXED.get(line) or _SPANS[line])[0]
        return self.clip.world.positions[:, BONE[bone]] / self.clip.rig.scale

    def track(self, name: str) -> Vectors:
        """Return a part's path: over the floor for hips and feet, and otherwise around the hips.

        Height is always from the floor.
        """
        if name == "hips" or name.endswith("foot"):
            return self.point(name)
        return self.between(name, "hips") + self.point("hips") * UP

    def swing(self, name: str) -> Vectors:
        """Return a part's path with the body's own travel and bobbing taken out."""
        return self.point(name) if name == "hips" else self.between(name, "hips")

    def swing_speed(self, name: str) -> Floats:
        """Return a part's metres a second along its `swing`."""
        return length(paces(self.swing(name))) * self.clip.fps

    def line(self, name: str) -> Vectors:
        """Return which way one of `LINES` points in the world."""
        world = self.clip.world
        if name in _PROPS:
            return self.prop(name.partition("_")[0]).axis
        if name in _FIXED:
            bone, way = _FIXED[name]
            return world.direct(BONE[bone], way)
        start, end = _SPANS[name]
        return unit(world.positions[:, BONE[end]] - world.positions[:, BONE[start]])

    def angle(self, channel: str) -> Floats:
        if channel in FACE_CHANNELS:
            return self._face[channel]
        return as_written(self._channels, channel)

    def fingers(self, side: str) -> Floats:
        """Return the numbers that pose a hand: (frames, `HAND`)."""
        return np.split(self._hands, len(SIDES), axis=1)[SIDES.index(side)]

    @cached_property
    def scenery(self) -> list[Piece]:
        return scenery(self.clip)

    @cached_property
    def _hands(self) -> Floats:
        return measure_hands(self.clip.rotations)

    @cached_property
    def _channels(self) -> Floats:
        return measure(self.clip.rotations)

    @cached_property
    def _face(self) -> dict[str, Floats]:
        return measure_face(self.clip.poses.curves, self.clip.frames)

    @cached_property
    def _unturn(self) -> Quats:
        return rot.inverse(self.clip.world.facing)
