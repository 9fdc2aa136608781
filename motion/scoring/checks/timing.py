"""Motion that jumps: between two frames, faster than a body can, or where a loop closes."""

from collections.abc import Iterator

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, length
from ...body.bones import BODY_BONES
from ...body.joints import JOINTS
from ...clip import Clip
from ...curves import sudden
from ..finding import Finding, Subject, worst_frame

FASTEST = 3000.0
"""Degrees a second that no joint reaches."""
POP = 540.0
"""Degrees a second above which a move needs a run-up."""
SEAM = 4.0
_FASTEST_ROOT, _ROOT_POP = 20.0, 3.0
_MEMBERS = np.array(
    [[bone in j.bones for j in JOINTS.values()] for bone in range(BODY_BONES)], float
)


def joint_speeds(clip: Clip) -> Floats:
    """Return each body bone's degrees a second toward the next frame: (frames - 1, bones)."""
    body = clip.rotations[:, :BODY_BONES].copy()
    return np.degrees(rot.angle_between(body[1:], body[:-1])) * clip.fps


def _per_joint(per_bone: Floats) -> Floats:
    return per_bone @ _MEMBERS


def jumps(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    per_bone = joint_speeds(clip)
    speeds = _per_joint(per_bone)
    if speeds.max() <= POP:
        return
    faulty = sudden(speeds, POP) | (speeds > FASTEST)
    reported: set[tuple[str, int]] = set()
    for index in np.argsort(-(speeds * faulty).max(axis=0))[: faulty.any(axis=0).sum()]:
        joint = list(JOINTS.values())[index]
        frame = worst_frame(speeds[:, index] * faulty[:, index])
        # The solver moves a limb's other joints along with the one that jumps.
        if joint.kind == "toes" or any((joint.chain, frame + i) in reported for i in (-1, 0, 1)):
            continue
        reported.add((joint.chain, frame))
        bone = joint.bones[int(per_bone[frame, joint.bones].argmax())]
        speed, name = speeds[frame, index], subject.format.joint_name(bone)
        degrees, impossible = speed / clip.fps, speed > FASTEST
        fix = (
            f"Give the move at least {max(0.15, degrees / 400):.2f} s by spreading its keys, or "
            "check them for a slip."
        )
        if driver := subject.driver(bone, frame):
            fix = f"It follows {driver}: leave that more time, or ask less of it."
        yield subject.finding(
            "speed" if impossible else "pop",
            "error" if impossible else "warning",
            f"{name} jumps {degrees:.0f}° in {1 / clip.fps:.2f} s at {subject.seconds(frame):g} s"
            f"{', faster than a body can move' if impossible else ''}. {fix}",
            bone=bone,
            frame=frame,
            during=faulty[:, index],
            size=speed / POP,
        )


def root_jumps(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    points, pace = clip.underside.points, clip.fps / clip.rig.scale
    # If a foot stays put, it is the joints that move the hips, and they are checked already.
    if length(points[1:, 0] - points[:-1, 0]).max() * pace <= _ROOT_POP:
        return
    speeds = length(points[1:] - points[:-1]).min(axis=1) * pace
    faulty = sudden(speeds, _ROOT_POP) | (speeds > _FASTEST_ROOT)
    if not faulty.any():
        return
    frame = worst_frame(speeds * faulty)
    impossible, driver = speeds[frame] > _FASTEST_ROOT, subject.driver(0, frame)
    fix = (
        f"Leave {driver} more time."
        if driver
        else "Spread the root's keys; its values are in metres."
    )
    yield subject.finding(
        "speed" if impossible else "pop",
        "error" if impossible else "warning",
        f"The whole body moves {speeds[frame] / clip.fps:.2f} m in {1 / clip.fps:.2f} s at "
        f"{subject.seconds(frame):g} s. {fix}",
        bone=0,
        frame=frame,
        during=faulty,
        size=speeds[frame] / _ROOT_POP,
    )


def loop_seam(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    if not clip.loop:
        return
    ends = clip.rotations[[0, -1], :BODY_BONES]
    gaps = _per_joint(np.degrees(rot.angle_between(ends[0], ends[1])))
    if gaps.max() <= SEAM:
        return
    joints = [joint for joint, gap in zip(JOINTS.values(), gaps, strict=True) if gap > SEAM]
    worst = list(JOINTS.values())[int(gaps.argmax())]
    names = dict.fromkeys(subject.format.joint_name(j.bones[-1]) for j in [worst, *joints])
    yield subject.finding(
        "loop_seam",
        "warning",
        f"The loop jumps by up to {gaps.max():.0f}° when it starts again. End {', '.join(names)} "
        "on the values at 0 s.",
        bone=worst.bones[-1],
        frame=clip.frames - 1,
        during=clip.times >= clip.duration,
        size=gaps.max() / SEAM / 4,
    )
