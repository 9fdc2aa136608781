"""`Scene`: every triangle of a glTF document, where it stands in the file's world."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ..motion.arrays import Floats, Indices, Vectors
from ..motion.errors import KinesicError
from ..motion.files.gltf.document import Gltf, well_formed
from ..motion.rigs.limits import require_finite
from ..motion.rigs.skeleton import Skeleton, world_matrices
from .deform import carry
from .limits import MOST, require_few

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


@dataclass(frozen=True, eq=False)
class Patch:
    """One primitive of one node's mesh."""

    node: int
    primitive: dict[str, Any]
    vertices: Vectors
    """(vertices, 3), in the world, as the file shows them at rest."""
    triangles: Indices
    """(triangles, 3), anticlockwise in the world. Points and lines have none."""
    placement: Floats
    """(1 or vertices, 3, 4): from the stored vertices to the world."""
    joints: Indices
    """(vertices, influences): the nodes that move each vertex. Without a skin, the mesh's own."""
    weights: Floats
    skinned: bool


@dataclass(frozen=True, eq=False)
class Scene:
    gltf: Gltf
    patches: tuple[Patch, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def starts(self) -> Indices:
        """(patches + 1,): where each patch's vertices begin in `vertices`."""
        return np.cumsum([0, *(len(patch.vertices) for patch in self.patches)])

    @cached_property
    def vertices(self) -> Vectors:
        return np.vstack([patch.vertices for patch in self.patches])

    @cached_property
    def triangles(self) -> Indices:
        pairs = zip(self.patches, self.starts, strict=False)
        return np.vstack([patch.triangles + start for patch, start in pairs])


def read_scene(gltf: Gltf, notes: tuple[str, ...] = (), skeleton: Skeleton | None = None) -> Scene:
    """Return the meshes where the file's nodes put them, or where those of a `skeleton` do."""
    with well_formed("mesh"):
        shown = list(islice(_primitives(gltf), MOST["parts"] + 1))
        _require_small(gltf, [primitive for _, primitive in shown])
        world = world_matrices(skeleton or gltf.skeleton)
        patches = [_patch(gltf, node, primitive, world) for node, primitive in shown]
    if not any(len(patch.triangles) for patch in patches):
        raise KinesicError("The file has no triangles. Export the character's mesh with its faces.")
    return Scene(gltf, tuple(patches), notes)


def _primitives(gltf: Gltf) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each primitive that is shown, after its node."""
    for index in gltf.shown():
        node = gltf.item("nodes", index)
        if "mesh" in node:
            for primitive in gltf.item("meshes", node["mesh"])["primitives"]:
                if "KHR_draco_mesh_compression" in primitive.get("extensions", {}):
                    raise KinesicError("The mesh is compressed with Draco. Export it without that.")
                yield index, primitive


def _require_small(gltf: Gltf, primitives: list[dict[str, Any]]) -> None:
    """Go by the counts that the file claims, before anything is read."""
    vertices = triangles = offsets = 0
    for primitive in primitives:
        attributes, targets = primitive["attributes"], primitive.get("targets", [])
        count = gltf.count(attributes["POSITION"])
        corners = gltf.count(primitive["indices"]) if "indices" in primitive else count
        vertices += count
        triangles += corners // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else corners
        # However few its offsets, an array takes time.
        offsets += max(count, 100) * sum(map(len, targets))
        require_few(
            parts=len(primitives), vertices=vertices, triangles=triangles, morph_offsets=offsets
        )
        if any(gltf.count(a) != count for each in (attributes, *targets) for a in each.values()):
            raise ValueError("a primitive's attributes differ in length")


def _patch(gltf: Gltf, node: int, primitive: dict[str, Any], world: Floats) -> Patch:
    attributes, skin = primitive["attributes"], gltf.item("nodes", node).get("skin")
    stored = gltf.accessor(attributes["POSITION"]).astype(float)
    require_finite([stored], "The mesh")
    if stored.shape[1:] != (3,) or not len(stored):
        raise ValueError("a primitive has no positions")
    joints, weights = np.full((len(stored), 1), node), np.ones((len(stored), 1))
    placement, skinned = world[None, node, :3], False
    if skin is not None:
        nodes, binds = _skin(gltf, skin, world)
        # A skinned mesh ignores its own node. With its weights taken out, it follows the root.
        placement = binds[:1]
        sets = [n for n in "0123" if {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= attributes.keys()]
        if sets:
            slots = np.hstack([gltf.accessor(attributes[f"JOINTS_{n}"]) for n in sets])
            weights = np.hstack([gltf.accessor(attributes[f"WEIGHTS_{n}"]) for n in sets])
            require_finite([weights], "The skin")
            weights = np.maximum(weights, 0.0)
            skinned = bool(weights.any())
            weights[weights.sum(axis=1) == 0, 0] = 1
            weights /= weights.sum(axis=1, keepdims=True)
            joints = nodes[slots]
            placement = sum(
                w[:, None, None] * binds[s] for w, s in zip(weights.T, slots.T, strict=True)
            )
    vertices = carry(np.asarray(placement), stored)
    require_finite([vertices], "The mesh")
    triangles = triangles_of(gltf, primitive, len(stored))
    if skin is None and np.linalg.det(world[node]) < 0:
        triangles = triangles[:, ::-1]
    return Patch(
        node, primitive, vertices, triangles, np.asarray(placement), joints, weights, skinned
    )


def _skin(gltf: Gltf, index: int, world: Floats) -> tuple[Indices, Floats]:
    """Return a skin's nodes, and where each puts the stored vertices at rest (joints, 3, 4)."""
    skin = gltf.item("skins", index)
    nodes, unbind = np.array(skin["joints"], np.intp), np.eye(4)
    if "inverseBindMatrices" in skin:
        unbind = gltf.accessor(skin["inverseBindMatrices"])[: len(nodes)]
        require_finite([unbind], "The skin")
    return nodes, (world[nodes] @ unbind)[:, :3]


def triangles_of(gltf: Gltf, primitive: dict[str, Any], count: int) -> Indices:
    """Return the triangles of a primitive that has `count` vertices: (triangles, 3)."""
    mode = primitive.get("mode", _TRIANGLES)
    listed = gltf.accessor(primitive["indices"]) if "indices" in primitive else np.arange(count)
    if listed.ndim != 1 or listed.dtype.kind == "f" or ((listed < 0) | (listed >= count)).any():
        raise ValueError("a face uses a vertex that is not there")
    listed = listed.astype(np.intp)
    if mode == _TRIANGLES:
        return listed[: len(listed) // 3 * 3].reshape(-1, 3)
    if mode not in (_STRIP, _FAN) or len(listed) < 3:
        return np.zeros((0, 3), np.intp)
    triangles = np.column_stack([listed[:-2], listed[1:-1], listed[2:]])
    if mode == _FAN:
        triangles[:, 0] = listed[0]
    else:
        triangles[1::2] = triangles[1::2, ::-1]
    return triangles
