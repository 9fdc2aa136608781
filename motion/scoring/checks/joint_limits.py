"""Joints that go farther than they can."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...body.bones import BODY_BONES
from ...body.joints import JOINT_OF, JOINTS, Joint
from ...body.limits import (
    DIRECTIONS,
    EXTREME,
    LIMITS,
    NORMAL,
    clamp,
    joint_angles,
    overshoot,
    whole_joint,
)
from ..finding import Finding, Subject, worst_frame

STRAIN = 12.0
"""The degrees past a normal bound at which a joint is worth a warning."""

_SPREAD = [joint for joint in JOINTS.values() if len(joint.bones) > 1]
_JUDGED = [*(JOINT_OF[bone] for bone in range(BODY_BONES)), *_SPREAD]
"""The joint of each bone, and then each joint that is judged by the sum of its bones too."""
_EACH = np.eye(BODY_BONES)
_SUMS = np.vstack([_EACH, *(_EACH[list(joint.bones)].sum(axis=0) for joint in _SPREAD)])
_STRAINED = STRAIN + np.array([LIMITS[joint.kind].normal for joint in _JUDGED]).T


def joint_limits(subject: Subject) -> Iterator[Finding]:
    angles = joint_angles(subject.clip.rotations[:, :BODY_BONES])
    along = DIRECTIONS.dot((_SUMS @ angles.T).reshape(3, -1)).reshape(*_STRAINED.shape, -1)
    strained = (along.max(axis=2) > _STRAINED).any(axis=0)
    found = {_JUDGED[row] for row in strained.nonzero()[0]}
    for joint in JOINTS.values() if found else ():
        if joint in found:
            yield from _judge(subject, joint, whole_joint(angles, joint))


def _judge(subject: Subject, joint: Joint, angles: Floats) -> Iterator[Finding]:
    bones = list(joint.bones)
    strain = overshoot(angles, bones[:1], NORMAL)
    if strain.max() <= STRAIN:
        return
    impossible = overshoot(angles, bones[:1], EXTREME)
    over = impossible if impossible.max() > 0 else strain
    frame = worst_frame(over.max(axis=(1, 2)))
    row, direction = np.unravel_index(over[frame].argmax(), over[frame].shape)

    rotations = subject.clip.rotations[: frame + 1]
    allowed = rotations[-1].copy()
    allowed[bones] = clamp(allowed[bones], bones)
    state, fix = subject.format.advise(rotations, bones, allowed)
    if driver := subject.driver(bones[0], frame):
        fix = f"It follows {driver}: ask less of that."
    what = _in_words(joint, angles[frame, row], int(direction))
    yield subject.finding(
        "joint_limit",
        "error" if over is impossible else "warning",
        f"{state} at {subject.seconds(frame):g} s: {what}, "
        f"{strain[frame].max():.0f}° past its range. {fix}",
        bone=bones[int(over[frame, : len(bones)].max(axis=1).argmax())],
        frame=frame,
        during=strain.max(axis=(1, 2)) > STRAIN,
        size=strain.max() / STRAIN,
    )


def _in_words(joint: Joint, angles: Floats, direction: int) -> str:
    if joint.kind == "hip" and np.hypot(angles[0], angles[1]) > 155:
        return "the leg is folded up over the body"
    axis = int(np.argmax(DIRECTIONS[direction] * angles))
    return f"the {joint.kind} {LIMITS[joint.kind].moves[axis][int(angles[axis] < 0)]}"
