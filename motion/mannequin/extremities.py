"""The left hand's fingers and the left shoe. Lengths are in metres."""

import numpy as np

from ..arrays import UP, cross, dot, length, unit
from ..body.bones import BONE
from ..body.rig import STANDARD_RIG
from .loft import Patch, around, bind, loft, ramp
from .mesh import Paint

_PHALANGES = ("Proximal", "Intermediate", "Distal")
# The bones, the radius at each of their joints, and the length of the last bone.
_FINGERS = {
    "Thumb": (("Metacarpal", "Proximal", "Distal"), (0.018, 0.0135, 0.0115), 0.027),
    "Index": (_PHALANGES, (0.0108, 0.0102, 0.0094), 0.022),
    "Middle": (_PHALANGES, (0.011, 0.0104, 0.0096), 0.023),
    "Ring": (_PHALANGES, (0.0105, 0.0099, 0.0091), 0.022),
    "Little": (_PHALANGES, (0.0098, 0.009, 0.0083), 0.02),
}

# z, half width and height, from heel to toe.
_SHOE = np.array([
    (-0.097, 0.0, 0.06),
    (-0.092, 0.024, 0.082),
    (-0.065, 0.038, 0.096),
    (-0.005, 0.041, 0.094),
    (0.045, 0.046, 0.064),
    (0.083, 0.048, 0.05),
    (0.125, 0.042, 0.043),
    (0.152, 0.026, 0.034),
    (0.161, 0.0, 0.024),
])  # fmt: skip
_SOLE = 0.014
# Round a section from the middle of the sole: parts of the half width, of the sole's thickness,
# and of the height above the sole.
_SHOE_SECTION = np.array([
    (0, 0, 0), (0.96, 0, 0), (1, 1, 0), (0.92, 1, 0.55), (0.55, 1, 0.92), (0, 1, 1),
    (-0.55, 1, 0.92), (-0.92, 1, 0.55), (-1, 1, 0), (-0.96, 0, 0),
])  # fmt: skip


def fingers() -> list[Patch]:
    """Return five fingers that begin inside the palm."""
    return [
        _finger([f"left{finger}{bone}" for bone in bones], radii, tip)
        for finger, (bones, radii, tip) in _FINGERS.items()
    ]


def _finger(bones: list[str], radii: tuple[float, float, float], tip: float) -> Patch:
    joints = STANDARD_RIG.positions[[BONE[bone] for bone in bones]]
    direction = unit(joints[2] - joints[0])
    _, middle, last = length(joints - joints[0]).tolist()
    base, mid, end = radii
    stations, widths = np.array([
        (-0.022, 0.0), (-0.006, 0.85 * base), (0.007, base),
        (middle - 0.004, mid), (middle + 0.004, mid),
        (last, end), (last + tip - 0.0035, 0.8 * end), (last + tip, 0.0),
    ]).T[..., None, None]  # fmt: skip
    angles = around(6)[:, None]
    circle = np.cos(angles) * UP + np.sin(angles) * cross(direction, UP)
    rings = joints[0] + stations * direction + widths * circle
    along = dot(rings - joints[0], direction)
    shares = {
        bone: ramp(along, joint - 0.009, joint + 0.009)
        for bone, joint in zip(bones, (0.0, middle, last), strict=True)
    }
    return loft(rings, bind(rings, "leftHand", **shares), Paint.SKIN)


def shoe() -> Patch:
    """Return a shoe that stands flat on y = 0 and bends at the ball of the foot."""
    z, half_width, height = _SHOE.T[..., None]
    across, sole, upper = _SHOE_SECTION.T
    x = STANDARD_RIG.positions[BONE["leftFoot"], 0] + half_width * across
    y = _SOLE * sole + (height - _SOLE) * upper
    rings = np.stack(np.broadcast_arrays(x, y, z), axis=-1)
    paints = np.where(upper + np.roll(upper, -1) > 0, Paint.SHOES, Paint.WHITE)
    return loft(rings, bind(rings, "leftFoot", leftToes=ramp(rings[..., 2], 0.055, 0.115)), paints)
