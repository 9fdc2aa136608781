"""For each kind of finding, the changes to a draft that might cure it, the best first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, UP, Floats, Quats, length, runs
from ..body.bones import BODY_BONES, BONE, FEET, SIDES, limb_bones
from ..body.ik import place_foot, place_limb
from ..body.joints import JOINT_OF
from ..body.limits import clamp, clamp_motion, excess
from ..body.support import PART_BONES
from ..clip.draft import Draft
from ..curves import envelope, smooth, smoothstep, sudden
from ..document import Document
from ..scoring import Finding
from ..scoring.checks.collisions import LEGS_APART, leg_gaps
from ..scoring.checks.floor import SLIDE, slides
from ..scoring.checks.timing import FASTEST, POP, SEAM, joint_speeds
from ..solver import clear_arm

_STEP_HEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class Cure:
    draft: Draft
    says: str


def _bone(finding: Finding) -> int:
    return BONE[finding.bone or "hips"]


def _with(draft: Draft, bones: list[int], rotations: Quats) -> Draft:
    changed = draft.pose.rotations.copy()
    changed[:, bones] = rotations
    return replace(draft, pose=replace(draft.pose, rotations=changed))


def _within_limits(document: Document, finding: Finding) -> Iterator[Cure]:
    draft, bones = document.draft, list(JOINT_OF[_bone(finding)].bones)
    written = draft.pose.rotations[:, bones]
    zero = document.json_format.zero_pose()
    if zero is not None and finding.severity == "error":
        from_rest = rot.multiply(written, rot.inverse(zero[bones]))
        strain_as_meant, strain = (
            np.maximum(excess(q, bones), 0).mean() for q in (from_rest, written)
        )
        if strain_as_meant < strain / 3:
            says = f"{finding.joint} took zeros for its rest, and is moved onto its real rest"
            yield Cure(_with(draft, bones, clamp_motion(from_rest, bones, draft.pose.fps)), says)
    yield Cure(
        _with(draft, bones, clamp_motion(written, bones, draft.pose.fps)),
        f"{finding.joint} is held within its range",
    )


def _smoothed(document: Document, finding: Finding) -> Iterator[Cure]:
    draft, clip = document.draft, document.draft.pose
    bones = list(JOINT_OF[_bone(finding)].bones)
    speeds = joint_speeds(clip)[:, bones].sum(axis=1)
    jumps = np.append(sudden(speeds, 0.8 * POP) | (speeds > 0.8 * FASTEST), False)
    jumps[round((finding.time or 0.0) * clip.fps)] = True
    for seconds in (0.06, 0.12):
        near = np.minimum(1.0, 2 * envelope(jumps.astype(float), 5 * seconds * clip.fps))

        def eased(values: Floats, near: Floats = near, seconds: float = seconds) -> Floats:
            weight = near.reshape(-1, *[1] * (values.ndim - 1))
            return values + weight * (smooth(values, seconds * clip.fps) - values)

        says = f"{finding.joint}'s jump at {finding.time:g} s is spread over {4 * seconds:g} s"
        yield Cure(
            _with(draft, bones, rot.normalise(eased(rot.continuous(clip.rotations[:, bones])))),
            says,
        )
        if bones == [0]:
            yield Cure(replace(draft, **{a: eased(v) for a, v in draft.given.items()}), says)


def _out_of_the_body(document: Document, finding: Finding) -> Iterator[Cure]:
    draft, joint = document.draft, JOINT_OF[_bone(finding)]
    if joint.chain.endswith("arm"):
        cleared = clear_arm(draft.pose, joint.side, np.ones(draft.pose.frames, dtype=bool))
        yield Cure(replace(draft, pose=cleared), f"The {joint.side} arm is moved out of the body")
        return
    crossing = length(leg_gaps(document.clip())) < 1.5 * LEGS_APART
    amount = envelope(crossing.astype(float), 0.4 * draft.pose.fps)
    thigh, outward = list(joint.bones), FORWARD * (1 if joint.side == "left" else -1)
    for degrees in (6, 12, 24, 40):
        turn = rot.about(outward, np.radians(degrees) * amount)[:, None]
        apart = clamp(rot.multiply(turn, draft.pose.rotations[:, thigh]), thigh)
        yield Cure(_with(draft, thigh, apart), f"The {joint.side} leg is moved clear of the other")


def _above_the_floor(document: Document, finding: Finding) -> Iterator[Cure]:
    draft, clip, joint = document.draft, document.clip(), JOINT_OF[_bone(finding)]
    underside = clip.underside
    sunk = np.maximum(-underside.bearing.min(axis=1), 0.0)
    if sunk.max() > 0.01 and draft.height is not None:
        yield Cure(replace(draft, height=draft.height + sunk), "The body is raised onto the floor")
    elif sunk.max() > 0.01 and draft.lift is not None:
        yield Cure(
            replace(draft, lift=np.maximum(draft.lift, 0.0)), "The body is raised onto the floor"
        )
    elif joint.chain.endswith("arm"):
        upper, lower, hand = limb_bones(joint.side, "arm")
        below = -underside.points[:, np.isin(PART_BONES, (lower, hand)), 1].min(axis=1)
        rise = envelope(np.where(below > 0, below + 0.02, 0.0), 0.3 * clip.fps)
        world, bones, written = clip.body, [upper, lower], draft.pose.rotations
        place, turned = world.positions[:, hand] + rise[:, None] * UP, world.rotations[:, hand]
        arm = place_limb(clip.rig, written, world, (upper, lower, hand), place, turned)
        raised = np.where(rise[:, None, None] > 0, arm[:, bones], written[:, bones])
        yield Cure(_with(draft, bones, raised), f"The {joint.side} hand is raised onto the floor")


def _without_sliding(document: Document, finding: Finding) -> Iterator[Cure]:
    draft, clip = document.draft, document.clip()
    if draft.left is not None or draft.forward is not None:
        yield Cure(
            replace(draft, left=None, forward=None),
            "The written travel is dropped, so that the feet set it",
        )

    foot = FEET.index(_bone(finding))
    steps = slides(clip)[:, foot]
    sliding = np.zeros(clip.frames)
    for start, stop in runs(steps > 0):
        sliding[start : stop + 1] = steps[start:stop].sum() > 0.6 * SLIDE
    rise = _STEP_HEIGHT * smooth(envelope(sliding, 0.15 * clip.fps), 0.04 * clip.fps)
    pose, bones = draft.pose, list(limb_bones(SIDES[foot], "leg"))
    ankle = pose.body.positions[:, bones[2]] + rise[:, None] * UP
    turned = pose.body.rotations[:, bones[2]]
    lifted = place_foot(pose.rig, pose.rotations, pose.body, SIDES[foot], ankle, turned)
    # An ankle that is left to the solver stays so.
    bones = bones if pose.animated[bones[2]] else bones[:2]
    stepping = np.where(rise[:, None, None] > 1e-4, lifted[:, bones], pose.rotations[:, bones])
    yield Cure(_with(draft, bones, stepping), f"The {SIDES[foot]} foot steps where it slid")


def _closed_loop(document: Document, _finding: Finding) -> Iterator[Cure]:
    clip = document.draft.pose
    first, last = clip.rotations[0, :BODY_BONES], clip.rotations[-1, :BODY_BONES]
    bones = np.flatnonzero(np.degrees(rot.angle_between(first, last)) > SEAM / 4).tolist()
    gap = rot.to_rotvec(rot.multiply(rot.inverse(last[bones]), first[bones]))
    seconds = min(clip.duration, max(0.5, clip.duration / 3))
    amount = smoothstep(1 - (clip.duration - clip.times) / seconds)[:, None, None]
    closed = rot.multiply(clip.rotations[:, bones], rot.from_rotvec(gap * amount))
    yield Cure(
        _with(document.draft, bones, closed),
        f"The last {seconds:.1f} s lead back to the first pose",
    )


CURES: dict[str, Callable[[Document, Finding], Iterator[Cure]]] = {
    "joint_limit": _within_limits,
    "speed": _smoothed,
    "collision": _out_of_the_body,
    "pop": _smoothed,
    "floor": _above_the_floor,
    "foot_slide": _without_sliding,
    "loop_seam": _closed_loop,
}
"""In the order in which they are tried: causes before their effects."""
