"""Weights from distance alone: to the nearest bone, or to each bone through the solid."""

import numpy as np

from ...motion.arrays import Floats
from ...motion.body.bones import BONES
from ..skeleton import FittedSkeleton
from ..surface import Surface
from ..voxels import geodesics, voxelise

_FALLOFF = 6


def nearest(surface: Surface, skeleton: FittedSkeleton) -> Floats:
    return np.eye(len(BONES))[skeleton.distances(surface.vertices).argmin(axis=1)]


def geodesic(surface: Surface, skeleton: FittedSkeleton) -> Floats:
    """Geodesic voxel binding, after Dionne and de Lasa (2013)."""
    bones = skeleton.bones
    ends = skeleton.joints[bones], skeleton.tails[bones]
    ways = geodesics(voxelise(surface), surface.vertices, *ends) + 1e-4
    weights = np.zeros((len(surface), len(BONES)))
    weights[:, bones] = (ways.min(axis=1, keepdims=True) / ways) ** _FALLOFF
    weights /= weights.sum(axis=1, keepdims=True)
    # Two rounds of averaging hide the grid's steps.
    return surface.neighbour_mean @ (surface.neighbour_mean @ weights)
