"""Each recipe on the contributors' page works, on a copy of the source."""

import os
import re
import shutil
import subprocess
import sys

from support.data import ROOT
from support.docs import commands, text_of
from support.sweeps import thorough

FOLDERS = [path.parent.name for path in ROOT.glob("*/__init__.py")]
FILE_BLOCK = re.compile(r"```(\w+)\n(?:#|//|\{#) (\S+/\S+).*?\n(.*?)```", re.DOTALL)
RUN = """
import shutil, kinesic.cli, kinesic.evals.cli
mains = {{"kinesic": kinesic.cli.main, "evals": kinesic.evals.cli.main}}
for name, *arguments in {commands}:
    if name == "cp":
        shutil.copy(*arguments)
    else:
        assert mains[name](arguments) == 0, arguments
"""


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        old, new = (
            "".join(line[1:] for line in hunk.splitlines(True) if line[0] != left_out)
            for left_out in "+-"
        )
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


@thorough
def test_a_format_a_check_a_gesture_a_prompt_and_a_task_can_be_added(tmp_path):
    source = tmp_path / "kinesic"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder)
    shutil.copy(ROOT / "__init__.py", source)
    for language, name, text in FILE_BLOCK.findall(text_of("contributing")):
        path = source / name
        path.write_text(patched(path.read_text("utf-8"), text) if language == "diff" else text)

    ran = subprocess.run(
        [sys.executable, "-c", RUN.format(commands=commands("contributing"))],
        cwd=source,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert ran.returncode == 0, ran.stderr
    assert "nod.json (tokens10): plausible" in ran.stdout
    assert "Take fewer steps." in ran.stdout
    assert "1 of 1 succeeded" in ran.stderr


def test_the_places_that_the_page_names_exist():
    named = re.findall(r"`([\w.]+/[\w./]*)`", text_of("contributing"))
    assert [name for name in named if not (ROOT / name).exists()] == []
