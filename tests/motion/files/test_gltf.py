import json
import struct
from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.body.kinematics import forward_kinematics
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.clip import Clip, frame_times
from kinesic.motion.errors import KinesicError
from kinesic.motion.files.gltf import bodies
from kinesic.motion.files.gltf.builder import GlbBuilder
from kinesic.motion.files.gltf.writer import Track, add_animation, write_glb
from kinesic.motion.mannequin import mannequin
from support import checkers


def moving(seed, duration=2.0):
    """Every bone swings widely, the hips travel, and quaternions change sign at random."""
    random = np.random.default_rng(seed)
    times = frame_times(duration)[:, None, None]
    size, rate, phase = random.uniform(-1, 1, (3, len(BONES), 3))
    rotations = rot.from_rotvec(2 * size * np.sin(4 * rate * times + 3 * phase))
    rotations *= random.choice([-1, 1], (*rotations.shape[:2], 1))
    root = STANDARD_RIG.positions[0] + random.uniform(-2, 2, 3) * np.sin(times[:, 0])
    return Clip(f"moving {seed}", duration, rotations, root)


def still(name="still", duration=1.0, frames=31):
    root = np.tile(STANDARD_RIG.positions[0], (frames, 1))
    return Clip(name, duration, rot.identity(frames, len(BONES)), root)


def unpack(glb):
    assert struct.unpack_from("<4sII", glb) == (b"glTF", 2, len(glb))
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    return json.loads(glb[20:end]), glb[end + 8 :]


def keys(glb):
    """The first animation's values by (node name, path)."""
    document, binary = unpack(glb)
    animation, found = document["animations"][0], {}
    for channel in animation["channels"]:
        accessor = document["accessors"][animation["samplers"][channel["sampler"]]["output"]]
        view = document["bufferViews"][accessor["bufferView"]]
        values = np.frombuffer(binary, "<f4", view["byteLength"] // 4, view["byteOffset"])
        node, path = channel["target"]["node"], channel["target"]["path"]
        found[document["nodes"][node]["name"], path] = values.reshape(accessor["count"], -1)
    return found


@pytest.mark.parametrize(
    "clips",
    [[], [still()], [moving(1), moving(2, 0.03), still('波 "\\\n\0\ud800'), still("")]],
    ids=["no clip", "still", "several"],
)
def test_the_khronos_validator_finds_no_error_or_warning(clips):
    assert checkers.validate_glb(write_glb(clips)) == []


def test_the_validator_does_find_a_broken_file():
    document, binary = unpack(write_glb([]))
    document["nodes"][0]["rotation"] = [1, 1, 1, 1]
    problems = checkers.validate_glb(GlbBuilder(document, binary).to_bytes())
    assert "ROTATION_NON_UNIT" in [problem["code"] for problem in problems]


def test_three_js_puts_every_bone_within_a_millimetre_on_and_between_frames():
    clips = [moving(seed) for seed in range(4)]
    times = np.concatenate([clips[0].times[::6], np.random.default_rng(9).uniform(0, 2, 10)])
    moments = [(index, time) for index in range(len(clips)) for time in times]
    played = checkers.play_in_three(write_glb(clips), moments)
    theirs = np.array([[shown["bones"][bone] for bone in BONES] for shown in played])
    ours = [forward_kinematics(clip.rig, *clip.sample(times)).positions for clip in clips]
    assert np.linalg.norm(theirs - np.concatenate(ours), axis=-1).max() < 1e-3


def test_three_js_skins_every_vertex_as_we_do():
    clip, mesh, frame = moving(5), mannequin(), 17
    [shown] = checkers.play_in_three(write_glb([clip]), [(0, clip.times[frame])], vertices=True)
    vertex_at = {tuple(p): i for i, p in enumerate(mesh.positions.astype(np.float32).tolist())}
    vertices = [vertex_at[tuple(point)] for point in shown["rest"]]
    ours, _ = mesh.deform(clip.world.positions[frame], clip.world.rotations[frame])
    assert len(set(vertices)) == len(ours)
    assert np.linalg.norm(ours[vertices] - shown["posed"], axis=-1).max() < 1e-4


def test_a_still_clip_keeps_its_name_and_length_in_three_js():
    [shown] = checkers.play_in_three(write_glb([still("wait", 2.5)]), [(0, 1.0)])
    assert (shown["name"], shown["duration"]) == ("wait", 2.5)


def test_the_same_clips_give_the_same_bytes():
    first = write_glb([moving(1)])
    mannequin.cache_clear()
    bodies._embodied_mannequin.cache_clear()
    assert write_glb([moving(1)]) == first


def test_the_skin_has_every_bone_by_name():
    document, _ = unpack(write_glb([]))
    names = [document["nodes"][node]["name"] for node in document["skins"][0]["joints"]]
    assert names == list(BONES)


def test_quaternions_never_change_sign_between_keys():
    for (_, path), values in keys(write_glb([moving(3)])).items():
        assert path != "rotation" or (np.sum(values[1:] * values[:-1], axis=1) > 0).all()


def test_only_tracks_that_move_keep_every_frame():
    clip = still()
    rotations = clip.rotations.copy()
    rotations[:, BONE["head"]] = rot.about(np.array([1.0, 0, 0]), 0.01 * clip.times)
    counts = {k: len(v) for k, v in keys(write_glb([replace(clip, rotations=rotations)])).items()}
    assert counts.pop(("head", "rotation")) == clip.frames
    assert counts.pop(("face", "weights")) == 2 * len(mannequin().shapes)
    assert list(counts.values()) == [2] * len(BONES)


def test_clips_of_one_name_can_be_told_apart():
    document, _ = unpack(write_glb([still("wave"), still("wave"), still("wave"), still("")]))
    assert [a["name"] for a in document["animations"]] == ["wave", "wave 2", "wave 3", "clip"]


def test_a_clip_from_a_smaller_rig_stands_on_the_floor():
    clip = still()
    small = replace(clip, rig=Rig(STANDARD_RIG.positions / 2), root=clip.root / 2)
    np.testing.assert_allclose(keys(write_glb([small]))["hips", "translation"], clip.root[:2])


@pytest.mark.parametrize(
    "clip",
    [
        replace(still(), root=np.full((31, 3), np.nan)),
        replace(still(), root=np.full((31, 3), 1e300)),
        still(duration=1e-300),
        still(duration=1e300),
    ],
)
def test_numbers_that_gltf_cannot_hold_are_refused(clip):
    with pytest.raises(KinesicError, match="still"):
        write_glb([clip])


def test_appending_to_a_file_leaves_what_it_held_untouched():
    before, binary = unpack(write_glb([moving(1)]))
    builder = GlbBuilder(before, binary)
    add_animation(builder, "hop", np.array([0.0, 1.0]), [Track(0, "translation", np.eye(3)[:2])])
    after, longer = unpack(builder.to_bytes())
    assert longer.startswith(binary)
    assert (len(before["animations"]), len(after["animations"])) == (1, 2)
    for kind in ("accessors", "bufferViews", "animations", "nodes", "meshes"):
        assert after[kind][: len(before[kind])] == before[kind]
    assert checkers.validate_glb(builder.to_bytes()) == []


@pytest.mark.parametrize(("required", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_a_missing_checker_skips_unless_checkers_are_required(monkeypatch, required, outcome):
    monkeypatch.setenv("KINESIC_REQUIRE_CHECKERS", required)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="npm install") as stop:
        checkers.require("absent")
    assert stop.type is outcome.Exception
