"""Which joints of the upper body are past their limits, from their angles in one product."""

import numpy as np

from ..motion.arrays import Floats
from ..motion.blending import PARTS
from ..motion.body.bones import BODY_BONES
from ..motion.body.joints import JOINTS, Joint
from ..motion.body.limits import DIRECTIONS, LIMITS

_PAST = 0.01
"""Degrees."""


def _bounds(joint: Joint, bones: tuple[int, ...]) -> tuple[Floats, Floats]:
    """Return what takes all angles to how far some bones of a joint go each way, and may."""
    limit = LIMITS[joint.kind]
    *slopes, centre = limit.twist_centre
    ways = np.zeros((BODY_BONES, 3, len(DIRECTIONS)))
    ways[list(bones)] = DIRECTIONS.T - np.outer([*slopes, 0.0], DIRECTIONS[:, 2])
    return ways.reshape(-1, len(DIRECTIONS)), limit.normal + centre * DIRECTIONS[:, 2] + _PAST


_CHECKS = [
    (joint, bones)
    for joint in JOINTS.values()
    if not PARTS["legs"][joint.bones[0]]
    for bones in dict.fromkeys([joint.bones, *((bone,) for bone in joint.bones)])
]
_WAYS, _MOST = map(np.hstack, zip(*(_bounds(*check) for check in _CHECKS), strict=True))
_AT_WORST = np.vstack([_WAYS.clip(0.0), _WAYS.clip(None, 0.0)])


def past_limits(angles: Floats) -> list[int]:
    """Return the bones that need clamping, from swing and twist (frames, `BODY_BONES`, 3)."""
    angles = angles.reshape(len(angles), -1)
    # Few bounds are passed even by each angle's worst frame, and only those are worked out.
    at_worst = np.concatenate([angles.max(axis=0), angles.min(axis=0)]) @ _AT_WORST
    if not len(near := (at_worst > _MOST).nonzero()[0]):
        return []
    past = near[(angles @ _WAYS[:, near]).max(axis=0) > _MOST[near]] // len(DIRECTIONS)
    return sorted({bone for check in past.tolist() for bone in _CHECKS[check][0].bones})
