"""FBX and Unity's clips, and what is done with an imported clip."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from kinesic.agents import Workspace
from kinesic.agents.tools.checking import score_clip
from kinesic.motion import KinesicError, load, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.files.fbx import reader as fbx_reader
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.motion.files.imported import import_clip
from kinesic.motion.files.unity.curves import parse_anim
from kinesic.motion.repair import repair
from support.skeletons import anim_text, bvh_text, dressed, fbx_text, motion, plain_bvh, worst_miss
from support.sweeps import thorough


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@cache
def two_animations():
    return write_glb(
        [replace(motion(), name="Rig|Reach"), replace(motion(), name="slow", duration=2)]
    )


def test_fbx_with_pre_rotations(tmp_path):
    text = fbx_text(*dressed(size=100, rest="A", roll=True))
    document = load(write(tmp_path / "hé.FBX", text))
    assert (document.format, document.clip().name) == ("fbx", "hé")
    assert worst_miss(document.clip()) < 1e-3


def test_a_file_that_is_no_fbx_gets_a_message(tmp_path):
    with pytest.raises(KinesicError, match="cannot be read as FBX"):
        load(write(tmp_path / "a.fbx", b"Kaydara FBX Binary  \0\x1a\0" + b"\xff" * 99))


def test_fbx_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(fbx_reader, "find_spec", lambda _: None)
    with pytest.raises(KinesicError, match=r'install "\.\[fbx\]"'):
        load(tmp_path / "a.fbx")


@pytest.mark.parametrize("euler", [False, True])
def test_unity_curves_on_world_aligned_bones(tmp_path, euler):
    text = anim_text(*dressed("vrm"), euler=euler).replace("\n", "\r\n")
    document = load(write(tmp_path / "a.anim", text))
    assert (document.format, document.clip().name) == ("anim", "reach")
    assert worst_miss(document.clip()) < 1e-4


def test_unity_curves_on_other_axes_need_their_skeleton(tmp_path):
    path = write(tmp_path / "a.anim", anim_text(*dressed("unreal", roll=True)))
    with pytest.raises(KinesicError, match="--skeleton"):
        load(path)
    skeleton = write(tmp_path / "hero.fbx", fbx_text(*dressed("unreal", roll=True, size=100)))
    assert worst_miss(load(path, skeleton=skeleton).clip()) < 1e-4
    with pytest.raises(KinesicError, match="none of the bones"):
        load(
            path,
            skeleton=write(
                tmp_path / "other.bvh", bvh_text(*dressed("asf")).replace("head", "skull")
            ),
        )


def test_unity_slopes_steps_and_folded_paths():
    def key(time, value, slope):
        vectors = {"value": f"{value}, y: {value}", "inSlope": slope, "outSlope": slope}
        return f"      - time: {time}\n" + "".join(
            f"        {k}: {{x: {v}, z: 0}}\n" for k, v in vectors.items()
        )

    keys = key(0, 0, "2, y: Infinity") + key(1, 1, "0, y: Infinity")
    path = '    path: "a/Left\n      \\xC4rm"\n'
    text = f"AnimationClip:\n  m_PositionCurves:\n  - curve:\n{keys}{path}  m_SampleRate: 60\n"
    (curve,) = parse_anim(text).curves
    assert curve.path == "a/Left Ärm"
    assert curve.sample(np.array([0.5, 1])).tolist() == [[0.75, 0, 0], [1, 1, 0]]


def test_a_muscle_clip_is_named_as_one():
    text = "AnimationClip:\n  m_FloatCurves:\n  - curve:\n    attribute: Left Arm Down-Up\n"
    with pytest.raises(KinesicError, match=r"muscle.*Generic"):
        parse_anim(text)


def test_an_animation_is_chosen_by_name_or_number(tmp_path):
    path = write(tmp_path / "a#1.glb", two_animations())
    assert 'first of 2 animations: "Rig|Reach", "slow"' in load(path).problems[0].message
    assert load(path, animation="reach").clip().duration == 1
    assert load(f"{path}#SLOW").clip().duration == load(path, animation="2").clip().duration == 2
    with pytest.raises(KinesicError, match='Did you mean "slow"'):
        load(path, animation="slo")


def test_a_clip_can_keep_its_own_skeleton_and_size(tmp_path):
    clip = import_clip(write(tmp_path / "a.bvh", bvh_text(*dressed(size=90))), own_rig=True).clip()
    assert np.abs(clip.world.positions - 0.9 * motion().world.positions).max() < 1e-3


def test_repair_touches_only_the_faulty_joint(tmp_path):
    skeleton, take = dressed(size=100)
    elbow = BONE["rightLowerArm"]
    backward = {**take.rotations, elbow: rot.about(np.array([0, -1.0, 0]), np.full(31, 1.5))}
    broken = load(write(tmp_path / "a.bvh", bvh_text(skeleton, replace(take, rotations=backward))))
    mended = repair(broken)
    assert not score(broken).plausible and mended.score.plausible
    moved = rot.angle_between(broken.clip().rotations, mended.document.clip().rotations).max(axis=0)
    assert np.flatnonzero(moved > 1e-6).tolist() == [elbow]


def test_tools_keep_an_imported_clip_whole_and_can_change_it(tmp_path):
    write(tmp_path / "a.glb", two_animations())
    result = score_clip(Workspace(tmp_path), "a.glb#reach", expect="left_hand above head")
    assert (result.format, result.plausible, result.intent_met) == ("glb", True, True)
    assert worst_miss(Workspace(tmp_path).document(result.clip_id).clip()) < 1e-5
    still = {"tracks": [{"channel": "left_shoulder.flexion", "keys": []}]}
    changed = score_clip(Workspace(tmp_path), result.clip_id, None, still, "left_hand above head")
    assert (changed.format, changed.intent_met) == ("anatomical", False)


def test_every_command_takes_an_imported_clip(kinesic, tmp_path):
    write(tmp_path / "a.bvh", plain_bvh())
    for command in ("validate", "score", "describe", "repair"):
        status, out, _ = kinesic(command, "a.bvh", "--json")
        assert (status, json.loads(out)["format"], "error" in json.loads(out)) == (0, "bvh", False)
    assert (
        kinesic("preview", "a.bvh", "--columns", 2)[0] == 0
        and (tmp_path / "a.preview.png").is_file()
    )
    for name, miss in (("b.glb", 1e-5), ("b.json", 0.02)):
        assert kinesic("convert", "a.bvh", name)[0] == 0
        assert worst_miss(load(tmp_path / name).clip()) < miss
    write(tmp_path / "c.glb", two_animations())
    assert (
        json.loads(kinesic("describe", "c.glb", "--animation", "slow", "--json")[1])["duration"]
        == 2
    )


@thorough
def test_a_clip_of_a_few_unity_bones_is_read_on_its_character(tmp_path):
    skeleton, take = dressed("unreal", roll=True)
    elbow = BONE["leftLowerArm"]
    few = replace(take, rotations={elbow: take.rotations[elbow]}, translations={})
    path = write(tmp_path / "a.anim", anim_text(skeleton, few, euler=True))
    hero = write(tmp_path / "hero.fbx", fbx_text(*dressed("unreal", roll=True, size=100)))
    with pytest.raises(KinesicError, match="--skeleton"):
        load(path)
    turned = load(path, skeleton=hero).clip().rotations[:, elbow]
    assert rot.angle_between(turned, motion().rotations[:, elbow]).max() < 1e-4
