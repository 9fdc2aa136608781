import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kinesic.agents import Workspace
from kinesic.agents.tools.making import export_clip
from kinesic.motion import parse
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.clip.scenery import scenery
from kinesic.motion.clip.travel import travel
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.imported import import_clip
from kinesic.motion.rigs.character import MANNEQUIN
from kinesic.motion.rigs.retargeting import on_rig
from support import checkers
from support.characters import FINGERS, as_vrm, character
from support.clips import anatomical, goal
from support.sweeps import sweep


def clip_of(*props, goals=(), tracks=None, **fields):
    return parse(json.dumps(anatomical(2.0, goals, **tracks or {}) | {"props": props} | fields))


def prop(name="sword", shape="stick", size=(0.9,), hand="right", **fields):
    return {"name": name, "shape": shape, "size": size, "hand": hand, **fields}


REACH = [goal("right_hand", point=[-0.2, 1.2, 0.4])]
SWORD = clip_of(prop(), goals=REACH)
MUG = clip_of(prop("mug", "cup", [0.1], start=0.7, end=1.3), goals=REACH)
CRATE = clip_of(prop("crate", "box", [0.4, 0.3, 0.3], "both"), tracks={"spine__bend": 30})
THROW = clip_of(prop("ball", "ball", [0.08], end=0.4), tracks={"right_shoulder__flexion": 170})
SEAT = clip_of(supports=[{"part": "hips", "on": "seat", "start": 0.8, "end": 2}])
ALL = [SWORD, MUG, CRATE, THROW, SEAT]


def things(glb):
    nodes = parse_gltf(glb).document["nodes"]
    return {n["name"]: i for i, n in enumerate(nodes) if "kinesic" in n.get("extras", {})}


def played(glb, animation, clip, body=MANNEQUIN):
    """Return every node's places (frames, nodes, 3) and axes (.., 3, 3) in three.js, as ours."""
    shown = checkers.matrices_in_three(glb, [(animation, time) for time in clip.times])[1:]
    ours = body.bone_map
    return ours.to_ours(shown[..., :3, 3]), ours.scale * rot.to_matrix(ours.turn) @ shown[
        ..., :3, :3
    ]


def reshaped(tmp_path, kind):
    builder = character(size=0.8, seed=3, without=FINGERS if kind == "fingerless" else ())
    nodes = {node["name"]: node for node in builder.document["nodes"]}
    if kind == "centimetres":
        nodes["Armature"] |= {"scale": [100] * 3, "rotation": [0.5**0.5, 0, 0, 0.5**0.5]}
    if kind == "mirrored hand":
        nodes["rightHand"]["scale"] = [-1.2, 1.2, 1.2]
    if kind == "vrm":
        builder = as_vrm(character(), 0)
    (tmp_path / "hero.glb").write_bytes(builder.to_bytes())
    return load_character(tmp_path / "hero.glb")


@pytest.mark.parametrize("kind", [None, "centimetres", "mirrored hand", "vrm"])
@checkers.needs_three
def test_three_js_has_each_thing_where_the_clip_has_it_in_metres(tmp_path, kind):
    body = reshaped(tmp_path, kind) if kind else MANNEQUIN
    clips = [on_rig(document, body.rig) for document in ALL]
    glb = encode(clips, ".glb", character=body)
    assert [issue for issue in checkers.validate_glb(glb) if issue["severity"] == 0] == []
    nodes = things(glb)
    assert list(nodes) == ["sword", "mug", "table", "crate", "ball", "seat"]
    assert len(parse_gltf(glb).document["meshes"]) == (1 if kind else 8)
    for index, clip in enumerate(clips):
        (places, axes), pieces = played(glb, index, clip, body), scenery(clip)
        for piece in pieces:
            node = nodes[piece.name]
            np.testing.assert_allclose(places[:, node], piece.middles, atol=5e-4)
            np.testing.assert_allclose(axes[:, node], rot.to_matrix(piece.rotations), atol=1e-3)
        absent = nodes.keys() - {piece.name for piece in pieces}
        assert not axes[:, [nodes[name] for name in absent]].any()


def test_a_held_prop_rests_in_the_grip_and_has_constant_tracks():
    glb = encode(SWORD, ".glb")
    gltf, index = parse_gltf(glb), things(glb)["sword"]
    node, [animation] = gltf.item("nodes", index), gltf.document["animations"]
    assert index in gltf.item("nodes", BONE["rightHand"])["children"]
    assert (node["extras"]["shape"], node["extras"]["size"][1]) == ("stick", 0.9)
    own = [c for c in animation["channels"] if c["target"]["node"] == index]
    assert len(own) == 3
    for channel in own:
        keys = gltf.accessor(animation["samplers"][channel["sampler"]]["output"])
        np.testing.assert_allclose(keys, [node[channel["target"]["path"]]] * 2, atol=1e-6)


@checkers.needs_three
def test_spans_of_one_name_are_one_node_that_vanishes_between_them():
    clip = SWORD.clip()
    first = replace(clip.props[0], end=0.5, released=0.5)
    second = replace(clip.props[0], start=1.5, taken=1.5, side="left")
    clip = replace(clip, props=(first, second))
    glb = encode(clip, ".glb")
    [node], (places, axes) = things(glb).values(), played(glb, 0, clip)
    for piece in scenery(clip):
        there = piece.present
        np.testing.assert_allclose(places[there, node], piece.middles[there], atol=5e-4)
    assert np.abs(axes[16:45, node]).max() < 1e-4


def test_a_dagger_in_each_hand_is_two_nodes():
    both = clip_of(prop("dagger"), prop("dagger", hand="left"))
    assert list(things(encode(both, ".glb"))) == ["dagger", "dagger_2"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Hips", "Hips_2"), ("a.b/c [d]", "a_b_c_d"), ("?!", "prop"), ("épée\ud800", "épée")],
)
def test_any_name_gives_a_node_that_engines_can_address(name, expected):
    clip = SWORD.clip()
    glb = encode(replace(clip, props=(replace(clip.props[0], name=name),)), ".glb")
    assert list(things(glb)) == [expected]
    assert checkers.validate_glb(glb) == []


@checkers.needs_three
def test_in_place_moves_the_surroundings_with_the_body():
    clip = replace(MUG.clip(), supports=SEAT.clip().supports)
    clip = clip.shifted(np.linspace(0, (0.5, 0, 2), clip.frames))
    glb = encode(clip, ".glb", in_place=True)
    places, _ = played(glb, 0, clip)
    assert np.ptp(places[:, 0, 2]) < 0.1
    for piece in scenery(clip):
        shown = places[:, things(glb)[piece.name]]
        np.testing.assert_allclose(shown, piece.middles - travel(clip), atol=5e-4)


@pytest.mark.parametrize("kind", sweep(["fingerless", None], 1))
def test_a_file_with_things_is_the_same_character_and_takes_more_clips(tmp_path, kind):
    body = reshaped(tmp_path, kind) if kind else MANNEQUIN
    bare, path = tmp_path / "bare.glb", tmp_path / "armed.glb"
    bare.write_bytes(encode(replace(SWORD.clip(), props=()), ".glb", character=body))
    path.write_bytes(encode([SWORD, MUG, SEAT], ".glb", character=body))
    before, again = load_character(bare), load_character(path)
    np.testing.assert_allclose(again.rig.positions, before.rig.positions, atol=1e-6)
    read = import_clip(path, "1", own_rig=True).clip()
    wanted = on_rig(SWORD, body.rig)
    np.testing.assert_allclose(read.body.positions, wanted.body.positions, atol=0.005)

    clip = on_rig(MUG, again.rig)
    glb = encode([clip, THROW], ".glb", character=again)
    nodes, (places, axes) = things(glb), played(glb, 3, clip, again)
    assert list(nodes) == ["sword", "mug", "table", "seat", "ball"]
    np.testing.assert_allclose(places[:, nodes["mug"]], scenery(clip)[0].middles, atol=5e-4)
    assert not axes[:, [nodes["sword"], nodes["seat"]]].any()


@checkers.needs_three
def test_single_fingers_spread_and_the_thumb_arrive_on_a_character(tmp_path):
    body = reshaped(tmp_path, "centimetres")
    tracks = {"right_ring__curl": 1, "left_fingers__spread": 1, "right_thumb__opposition": 1}
    clip = on_rig(clip_of(tracks=tracks), body.rig)
    places, _ = played(encode(clip, ".glb", character=body), 0, clip, body)
    tips = [BONE[name] for name in ("rightRingDistal", "leftLittleDistal", "rightThumbDistal")]
    wanted = clip.world.positions[:, tips]
    assert np.ptp(wanted, axis=0).max(axis=1).min() > 0.005
    np.testing.assert_allclose(places[:, body.bone_map.nodes[tips]], wanted, atol=5e-4)


@pytest.mark.parametrize("extension", sweep(["bvh", "anim", "glb", "vrma"], 2))
def test_a_file_that_cannot_hold_things_says_so(kinesic, extension):
    Path("in.json").write_text(clip_of(prop(), supports=json.loads(SEAT.text())["supports"]).text())
    status, _, notes = kinesic("convert", "in.json", f"out.{extension}")
    assert status == 0
    assert ('leaves out "sword", the seat' in notes) == (extension != "glb")


def test_the_export_tool_says_so_too(tmp_path):
    assert 'leaves out "sword"' in export_clip(Workspace(tmp_path), SWORD.text(), "a.bvh").text


def test_a_performed_line_keeps_its_props_or_says_that_it_cannot(kinesic):
    Path("own").mkdir()
    gesture = {"description": "Shows a sword.", "clip": json.loads(SWORD.text())}
    Path("own/brandish.json").write_text(json.dumps(gesture))
    line = "perform", "Look at [gesture: brandish] this blade.", "--gestures", "own", "-o"
    assert kinesic(*line, "a.glb")[0] == 0
    assert list(things(Path("a.glb").read_bytes())) == ["sword"]
    assert 'leaves out "sword"' in kinesic(*line, "a.vrma")[1]
