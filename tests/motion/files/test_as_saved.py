"""Files as people save them give what clean ones give, in any locale."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from kinesic.motion import load
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.rigs.bone_map import map_bones
from kinesic.motion.rigs.character import MANNEQUIN
from support.motion_files import as_text, brief, brief_clip, stick_figure
from support.skeletons import anim_text, bvh_text, fbx_text, worst_miss
from support.sweeps import thorough

TEXTS = {
    ".bvh": partial(brief, bvh_text, size=100),
    ".anim": partial(brief, anim_text, "vrm"),
    ".gltf": lambda: as_text(stick_figure()),
    ".fbx": partial(brief, fbx_text, size=100),
}
WAYS = {
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 and CR": lambda text: text.replace("\n", "\r").encode("utf-16"),
    "capitals": lambda text: re.sub(r"(m:|left|right)\w+", lambda m: m[0].upper(), text).encode(),
    "quotes": lambda text: re.sub(r"(?<=\s)-?\d[\d.]*(?=[\s,}])", r'"\g<0>"', text).encode(),
}
CASES = [(end, way) for end in TEXTS for way in WAYS if end != ".fbx" or "UTF-16" in way]


@pytest.mark.parametrize(("extension", "way"), CASES)
def test_the_motion_is_the_same(tmp_path, extension, way):
    path = tmp_path / f"mon héros{extension.upper()}"
    path.write_bytes(WAYS[way](TEXTS[extension]()))
    document = load(path)
    assert worst_miss(document.clip(), brief_clip()) < 1e-4
    assert document.clip().duration == pytest.approx(2 / 30, rel=1e-6)
    assert len(document.problems) == (extension == ".anim")


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize("prefix", ["", "mixamorig"])
def test_words_are_found_in_a_name_that_has_no_humps(case, prefix):
    names = tuple(case(prefix + name) for name in MANNEQUIN.skeleton.names)
    found = map_bones(replace(MANNEQUIN.skeleton, names=names))
    assert (found.found_by, found.bones) == ("names", MANNEQUIN.bone_map.bones)


def test_a_mapping_is_the_same(tmp_path):
    (tmp_path / "A.BVH").write_text(TEXTS[".bvh"](), "utf-8")
    mapping = '{"Version": "1",\r\n"Bones": {"NECK": "M:HEAD", "head": null, "spine": "2"},'
    (tmp_path / "A.RIG.JSON").write_text(mapping + '"unit": "0.02"}', "utf-16")
    bone_map = read_rigged(tmp_path / "A.BVH").bone_map
    assert (bone_map.bones["neck"], bone_map.bones["spine"], bone_map.scale) == (5, 2, 0.02)


def test_a_wildcard_finds_extensions_in_any_letter_case(kinesic, tmp_path):
    for name in ("a.bvh", "b.BVH"):
        (tmp_path / name).write_text(TEXTS[".bvh"](), "utf-8")
    lines = kinesic("validate", "*.bvh", "--json")[1].splitlines()
    assert [json.loads(line)["file"] for line in lines] == ["a.bvh", "b.BVH"]


IN_ASCII = """
import sys
from kinesic.cli import main

bvh, gltf = sys.argv[1:]
commands = [
    *(["convert", bvh, f"out{end}", "--character", gltf] for end in (".anim", ".bvh", ".glb")),
    ["rig", gltf, "-o", "out.rig.json"],
    ["describe", bvh],
    ["dataset", "clips", "--to", "tokens"],
]
sys.exit(any([main(command) for command in commands]))
"""


@thorough
def test_nothing_goes_by_the_locale(tmp_path):
    (folder := tmp_path / "clips").mkdir()
    (folder / "été.bvh").write_text(TEXTS[".bvh"](), "utf-8")
    builder = stick_figure()
    builder.document["nodes"][1]["name"] = "背骨"
    builder.document["images"] = [{"uri": "é.png"}]
    (tmp_path / "é.png").write_bytes(b"\x89PNG")
    (tmp_path / "é.gltf").write_text(as_text(builder), "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    strictly = ["-X", "warn_default_encoding", "-W", "error"]
    done = subprocess.run(
        [sys.executable, *strictly, "-c", IN_ASCII, "clips/été.bvh", "é.gltf"],
        cwd=tmp_path,
        env=os.environ | ascii_only,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    written = (tmp_path / "out.anim").read_text("utf-8")
    assert 'm_Name: "été"' in written and "背骨" in written
