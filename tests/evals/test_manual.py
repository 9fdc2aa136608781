"""Every command and example on the harness's pages, with scripted models and stand-in files."""

import runpy
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from kinesic.evals.cli import rate
from kinesic.evals.store import read_run
from kinesic.evals.transitions.movements import read_list
from kinesic.motion import convert, parse, save
from support.blending import gesture
from support.data import ROOT
from support.docs import blocks, commands, text_of
from support.harness import GOOD
from support.skeletons import plain_bvh
from support.sweeps import thorough


def succeeds(command, words, *more):
    status, out, err = command(*words[1:], *more)
    assert status == 0, (words, err)
    return out


def uses_dask(words):
    return "dask" in words or "--scheduler" in words


@thorough
def test_evaluations(evals, serve, capsys):
    serve(lambda request: GOOD if request.model == "gpt-4" else "No clip.")
    grid, suite = blocks("evals", "toml")
    Path("grid.toml").write_text(grid)
    Path("shopkeeper.toml").write_text(suite)
    Path("ours.jinja").write_text("Answer in {{ format }}.")
    Path("hero.bvh").write_text(plain_bvh())
    Path("formats/full").mkdir(parents=True)
    Path("formats/full/1.json").write_text(convert(parse(GOOD), "full").text())
    for words in commands("evals"):
        if not uses_dask(words) and "hard" not in words:
            limit = ["--limit", 1] * (words[1] == "run" and "--limit" not in words)
            rounds = ["--rounds", 0] * ("grid.toml" in words)
            succeeds(evals, words, *limit, *rounds, "--no-report")
    assert len(read_run("runs/trial").conditions) == 16
    assert sum(sample.valid for sample in read_run("runs/gpt-4").samples) == 1
    for code in blocks("evals", "python"):
        exec(code, {})
    assert "claude-sonnet-4-5 1 False No valid clip" in capsys.readouterr().out


@thorough
def test_the_stored_answers_to_hard_tasks_score_as_the_page_says(evals):
    shutil.copytree(ROOT / "examples" / "hard", "examples/hard")
    (words,) = (words for words in commands("evals") if "hard" in words)
    succeeds(evals, words, "--no-report")
    for tools, row in ((False, "in one go"), (True, "with the tools")):
        own = [s for s in read_run("eval-runs/hard").samples if bool(s.condition.tools) == tools]
        successes, clean = sum(s.success for s in own), sum(bool(s.clean) for s in own)
        assert len(own) == 40
        assert f"| {row} | {successes} | {clean} |" in text_of("evals")


@thorough
def test_a_cluster(evals):
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    scheduler, worker, run = (
        [word.replace("8786", port) for word in words if word != "&"]
        for words in filter(uses_dask, commands("evals"))
    )
    quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:
        for words in ([*scheduler, "--port", port], [*worker, "--nworkers", "1", "--no-nanny"]):
            command = [sys.executable, "-m", *words, *quiet]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE))
            stack.callback(process.kill)
            ready = b"Scheduler at" if "scheduler" in words else b"Registered to"
            assert any(ready in line for line in process.stderr)
        succeeds(evals, run, "--limit", 5, "--no-report")
    assert any(sample.success for sample in read_run("eval-runs/study").samples)


@thorough
def test_statistics(evals, monkeypatch):
    Path("errors.csv").write_text(*blocks("statistics", "csv"))
    # The page itself is tested in a browser, with the rest of `rate`.
    monkeypatch.setattr(rate, "serve", lambda *arguments, **_: arguments[-1]("ADDRESS"))
    said = ""
    for words in commands("statistics"):
        if words[0] == "evals":
            said += succeeds(evals, words)
    for part in ("Report: ", "no evidence", "Rate clips", "after has the lowest"):
        assert part in said
    assert Path("errors.svg").is_file()


@thorough
def test_the_calibration(monkeypatch, capsys):
    [(_, script)] = (words for words in commands("statistics") if words[0] == "python")
    monkeypatch.setattr(sys, "argv", [script, "1"])
    monkeypatch.setattr(sys, "path", list(sys.path))
    runpy.run_path(str(ROOT / script), run_name="__main__")
    assert "log-normal" in capsys.readouterr().out


def test_transitions(evals, kinesic):
    Path("benchmarks").mkdir()
    assert len(read_list(str(ROOT / "benchmarks" / "cmu_movements.csv"))) == 14
    Path("benchmarks/cmu_movements.csv").write_text("movement,file,start,end\nstep,walk,20,30")
    save(gesture("walk"), "cmu/walk.bvh")
    for words in commands("transitions"):
        if words[0] == "kinesic":
            succeeds(kinesic, words)
        else:
            assert "crossfade" in succeeds(evals, words, *["--gaps", 10] * (len(words) == 3))
    for code in blocks("transitions", "python"):
        exec(code, {})
    assert Path("seated-wave.glb").is_file()
