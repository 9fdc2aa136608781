"""A glTF character's meshes, bent into the T-pose, for measuring."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Indices, Vectors
from ..errors import KinesicError
from ..files.gltf_reader import Gltf, well_formed
from ..rigs.humanoid import Humanoid
from .performer import world_matrices
from .physique import Surface

_TRIANGLES = 4
_MOST_TRIANGLES = 1_000_000


def surface_of(gltf: Gltf, humanoid: Humanoid) -> Surface | None:
    """Return the body's surface, or None if no mesh can be read, as when they are compressed."""
    matrices, bones = _t_pose(humanoid)
    parts, total = [], 0
    try:
        with well_formed("mesh"), np.errstate(all="ignore"):
            for corners, nodes in _triangles(gltf, matrices):
                parts.append((corners, bones[nodes]))
                if (total := total + len(corners)) > _MOST_TRIANGLES:
                    break
    except KinesicError:
        return None
    if not total:
        return None
    corners, owners = map(np.concatenate, zip(*parts, strict=True))
    kept = (owners >= 0).all(axis=1) & (np.abs(corners) < 1e6).all(axis=(1, 2))
    return Surface.of(humanoid.to_ours(corners[kept]), owners[kept]) if kept.any() else None


def _t_pose(humanoid: Humanoid) -> tuple[Floats, Indices]:
    """Return each node's world matrix in the T-pose, and the bone that carries it, or -1."""
    armature = humanoid.armature
    world = rot.multiply(rot.inverse(humanoid.turn), humanoid.t_pose)
    matrices = world_matrices(armature, armature.to_local(world))
    bones = np.full(len(armature.names), -1)
    has = humanoid.nodes >= 0
    bones[humanoid.nodes[has]] = np.flatnonzero(has)
    for node in armature.order:
        if bones[node] < 0 <= armature.parents[node]:
            bones[node] = bones[armature.parents[node]]
    return matrices, bones


def _triangles(gltf: Gltf, matrices: Floats) -> Iterator[tuple[Vectors, Indices]]:
    """Yield each primitive's corners in the file's world (n, 3, 3), and their nodes (n, 3)."""
    nodes = [(n, node) for n, node in enumerate(gltf.document["nodes"]) if "mesh" in node]
    # Beside a skinned body, rigid meshes are hats and swords. Without one, they are the body.
    for index, node in [row for row in nodes if "skin" in row[1]] or nodes:
        for primitive in gltf.item("meshes", node["mesh"])["primitives"]:
            attributes = primitive["attributes"]
            stored = "bufferView" in gltf.item("accessors", attributes["POSITION"])
            if not stored or primitive.get("mode", _TRIANGLES) != _TRIANGLES:
                continue
            points = gltf.accessor(attributes["POSITION"])
            points = np.column_stack([points, np.ones(len(points))])
            if "skin" in node:
                skin = gltf.item("skins", node["skin"])
                points, movers = _skinned(gltf, skin, attributes, points, matrices)
            else:
                points, movers = points @ matrices[index, :3].T, np.full(len(points), index)
            indexed = "indices" in primitive
            corners = gltf.accessor(primitive["indices"]) if indexed else np.arange(len(points))
            yield points[corners.reshape(-1, 3)], movers[corners.reshape(-1, 3)]


def _skinned(
    gltf: Gltf, skin: dict[str, Any], attributes: dict[str, int], points: Floats, matrices: Floats
) -> tuple[Vectors, Indices]:
    """Skin as an engine does, since a mesh may be bound in another pose than its nodes rest in."""
    joints = np.array(skin["joints"])
    moves = matrices[joints, :3]
    if "inverseBindMatrices" in skin:
        moves = moves @ gltf.accessor(skin["inverseBindMatrices"])[: len(joints)]
    slots, weights = gltf.accessor(attributes["JOINTS_0"]), gltf.accessor(attributes["WEIGHTS_0"])
    weights = weights / weights.sum(axis=1, keepdims=True)
    posed = np.zeros((len(points), 3))
    for slot, weight in zip(slots.T, weights.T, strict=True):
        posed += weight[:, None] * np.einsum("nij,nj->ni", moves[slot], points)
    return posed, joints[slots[np.arange(len(slots)), weights.argmax(axis=1)]]
