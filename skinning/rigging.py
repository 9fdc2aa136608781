"""From a mesh's file to a skinned GLB or VRM."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..motion.arrays import Vectors, cross
from ..motion.body.bones import BODY_BONES, BONE, BONES
from ..motion.errors import KinesicError
from ..motion.rigs.bone_map import BoneMap
from ..motion.rigs.overrides import AXES
from ..motion.rigs.stance import nearest_axis
from .appendages.body import Body, find_body, outside_parts, spread_weights
from .appendages.bones import ExtraBones
from .appendages.chains import labels, rig_parts
from .appendages.creature import creature_turn, rig_creature
from .appendages.parts import Part, find_parts
from .figure import Figure
from .files.reading import open_scene, own_humanoid
from .files.vrm.writing import write_vrm
from .files.writing import write_skinned
from .joints.hands import Hands, place_hands
from .model import Model, as_rigged, with_own_skeleton
from .parameters import load_parameters
from .scene import Scene, read_scene
from .skeleton import BODY, FittedSkeleton, fit_skeleton
from .surface import HEIGHT, Surface
from .weights import DEFAULT_METHOD, bind

_OR_CREATURE = "If it is an animal, --creature gives it a skeleton of its own kind."


@dataclass(frozen=True, eq=False)
class Skinned:
    """A user's file with a skeleton and weights."""

    model: Model
    figure: Figure
    bone_map: BoneMap | None
    """The file's own skeleton, if that was kept."""
    notes: tuple[str, ...] = ()
    hands: Mapping[str, str] = field(default_factory=dict[str, str])
    """What was found on the "left" and "right", such as "five fingers", if fingers were sought."""
    extra: ExtraBones | None = None
    """The bones of its appendages, or all but the root of a creature."""
    appendages: tuple[str, ...] = ()
    """The parts that got extra bones, such as "tail" and "leftWing"."""

    @property
    def joints(self) -> dict[str, Vectors]:
        """Each humanoid joint's position, in the file's own space and units."""
        skeleton = self.figure.skeleton
        return {BONES[bone]: self.model.to_file(skeleton.joints[bone]) for bone in skeleton.bones}

    def to_glb(self) -> bytes:
        return write_skinned(self.model, self.figure, self.bone_map, self.extra)

    def to_vrm(self, name: str = "character") -> bytes:
        """Return VRM 1.0, in a T-pose and in metres. An input VRM keeps its own `name` and meta."""
        return write_vrm(self.to_glb(), self.model, self.bone_map, name)


def skin(
    path: str | os.PathLike[str],
    *,
    method: str = DEFAULT_METHOD,
    joints: Mapping[str, Vectors] | None = None,
    new_skeleton: bool = False,
    fingers: bool = True,
    appendages: bool = True,
    creature: bool = False,
    up: str | None = None,
    forward: str | None = None,
    force: bool = False,
    networks: Path | None = None,
) -> Skinned:
    """Weight an OBJ, glTF, VRM or FBX to its own skeleton, or to a new one if it has none.

    `joints` corrects or adds to the new one, in the file's space. `up` and `forward`, such as "+z"
    and "-y", are found unless given. `force` rigs a mesh that does not look like a humanoid.
    Without `fingers` or `appendages`, none are sought. A `creature` gets a new skeleton that
    follows its shape, and is no humanoid's.
    """
    if creature and joints:
        raise KinesicError("A creature has no humanoid's joints to correct. Leave out --joints.")
    new_skeleton = new_skeleton or creature
    scene = open_scene(Path(path))
    try:
        bone_map = own_humanoid(scene, Path(path))
    except KinesicError as error:
        if not new_skeleton:
            raise KinesicError(f"{error} {_OR_CREATURE}") from None
        bone_map = None
    scene, bone_map = _at_rest(scene, bone_map), None if new_skeleton else bone_map
    notes = [*scene.notes, *(bone_map.notes if bone_map else ())]
    if not bone_map and scene.gltf.document.get("animations"):
        notes.append("The file's animations belong to its old nodes, and are left out.")
    if creature:
        turn = creature_turn(Surface(scene.vertices, scene.triangles), up, forward)
        model = Model.upright(scene, turn)
        figure, extra = rig_creature(model.surface, load_parameters("skeleton", networks))
        notes.append("A creature's skeleton is no humanoid's: kinesic's clips will not play on it.")
        return Skinned(model, figure, None, tuple(notes), extra=extra)
    hands: dict[str, str] = {}
    if bone_map:
        if joints or up or forward:
            raise KinesicError(
                "The file has a skeleton of its own, which fixes its joints and axes. "
                "Add --new-skeleton to replace it."
            )
        model, skeleton = with_own_skeleton(_without_props(scene, bone_map), bone_map)
        parts, rigged = [], []
        for part in find_parts(model.surface, skeleton) if appendages else ():
            (rigged if _has_own_bones(part, model, bone_map) else parts).append(part)
        if rigged:
            notes.append(
                f"The file's own bones in its {', '.join(labels(rigged, skeleton))} get no "
                "weights. Add --new-skeleton for ones that swing."
            )
    else:
        body, skeleton, hands = _with_new_skeleton(
            scene, joints or {}, up, forward, force, networks, fingers, appendages
        )
        model = body.model
        # Corrected joints can show a part that the placed ones hid.
        may_have_parts = body.has_parts or (appendages and joints)
        parts = find_parts(model.surface, skeleton) if may_have_parts else []
    figure = bind(
        model.surface.only(outside_parts(model.surface, parts)), skeleton, method, networks
    )
    if not parts:
        return Skinned(model, figure, bone_map, tuple(notes), hands)
    figure = Figure(model.surface, skeleton, spread_weights(model.surface, parts, figure.weights))
    extra = rig_parts(model.surface, skeleton, parts, load_parameters("skeleton", networks))
    return Skinned(
        model, figure, bone_map, tuple(notes), hands, extra, tuple(labels(parts, skeleton))
    )


def open_skinned(path: str | os.PathLike[str]) -> Skinned:
    """Read a rigged character with the weights that it has."""
    scene = open_scene(Path(path))
    if (bone_map := own_humanoid(scene, Path(path))) is None:
        raise KinesicError(f"{path} has no skeleton. Give it one with `kinesic skin`.")
    body = _without_props(_at_rest(scene, bone_map), bone_map)
    return Skinned(*as_rigged(body, bone_map), bone_map, bone_map.notes)


def _at_rest(scene: Scene, bone_map: BoneMap | None) -> Scene:
    """Return the meshes as they were bound, if the file shows them in a pose."""
    if bone_map and bone_map.skeleton.saved:
        return read_scene(scene.gltf, scene.notes, bone_map.skeleton)
    return scene


def _without_props(scene: Scene, bone_map: BoneMap) -> Scene:
    """Leave out the rigid things that already hang on a bone, unless they are all that there is."""
    carried, nodes = bone_map.carriers >= 0, scene.gltf.document["nodes"]
    body = tuple(p for p in scene.patches if "skin" in nodes[p.node] or not carried[p.node])
    return replace(scene, patches=body) if any(len(p.triangles) for p in body) else scene


def _has_own_bones(part: Part, model: Model, bone_map: BoneMap) -> bool:
    """Return whether the file moves a part mostly by bones that are not the humanoid's."""
    shares = [
        (patch.weights * ~np.isin(patch.joints, bone_map.nodes)).sum(axis=1) * patch.skinned
        for patch in model.scene.patches
    ]
    return bool(np.concatenate(shares)[part.vertices[model.merged]].mean() > 0.5)


def _with_new_skeleton(
    scene: Scene,
    given: Mapping[str, Vectors],
    up: str | None,
    forward: str | None,
    force: bool,
    networks: Path | None,
    fingers: bool,
    appendages: bool,
) -> tuple[Body, FittedSkeleton, dict[str, str]]:
    """Place joints where none is `given`. Also return each side's kind of hand."""
    network = load_parameters("joints", networks)
    complete = given.keys() >= set(BONES[:BODY_BONES])
    if complete and not (up or forward):
        up = nearest_axis(given["head"] - given["hips"])
        forward = nearest_axis(cross(given["leftUpperLeg"] - given["rightUpperLeg"], AXES[up]))
    body = find_body(scene, network, up, forward, appendages)
    model, joints, present = body.model, body.joints.copy(), BODY.copy()
    for name, place in given.items():
        joints[BONE[name]], present[BONE[name]] = model.to_ours(place), True
        if np.abs(joints[BONE[name]]).max() > 1.5 * HEIGHT:
            raise KinesicError(
                f"The joint {name} is far outside the mesh. Give it in the mesh's own units and "
                "axes, as --save-joints does."
            )
    doubt = body.doubt_with(joints) if given else body.doubt
    if doubt and not (force or complete):
        raise KinesicError(
            f"The mesh does not look like one humanoid standing in a T or A pose: {doubt}. If it "
            "is one, remove what stands around it, or run with --force --save-joints FILE, "
            f"correct that file, and run again with --joints FILE. {_OR_CREATURE}"
        )
    hands = (
        place_hands(model.surface, joints, present, given)
        if fingers
        else Hands(joints, present, {})
    )
    if hands.are_swapped and not (forward or given):
        up, forward = nearest_axis(model.turn[1]), nearest_axis(-model.turn[2])
        return _with_new_skeleton(scene, given, up, forward, force, networks, fingers, appendages)
    return body, fit_skeleton(hands.joints, hands.present, body.surface.vertices), hands.kinds
