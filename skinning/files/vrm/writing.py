"""From a skinned GLB, and the file that it was made of, to an avatar."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ....motion.body.bones import BONE, BONES, PARENTS, SIDES
from ....motion.body.rig import Rig
from ....motion.errors import KinesicError
from ....motion.files.gltf.builder import GlbBuilder
from ....motion.files.gltf.document import Gltf, parse_gltf, well_formed
from ....motion.files.gltf.packing import image_type
from ....motion.files.gltf.surface import surface_of
from ....motion.files.gltf.swinging import SPRING_BONE, marked, sprung
from ....motion.files.gltf.vrm import is_old
from ....motion.rigs.bone_map import BoneMap, map_bones
from ....motion.rigs.doubts import against_a_person
from ....motion.rigs.overrides import Overrides
from ....motion.rigs.physique import measure
from ....motion.rigs.stance import nearest_axis
from ....motion.rigs.swing.chains import find_chains
from ...model import Model
from .springs import add_springs
from .t_pose import stand_in_t_pose
from .toon import upgrade_materials
from .upgrade import upgraded

NO_HUMANOID = "A VRM is a humanoid, and this creature is none. Write it as .glb."

_VRM, _CONSTRAINT = "VRMC_vrm", "VRMC_node_constraint"
_LIMBS = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
_REQUIRED = ("hips", "spine", "head", *(side + bone for side in SIDES for bone in _LIMBS))
_META = {
    "authors": ["unknown"],
    "licenseUrl": "https://vrm.dev/licenses/1.0/",
    "avatarPermission": "onlyAuthor",
    "commercialUsage": "personalNonProfit",
    "creditNotation": "required",
    "allowRedistribution": False,
    "modification": "prohibited",
}
"""What VRM requires, and its own defaults, which name nobody and grant the least."""


def write_vrm(glb: bytes, model: Model, kept: BoneMap | None, name: str) -> bytes:
    """Return VRM 1.0. `glb` is what `write_skinned` made of the model, with a `kept` skeleton."""
    gltf, source = parse_gltf(glb), model.scene.gltf
    bone_map = _mapped(gltf, model, kept)
    bones = _human_bones(bone_map.bones)
    builder = GlbBuilder(gltf.document, gltf.binary or b"")
    document = builder.document
    document.pop("animations", None)
    _store_images(builder, gltf)
    extensions = document.setdefault("extensions", {})
    with well_formed("VRM extension"):
        avatar = _avatar(source, name)
        _follow_meshes(avatar, _mesh_nodes(gltf, model, bool(kept)))
        if is_old(source.extension):
            properties = source.extension("VRM").get("materialProperties", [])
            upgrade_materials(document.get("materials", []), properties)
        kinds, own = marked(gltf), sprung(gltf)
        if kept and source.extension(_VRM) and kept.rest_pose == "T":
            kinds = {node: kind for node, kind in kinds.items() if node not in own}
        else:
            # Colliders and constraints go by axes that the nodes are about to lose.
            kinds = dict.fromkeys(own, "hair") | kinds
            extensions.pop(SPRING_BONE, None)
            for node in document["nodes"]:
                node.get("extensions", {}).pop(_CONSTRAINT, None)
            stand_in_t_pose(builder, gltf, bone_map, bones)
        extensions.pop("VRM", None)
        table = {bone: {"node": node} for bone, node in bones.items()}
        extensions[_VRM] = avatar | {"specVersion": "1.0", "humanoid": {"humanBones": table}}
        if kinds and (chains := find_chains(_measured(parse_gltf(builder.to_bytes())), kinds)):
            add_springs(extensions.setdefault(SPRING_BONE, {"specVersion": "1.0"}), chains)
        _declare_extensions(document)
    return builder.to_bytes()


def vrm_notes(model: Model, kept: BoneMap | None) -> list[str]:
    """Return what the user should know of the VRM that is made of a model."""
    source, notes = model.scene.gltf, []
    if source.format != "vrm":
        notes.append(
            "The VRM names no author, and permits the least that VRM's licence can. Set your own "
            "terms in a VRM editor before you share it."
        )
    elif is_old(source.extension):
        notes.append(
            "VRM 1.0 words its licence otherwise than 0.x. Check it before you share this."
        )
    if kept and source.document.get("animations"):
        notes.append("A VRM holds no animations, so the file's are left out.")
    return notes


def _mapped(gltf: Gltf, model: Model, kept: BoneMap | None) -> BoneMap:
    """Return the bones as they were bound, without seeking them or the axes again."""
    skeleton = gltf.skeleton
    joints = gltf.document["skins"][-1]["joints"]
    if kept:
        old = [node for node in skeleton.with_ancestors(joints) if node < len(kept.skeleton.names)]
        rotations, translations = skeleton.rotations.copy(), skeleton.translations.copy()
        rotations[old] = kept.skeleton.rotations[old]
        translations[old] = kept.skeleton.translations[old]
        skeleton = replace(skeleton, rotations=rotations, translations=translations)
    bones = kept.bones if kept else {n: i for i in joints if (n := skeleton.names[i]) in BONE}
    guessed = bool(kept and kept.found_by == "shape")
    missing = [bone for bone in _REQUIRED if bone not in bones]
    if set(missing) - {"spine", "head"} or against_a_person(bones, skeleton.rest, guessed=guessed):
        raise KinesicError(NO_HUMANOID)
    if missing:
        raise KinesicError(
            f"A VRM needs a {missing[0]} bone, which the file's skeleton lacks. Add "
            "--new-skeleton, or write .glb."
        )
    _, up, forward = map(nearest_axis, model.turn)
    overrides = Overrides(up=up, forward=forward, unit=kept.scale if kept else None)
    return map_bones(replace(skeleton, declared=bones), overrides)


def _human_bones(bones: Mapping[str, int]) -> dict[str, int]:
    """VRM allows an upper chest only above a chest, and a finger's joint only after the last."""
    if "chest" not in bones:
        bones = {"chest" if bone == "upperChest" else bone: node for bone, node in bones.items()}
    allowed: dict[str, int] = {}
    for bone in (name for name in BONES if name in bones):
        in_a_finger = bone.endswith(("Proximal", "Intermediate", "Distal"))
        if not in_a_finger or BONES[PARENTS[BONE[bone]]] in allowed:
            allowed[bone] = int(bones[bone])
    return allowed


def _avatar(source: Gltf, name: str) -> dict[str, Any]:
    """Return all that a file says of itself as an avatar, with what VRM requires filled in."""
    avatar = upgraded(source) if is_old(source.extension) else deepcopy(source.extension(_VRM))
    meta = {"name": name or "character", **_META}
    if isinstance(notice := source.document["asset"].get("copyright"), str):
        meta["copyrightInformation"] = notice
    return avatar | {"meta": meta | avatar.get("meta", {})}


def _mesh_nodes(gltf: Gltf, model: Model, kept: bool) -> dict[int, int]:
    """Return, for each of the source's nodes that still counts, the one that has its mesh now."""
    skin = len(gltf.document["skins"]) - 1
    old = list(dict.fromkeys(patch.node for patch in model.scene.patches))
    new = [index for index, node in enumerate(gltf.document["nodes"]) if node.get("skin") == skin]
    stayed = set(old) & set(new) if kept else set()
    moved = dict(zip(*([n for n in each if n not in stayed] for each in (old, new)), strict=True))
    return ({node: node for node in range(len(gltf.skeleton.names))} | moved) if kept else moved


def _follow_meshes(avatar: dict[str, Any], nodes: Mapping[int, int]) -> None:
    """Point expressions and first-person flags at the new `nodes`, and drop those with none."""
    lists = (avatar.get("expressions", {}).get(kind, {}) for kind in ("preset", "custom"))
    owners = [(each, "morphTargetBinds") for listed in lists for each in listed.values()]
    for owner, key in [*owners, (avatar.get("firstPerson", {}), "meshAnnotations")]:
        entries = owner.pop(key, [])
        if entries := [e | {"node": nodes[e["node"]]} for e in entries if e["node"] in nodes]:
            owner[key] = entries


def _store_images(builder: GlbBuilder, gltf: Gltf) -> None:
    """VRM's importers look for images in the binary buffer alone."""
    for image in builder.document.get("images", []):
        if uri := image.pop("uri", None):
            picture = gltf.resource(uri)
            image |= {"mimeType": image_type(picture, image), "bufferView": builder.view(picture)}


def _measured(gltf: Gltf) -> BoneMap:
    bone_map = map_bones(gltf.skeleton, Overrides(up="+y", forward="+z", unit=1.0))
    if not (surface := surface_of(gltf, bone_map)):
        return bone_map
    return replace(bone_map, rig=Rig(bone_map.rig.positions, measure(bone_map.rig, surface)))


def _declare_extensions(document: dict[str, Any]) -> None:
    used = set(_extensions_in(document))
    listed = [name for name in document.get("extensionsUsed", []) if not name.startswith("VRM")]
    document["extensionsUsed"] = sorted({*listed, *used})
    required = document.pop("extensionsRequired", [])
    if required := [name for name in required if name in document["extensionsUsed"]]:
        document["extensionsRequired"] = required


def _extensions_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if value.get("extensions") == {}:
            del value["extensions"]
        yield from value.get("extensions", ())
        value = [inner for key, inner in value.items() if key != "extras"]
    for inner in value if isinstance(value, list) else ():
        yield from _extensions_in(inner)
