"""The body and the floor. A step, a ledge or a rope could explain these: all are warnings."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Mask, accumulate, length, longest_run, runs
from ...body.bones import FEET, SHINS, SIDES
from ...body.support import ON_FLOOR, PART_BONES, PART_NAMES, SOLE_PARTS, toe_tips
from ...clip import Clip
from ...clip.resting import clearance, supported
from ...clip.support import TRUNK
from ..finding import Finding, Subject, worst_frame

SUNK = 0.03
LONGEST_FLIGHT = 1.0
SLIDE = 0.05
_SLIDING_SPEED, _BRUSH_SECONDS = 0.1, 0.35
_DRIFT, _LIFTED = 0.08, 0.03
_TOES_GIVE, _TOE_NAMES = 0.015, tuple(f"{side} toe" for side in SIDES)
_DOWN = 0.05
"""A knee, a hand or the trunk within these metres of the floor takes the weight off the feet."""


def through_floor(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    heights = clip.underside.points[..., 1]
    if clip.supports:  # Otherwise a foot bears weight, and is judged by its ball alone.
        toes = (toe_tips(clip.rig, clip.body)[..., 1] + _TOES_GIVE) * supported(clip)[:, None]
        heights = np.concatenate([heights, toes], axis=1)
    below = heights / -clip.rig.scale
    if below.max() <= SUNK:
        return
    deepest, names, bones = below.max(axis=1), PART_NAMES + _TOE_NAMES, [*PART_BONES, *FEET]
    frame = worst_frame(deepest)
    part = int(below[frame].argmax())
    on_arm = names[part].endswith(("hand", "elbow"))
    fix = "Bend less, or raise the arm." if on_arm else "Raise the root, or leave its height out."
    if names[part] in _TOE_NAMES:
        fix = "Tuck the toes in with ankle.dorsiflexion 30, or point them with -50."
    elif driver := subject.driver(int(bones[part]), frame):
        fix = f"It follows {driver}: raise that."
    yield subject.finding(
        "floor",
        "warning",
        f"The {names[part]} is {100 * deepest[frame]:.0f} cm below the floor at "
        f"{subject.seconds(frame):g} s. {fix}",
        bone=int(bones[part]),
        frame=frame,
        during=deepest > SUNK,
        size=deepest[frame] / SUNK,
    )


def floating(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    gap = clearance(clip)
    if gap.max() <= SUNK:
        return
    start, stop = longest_run((gap > SUNK) & ~supported(clip, margin=0.4))
    seconds = (stop - start - 1) / clip.fps
    if seconds <= LONGEST_FLIGHT:
        return
    frame = start + worst_frame(gap[start:stop])
    fix = "bring the root down sooner"
    if subject.tracks is not None:
        lifted = "root.lift" in subject.tracks
        fix = f'{fix if lifted else "keep one foot on the floor"}, or add "supports"'
    yield subject.finding(
        "floating",
        "warning",
        f"The body hangs up to {100 * gap[frame]:.0f} cm above the floor for {seconds:.1f} s from "
        f"{subject.seconds(start):g} s. A jump lasts under a second: {fix}.",
        bone=0,
        frame=frame,
        during=gap > SUNK,
        size=seconds / LONGEST_FLIGHT,
    )


def slides(clip: Clip) -> Floats:
    """Return the metres that each foot scrapes along the floor to the next frame: (frames, 2)."""
    low = np.abs(clip.underside.foot_heights) < 0.6 * ON_FLOOR * clip.rig.scale
    steps = length(clip.underside.slips()) / clip.rig.scale
    sliding = (steps * clip.fps > _SLIDING_SPEED) & low[1:] & low[:-1]
    if not sliding.any():
        return np.zeros((clip.frames, 2))
    steps *= sliding & ~_off_the_feet(clip)[1:, None]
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
    if subject.clip.underside.feet_are_still or (steps := slides(subject.clip)).sum() <= SLIDE:
        return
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
    knee = subject.format.joint_name(SHINS[foot])
    fix = (
        f"Move one foot at a time and lift it by bending {knee} as it goes; if the root's travel "
        "is written, leave it out."
    )
    if driver := subject.driver(SHINS[foot], frame):
        fix = f"It follows {driver}: lift the foot on its way there, or ask less of it."
    elif subject.tracks is not None:
        fix += ' Or give "steps" in place of the legs\' tracks.'
    yield subject.finding(
        "foot_slide",
        "warning",
        f"The {SIDES[foot]} foot slides {100 * distance:.0f} cm along the floor from "
        f"{subject.seconds(start):g} to {subject.seconds(stop):g} s. {fix}",
        bone=FEET[foot],
        frame=frame,
        during=steps[:, foot] > 0,
        size=distance / SLIDE,
    )


def drift(subject: Subject) -> Iterator[Finding]:
    """Yield a foot that is never lifted, and yet creeps away too slowly to be seen sliding."""
    clip, underside = subject.clip, subject.clip.underside
    if subject.tracks is None or underside.feet_are_still:
        return
    lifted = underside.foot_heights.max(axis=0) > _LIFTED * clip.rig.scale
    if lifted.all() or np.abs(underside.slips()).sum() <= _DRIFT * clip.rig.scale:
        return
    on_feet = ~_off_the_feet(clip)[1:, None, None]
    away = length(accumulate(underside.slips() * on_feet)) / clip.rig.scale * ~lifted
    if away[-1].max() <= _DRIFT or slides(clip).sum(axis=0).max() > _DRIFT:
        return
    foot = int(away[-1].argmax())
    rooted = any(name in subject.tracks for name in ("root.forward", "root.left"))
    fix = "Leave the root's travel out" if rooted else "Move both legs alike"
    yield subject.finding(
        "drift",
        "warning",
        f"The {SIDES[foot]} foot is never lifted, yet it ends {100 * away[-1, foot]:.0f} cm from "
        f'where it stood. {fix}, or travel with "steps".',
        bone=FEET[foot],
        frame=clip.frames - 1,
        during=away[:, foot] > _DRIFT,
        size=away[-1, foot] / _DRIFT,
    )


def _off_the_feet(clip: Clip) -> Mask:
    """Return when something else bears the body, so that a foot may slide as it likes."""
    down = clip.underside.bearing[:, SOLE_PARTS:].min(axis=1) < _DOWN * clip.rig.scale
    return down | supported(clip, parts=(*TRUNK, "hand", "elbow"))
