"""Tails, capes and ears follow the body."""

from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import KinesicError
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, LEFT, UP, length
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.body.collision import nearest_points
from kinesic.motion.clip import Clip
from kinesic.motion.files.bvh.reader import parse_bvh
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.reader import gltf_source
from kinesic.motion.retarget import load_character
from kinesic.motion.rigs.retargeting import on_rig
from kinesic.viewer.pose import on_body, poses
from support import checkers
from support.characters import as_vrm, character, gesture
from support.sweeps import sweep, thorough
from support.swinging import PARTS, with_parts


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    def open_builder(builder):
        path = tmp_path_factory.mktemp("swing") / "hero.glb"
        path.write_bytes(builder.to_bytes())
        return load_character(path)

    return open_builder


@pytest.fixture(scope="module")
def hero(opened):
    return opened(with_parts(*PARTS))


@pytest.fixture(scope="module")
def walk(hero):
    return on_rig(gesture("walk"), hero.rig)


def moving(hero, seconds, turn=lambda t: 0 * t, way=lambda t: 0 * t, axis=UP, fps=30, loop=False):
    """Return a T-pose that turns about an axis, and goes forward."""
    times = np.linspace(0, seconds, round(seconds * fps) + 1)
    rotations = rot.identity(len(times), len(BONES))
    rotations[:, 0] = rot.about(axis, turn(times))
    root = hero.rig.positions[0] + np.outer(way(times), FORWARD)
    return Clip("moving", seconds, rotations, root, loop=loop, rig=hero.rig)


def chain(hero, name):
    return [node for node, own in enumerate(hero.skeleton.names) if own.rstrip("123456") == name]


def places(hero, clip, name):
    return hero.skeleton.play(hero.take(clip), chain(hero, name)).positions


def bends(take, nodes):
    return np.degrees([rot.to_rotvec(take.rotations[node]) for node in nodes[:-1]])


def test_nothing_moves_at_rest(hero):
    take = hero.take(moving(hero, 0.5))
    for name in PARTS:
        assert np.abs(bends(take, chain(hero, name))).max() < 0.01


def test_a_turn_reaches_the_tip_last_and_dies_down(hero):
    steps = np.diff(places(hero, moving(hero, 2.5, lambda t: np.minimum(2 * t, 1)), "tail"), axis=1)
    headings = np.arctan2(-steps[..., 0], -steps[..., 2])
    assert (np.diff([0.5, *headings[7]]) < 0).all()
    assert headings[:, -1].max() > 1.02
    assert headings[-1] == pytest.approx(1, abs=0.01)


def test_a_cape_hangs_and_ears_droop_when_the_body_leans(hero):
    leaning = moving(hero, 0.1, lambda t: 0 * t - 0.6, axis=LEFT)
    hem, ear = (np.diff(places(hero, leaning, n)[-1, -2:], axis=0)[0] for n in ("cape", "leftEar"))
    assert abs(hem[2] / hem[1]) < 0.15
    assert np.arctan2(-ear[2], ear[1]) > 0.8


def test_a_cape_stays_behind_the_legs(hero, walk):
    cape, legs = places(hero, walk, "cape"), walk.world.positions
    for side in ("left", "right"):
        calf = legs[:, [BONE[side + "LowerLeg"], BONE[side + "Foot"]]] * (0, 1, 1)
        on_cape, on_calf = nearest_points(cape[:, -2:] * (0, 1, 1), calf)
        assert length(on_cape - on_calf).min() > 0.045
        assert (on_cape[:, 2] < on_calf[:, 2]).all()


@thorough
def test_what_is_lain_on_keeps_to_the_floor_and_does_not_thrash(hero):
    take = hero.take(on_rig(gesture("lie down"), hero.rig))
    for name in ("tail", "cape"):
        path = hero.skeleton.play(take, chain(hero, name)).positions
        assert path[..., 1].min() > min(path[:, 0, 1].min(), 0) - 0.04
        assert length(np.diff(path[-15:], 2, axis=0)).max() < 0.005


def test_the_swing_is_the_same_at_any_frame_rate(hero):
    slow, quick = (
        places(hero, moving(hero, 1, lambda t: np.sin(4 * t), lambda t: t**2, fps=fps), "tail")
        for fps in (24, 96)
    )
    assert length(slow - quick[::4]).max() < 0.01


@pytest.mark.parametrize("circling", sweep([1.5, 0], 1))
def test_a_loop_swings_as_it_would_after_many_laps(hero, circling):
    def laps(count, loop):
        return moving(hero, count, lambda t: 0.4 * np.sin(2 * np.pi * t) + circling * t, loop=loop)

    once, often = (
        bends(hero.take(c), chain(hero, "tail")) for c in (laps(1, True), laps(4, False))
    )
    assert np.abs(once[:, 0] - once[:, -1]).max() < 1e-6
    assert np.abs(once - often[:, 60:91]).max() < 0.3
    assert np.ptp(once, axis=1).max() > 10


def test_every_file_has_the_swing_in_place_and_at_any_rate(hero, walk):
    walk, cape = hero.swung(walk), chain(hero, "cape")
    expected = bends(hero.take(walk), cape)
    plain = on_rig(gesture("walk"), hero.rig)
    glb = encode(plain, ".glb", character=hero, in_place=True)
    assert np.abs(bends(gltf_source(parse_gltf(glb)).take(0), cape) - expected).max() < 0.01
    bvh = parse_bvh(encode(plain, ".bvh", character=hero, in_place=True, fps=2 * walk.fps).decode())
    nodes = [bvh.skeleton.names.index(f"cape{number}") for number in range(1, 7)]
    assert np.abs(bends(bvh.take(0), nodes)[:, ::2] - expected).max() < 0.1
    assert "upperChest/cape1/cape2\n" in encode(walk, ".anim", character=hero).decode()
    assert not [fault for fault in checkers.validate_glb(glb) if fault["severity"] == 0]


def test_a_preview_shows_the_swing_of_its_moment(hero, walk):
    clip, _ = on_body(walk, hero)
    (shown,) = poses(clip, walk.times[40:41], hero)
    tip = places(hero, clip, "tail")[40, -1]
    assert length(shown.body.vertices + shown.hips - tip).min() < 0.036


def test_the_axes_and_units_of_a_file_change_nothing(hero, opened):
    builder = with_parts(*PARTS)
    top = next(node for node in builder.document["nodes"] if node.get("name") == "Armature")
    top |= {"rotation": rot.about(LEFT, np.pi / 2).tolist(), "scale": [100] * 3}
    other = opened(builder)
    clip = moving(hero, 0.5, lambda t: 3 * t**2, lambda t: t**2)
    theirs = other.bone_map.to_ours(places(other, replace(clip, rig=other.rig), "tail"))
    assert length(theirs - hero.bone_map.to_ours(places(hero, clip, "tail"))).max() < 1e-3


def test_swinging_parts_are_no_flesh(hero, opened):
    assert hero.rig.build.stretch == pytest.approx(opened(character()).rig.build.stretch, abs=0.02)


def test_what_is_unmarked_or_sprung_or_carries_a_limb_does_not_swing(opened):
    assert opened(with_parts("tail", marked=False)).chains is None
    builder = as_vrm(with_parts("tail"), 1)
    nodes = builder.document["nodes"]
    tail = [{"node": index} for index, node in enumerate(nodes) if "extras" in node]
    builder.document["extensions"]["VRMC_springBone"] = {"springs": [{"joints": tail}]}
    nodes[BONE["spine"]]["extras"] = {"kinesic": {"swings": "tail"}}
    nodes[BONE["head"]]["extras"] = {"kinesic": {"swings": ["hair"]}}
    assert opened(builder).chains is None


def test_too_many_marks_are_refused(opened):
    builder = character()
    builder.document["nodes"] += [{"extras": {"kinesic": {"swings": "hair"}}}] * 501
    with pytest.raises(KinesicError, match="over 500 bones as swinging"):
        opened(builder)
