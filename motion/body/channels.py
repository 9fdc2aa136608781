"""The anatomical channels: what each one means, and how far a person can take it."""

from typing import NamedTuple, TypeAlias

from ..arrays import Floats
from .bones import SIDES
from .hands import DIGITS
from .limits import LIMITS


class Channel(NamedTuple):
    name: str
    low: float
    high: float
    positive: str
    negative: str
    unit: str
    """One of "degrees", "metres", "curl" and "share": the fingers' and the face's shares of 1."""

    @property
    def joint(self) -> str:
        return self.name.partition(".")[0]


_Row: TypeAlias = tuple[str, float, float, str, str]

_SPINE, _HEAD, _ELBOW = (LIMITS[joint].span for joint in ("spine", "head", "elbow"))
_TRUNK: list[_Row] = [
    ("pelvis.bend", -90, 90, "tips forward, legs and all", "tips back"),
    ("pelvis.turn", -360, 360, "the whole body turns to its left", "to its right"),
    ("pelvis.side_bend", -90, 90, "tips to the left, legs and all", "to the right"),
    ("spine.bend", *_SPINE(0), "bends forward", "arches back"),
    ("spine.turn", *_SPINE(2), "the chest turns left", "right"),
    ("spine.side_bend", *_SPINE(1), "leans left", "right"),
    # Authors are advised to look no farther up than they can look down.
    ("head.bend", -_HEAD(0)[1], _HEAD(0)[1], "looks down", "looks up"),
    ("head.turn", *_HEAD(2), "looks left", "looks right"),
    ("head.side_bend", *_HEAD(1), "tilts toward the left shoulder", "toward the right"),
]
_LIMBS: list[_Row] = [
    ("clavicle.elevation", -10, 40, "shrugs", "drops the shoulder"),
    ("clavicle.protraction", -25, 30, "shoulder forward", "shoulder back"),
    ("shoulder.flexion", -50, 180, "arm forward: 90 is level, 180 overhead", "arm back"),
    ("shoulder.abduction", -40, 180, "arm out: 90 is level, 180 overhead", "across the body"),
    ("shoulder.rotation", -90, 90, "external: a bent forearm swings outward", "toward the belly"),
    ("elbow.flexion", *_ELBOW(0), "bends", "bends backward"),
    ("elbow.pronation", -90, 90, "palm down when the forearm points forward", "palm up"),
    ("wrist.flexion", -70, 80, "toward the palm", "toward the back of the hand"),
    ("wrist.deviation", -35, 25, "toward the thumb", "toward the little finger"),
    ("thumb.curl", -1, 1, "closes over a fist; -1 sticks out", "sticks out"),
    ("thumb.opposition", 0, 1, "swings out to meet a finger", "lies beside it"),
    ("index.curl", -1, 1, "closes; -1 is straight", "straightens, fully at -1"),
    ("fingers.curl", -1, 1, "the other three close", "they straighten"),
    *((f"{finger}.curl", -1, 1, "closes", "straightens") for finger in DIGITS[2:]),
    ("fingers.spread", 0, 1, "the four fan out", "they lie together"),
    ("hip.flexion", -30, 130, "thigh forward", "thigh back"),
    ("hip.abduction", -25, 60, "thigh out", "across the other leg"),
    ("hip.rotation", -45, 55, "external: toes out; to 95 in a bent hip", "toes in"),
    ("knee.flexion", 0, 150, "bends", "bends backward"),
    ("ankle.dorsiflexion", -50, 35, "toes up; tiptoe is negative", "toes down, or on tiptoe"),
    ("ankle.inversion", -20, 35, "sole inward", "sole outward"),
]
_ROOT: list[_Row] = [
    ("root.forward", -100, 100, "forward; leave it out and the feet set the travel", "back"),
    ("root.left", -100, 100, "left; leave it out and the feet set the travel", "right"),
    ("root.lift", 0, 2, "off the floor, as in a jump", "into the floor"),
]

CHANNELS: dict[str, Channel] = {
    channel.name: channel
    for channel in [
        *(Channel(*row, "degrees") for row in _TRUNK),
        *(
            Channel(f"{side}_{row[0]}", *row[1:], "curl" if row[2] == 1 else "degrees")
            for side in SIDES
            for row in _LIMBS
        ),
        *(Channel(*row, "metres") for row in _ROOT),
    ]
}
COLUMN: dict[str, int] = {name: index for index, name in enumerate(CHANNELS)}
"""Each channel's place in an array of (frames, channels)."""

GROUP_OF: dict[str, str] = {
    f"{side}_{finger}.curl": f"{side}_fingers.curl" for side in SIDES for finger in DIGITS[2:]
}
"""The fingers that go with `fingers.curl` unless they are written. In an array of channels each
has what it adds to that; `as_written` gives its own curl."""


def as_written(values: Floats, name: str) -> Floats:
    """Return one channel as its track would have it: (frames, channels) -> (frames,)."""
    own = values[:, COLUMN[name]]
    return own + values[:, COLUMN[GROUP_OF[name]]] if name in GROUP_OF else own


ANGLES: dict[str, tuple[str | None, str | None, str | None]] = {
    "pelvis": ("bend", "side_bend", "turn"),
    "spine": ("bend", "side_bend", "turn"),
    "head": ("bend", "side_bend", "turn"),
    "clavicle": ("elevation", "protraction", None),
    "shoulder": ("flexion", "abduction", "rotation"),
    "elbow": ("flexion", None, "pronation"),
    "wrist": ("flexion", "deviation", None),
    "hip": ("flexion", "abduction", "rotation"),
    "knee": ("flexion", None, None),
    "ankle": ("dorsiflexion", "inversion", None),
    "toes": (None, None, None),
}
"""The channels behind each kind of joint's two swings and its twist."""
