import ast
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from support.clips import NOD
from support.data import ROOT

_BELOW_AGENTS = {"schemas", "motion", "prompts", "viewer"}
MAY_IMPORT = {
    "schemas": set(),
    "motion": {"schemas"},
    "prompts": {"schemas", "motion"},
    "viewer": {"motion"},
    "hosting": {"motion"},
    "agents": _BELOW_AGENTS,
    "terminal": _BELOW_AGENTS | {"agents"},
    "mcp_server": _BELOW_AGENTS | {"agents", "hosting"},
    "evals": _BELOW_AGENTS | {"agents", "hosting", "terminal"},
    "skinning": {"motion", "viewer"},
    "cli": _BELOW_AGENTS | {"agents", "hosting", "terminal", "mcp_server", "evals", "skinning"},
}


def files_of(folder):
    return [p for p in (ROOT / folder).rglob("*") if p.is_file() and "__pycache__" not in p.parts]


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    imported = set()
    for path in (p for p in files_of(folder) if p.suffix == ".py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == depth:
                imported |= {(node.module or alias.name).partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                assert not node.module.startswith("kinesic"), path
    assert imported - {folder} <= MAY_IMPORT[folder]


@pytest.mark.parametrize(
    ("code", "also"),
    [
        (
            "from kinesic.cli import main; main(['score', 'nod.json'])",
            ["pydantic", "mcp", "jsonschema"],
        ),
        ("from kinesic.mcp_server import build_server; build_server()", []),
    ],
    ids=["score", "mcp"],
)
def test_nothing_heavy_loads_at_start_up(tmp_path, code, also):
    (tmp_path / "nod.json").write_text(json.dumps(NOD))
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"scipy", "PIL", "jinja2", "langchain_core", "openai", "anthropic", *also} & set(
        loaded
    )


def test_the_wheel_has_every_file_and_animates_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    folders = [folder for folder in MAY_IMPORT if (ROOT / folder).is_dir()]
    for folder in folders:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [
        find_uv_bin(),
        "build",
        "--quiet",
        "--wheel",
        "--no-build-isolation",
        "--python",
        sys.executable,
    ]
    subprocess.run([*build, "--out-dir", tmp_path], cwd=source, check=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"kinesic/{p.relative_to(ROOT).as_posix()}" for f in folders for p in files_of(f)
    }

    code = (
        "import kinesic.cli as c; print(c.__file__); c.main(['animate', 'wave', '-o', 'wave.glb'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path / "site",
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.startswith(str(tmp_path / "site"))
    assert (tmp_path / "site" / "wave.glb").is_file()
