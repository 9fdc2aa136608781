from dataclasses import replace
from pathlib import Path

import pytest

from kinesic.evals import asking, corrections
from kinesic.evals.cli import run as command
from kinesic.evals.cli.progress import print_outcome
from kinesic.evals.scoring import assess
from support.harness import SUITE

_ASSESSMENTS = {}


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    """Work in a folder that has the tiny suite, with short waits between tries."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(asking, "FIRST_WAIT", 0.01)
    Path("tiny.toml").write_text(SUITE, encoding="utf-8")


@pytest.fixture
def run(evals):
    """Run the tiny suite into `out`, with flags given as one line."""
    return lambda flags="": evals(*f"run --suite tiny.toml --out out --no-report {flags}".split())


@pytest.fixture
def no_table(monkeypatch):
    """End a run without its statistics, which take longer than a tiny run does."""
    monkeypatch.setattr(command, "conclude", lambda *given: _status(given[2]))


@pytest.fixture
def scored_once(monkeypatch):
    """Score the few scripted answers once for all tests, where only the asking is under test."""
    monkeypatch.setattr(corrections, "assess", _assess_once)


def _assess_once(slot, *rest):
    anyones = replace(slot.condition, model="", server=None, wording="")
    key = repr((anyones, slot.task, slot.rig, *rest))
    if key not in _ASSESSMENTS:
        _ASSESSMENTS[key] = assess(slot, *rest)
    return _ASSESSMENTS[key]


def _status(progress):
    print_outcome(progress)
    return int(progress.left > 0)
