"""How deep a point lies inside the head, the trunk or a thigh."""

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Vectors, length
from .flesh import SOLIDS, THIGHS
from .kinematics import Posture
from .skeleton import Rig

OBSTACLES = SOLIDS + THIGHS

_BONES = np.array([solid.centre.bone for solid in OBSTACLES])
_CENTRES = np.array([solid.centre.standard_offset for solid in OBSTACLES])
_RADII = np.array([solid.radii for solid in OBSTACLES])


def depths(rig: Rig, posture: Posture, points: Vectors) -> Floats:
    """Return metres inside each of `OBSTACLES`, negative outside.

    (frames, points, 3) -> (frames, solids, points). Near the surface this is the true distance.
    """
    centres = posture.locate(_BONES, rig.build.carry(_BONES, _CENTRES))
    local = (points[:, None] - centres[:, :, None]) @ rot.to_matrix(posture.rotations[:, _BONES])
    radii = (_RADII * rig.build.stretch[_BONES])[:, None]
    size, slope = length(local / radii), length(local / radii**2)
    depth = (1 - size) * np.maximum(size, 1e-9) / np.maximum(slope, 1e-8)
    return np.minimum(depth, radii.min(axis=-1))


def arm_points(shoulder: Vectors, elbow: Vectors, wrist: Vectors, fingers: Vectors) -> Vectors:
    """Return points along an arm's centre line, as `ARM_PARTS` names them: -> (..., points, 3)."""
    joints = np.stack([shoulder, elbow, wrist, fingers], axis=-2)
    return _ALONG_ARM @ joints


_ALONG_ARM = np.array(
    [
        (0.25, 0.75, 0, 0),
        (0, 1, 0, 0),
        (0, 0.75, 0.25, 0),
        (0, 0.5, 0.5, 0),
        (0, 0.25, 0.75, 0),
        (0, 0, 1, 0),
        (0, 0, 0.5, 0.5),
        (0, 0, 0, 1),
    ]
)
ARM_PARTS = ("upper arm", "elbow", "forearm", "forearm", "forearm", "hand", "hand", "hand")
