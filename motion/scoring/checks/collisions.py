"""Limbs that pass through the body, or through each other."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Vectors, length, longest_run
from ...body.bones import BODY_BONES, OTHER_SIDE, SIDES, limb_bones
from ...body.collision import ARM_PARTS, OBSTACLES, arm_lines, nearest_points, penetrations
from ...body.flesh import SOLIDS
from ...clip import Clip
from ..finding import Finding, Subject, worst_frame

# Metres by which a limb's centre line is inside. Flesh gives, and builds differ.
PRESSED, THROUGH = 0.02, 0.07
LEGS_APART = 0.045
_LIMBS_APART, _BRUSH_SECONDS = 0.025, 0.15
"""The metres between the middle lines of two limbs that are in each other, and for how long."""
_SEGMENTS = {
    f"{side} {name}": limb_bones(side, limb)[first : first + 2]
    for side in SIDES
    for name, limb, first in (("upper arm", "arm", 0), ("forearm", "arm", 1), ("shin", "leg", 1))
}
_PAIRS = [
    ("left forearm", "right forearm"),
    *((f"{side} forearm", f"{OTHER_SIDE[side]} upper arm") for side in SIDES),
    *((f"{side} forearm", f"{other} shin") for side in SIDES for other in SIDES),
]
_ENDS = np.array([[_SEGMENTS[name] for name in pair] for pair in _PAIRS])
_BETWEEN_MIDDLES = np.subtract(*np.eye(BODY_BONES)[_ENDS].mean(axis=2).swapaxes(0, 1))

_LEGS = np.array([limb_bones(side, "leg") for side in SIDES])
_ALONG_LEG = np.array(
    [(0.3, 0.7, 0), (0.15, 0.85, 0), *((0, 1 - t, t) for t in np.linspace(0, 1, 8))]
)


def arm_depths(clip: Clip, side: str) -> Floats:
    """Return how deep an arm is, on a body of standard size: (frames, obstacles, `arm_points`).

    Outside, a depth is 0 or less.
    """
    return penetrations(clip.rig, clip.body, arm_lines(clip.rig, clip.body, side)) / clip.rig.scale


def arms_through_body(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    for side, most in zip(SIDES, clip.arms_inside.max(axis=0).tolist(), strict=True):
        if most / clip.rig.scale <= PRESSED:
            continue
        inside = arm_depths(clip, side)
        # A hand that rests on a thigh sinks into it on any rig but the one it was animated on.
        through = inside[:, : len(SOLIDS)].max() > THROUGH
        judged = inside[:, : len(SOLIDS)] if through else inside
        deepest = judged.max(axis=(1, 2))
        frame = worst_frame(deepest)
        solid, point = np.unravel_index(judged[frame].argmax(), judged[frame].shape)
        upper, lower, _ = limb_bones(side, "arm")
        shoulder, elbow = (subject.format.joint_name(bone) for bone in (upper, lower))
        fix = (
            f"Bring the arm forward or out with {shoulder}, turn it less far inward, or bend "
            f"{elbow} less."
        )
        if driver := subject.driver(lower, frame):
            fix = f'It follows {driver}: move that away from the body, or give it "elbow": "out".'
        yield subject.finding(
            "collision",
            "error" if through else "warning",
            f"The {side} {ARM_PARTS[point]} is {100 * deepest[frame]:.0f} cm inside the "
            f"{OBSTACLES[solid].name} at {subject.seconds(frame):g} s. {fix}",
            bone=upper if point < 2 else lower,
            frame=frame,
            during=deepest > PRESSED,
            size=deepest[frame] / PRESSED,
        )


def leg_gaps(clip: Clip) -> Vectors:
    """Return the shortest step from the right leg's centre line to the left's: (frames, 3)."""
    # The frames come last, so that every step runs along rows of them.
    left, right = (_ALONG_LEG @ clip.body.positions[:, limb_bones(s, "leg")].T for s in SIDES)
    gaps = (left[:, :, None] - right[:, None]).reshape(3, -1, clip.frames)
    nearest = np.einsum("igf,igf->gf", gaps, gaps).argmin(axis=0)
    return gaps[:, nearest, np.arange(clip.frames)].T


def legs_through_each_other(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    # Legs that each keep to their own side of the pelvis cannot meet.
    joints = clip.body.positions.T.take(_LEGS, axis=1)
    between = joints[:, 0, 0] - joints[:, 1, 0]
    left, right = np.einsum("isjf,if->sjf", joints, between)
    room = (left.min(axis=0) - right.max(axis=0)) / length(between.T)
    if room.min() >= LEGS_APART * clip.rig.scale:
        return
    overlap = LEGS_APART - length(leg_gaps(clip)) / clip.rig.scale
    if overlap.max() <= 0:
        return
    frame = worst_frame(overlap)
    thighs = [limb_bones(side, "leg")[0] for side in SIDES]
    swung = thighs[int(np.abs(clip.rotations[frame, thighs, 3]).argmin())]
    fix = (
        f"Swing {subject.format.joint_name(swung)} less far across, or take it forward as it "
        "crosses."
    )
    if driver := subject.driver(swung, frame):
        fix = f"Move {driver} to where that foot need not cut across the other leg."
    yield subject.finding(
        "collision",
        "warning",
        f"The legs pass through each other at {subject.seconds(frame):g} s. {fix}",
        bone=swung,
        frame=frame,
        during=overlap > 0,
        size=1 + overlap[frame] / LEGS_APART,
    )


def limbs_through_each_other(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    apart = length((_BETWEEN_MIDDLES @ clip.body.positions.T).T)
    near = apart < length(clip.rig.offsets.take(_ENDS[..., 1], axis=0)).dot((0.5, 0.5))
    if near.any(axis=1).sum() < _BRUSH_SECONDS * clip.fps:
        return
    ends = clip.body.positions[:, _ENDS] / clip.rig.scale
    gaps = np.full(near.shape, np.inf)
    gaps[near] = length(np.subtract(*nearest_points(*ends[near].swapaxes(0, 1))))
    inside = gaps.min(axis=1) < _LIMBS_APART
    start, stop = longest_run(inside)
    if stop - start < _BRUSH_SECONDS * clip.fps:
        return
    frame = start + worst_frame(-gaps[start:stop].min(axis=1))
    pair = int(gaps[frame].argmin())
    bone = int(_ENDS[pair, 0, 0])
    driver, shoulder = subject.driver(bone, frame), subject.format.joint_name(bone - 1)
    fix = (
        f"Move {driver} 6 cm forward or up."
        if driver
        else f"Take it forward or up with {shoulder}."
    )
    yield subject.finding(
        "collision",
        "warning",
        "The {} passes through the {}".format(*_PAIRS[pair])
        + f" at {subject.seconds(frame):g} s. {fix}",
        bone=bone,
        frame=frame,
        during=inside,
        size=2 - gaps[frame, pair] / _LIMBS_APART,
    )
