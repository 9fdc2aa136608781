"""The standard rig and one known motion, dressed up as other tools' skeletons and files."""

import re
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from kinesic.motion import parse
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE, BONES, PARENTS
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.rigs.skeleton import Skeleton, Take

# The trunk's six bones, a limb's eight, and how a side is put on them.
DIALECTS = {
    "vrm": (" ".join(BONES[:6]), " ".join(b[4:] for b in BONES[6:14]), "{left}{}"),
    "mixamo": (
        "m:Hips m:Spine m:Spine1 m:Spine2 m:Neck m:Head",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
        "m:{Left}{}",
    ),
    "unreal": (
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle upperarm lowerarm hand thigh calf foot ball",
        "{}_{l}",
    ),
    "rigify": (
        "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006",
        "shoulder upper_arm forearm hand thigh shin foot toe",
        "DEF-{}.{L}",
    ),
    "daz": (
        "hip abdomenLower abdomenUpper chestLower neckLower head",
        "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot Toe",
        "{l}{}",
    ),
    "biped": (
        "Bip01~Pelvis Bip01~Spine Bip01~Spine1 Bip01~Spine2 Bip01~Neck Bip01~Head",
        "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0",
        "Bip01 {L} {}",
    ),
    "smpl": (
        "pelvis spine1 spine2 spine3 neck head",
        "collar shoulder elbow wrist hip knee ankle foot",
        "{left}_{}",
    ),
    "asf": (
        "root lowerback upperback thorax lowerneck head",
        "clavicle humerus radius wrist femur tibia foot toes",
        "{l}{}",
    ),
    "shouting": (
        "HIPS SPINE CHEST UPPERCHEST NECK HEAD",
        "SHOULDER UPPERARM LOWERARM HAND UPPERLEG LOWERLEG FOOT TOES",
        "{LEFT}{}",
    ),
}
Z_UP = rot.about(np.array([1.0, 0, 0]), np.pi / 2)


@cache
def motion():
    """A second in which the left hand goes up, and both elbows and knees bend."""
    peaks = {"left_shoulder.flexion": 140, "spine.bend": 10}
    for side in ("left", "right"):
        peaks |= {
            f"{side}_elbow.flexion": 70,
            f"{side}_knee.flexion": 50,
            f"{side}_hip.flexion": 30,
        }
    tracks = [{"channel": c, "keys": [[0, 0], [0.5, v], [1, 0]]} for c, v in peaks.items()]
    return parse({"name": "reach", "duration": 1, "tracks": tracks}).clip()


def names_in(dialect):
    trunk, limb, pattern = DIALECTS[dialect]
    names = [name.replace("~", " ") for name in trunk.split()]
    for side in ("left", "right"):
        spelt = {"left": side, "Left": side.title(), "LEFT": side.upper()}
        spelt |= {"l": side[0], "L": side[0].upper()}
        names += [pattern.format(name, **spelt) for name in limb.split()]
    return names


def dressed(dialect="mixamo", *, rest="T", turn=rot.IDENTITY, size=1.0, unit=None, roll=False):
    """Return an armature, and `motion` on it. Node i is `BONES[i]`.

    `rest` is "T", "A", or "axis" for bones that all lie along X. `turn` and `size` take our space
    to the file's, and `roll` gives every node arbitrary axes of its own.
    """
    count, parents, clip = BODY_BONES, PARENTS[:BODY_BONES], motion()
    axes, bend = rot.identity(count), rot.identity(count)
    if roll:
        axes = Rotation.random(count, random_state=1).as_quat()
    if rest == "axis":
        for bone, name in enumerate(BONES[:count]):
            child = next((c for c in range(count) if parents[c] == bone), None)
            along = STANDARD_RIG.offsets[bone if child is None else child]
            along = (0, 0, 1) if name.endswith("Toes") else (0, 1, 0) if bone < 6 else along
            x = np.array(along) / np.linalg.norm(along)
            z = np.cross(x, (0, 0, 1) if bone < 6 or abs(x[0]) > 0.5 else (1, 0, 0))
            z /= np.linalg.norm(z)
            axes[bone] = Rotation.from_matrix(np.array([x, np.cross(z, x), z]).T).as_quat()
    elif not roll:
        axes[:] = rot.inverse(turn)
    if rest == "A":
        for side, sign in (("left", -1), ("right", 1)):
            arm = BONE[side + "UpperArm"]
            bend[arm : arm + 3] = rot.about(np.array([0, 0, 1.0]), sign * np.radians(50))

    def local(world):
        world = rot.multiply(turn, rot.multiply(world, axes))
        above = np.where(parents[:, None] < 0, rot.IDENTITY, world[..., parents, :])
        return rot.multiply(rot.inverse(above), world)

    offsets = rot.rotate(rot.inverse(axes[parents]), STANDARD_RIG.offsets[:count]) * size
    offsets[0] = rot.rotate(turn, STANDARD_RIG.offsets[0]) * size
    at_rest = rot.identity(count) if rest == "axis" else local(bend)
    ones = np.ones((count, 3))
    skeleton = Skeleton(
        tuple(names_in(dialect)), parents, offsets, at_rest, ones, ones[:, 0] > 0, unit=unit
    )
    turns = dict(enumerate(local(clip.world.rotations[:, :count]).swapaxes(0, 1)))
    path = {0: rot.rotate(turn, clip.root) * size}
    return skeleton, Take("reach", clip.duration, clip.frames, turns, path)


def worst_miss(clip, expected=None):
    """Return the most metres by which a joint of the trunk or limbs is off `motion`."""
    ours, theirs = (c.world.positions[:, :BODY_BONES] for c in (clip, expected or motion()))
    return np.linalg.norm(ours - theirs, axis=-1).max()


def bvh_text(skeleton, take, *, orders=("ZXY",), six=(), rotations_first=False):
    """Write BVH with SciPy's Euler angles. Nodes in `six` have positions too, as the root does."""
    lines, columns = ["HIERARCHY"], []

    def write(node, indent):
        order = orders[node % len(orders)]
        angles = Rotation.from_quat(take.rotations[node]).as_euler(
            order, True, suppress_warnings=True
        )
        channels = [([f"{axis}rotation" for axis in order], angles)]
        if node == 0 or node in six:
            path = take.translations.get(
                node, np.tile(skeleton.translations[node], (take.frames, 1))
            )
            channels.insert(int(rotations_first), ([f"{axis}position" for axis in "XYZ"], path))
        words = [word for names, _ in channels for word in names]
        columns.extend(values for _, values in channels)
        offset = " ".join(f"{value:.6f}" for value in skeleton.translations[node])
        lines.extend(
            [f"{indent}{'JOINT' if node else 'ROOT'} {skeleton.names[node]}", indent + "{"]
        )
        lines.extend(
            [f"{indent}  OFFSET {offset}", f"{indent}  CHANNELS {len(words)} {' '.join(words)}"]
        )
        for child in skeleton.children[node]:
            write(child, indent + "  ")
        if not skeleton.children[node]:
            lines.extend(indent + text for text in ("  End Site", "  {", "    OFFSET 0 0 0", "  }"))
        lines.append(indent + "}")

    write(0, "")
    lines += ["MOTION", f"Frames: {take.frames}", "Frame Time: 0.033333"]
    lines += [" ".join(f"{value:.5f}" for value in row) for row in np.hstack(columns)]
    return "\n".join(lines) + "\n"


@cache
def plain_bvh():
    return bvh_text(*dressed(size=100))


def fbx_text(skeleton, take):
    """Write ASCII FBX in centimetres, with the rest rotations as pre-rotations, as Mixamo does."""
    ticks = np.rint(np.linspace(0, take.duration, take.frames) * 46186158000).astype(np.int64)
    objects, links = [], ['C: "OO",2,1']

    def joined(values):
        return ",".join(map(str, np.asarray(values).tolist()))

    def degrees(rotations):
        return Rotation.from_quat(rotations).as_euler("xyz", True, suppress_warnings=True)

    for node, name in enumerate(skeleton.names):
        id, rest = 100 * (node + 1), skeleton.rotations[node]
        offset = joined(skeleton.translations[node])
        objects.append(
            f'Model: {id}, "Model::{name}", "LimbNode" {{\nProperties70: {{\n'
            'P: "RotationActive", "bool", "", "",1\n'
            f'P: "PreRotation", "Vector3D", "Vector", "",{joined(degrees(rest))}\n'
            f'P: "Lcl Translation", "Lcl Translation", "", "A",{offset}\n}}\n}}'
        )
        links.append(f'C: "OO",{id},{100 * (skeleton.parents[node] + 1)}')
        turns = degrees(rot.multiply(rot.inverse(rest), take.rotations[node]))
        for kind, values in (("Rotation", turns), ("Translation", take.translations.get(node))):
            if values is None:
                continue
            group = id + (10 if kind == "Rotation" else 20)
            objects.append(f'AnimationCurveNode: {group}, "AnimCurveNode::{kind[0]}", "" {{\n}}')
            links += [f'C: "OO",{group},2', f'C: "OP",{group},{id}, "Lcl {kind}"']
            for axis in range(3):
                arrays = {"KeyTime": ticks, "KeyValueFloat": values[:, axis], "KeyAttrFlags": [4]}
                arrays |= {"KeyAttrDataFloat": [0] * 4, "KeyAttrRefCount": [take.frames]}
                keys = "".join(
                    f"{k}: *{len(v)} {{\na: {joined(v)}\n}}\n" for k, v in arrays.items()
                )
                objects.append(
                    f'AnimationCurve: {group + axis + 1}, "AnimCurve::", "" {{\n{keys}}}'
                )
                links.append(f'C: "OP",{group + axis + 1},{group}, "d|{"XYZ"[axis]}"')
    objects.append(
        'AnimationStack: 1, "AnimStack::mixamo.com", "" {\nProperties70: {\n'
        f'P: "LocalStart", "KTime", "Time", "",0\n'
        f'P: "LocalStop", "KTime", "Time", "",{ticks[-1]}\n}}\n}}\n'
        'AnimationLayer: 2, "AnimLayer::Base", "" {\n}'
    )
    return "\n".join(
        [
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}",
            'GlobalSettings: {\nProperties70: {\nP: "UnitScaleFactor", "double", "Number", "",1',
            'P: "TimeMode", "enum", "", "",6\n}\n}',
            *("Objects: {", *objects, "}", "Connections: {", *links, "}\n"),
        ]
    )


def anim_text(skeleton, take, *, euler=False):
    """Write Unity's YAML for a take: left-handed, with a key at every frame."""
    times = np.linspace(0, take.duration, take.frames)

    def curves(tracks):
        for node, values in tracks.items():
            yield "  - curve:\n      serializedVersion: 2\n      m_Curve:"
            for time, value in zip(times, values, strict=True):
                vector = ", ".join(f"{a}: {v:.7f}" for a, v in zip("xyzw", value, strict=False))
                flat = re.sub(r"-?[\d.]+", "0", vector)
                yield f"      - serializedVersion: 3\n        time: {time:.7f}"
                yield f"        value: {{{vector}}}"
                yield f"        inSlope: {{{flat}}}\n        outSlope: {{{flat}}}"
            yield "      m_RotationOrder: 4"
            yield "    path: " + "/".join(skeleton.names[n] for n in skeleton.lineage(node))

    turns = {node: track * (1, -1, -1, 1) for node, track in take.rotations.items()}
    if euler:
        turns = {node: np.degrees(rot.to_euler_yxz(track)) for node, track in turns.items()}
    return "\n".join(
        [
            "%YAML 1.1\n--- !u!74 &7400000\nAnimationClip:",
            "  m_Name: reach\n  serializedVersion: 7",
            "  m_EulerCurves:" if euler else "  m_RotationCurves:",
            *curves(turns),
            "  m_PositionCurves:",
            *curves({node: path * (-1, 1, 1) for node, path in take.translations.items()}),
            "  m_FloatCurves: []\n  m_SampleRate: 30\n",
        ]
    )
