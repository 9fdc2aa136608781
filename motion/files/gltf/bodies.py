"""Meshes for what brings none: the mannequin, sticks for a skeleton, and stand-ins for scenery."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ... import rotations as rot
from ...arrays import LEFT, Mask, Vectors, length
from ...mannequin import COLOURS, mannequin
from ...mannequin.solids import SOLID_COLOURS, Solid
from ...rigs.character import FACE_MESH, MANNEQUIN, Character
from ...rigs.faces.finding import find_face
from ...rigs.hierarchy import Hierarchy
from ...rigs.skeleton import Skeleton, world_matrices
from .builder import INDICES, VERTICES, GlbBuilder
from .document import Gltf, parse_gltf
from .faces import controls_of
from .kept import GltfCharacter

# A stick along X from 0 to 1, as animation programs draw a bone.
_STICK = np.array([(0, 0, 0), (0.2, 1, 0), (0.2, 0, 1), (0.2, -1, 0), (0.2, 0, -1), (1, 0, 0)])
_FACES = np.array(
    [face for a, b in ((1, 2), (2, 3), (3, 4), (4, 1)) for face in ((0, b, a), (5, a, b))]
)
_STICK_COLOUR = (150, 165, 180)
_SEE_THROUGH = 0.5


def embodied(character: Character) -> tuple[Character, Gltf]:
    """Return a character in glTF's space, and the file whose nodes its skeleton describes."""
    if isinstance(character, GltfCharacter):
        return character, character.gltf
    if character is MANNEQUIN:
        return _embodied_mannequin()
    character = _upright_in_metres(character)
    builder = _skinned_nodes(character.skeleton)
    sticks = {"name": "sticks", "primitives": _sticks(builder, character)}
    return _showing(builder, [sticks], character, set(character.bone_map.bones))


@cache
def _embodied_mannequin() -> tuple[Character, Gltf]:
    builder = _skinned_nodes(MANNEQUIN.skeleton)
    # Its mouth is opened by morphs, and not by the bone.
    return _showing(
        builder, _mannequin(builder), MANNEQUIN, MANNEQUIN.bone_map.bones.keys() - {"jaw"}
    )


def _skinned_nodes(skeleton: Skeleton) -> GlbBuilder:
    """Return a new file that has a skeleton's nodes, and its joints as the only skin."""
    builder = GlbBuilder()
    add_nodes(builder, skeleton)
    add_skin(builder, skeleton, np.flatnonzero(skeleton.joints).tolist())
    return builder


def _showing(
    builder: GlbBuilder, meshes: list[dict[str, Any]], character: Character, bones: set[str]
) -> tuple[Character, Gltf]:
    """Finish a file with meshes on its skin. The face is theirs, with any of `bones` it can use."""
    shown = [
        builder.add("nodes", {"name": m["name"], "mesh": builder.add("meshes", m), "skin": 0})
        for m in meshes
    ]
    top = character.skeleton.order[0]
    builder.document["scene"] = builder.add("scenes", {"nodes": [top, *shown]})
    gltf = parse_gltf(builder.to_bytes())
    face = find_face(controls_of(gltf), bones) if character.face.morphs else character.face
    return Character(character.name, character.bone_map, character.drivers, found_face=face), gltf


def add_nodes(builder: GlbBuilder, skeleton: Skeleton) -> None:
    """Fill an empty document, so that each node keeps its index."""
    for node, name in enumerate(skeleton.names):
        fields = {"name": name, "children": skeleton.children[node]}
        builder.add("nodes", {k: v for k, v in fields.items() if v} | transform(skeleton, node))


def add_skin(builder: GlbBuilder, skeleton: Skeleton, joints: list[int]) -> int:
    """Declare nodes to be bones, bound as they rest. Engines import any others as plain objects."""
    unbind = np.linalg.pinv(world_matrices(skeleton)[joints]).round(9) + 0.0
    unbind[:, 3] = 0, 0, 0, 1
    skin = {"name": "skeleton", "joints": joints, "inverseBindMatrices": builder.accessor(unbind)}
    return builder.add("skins", skin)


def add_solid(builder: GlbBuilder, name: str, solid: Solid) -> int:
    """Add the mesh that stands in for a prop or a support."""
    attributes = {
        "POSITION": builder.accessor(solid.vertices, target=VERTICES, bounds=True),
        "NORMAL": builder.accessor(solid.normals, target=VERTICES),
    }
    opacity = _SEE_THROUGH if solid.see_through else 1
    primitives = [
        _primitive(builder, attributes, corners, paint, colour, opacity)
        for index, (paint, colour) in enumerate(SOLID_COLOURS.items())
        if len(corners := solid.triangles[solid.paints == index])
    ]
    return builder.add("meshes", {"name": name, "primitives": primitives})


def transform(skeleton: Skeleton, node: int) -> dict[str, Any]:
    """Return a node's translation, rotation and scale at rest, without those that do nothing."""
    parts = [
        ("translation", skeleton.translations, 0.0),
        ("rotation", skeleton.rotations, rot.IDENTITY),
        ("scale", skeleton.scales, 1.0),
    ]
    rounded = [(name, values[node].round(9), usual) for name, values, usual in parts]
    return {name: values.tolist() for name, values, usual in rounded if (values != usual).any()}


def _upright_in_metres(character: Character) -> Character:
    """Scale a skeleton, and hang it from a new last node that stands it up Y, facing +Z."""
    bone_map, old = character.bone_map, character.skeleton
    skeleton = Skeleton(
        (*old.names, "Armature"),
        np.append(np.where(old.parents < 0, len(old.names), old.parents), -1),
        np.vstack([old.translations * bone_map.scale, np.zeros(3)]),
        np.vstack([old.rotations, bone_map.turn]),
        np.vstack([old.scales, np.ones(3)]),
        np.append(old.joints, False),
    )
    skeleton.joints[list(character.drivers)] = True
    t_pose = np.vstack([bone_map.t_pose, bone_map.turn])
    parents = np.append(bone_map.anatomy.parents, -1)
    anatomy = Hierarchy(skeleton.names, np.where(parents < 0, skeleton.parents, parents))
    bone_map = replace(
        bone_map, skeleton=skeleton, anatomy=anatomy, turn=rot.IDENTITY, scale=1.0, t_pose=t_pose
    )
    return replace(character, bone_map=bone_map)


def _sticks(builder: GlbBuilder, character: Character) -> list[dict[str, Any]]:
    skeleton, slots = character.skeleton, np.cumsum(character.skeleton.joints) - 1
    below_hips, parents = np.array(character.bone_map.body[1:]), character.bone_map.anatomy.parents
    ends = below_hips[skeleton.joints[parents[below_hips]]]
    starts = parents[ends]
    steps = skeleton.rest.positions[ends] - skeleton.rest.positions[starts]
    girth = np.minimum(0.14 * length(steps), 0.03 * character.rig.scale)
    shapes = _STICK * np.stack([length(steps), girth, girth], axis=-1)[:, None]
    along = rot.arc(np.broadcast_to(LEFT, steps.shape), steps)
    points = skeleton.rest.positions[starts, None] + rot.rotate(along[:, None], shapes)
    alone = np.array([1, 0, 0, 0])
    joints = np.repeat(slots[starts], len(_STICK))[:, None] * alone
    attributes = {
        "POSITION": builder.accessor(points.reshape(-1, 3), target=VERTICES, bounds=True),
        "JOINTS_0": builder.accessor(joints, "u2", target=VERTICES),
        "WEIGHTS_0": builder.accessor(np.broadcast_to(alone, joints.shape), target=VERTICES),
    }
    corners = _FACES + len(_STICK) * np.arange(len(ends))[:, None, None]
    return [_primitive(builder, attributes, corners, "bone", _STICK_COLOUR)]


def _mannequin(builder: GlbBuilder) -> list[dict[str, Any]]:
    """Return its body, and apart from it what the shapes move: engines morph a mesh as a whole."""
    mesh = mannequin()
    moved = np.zeros(len(mesh.positions), bool)
    for offsets in mesh.shapes.values():
        moved |= offsets.any(axis=1)
    in_face = moved[mesh.triangles].max(axis=1)
    body = {"name": "mannequin", "primitives": _painted(builder, ~in_face, [])}
    face = {
        "name": FACE_MESH,
        "primitives": _painted(builder, in_face, list(mesh.shapes.values())),
        "extras": {"targetNames": list(mesh.shapes)},
    }
    return [part for part in (body, face) if part["primitives"]]


def _painted(builder: GlbBuilder, kept: Mask, shapes: list[Vectors]) -> list[dict[str, Any]]:
    mesh, primitives = mannequin(), []
    for paint, colour in COLOURS.items():
        if not len(triangles := mesh.triangles[kept & (mesh.paints == paint)]):
            continue
        # Importers copy a primitive's whole vertex list, so each gets only the vertices it uses.
        used, corners = np.unique(triangles, return_inverse=True)
        attributes = {
            "POSITION": builder.accessor(mesh.positions[used], target=VERTICES, bounds=True),
            "NORMAL": builder.accessor(mesh.normals[used], target=VERTICES),
            "JOINTS_0": builder.accessor(mesh.bones[used], "u1", target=VERTICES),
            "WEIGHTS_0": builder.accessor(mesh.weights[used], target=VERTICES),
        }
        primitive = _primitive(builder, attributes, corners, paint.name.lower(), colour)
        targets = [{"POSITION": builder.sparse(offsets[used])} for offsets in shapes]
        primitives.append(primitive | ({"targets": targets} if targets else {}))
    return primitives


def _primitive(
    builder: GlbBuilder,
    attributes: dict[str, int],
    corners: np.ndarray,
    paint: str,
    colour: tuple[int, int, int],
    opacity: float = 1,
) -> dict[str, Any]:
    surface = {
        "baseColorFactor": [*map(_linear, colour), opacity],
        "metallicFactor": 0,
        "roughnessFactor": 0.8,
    }
    material = {"name": paint, "pbrMetallicRoughness": surface}
    material |= {"alphaMode": "BLEND"} if opacity < 1 else {}
    known = builder.document.get("materials", [])
    return {
        "attributes": attributes,
        "indices": builder.accessor(corners.ravel(), "u2", target=INDICES),
        "material": known.index(material)
        if material in known
        else builder.add("materials", material),
    }


def _linear(channel: int) -> float:
    """Convert an sRGB byte to the linear light that glTF's colour factors are in."""
    value = channel / 255
    return round(value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4, 4)
