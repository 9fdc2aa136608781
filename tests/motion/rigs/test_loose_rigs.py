"""Rigs whose tree is not the body's: loose parts, foreign names, saved poses, and animals."""

import json
from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import load, save
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.reader import gltf_source
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.rigs.bone_map import map_bones
from kinesic.motion.rigs.bones import REQUIRED
from kinesic.motion.rigs.names import meaning
from kinesic.motion.rigs.omissions import left_out
from kinesic.motion.rigs.overrides import Overrides
from kinesic.motion.rigs.summary import as_mapping
from kinesic.skinning.scene import read_scene
from support.characters import gesture, perform
from support.data import DATA, needs_data
from support.loose_rigs import BODY, Rigging, mmd_names
from support.skeletons import Z_UP, dressed, motion, worst_miss
from support.sweeps import sweep

POSE = {"leftUpperLeg": [-1.4, 0, 0], "leftLowerLeg": [1.2, 0, 0], "chest": [0.3, 0.4, 0]}


def ik_feet(names="unreal"):
    return Rigging(names).hang("root", "leftFoot")


def with_tips(rigging):
    return rigging.add("leftTip", "calf_end_{}", "leftLowerLeg", "leftFoot")


def with_poles(rigging):
    return rigging.add("leftPole", "Knee.{}", "root", (0.1, 0.48, 0.6))


def with_ears(rigging):
    for n, parent in enumerate(("head", "leftEar0", "leftEar1")):
        rigging.add(f"leftEar{n}", f"Ear{n}.{{}}", parent, (0.1 + 0.5 * n, 1.7 + 0.1 * n, 0))
    return rigging


def rigify():
    return Rigging("rigify").hang("root", "leftShoulder", "leftUpperArm", "leftUpperLeg")


def with_controls():
    """A whole control rig: the limbs hang from a second spine, which moves no vertex."""
    rigging = rigify().add("org", "ORG-spine", "root", "hips").hang("org", "leftUpperLeg")
    rigging.add("orgChest", "ORG-spine.003", "org", "upperChest").hang("orgChest", "leftShoulder")
    rigging.add("leftOrg", "ORG-shoulder.{}", "orgChest", "leftShoulder")
    rigging.add("face", "DEF-brow", "org", (0, 1.65, 0.1), weights_of="head")
    return rigging.hang("leftOrg", "leftUpperArm")


def mmd(**naming):
    rigging = Rigging(mmd_names(**naming)).add("centre", "センター", "root", (0, 0.6, 0))
    rigging.hang("centre", "hips", "spine").add("leftIk", "足ＩＫ.{}", "root", "leftFoot")
    rigging.cut("leftTwist", "腕捩.{}", "leftLowerArm", 0.6)
    return rigging.cut("leftRoll", "手捩.{}", "leftHand", 0.6)


def mmd_with_copied_legs():
    rigging = mmd(limb="肩 腕 ひじ 手首 足D ひざD 足首D 足先EX")
    # The bones that an animator turns come first in the file, and move no vertex.
    parent = "hips"
    for bone, name in {"UpperLeg": "足", "LowerLeg": "ひざ", "Foot": "足首"}.items():
        rigging.add(f"leftFk{bone}", name + ".{}", parent, "left" + bone)
        parent = f"leftFk{bone}"
    rigging.names = dict(reversed(rigging.names.items()))
    return rigging


def renamed(rigging, **names):
    for bone, name in names.items():
        key = bone if bone in rigging.names else "left" + bone
        rigging.add(key, name, rigging.parents[key], key)
    return rigging


def numbered(rigging):
    """As Blender names the bones that are extruded from a first one."""
    arms = {"Shoulder": "Shoulder.{}", "UpperArm": "Arm.{}", "LowerArm": "Arm.001.{}"}
    return renamed(rigging, **arms, UpperLeg="Leg.{}", LowerLeg="Leg.001.{}")


KINDS = {
    "IK feet": ik_feet,
    "IK feet, tips and poles": lambda: with_poles(with_tips(ik_feet())),
    "IK feet, a shin called Leg": lambda: with_poles(ik_feet("mixamo")),
    "IK feet under controls": lambda: (
        Rigging().add("leftIk", "ik_foot_{}", "root", "leftFoot").hang("leftIk", "leftFoot")
    ),
    "IK feet on the hips": lambda: Rigging().hang("hips", "leftFoot"),
    "IK hands too": lambda: ik_feet().hang("root", "leftHand"),
    "numbered limbs, and poles called Knee": lambda: with_poles(numbered(ik_feet())),
    "numbered arms": lambda: renamed(numbered(ik_feet()), LowerLeg="Shin.{}"),
    "a pelvis called root": lambda: renamed(Rigging(), hips="root.x").hang(
        "root", "leftShoulder", "leftUpperLeg"
    ),
    "long ears": lambda: with_ears(ik_feet()),
    "Rigify": rigify,
    "Rigify with controls": with_controls,
    "arms on the root": lambda: Rigging().hang("root", "leftShoulder"),
    "spine on the root": lambda: Rigging().hang("root", "spine"),
    "head on the root": lambda: Rigging().hang("root", "head"),
    "no tree at all": lambda: Rigging().hang("root", *BODY),
    "MMD": mmd,
    "MMD through Blender": lambda: mmd(pattern="{}.{letter}"),
    "MMD with copied legs": mmd_with_copied_legs,
    "nameless IK feet": lambda: with_poles(ik_feet()).nameless(),
    "nameless IK feet and tips": lambda: with_tips(ik_feet()).nameless(),
    "nameless ears": lambda: with_ears(ik_feet()).nameless(),
    "nameless limbs on the root": lambda: (
        Rigging().hang("root", "leftShoulder", "leftUpperLeg").nameless()
    ),
    "nameless twist bones": lambda: (
        Rigging()
        .cut("leftTwist", "", "leftLowerArm", 0.6)
        .cut("leftRoll", "", "leftHand", 0.6)
        .nameless()
    ),
}


@pytest.fixture
def cast(tmp_path):
    def load(glb):
        (tmp_path / "hero.glb").write_bytes(glb)
        return load_character(tmp_path / "hero.glb")

    return load


def shown(character):
    """Return the written file's vertices in the middle of a motion of the whole body."""
    gltf = parse_gltf(encode(motion(), ".glb", character=character))
    take, nodes = gltf_source(gltf).take(0), gltf.skeleton
    rotations, translations = nodes.rotations.copy(), nodes.translations.copy()
    for values, tracks in ((rotations, take.rotations), (translations, take.translations)):
        for node, track in tracks.items():
            values[node] = track[15]
    posed = replace(nodes, rotations=rotations, translations=translations)
    return read_scene(gltf, (), posed).vertices


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """What `shown` gives for a rig with nothing unusual about it."""
    (path := tmp_path_factory.mktemp("plain") / "plain.glb").write_bytes(Rigging().glb())
    return shown(load_character(path))


@pytest.mark.parametrize("kind", sweep(KINDS, 8))
def test_the_mesh_moves_as_on_a_plain_rig(cast, plain, kind):
    rigging = KINDS[kind]()
    character = cast(rigging.glb())
    found = character.bone_map
    assert {b: found.bones[b] for b in REQUIRED} == {b: rigging.node(b) for b in REQUIRED}
    assert found.notes == ()
    assert np.abs(shown(character) - plain).max() < 0.02


@pytest.mark.parametrize("apart", sweep([0.06, 0.1, 0.18], 1))
@pytest.mark.parametrize("more", [with_poles, with_tips])
def test_nameless_feet_on_the_floor_go_with_their_shins_and_not_with_the_root(cast, more, apart):
    rigging = more(ik_feet().add("leftFoot", "", "root", (apart / 2, 0.02, 0))).nameless()
    found = cast(rigging.glb()).bone_map
    assert {b: found.bones[b] for b in REQUIRED} == {b: rigging.node(b) for b in REQUIRED}
    for side in ("left", "right"):
        assert found.anatomy.parents[rigging.node(side + "Foot")] == rigging.node(side + "LowerLeg")


@pytest.mark.parametrize("extension", [".glb", ".bvh"])
def test_motion_on_a_loose_rig_is_read_back(cast, tmp_path, extension):
    character = cast(rigify().hang("root", "leftFoot").glb())
    written = save(motion(), tmp_path / f"reach{extension}", character=character)
    assert worst_miss(load(written).clip()) < 0.01


def test_the_written_mapping_of_a_loose_rig_changes_nothing(cast, tmp_path):
    before = cast(with_controls().glb())
    (tmp_path / "hero.rig.json").write_text(json.dumps(as_mapping(before.bone_map, Overrides())))
    np.testing.assert_allclose(shown(load_character(tmp_path / "hero.glb")), shown(before))


def test_a_foot_that_a_mapping_names_follows_its_shin(cast, plain, tmp_path):
    rigging = Rigging().hang("root", "leftFoot", "leftHand", "leftLowerLeg").nameless()
    mapping = {"bones": {bone: rigging.node(bone) for bone in BODY}}
    (tmp_path / "hero.rig.json").write_text(json.dumps(mapping))
    assert np.abs(shown(cast(rigging.glb())) - plain).max() < 0.001


def test_controls_and_props_of_a_whole_skeleton_stay_where_they_hang(cast):
    rigging = Rigging().add("leftIk", "ik_foot_{}", "root", "leftFoot")
    assert cast(rigging.add("sword", "sword", "root", "leftHand").glb()).bone_map.loose == []


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("左ひじ", ("left", "forearm", False)),
        ("右手首", ("right", "hand", False)),
        ("左手捩", ("left", "hand", True)),
        ("左肩P", ("left", "collar", True)),
        ("左足ＩＫ", ("left", "thigh", True)),
        ("右人指１", ("right", "Index", False)),
        ("左小腿", ("left", "shin", False)),
        ("Fist.R", ("right", "hand", False)),
    ],
)
def test_names_are_read(name, said):
    assert meaning(name) == said


@pytest.mark.parametrize("space", sweep([Z_UP, None], 1))
@pytest.mark.parametrize(
    "pose",
    [
        {"turns": POSE},
        {"moves": {"hips": (0.2, 0.8, 0)}},
        {"turns": {"head": [0, 0.7, 0]}},
        {"turns": POSE | {"root": [1.5, 0, 0]}, "moves": {"root": (1, 0.8, 0)}},
    ],
    ids=["a stride", "in the air", "a turned head", "fallen over"],
)
def test_nodes_saved_in_a_pose_rest_as_they_were_bound(cast, plain, pose, space):
    character = cast(Rigging().glb(**pose, space=space))
    assert np.abs(shown(character) - plain).max() < 0.001


def test_a_posed_node_that_is_no_bone_is_put_back_and_the_file_keeps_its_pose(cast, plain):
    rigging = Rigging().add("skull", "skull", "head", "head", weights_of="head")
    character = cast(rigging.glb(turns=POSE | {"skull": [1.0, 0, 0]}))
    written = parse_gltf(encode(motion(), ".glb", character=character))
    assert written.document["nodes"] == character.gltf.document["nodes"]
    assert np.abs(shown(character) - plain).max() < 0.001


def test_what_an_animation_does_not_move_keeps_its_saved_pose(cast):
    character = cast(Rigging().glb(turns={"head": [0, 0.7, 0]}))
    take = replace(character.take(motion()), rotations={})
    head = character.skeleton.play(take, [BONE["head"]]).rotations
    assert rot.angle_between(head, rot.IDENTITY) == pytest.approx(0.7)


def test_a_mapping_against_plain_names_is_noted(cast, tmp_path):
    ears = {f"left{bone}": f"Ear{n}.L" for n, bone in enumerate(("UpperArm", "LowerArm", "Hand"))}
    (tmp_path / "hero.rig.json").write_text(json.dumps({"bones": ears}))
    [note] = left_out(cast(with_ears(Rigging()).glb()), gesture("nod").clip())
    assert note.startswith('hero.glb: The bone map goes against the names: it takes "Ear0.L" as')


def test_a_shape_against_plain_names_is_noted():
    skeleton = dressed()[0]
    names = skeleton.names
    names = (*names[:7], "Tail1", "Tail2", "Tail3", *names[10:])
    bone_map = map_bones(replace(skeleton, names=names))
    assert bone_map.bones == {bone: BONE[bone] for bone in BODY}
    assert '"Tail1" as leftUpperArm' in bone_map.notes[0]


@pytest.mark.parametrize("named", [True, False])
def test_a_body_on_all_fours_is_doubted(cast, named):
    rigging = Rigging()
    for key in BODY[1:6]:
        rigging.places[key] = np.array([0, 0.95, 1.5 * (rigging.places[key][1] - 0.95)])
    for bone, height in {"Shoulder": 0.95, "UpperArm": 0.9, "LowerArm": 0.5, "Hand": 0.1}.items():
        name = rigging.names["left" + bone][:-1] + "{}"
        rigging.add("left" + bone, name, rigging.parents["left" + bone], (0.1, height, 0.7))
    notes = cast((rigging if named else rigging.nameless()).glb()).bone_map.notes
    assert "may not be a humanoid" in notes[-1]


PACK = {"leftUpperArm": "UpperArm.L", "leftFoot": "Foot.L", "head": "Head"}
REAL = {
    "ik_feet": PACK,
    "ears_as_arms": PACK,
    "quaternius_platformer": PACK | {"leftHand": "Fist.L"},
    "posed_rest": PACK,
    "rigify_loose": {"hips": "DEF-spine", "leftShoulder": "DEF-shoulder.L"},
    "mmd_twist": {"leftUpperArm": "左腕", "leftLowerArm": "左ひじ", "leftHand": "左手首"},
}


@needs_data
@pytest.mark.parametrize("name", REAL)
def test_real_rigs_wave_and_squat_in_three_js(name):
    character = load_character(DATA / "rigs" / f"{name}.glb")
    bones, names = character.bone_map.bones, character.skeleton.names
    assert {bone: names[bones[bone]] for bone in REAL[name]} == REAL[name]
    assert character.bone_map.notes == () and abs(character.bone_map.shift[1]) < 0.01
    played = perform(character)
    assert played.new_errors == [] and played.joints < 5e-4
    assert played.wave > 0 and played.squat > 0.15
    assert played.slide < 0.015


@needs_data
@pytest.mark.parametrize("name", ["fox", "bird", "kaiju", "dragon"])
def test_real_animals_are_doubted(name):
    notes = read_rigged(DATA / "creatures" / f"{name}.glb").bone_map.notes
    assert "may not be a humanoid" in notes[-1]
