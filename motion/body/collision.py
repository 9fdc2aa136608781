"""How deep a point lies inside the head, the trunk or a thigh, and how near two limbs are."""

from functools import lru_cache

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Vectors, dot, length, mapped
from ..twins import twinned
from .bones import SIDES, limb_bones
from .flesh import MID_FINGERS, SOLIDS, THIGHS
from .kinematics import WorldPose
from .rig import Rig

OBSTACLES = SOLIDS + THIGHS

_BONES = np.array([solid.centre.bone for solid in OBSTACLES])
_CENTRES = np.array([solid.centre.standard_offset for solid in OBSTACLES])
_RADII = np.array([solid.radii for solid in OBSTACLES])


@twinned
def depths(rig: Rig, world: WorldPose, points: Vectors) -> Floats:
    """Return metres inside each of `OBSTACLES`, negative outside.

    (frames, points, 3) -> (frames, solids, points). Near the surface this is the true distance.
    """
    return _depths(rig, _squares(rig, world, points))


@twinned
def penetrations(rig: Rig, world: WorldPose, points: Vectors) -> Floats:
    """As `depths`, but a point outside may get 0, which is much quicker if they all are."""
    squares = _squares(rig, world, points)
    sizes = mapped(squares, _solids(rig)[1][: len(_BONES)].T)
    return _depths(rig, squares) if sizes.min() < 1 else np.zeros_like(sizes.swapaxes(1, 2))


def arms_inside(rig: Rig, world: WorldPose) -> Floats:
    """Return the metres by which the left and the right arm are in the body: (frames, 2)."""
    deepest = penetrations(rig, world, arm_lines(rig, world, *SIDES))
    if not deepest.any():
        return np.zeros((len(deepest), 2))
    return deepest.max(axis=1).reshape(len(deepest), 2, -1).max(axis=2, initial=0.0)


def _squares(rig: Rig, world: WorldPose, points: Vectors) -> Floats:
    """Return the points in each solid's own space, squared: (frames, points, solids * 3)."""
    (frames, count, _), centres = points.shape, _solids(rig)[0]
    axes = rot.to_matrix(world.rotations.take(_BONES, axis=1))
    # Each solid's three rows take a point, with a 1 after it, into that solid's own space.
    into = np.empty((frames, 4, len(_BONES), 3))
    into[:, :3] = axes.swapaxes(1, 2)
    into[:, 3] = -np.einsum("fsji,fsj->fsi", axes, world.positions.take(_BONES, axis=1)) - centres
    whole = np.ones((frames, count, 4))
    whole[..., :3] = points
    local = whole @ into.reshape(frames, 4, -1)
    return np.square(local, out=local)


def _depths(rig: Rig, squares: Floats) -> Floats:
    (frames, count, _), (_, weights, thinnest) = squares.shape, _solids(rig)
    measures = weights.dot(squares.reshape(frames * count, -1).T)
    size, slope = np.sqrt(measures).reshape(2, len(_BONES), -1)
    depth = (1 - size) * np.maximum(size, 1e-9) / np.maximum(slope, 1e-8)
    return np.minimum(depth, thinnest).reshape(-1, frames, count).swapaxes(0, 1)


@lru_cache(maxsize=256)
def obstacles_of(rig: Rig) -> tuple[Floats, Vectors, Vectors]:
    """Return the bone, the centre in that bone's space, and the radii of each of `OBSTACLES`."""
    radii = _RADII * rig.build.stretch[_BONES]
    return _BONES.astype(float), rig.build.carry(_BONES, _CENTRES), radii


@lru_cache(maxsize=256)
def _solids(rig: Rig) -> tuple[Vectors, Floats, Floats]:
    """Return the solids' centres, what weighs the squares of their axes, and their least radii."""
    _, centres, radii = obstacles_of(rig)
    weights = np.eye(len(radii))[..., None] * radii ** np.array([-2.0, -4.0])[:, None, None, None]
    return centres, weights.reshape(2 * len(radii), -1), radii.min(axis=1, keepdims=True)


def arm_lines(rig: Rig, world: WorldPose, *sides: str) -> Vectors:
    """Return the `arm_points` of arms as `world` has them, one arm's after the other's."""
    lines = []
    for side in sides:
        shoulder, elbow, wrist = (world.positions[:, bone] for bone in limb_bones(side, "arm"))
        lines.append(arm_points(shoulder, elbow, wrist, MID_FINGERS[side].path(rig, world)))
    return np.concatenate(lines, axis=1)


def arm_points(shoulder: Vectors, elbow: Vectors, wrist: Vectors, fingers: Vectors) -> Vectors:
    """Return points along an arm's centre line, as `ARM_PARTS` names them: (frames, points, 3)."""
    joints = np.array([shoulder, elbow, wrist, fingers])
    return _ALONG_ARM.dot(joints.reshape(4, -1)).reshape(-1, len(wrist), 3).swapaxes(0, 1)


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


_ALONG = np.linspace((1.0, 0.0), (0.0, 1.0), 25)


def nearest_points(one: Vectors, other: Vectors) -> tuple[Vectors, Vectors]:
    """Return where two segments come nearest: two of (frames, 2, 3) -> two of (frames, 3)."""
    points, start, span = _ALONG @ one, other[:, :1], other[:, 1:] - other[:, :1]
    shares = (dot(points - start, span) / np.maximum(dot(span, span), 1e-12)).clip(0.0, 1.0)
    opposite = start + span * shares[..., None]
    nearest = np.arange(len(points)), length(opposite - points).argmin(axis=1)
    return points[nearest], opposite[nearest]
