"""Fingers: from three curls a hand to thirty bones, and back."""

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats, dot, unit
from .bones import BODY_BONES, BONE, BONES, SIDES
from .joints import MIRROR

CURLS = tuple(f"{side}_{digit}.curl" for side in SIDES for digit in ("thumb", "index", "fingers"))

_CLOSE = (0.0, 0.0, -1.0)
_FINGER = [
    ("Proximal", _CLOSE, (0, 14, 85)),
    ("Intermediate", _CLOSE, (0, 22, 100)),
    ("Distal", _CLOSE, (0, 12, 60)),
]
# Per digit of the left hand: each bone, its axis, and its degrees when straight, relaxed, closed.
_DIGITS = {
    "thumb": [
        ("ThumbMetacarpal", (1.0, 0.45, 0.0), (-12, 22, 52)),
        ("ThumbProximal", (0.35, 1.0, -0.35), (-25, 10, 40)),
        ("ThumbDistal", (0.35, 1.0, -0.35), (-15, 10, 55)),
    ],
    "index": [("Index" + bone, *rest) for bone, *rest in _FINGER],
    "fingers": [
        (finger + bone, *rest) for finger in ("Middle", "Ring", "Little") for bone, *rest in _FINGER
    ],
}
_ROWS = [
    (BONE[side + bone], CURLS.index(f"{side}_{digit}.curl"), mirror * axis, degrees)
    for side, mirror in zip(SIDES, (np.ones(3), MIRROR), strict=True)
    for digit, bones in _DIGITS.items()
    for bone, axis, degrees in bones
]
_BONES, _CURL_OF, _AXES, _DEGREES = (np.array(column) for column in zip(*_ROWS, strict=True))
_AXES = unit(_AXES)
_STRAIGHT, _RELAXED, _CLOSED = np.radians(_DEGREES).T
_MEMBERS = (_CURL_OF[:, None] == np.arange(len(CURLS))).astype(float)
_AT_REST = rot.identity(len(BONES))
_AT_REST[_BONES] = rot.about(_AXES, _RELAXED)

CURL_BONES: dict[str, list[int]] = {
    name: _BONES[index == _CURL_OF].tolist() for index, name in enumerate(CURLS)
}


def with_fingers(body: Quats, curls: Floats | None = None) -> Quats:
    """Complete a pose: (frames, `BODY_BONES`, 4), (frames, `CURLS`) -> (frames, bones, 4).

    A curl of -1 is straight, 0 is relaxed and 1 is closed; fingers go no further either way.
    """
    rotations = np.tile(_AT_REST, (len(body), 1, 1))
    rotations[:, :BODY_BONES] = body
    if curls is not None and (moved := np.take(curls.any(axis=0), _CURL_OF)).any():
        curl = curls[:, _CURL_OF[moved]].clip(-1, 1)
        spans = np.where(curl > 0, (_CLOSED - _RELAXED)[moved], (_RELAXED - _STRAIGHT)[moved])
        rotations[:, _BONES[moved]] = rot.about(_AXES[moved], _RELAXED[moved] + curl * spans)
    return rotations


def measure_curls(rotations: Quats) -> Floats:
    """Undo `with_fingers`, as nearly as three curls can: (frames, bones, 4) -> (frames, curls)."""
    bent = (dot(rot.to_rotvec(rotations[:, _BONES]), _AXES) - _RELAXED) @ _MEMBERS
    return bent / np.where(
        bent > 0, (_CLOSED - _RELAXED) @ _MEMBERS, (_RELAXED - _STRAIGHT) @ _MEMBERS
    )
