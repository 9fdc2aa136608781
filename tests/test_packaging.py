"""The source keeps to its floors, and the commands start light."""

import json
import shutil
import subprocess
import sys

import pytest

from support.clips import NOD
from support.data import ROOT
from support.sweeps import thorough


def lint_imports(tmp_path, *faults):
    """Check a copy of the source, with a line added to some files, against `pyproject.toml`."""
    for folder in (path.parent for path in ROOT.glob("*/__init__.py")):
        shutil.copytree(folder, tmp_path / "kinesic" / folder.name)
    shutil.copy(ROOT / "__init__.py", tmp_path / "kinesic")
    for name, line in faults:
        with (tmp_path / "kinesic" / name).open("a") as file:
            file.write(line)
    code = "from importlinter.cli import lint_imports_command as run; run()"
    command = [sys.executable, "-c", code, "--config", ROOT / "pyproject.toml", "--no-cache"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")


def test_imports_keep_to_the_floors(tmp_path):
    checked = lint_imports(tmp_path)
    assert checked.returncode == 0, checked.stdout + checked.stderr


@thorough
def test_each_kind_of_stray_import_is_caught(tmp_path):
    checked = lint_imports(
        tmp_path,
        ("viewer/sheet.py", "from .. import agents"),
        ("motion/body/rig.py", "def late():\n    from .. import clip"),
        ("acting/plan.py", "import time\nfrom ..motion.solver import feet"),
    )
    assert "0 kept" in checked.stdout


@pytest.mark.parametrize(
    ("code", "also"),
    [
        (
            "from kinesic.cli import main; main(['score', 'nod.json'])",
            ["pydantic", "mcp", "jsonschema", "kinesic.motion.rigs"],
        ),
        ("from kinesic.mcp_server import build_server; build_server()", ["kinesic.agents.npc"]),
    ],
    ids=["score", "mcp"],
)
def test_nothing_heavy_loads_at_start_up(tmp_path, code, also):
    (tmp_path / "nod.json").write_text(json.dumps(NOD))
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.split()
    heavy = {"scipy", "numba", "PIL", "jinja2", "langchain_core", "openai", "anthropic", *also}
    assert not heavy & set(loaded)
