"""How far each joint can go.

A joint's swing stays inside an octagon, and its twist inside an interval. The `NORMAL` bounds are
a supple adult's. The `EXTREME` ones are what no person passes. They lie at least 30° outside one
half of a set of professional Mixamo clips, whose rigs put twist and bend where a body would not,
except where anatomy has a hard stop: a hinge bent backward or shut, a thigh at the chest, and the
turn of the head.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Mask, Quats, length, mapped, wrapped
from ..curves import envelope, rise, smooth
from .bones import BODY_BONES
from .joints import FROM_T_POSE, JOINT_OF, JOINTS, Joint, SwingTwist

NORMAL, EXTREME = 0, 1

_Words: TypeAlias = tuple[str, str]


class Limit(NamedTuple):
    moves: tuple[_Words, _Words, _Words]
    """What the first swing, the second swing and the twist do, when positive and when negative."""
    normal: tuple[int, ...]
    """Degrees from the T-pose toward each of `DIRECTIONS`."""
    extreme: tuple[int, ...]
    twist_centre: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The middle of the twist's interval: degrees for each degree of either swing, and at none."""

    def span(self, axis: int) -> tuple[int, int]:
        """Return the least and most normal degrees of the first swing, the second, or the twist."""
        positive, negative = ((0, 4), (2, 6), (8, 9))[axis]
        return -self.normal[negative], self.normal[positive]


_EIGHTHS = np.arange(8) * np.pi / 4
DIRECTIONS: Floats = np.array(
    [*((np.cos(turn), np.sin(turn), 0.0) for turn in _EIGHTHS), (0, 0, 1), (0, 0, -1)]
)
"""Eight ways to swing, from the first axis round through the second, and two ways to twist."""

_TRUNK = (
    ("bends forward", "bends back"),
    ("leans left", "leans right"),
    ("turns left", "turns right"),
)
_SIDEWAYS = ("bends sideways, up or out", "bends sideways, down or in")
_PALM = ("turns the palm down or back", "turns the palm up or forward")
_TOES = ("turns the toes out", "turns the toes in")
_FREE = (360,) * 10

LIMITS: dict[str, Limit] = {
    "pelvis": Limit(_TRUNK, _FREE, _FREE),
    "spine": Limit(
        _TRUNK,
        (80, 70, 40, 40, 35, 40, 40, 70, 55, 55),
        (115, 105, 92, 75, 75, 75, 92, 105, 90, 90),
    ),
    "head": Limit(
        _TRUNK,
        (55, 55, 40, 55, 60, 55, 40, 55, 80, 80),
        (90, 90, 93, 96, 112, 96, 93, 90, 125, 125),
    ),
    "clavicle": Limit(
        (("rises", "drops"), ("moves forward", "moves back"), ("rolls forward", "rolls back")),
        (40, 48, 40, 35, 22, 28, 28, 42, 25, 25),
        (86, 98, 89, 78, 65, 73, 67, 72, 62, 78),
    ),
    "shoulder": Limit(
        (
            ("swings the arm forward", "swings the arm back"),
            ("raises the arm", "lowers the arm"),
            ("rotates the arm outward", "rotates the arm inward"),
        ),
        (130, 118, 95, 70, 60, 104, 118, 128, 110, 110),
        (159, 150, 130, 105, 100, 128, 145, 155, 155, 155),
        # An arm turns outward of its own accord as it comes forward and up.
        twist_centre=(0.25, 0.5, 35.0),
    ),
    "elbow": Limit(
        (("bends", "bends backward"), _SIDEWAYS, _PALM),
        (150, 118, 20, 18, 0, 18, 20, 118, 95, 95),
        (170, 161, 122, 74, 28, 70, 102, 150, 150, 150),
    ),
    "wrist": Limit(
        (
            ("bends toward the palm", "bends back"),
            ("bends toward the thumb", "bends toward the little finger"),
            _PALM,
        ),
        (80, 65, 35, 60, 70, 65, 40, 70, 95, 95),
        (112, 105, 101, 118, 119, 113, 109, 110, 165, 166),
    ),
    "hip": Limit(
        (
            ("swings the thigh forward", "swings the thigh back"),
            ("swings the thigh out", "swings the thigh across"),
            _TOES,
        ),
        (130, 125, 65, 48, 30, 34, 28, 100, 60, 45),
        (152, 146, 114, 85, 70, 65, 66, 130, 109, 90),
    ),
    "knee": Limit(
        (("bends", "bends backward"), _SIDEWAYS, _TOES),
        (152, 118, 20, 18, 0, 18, 20, 118, 30, 30),
        (174, 145, 71, 50, 28, 50, 68, 151, 88, 88),
    ),
    "ankle": Limit(
        (("lifts the toes", "points the toes"), ("turns the sole in", "turns the sole out"), _TOES),
        (40, 44, 35, 45, 50, 45, 25, 38, 30, 30),
        (102, 97, 71, 80, 92, 80, 70, 78, 70, 70),
    ),
    "toes": Limit((("bends up", "curls down"), _SIDEWAYS, _TOES), _FREE, _FREE),
}

_OF_BONE = [LIMITS[JOINT_OF[bone].kind] for bone in range(BODY_BONES)]
_BOUNDS = np.array([[limit.normal, limit.extreme] for limit in _OF_BONE], float).swapaxes(0, 1)
_CENTRES = np.array([limit.twist_centre for limit in _OF_BONE])
_IS_HIP = np.array([limit is LIMITS["hip"] for limit in _OF_BONE])
_TURNED_OUT, _MORE_TURN_OUT, _BENT_HIP = 45.0, 40.0, (45.0, 80.0)
"""Past the first degrees, a bent hip's twist counts a quarter, until it is let off the next."""
_SPREAD = [joint for joint in JOINTS.values() if len(joint.bones) > 1]
_ALL = list(range(BODY_BONES))
_ALONG = DIRECTIONS.T.copy()


class _Bones(NamedTuple):
    """The tables' rows for some bones. What none of them has is None, or empty."""

    converter: SwingTwist
    bounds: Floats
    centres: Floats | None
    hips: Mask | None
    spread: list[tuple[Joint, list[int]]]
    """Each joint of several bones that is there whole, and where those are."""


@cache
def _rows(*bones: int) -> _Bones:
    own = list(bones)
    return _Bones(
        FROM_T_POSE.only(own),
        _BOUNDS[:, own],
        _CENTRES[own] if _CENTRES[own].any() else None,
        _IS_HIP[own] if _IS_HIP[own].any() else None,
        [(j, [own.index(bone) for bone in j.bones]) for j in _SPREAD if set(j.bones) <= set(own)],
    )


def joint_angles(rotations: Quats, bones: list[int] = _ALL) -> Floats:
    """Return swing and twist in degrees, as limits see them: (..., bones, 4) -> (..., bones, 3)."""
    rows = _rows(*bones)
    angles = rows.converter.split(rotations)
    twist = angles[..., 2]
    if rows.centres is not None:
        twist[:] = wrapped(twist - _twist_centre(angles, rows.centres), 360)
    if rows.hips is not None and (twist * rows.hips > _TURNED_OUT).any():
        twist -= np.clip(0.75 * (twist - _TURNED_OUT), 0, _turn_out(angles) * rows.hips)
    return angles


def from_angles(angles: Floats, bones: list[int]) -> Quats:
    """Undo `joint_angles`."""
    rows, twist, whole = _rows(*bones), angles[..., 2], angles.astype(float)
    if rows.centres is not None:
        whole[..., 2] += _twist_centre(angles, rows.centres)
    if rows.hips is not None and (twist * rows.hips > _TURNED_OUT).any():
        whole[..., 2] += np.clip(3 * (twist - _TURNED_OUT), 0, _turn_out(angles) * rows.hips)
    return rows.converter.join(whole)


def _turn_out(angles: Floats) -> Floats:
    """Return the degrees by which a hip may turn out farther for being bent, as legs cross."""
    return _MORE_TURN_OUT * rise(angles[..., 0], _BENT_HIP)


def _twist_centre(angles: Floats, centres: Floats) -> Floats:
    return angles[..., 0] * centres[:, 0] + angles[..., 1] * centres[:, 1] + centres[:, 2]


def overshoot(angles: Floats, bones: list[int], bounds: int) -> Floats:
    """Return the degrees past each bound, negative inside: (..., bones, 3) -> (..., bones, 10)."""
    return mapped(angles, _ALONG) - _rows(*bones).bounds[bounds]


def excess(rotations: Quats, bones: list[int], bounds: int = NORMAL) -> Floats:
    """Return the degrees past the worst bound: (..., bones, 4) -> (..., bones)."""
    return overshoot(joint_angles(rotations, bones), bones, bounds).max(axis=-1)


def whole_joint(angles: Floats, joint: Joint) -> Floats:
    """Return a joint's bones' angles, then their sum: (frames, bones, 3) -> (frames, n, 3)."""
    own = angles[:, joint.bones]
    return own if len(joint.bones) == 1 else np.concatenate([own, own.sum(1, keepdims=True)], 1)


def clamp(rotations: Quats, bones: list[int]) -> Quats:
    """Return the nearest rotations within the normal bounds: (..., bones, 4) -> (..., bones, 4)."""
    before = joint_angles(rotations, bones)
    angles = inside(before, bones)
    for joint, own in _rows(*bones).spread:
        total = angles[..., own, :].sum(axis=-2, keepdims=True)
        if (within := inside(total, [joint.bones[0]])) is not total:
            angles = angles.copy()
            angles[..., own, :] += (within - total) * np.array(joint.shares)[:, None]
    if angles is before:
        return rotations
    untouched = (angles == before).all(axis=-1, keepdims=True)
    return np.where(untouched, rotations, from_angles(angles, bones))


def clamp_motion(rotations: Quats, bones: list[int], fps: float) -> Quats:
    """As `clamp` for (frames, bones, 4), but go round where the nearest pose would change sides."""
    held = clamp(rotations, bones)
    steps = length(np.diff(joint_angles(held, bones), axis=0)).max(axis=1)
    written = np.degrees(rot.angle_between(rotations[1:], rotations[:-1])).max(axis=1)
    return spread(held, bones, steps > 2 * written + 10, fps)


def spread(rotations: Quats, bones: list[int], flips: Mask, fps: float) -> Quats:
    """Return (frames, bones, 4) with the steps that are `flips` (frames - 1,) spread over time."""
    if not flips.any():
        return rotations
    angles = joint_angles(rotations, bones)
    near = np.minimum(1.0, 2 * envelope(np.append(flips, False) * 1.0, 0.6 * fps))[:, None, None]
    return from_angles(angles + near * (smooth(angles, 0.15 * fps) - angles), bones)


def blend_within(start: Quats, end: Quats, amounts: Floats, bones: list[int]) -> Quats:
    """Go from one pose to another through their angles: (frames, bones, 4), (frames, bones).

    The bounds are convex, so unlike the shortest arc this never leaves them.
    """
    first, last = joint_angles(np.array([start, end]), bones)
    return from_angles(first + (last - first) * amounts[..., None], bones)


def inside(angles: Floats, bones: list[int]) -> Floats:
    """Return the nearest `joint_angles` within the normal bounds: the same array, if it is."""
    # Step back across the bound that is passed most, until none is.
    for _ in range(12):
        over = overshoot(angles, bones, NORMAL)
        if over.max() < 0.01:
            break
        worst = over.argmax(axis=-1)
        most = over.take(worst.ravel() + np.arange(0, over.size, len(DIRECTIONS)))
        back = np.maximum(most, 0.0).reshape(*worst.shape, 1)
        angles = angles - DIRECTIONS.take(worst, axis=0) * back
    return angles
