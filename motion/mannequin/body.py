"""The left half of trunk, neck, arm, palm and leg: one unbroken skin. Lengths are in metres."""

import numpy as np

from ..arrays import Floats, Vectors
from ..body.bones import BONE
from ..body.rig import STANDARD_RIG
from .loft import HOLE, Patch, around, bind, ellipsoid, loft, outline, ramp, rigid, upright_rings
from .mesh import Paint

_SKIN, _SHIRT, _TROUSERS = Paint.SKIN, Paint.SHIRT, Paint.TROUSERS
_LIMB_SIDES = 12

# y, half width, front z, back z, how far the front dips, and the paint up to the next row.
_TRUNK = np.array([
    (0.885, 0.177, 0.080, -0.108, 0.0, _TROUSERS),
    (0.940, 0.168, 0.092, -0.116, 0.0, _TROUSERS),
    (0.992, 0.152, 0.094, -0.101, 0.004, _SHIRT),
    (0.994, 0.158, 0.100, -0.107, 0.004, _SHIRT),
    (1.070, 0.140, 0.099, -0.093, 0.0, _SHIRT),
    (1.140, 0.137, 0.101, -0.096, 0.0, _SHIRT),
    (1.210, 0.144, 0.108, -0.106, 0.0, _SHIRT),
    (1.280, 0.151, 0.113, -0.116, 0.0, _SHIRT),
    (1.330, 0.157, 0.107, -0.118, 0.0, _SHIRT),
    (1.365, 0.160, 0.096, -0.114, 0.0, _SHIRT),
    (1.397, 0.160, 0.081, -0.107, 0.0, _SHIRT),
    (1.426, 0.154, 0.064, -0.096, 0.003, _SHIRT),
    (1.452, 0.130, 0.051, -0.083, 0.010, _SHIRT),
    (1.474, 0.066, 0.044, -0.070, 0.018, _SKIN),
    (1.484, 0.053, 0.041, -0.063, 0.015, _SKIN),
    (1.515, 0.048, 0.046, -0.056, 0.010, _SKIN),
    (1.580, 0.050, 0.052, -0.054, 0.010, _SKIN),
])  # fmt: skip
# The rows and columns of the trunk round the armhole: from its top, down the front and up the back.
_ARMHOLE = (
    np.array([12, 12, 11, 10, 9, 8, 8, 8, 9, 10, 11, 12]),
    np.array([4, 3, 3, 3, 3, 3, 4, 5, 5, 5, 5, 5]),
)

# x, the centre's y and z, half height, half depth, squareness, and the paint out to the next row.
_ARM = np.array([
    (0.148, 1.396, -0.018, 0.062, 0.062, 2.0, _SHIRT),
    (0.180, 1.403, -0.018, 0.058, 0.057, 2.0, _SHIRT),
    (0.215, 1.405, -0.018, 0.054, 0.054, 2.0, _SHIRT),
    (0.255, 1.403, -0.018, 0.050, 0.051, 2.0, _SHIRT),
    (0.315, 1.402, -0.018, 0.047, 0.048, 2.0, _SHIRT),
    (0.313, 1.402, -0.018, 0.041, 0.043, 2.0, _SKIN),
    (0.380, 1.402, -0.018, 0.037, 0.039, 2.0, _SKIN),
    (0.405, 1.402, -0.018, 0.036, 0.037, 2.0, _SKIN),
    (0.429, 1.402, -0.018, 0.036, 0.037, 2.0, _SKIN),
    (0.460, 1.402, -0.018, 0.037, 0.040, 2.0, _SKIN),
    (0.540, 1.402, -0.018, 0.031, 0.036, 2.0, _SKIN),
    (0.635, 1.402, -0.018, 0.020, 0.027, 2.0, _SKIN),
    (0.662, 1.402, -0.018, 0.018, 0.027, 2.2, _SKIN),
    (0.690, 1.400, -0.017, 0.018, 0.037, 2.8, _SKIN),
    (0.735, 1.401, -0.017, 0.014, 0.040, 4.0, _SKIN),
    (0.755, 1.402, -0.017, 0.010, 0.038, 4.0, _SKIN),
    (0.760, 1.402, -0.017, 0.0, 0.0, 2.0, _SKIN),
])  # fmt: skip

# y, half width, front z, back z.
_LEG = np.array([
    (0.075, 0.0, -0.036, -0.036),
    (0.072, 0.041, 0.012, -0.084),
    (0.130, 0.039, 0.004, -0.082),
    (0.270, 0.050, 0.018, -0.090),
    (0.360, 0.054, 0.026, -0.094),
    (0.425, 0.052, 0.030, -0.081),
    (0.460, 0.052, 0.034, -0.076),
    (0.492, 0.054, 0.037, -0.076),
    (0.535, 0.057, 0.042, -0.078),
    (0.690, 0.076, 0.066, -0.088),
    (0.765, 0.084, 0.074, -0.094),
    (0.815, 0.086, 0.077, -0.099),
])  # fmt: skip
_CROTCH = np.array([(0, 0.845, -0.066), (0, 0.826, -0.01), (0, 0.845, 0.046)])

# Blended skin collapses at a sharp bend or twist. A rigid ball just under it then takes its place.
_JOINT_BALLS = [
    ("leftUpperArm", 0.044, _SHIRT),
    ("leftLowerArm", 0.034, _SKIN),
    ("leftUpperLeg", 0.063, _TROUSERS),
    ("leftLowerLeg", 0.050, _TROUSERS),
]


def body() -> list[Patch]:
    """Return the trunk, and an arm and a leg that begin at the edges of its openings."""
    angles = np.linspace(0, np.pi, 9)
    trunk = upright_rings(_TRUNK[:, None, :4], angles, 2.3)
    trunk[..., 1] -= _TRUNK[:, 4:5] * np.cos(angles)
    paints = np.repeat(_TRUNK[:-1, 5:], len(angles) - 1, axis=1)
    rows, columns = _ARMHOLE
    paints[rows.min() : rows.max(), columns.min() : columns.max()] = HOLE

    arm = _arm()
    trunk[_ARMHOLE] = arm[0]
    leg = _leg(np.concatenate([trunk[0, 1:], _CROTCH, trunk[0, :1]]))
    return [
        loft(trunk, _weights(trunk), paints, closed=False),
        loft(arm, _weights(arm), _ARM[:-1, 6:]),
        loft(leg, _weights(leg), _TROUSERS),
        *(
            rigid(ellipsoid(STANDARD_RIG.positions[BONE[bone]], radius, 8, 6), bone, paint)
            for bone, radius, paint in _JOINT_BALLS
        ),
    ]


def _arm() -> Vectors:
    x, y, z, half_height, half_depth, squareness, _ = _ARM.T[..., None]
    cos, sin = outline(around(_LIMB_SIDES), squareness)
    rings = np.stack(np.broadcast_arrays(x, y + half_height * cos, z + half_depth * sin), axis=-1)
    # The armhole leans in toward the neck, as a sleeve's seam does.
    rings[0, :, 0] -= 0.008 * cos[0]
    return rings


def _leg(opening: Vectors) -> Vectors:
    rings = upright_rings(_LEG[:, None], around(_LIMB_SIDES))
    rings[..., 0] += STANDARD_RIG.positions[BONE["leftUpperLeg"], 0]
    return np.concatenate([rings, np.roll(opening, -1, axis=0)[None]])


def _weights(points: Vectors) -> Floats:
    """Weigh by place alone, so that pieces agree where they meet: (..., 3) -> (..., bones)."""
    x, y, z = np.moveaxis(points, -1, 0)
    # The hip folds along the groin in front, and lower down behind so that the seat stays full.
    groin = y - 0.3 * np.minimum(x, 0.12) - 0.2 * z
    return bind(
        points,
        "hips",
        spine=ramp(y, 0.98, 1.12),
        chest=ramp(y, 1.10, 1.24),
        upperChest=ramp(y, 1.22, 1.36),
        neck=ramp(y, 1.44, 1.50) * ramp(x, 0.11, 0.05),
        head=ramp(y, 1.49, 1.57),
        leftShoulder=ramp(x, 0.05, 0.16) * ramp(y, 1.26, 1.42),
        leftUpperArm=ramp(x, 0.115, 0.225) * ramp(y, 1.26, 1.35),
        leftLowerArm=ramp(x, 0.385, 0.449),
        leftHand=ramp(x, 0.635, 0.689),
        leftUpperLeg=ramp(groin, 0.95, 0.78),
        leftLowerLeg=ramp(y, 0.526, 0.426),
        leftFoot=0.6 * ramp(y, 0.13, 0.06),
    )
