import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kinesic.agents.models import Answer
from kinesic.evals import corrections
from kinesic.evals.records import Exchange
from kinesic.evals.store import Store, read_run
from kinesic.motion import KinesicError
from support.harness import GOOD, IMPLAUSIBLE, SUITE, is_correction, stored_answers
from support.sweeps import sweep


def execute(statement):
    with closing(sqlite3.connect("out/run.sqlite")) as db, db:
        db.execute(statement)


def test_any_text_comes_back_as_it_went_in(tmp_path):
    folder = tmp_path / "é ?#%20"
    folder.mkdir()
    exchange = Exchange("key", (), Answer("'); DROP TABLE answers; \0 \ud83d 🙂\r\n"), 1.5)
    with Store(folder, create=True) as store:
        store.add_exchange(exchange)
    with Store(folder / "run.sqlite") as store:
        assert store.exchange("key") == exchange


@pytest.mark.parametrize(
    ("harm", "advice"),
    [
        (lambda: execute("PRAGMA user_version = 2"), "version 2 .* Upgrade"),
        (lambda: execute("PRAGMA application_id = 0"), "another program's"),
        (lambda: Path("out/run.sqlite").write_text("Not a database. " * 99), "Restore it"),
    ],
)
def test_a_store_that_is_not_ours_is_refused_and_left_alone(run, harm, advice):
    run("--limit 1")
    harm()
    before = Path("out/run.sqlite").read_bytes()
    with pytest.raises(KinesicError, match=advice):
        read_run("out")
    assert run("--limit 2")[0] == 1
    assert Path("out/run.sqlite").read_bytes() == before


def test_a_folder_with_no_run_says_how_to_make_one(evals):
    assert "evals run" in evals("rescore", "nowhere")[2]
    assert not Path("nowhere").exists()


def test_a_folder_of_runs_offers_one(run, evals):
    run("--limit 1")
    assert "Did you mean out?" in evals("report", ".")[2]


def test_a_full_disk_stops_the_asking_and_loses_nothing_stored(run, serve, monkeypatch):
    server = serve(lambda _: GOOD + " " * 30_000)
    prepare = Store._prepare

    def on_a_small_disk(store, create):
        prepare(store, create)
        store._db.execute("PRAGMA max_page_count = 40")

    with monkeypatch.context() as patch:
        patch.setattr(Store, "_prepare", on_a_small_disk)
        status, _, err = run("--model gpt-4 --repeats 3 --concurrency 1")
    kept = len(stored_answers(Path("out")))
    assert status == 1 and "disk is full" in err
    assert 0 < kept < 8 and len(server.requests) <= kept + 1
    assert run("--model gpt-4 --repeats 3")[0] == 0 and len(server.requests) <= 10


def test_a_fault_in_scoring_is_not_the_models_failure(run, serve, monkeypatch):
    serve([GOOD])
    with monkeypatch.context() as patch:
        patch.setattr(corrections, "assess", lambda *_: 1 / 0)
        assert run("--model gpt-4 --limit 1")[0] == 1
    assert "ZeroDivisionError" in read_run("out").missing[0].outage
    assert run("--model gpt-4 --limit 1")[0] == 0


@pytest.fixture
def corrected(run, serve, monkeypatch):
    """A finished run, whose model can no longer be reached."""
    serve(lambda request: GOOD if is_correction(request) else IMPLAUSIBLE)
    run("--model ollama:tiny --rounds 1")
    serve([])
    return read_run("out")


def test_rescoring_rebuilds_every_score_from_the_answers(evals, corrected):
    execute("UPDATE samples SET result = json_set(result, '$.clip', NULL, '$.kept', 0)")
    assert read_run("out") != corrected
    assert evals("rescore", "out", "--no-report")[0] == 0
    assert read_run("out") == corrected


def test_rescoring_takes_new_expectations_and_prices(evals, corrected):
    Path("new.toml").write_text(SUITE.replace("hand above head", "head.bend rises"))
    evals("rescore", "out", "--suite", "new.toml", "--price", "1000,2000", "--no-report")
    assert [sample.success for sample in corrected.samples] == [True, True, False]
    assert [sample.success for sample in read_run("out").samples] == [True, True, True]
    assert read_run("out").samples[0].cost == pytest.approx(2 * (0.011 + 0.014))


def test_rescoring_refuses_a_suite_that_asks_for_something_else(evals, corrected):
    Path("new.toml").write_text(SUITE.replace("ceiling", "floor"))
    status, _, err = evals("rescore", "out", "--suite", "new.toml")
    assert status == 1 and "evals run" in err
    assert read_run("out") == corrected


@pytest.mark.parametrize(
    "statement",
    sweep(
        [
            "UPDATE samples SET result = substr(result, 1, 40)",
            "UPDATE samples SET result = json_set(result, '$.kept', 5)",
            "UPDATE samples SET result = json_set(result, '$.range_error', 'low')",
            "UPDATE answers SET latency = 1e999",
            "DELETE FROM samples",
            "DELETE FROM texts",
            "DELETE FROM conditions",
            "DROP TABLE answers",
        ],
        3,
    ),
)
def test_a_damaged_store_says_so(run, serve, evals, statement):
    serve([GOOD])
    run("--model ollama:tiny --limit 1")
    execute(statement)
    status, _, err = evals("report", "out")
    assert status == 1 and "is damaged" in err and "Restore it" in err
