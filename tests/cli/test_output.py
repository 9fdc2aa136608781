import io
import json
from pathlib import Path

import pytest

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion import KinesicError
from kinesic.motion.files.gltf.document import open_gltf
from support.characters import FINGERS, character, gesture


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "big head.glb").write_bytes(character(head=6, without=FINGERS).to_bytes())
    for name in ("wave", "forehead"):
        (tmp_path / f"{name}.json").write_text(gesture(name).text())


def test_convert_puts_several_clips_on_a_character_and_says_what_it_cannot_do(kinesic):
    status, _, notes = kinesic("convert", "*.json", "out.glb", "--character", "big head.glb")
    assert status == 0
    assert len(open_gltf("out.glb").document["animations"]) == 2
    assert "forehead.json: - warning: goals[0]: right_hand ends" in notes
    assert "wave.json: big head.glb has no bones for the fingers" in notes


def test_animate_and_score_judge_on_the_character(kinesic):
    for command in (["animate", "facepalm", "-o", "a.vrma"], ["score", "forehead.json"]):
        assert json.loads(kinesic(*command, "--json")[1])["findings"] == []
        report = json.loads(kinesic(*command, "--json", "--character", "big head.glb")[1])
        assert "unreachable" in [finding["kind"] for finding in report["findings"]]


def test_animate_takes_a_frame_rate(kinesic):
    assert kinesic("animate", "walk", "-o", "walk.BVH", "--fps", "50", "--in-place")[0] == 0
    assert "Frame Time: 0.02000000" in Path("walk.BVH").read_text()


@pytest.mark.parametrize("option", [("--character", "absent.glb"), ("--fps", "1000")])
def test_a_bad_option_is_found_before_a_model_is_asked(kinesic, serve, option):
    server = serve([])
    status, _, message = kinesic("animate", "wave", "--model", "openai:any", *option)
    assert (status, server.requests) == (1, [])
    assert option[1] in message


def test_tools_take_a_character_from_their_folder_alone(tmp_path):
    arguments = {"clip": "forehead.json", "character": "big head.glb"}
    saved = TOOLS["export_clip"].call(
        Workspace(tmp_path), arguments | {"path": "a.anim", "fps": 24}
    )
    assert "short of forehead" in saved.text
    assert "m_SampleRate: 24" in (tmp_path / "a.anim").read_text()
    assert "short of forehead" in TOOLS["score_clip"].call(Workspace(tmp_path), arguments).text

    outside = {"clip": gesture("wave").text(), "character": "../big head.glb"}
    with pytest.raises(KinesicError, match="outside the folder"):
        TOOLS["score_clip"].call(Workspace(tmp_path / "inner"), outside)


def test_standard_input_past_its_limit_is_refused_and_not_cut(kinesic, monkeypatch):
    clip = Path("wave.json").read_bytes()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(clip.ljust(2**25 + 1)), "utf-8"))
    status, _, message = kinesic("convert", "-", "out.json")
    assert status == 1 and "over the limit of 32 MiB" in message


@pytest.mark.parametrize("name", ["x" * 300 + ".bvh", "x" * 300 + "*.bvh", "a\0.bvh"])
def test_a_name_that_no_file_can_have_gets_a_message(kinesic, name):
    status, _, message = kinesic("convert", name, "out.glb")
    assert status == 1 and " the name" in message
