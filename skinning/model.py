"""`Model`: a user's file as the methods see it, upright, welded and at the working height."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import Floats, Indices, Mask, Vectors
from ..motion.body.bones import BONES
from ..motion.errors import KinesicError
from ..motion.rigs.bone_map import BoneMap
from .figure import Figure
from .scene import Scene
from .skeleton import FittedSkeleton, fit_skeleton
from .surface import HEIGHT, Surface, weld


@dataclass(frozen=True, eq=False)
class Model:
    scene: Scene
    surface: Surface
    merged: Indices
    """(the scene's vertices,): each one's vertex in `surface`."""
    turn: Floats
    """(3, 3): its rows are the character's left, up and forward in the file's world."""
    base: Vectors
    """The point of the file's world that is on the floor under the character."""
    scale: float
    """The working metres in one of the file's units."""

    @classmethod
    def upright(cls, scene: Scene, turn: Floats) -> Self:
        low, high = _bounds(Surface(scene.vertices @ turn.T, scene.triangles))
        if (high - low)[1] <= 1e-3 * (high - low).max():
            raise KinesicError("The mesh is flat. Export the whole character, standing.")
        base, scale = np.where([0, 1, 0], low, (low + high) / 2) @ turn, HEIGHT / (high - low)[1]
        surface, merged = weld((scene.vertices - base) @ turn.T * scale, scene.triangles)
        if not surface.face_areas.any():
            raise KinesicError("The mesh's faces have no area. Export it again.")
        return cls(scene, surface, merged, turn, base, float(scale))

    def sized_by(self, body: Mask) -> Self:
        """Return the model centred and scaled by only some of `surface`'s vertices."""
        low, high = _bounds(self.surface.only(body))
        base, scale = np.where([0, 1, 0], low, (low + high) / 2), HEIGHT / max((high - low)[1], 0.1)
        surface = self.surface.resized(base, scale)
        return replace(self, surface=surface, base=self.to_file(base), scale=self.scale * scale)

    def to_ours(self, points: Vectors) -> Vectors:
        return (points - self.base) @ self.turn.T * self.scale

    def to_file(self, points: Vectors) -> Vectors:
        return points / self.scale @ self.turn + self.base


def _bounds(surface: Surface) -> tuple[Vectors, Vectors]:
    """Return the corners of the box around the faces, without any specks that lie far off."""
    used = np.flatnonzero(np.bincount(surface.triangles.ravel()))
    points, areas = surface.vertices[used], surface.areas[used]
    low, high = np.quantile(points, (0.001, 0.999), axis=0, weights=areas, method="inverted_cdf")
    near = points[(np.abs(points - (low + high) / 2) <= (high - low).max()).all(axis=1)]
    return near.min(axis=0), near.max(axis=0)


def with_own_skeleton(scene: Scene, bone_map: BoneMap) -> tuple[Model, FittedSkeleton]:
    """Stand a file up as its skeleton says, and return that skeleton too."""
    model = Model.upright(scene, rot.to_matrix(bone_map.turn))
    joints = model.to_ours(bone_map.skeleton.rest.positions[bone_map.nodes])
    return model, fit_skeleton(joints, bone_map.nodes >= 0, model.surface.vertices)


def as_rigged(scene: Scene, bone_map: BoneMap) -> tuple[Model, Figure]:
    """Return a skinned file with its own weights.

    Those of helpers, such as twist and hair bones, go to the humanoid bone that carries them.
    """
    if not any(patch.skinned for patch in scene.patches):
        raise KinesicError("The mesh has no skin weights. Give it some with `kinesic skin`.")
    model, skeleton = with_own_skeleton(scene, bone_map)
    carriers = skeleton.owners[bone_map.carriers.clip(0)]
    weights = np.zeros((len(model.surface), len(BONES)))
    for patch, start in zip(scene.patches, scene.starts, strict=False):
        rows = model.merged[start : start + len(patch.vertices), None]
        np.add.at(weights, (rows, carriers[patch.joints]), patch.weights)
    return model, Figure(model.surface, skeleton, weights / weights.sum(axis=1, keepdims=True))
