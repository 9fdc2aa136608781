"""Poses as plain vectors, which can be subtracted, scaled and added back."""

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats, Vectors
from ..body.bones import BODY_BONES
from ..body.joints import FROM_T_POSE

Poses = tuple[Quats, Vectors]
"""Local rotations (frames, bones, 4) and the root (frames, 3), as `Clip.sample` gives them."""

_JOINTED = slice(1, BODY_BONES)
_ANGLES = FROM_T_POSE.only(list(range(1, BODY_BONES)))


def difference(poses: Poses, origin: Poses) -> Floats:
    """Return what takes `origin` to `poses`: (frames, bones + 1, 3).

    Each bone's row is in radians, and the last row is the root's, in metres. Trunk and limbs go
    by swing and twist, because the shortest arc from overhead to hanging may lead behind the back.
    """
    turns = rot.to_rotvec(rot.multiply(poses[0], rot.inverse(origin[0])))
    degrees = _ANGLES.split(poses[0][:, _JOINTED]) - _ANGLES.split(origin[0][:, _JOINTED])
    # No joint twists this far, so the angle has wrapped round.
    degrees[..., 2] -= 360 * np.sign(degrees[..., 2]) * (np.abs(degrees[..., 2]) > 270)
    turns[:, _JOINTED] = np.radians(degrees)
    return np.concatenate([turns, (poses[1] - origin[1])[:, None]], axis=1)


def displaced(origin: Poses, offsets: Floats) -> Poses:
    """Undo `difference`. `origin` has one frame, or as many as `offsets`."""
    rotations = rot.multiply(rot.from_rotvec(offsets[:, :-1]), origin[0])
    degrees = _ANGLES.split(origin[0][:, _JOINTED]) + np.degrees(offsets[:, _JOINTED])
    rotations[:, _JOINTED] = _ANGLES.join(degrees)
    return rotations, origin[1] + offsets[:, -1]
