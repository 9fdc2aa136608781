"""Characters made from the mannequin, and measures of how three.js plays clips on any character."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from kinesic.motion import rotations as rot
from kinesic.motion import score
from kinesic.motion.body.bones import BONE, BONES, PARENTS, subtree
from kinesic.motion.body.flesh import PLACES
from kinesic.motion.body.kinematics import forward_kinematics
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.builder import INDICES, VERTICES, GlbBuilder
from kinesic.motion.files.gltf.packing import packed
from kinesic.motion.library import Library, compose
from kinesic.motion.mannequin import mannequin
from kinesic.motion.rigs.retargeting import on_rig
from support import checkers
from support.clips import document, goal

FINGERS = [BONES[bone] for side in ("left", "right") for bone in subtree(BONE[side + "Hand"])[1:]]
REAL = [
    *("AnimationLibrary_Godot_Standard.gltf", "CesiumMan.gltf", "Soldier.glb", "xbot.glb"),
    *(f"mesh2motion_{name}.glb" for name in ("male", "sintel", "sophia", "zombie")),
    *("cryptovoxels.vrm", "kaykit_mage.glb"),
]


@cache
def gesture(name):
    if name == "forehead":
        return document(goals=[goal("right_hand", target="forehead")])
    return compose(name, Library())


def character(
    *, size=1.0, legs=1.0, head=1.0, girth=1.0, heels=0.0, without=(), bound_in_a=False, seed=None
):
    """Return a builder that holds a reshaped mannequin under a node named "Armature".

    With a `seed`, every bone has axes of its own, as in most real files.
    """
    mesh = mannequin()
    points, joints, owner = mesh.positions.copy(), STANDARD_RIG.positions.copy(), mesh.bones[:, 0]
    skull = np.isin(owner, subtree(BONE["head"]))
    points[skull] = joints[BONE["head"]] + (points[skull] - joints[BONE["head"]]) * head
    points[owner <= BONE["upperChest"]] *= (girth, 1, girth)
    for places in (points, joints):
        y = places[:, 1]
        places[:, 1] = (
            y + (legs - 1) * np.clip(y - 0.085, 0, 0.814) + heels * np.clip(y / 0.01, 0, 1)
        )
        places *= size

    kept = [bone for bone, name in enumerate(BONES) if name not in without]
    node_of = np.zeros(len(BONES), dtype=int)
    for bone in range(1, len(BONES)):
        node_of[bone] = kept.index(bone) if bone in kept else node_of[PARENTS[bone]]
    axes = rot.identity(len(BONES))
    if seed is not None:
        axes = rot.normalise(np.random.default_rng(seed).normal(size=axes.shape))

    builder = GlbBuilder()
    for bone in kept:
        above = kept[node_of[PARENTS[bone]]]
        undo, origin = (rot.inverse(axes[above]), joints[above]) if bone else (rot.IDENTITY, 0)
        node = {
            "name": BONES[bone],
            "translation": rot.rotate(undo, joints[bone] - origin).tolist(),
            "rotation": rot.multiply(undo, axes[bone]).tolist(),
        }
        index = builder.add("nodes", node)
        if bone:
            builder.document["nodes"][kept.index(above)].setdefault("children", []).append(index)

    if bound_in_a:
        pose = rot.identity(1, len(BONES))
        pose[0, [BONE["leftUpperArm"], BONE["rightUpperArm"]]] = rot.about(
            np.eye(3)[2], [-0.9, 0.9]
        )
        bent = forward_kinematics(STANDARD_RIG, pose, joints[:1])
        joints, axes = bent.positions[0], rot.multiply(bent.rotations[0], axes)
        points = mesh.deform(joints, bent.rotations[0])[0]
    unbind = np.tile(np.eye(4), (len(kept), 1, 1))
    unbind[:, :3, :3] = rot.to_matrix(rot.inverse(axes[kept]))
    unbind[:, :3, 3] = rot.rotate(rot.inverse(axes[kept]), -joints[kept])
    slots, weights = (node_of[mesh.bones], mesh.weights)
    if without:
        slots, weights = slots * (1, 0, 0, 0), np.broadcast_to((1, 0, 0, 0), slots.shape)
    attributes = {
        "POSITION": builder.accessor(points, target=VERTICES, bounds=True),
        "JOINTS_0": builder.accessor(slots, "u1", target=VERTICES),
        "WEIGHTS_0": builder.accessor(weights, target=VERTICES),
    }
    corners = builder.accessor(mesh.triangles.ravel(), "u2", target=INDICES)
    builder.add("meshes", {"primitives": [{"attributes": attributes, "indices": corners}]})
    skin = {"joints": list(range(len(kept))), "inverseBindMatrices": builder.accessor(unbind)}
    body = builder.add("nodes", {"name": "body", "mesh": 0, "skin": builder.add("skins", skin)})
    top = builder.add("nodes", {"name": "Armature", "children": [0]})
    builder.document["scene"] = builder.add("scenes", {"nodes": [top, body]})
    return builder


def as_vrm(builder, version):
    """Declare a character's bones as VRM does. Version 0 faces -Z."""
    nodes = builder.document["nodes"]
    bones = {node["name"]: index for index, node in enumerate(nodes) if node["name"] in BONE}
    if version == 0:
        nodes[-1]["rotation"] = [0, 1, 0, 0]
        older = {"ThumbProximal": "ThumbIntermediate", "ThumbMetacarpal": "ThumbProximal"}
        names = {s + new: s + old for new, old in older.items() for s in ("left", "right")}
        table = [{"bone": names.get(bone, bone), "node": node} for bone, node in bones.items()]
        extension = {"VRM": {"humanoid": {"humanBones": table}}}
    else:
        table = {bone: {"node": node} for bone, node in bones.items()}
        extension = {"VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": table}}}
    builder.document |= {"extensions": extension, "extensionsUsed": list(extension)}
    return builder


@dataclass(frozen=True)
class Performance:
    """What three.js showed of a wave, a hand on the forehead and a squat. Lengths are shares of
    the body's height, and but for `joints` they are taken from its skinned vertices alone."""

    new_errors: list
    joints: float
    """The farthest that a joint is from where we have it."""
    wave: float
    """How far the waving hand is above its shoulder."""
    touch: float
    """From the forehead to the nearest of the hand."""
    palm: float
    """From the palm to its goal."""
    shortfall: str | None
    """The finding that says so, if the forehead is out of reach."""
    squat: float
    """How far the hips sink, as a share of their height."""
    soles: float
    """The farthest that the lowest point of either foot is above or below the floor."""
    slide: float


def perform(character, *, vrma=False):
    """Play the three gestures on a character, as a GLB or as .vrma files."""
    documents = [gesture(name) for name in ("wave", "forehead", "squat")]
    clips = [replace(on_rig(source, character.rig), name="checked") for source in documents]
    moments = [(0, 1.0), (1, 1.0), (2, 0.0), (2, 0.5), (2, 1.1), (2, 1.7)]
    before = packed(character.gltf).to_bytes()
    files = [encode(clip, ".vrma", character=character) for clip in clips if vrma]
    after = before if vrma else encode(clips, ".glb", character=character)
    faults = [f for file in files or [after] for f in checkers.validate_glb(file)]
    faults = [fault for fault in faults if fault["severity"] == 0]
    known = checkers.validate_glb(before) if faults else []
    played = [(index - len(clips), time) for index, time in moments]
    nodes, vertices, movers = checkers.perform_in_three(after, played, files)

    bone_map, bones = character.bone_map, character.bone_map.bones
    nodes, vertices = bone_map.to_ours(nodes), bone_map.to_ours(vertices)
    height = np.ptp(vertices[0, :, 1])

    def part(bone):
        return vertices[:, np.isin(movers, character.skeleton.subtree(bones[bone]))]

    ours = np.concatenate(
        [
            forward_kinematics(character.rig, *clips[i].sample(np.array([t]))).positions
            for i, t in moments
        ]
    )
    astray = nodes[1:, list(character.drivers)] - ours[:, list(character.drivers.values())]
    hand, feet = part("rightHand"), [part("leftFoot"), part("rightFoot")]
    touching = clips[1].world[30:31]
    palm, forehead = (
        PLACES[name].path(character.rig, touching) for name in ("right_hand", "forehead")
    )
    findings = score(documents[1], character=character).findings
    return Performance(
        [fault for fault in faults if fault not in known],
        np.linalg.norm(astray, axis=-1).max() / height,
        (hand[1, :, 1].mean() - nodes[1, bones["rightUpperArm"], 1]) / height,
        np.linalg.norm(hand[2] - _forehead(part("head")[2]), axis=-1).min() / height,
        np.linalg.norm(palm - forehead) / height,
        next((finding.message for finding in findings if finding.kind == "unreachable"), None),
        1 - nodes[5, bones["hips"], 1] / nodes[3, bones["hips"], 1],
        max(np.abs(foot[1:, :, 1].min(axis=1)).max() for foot in feet) / height,
        max(np.ptp(_sole(foot)[3:, ::2], axis=0).max() for foot in feet) / height,
    )


def _forehead(head):
    """Return the front of an upright head, seven tenths of the way up its face."""
    middle = (head.min(axis=0) + head.max(axis=0)) / 2
    face = head[head[:, 2] > middle[2]]
    level = face[:, 1].min() + 0.7 * np.ptp(face[:, 1])
    nearest = np.hypot(face[:, 0] - middle[0], face[:, 1] - level).argsort()
    return middle[0], level, face[nearest[: max(4, len(face) // 10)], 2].max()


def _sole(foot):
    return foot[:, foot[0, :, 1] <= np.quantile(foot[0, :, 1], 0.1)].mean(axis=1)


def blender_error(character, clip, heads):
    """Return the most metres by which one of `import_in_blender`'s joints is off ours."""
    names, errors = character.skeleton.names, []
    for node, bone in character.drivers.items():
        spellings = (names[node], names[node].replace(" ", "_"), f"Node_{node}", BONES[bone])
        theirs = character.bone_map.to_ours(
            next(heads[name] for name in spellings if name in heads)
        )
        errors.append(np.linalg.norm(theirs - clip.world.positions[:, bone], axis=-1).max())
    return max(errors)
