"""Fingers: from a few numbers a hand to thirty bones and back, and the shapes that have names."""

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats, across, dot, unit, without_repeats
from .bones import BODY_BONES, BONE, BONES, SIDES
from .joints import MIRROR

DIGITS = ("thumb", "index", "middle", "ring", "little")
HAND = (*(f"{digit}.curl" for digit in DIGITS), "fingers.spread", "thumb.opposition")
"""The numbers that pose one hand. A curl is -1 when straight, 0 relaxed and 1 closed."""
HANDS = tuple(f"{side}_{name}" for side in SIDES for name in HAND)

SHAPES: dict[str, tuple[float, ...]] = {
    "fist": (1, 1, 1, 1, 1, 0, 0),
    "flat": (-0.5, -1, -1, -1, -1, 0, 0),
    "spread": (-1, -1, -1, -1, -1, 1, 0),
    "cup": (0.1, 0.12, 0.12, 0.12, 0.12, 0, 0),
    "claw": (0, 0.3, 0.3, 0.3, 0.3, 1, 0),
    "grip": (0.55, 0.62, 0.66, 0.68, 0.7, 0, 0.4),
    "point": (0.7, -1, 0.9, 0.9, 0.9, 0, 0),
    "v": (1, -1, -1, 1, 1, 1, 0),
    "thumb_up": (-1, 1, 1, 1, 1, 0, 0),
    "pinch": (0.28, 0.42, 0.75, 0.85, 0.85, 0, 1),
    "ok": (0.28, 0.42, -0.5, -0.8, -1, 0.6, 1),
}
"""Each shape's `HAND`."""

_CLOSE, _APART = (0.0, 0.0, -1.0), (0.0, -1.0, 0.0)
_FINGER = [
    ("Proximal", _CLOSE, (0, 14, 85)),
    ("Intermediate", _CLOSE, (0, 22, 100)),
    ("Distal", _CLOSE, (0, 12, 60)),
]
_THUMB = np.array([1.0, 0.45, 0.0])
# For each of the left hand's numbers: its bones, their axes, and their degrees at -1, 0 and 1.
# Two axes of one bone are square to each other, so that each can be measured alone.
_TURNS = {
    "thumb.curl": [
        ("ThumbMetacarpal", _THUMB, (-12, 22, 52)),
        ("ThumbProximal", (0.35, 1.0, -0.35), (-25, 10, 40)),
        ("ThumbDistal", (0.35, 1.0, -0.35), (-15, 10, 55)),
    ],
    **{
        f"{digit}.curl": [(digit.title() + bone, *rest) for bone, *rest in _FINGER]
        for digit in DIGITS[1:]
    },
    "fingers.spread": [
        (finger + "Proximal", np.sign(degrees) * np.array(_APART), (-1, 0, abs(degrees)))
        for finger, degrees in {"Index": 17, "Middle": -6, "Ring": -16, "Little": -30}.items()
    ],
    "thumb.opposition": [
        ("ThumbMetacarpal", across(np.array([0.0, 0.0, -1.0]), unit(_THUMB)), (-1, 0, 24))
    ],
}
_ROWS = [
    (BONE[side + bone], HANDS.index(f"{side}_{name}"), mirror * axis, degrees)
    for side, mirror in zip(SIDES, (np.ones(3), MIRROR), strict=True)
    for name, bones in _TURNS.items()
    for bone, axis, degrees in bones
]
_BONES, _NUMBER_OF, _AXES, _DEGREES = (np.array(column) for column in zip(*_ROWS, strict=True))
_AXES = unit(_AXES)
_LEAST, _RELAXED, _MOST = np.radians(_DEGREES).T
_MEMBERS = (_NUMBER_OF[:, None] == np.arange(len(HANDS))).astype(float)
_ONTO_BONES = (_BONES[:, None] == np.arange(len(BONES)))[..., None] * _AXES[:, None]
_RESTING = np.tensordot(_RELAXED, _ONTO_BONES, 1)
_AT_REST = rot.from_rotvec(_RESTING)
_SPANS = np.concatenate(
    [
        np.tensordot(_MEMBERS.T * span, _ONTO_BONES, 1)
        for span in (_MOST - _RELAXED, _RELAXED - _LEAST)
    ]
)
"""(2 * `HANDS`, bones, 3): the rotation vectors that each number adds above 0, and then below."""
_TURNED = _SPANS[: len(HANDS)].any(axis=2)

HAND_BONES: dict[str, list[int]] = {
    name: _BONES[index == _NUMBER_OF].tolist() for index, name in enumerate(HANDS)
}
"""The bones that each of `HANDS` turns."""


def with_fingers(body: Quats, hands: Floats | None = None) -> Quats:
    """Complete a pose: (frames, `BODY_BONES`, 4), (frames, `HANDS`) -> (frames, bones, 4).

    Fingers go no further than -1 and 1.
    """
    rotations = np.empty((len(body), len(BONES), 4))
    rotations[:, :BODY_BONES], rotations[:, BODY_BONES:] = body, _AT_REST[BODY_BONES:]
    if hands is not None and len(moved := np.flatnonzero(np.dot(hands.any(axis=0), _TURNED))):
        amounts, frames = without_repeats(hands.clip(-1, 1))
        ways = np.concatenate([np.maximum(amounts, 0), np.minimum(amounts, 0)], axis=1)
        turns = ways.dot(_SPANS.take(moved, axis=1).reshape(len(_SPANS), -1))
        shapes = np.repeat(_AT_REST[None, BODY_BONES:], len(ways), axis=0)
        shapes[:, moved - BODY_BONES] = rot.from_rotvec(
            turns.reshape(len(ways), -1, 3) + _RESTING[moved]
        )
        rotations[:, BODY_BONES:] = shapes.take(frames, axis=0)
    return rotations


def measure_hands(rotations: Quats) -> Floats:
    """Undo `with_fingers`, as nearly as its numbers can: (frames, bones, 4) -> (frames, hands)."""
    bent = (dot(rot.to_rotvec(rotations[:, _BONES]), _AXES) - _RELAXED) @ _MEMBERS
    spans = np.where(bent > 0, (_MOST - _RELAXED) @ _MEMBERS, (_RELAXED - _LEAST) @ _MEMBERS)
    return (bent / spans).clip(-1.5, 1.5)
