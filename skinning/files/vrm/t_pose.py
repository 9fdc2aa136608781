"""Bringing a skinned glTF into VRM's rest: a T-pose in metres, on the floor, facing +Z."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....motion import rotations as rot
from ....motion.arrays import LEFT, Floats, Indices
from ....motion.body.bones import BONES, SIDES
from ....motion.files.gltf.builder import GlbBuilder
from ....motion.files.gltf.container import is_thing
from ....motion.files.gltf.document import Gltf
from ....motion.files.gltf.surface import t_pose_matrices
from ....motion.rigs.bone_map import BoneMap
from ....motion.rigs.hierarchy import Hierarchy
from ....motion.rigs.skeleton import world_matrices
from ....motion.rigs.stance import bone_above
from ...deform import carry
from ...scene import Patch, read_scene
from ..writing import baked, store_binds

_FLATTEST = 0.2
"""The least volume that a blend of bones may keep, and still be undone."""


def stand_in_t_pose(
    builder: GlbBuilder, gltf: Gltf, bone_map: BoneMap, bones: Mapping[str, int]
) -> None:
    """Move the vertices and the nodes of a builder that holds `gltf`. Bones lose their axes."""
    skeleton, tree = bone_map.skeleton, _as_vrm_requires(bone_map.anatomy, bones)
    to_ours = np.eye(4)
    to_ours[:3] = np.column_stack([rot.to_matrix(bone_map.turn) * bone_map.scale, bone_map.shift])
    posed = _arms_level(to_ours @ t_pose_matrices(bone_map), tree, bones)
    moves = posed @ np.linalg.pinv(to_ours @ world_matrices(skeleton))

    scene = read_scene(gltf, skeleton=skeleton)
    patches = [_moved(patch, moves, to_ours) for patch in scene.patches if patch.skinned]
    feet = [node for side in SIDES for node in tree.subtree(bones[side + "Foot"])]
    heights = np.concatenate([patch.vertices[:, 1] for patch in patches])
    shod = np.concatenate([(np.isin(p.joints, feet) * p.weights).any(axis=1) for p in patches])
    origin = posed[bones["hips"], :3, 3].copy()
    origin[1] = (heights[shod] if shod.any() else heights).min()
    posed[:, :3, 3] -= origin

    document, primitives = builder.document, {patch.node: [] for patch in patches}
    for patch in patches:
        placement = patch.placement - np.outer(origin, (0, 0, 0, 1))
        moved = replace(patch, vertices=patch.vertices - origin, placement=placement)
        primitive = baked(builder, gltf, moved)
        primitive["attributes"] = patch.primitive["attributes"] | primitive["attributes"]
        primitives[patch.node].append(primitive)
    for node, own in primitives.items():
        document["meshes"][document["nodes"][node]["mesh"]]["primitives"] = own
    _place_nodes(builder, gltf, tree, posed, bones["hips"])


def _as_vrm_requires(anatomy: Hierarchy, bones: Mapping[str, int]) -> Hierarchy:
    """Hang each bone below the one that the standard gives it. Some thighs hang from the spine."""
    parents, nodes = anatomy.parents.copy(), set(bones.values())
    for bone in (name for name in BONES if name in bones):
        wanted = bones[above] if (above := bone_above(bone, bones)) else -1
        line = Hierarchy(anatomy.names, parents).lineage(bones[bone])[:-1]
        if next((node for node in reversed(line) if node in nodes), -1) != wanted:
            parents[bones[bone]] = wanted
    return Hierarchy(anatomy.names, parents)


def _arms_level(matrices: Floats, tree: Hierarchy, bones: Mapping[str, int]) -> Floats:
    """A bone map lets a few degrees pass, which every VRM animation would then add."""
    matrices = matrices.copy()
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        for node, child in pairwise(bones[side + b] for b in ("UpperArm", "LowerArm", "Hand")):
            pivot, turn = matrices[node, :3, 3], np.eye(4)
            turn[:3, :3] = rot.to_matrix(rot.arc(matrices[child, :3, 3] - pivot, outward))
            turn[:3, 3] = pivot - turn[:3, :3] @ pivot
            matrices[tree.subtree(node)] = turn @ matrices[tree.subtree(node)]
    return matrices


def _moved(patch: Patch, moves: Floats, to_ours: Floats) -> Patch:
    """Return the shape that skinning would bring back to the mesh as it was modelled.

    Skinned into the T-pose instead, a shoulder would shrink now, and again when the arm came down.
    """
    blend = _blended(np.linalg.pinv(moves), patch.joints, patch.weights)
    flat = np.linalg.det(blend) < _FLATTEST
    blend[flat] = np.eye(4)
    placement = np.linalg.inv(blend)
    placement[flat] = _blended(moves, patch.joints[flat], patch.weights[flat])
    placement = (placement @ to_ours)[:, :3]
    return replace(patch, vertices=carry(placement, patch.vertices), placement=placement)


def _blended(matrices: Floats, joints: Indices, weights: Floats) -> Floats:
    return np.einsum("vk,vkij->vij", weights, matrices[joints])


def _place_nodes(
    builder: GlbBuilder, gltf: Gltf, tree: Hierarchy, posed: Floats, hips: int
) -> None:
    document, nodes = builder.document, builder.document["nodes"]
    world = np.tile(np.eye(4), (len(nodes) + 1, 1, 1))
    above_hips = tree.lineage(hips)[:-1]
    for index in tree.order:
        node = nodes[index]
        if is_thing(node):
            # The things of a clip go with its animation.
            node.pop("mesh", None)
        for key in ("matrix", "translation", "rotation", "scale", "children"):
            node.pop(key, None)
        if "mesh" in node and "skin" not in node and np.linalg.det(posed[index]):
            world[index, :3] = posed[index, :3]
        elif "mesh" in node and "skin" not in node:
            del node["mesh"]
        elif "skin" not in node and index not in above_hips:
            world[index, :3, 3] = posed[index, :3, 3]
        local = np.linalg.solve(world[tree.parents[index]], world[index])
        if not np.allclose(local[:3, :3], np.eye(3)):
            node["matrix"] = np.vstack([local[:3], (0, 0, 0, 1)]).T.ravel().tolist()
        elif local[:3, 3].any():
            node["translation"] = local[:3, 3].tolist()
        if tree.children[index]:
            node["children"] = tree.children[index]
    roots = [node for node in gltf.shown() if tree.parents[node] < 0]
    document |= {"scene": 0, "scenes": [{"nodes": sorted({*roots, tree.lineage(hips)[0]})}]}
    for skin in document["skins"]:
        store_binds(builder, skin, world[skin["joints"]])
        skin.pop("skeleton", None)
