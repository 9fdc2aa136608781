"""Poses as plain vectors, which can be subtracted, scaled and added back."""

import numpy as np

from .. import rotations as rot
from ..arrays import Floats
from ..body.bones import BODY_BONES
from ..body.joints import FROM_T_POSE
from ..clip import Poses

_JOINTED = slice(1, BODY_BONES)
_ANGLES = FROM_T_POSE.only(list(range(1, BODY_BONES)))


def difference(poses: Poses, origin: Poses) -> Floats:
    """Return what takes `origin` to `poses`: (frames, bones + 1, 3).

    Each bone's row is in radians, and the last row is the root's, in metres. Trunk and limbs go
    by swing and twist, because the shortest arc from overhead to hanging may lead behind the back.
    """
    turns = rot.to_rotvec(rot.multiply(poses.rotations, rot.inverse(origin.rotations)))
    degrees = _ANGLES.split(poses.rotations[:, _JOINTED]) - _ANGLES.split(
        origin.rotations[:, _JOINTED]
    )
    # No joint twists this far, so the angle has wrapped round.
    degrees[..., 2] -= 360 * np.sign(degrees[..., 2]) * (np.abs(degrees[..., 2]) > 270)
    turns[:, _JOINTED] = np.radians(degrees)
    return np.concatenate([turns, (poses.root - origin.root)[:, None]], axis=1)


def displaced(origin: Poses, offsets: Floats) -> Poses:
    """Undo `difference`. `origin` has one frame, or as many as `offsets`."""
    rotations = rot.multiply(rot.from_rotvec(offsets[:, :-1]), origin.rotations)
    degrees = _ANGLES.split(origin.rotations[:, _JOINTED]) + np.degrees(offsets[:, _JOINTED])
    rotations[:, _JOINTED] = _ANGLES.join(degrees)
    return Poses(rotations, origin.root + offsets[:, -1])
