"""Writing VRM Animation: motion on a normalised skeleton, which any VRM avatar can play."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import rotations as rot
from ...arrays import LEFT, Floats
from ...body.bones import BONE
from ...body.face import FACE_CURVES
from ...clip import Clip
from ...rigs.character import MANNEQUIN, Character, normalised
from ...rigs.faces.controls import EXPRESSION, Controls
from ...rigs.faces.expressions import PRESETS
from ...rigs.faces.face import NO_FACE, Face
from ...rigs.faces.finding import any_avatar, find_face
from ...rigs.faces.gaze import LOOKS, eyes_of
from ...rigs.faces.reading import EXACT
from .bodies import add_nodes
from .builder import GlbBuilder
from .kept import gltf_of
from .vrm import ANIMATION, EYES
from .writer import Track, add_animation

_STILL = 1e-3


def write_vrma(clip: Clip, character: Character = MANNEQUIN) -> bytes:
    """Return a .vrma whose skeleton has the character's proportions."""
    plain, face = _normalised(character), _face(character)
    take, builder = plain.take(face.posed(clip)), GlbBuilder()
    add_nodes(builder, plain.skeleton)
    tracks = [Track(node, "rotation", values) for node, values in take.rotations.items()]
    bones = {bone: {"node": node} for bone, node in plain.bone_map.bones.items()}
    extension: dict[str, Any] = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    first = len(bones)
    for name, level in _expressions(clip, face).items():
        node = builder.add("nodes", {"name": f"expression_{name}"})
        kind = "preset" if name in PRESETS else "custom"
        extension.setdefault("expressions", {}).setdefault(kind, {})[name] = {"node": node}
        tracks.append(Track(node, "translation", level[:, None] * LEFT))
    left, right = eyes_of(clip).swapaxes(0, 1)
    gaze = rot.slerp(left, right, np.full(clip.frames, 0.5))
    if character.face and rot.angle_between(gaze, rot.IDENTITY).max() > _STILL:
        extension["lookAt"] = {"node": (node := builder.add("nodes", {"name": "lookAt"}))}
        tracks.append(Track(node, "rotation", gaze))
    add_animation(
        builder, clip.name, clip.times, [Track(0, "translation", take.translations[0]), *tracks]
    )
    builder.document |= {
        "scene": builder.add(
            "scenes", {"nodes": [0, *range(first, len(builder.document["nodes"]))]}
        ),
        "extensionsUsed": [ANIMATION],
        "extensions": {ANIMATION: extension},
    }
    return builder.to_bytes()


def _is_avatar(character: Character) -> bool:
    return bool((gltf := gltf_of(character)) and gltf.format == "vrm")


def _face(character: Character) -> Face:
    """Return the face that will play the file: the character's own, if that is an avatar."""
    face = character.face
    if not face.table:
        return NO_FACE
    if not _is_avatar(character):
        return any_avatar()
    return face.in_vrma or find_face(Controls(), character.bone_map.bones)


def _expressions(clip: Clip, face: Face) -> dict[str, Floats]:
    """Return those that move. Five vowels cannot hold our curves, so those go along unplayed."""
    # A player works the eyes' own expressions out from the gaze.
    looking = {control for curve in LOOKS for control in face.table.get(curve, ())}
    levels = {
        control.removeprefix(EXPRESSION): level
        for control, level in face.levels(clip).items()
        if control.startswith(EXPRESSION) and control not in looking
    }
    if levels:
        curves = clip.poses.curves
        levels |= {EXACT + n: curves[n] for n in FACE_CURVES if n in curves and n not in LOOKS}
    return {name: level for name, level in levels.items() if level.max() > _STILL}


def _normalised(character: Character) -> Character:
    bones = {bone: index for bone, index in BONE.items() if bone not in EYES}
    # An animation must have every bone that VRM requires, even if the avatar has not.
    whole = {"spine", "head"} <= character.bone_map.bones.keys()
    if not (whole and _is_avatar(character)):
        return normalised(character.name, character.rig, bones)

    # A player drops the bones that an avatar lacks, and takes its rest pose for an exact T.
    own = character.bone_map
    drivers = {bone: character.drivers[own.bones[bone]] for bone in bones if bone in own.bones}
    nodes = [own.bones[bone] for bone in drivers]
    resting = rot.multiply(own.turn, own.skeleton.rest.rotations[nodes])
    plain = normalised(character.name, character.rig, drivers)
    # It also scales the hips' path by their height above the file's origin, not above the floor.
    skeleton = plain.skeleton
    translations = skeleton.translations.copy()
    translations[0] -= own.shift
    bone_map = replace(
        plain.bone_map,
        skeleton=replace(skeleton, translations=translations),
        shift=own.shift,
        t_pose=rot.multiply(own.t_pose[nodes], rot.inverse(resting)),
    )
    return replace(plain, bone_map=bone_map)
