import json
import re
import zlib
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from kinesic.motion import Clip, KinesicError, load, save
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.files import export
from kinesic.motion.files.bvh.reader import parse_bvh
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.unity.reader import read_anim_on
from kinesic.motion.rigs.character import MANNEQUIN, normalised
from kinesic.motion.rigs.retargeting import on_rig
from support import checkers
from support.characters import as_vrm, blender_error, character, gesture
from support.data import DATA, needs_data
from support.motion_files import brief_clip
from support.sweeps import thorough

ENGINE_FILES = [".glb", ".vrma", ".bvh", ".anim"]


@cache
def lively(character=MANNEQUIN):
    """Thirty frames a second of walking and waving, with an arm that circles through every pole."""
    clip = on_rig(gesture("walk while waving"), character.rig)
    rotations = clip.rotations.copy()
    rotations[:, BONE["leftUpperArm"]] = rot.about(np.eye(3)[0], 3 * clip.times)
    return replace(clip, name="checked", duration=(clip.frames - 1) / 30, rotations=rotations)


@pytest.fixture
def hero(tmp_path):
    builder = character(size=70, seed=1)
    builder.document["nodes"][-1]["scale"] = [0.01] * 3
    for node in builder.document["nodes"][:6]:
        node["name"] = f"rig:{node['name']} é"
    (tmp_path / "hero.glb").write_bytes(as_vrm(builder, 1).to_bytes())
    return load_character(tmp_path / "hero.glb")


def test_blender_puts_every_joint_within_a_millimetre(tmp_path, hero):
    checkers.blender_python()
    cases = [(character, end) for character in (MANNEQUIN, hero) for end in (".glb", ".bvh")]
    paths = [
        save(lively(loaded), tmp_path / f"{index}{end}", character=loaded)
        for index, (loaded, end) in enumerate(cases)
    ]
    for (loaded, _), heads in zip(cases, checkers.import_in_blender(paths), strict=True):
        assert blender_error(loaded, lively(loaded), heads) < 1e-3


@pytest.mark.parametrize("extension", ENGINE_FILES)
def test_each_file_reads_back_the_same(tmp_path, extension):
    clip = lively()
    back = load(save(clip, tmp_path / f"clip{extension}")).clip()
    assert back.duration == pytest.approx(clip.duration, abs=1e-4)
    turned = rot.angle_between(back.sample(clip.times)[0], clip.rotations)
    assert np.degrees(turned).max() < 0.1
    moved = back.world.positions[:, :BODY_BONES] - clip.world.positions[:, :BODY_BONES]
    assert np.abs(moved - moved[0, 0]).max() < 2e-3
    assert abs(moved[0, 0, 1]) < 0.01


def test_bvh_angles_never_jump():
    text = encode(lively(), ".bvh").decode()
    rows = np.loadtxt(text.partition("Frame Time:")[2].splitlines()[1:])
    assert np.abs(np.diff(rows, axis=0)).max() < 45


def test_a_bvh_character_keeps_its_names_offsets_and_units(tmp_path):
    text = encode(gesture("nod"), ".bvh").decode().replace("hips", "Pelvis")
    text = re.sub(
        r"OFFSET (.*)",
        lambda m: "OFFSET " + " ".join(f"{100 * float(v):f}" for v in m[1].split()),
        text,
    )
    (tmp_path / "actor.bvh").write_text(text.partition("MOTION")[0])
    actor = load_character(tmp_path / "actor.bvh")
    written = parse_bvh(encode(gesture("wave"), ".bvh", character=actor).decode())
    assert written.skeleton.names == actor.skeleton.names
    np.testing.assert_allclose(
        written.skeleton.translations, actor.skeleton.translations, atol=1e-5
    )
    assert written.take(0).translations[0][0, 1] == pytest.approx(95, abs=2)

    glb = encode(gesture("wave"), ".glb", character=actor)
    assert [fault for fault in checkers.validate_glb(glb) if fault["severity"] == 0] == []
    [shown] = checkers.play_in_three(glb, [(0, 1.0)])
    hand = gesture("wave").clip().world.positions[30, BONE["rightHand"]]
    np.testing.assert_allclose(shown["bones"]["rightHand"], hand, atol=0.02)


def test_an_anim_has_the_characters_paths_and_reads_back_on_it(tmp_path, hero):
    clip = replace(lively(hero), name='wave: "hello" #1\n', loop=True)
    path = save(clip, tmp_path / "wave.anim", character=hero)
    text = path.read_text(encoding="utf-8")
    spine = "Armature/rig:hips é/rig:spine é"
    assert f'path: "{spine}"\n' in text
    assert f"path: {zlib.crc32(spine.encode())}\n" in text
    back = read_anim_on(path, hero.bone_map).take(0)
    assert (back.name.strip(), back.loop) == ('wave: "hello" #1', True)
    places = hero.skeleton.play(back, hero.drivers).positions
    np.testing.assert_allclose(
        places, clip.world.positions[:, list(hero.drivers.values())], atol=1e-4
    )


def test_an_anim_is_left_handed():
    text = encode(gesture("step to the left"), ".anim").decode().partition("m_PositionCurves")[2]
    assert min(map(float, re.findall(r"value: \{x: (\S+),", text))) < -0.1


@needs_data
def test_an_anim_has_the_structure_of_unitys_own():
    def layout(text):
        return list(dict.fromkeys(re.findall(r"^ *(?:- )?\w+:|^[%-].*", text, re.MULTILINE)))

    theirs = (DATA / "unity" / "generic_mixamo_run.anim").read_text(encoding="utf-8")
    faceless = normalised("", STANDARD_RIG)
    assert layout(encode(gesture("wave"), ".anim", character=faceless).decode()) == layout(theirs)
    assert f"path: {zlib.crc32(b'mixamorig:Hips')}\n" in theirs


@needs_data
def test_an_anim_for_a_mixamo_fbx_has_the_paths_and_units_that_unity_gives_it():
    pytest.importorskip("ufbx")
    mixamo = load_character(next((DATA / "study" / "exports").glob("*/*.fbx")))
    ours = encode(gesture("wave"), ".anim", character=mixamo).decode()
    theirs = (DATA / "unity" / "generic_mixamo_run.anim").read_text(encoding="utf-8")
    paths = [set(re.findall(r"path: (mixamo.*)", text)) for text in (ours, theirs)]
    assert len(paths[0]) > 20
    assert paths[0] <= paths[1]
    assert 0.7 < float(re.search(r"m_PositionCurves:.*? y: (\S+),", ours, re.DOTALL)[1]) < 1.2


def test_a_vrma_moves_only_what_the_specification_allows():
    vrma = encode(gesture("walk"), ".vrma")
    document = parse_gltf(vrma).document
    bones = document["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    targets = [channel["target"] for channel in document["animations"][0]["channels"]]
    assert "leftEye" not in bones
    assert [t for t in targets if t["path"] != "rotation"] == [
        bones["hips"] | {"path": "translation"}
    ]
    assert checkers.validate_glb(vrma) == []


@pytest.mark.parametrize("fps", [12, 24, 29.97, 120])
def test_the_frame_rate_is_exact(fps):
    take = parse_bvh(encode(gesture("wave"), ".bvh", fps=fps).decode()).take(0)
    assert (take.frames - 1) / take.duration == pytest.approx(fps)
    assert take.duration == pytest.approx(gesture("wave").clip().duration, abs=0.5 / fps)


def test_in_place_takes_out_a_walks_travel_and_leaves_a_squat_alone():
    def hips(name, **options):
        return parse_bvh(encode(gesture(name), ".bvh", **options).decode()).take(0).translations[0]

    assert np.ptp(hips("walk")[:, 2]) > 1
    assert np.abs(hips("walk", in_place=True)[:, 2]).max() < 0.15
    np.testing.assert_array_equal(hips("walk", in_place=True)[:, 1], hips("walk")[:, 1])
    np.testing.assert_array_equal(hips("squat", in_place=True), hips("squat"))


@thorough
def test_motion_that_is_too_long_for_json_says_what_holds_it():
    slow = replace(gesture("nod").clip().resample(2), duration=700)
    with pytest.raises(KinesicError, match=r"cannot hold this motion.*600.*write \.glb"):
        encode(slow, ".json")


@pytest.mark.parametrize(
    ("count", "extension", "options", "message"),
    [
        (2, ".bvh", {}, "holds one clip"),
        (1, ".json", {"in_place": True}, "files that engines play"),
        (1, ".glb", {"fps": 0}, "from 1 to 240"),
        (1, ".glb", {"fps": float("nan")}, "from 1 to 240"),
    ],
)
def test_what_cannot_be_written_is_refused(count, extension, options, message):
    with pytest.raises(KinesicError, match=message):
        encode([gesture("nod")] * count, extension, **options)


@pytest.mark.parametrize(
    ("extension", "seconds", "fps", "message"),
    [
        *((extension, 600, 240, "144,001 frames") for extension in ENGINE_FILES),
        (".glb", 1300, None, "1,200 s"),
        pytest.param(".anim", 400, 30, "The .anim file would have 2.. MiB or more", marks=thorough),
    ],
)
def test_what_could_not_be_read_back_is_not_written(extension, seconds, fps, message, tmp_path):
    turning = rot.about(np.eye(3)[0], np.outer([0, 0.1], np.ones(len(BONE))))
    clip = Clip("long", seconds, turning, np.array([[0, 1, 0], [0, 1, 1.0]]))
    with pytest.raises(KinesicError, match=message):
        save(clip, tmp_path / f"long{extension}", fps=fps)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["null", "NULL", "True", "no", "On", "y", "~", "12", "nullify"])
def test_a_name_in_an_anim_is_text_to_any_yaml_reader(name):
    text = encode(replace(brief_clip(), name=name), ".anim").decode()
    assert f"  m_Name: {name if name == 'nullify' else json.dumps(name)}\n" in text


@pytest.mark.parametrize("extension", [".json", *ENGINE_FILES])
def test_a_file_over_its_readers_limit_is_refused(extension, monkeypatch):
    size = len(encode(brief_clip(), extension))
    monkeypatch.setitem(export._MOST_BYTES, extension, size - 1)
    with pytest.raises(KinesicError, match="the limit for reading one"):
        encode(brief_clip(), extension)
