"""The examples on the pages about files and characters run, and their limits are the code's."""

import json
import re
import subprocess
import webbrowser
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kinesic.agents.voices import audio, decoding, openai_speech, times_file
from kinesic.agents.voices.base import MOST_TIMES
from kinesic.motion import disk, json_text, load, save
from kinesic.motion.body.bones import BONE
from kinesic.motion.files import source
from kinesic.motion.files.bvh import reader as bvh_reader
from kinesic.motion.files.fbx import reader as fbx_reader
from kinesic.motion.files.gltf import container as gltf_container
from kinesic.motion.files.gltf import document as gltf_reader
from kinesic.motion.files.gltf import reader as gltf_takes
from kinesic.motion.files.gltf import surface
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.files.unity import curves as anim_curves
from kinesic.motion.files.unity import reader as anim_reader
from kinesic.motion.formats import validation
from kinesic.motion.rigs import limits, overrides
from kinesic.motion.rigs.faces import corrections
from kinesic.motion.rigs.faces.controls import MAX_MORPHS
from kinesic.schemas import inlined_schema
from support import checkers
from support.characters import as_vrm, character
from support.docs import blocks, commands, text_of
from support.faces import head
from support.motion_files import brief, brief_clip
from support.skeletons import anim_text, bvh_text, fbx_text


@pytest.fixture
def follow(kinesic, monkeypatch):
    """Return what runs a page's commands and Python, among the files that the pages assume."""
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    Path("clips").mkdir()
    writers = {"walk.bvh": bvh_text, "clips/a.bvh": bvh_text, "hero.fbx": fbx_text}
    for name, writer in writers.items():
        Path(name).write_text(brief(writer, size=100), "utf-8")
    Path("run.anim").write_text(brief(anim_text), "utf-8")
    Path("hero.vrm").write_bytes(as_vrm(character(), 1).to_bytes())
    save(replace(brief_clip(), name="Run"), "hero.glb")

    def follow(page):
        assert commands(page)
        for program, *arguments in commands(page):
            assert (program, kinesic(*arguments)[0]) == ("kinesic", 0), arguments
        for code in blocks(page, "python"):
            exec(code, {})

    return follow


def test_importing(follow):
    follow("importing")
    assert load("run.glb").clip().frames == 3 and Path("clips-dataset/dataset.json").is_file()

    builder = character(size=100)
    builder.document["nodes"][BONE["leftHand"]]["name"] = "Bone.017"
    Path("hero.glb").write_bytes(builder.to_bytes())
    Path("hero.rig.json").write_text(blocks("importing", "json")[0], "utf-8")
    bone_map = read_rigged("hero.glb").bone_map
    assert (bone_map.bones["leftHand"], bone_map.bones.get("jaw")) == (BONE["leftHand"], None)


def test_characters(follow):
    follow("characters")
    assert load("hero-wave.glb", animation="2").clip().fps == pytest.approx(24)


def test_faces(follow):
    follow("faces")
    assert load("line.glb").clip().poses.curves["jawOpen"].max() > 0.1

    Path("hero.glb").write_bytes(head(["Key 1", "Lid.L", "Lid.R", "Key 4"]).to_bytes())
    Path("hero.rig.json").write_text(blocks("faces", "json")[0], "utf-8")
    assert read_rigged("hero.glb").face.table["viseme_aa"] == {"Key 1": 0.6}


# What a web page has before the examples begin, with files read from the disk.
BEFORE = """
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { VRMCore, VRMHumanoidLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, createVRMAnimationClip } from "@pixiv/three-vrm-animation";

GLTFLoader.prototype.loadAsync = function (name) {
  return this.parseAsync(new Uint8Array(readFileSync(`${process.argv[1]}/${name}`)).buffer, "");
};
const loader = new GLTFLoader().register((parser) => new VRMHumanoidLoaderPlugin(parser));
const avatar = await loader.loadAsync("hero.vrm");
const humanoid = avatar.userData.vrmHumanoid;
avatar.scene.add(humanoid.normalizedHumanBonesRoot);
const vrm = new VRMCore({ scene: avatar.scene, humanoid, meta: { metaVersion: "1" } });
const seconds = 1;
"""
SHOW = """
const hand = mixer.getRoot().getObjectByName("rightHand");
console.log(JSON.stringify(hand.getWorldPosition(new THREE.Vector3()).toArray()));
"""


def test_engines(follow, tmp_path):
    follow("engines")
    node = checkers.require("three", "@pixiv/three-vrm", "@pixiv/three-vrm-animation")
    script = BEFORE + "".join(f"{{{code}{SHOW}}}" for code in blocks("engines", "js"))
    command = [node, "--input-type=module", "-e", script, tmp_path]
    done = subprocess.run(command, cwd=checkers.FOLDER, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    for line, name in zip(done.stdout.splitlines(), ("walk.json", "wave.json"), strict=True):
        clip = load(name).clip()
        hand = [np.interp(1, clip.times, x) for x in clip.world.positions[:, BONE["rightHand"]].T]
        assert json.loads(line) == pytest.approx(hand, abs=0.02)


def schema_bound(formats, path):
    """Return the value at a path such as "tracks.maxItems", on which the formats must agree."""
    found = set()
    for name in formats.split():
        value = inlined_schema(name)
        for key in path.split("."):
            value = value.get("properties", {}).get(key) or value[key]
        found.add(value)
    return found.pop() if len(found) == 1 else found


def limits_by_row(text):
    for cell in re.findall(r"(?m)^\|.*\| (.*\d.*) \|$", text):
        yield [*map(int, re.findall(r"\d+", cell.replace(",", "")))]


def test_the_limits_on_sound_are_the_codes():
    mib, rates = 2**20, (decoding._LOWEST_RATE / 1000, decoding._HIGHEST_RATE / 1000)
    rows = re.findall(r"(?m)^\| a (?:recording|voice server|speech engine).*", text_of("limits"))
    assert list(limits_by_row("\n".join(rows))) == [
        [decoding.MAX_BYTES / mib, audio.LONGEST_AUDIO, *rates, decoding._MOST_CHANNELS],
        [openai_speech._MOST_BYTES / mib],
        [MOST_TIMES, audio.LONGEST_AUDIO, times_file.MAX_BYTES / mib],
    ]


def test_the_limits_are_the_codes():
    full, compressed, mib = "full full-deg", "compressed compressed-deg", 2**20
    expected = [
        [disk.MAX_TEXT_BYTES / mib],
        [json_text.MAX_VALUES, json_text.MAX_DEPTH, json_text.MAX_FIELDS],
        [json_text.MAX_OBJECTS],
        [validation.MAX_PROBLEMS],
        [schema_bound("anatomical", "duration.maximum")],
        [
            schema_bound("anatomical", f"{path}.maxItems")
            for path in ("tracks", "tracks.items.keys", "goals", "supports", "props")
        ],
        [
            schema_bound(f"{full} {compressed}", "keyframes.maxItems"),
            schema_bound(full, "keyframes.items.curve.maxItems"),
        ],
        [schema_bound("tokens tokens-deg", "Hips.maxItems")],
        [schema_bound("anatomical", "tracks.items.keys.items.items.maximum")],
        [limits.MAX_NODES, limits.MAX_DEPTH],
        [limits.MAX_SWINGING],
        [MAX_MORPHS],
        [source.MAX_ANIMATIONS],
        [limits.MAX_SECONDS, limits.MAX_FRAMES],
        [limits.MAX_POSES],
        [limits.MAX_FPS],
        [limits.LARGEST],
        [overrides.MAX_BYTES / mib, corrections._STRONGEST],
        [bvh_reader.MAX_BYTES / mib, bvh_reader.MAX_HIERARCHY_BYTES / mib, bvh_reader.MAX_CHANNELS],
        [anim_reader.MAX_BYTES / mib, anim_curves.MAX_CURVES],
        [fbx_reader.MAX_BYTES / mib],
        [fbx_reader.MAX_SECONDS, fbx_reader.MAX_MEMORY / 2**30],
        [gltf_reader.MAX_BYTES / mib],
        [gltf_container.MAX_VALUES, gltf_container.MAX_NESTING],
        [limits.MAX_FRAMES, gltf_takes.MAX_KEYS],
        [gltf_reader.MAX_UNSTORED],
        [surface.MAX_VERTICES, surface.MAX_CORNERS / 3, surface.MAX_PRIMITIVES],
    ]
    assert list(limits_by_row(text_of("limits").partition("## Lines")[0])) == expected
    assert schema_bound(compressed, "keyframes.items.time.maxItems") == expected[6][1]
