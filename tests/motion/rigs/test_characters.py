import json
import os
import weakref
from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import KinesicError, convert, save, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.flesh import PLACES
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.body.support import Underside
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.rigs.omissions import left_out
from kinesic.motion.rigs.retargeting import on_rig
from kinesic.motion.scoring.checks.collisions import arm_depths
from support import checkers
from support.characters import FINGERS, as_vrm, character, gesture, perform
from support.data import DATA, needs_data
from support.sweeps import sweep

SPARSE = ("upperChest", "neck", "leftShoulder", "rightShoulder", "leftToes", "rightToes", *FINGERS)


@pytest.fixture
def cast(tmp_path):
    def load(builder, name="hero.glb"):
        (tmp_path / name).write_bytes(builder.to_bytes())
        return load_character(tmp_path / name)

    return load


def assert_plays_right(shown):
    assert shown.new_errors == []
    assert shown.joints < 5e-4
    assert shown.wave > 0
    assert shown.squat > 0.2
    assert shown.soles < 0.015
    assert shown.slide < 0.01


def with_hips_at_the_origin():
    builder = character()
    builder.document["nodes"][0]["translation"] = [0, 0, 0]
    return builder


def in_centimetres_up_z():
    builder = character(size=100, seed=3)
    builder.document["nodes"][-1] |= {"scale": [0.01] * 3, "rotation": [0.5**0.5, 0, 0, 0.5**0.5]}
    return builder


def with_thighs_on_the_spine():
    builder = character()
    nodes = builder.document["nodes"]
    for thigh in (BONE["leftUpperLeg"], BONE["rightUpperLeg"]):
        nodes[0]["children"].remove(thigh)
        nodes[1]["children"].append(thigh)
        nodes[thigh]["translation"] -= STANDARD_RIG.offsets[1]
        nodes[thigh]["translation"] = nodes[thigh]["translation"].tolist()
    return builder


@pytest.mark.parametrize(
    "make",
    [
        lambda: character(size=0.5, seed=1),
        lambda: character(legs=0.6, head=1.7, girth=1.4, heels=0.08),
        lambda: character(bound_in_a=True, seed=2),
        lambda: character(without=SPARSE),
        with_hips_at_the_origin,
        in_centimetres_up_z,
        with_thighs_on_the_spine,
    ],
    ids=["half size", "cartoon", "bound in A", "few bones", "hips at origin", "cm", "biped"],
)
@checkers.needs_three
def test_a_wave_a_touch_and_a_squat_play_right_in_three_js(cast, make):
    shown = perform(cast(make()))
    assert_plays_right(shown)
    assert shown.shortfall is None
    assert shown.touch < 0.02


@pytest.mark.parametrize("version", [0, 1])
@checkers.needs_three
def test_a_vrma_plays_right_in_three_vrm_whichever_way_the_avatar_faces(cast, version):
    avatar = character(size=0.8, head=1.4, without=("upperChest",), seed=4 if version else None)
    shown = perform(cast(as_vrm(avatar, version), "hero.vrm"), vrma=True)
    assert_plays_right(shown)
    assert shown.touch < 0.02


@needs_data
@pytest.mark.parametrize(
    "name", ["CesiumMan.gltf", "mesh2motion_zombie.glb", "cryptovoxels.vrm", "kaykit_mage.glb"]
)
def test_the_hardest_real_characters(name):
    """benchmarks/characters.py plays them all."""
    shown = perform(load_character(DATA / "characters" / name), vrma=name.endswith(".vrm"))
    assert_plays_right(shown)
    if name == "kaykit_mage.glb":
        assert "cm short of forehead" in shown.shortfall
    else:
        assert max(shown.palm, shown.touch) < 0.04


def test_a_character_whose_hips_rest_at_the_origin_stands_on_y_0(cast):
    loaded = cast(with_hips_at_the_origin())
    assert loaded.take(gesture("wave").clip()).translations[0][0, 1] == pytest.approx(0.954, 0.03)


def test_the_mannequin_as_a_character_measures_as_itself(cast):
    rig = cast(character(seed=5)).rig
    for place in PLACES.values():
        np.testing.assert_allclose(place.offset(rig), place.standard_offset, atol=2e-3)


def test_bones_alone_give_the_height_of_the_heels():
    rig = Rig(STANDARD_RIG.positions + np.array([0, 0.1, 0]))
    clip = gesture("wave").clip(rig)
    assert clip.world.positions[:, BONE["leftFoot"], 1] == pytest.approx(0.185, abs=0.003)


def test_a_head_too_big_to_reach_gives_the_shortfall(cast):
    findings = score(gesture("forehead"), character=cast(character(head=6))).findings
    assert any(f.kind == "unreachable" and "cm short of forehead" in f.message for f in findings)


def test_arms_stay_out_of_a_thick_trunk(cast):
    rig = cast(character(girth=1.7)).rig
    assert arm_depths(gesture("nod").clip(rig), "left").max() > 0.025
    assert arm_depths(on_rig(gesture("nod"), rig), "left").max() < 0.015


def test_a_clap_meets_in_front_of_a_thick_trunk(cast):
    assert score(gesture("clap"), character=cast(character(girth=1.7))).findings == ()


@pytest.mark.parametrize(
    "shape", sweep([{"legs": 0.5, "heels": 0.05}, {"size": 0.5}, {"legs": 1.4}], 1)
)
def test_recorded_motion_keeps_its_feet_planted_and_its_steps_fit_the_legs(cast, shape):
    recorded, rig = replace(gesture("walk").clip(), contacts=None), cast(character(**shape)).rig
    clip = on_rig(recorded, rig)
    underside = Underside.of(rig, clip.world)
    planted = clip.contacts[1:] & clip.contacts[:-1]
    assert planted.mean() > 0.3
    assert np.abs(underside.foot_heights.min(axis=1)).max() < 0.01
    assert np.linalg.norm(underside.slips(), axis=-1)[planted].max() < 0.003
    assert np.ptp(clip.root[:, 2]) == pytest.approx(np.ptp(recorded.root[:, 2]) * rig.stride)


def test_a_written_path_does_not_leave_short_legs_in_the_air(cast):
    rig = cast(character(legs=0.5)).rig
    clip = on_rig(convert(gesture("squat"), "full"), rig)
    assert np.abs(Underside.of(rig, clip.world).foot_heights).max() < 0.02


def test_a_big_shoe_does_not_lift_the_front_foot_of_a_kneel():
    positions = STANDARD_RIG.positions.copy()
    positions[[BONE["leftToes"], BONE["rightToes"]], 2] += 0.15
    rig, kneel = Rig(positions), gesture("kneel")
    planted = kneel.clip().contacts
    by_angles, kept = (Underside.of(rig, c.world) for c in (kneel.clip(rig), on_rig(kneel, rig)))
    assert by_angles.foot_heights[planted].max() > 0.05
    assert kept.foot_heights[planted].max() < 0.025


def test_goals_travel_with_a_clip(cast):
    loaded = cast(character(head=1.7))
    assert score(gesture("forehead").clip(), character=loaded).findings == ()


def test_motion_for_missing_bones_is_left_out_with_a_note(cast):
    loaded = cast(character(without=SPARSE))
    assert left_out(loaded, gesture("wave").clip()) == [
        "hero.glb has no bones for the fingers, so that motion is left out."
    ]
    assert left_out(loaded, gesture("nod").clip()) == []


def test_a_root_bone_carries_the_travel(cast):
    builder = character()
    builder.document["skins"][0]["joints"].append(len(builder.document["nodes"]) - 1)
    loaded, walk = cast(builder), gesture("walk").clip()
    take = loaded.take(walk)
    assert np.ptp(take.translations[0][:, 2]) < 0.25
    assert take.translations[loaded.root][-1, 2] == pytest.approx(walk.root[-1, 2], abs=0.05)
    hips = loaded.skeleton.play(take, [0]).positions[:, 0]
    np.testing.assert_allclose(hips, walk.root, atol=0.01)


@checkers.needs_three
def test_nodes_placed_by_a_matrix_can_be_animated(cast):
    builder = character(seed=6)
    for node in builder.document["nodes"][: len(BONE)]:
        matrix = np.eye(4)
        matrix[:3, :3] = rot.to_matrix(np.array(node.pop("rotation")))
        matrix[:3, 3] = node.pop("translation")
        node["matrix"] = matrix.T.ravel().tolist()
    assert_plays_right(perform(cast(builder)))


def assert_survives(before, after):
    """Everything that a file held is still there, at the same index and with the same bytes."""
    assert after.binary.startswith(before.binary[: before.document["buffers"][0]["byteLength"]])
    for name, held in before.document.items():
        if name != "buffers":
            now = after.document[name]
            assert (now[: len(held)] if isinstance(held, list) else now) == held


@pytest.mark.parametrize("method", ["meshopt", "draco"])
def test_compressed_meshes_pass_through(tmp_path, method):
    original = checkers.compress_glb(character(size=0.7).to_bytes(), method)
    (tmp_path / "hero.glb").write_bytes(original)
    written = save(gesture("wave"), tmp_path / "out.glb", character=tmp_path / "hero.glb")
    before, after = parse_gltf(original), parse_gltf(written.read_bytes())
    assert method in before.document["extensionsRequired"][0]
    assert_survives(before, after)
    assert after.document["buffers"][1:] == before.document["buffers"][1:]
    assert [f for f in checkers.validate_glb(written.read_bytes()) if f["severity"] == 0] == []


def test_extensions_and_earlier_animations_survive(cast, tmp_path):
    first = encode(gesture("nod"), ".glb", character=cast(as_vrm(character(), 1)))
    (tmp_path / "first.vrm").write_bytes(first)
    second = encode(gesture("wave"), ".glb", character=load_character(tmp_path / "first.vrm"))
    assert_survives(parse_gltf(first), parse_gltf(second))
    assert len(parse_gltf(second).document["animations"]) == 2


@needs_data
@pytest.mark.parametrize("name", ["Soldier.glb", "cryptovoxels.vrm", "vrm1_uv_test.vrm"])
def test_real_files_survive(name):
    loaded = load_character(DATA / "characters" / name)
    after = parse_gltf(encode(gesture("wave"), ".glb", character=loaded))
    assert_survives(loaded.gltf, after)


def test_a_gltf_with_several_outside_files_becomes_one_glb(tmp_path):
    whole = parse_gltf(character().to_bytes())
    document, picture = whole.document, b"\xff\xd8 a picture"
    views, document["buffers"] = document["bufferViews"], []
    for index, view in enumerate(views):
        content = whole.binary[view["byteOffset"] :][: view["byteLength"]]
        (tmp_path / f"part {index}.bin").write_bytes(content)
        document["buffers"].append({"uri": f"part%20{index}.bin", "byteLength": len(content)})
        view |= {"buffer": index, "byteOffset": 0}
    (tmp_path / "skin.jpg").write_bytes(picture)
    (tmp_path / "hero.gltf").write_text(json.dumps(document | {"images": [{"uri": "skin.jpg"}]}))

    loaded = load_character(tmp_path / "hero.gltf")
    after = parse_gltf(encode(gesture("nod"), ".glb", character=loaded))
    for index in range(len(document["accessors"])):
        np.testing.assert_array_equal(after.accessor(index), loaded.gltf.accessor(index))
    [image] = after.document["images"]
    start = after.document["bufferViews"][image["bufferView"]]["byteOffset"]
    assert (image["mimeType"], after.binary[start:][: len(picture)]) == ("image/jpeg", picture)


def test_a_file_without_a_skin_gets_one(cast):
    builder = character()
    del builder.document["skins"], builder.document["nodes"][-2]["skin"]
    [skin] = parse_gltf(encode(gesture("nod"), ".glb", character=cast(builder))).document["skins"]
    assert sorted(skin["joints"]) == list(range(len(BONE)))


def test_a_damaged_mesh_leaves_the_bones_to_go_by(cast):
    builder = character()
    builder.document["meshes"][0]["primitives"][0]["attributes"] = {"POSITION": 999}
    assert score(gesture("forehead"), character=cast(builder)).findings == ()


def test_a_character_in_use_is_shared_until_its_file_or_its_mapping_changes(cast, tmp_path):
    path, first = tmp_path / "hero.glb", cast(character())
    assert load_character(str(path)) is first
    (tmp_path / "hero.rig.json").write_text('{"bones": {"jaw": null}}')
    mapped = load_character(path)
    assert "jaw" in first.bone_map.bones and "jaw" not in mapped.bone_map.bones

    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Armature", b"Skeleton"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Skeleton" in load_character(path).skeleton.names

    let_go = weakref.ref(mapped)  # Another test may still have the plain one in use.
    del mapped
    assert let_go() is None


def test_a_character_with_outside_files_is_read_anew(cast, tmp_path):
    builder = character()
    builder.add("images", {"uri": "skin.png"})
    loaded = []
    for picture in (b"old", b"new"):
        (tmp_path / "skin.png").write_bytes(picture)
        loaded.append(cast(builder))
        assert loaded[-1].gltf.resource("skin.png") == picture


def test_a_bad_character_is_named(tmp_path):
    (tmp_path / "hero.glb").write_text("nothing")
    with pytest.raises(KinesicError, match=r'character "hero\.glb"\. The file is not glTF'):
        load_character(tmp_path / "hero.glb")


def test_a_fast_capture_is_kept_out_of_a_big_head_in_every_frame(cast):
    rig = cast(character(head=2.5)).rig
    capture = replace(gesture("salute").clip().resample(120), goals=())
    unmoved, moved = replace(capture, rig=rig), on_rig(capture, rig)
    assert moved.frames == capture.frames
    assert arm_depths(moved, "right").max() < 0.015 < 0.025 < arm_depths(unmoved, "right").max()
