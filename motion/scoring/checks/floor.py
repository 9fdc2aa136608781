"""The body and the floor. A step, a ledge or a rope could explain these: all are warnings."""

from collections.abc import Iterator

import numpy as np

from ...arrays import FLAT, FORWARD, Floats, Mask, Vectors, dot, length, runs
from ...body.bones import BONE, FEET, SHINS, SIDES
from ...body.limits import joint_angles
from ...body.support import ON_FLOOR, PART_BONES, PART_NAMES, Underside
from ...clip import Clip
from ..finding import Finding, Subject, worst_frame

SUNK = 0.03
LONGEST_FLIGHT = 1.0
SLIDE = 0.05
_SLIDING_SPEED, _BRUSH_SECONDS = 0.1, 0.35
_OFF_BALANCE, _TOPPLE_SECONDS = 0.14, 0.5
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


def through_floor(subject: Subject) -> Iterator[Finding]:
    below = -subject.underside.points[..., 1] / subject.clip.rig.scale
    deepest = below.max(axis=1)
    if deepest.max() <= SUNK:
        return
    frame = worst_frame(deepest)
    part = int(below[frame].argmax())
    on_arm = PART_NAMES[part].endswith(("hand", "elbow"))
    fix = "Bend less, or raise the arm." if on_arm else "Raise the root, or leave its height out."
    yield subject.finding(
        "floor",
        "warning",
        f"The {PART_NAMES[part]} is {100 * deepest[frame]:.0f} cm below the floor at "
        f"{subject.seconds(frame):g} s. {fix}",
        bone=int(PART_BONES[part]),
        frame=frame,
        during=deepest > SUNK,
        size=deepest[frame] / SUNK,
    )


def floating(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    gap = subject.underside.points[..., 1].min(axis=1) / clip.rig.scale
    start, stop = _longest(gap > SUNK)
    seconds = (stop - start - 1) / clip.fps
    if seconds <= LONGEST_FLIGHT:
        return
    frame = start + worst_frame(gap[start:stop])
    yield subject.finding(
        "floating",
        "warning",
        f"The body hangs up to {100 * gap[frame]:.0f} cm above the floor for {seconds:.1f} s from "
        f"{subject.seconds(start):g} s. A jump lasts under a second: bring the root down sooner.",
        bone=0,
        frame=frame,
        during=gap > SUNK,
        size=seconds / LONGEST_FLIGHT,
    )


def slides(clip: Clip, underside: Underside) -> Floats:
    """Return the metres that each foot scrapes along the floor to the next frame: (frames, 2)."""
    low = np.abs(underside.foot_heights) < 0.6 * ON_FLOOR * clip.rig.scale
    steps = length(underside.slips()) / clip.rig.scale * (low[1:] & low[:-1])
    steps = np.where(steps * clip.fps > _SLIDING_SPEED, steps, 0.0)
    steps = np.concatenate([steps, np.zeros((1, 2))])
    # A straight leg brushes the floor for a moment as it swings off it or onto it.
    for foot in range(2):
        for start, stop in runs(steps[:, foot] > 0):
            if (
                stop - start <= _BRUSH_SECONDS * clip.fps
                and not low[max(start - 1, 0) : stop + 2, foot].all()
            ):
                steps[start:stop, foot] = 0.0
    return steps


def foot_slide(subject: Subject) -> Iterator[Finding]:
    steps = slides(subject.clip, subject.underside)
    stretches = [
        (float(steps[start:stop, foot].sum()), foot, start, stop)
        for foot in range(2)
        for start, stop in runs(steps[:, foot] > 0)
        if stop - start > 1
    ]
    distance, foot, start, stop = max(stretches, default=(0.0, 0, 0, 0))
    if distance <= SLIDE:
        return
    frame = start + worst_frame(steps[start:stop, foot])
    yield subject.finding(
        "foot_slide",
        "warning",
        f"The {SIDES[foot]} foot slides {100 * distance:.0f} cm along the floor from "
        f"{subject.seconds(start):g} to {subject.seconds(stop):g} s. Move one foot at a time and "
        f"lift it by bending {subject.format.joint_name(SHINS[foot])} as it goes; if the root's "
        "travel is written, leave it out.",
        bone=FEET[foot],
        frame=frame,
        during=steps[:, foot] > 0,
        size=distance / SLIDE,
    )


def balance(subject: Subject) -> Iterator[Finding]:
    clip, underside = subject.clip, subject.underside
    positions = clip.world.positions[:, [BONE[bone] for bone in _MASS]]
    centre = np.array(list(_MASS.values())) @ positions * FLAT
    touching = np.abs(underside.points[..., 1]) < _BEARING * clip.rig.scale
    on_feet_alone = touching[:, :4].any(axis=1) & ~touching[:, 4:].any(axis=1)
    beyond = _from_support(centre, underside.points[:, :4] * FLAT, touching[:, :4])
    off = length(beyond) / clip.rig.scale * on_feet_alone
    if off.max() <= _OFF_BALANCE:
        return

    # Weight behind bent knees is someone sitting, and weight on the move is someone walking.
    backward = dot(beyond, clip.world.direct(0, FORWARD)) < 0
    seated = backward & (joint_angles(clip.rotations[:, SHINS], SHINS)[..., 0].max(axis=1) > 25)
    moving = length(np.gradient(centre, axis=0)) * clip.fps > 0.5 * clip.rig.scale
    toppling = (off > _OFF_BALANCE) & ~seated & ~moving
    start, stop = _longest(toppling)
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


def _to_balance(subject: Subject, frame: int) -> str:
    heights = subject.underside.foot_heights[frame] / subject.clip.rig.scale
    foot, name = int(heights.argmax()), subject.format.joint_name
    if _BEARING <= heights[foot] < _HOVERING:
        return (
            f"The {SIDES[foot]} foot is {100 * heights[foot]:.0f} cm off the floor, and bears no "
            f"weight. To put it down, bend {name(SHINS[1 - foot])} more."
        )
    return f"Lean less with {name(0)}, or bend at the hips and keep the legs under the body."


def _from_support(centre: Vectors, points: Vectors, touching: Mask) -> Vectors:
    """Return the step to `centre` from the nearest line between two points that touch."""
    start, span = points[:, :, None], points[:, None] - points[:, :, None]
    to_centre = centre[:, None, None] - start
    along = np.clip(dot(to_centre, span) / np.maximum(dot(span, span), 1e-9), 0.0, 1.0)
    steps = (to_centre - span * along[..., None]).reshape(len(centre), -1, 3)
    both = (touching[:, :, None] & touching[:, None]).reshape(len(centre), -1)
    return steps[np.arange(len(centre)), np.where(both, length(steps), np.inf).argmin(axis=1)]


def _longest(mask: Mask) -> tuple[int, int]:
    return max(runs(mask), key=lambda run: run[1] - run[0], default=(0, 0))
