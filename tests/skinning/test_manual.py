"""The examples in docs/skinning.md. Those for training are run in test_training.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kinesic.skinning import open_skinned, skin
from support.checkers import blender_python
from support.data import ROOT
from support.docs import blocks, commands
from support.meshes import obj_text, odd_people
from support.sweeps import thorough

COMMANDS = commands("skinning")


def test_the_commands_and_examples_run(kinesic):
    Path("hero.obj").write_text(obj_text())
    Path("joints.json").write_text(blocks("skinning", "json")[0])
    for program, name, *words in COMMANDS:
        if program == "kinesic" and name not in ("skin-dataset", "skin-train"):
            assert kinesic(name, *words)[0] == 0, name
    assert Path("faults.png").is_file()
    assert open_skinned("hero.glb").joints["leftLowerArm"] == pytest.approx(
        (0.45, 1.4, 0), abs=1e-5
    )
    for code in blocks("skinning", "python"):
        exec(code, {})


@thorough
def test_the_benchmark_runs(tmp_path):
    ((_, script, folder, *flags),) = (words for words in COMMANDS if words[0] == "python")
    (tmp_path / folder).mkdir()
    (tmp_path / "blocky.obj").write_text(obj_text(*odd_people()["blocky"]))
    (tmp_path / folder / "blocky.glb").write_bytes(skin(tmp_path / "blocky.obj").to_glb())
    environment = os.environ | {"KINESIC_BLENDER_PYTHON": str(blender_python())}
    command = [sys.executable, ROOT / script, folder, *flags]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")
    # The stand-in's own weights are the default method's.
    assert float(printed.split("over Blender, error, cm:")[1].split()[0]) < 0.2
    assert "Q gained, nearest" in printed
