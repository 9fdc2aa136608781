"""A glTF character's meshes, bent into the T-pose, for measuring."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, Indices, Vectors
from ...errors import KinesicError
from ...rigs.bone_map import BoneMap
from ...rigs.physique import Surface
from ...rigs.skeleton import world_matrices
from .document import Gltf, well_formed
from .skins import Skinning, skinning_of
from .swinging import marked

MAX_VERTICES = 2_000_000
MAX_CORNERS = 6_000_000
MAX_PRIMITIVES = 2_000
"""A mesh counts once for each node that shows it."""

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_READ = ("POSITION", "JOINTS_0", "WEIGHTS_0", "JOINTS_1", "WEIGHTS_1")
_Placed: TypeAlias = tuple[int, dict[str, Any]]
"""A node, and one primitive of its mesh."""


def surface_of(gltf: Gltf, bone_map: BoneMap) -> Surface | None:
    """Return the body's surface, or None if its meshes are compressed, damaged or too large."""
    matrices = t_pose_matrices(bone_map)
    try:
        with well_formed("mesh"), np.errstate(all="ignore"):
            placed = list(islice(_primitives(gltf), MAX_PRIMITIVES + 1))
            stored = [(node, primitive) for node, primitive in placed if is_stored(gltf, primitive)]
            if len(placed) > MAX_PRIMITIVES or not (stored and is_small(gltf, stored)):
                return None
            parts = [_corners(gltf, node, primitive, matrices) for node, primitive in stored]
            corners, nodes = map(np.concatenate, zip(*parts, strict=True))
    except KinesicError:
        return None
    owners = bone_map.carriers[nodes]
    kept = (owners >= 0).all(axis=1) & (np.abs(corners) < 1e6).all(axis=(1, 2))
    # A cape is no part of the trunk's depth, nor are long ears of the head's height.
    kept &= ~np.isin(nodes, list(marked(gltf))).any(axis=1)
    return Surface.of(bone_map.to_ours(corners[kept]), owners[kept]) if kept.any() else None


def t_pose_matrices(bone_map: BoneMap) -> Floats:
    """Return each node's world matrix in the T-pose."""
    skeleton, rest = bone_map.skeleton, bone_map.skeleton.rest
    world = rot.multiply(rot.inverse(bone_map.turn), bone_map.t_pose)
    matrices = world_matrices(skeleton, skeleton.to_local(world))
    if bone_map.loose:
        turns = rot.multiply(world, rot.inverse(rest.rotations))
        for node in bone_map.body[1:]:
            above = bone_map.anatomy.parents[node]
            step = rot.rotate(turns[above], rest.positions[node] - rest.positions[above])
            matrices[node, :3, 3] = matrices[above, :3, 3] + step
    return matrices


def _primitives(gltf: Gltf) -> Iterator[_Placed]:
    """Yield the primitives of the scene that the file shows."""
    nodes = [(n, node) for n in sorted(gltf.shown()) if "mesh" in (node := gltf.item("nodes", n))]
    # Beside a skinned body, rigid meshes are hats and swords. Without one, they are the body.
    for index, node in [row for row in nodes if "skin" in row[1]] or nodes:
        for primitive in gltf.item("meshes", node["mesh"])["primitives"]:
            yield index, primitive


def is_small(gltf: Gltf, placed: list[_Placed]) -> bool:
    """Judge by what the accessors claim, before any is read."""
    vertices = corners = 0
    for index, primitive in placed:
        attributes, node = primitive["attributes"], gltf.item("nodes", index)
        accessors = [attributes[name] for name in _READ if name in attributes]
        skin = gltf.item("skins", node["skin"]) if "skin" in node else {}
        accessors += [skin["inverseBindMatrices"]] if "inverseBindMatrices" in skin else []
        own = max([len(skin.get("joints", [])), *map(gltf.count, accessors)])
        listed = gltf.count(primitive["indices"]) if "indices" in primitive else own
        vertices += own
        corners += listed if primitive.get("mode", _TRIANGLES) == _TRIANGLES else 3 * listed
    return vertices <= MAX_VERTICES and corners <= MAX_CORNERS


def is_stored(gltf: Gltf, primitive: dict[str, Any]) -> bool:
    position = primitive["attributes"].get("POSITION")
    return position is not None and "bufferView" in gltf.item("accessors", position)


def _corners(
    gltf: Gltf, index: int, primitive: dict[str, Any], matrices: Floats
) -> tuple[Vectors, Indices]:
    """Return a primitive's corners in the file's world (n, 3, 3), and their nodes (n, 3)."""
    attributes = primitive["attributes"]
    points = gltf.accessor(attributes["POSITION"])
    skinning = skinning_of(gltf, index, attributes, len(points))
    corners = triangles_of(gltf, primitive, len(points))
    return _skinned(points, skinning, matrices)[corners], skinning.movers[corners]


def triangles_of(gltf: Gltf, primitive: dict[str, Any], vertices: int) -> Indices:
    """Return the vertices of each triangle of a list, a strip or a fan: (n, 3)."""
    mode = primitive.get("mode", _TRIANGLES)
    listed = gltf.accessor(primitive["indices"]) if "indices" in primitive else np.arange(vertices)
    if mode == _TRIANGLES:
        return listed[: len(listed) // 3 * 3].reshape(-1, 3)
    if mode not in (_STRIP, _FAN):
        return np.zeros((0, 3), np.intp)
    first = listed[:-2] if mode == _STRIP else np.repeat(listed[:1], len(listed[2:]))
    return np.column_stack([first, listed[1:-1], listed[2:]])


def _skinned(points: Vectors, skinning: Skinning, matrices: Floats) -> Vectors:
    """Skin as an engine does, since a mesh may be bound in another pose than its nodes rest in."""
    moves = matrices[skinning.nodes, :3] @ skinning.unbind
    points = np.column_stack([points, np.ones(len(points))])
    posed = np.zeros((len(points), 3))
    for slot, weight in zip(skinning.slots.T, skinning.weights.T, strict=True):
        posed += weight[:, None] * np.einsum("nij,nj->ni", moves[slot], points)
    return posed
