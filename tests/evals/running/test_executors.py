import socket
import sys
from pathlib import Path

import pytest

from kinesic.evals import executors
from kinesic.evals.store import read_run
from support.harness import GOOD, IMPLAUSIBLE, UNKNOWN_CHANNEL
from support.sweeps import thorough


@pytest.fixture
def scored_here(run):
    Path("tape").mkdir()
    answers = {"yes": IMPLAUSIBLE, "yes.round2": GOOD, "agree": UNKNOWN_CHANNEL, "reach": GOOD}
    for name, answer in answers.items():
        Path("tape", f"{name}.json").write_text(answer)
    run("--model recorded:tape --rounds 1 --workers 0 --out here")
    samples = read_run("here").samples
    assert [sample.success for sample in samples] == [True, False, False]
    return samples


def test_processes_score_as_a_thread_does(run, scored_here):
    assert run("--model recorded:tape --rounds 1 --workers 1")[0] == 0
    assert read_run("out").samples == scored_here


@thorough
def test_a_dask_cluster_scores_as_a_thread_does(run, scored_here):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        flags = f"--model recorded:tape --rounds 1 --scheduler {cluster.scheduler_address}"
        assert run(flags)[0] == 0
        assert cluster.scheduler.n_tasks == 4
    assert read_run("out").samples == scored_here


def test_a_scheduler_that_does_not_answer_is_reported_before_anything_is_asked(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, err = run(f"--scheduler 127.0.0.1:{deaf.getsockname()[1]}")
    assert status == 1 and "dask scheduler" in err
    assert not Path("out").exists()


def test_a_scheduler_without_dask_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert ".[dask]" in run("--scheduler unused")[2]
