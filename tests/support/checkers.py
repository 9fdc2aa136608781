"""Outside programs that check our output: the Node packages in tests/checkers."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "checkers"


def require(*packages):
    """Return the path of node. Without it or a package, skip, or fail if checkers are required."""
    node = shutil.which("node")
    missing = [name for name in packages if not (FOLDER / "node_modules" / name).is_dir()]
    if node and not missing:
        return node
    reason = (
        f"{', '.join(missing) if node else 'node'} is not installed. "
        "With Node 20 or later, run `npm install` in tests/checkers."
    )
    if os.environ.get("KINESIC_REQUIRE_CHECKERS"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def validate_glb(glb):
    """Return the Khronos validator's errors and warnings, each with its code and pointer."""
    issues = _run(require("gltf-validator"), "validate.js", glb)
    return [message for message in issues["messages"] if message["severity"] <= 1]


def play_in_three(glb, moments, *, vertices=False):
    """Return what three.js shows at each (animation index, time).

    Each result has the animation's `name` and `duration`, and `bones`: world positions by name.
    With `vertices`, `rest` and `posed` list every skinned vertex before and after skinning.
    """
    requests = [
        {"animation": animation, "time": float(time), "vertices": vertices}
        for animation, time in moments
    ]
    return _run(require("three"), "play.js", glb, json.dumps(requests))


def _run(node, script, glb, stdin=""):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "checked.glb"
        path.write_bytes(glb)
        done = subprocess.run(
            [node, FOLDER / script, path],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
    assert done.returncode == 0, f"{script} failed:\n{done.stderr}"
    return json.loads(done.stdout)
