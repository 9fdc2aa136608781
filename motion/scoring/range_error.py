"""The study's score: how far the keys' Euler angles stray outside the ranges of its rig."""

from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np

from .. import rotations as rot
from ..arrays import Quats, wrapped
from ..clip import Clip
from ..document import Document
from ..formats.study import rig
from ..formats.study.base import StudyFormat
from ..formats.study.keys import joints_to_write

_MIDDLES, _WIDTHS = rig.RANGES.mean(axis=2).T, np.ptp(rig.RANGES, axis=2).T


@dataclass(frozen=True)
class RangeError:
    total: float
    """0 is best. It is kept for comparison with the study, and says little about quality."""
    by_joint: dict[str, dict[str, float]]
    """Each joint's and axis's share, where it has one."""


def range_error(source: Document | Clip) -> RangeError:
    """Sum, over joints and axes, the farthest key's distance from the range, in range widths."""
    counts, keys = _keys(source)
    if not counts:
        return RangeError(0.0, {})
    lengths, rows = list(counts.values()), [rig.JOINT[joint] for joint in counts]
    off_middle = np.degrees(rot.to_euler_yxz(keys)).T - _MIDDLES[:, rows].repeat(lengths, axis=1)
    starts = [0, *accumulate(lengths[:-1])]
    farthest = np.maximum.reduceat(np.abs(wrapped(off_middle, 360)), starts, axis=1)
    worst = np.maximum(farthest / _WIDTHS[:, rows] - 0.5, 0.0).T

    by_joint = {
        joint: {
            axis: round(error, 3)
            for axis, error in zip("xyz", errors, strict=True)
            if error >= 5e-4
        }
        for joint, errors in zip(counts, worst.tolist(), strict=True)
    }
    return RangeError(
        round(float(worst.sum()), 3), {j: axes for j, axes in by_joint.items() if axes}
    )


def _keys(source: Document | Clip) -> tuple[dict[str, int], Quats]:
    """Return how many keys each joint has, and all the keys, one joint's after another's."""
    if isinstance(source, Document):
        source.require_valid()
        format = source.json_format
        if isinstance(format, StudyFormat):
            rows = format.rows(source.data)
            values = np.array([*chain(*rows.values())], float).reshape(
                -1, len(format.encoding.axes)
            )
            return {joint: len(own) for joint, own in rows.items()}, format.encoding.decode(values)
        source = source.clip()
    joints = np.flatnonzero(joints_to_write(source))
    unity = rig.to_unity(source.rotations[:, rig.JOINT_BONES[joints]], joints).swapaxes(0, 1)
    return {rig.JOINTS[index]: source.frames for index in joints}, unity.reshape(-1, 4)
