"""Whether what the body rests on could hold it up. A rope might, so these are warnings."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...arrays import FLAT, FORWARD, Mask, Vectors, dot, length, longest_run, paces
from ...body.bones import BODY_BONES, BONES, SHINS, SIDES
from ...body.limits import joint_angles
from ...body.support import SOLE_PARTS
from ...clip.resting import supported
from ..finding import Finding, Subject, worst_frame

_OFF_BALANCE, _TOPPLE_SECONDS = 0.14, 0.5
_UNSUPPORTED, _HANGING_SECONDS = 0.2, 0.7
_BEARING, _HOVERING = 0.06, 0.2

# Roughly the share of the body's mass that lies nearest each joint.
_MASS = {"hips": 0.2, "chest": 0.17, "upperChest": 0.14, "head": 0.08} | {
    side + bone: share
    for side in SIDES
    for bone, share in {
        "UpperArm": 0.015,
        "LowerArm": 0.023,
        "Hand": 0.012,
        "UpperLeg": 0.055,
        "LowerLeg": 0.068,
        "Foot": 0.032,
    }.items()
}
_SHARES = np.array([_MASS.get(bone, 0.0) for bone in BONES[:BODY_BONES]])


def balance(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    if _stands_square(subject):
        return
    beyond, touching = _overhang(subject, SOLE_PARTS)
    on_soles, on_more = touching[:, :SOLE_PARTS].any(axis=1), touching[:, SOLE_PARTS:].any(axis=1)
    off = length(beyond) * (on_soles & ~on_more)
    if off.max() <= _OFF_BALANCE:
        return
    toppling = (off > _OFF_BALANCE) & _left_to_itself(subject) & ~_sitting(subject, beyond)
    start, stop = longest_run(toppling)
    if (stop - start) / clip.fps < _TOPPLE_SECONDS:
        return
    frame = start + worst_frame(off[start:stop])
    yield subject.finding(
        "balance",
        "warning",
        f"The body's weight is {100 * off[frame]:.0f} cm outside its feet at "
        f"{subject.seconds(frame):g} s, so it would fall. {_to_balance(subject, frame)}",
        bone=0,
        frame=frame,
        during=toppling,
        size=off[frame] / _OFF_BALANCE,
    )


def no_support(subject: Subject) -> Iterator[Finding]:
    """Yield a body that sits or leans on thin air, if its writer could have said on what."""
    clip = subject.clip
    if subject.tracks is None or clip.root[:, 1].min() > 0.8 * clip.rig.positions[0, 1]:
        return
    beyond, touching = _overhang(subject, None)
    on_more = touching[:, SOLE_PARTS:].any(axis=1)
    sitting = _sitting(subject, beyond) & ~on_more
    off = length(beyond) * (sitting | on_more)
    hanging = (off > np.where(sitting, _OFF_BALANCE, _UNSUPPORTED)) & _left_to_itself(subject)
    start, stop = longest_run(hanging)
    if (stop - start) / clip.fps < _HANGING_SECONDS:
        return
    frame, since, until = (
        start + worst_frame(off[start:stop]),
        *map(subject.seconds, (start, stop - 1)),
    )
    does, part, on = ("sits", "hips", "seat") if sitting[frame] else ("leans", "hands", "floor")
    knees = clip.body.positions[frame, SHINS, 1] / clip.rig.scale
    if sitting[frame] and knees.min() < _HOVERING:
        does, part, on = "kneels", f"{SIDES[knees.argmin()]}_knee", "floor"
    yield subject.finding(
        "no_support",
        "warning",
        f"The body {does} on nothing from {since:g} to {until:g} s, with its weight "
        f"{100 * off[frame]:.0f} cm outside what touches the floor. Bring its weight back, or add "
        'to "supports" what bears it, as '
        f'{{"part": "{part}", "on": "{on}", "start": {since:g}, "end": {until:g}}}.',
        bone=0,
        frame=frame,
        during=hanging,
        size=off[frame] / _UNSUPPORTED,
    )


def _centre(subject: Subject) -> Vectors:
    return (_SHARES @ subject.clip.body.positions.T).T * FLAT


def _stands_square(subject: Subject) -> bool:
    """Say at a glance that the weight stays between one heel and the other ball, both down."""
    ends, scale = subject.clip.underside.points[:, 0:4:3], subject.clip.rig.scale
    if np.abs(ends[..., 1]).max() >= _BEARING * scale:
        return False
    return length(_centre(subject) - (ends[:, 0] + ends[:, 1]) / 2).max() <= _OFF_BALANCE * scale


def _overhang(subject: Subject, parts: int | None) -> tuple[Vectors, Mask]:
    """Return the step to the weight from the underside's first `parts`, and which parts touch."""
    points, scale = subject.clip.underside.points, subject.clip.rig.scale
    touching = np.abs(points[..., 1]) < _BEARING * scale
    return _from_support(_centre(subject), points[:, :parts], touching[:, :parts]) / scale, touching


def _left_to_itself(subject: Subject) -> Mask:
    """Return when the body is neither held by a support nor on the move, as in a walk."""
    clip = subject.clip
    moving = length(paces(_centre(subject))) * clip.fps > 0.5 * clip.rig.scale
    return ~moving & ~supported(clip, margin=0.3)


def _sitting(subject: Subject, beyond: Vectors) -> Mask:
    """Return when the weight is behind bent knees."""
    clip = subject.clip
    backward = dot(beyond, clip.body.direct(0, FORWARD)) < 0
    return backward & (joint_angles(clip.rotations[:, SHINS], SHINS)[..., 0].max(axis=1) > 25)


def _to_balance(subject: Subject, frame: int) -> str:
    heights = subject.clip.underside.foot_heights[frame] / subject.clip.rig.scale
    foot, name = int(heights.argmax()), subject.format.joint_name
    if _BEARING <= heights[foot] < _HOVERING:
        return (
            f"The {SIDES[foot]} foot is {100 * heights[foot]:.0f} cm off the floor, and bears no "
            f"weight. To put it down, bend {name(SHINS[1 - foot])} more."
        )
    lean = f"Lean less with {name(0)}, or bend at the hips and keep the legs under the body."
    return lean if subject.tracks is None else f'{lean} If it leans on something, add "supports".'


def _from_support(centre: Vectors, points: Vectors, touching: Mask) -> Vectors:
    """Return the level step to `centre` from the nearest line between two points that touch."""
    first, second = _pairs(points.shape[1])
    # Places on the floor are complex numbers here, seen from the centre, with the frames last.
    places = (points.T[0] - centre[:, 0]) + 1j * (points.T[2] - centre[:, 2])
    start = places.take(first, axis=0)
    span = places.take(second, axis=0) - start
    along = np.real(start * span.conj()) / np.maximum(np.real(span * span.conj()), 1e-9)
    steps = span * along.clip(-1.0, 0.0) - start
    both = touching.T.take(first, axis=0) & touching.T.take(second, axis=0)
    nearest = steps[np.where(both, np.abs(steps), np.inf).argmin(axis=0), np.arange(len(centre))]
    return np.array([np.real(nearest), np.zeros(len(centre)), np.imag(nearest)]).T


_pairs = cache(np.triu_indices)
