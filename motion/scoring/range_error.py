"""The study's score: how far the keys' Euler angles stray outside the ranges of its rig."""

from dataclasses import dataclass

import numpy as np

from .. import rotations as rot
from ..arrays import Quats
from ..clip import Clip
from ..document import Document
from ..formats.study import rig
from ..formats.study.base import StudyFormat
from ..formats.study.keys import joints_to_write


@dataclass(frozen=True)
class RangeError:
    total: float
    """0 is best. It is kept for comparison with the study, and says little about quality."""
    by_joint: dict[str, dict[str, float]]
    """Each joint's and axis's share, where it has one."""


def range_error(source: Document | Clip) -> RangeError:
    """Sum, over joints and axes, the farthest key's distance from the range, in range widths."""
    keys = _keys(source)
    if not keys:
        return RangeError(0.0, {})
    counts = [len(rotations) for rotations in keys.values()]
    degrees = np.degrees(rot.to_euler_yxz(np.concatenate(list(keys.values()))))
    ranges = np.repeat(rig.RANGES[[rig.JOINT[joint] for joint in keys]], counts, axis=0)
    width = ranges[..., 1] - ranges[..., 0]
    past_low = (degrees - ranges[..., 0]) % 360
    outside = np.maximum(np.minimum(past_low - width, 360 - past_low), 0.0) / width
    worst = np.maximum.reduceat(outside, np.cumsum([0, *counts[:-1]]), axis=0)

    by_joint = {
        joint: {
            axis: round(error, 3)
            for axis, error in zip("xyz", errors, strict=True)
            if error >= 5e-4
        }
        for joint, errors in zip(keys, worst.tolist(), strict=True)
    }
    return RangeError(
        round(float(worst.sum()), 3), {j: axes for j, axes in by_joint.items() if axes}
    )


def _keys(source: Document | Clip) -> dict[str, Quats]:
    if isinstance(source, Document):
        source.require_valid()
        format = source.json_format
        if isinstance(format, StudyFormat):
            return {joint: t.scored for joint, t in format.keys(source.data).tracks.items()}
        source = source.clip()
    unity = rig.to_unity(source.rotations[:, rig.JOINT_BONES])
    return {rig.JOINTS[index]: unity[:, index] for index in np.flatnonzero(joints_to_write(source))}
