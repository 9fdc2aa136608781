import ast
import json
import subprocess
import sys

import pytest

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
    assert imported - {folder, "__version__"} <= MAY_IMPORT[folder]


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
