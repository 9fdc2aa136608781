"""A client that has only a file, its `rig` and the frames poses it as a GLB export does."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinesic.agents.npc import Actor
from kinesic.mcp_server.scenes.puppet import Puppet
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONES, PARENTS
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.motion.rigs.character import MANNEQUIN
from kinesic.motion.rigs.retargeting import on_rig
from kinesic.motion.rigs.skeleton import Take
from support.characters import FINGERS, as_vrm, character
from support.data import DATA, needs_data
from support.faces import avatar, head
from support.loose_rigs import Rigging
from support.wire_client import in_the_scene, split


@pytest.fixture(scope="module")
def clip():
    line = "[gesture: turn around] Maybe [gesture: wave] so."
    return Actor(mood="happy", place=(2, 0, -1), facing=40).perform_line(line).clip.resample(6)


def posed(file, rig, channels):
    """Return a `Take` of a file's nodes, by the page's words."""
    hips, rotations, curves = split(channels, len(BONES))
    bones = list(zip(BONES, PARENTS, strict=True))
    places, turns = in_the_scene(bones, rig["offsets"], hips, rotations)
    playing = {entry["node"]: entry for entry in rig["nodes"]}
    resting = {entry["node"]: entry for entry in rig["pose"]}
    turn, frames = Rotation.from_quat(rig["turn"]), len(channels)
    world = {-1: (np.array(rig["shift"]), turn, turn.as_matrix() * rig["scale"])}
    local_turns, local_places = {}, {}
    for node in file.order:
        origin, above, axes = world[file.parents[node]]
        rest, entry = resting.get(node, {}), playing.get(node, {})
        step = np.array(rest.get("translation", file.translations[node]))
        own = Rotation.from_quat(rest.get("rotation", file.rotations[node]))
        whole = above * own
        if entry:
            whole = turns[entry["bone"]] * Rotation.from_quat(entry["rest"])
            signs = [*entry.get("mirror", (1, 1, 1)), 1]
            own = Rotation.from_quat((above.inv() * whole).as_quat() * signs)
        if "offset" in entry:
            place = places[entry["bone"]] + turns[entry["bone"]].apply(entry["offset"])
            step = (np.linalg.inv(axes) @ (place - origin)[..., None])[..., 0]
        local_turns[node] = np.broadcast_to(own.as_quat(), (frames, 4))
        local_places[node] = np.broadcast_to(step, (frames, 3))
        place = origin + (axes @ step[..., None])[..., 0]
        world[node] = place, whole, axes @ (own.as_matrix() * file.scales[node])
    weights = {}
    for targets, level in zip(rig["face"], curves.T, strict=True):
        for morph in (morph for each in targets for morph in each.get("morphs", [each])):
            key = morph["node"], morph["morph"], morph["morph_name"]
            weights[key] = np.minimum(weights.get(key, 0) + morph["weight"] * level, 1)
    return Take("", 1.0, frames, local_turns, local_places, weights=weights)


def assert_plays_as_exported(body, clip):
    puppet, clip = Puppet(body), on_rig(clip, body.rig)
    rig = json.loads(json.dumps(puppet.rig))
    played = posed(body.gltf.skeleton, rig, puppet.channels(clip))
    exported, nodes = body.take(clip), body.bone_map.body
    ours, theirs = (body.skeleton.play(take, nodes) for take in (played, exported))
    assert np.abs(ours.positions - theirs.positions).max() * body.bone_map.scale < 0.006
    assert np.degrees(rot.angle_between(ours.rotations, theirs.rotations).max()) < 0.5
    assert played.weights.keys() == exported.weights.keys()
    for morph, weights in exported.weights.items():
        assert np.abs(played.weights[morph] - weights).max() < 0.02


def under(builder, **transform):
    builder.document["nodes"][-1] |= transform
    return builder.to_bytes()


SPARSE = "upperChest", "neck", "leftShoulder", "rightShoulder", *FINGERS
LOOKS = [f"eyeLook{way}{side}" for way in ("In", "Out", "Up", "Down") for side in ("Left", "Right")]
FILES = {
    "bound in A": lambda: character(bound_in_a=True, seed=2).to_bytes(),
    "few bones": lambda: character(without=SPARSE, seed=1).to_bytes(),
    "cm, Z up": lambda: under(
        character(size=100, seed=3), scale=[0.01] * 3, rotation=[0.5**0.5, 0, 0, 0.5**0.5]
    ),
    "mirrored": lambda: under(character(seed=5), scale=[1, 1, -1]),
    "VRM 0": lambda: as_vrm(character(), 0).to_bytes(),
    "loose limbs, a twist bone and a follower": lambda: (
        Rigging()
        .hang("root", "leftFoot", "leftShoulder")
        .cut("leftTwist", "twist_{}", "leftLowerArm", 0.6)
        .add("leftPad", "DEF-pad_{}", "root", (0.3, 1.45, 0.02), weights_of="leftUpperArm")
        .glb()
    ),
    "saved in a pose": lambda: Rigging().glb(
        turns={"leftUpperLeg": [-1.2, 0, 0], "spine": [0.6, 0.3, 0]}, moves={"hips": [0, -0.3, 0]}
    ),
    "a jaw bone": lambda: head(["eyeBlinkLeft", "eyeBlinkRight"], without=()).to_bytes(),
    "eyes by shapes, on two meshes": lambda: head(
        ["jawOpen", *LOOKS], ["jawOpen"], without=("jaw", "leftEye", "rightEye")
    ).to_bytes(),
    "expressions": lambda: avatar(
        {"aa": {"isBinary": True}, "blink": {}, "happy": {"overrideBlink": "block"}}
    ).to_bytes(),
}


@pytest.mark.parametrize("kind", FILES)
def test_any_way_of_rigging(kind, clip, tmp_path):
    (path := tmp_path / "hero.glb").write_bytes(FILES[kind]())
    assert_plays_as_exported(load_character(path), clip)


@needs_data
@pytest.mark.parametrize("name", ["rigs/rigify_loose.glb", "faces/cool_loops.vrm"])
def test_real_characters(name, clip):
    assert_plays_as_exported(load_character(DATA / name), clip)


@pytest.mark.parametrize("kind", ["eyes by shapes, on two meshes", "expressions"])
def test_frames_are_the_same_from_a_piece_with_its_margin(kind, tmp_path):
    (path := tmp_path / "hero.glb").write_bytes(FILES[kind]())
    puppet = Puppet(load_character(path))
    clip = Actor(mood="happy").perform_line("Oh, you are too good to me, both of you.").clip
    first, stop = 30 - puppet.margin, 45 + puppet.margin
    piece = puppet.channels(clip.cut(first / 30, stop / 30))[puppet.margin :][:15]
    assert np.abs(piece - puppet.channels(clip)[30:45]).max() <= 1


def test_the_mannequins_rig_names_the_nodes_and_morphs_of_its_file():
    rig, file = Puppet(MANNEQUIN).rig, parse_gltf(write_glb([])).document
    morphs = [morph for targets in rig["face"] for morph in targets]
    assert len(morphs) > 20
    for entry in [*rig["nodes"], *morphs]:
        assert file["nodes"][entry["node"]]["name"] == entry["name"]
    for morph in morphs:
        names = file["meshes"][file["nodes"][morph["node"]]["mesh"]]["extras"]["targetNames"]
        assert names[morph["morph"]] == morph["morph_name"]
