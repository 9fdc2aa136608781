"""Writing a model as GLB with new weights. Its UVs, materials, textures and morphs stay."""

from collections import defaultdict
from typing import Any

import numpy as np

from ...motion.arrays import Floats, Indices, unit
from ...motion.body.bones import BONES
from ...motion.files.gltf.builder import INDICES, VERTICES, GlbBuilder
from ...motion.files.gltf.document import Gltf, well_formed
from ...motion.files.gltf.packing import packed
from ...motion.rigs.bone_map import BoneMap
from ...motion.rigs.skeleton import world_matrices
from ..appendages.bones import ExtraBones
from ..figure import INFLUENCES, Figure
from ..model import Model
from ..scene import Patch
from .normals import with_unit_normals

_BOUND_TO_NODES = ("VRM", "KHR_lights_punctual", "KHR_animation_pointer")
"""The beginnings of the names of extensions that mean nothing once the nodes are replaced."""
_Skin = tuple[int, Indices, list[Floats]]
"""A skin, each bone's slot in it, and the matrix (4, 4) of each slot's node in the world."""


def write_skinned(
    model: Model, figure: Figure, bone_map: BoneMap | None, extra: ExtraBones | None
) -> bytes:
    """Bind to the file's own `bone_map`, or else to new nodes that are named as in `BONES`."""
    gltf = model.scene.gltf
    builder = packed(gltf)
    with well_formed("mesh"):
        if bone_map:
            skin, slots, binds = _own_skin(builder, bone_map)
        else:
            skin, slots, binds = _new_skin(builder, model, figure)
        weights = figure.weights
        if extra:
            slots = _add_extra(builder, model, extra, slots, binds)
            weights = extra.with_humanoid(weights)
        store_binds(builder, builder.document["skins"][skin], np.array(binds))
        bones = np.argsort(-weights, axis=1)[:, :INFLUENCES]
        weights = np.take_along_axis(weights, bones, axis=1).astype(np.float32)
        joints = np.where(weights > 0, slots[bones], 0)

        primitives = defaultdict(list)
        for patch, start in zip(model.scene.patches, model.scene.starts, strict=False):
            rows = model.merged[start : start + len(patch.vertices)]
            primitive = baked(builder, gltf, patch)
            primitive["attributes"] |= {
                "JOINTS_0": builder.accessor(joints[rows], "u2", target=VERTICES),
                "WEIGHTS_0": builder.accessor(weights[rows], target=VERTICES),
            }
            primitives[patch.node].append(primitive)
        users = [node.get("mesh") for node in gltf.document["nodes"]]
        for node, own in primitives.items():
            mesh = users[node]
            rebuilt = gltf.item("meshes", mesh) | {"primitives": own}
            if users.count(mesh) == 1:
                builder.document["meshes"][mesh] = rebuilt
            else:
                mesh = builder.add("meshes", rebuilt)
            old = gltf.item("nodes", node)
            entry = {key: old[key] for key in ("name", "weights", "extras") if key in old}
            _add_at_root(builder, entry | {"mesh": mesh, "skin": skin}, node if bone_map else None)
        return with_unit_normals(builder.to_bytes())


def store_binds(builder: GlbBuilder, skin: dict[str, Any], binds: Floats) -> None:
    """Give a skin its inverse bind matrices, from its joints' matrices in the world (n, 4, 4)."""
    unbind = np.linalg.inv(binds)
    # glTF wants this row exact, and rounding may have moved it.
    unbind[:, 3] = (0, 0, 0, 1)
    skin["inverseBindMatrices"] = builder.accessor(unbind)


def _new_skin(builder: GlbBuilder, model: Model, figure: Figure) -> _Skin:
    """Replace all nodes by the skeleton."""
    document, skeleton = builder.document, figure.skeleton
    for key in ("nodes", "skins", "animations", "cameras"):
        document.pop(key, None)
    for key in ("extensionsUsed", "extensionsRequired", "extensions"):
        _drop_node_extensions(document, key)
    slots, places = np.cumsum(skeleton.present) - 1, model.to_file(skeleton.joints)
    for bone in skeleton.bones:
        offset = places[bone] - (places[skeleton.parents[bone]] if bone else 0)
        children = slots[(skeleton.parents == bone) & skeleton.present].tolist()
        node = {"name": BONES[bone], "translation": offset.tolist()}
        builder.add("nodes", node | ({"children": children} if children else {}))
    document |= {"scene": 0, "scenes": [{"nodes": [0]}]}
    binds = np.tile(np.eye(4), (len(skeleton.bones), 1, 1))
    binds[:, :3, 3] = places[skeleton.bones]
    skin = {"joints": list(range(len(binds))), "name": "skeleton", "skeleton": 0}
    return builder.add("skins", skin), slots, list(binds)


def _add_extra(
    builder: GlbBuilder, model: Model, extra: ExtraBones, slots: Indices, binds: list[Floats]
) -> Indices:
    """Add bones to the last skin and to its `binds`. Return `slots` with theirs at the end."""
    nodes, joints = builder.document["nodes"], builder.document["skins"][-1]["joints"]
    slots = np.append(slots, len(joints) + np.arange(len(extra.names)))
    for name, kind, place, parent in zip(
        extra.names, extra.kinds, model.to_file(extra.joints), slots[extra.parents], strict=True
    ):
        bind = binds[parent].copy()
        node = {"name": name, "translation": np.linalg.solve(bind, [*place, 1])[:3].tolist()}
        node |= {"extras": {"kinesic": {"swings": kind}}} if kind else {}
        joints.append(builder.add("nodes", node))
        nodes[joints[parent]].setdefault("children", []).append(joints[-1])
        bind[:3, 3] = place
        binds.append(bind)
    return slots


def _drop_node_extensions(document: dict[str, Any], key: str) -> None:
    old = document.pop(key, [])
    kept = [name for name in old if "materials" in name or not name.startswith(_BOUND_TO_NODES)]
    if kept:
        document[key] = {name: old[name] for name in kept} if isinstance(old, dict) else kept


def _own_skin(builder: GlbBuilder, bone_map: BoneMap) -> _Skin:
    """Make one skin of the file's joints, bound as they rest."""
    document, skeleton = builder.document, bone_map.skeleton
    tree = skeleton.subtree(skeleton.lineage(bone_map.bones["hips"])[0])
    old = {node for skin in document.get("skins", []) for node in skin["joints"]}
    joints = sorted((old & set(tree)) | set(bone_map.bones.values()))
    if not document.get("scenes"):
        document["scenes"] = [{"nodes": np.flatnonzero(skeleton.parents < 0).tolist()}]
    document.setdefault("scene", 0)
    slots, binds = np.searchsorted(joints, bone_map.nodes), list(world_matrices(skeleton)[joints])
    return builder.add("skins", {"joints": joints}), slots, binds


def _add_at_root(builder: GlbBuilder, entry: dict[str, Any], instead_of: int | None) -> None:
    """glTF wants a skinned mesh at the root. It keeps its index if nothing else depends on that."""
    document = builder.document
    nodes, roots = document["nodes"], document["scenes"][document["scene"]]["nodes"]
    if instead_of is not None:
        is_joint = instead_of in document["skins"][-1]["joints"]
        if is_joint or nodes[instead_of].get("children"):
            for key in ("mesh", "skin", "weights"):
                nodes[instead_of].pop(key, None)
        else:
            nodes[instead_of] = entry
            for parent in (node for node in nodes if instead_of in node.get("children", [])):
                parent["children"].remove(instead_of)
                if not parent["children"]:
                    del parent["children"]
            roots += [] if instead_of in roots else [instead_of]
            return
    roots.append(builder.add("nodes", entry))


def baked(builder: GlbBuilder, gltf: Gltf, patch: Patch) -> dict[str, Any]:
    """Return a patch's primitive without weights, its vertices stored where the world has them."""
    attributes = {
        name: accessor
        for name, accessor in patch.primitive["attributes"].items()
        if not name.startswith(("JOINTS_", "WEIGHTS_"))
    }
    primitive = patch.primitive | {"attributes": attributes}
    if np.allclose(patch.placement, np.eye(3, 4), rtol=0, atol=1e-6):
        return primitive
    linear = patch.placement[..., :3]
    # Cofactors turn normals as the inverse transpose does, and exist for every matrix.
    signs = np.sign(np.linalg.det(linear))[:, None]
    cofactors = np.cross(np.roll(linear, -1, 1), np.roll(linear, -2, 1)) * signs[..., None]
    cofactors /= np.maximum(np.abs(np.linalg.det(linear)) ** (2 / 3), 1e-30)[:, None, None]

    def turned(name: str, accessor: int) -> Floats:
        matrices = cofactors if name == "NORMAL" else linear
        return np.einsum("...ij,...j->...i", matrices, gltf.accessor(accessor)[:, :3])

    def stored(name: str, values: Floats) -> int:
        return builder.accessor(values, target=VERTICES, bounds=name == "POSITION")

    attributes["POSITION"] = stored("POSITION", patch.vertices)
    if "NORMAL" in attributes:
        attributes["NORMAL"] = stored("NORMAL", unit(turned("NORMAL", attributes["NORMAL"])))
    if "TANGENT" in attributes:
        handedness = gltf.accessor(attributes["TANGENT"])[:, 3:] * signs
        tangents = unit(turned("TANGENT", attributes["TANGENT"]))
        attributes["TANGENT"] = stored("TANGENT", np.hstack([tangents, handedness]))
    if "targets" in primitive:
        primitive["targets"] = [
            {
                name: stored(name, turned(name, a))
                if name in ("POSITION", "NORMAL", "TANGENT")
                else a
                for name, a in target.items()
            }
            for target in primitive["targets"]
        ]
    if len(patch.triangles) and (signs < 0).all():
        indices = builder.accessor(patch.triangles.ravel(), "u4", target=INDICES)
        primitive |= {"indices": indices, "mode": 4}
    return primitive
