"""Writing VRM Animation: motion on a normalised skeleton, which any VRM avatar can play."""

from dataclasses import replace

from .. import rotations as rot
from ..body.skeleton import BONE
from ..clip import Clip
from ..retarget.performer import MANNEQUIN, Performer, normalised
from .glb import GlbBuilder
from .gltf import Track, add_animation
from .gltf_bodies import add_nodes
from .vrm import ANIMATION, EYES


def write_vrma(clip: Clip, performer: Performer = MANNEQUIN) -> bytes:
    """Return a .vrma whose skeleton has the performer's proportions."""
    skeleton = _skeleton(performer)
    take, builder = skeleton.take(clip), GlbBuilder()
    add_nodes(builder, skeleton.armature)
    tracks = [Track(node, "rotation", values) for node, values in take.rotations.items()]
    add_animation(
        builder, clip.name, clip.times, [Track(0, "translation", take.translations[0]), *tracks]
    )
    bones = {bone: {"node": node} for bone, node in skeleton.humanoid.bones.items()}
    builder.document |= {
        "scene": builder.add("scenes", {"nodes": [0]}),
        "extensionsUsed": [ANIMATION],
        "extensions": {ANIMATION: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}},
    }
    return builder.to_bytes()


def _skeleton(performer: Performer) -> Performer:
    bones = {bone: index for bone, index in BONE.items() if bone not in EYES}
    # An animation must have every bone that VRM requires, even if the avatar has not.
    whole = {"spine", "head"} <= performer.humanoid.bones.keys()
    if not (whole and performer.gltf and performer.gltf.format == "vrm"):
        return normalised(performer.name, performer.rig, bones)

    # A player drops the bones that an avatar lacks, and takes its rest pose for an exact T.
    own = performer.humanoid
    drivers = {bone: performer.drivers[own.bones[bone]] for bone in bones if bone in own.bones}
    nodes = [own.bones[bone] for bone in drivers]
    resting = rot.multiply(own.turn, own.armature.rest.rotations[nodes])
    skeleton = normalised(performer.name, performer.rig, drivers)
    # It also scales the hips' path by their height above the file's origin, not above the floor.
    armature = skeleton.armature
    translations = armature.translations.copy()
    translations[0] -= own.shift
    humanoid = replace(
        skeleton.humanoid,
        armature=replace(armature, translations=translations),
        shift=own.shift,
        t_pose=rot.multiply(own.t_pose[nodes], rot.inverse(resting)),
    )
    return replace(skeleton, humanoid=humanoid)
