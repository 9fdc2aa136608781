"""The files that the manual's commands take a reader to have."""

import json
import shutil
from pathlib import Path

from kinesic.evals.cli import main as evals
from kinesic.motion import parse, save
from support.characters import as_vrm, character
from support.clips import NOD
from support.data import ROOT
from support.docs import blocks
from support.meshes import obj_text
from support.speech import hum


def _nod(path):
    save(parse(json.dumps(NOD)), path)


def _gestures(path):
    path.mkdir()
    (path / "secret.json").write_text(blocks("gestures", "json")[0], "utf-8")


def _run(path):
    flags = "--suite npc --limit 2 --format anatomical --format full-deg --no-report"
    assert evals(["run", *flags.split(), "--out", str(path)]) == 0


_MAKERS = {
    **dict.fromkeys(["clip.json", "shrug.glb"], _nod),
    **dict.fromkeys(["hero.glb", "demon.glb"], lambda p: p.write_bytes(character().to_bytes())),
    **dict.fromkeys(["run-a", "run-b"], _run),
    "hero.vrm": lambda path: path.write_bytes(as_vrm(character(), 1).to_bytes()),
    "mesh.obj": lambda path: path.write_text(obj_text()),
    "take3.wav": lambda path: path.write_bytes(hum((0.2, 1.2), seconds=1.5).wav()),
    "lines.csv": lambda path: path.write_text("id,text\nyes,Yes.\n"),
    "table.csv": lambda path: path.write_text(blocks("statistics", "csv")[0], "utf-8"),
    "gestures-of-mine": _gestures,
    "examples/hard": lambda path: shutil.copytree(ROOT / path, path),
}


def provide(words):
    """Make, in the current folder, each of those files that a command reads and is not there."""
    for before, word in zip(["", *words], words, strict=False):
        name = word.removeprefix("recorded:")
        if name in _MAKERS and before != "-o" and not Path(name).exists():
            _MAKERS[name](Path(name))
