"""Writing VRM Animation: motion on a normalised skeleton, which any VRM avatar can play."""

from dataclasses import replace

from ... import rotations as rot
from ...body.bones import BONE
from ...clip import Clip
from ...rigs.character import MANNEQUIN, Character, normalised
from .bodies import add_nodes
from .builder import GlbBuilder
from .kept import gltf_of
from .vrm import ANIMATION, EYES
from .writer import Track, add_animation


def write_vrma(clip: Clip, character: Character = MANNEQUIN) -> bytes:
    """Return a .vrma whose skeleton has the character's proportions."""
    plain = _normalised(character)
    take, builder = plain.take(clip), GlbBuilder()
    add_nodes(builder, plain.skeleton)
    tracks = [Track(node, "rotation", values) for node, values in take.rotations.items()]
    add_animation(
        builder, clip.name, clip.times, [Track(0, "translation", take.translations[0]), *tracks]
    )
    bones = {bone: {"node": node} for bone, node in plain.bone_map.bones.items()}
    builder.document |= {
        "scene": builder.add("scenes", {"nodes": [0]}),
        "extensionsUsed": [ANIMATION],
        "extensions": {ANIMATION: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}},
    }
    return builder.to_bytes()


def _normalised(character: Character) -> Character:
    bones = {bone: index for bone, index in BONE.items() if bone not in EYES}
    # An animation must have every bone that VRM requires, even if the avatar has not.
    whole = {"spine", "head"} <= character.bone_map.bones.keys()
    if not (whole and (gltf := gltf_of(character)) and gltf.format == "vrm"):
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
