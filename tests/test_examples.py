"""The examples, as users run them. The model's part is scripted."""

import subprocess
import sys

import pytest

from support.correcting_model import correct_and_export
from support.data import ROOT


def run(folder, name, *arguments):
    command = [sys.executable, ROOT / "examples" / f"{name}.py", *arguments]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("langchain_over_mcp", "openai:gpt-6-sol"),
        ("langchain_over_mcp", "anthropic:claude-sonnet-5-6"),
        ("openai_tool_loop", "gpt-6-sol"),
        ("anthropic_tool_loop", "claude-sonnet-5-6"),
    ],
)
def test_a_tool_loop_corrects_a_clip_and_saves_it(serve, tmp_path, name, model):
    serve(correct_and_export)
    assert "Saved" in run(tmp_path, name, model, "Lift a knee, and save it.")
    assert (tmp_path / "knee.glb").read_bytes().startswith(b"glTF")


def test_the_game_loop_speaks_and_poses(tmp_path):
    output = run(tmp_path, "npc_game_loop")
    assert "over there.\nPosed 55 bones" in output
