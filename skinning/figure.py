"""`Figure`: a surface, the skeleton inside it, and the weights that bind the two."""

from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Floats, Mask, Vectors
from .deform import linear
from .skeleton import FittedSkeleton, fit_skeleton
from .surface import HEIGHT, Surface

INFLUENCES = 4
"""The most bones that move one vertex."""


@dataclass(frozen=True, eq=False)
class Figure:
    surface: Surface
    skeleton: FittedSkeleton
    weights: Floats
    """(vertices, bones), each row summing to 1."""

    def moved(self, matrices: Floats) -> "Figure":
        """Return the figure at rest in another shape, given by a matrix (3, 4) for each bone."""
        vertices = linear(self.surface.vertices, self.weights, matrices)
        return self._at(vertices, self.skeleton.carry_joints(matrices))

    def standing(self) -> "Figure":
        """Return the figure centred on the floor, at the working height."""
        low, high = self.surface.vertices.min(axis=0), self.surface.vertices.max(axis=0)
        base, scale = (low + high) / 2 * (1, 0, 1) + low * (0, 1, 0), HEIGHT / (high - low)[1]
        return self._at(
            *((p - base) * scale for p in (self.surface.vertices, self.skeleton.joints))
        )

    def with_bones(self, present: Mask) -> "Figure":
        """Return the figure with fewer bones, whose ancestors take over their weights."""
        present = present & self.skeleton.present
        skeleton = fit_skeleton(self.skeleton.joints, present, self.surface.vertices)
        return Figure(self.surface, skeleton, skeleton.fold(self.weights))

    def _at(self, vertices: Vectors, joints: Vectors) -> "Figure":
        skeleton = fit_skeleton(joints, self.skeleton.present, vertices)
        return Figure(Surface(vertices, self.surface.triangles), skeleton, self.weights)


def strongest(weights: Floats, floor: float = 0.01) -> Floats:
    """Keep the strongest `INFLUENCES` weights of each row (n, bones), and make them sum to 1.

    The first weight left out is taken off the others, so that no step shows in the surface where
    one bone takes another's place.
    """
    order = np.argpartition(-weights, INFLUENCES, axis=1)[:, : INFLUENCES + 1]
    top = np.take_along_axis(weights, order, axis=1)
    best = top.max(axis=1, keepdims=True)
    kept = np.maximum(top[:, :-1] - np.maximum(0.999 * top[:, -1:], floor * best), 0)
    result = np.zeros(weights.shape)
    np.put_along_axis(result, order[:, :-1], kept / kept.sum(axis=1, keepdims=True), axis=1)
    return result
