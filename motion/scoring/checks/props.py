"""A held prop that goes through the body or the floor, and a limb through a prop or furniture."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ... import rotations as rot
from ...arrays import FORWARD, UP, Floats, Vectors, length
from ...body.bones import BONE, OTHER_SIDE, SIDES, limb_bones
from ...body.collision import OBSTACLES, depths, nearest_points
from ...body.flesh import MID_FINGERS
from ...clip import Clip
from ...clip.prop import Prop
from ...clip.scenery import Piece, furniture, scenery
from ..finding import Finding, Subject, worst_frame

_INSIDE, _SHIN = 0.035, 0.06
"""The metres by which a prop may press into flesh, and a shin's radius."""
_NAMES = [*(solid.name for solid in OBSTACLES), *(f"{side} shin" for side in SIDES), "floor"]
_FOREARM, _ALONG_FOREARM = 0.012, np.linspace((1.0, 0.0), (0.15, 0.85), 12)
"""A prop that comes within these metres of a forearm's middle line is in that arm."""
_SUNK = 0.025
_BEHIND = {"table": 0.08 * UP, "wall": 0.4 * FORWARD, "step": 0.0 * UP}
"""What is added behind a thin top or wall, which a limb could pass between two frames."""


def _props(clip: Clip) -> list[tuple[Piece, Prop]]:
    return [(piece, piece.prop) for piece in scenery(clip) if piece.prop] if clip.props else []


def props_through_body(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    for piece, prop in _props(clip):
        inside = _depths(clip, piece) * piece.held(clip)[:, None] / clip.rig.scale
        deepest = inside.max(axis=1)
        if deepest.max() <= _INSIDE:
            continue
        frame, hand = worst_frame(deepest), BONE[prop.side + "Hand"]
        goal = subject.holder(hand, frame)
        fix = (
            f'Move {subject.name_of(goal)} clear of it, or change its "aim".'
            if goal
            else f'Give {prop.side}_hand a goal clear of it at that time, with an "aim".'
        )
        yield subject.finding(
            "collision",
            "warning",
            f"{subject.name_of(prop)} is {100 * deepest[frame]:.0f} cm inside the "
            f"{_NAMES[inside[frame].argmax()]} at {subject.seconds(frame):g} s. {fix}",
            bone=hand,
            frame=frame,
            during=deepest > _INSIDE,
            size=deepest[frame] / _INSIDE,
        )


def _depths(clip: Clip, piece: Piece) -> Floats:
    """Return the metres by which a prop is inside each of `_NAMES`: (frames, names)."""
    points, world = piece.points(), clip.body
    shins = np.zeros((clip.frames, len(SIDES)))
    if piece.shape == "stick":
        for index, side in enumerate(SIDES):
            shin = world.positions[:, limb_bones(side, "leg")[1:]]
            on_shin, on_stick = nearest_points(shin, points[:, [0, -1]])
            shins[:, index] = _SHIN * clip.rig.scale - length(on_shin - on_stick)
    solids = depths(clip.rig, world, points).max(axis=2)
    return np.column_stack([solids, shins, -points[..., 1].min(axis=1)])


def arms_through_props(subject: Subject) -> Iterator[Finding]:
    """Yield a forearm that goes through what the other hand holds."""
    clip = subject.clip
    for piece, prop in _props(clip):
        if prop.both:
            continue
        side = OTHER_SIDE[prop.side]
        forearm = limb_bones(side, "arm")[1:]
        inside = piece.depths(_ALONG_FOREARM @ clip.body.positions[:, forearm]) / clip.rig.scale
        inside = (inside + _FOREARM) * piece.held(clip)
        if inside.max() > 0:
            what = f"The {side} forearm passes through {subject.name_of(prop)}"
            yield _passing(subject, what, f"{side}_hand", forearm[0], inside)


def through_furniture(subject: Subject) -> Iterator[Finding]:
    """Yield, for each table, wall and step, the limb or the prop that goes deepest into it."""
    clip = subject.clip
    for piece in furniture(clip):
        if (behind := _BEHIND.get(piece.name)) is None:
            continue
        behind = behind * clip.rig.scale
        middles = piece.middles - rot.rotate(piece.rotations, behind / 2)
        solid = replace(piece, size=piece.size + behind, middles=middles)
        parts = _feet(clip) if piece.name == "step" else _arms_and_props(subject)
        found = [(solid.depths(part[0]) / clip.rig.scale - _SUNK, part) for part in parts]
        inside, (_, name, effector, bone) = max(found, key=lambda each: each[0].max())
        if inside.max() > 0:
            yield _passing(subject, f"{name} goes into the {piece.name}", effector, bone, inside)


_Part = tuple[Vectors, str, str, int]
"""Some points (frames, n, 3), their name, the part for a goal that would move them, and a bone."""


def _feet(clip: Clip) -> Iterator[_Part]:
    for foot, side in enumerate(SIDES):
        yield clip.underside.soles[:, foot], f"The {side} foot", f"{side}_foot", BONE[side + "Foot"]


def _arms_and_props(subject: Subject) -> Iterator[_Part]:
    clip = subject.clip
    for side in SIDES:
        _, lower, hand = limb_bones(side, "arm")
        fingers = MID_FINGERS[side].path(clip.rig, clip.body)[:, None]
        points = np.hstack([_ALONG_FOREARM @ clip.body.positions[:, [lower, hand]], fingers])
        yield points, f"The {side} arm", f"{side}_hand", hand
    for piece, prop in _props(clip):
        yield piece.points(), subject.name_of(prop), f"{prop.side}_hand", BONE[prop.side + "Hand"]


def _passing(subject: Subject, what: str, effector: str, bone: int, inside: Floats) -> Finding:
    frame = worst_frame(inside)
    when, driver = f"{subject.seconds(frame):g} s", subject.driver(bone, frame)
    fix = f"Give {effector} a goal that is clear of it at that time"
    return subject.finding(
        "collision",
        "warning",
        f"{what} at {when}. {fix}{f', or change {driver}' if driver else ''}.",
        bone=bone,
        frame=frame,
        during=inside > 0,
        size=1 + inside[frame] / _SUNK,
    )
