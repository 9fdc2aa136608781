"""The built wheel and a git URL, as a user's project sees them."""

import os
import re
import shutil
import sys
import sysconfig
import zipfile

import pytest

import kinesic
from released.surface import PYTHON
from support.data import ROOT
from support.docs import commands
from support.installs import AT_THE_ROOT, FOLDERS, UV, copy_source, new_environment, run
from support.sweeps import thorough

CHECKERS = {"pyright": ["--pythonpath"], "mypy": ["--strict", "--python-executable"]}
USE = """
from typing import assert_type

from kinesic import __version__ as version
from kinesic.agents import Animator
from kinesic.motion import Clip, load, score

release: str = version
assert_type(load("wave.json").clip(), Clip)
assert_type(score(Animator().animate("wave").document).plausible, bool)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = copy_source(tmp_path_factory.mktemp("source"))
    run(UV, "build", "--wheel", "--no-build-isolation", "--python", sys.executable, cwd=source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    """The programs of an environment that has the wheel, and borrows our dependencies."""
    paths = new_environment(home := tmp_path_factory.mktemp("user") / "venv")
    run(UV, "pip", "install", "--no-deps", "--python", home, wheel, cwd=home)
    (paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return paths["scripts"]


@pytest.fixture
def git_url(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not on PATH.")
    source = copy_source(tmp_path / "repository")
    shutil.copy(ROOT / ".gitignore", source)
    who = "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    for words in (["init"], ["add", "."], [*who, "commit", "-m", "All"]):
        run("git", *words, cwd=source)
    return f"git+{source.as_uri()}"


def assert_it_performs(scripts, folder):
    """Perform the README's line with the kinesic that is installed beside `scripts`."""
    found = run(scripts / "python", "-c", "import kinesic; print(kinesic.__file__)", cwd=folder)
    assert found.startswith(str(scripts.parent))
    first = commands("README")[0]
    run(scripts / "kinesic", *first[first.index("perform") :], cwd=folder)
    assert (folder / first[-1]).read_bytes().startswith(b"glTF")


def test_it_has_every_file_of_the_source_and_no_other(wheel):
    files = [
        p for f in FOLDERS for p in f.rglob("*") if p.is_file() and p.parent.name != "__pycache__"
    ]
    expected = [*AT_THE_ROOT, *(path.relative_to(ROOT).as_posix() for path in files)]
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"kinesic/{name}" for name in expected}


def test_it_performs_outside_the_checkout(scripts, tmp_path):
    assert_it_performs(scripts, tmp_path)


@thorough
@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_it_performs_with_only_the_dependencies_that_it_declares(source, request, tmp_path):
    """This needs a package registry."""
    scripts = new_environment(home := tmp_path / "venv")["scripts"]
    run(UV, "pip", "install", "--python", home, request.getfixturevalue(source), cwd=tmp_path)
    assert_it_performs(scripts, tmp_path)


def test_it_builds_the_chat_page(scripts, tmp_path):
    code = "from kinesic.viewer.web.chat import chat_page; print(ascii(chat_page((), ())))"
    assert "class Scene " in run(scripts / "python", "-c", code, cwd=tmp_path)


@pytest.mark.parametrize("program", ["kinesic", "evals"])
def test_a_command_prints_the_wheels_version(wheel, scripts, program):
    assert wheel.name.split("-")[1] == kinesic.__version__
    assert run(scripts / program, "--version", cwd=scripts) == f"kinesic {kinesic.__version__}\n"


@thorough
@pytest.mark.parametrize("checker", CHECKERS)
def test_a_project_that_imports_every_public_name_passes(checker, scripts, tmp_path):
    for index, (module, row) in enumerate(re.findall(r"(?m)^\| `(\S+)` \|(.*)", PYTHON)):
        names = ", ".join(re.findall(r"`(\w+)(?:\(\))?`", row))
        (tmp_path / f"names{index}.py").write_text(f"from {module} import {names}\n")
    (tmp_path / "use.py").write_text(USE)
    python = scripts / ("python.exe" if os.name == "nt" else "python")
    said = run(sys.executable, "-m", checker, *CHECKERS[checker], python, ".", cwd=tmp_path)
    assert re.search("0 errors, 0 warnings|no issues found", said)
