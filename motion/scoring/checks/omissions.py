"""What a clip leaves undone: an arm forgotten, or no motion at all."""

from collections.abc import Iterator

import numpy as np

from ... import rotations as rot
from ...arrays import Quats, dot
from ...body.bones import BONE, SIDES, limb_bones
from ...body.posing import STANDING
from ..finding import Finding, Subject

_HELD_OUT = 20.0
"""The degrees from the T-pose within which an arm is still in it."""


def t_pose(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    for side in SIDES:
        upper, lower, _ = limb_bones(side, "arm")
        if abs(clip.rotations[0, upper, 3]) < np.cos(np.radians(_HELD_OUT) / 2):
            continue
        arm = clip.rotations[:, [BONE[side + "Shoulder"], upper, lower]]
        held_out = np.degrees(rot.angle_between(arm, rot.IDENTITY)).max() < _HELD_OUT
        if held_out and np.degrees(rot.angle_between(arm, arm[0])).max() < 3:
            name = subject.format.joint_name(upper)
            yield subject.finding(
                "t_pose",
                "warning",
                f"The {side} arm stays straight out in the T-pose. To let it hang, set {name} to "
                f"{subject.format.spell(STANDING, upper)}.",
                bone=upper,
                frame=0,
                during=clip.times >= 0,
                size=1.0,
            )


def stillness(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip

    def still(frames: Quats) -> bool:
        return np.abs(dot(frames, clip.rotations[0])).min() > np.cos(np.radians(0.5) / 2)

    if (
        still(clip.rotations[clip.frames // 2])
        and still(clip.rotations)
        and np.ptp(clip.root, axis=0).max() < 0.005
    ):
        if any(np.ptp(values) > 0.02 for values in clip.poses.curves.values()):
            return
        message = "Nothing moves. Give at least one joint different values at different times."
        yield Finding("still", "warning", message, size=10.0)
