"""Runs that are killed, interrupted and run side by side."""

import itertools
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from kinesic.evals.cli.progress import ProgressLine
from kinesic.evals.lock import sole_writer
from kinesic.evals.store import read_run
from support.harness import GOOD, IMPLAUSIBLE, is_correction, stored_answers
from support.model_server import Delay
from support.sweeps import thorough

OUT = Path("out")


@contextmanager
def started(flags):
    # A test run that was started in the background would pass on its deafness to Ctrl-C.
    launch = "import signal, runpy; signal.signal(signal.SIGINT, signal.default_int_handler); "
    launch += "runpy.run_module('kinesic.evals.cli', run_name='__main__')"
    command = [sys.executable, "-c", launch, "run", "--suite", "tiny.toml"]
    command += ["--out", "out", "--model", "gpt-4", "--no-report", *flags.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


class Corrigible:
    """A model that is right at its second try. Each answer has a number, and is counted."""

    def __init__(self):
        self.numbers, self.asked = itertools.count(), threading.Semaphore(0)

    def __call__(self, request):
        self.asked.release()
        clip = GOOD if is_correction(request) else IMPLAUSIBLE
        return Delay(0.01, f"{clip} Answer {next(self.numbers)}.")


@thorough
def test_a_run_killed_at_random_ends_with_the_planned_samples_and_buys_nothing_twice(run, serve):
    kills = int(os.environ.get("KINESIC_TEST_KILLS", "3"))
    draw, model, repeats = random.Random(4), Corrigible(), 3 * kills
    server, planned = serve(model), 3 * repeats
    flags = f"--rounds 1 --repeats {repeats} --concurrency 2"
    kept = set()
    for _ in range(kills):
        model.asked = threading.Semaphore(0)
        with started(flags):
            for _ in range(draw.randint(4, 9)):
                assert model.asked.acquire(timeout=120)
            time.sleep(draw.uniform(0, 0.03))
        assert kept < (kept := set(stored_answers(OUT)))
    assert read_run(OUT).missing

    asked_before = len(server.requests)
    assert run(f"--model gpt-4 {flags}")[0] == 0
    samples = read_run(OUT).samples
    assert Counter((sample.task, sample.repeat) for sample in samples) == Counter(
        itertools.product(("yes", "agree", "reach"), range(1, repeats + 1))
    )
    used = {round.answer.text for sample in samples for round in sample.rounds}
    assert kept <= used and len(used) == 2 * planned
    assert len(server.requests) - asked_before == 2 * planned - len(kept)
    # Only the questions that were in the air at a kill were asked twice.
    assert len(server.requests) <= 2 * planned + 2 * kills


@thorough
def test_a_second_run_on_a_folder_waits_and_then_asks_only_for_the_rest(run, serve, monkeypatch):
    asked, release = threading.Event(), threading.Event()

    def script(_):
        asked.set()
        assert release.wait(120)
        return GOOD

    server = serve(script)
    monkeypatch.setattr(ProgressLine, "__call__", lambda _, now: now.waiting and release.set())
    with started("--repeats 2"):
        assert asked.wait(120)
        assert len(read_run(OUT).missing) == 6
        status, _, err = run("--model gpt-4 --repeats 3")
    assert status == 0 and "6 already stored" in err
    assert len(read_run(OUT).samples) == len(stored_answers(OUT)) == len(server.requests) == 9


def test_an_interrupt_stores_the_answers_that_are_already_paid_for(run, serve, monkeypatch):
    release = threading.Event()
    server = serve(lambda _: release.wait(120) and GOOD)

    def watch(_, progress):
        if progress.stopping:
            release.set()
        elif len(server.requests) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(ProgressLine, "__call__", watch)
    assert run("--model gpt-4 --concurrency 2")[0] == 130
    assert len(read_run(OUT).samples) == len(server.requests) == 2


def test_a_run_waits_for_the_folders_lock(run, monkeypatch):
    with ExitStack() as other:
        other.enter_context(sole_writer(OUT, pytest.fail))
        waits = []

        def watch(_, progress):
            if progress.waiting:
                waits.append((OUT / "run.sqlite").exists())
                other.close()

        monkeypatch.setattr(ProgressLine, "__call__", watch)
        assert run("--limit 1")[0] == 0
    assert waits == [False]


@thorough
@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_stores_the_answers_that_are_already_paid_for(serve):
    asked, release = threading.Semaphore(0), threading.Event()

    def script(_):
        asked.release()
        assert release.wait(120)
        return GOOD

    server = serve(script)
    with started("--repeats 5 --concurrency 2 --workers 1") as process:
        assert asked.acquire(timeout=120) and asked.acquire(timeout=120)
        process.send_signal(signal.SIGINT)
        assert any(b"Stopping" in line for line in process.stderr)
        release.set()
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == 130
    assert len(read_run(OUT).samples) == len(server.requests) == 2
