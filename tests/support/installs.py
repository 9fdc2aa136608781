"""Installing kinesic as a user does, away from the checkout and from the tests' environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from uv import find_uv_bin

from support.data import ROOT

FOLDERS = [path.parent for path in ROOT.glob("*/__init__.py")]
FOLDERS += [ROOT / "integrations" / "web" / "src"]
AT_THE_ROOT = ["__init__.py", "py.typed"]
UV = find_uv_bin()


def run(*command, cwd):
    """Return all that a command printed. It must succeed."""
    ours = ("PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
    variables = {name: value for name, value in os.environ.items() if name not in ours}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(command, cwd=cwd, env=variables | {"PYTHONUTF8": "1"}, **streams)
    assert done.returncode == 0, done.stdout
    return done.stdout


def copy_source(to):
    """Copy what a build reads, and the examples, which it must leave out."""
    left_out = shutil.ignore_patterns("__pycache__", "node_modules")
    for folder in [*FOLDERS, ROOT / "examples"]:
        shutil.copytree(folder, to / folder.relative_to(ROOT), ignore=left_out)
    for name in ("pyproject.toml", "README.md", *AT_THE_ROOT):
        shutil.copy(ROOT / name, to)
    return to


def new_environment(home):
    """Make an empty virtual environment, and return its `sysconfig` paths."""
    run(UV, "venv", "--no-project", "--python", sys.executable, home, cwd=home.parent)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    return {name: Path(path) for name, path in paths.items()}
