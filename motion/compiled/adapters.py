"""Each twin, with the arguments and the result of the routine that it stands in for."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats, Quats, Vectors
from ..body.collision import obstacles_of
from ..body.ik import MOST_BEND
from ..body.kinematics import WorldPose
from ..body.rig import Rig
from ..rotations import IDENTITY
from . import kernels

_as_array = cache(np.array)


def _pose_tree(
    parents: tuple[int, ...], offsets: Vectors, rotations: Quats, root: Vectors
) -> WorldPose:
    return WorldPose(*kernels.pose_tree(_as_array(parents, float), offsets, rotations, root))


def _smooth(values: Floats, frames: float) -> Floats:
    if not frames:
        return values
    return kernels.smooth(values.reshape(len(values), -1), frames).reshape(values.shape)


def _flow(
    key_times: Floats, keys: Floats, firsts: list[int], loops: list[bool], times: Floats
) -> Floats:
    return kernels.flow(key_times, keys, *np.array([firsts[:-1], firsts[1:], loops], float), times)


def _lowest_step(points: Vectors, heights: Floats, softness: float) -> Vectors:
    return kernels.lowest_step(points[:-1], points[1:], heights[:-1], heights[1:], softness)


def _depths(rig: Rig, world: WorldPose, points: Vectors) -> Floats:
    return kernels.depths(world.positions, world.rotations, *obstacles_of(rig), points)


TWINS: dict[str, Callable[..., Any]] = {
    "length": kernels.length,
    "cross": kernels.cross,
    "multiply": kernels.multiply,
    "rotate": kernels.rotate,
    "about": lambda axis, angles: kernels.about(axis, angles, IDENTITY),
    "from_rotvec": lambda vectors: kernels.about(vectors, 1.0, IDENTITY),
    "arc": lambda start, end: kernels.arc(start, end, IDENTITY),
    "angle_between": kernels.angle_between,
    "smoothstep": lambda values: kernels.rise(values, 0.0, 1.0),
    "rise": lambda values, band: kernels.rise(values, *band),
    "envelope": kernels.envelope,
    "smooth": _smooth,
    "_flow": _flow,
    "_lowest_step": _lowest_step,
    "pose_tree": _pose_tree,
    "direct": lambda world, bone, direction: kernels.rotate(world.rotations[:, bone], direction),
    "reach": lambda *limb: kernels.reach(*limb, MOST_BEND),
    "swivel": kernels.swivel,
    "split": lambda joints, rotations: kernels.split(rotations, joints.axes, joints.half_radians),
    "join": lambda joints, angles: kernels.join(angles, joints.axes, joints.half_radians, IDENTITY),
    "depths": _depths,
    "penetrations": _depths,
}
