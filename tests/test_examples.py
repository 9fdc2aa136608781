"""The examples, as users run them. The model's part is scripted."""

import json
import os
import runpy
import subprocess
import sys

import pytest

from support.correcting_model import correct_and_export
from support.data import ROOT
from support.harness import GOOD, SUITE
from support.sweeps import thorough


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Run an example as a script, but in this process, which has the SDKs loaded already."""

    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return capfd.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("openai_tool_loop", "gpt-6-sol"),
        ("anthropic_tool_loop", "claude-sonnet-5-6"),
        pytest.param("langchain_over_mcp", "openai:gpt-6-sol", marks=thorough),
        pytest.param("langchain_over_mcp", "anthropic:claude-sonnet-5-6", marks=thorough),
    ],
)
@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
def test_a_tool_loop_corrects_a_clip_and_saves_it(run, serve, tmp_path, name, model):
    serve(correct_and_export)
    assert "Saved" in run(name, model, "Lift a knee, and save it.")
    assert (tmp_path / "knee.glb").read_bytes().startswith(b"glTF")


def test_the_game_loop_speaks_and_poses(run):
    output = run("npc_game_loop")
    assert "over there.\nPosed 55 bones" in output


def test_a_suite_runs_as_an_inspect_task(serve, tmp_path):
    if not (python := os.environ.get("KINESIC_INSPECT_PYTHON")):
        stop = pytest.fail if os.environ.get("KINESIC_REQUIRE_CHECKERS") else pytest.skip
        stop("KINESIC_INSPECT_PYTHON must name a Python that has kinesic and inspect-ai.")
    server = serve([GOOD, "No clip."])
    (suite := tmp_path / "tiny.toml").write_text(SUITE)
    flags = "--model openai/gpt-4 -M responses_api=false --limit 2 --max-samples 1 --display none"
    command = [python, "-m", "inspect_ai", "eval", "inspect_task.py", "-T", f"suite={suite}"]
    done = subprocess.run(
        [*command, *flags.split(), "--log-format", "json", "--log-dir", tmp_path / "logs"],
        cwd=ROOT / "examples",
        env=os.environ | {"XDG_DATA_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    log = json.loads(next(tmp_path.glob("logs/*animation*.json")).read_text())
    scores = [sample["scores"]["success"] for sample in log["samples"]]
    assert sorted(score["value"] for score in scores) == [0, 1]
    assert any("No valid clip" in score["explanation"] for score in scores)
    assert len(server.requests) == 2
