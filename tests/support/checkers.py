"""Outside programs that check our output: Blender, and the Node packages in tests/checkers."""

import atexit
import base64
import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).resolve().parents[1] / "checkers"

needs_three = pytest.mark.skipif(
    not os.environ.get("KINESIC_REQUIRE_CHECKERS")
    and not (shutil.which("node") and (FOLDER / "node_modules" / "three").is_dir()),
    reason="three is not installed. With Node 20 or later, run `npm install` in tests/checkers.",
)
"""Skips a test before it has done the work that only three.js could check."""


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
    return _absent(reason)


def _absent(reason):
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
    return _run(require("three"), "play.js", glb, requests)


def perform_in_three(glb, moments, vrma=()):
    """Play a character in three.js at each (animation index, time), or `vrma` files in three-vrm.

    Returns the nodes (poses, nodes, 3) and the skinned vertices (poses, vertices, 3) in the world,
    with the rest pose first, and the node that moves each vertex the most.
    """
    node = require("three", "@pixiv/three-vrm", "@pixiv/three-vrm-animation")
    files = [base64.b64encode(file).decode() for file in vrma]
    shown = _run(node, "perform.js", glb, {"moments": moments, "vrma": files, "vertices": True})
    nodes, vertices = (
        np.array([np.frombuffer(base64.b64decode(pose[part]), "<f4") for pose in shown["poses"]])
        .astype(float)
        .reshape(len(moments) + 1, -1, 3)
        for part in ("nodes", "vertices")
    )
    return nodes, vertices, np.array(shown["movers"], dtype=int)


def matrices_in_three(glb, moments):
    """Return each node's world matrix (poses, nodes, 4, 4), as `perform_in_three` poses them."""
    shown = _run(require("three"), "perform.js", glb, {"moments": moments})
    numbers = [np.frombuffer(base64.b64decode(pose["matrices"]), "<f4") for pose in shown["poses"]]
    return np.reshape(numbers, (len(numbers), -1, 4, 4)).swapaxes(2, 3).astype(float)


def play_avatar(vrm, vrma):
    """Return what three-vrm makes of a VRM, and its spring bones in each frame of a .vrma."""
    node = require("three", "@pixiv/three-vrm", "@pixiv/three-vrm-animation")
    return _run(node, "avatar.js", vrm, base64.b64encode(vrma).decode())


def swing_in_three(glb, **request):
    """Return where the web package puts a GLB's marked nodes in each frame. See swing.js."""
    return _run(require("three"), "swing.js", glb, request)


def compress_glb(glb, method):
    """Return a GLB with its meshes compressed by "draco" or "meshopt"."""
    node = require("@gltf-transform/core", "draco3dgltf", "meshoptimizer")
    return base64.b64decode(_run(node, "compress.js", glb, method))


def blender_python():
    usual = Path.home() / ".cache" / "kinesic" / "blender" / "bin" / "python"
    python = Path(os.environ.get("KINESIC_BLENDER_PYTHON", usual))
    if not python.is_file():
        _absent("KINESIC_BLENDER_PYTHON must name a Python 3.11 that has bpy==5.0.1.")
    return python


def import_in_blender(paths):
    """Return, for each GLB or BVH, every bone's head by name: (frames, 3) in glTF's space.

    Of a GLB's several animations, the one named "checked" is played.
    """
    python = blender_python()
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "heads.json"
        command = [python, FOLDER / "blender_import.py", answer, *paths]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
        assert answer.is_file(), f"Blender failed:\n{done.stderr}"
        files = json.loads(answer.read_text())
    return [{name: np.array(path) for name, path in bones.items()} for bones in files]


def _run(node, script, glb, given=None):
    process = _started(node)
    request = {"script": script, "file": base64.b64encode(glb).decode(), "input": given}
    with _killed_after(process, 120):
        print(json.dumps(request), file=process.stdin, flush=True)
        line = process.stdout.readline()
    if not line:
        _started.cache_clear()
        pytest.fail(f"Node ended with status {process.wait()} in {script}.")
    answer = json.loads(line)
    assert "result" in answer, f"{script} failed:\n{answer.get('error')}"
    return answer["result"]


@cache
def _started(node):
    """Return the one Node process that runs every check, and that ends when the tests do."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    process = subprocess.Popen([node, FOLDER / "run.js"], cwd=FOLDER, **pipes)
    atexit.register(lambda: (process.kill(), process.communicate()))
    return process


@contextmanager
def _killed_after(process, seconds):
    timer = threading.Timer(seconds, process.kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
