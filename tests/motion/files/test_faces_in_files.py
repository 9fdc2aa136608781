"""Faces written to GLB, VRMA and Unity clips, and read from them."""

import json

import numpy as np
import pytest

from kinesic.cli import main
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.face import VISEMES, as_shapes
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode, export_loss, save
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.packing import packed
from kinesic.motion.files.gltf.reader import gltf_source
from kinesic.motion.files.imported import import_clip
from kinesic.motion.rigs.omissions import face_notes
from kinesic.viewer.likeness import own_bodies
from support import checkers
from support.data import DATA, needs_data
from support.faces import EYES, avatar, head, making
from support.sweeps import sweep

RAMP = np.linspace(0, 1, 4)
VOWELS = {name: {} for name in ("aa", "ih", "ou", "ee", "oh")}
NO_EYES = ("jaw", "leftEye", "rightEye")


@pytest.fixture
def cast(tmp_path):
    def cast(builder):
        (tmp_path / "hero.glb").write_bytes(builder.to_bytes())
        return load_character(tmp_path / "hero.glb")

    return cast


def played(content, index=0):
    return gltf_source(parse_gltf(content)).take(index)


def degrees_apart(clip, other):
    return np.degrees(rot.angle_between(clip.rotations[:, EYES], other.rotations[:, EYES])).max()


def test_every_animation_sets_every_mesh_of_the_face_and_keeps_other_morphs(cast):
    hero = cast(head(["jawOpen", "Fat"], ["Beard", "jawOpen"], ["Fat", "Tall"], weights=[0.3, 0.3]))
    glb = encode([making(jawOpen=RAMP), making()], ".glb", character=hero)
    first, second = ([v[-1] for v in played(glb, n).weights.values()] for n in (0, 1))
    assert first == pytest.approx([1, 0.3, 0.3, 1])
    assert second == pytest.approx([0, 0.3, 0.3, 0])
    assert checkers.validate_glb(glb) == []


def test_names_on_a_primitive_count_and_targets_that_move_nothing_do_not(cast):
    builder = head(["jawOpen"], ["eyeBlinkLeft"])
    lips, belt = builder.document["meshes"]
    lips["primitives"][0]["extras"] = lips.pop("extras")
    belt["primitives"][0]["targets"] = [{"POSITION": builder.sparse(np.zeros((3, 3)))}]
    assert cast(builder).face.used == ["jawOpen"]


@pytest.mark.parametrize("extension", [".glb", ".vrma", ".anim", ".bvh"])
def test_a_character_with_no_face_ignores_one(cast, extension):
    hero = cast(head(["Fat"], without=NO_EYES))
    speaking = making(left=20, viseme_aa=RAMP, eyeBlink=RAMP)
    assert encode(speaking, extension, character=hero) == encode(
        making(), extension, character=hero
    )
    assert face_notes(hero, speaking) == []


@pytest.mark.parametrize("extension", [".glb", ".vrma", ".anim"])
def test_the_mannequins_face_comes_back_from_each_file(tmp_path, extension):
    clip = making(left=12, up=-8, viseme_O=RAMP, eyeBlinkLeft=RAMP[::-1], mouthSmile=0.4)
    back = import_clip(save(clip, tmp_path / f"face{extension}")).clip()
    ours, theirs = as_shapes(clip.poses.curves), as_shapes(back.poses.curves)
    assert theirs.keys() == ours.keys()
    assert all(theirs[name] == pytest.approx(ours[name], abs=1e-3) for name in ours)
    assert degrees_apart(clip, back) < 0.1


@pytest.mark.parametrize("extension", [".glb", ".anim"])
@pytest.mark.parametrize(
    ("names", "without", "curve"),
    [
        (["あ", "い", "う", "え", "お", "まばたき"], ["jaw"], "viseme_aa"),
        (["Blink", "LookLeft", "LookRight"], NO_EYES[1:], "jawOpen"),
        (["V_Open", "V_Explosive", "Eye_Blink_L", "Eye_Blink_R"], [], "viseme_aa"),
    ],
)
def test_a_characters_face_comes_back(cast, tmp_path, extension, names, without, curve):
    clip = making(left=15, eyeBlink=RAMP[::-1], **{curve: RAMP})
    path = save(clip, tmp_path / f"face{extension}", character=cast(head(names, without=without)))
    back = import_clip(path, skeleton=tmp_path / "hero.glb").clip()
    assert back.poses.curves.keys() == clip.poses.curves.keys()
    for name, values in clip.poses.curves.items():
        assert back.poses.curves[name] == pytest.approx(values, abs=2e-3)
    assert degrees_apart(clip, back) < 0.1
    assert rot.angle_between(back.rotations[:, BONE["jaw"]], rot.IDENTITY).max() < 1e-3


def test_another_tools_vrma_with_only_a_face_is_read(tmp_path):
    clip = making(left=10, viseme_U=RAMP, eyeBlink=1, browDown=1)
    builder = packed(parse_gltf(encode(clip, ".vrma")))
    extension = builder.document["extensions"]["VRMC_vrm_animation"]
    del extension["humanoid"], extension["expressions"]["custom"]
    (tmp_path / "face.vrma").write_bytes(builder.to_bytes())
    back = import_clip(tmp_path / "face.vrma").clip()
    assert back.poses.curves.keys() == clip.poses.curves.keys()
    assert back.poses.curves["viseme_U"] == pytest.approx(RAMP, abs=1e-3)
    assert degrees_apart(clip, back) < 0.1
    assert np.flatnonzero(back.animated).tolist() == sorted(EYES)


def test_a_unity_clip_with_only_blend_shapes_is_read(tmp_path):
    text = encode(making(mouthSmile=RAMP), ".anim").decode()
    assert "attribute: blendShape.mouthSmileLeft\n    path: face\n    classID: 137" in text
    body = text[text.index("  m_RotationCurves:") : text.index("  m_FloatCurves:")]
    (tmp_path / "smile.anim").write_text(text.replace(body, ""))
    back = import_clip(tmp_path / "smile.anim").clip()
    assert back.poses.curves["mouthSmileRight"] == pytest.approx(RAMP, abs=1e-3)


@pytest.mark.parametrize(
    "rule",
    [
        {"overrideMouth": "block", "overrideBlink": "block"},
        {"isBinary": True, "overrideMouth": "blend", "overrideBlink": "blend"},
    ],
)
@pytest.mark.parametrize("smile", sweep([0.8, 0.2], 1))
def test_a_smile_blocks_neither_lips_nor_blinks(cast, rule, smile):
    hero, frames = cast(avatar({"happy": rule, "blink": {}, **VOWELS})), np.arange(90)
    clip = making(
        90, mouthSmile=smile, viseme_aa=1.0 * (frames < 20), eyeBlink=1.0 * (frames == 60)
    )
    happy, blink, aa, *_ = played(encode(clip, ".glb", character=hero)).weights.values()
    assert min(*aa[:20], blink[60]) > 0.99
    assert (happy[80] > 0.5) == (smile > 0.5)
    levels = played(encode(clip, ".vrma", character=hero)).expressions
    assert not levels.get("happy", np.zeros(90))[[*range(20), 60]].any()


def test_a_smile_that_is_only_on_or_off_does_not_flicker_with_speech(cast):
    smile = np.concatenate([[0.6] * 10, [0.0] * 6, [0.4] * 10, [0.3] * 30, [0.0] * 10])
    clip = making(len(smile), mouthSmile=smile, viseme_PP=np.arange(len(smile)) % 2)
    hero = cast(avatar({"happy": {"isBinary": True}, **VOWELS}))
    happy = played(encode(clip, ".vrma", character=hero)).expressions["happy"]
    assert (happy > 0.5).tolist() == [True] * 56 + [False] * 10


def test_a_drawn_mouth_shows_one_vowel_at_a_time(cast):
    hero = cast(avatar({name: {"isBinary": True} for name in VOWELS}))
    clip = making(viseme_aa=[0.4, 0.1, 0, 0], viseme_O=[0.3, 0.4, 0.05, 0])
    levels = played(encode(clip, ".vrma", character=hero)).expressions
    assert [levels["aa"].tolist(), levels["oh"].tolist()] == [[1, 0, 0, 0], [0, 1, 0, 0]]


def test_an_avatars_eyes_keep_to_its_ranges(cast):
    ranges = {
        "rangeMapHorizontalOuter": {"inputMaxValue": 40, "outputScale": 12},
        "rangeMapHorizontalInner": {"inputMaxValue": 10, "outputScale": 4},
    }
    hero = cast(avatar(VOWELS, {"type": "bone", **ranges}))
    turns = hero.take(making(left=20)).rotations
    eyes = np.array([turns[hero.bone_map.bones[eye]][0] for eye in NO_EYES[1:]])
    assert np.degrees(rot.angle_between(eyes, rot.IDENTITY)) == pytest.approx([6, 4])

    ranges = {"rangeMapHorizontalOuter": {"inputMaxValue": 40, "outputScale": 1}}
    hero = cast(avatar({"lookLeft": {}, "lookRight": {}}, {"type": "expression", **ranges}))
    take = hero.take(making(left=20))
    assert [values[0] for values in take.weights.values()] == pytest.approx([0.5, 0])
    assert take.rotations[hero.bone_map.bones["leftEye"]] == pytest.approx(rot.identity(4))
    assert not played(encode(making(left=20), ".vrma", character=hero)).expressions


def test_what_a_face_cannot_do_is_one_note(cast):
    hero = cast(head(["Blink", "MouthOpen"]))
    assert face_notes(hero, making(eyeBlink=RAMP, viseme_aa=RAMP)) == []
    assert face_notes(hero, making(mouthSmile=1, browDown=1)) == [
        "The face of hero.glb cannot wink, smile, frown or move its brows."
    ]
    painted = {"morphTargetBinds": [], "textureTransformBinds": [{"material": 0}]}
    [note] = face_notes(cast(avatar({"blink": painted})), making(eyeBlink=RAMP))
    assert "blink only in a .vrma" in note
    [note] = face_notes(cast(head(["Key 1", "Key 2", "Key 3"])), making(viseme_aa=RAMP))
    assert "mapping file" in note


def test_a_bvh_says_that_it_drops_a_face_but_not_for_a_spoken_line():
    assert "the face" in export_loss(making(mouthSmile=1), "x.bvh")[0]
    assert export_loss(making(mouthSmile=1), "x.vrma") == []
    assert export_loss(making(mouthSmile=1, viseme_aa=RAMP), "x.bvh") == []


def test_rig_shows_a_face_and_writes_a_mapping_that_corrects_it(cast, tmp_path, capsys):
    before = cast(head(["まばたき", "Key 2", "MouthOpen"])).face.table
    hero, mapping = tmp_path / "hero.glb", tmp_path / "hero.rig.json"
    assert main(["rig", str(hero), "-o", str(mapping)]) == 0
    assert 'Not used: "Key 2".' in capsys.readouterr().out
    assert load_character(hero).face.table == before

    written = json.loads(mapping.read_text("utf-8"))
    assert written["face"] == {"jawOpen": "MouthOpen", "eyeBlink": "まばたき"}
    mapping.write_text(json.dumps(written | {"face": {"jawOpen": "Key 2"}}))
    assert main(["rig", str(hero), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["face"]["curves"]["viseme_aa"] == {"Key 2": 0.6}


def test_the_mannequins_file_is_valid_and_a_preview_of_it_opens_its_mouth(tmp_path):
    path = save(making(), tmp_path / "mannequin.glb")
    clip, character = making(viseme_aa=RAMP), load_character(path)
    shut, *_, wide = own_bodies(clip, character, character.face.weights(clip))
    assert 0.005 < (shut.vertices - wide.vertices)[:, 1].max() < 0.04
    assert checkers.validate_glb(path.read_bytes()) == []


@needs_data
@pytest.mark.parametrize(
    "name", ["rocketbox_Male_Adult_12_facial.fbx", "valid_AIAN_F_1_Casual.glb", "cool_loops.vrm"]
)
def test_real_faces_have_every_viseme_and_a_blink(name):
    if name.endswith(".fbx"):
        pytest.importorskip("ufbx")
    hero = load_character(DATA / "faces" / name)
    assert hero.face.table.keys() >= set(VISEMES[1:])
    assert max(values.max() for values in hero.face.weights(making(eyeBlink=1)).values()) == 1
