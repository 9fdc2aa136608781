"""Runs of the first release and of other judges, where answers came from, and planning."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from kinesic import __version__
from kinesic.agents.models import Message, Question
from kinesic.evals import origins
from kinesic.evals.asking import answer_key
from kinesic.evals.judge import VERSION
from kinesic.evals.records import Condition
from kinesic.evals.statistics.power import planning_lines
from kinesic.evals.store import read_run
from kinesic.evals.suites import load_suite
from released.surface import SAMPLES
from support.harness import GOOD, IMPLAUSIBLE, SUITE, is_correction
from support.model_server import Raw
from support.model_wire import Text, reply_body

pytestmark = pytest.mark.usefixtures("no_table", "scored_once")


def as_of_the_first_judge():
    with closing(sqlite3.connect("out/run.sqlite")) as db, db:
        db.execute("UPDATE samples SET result = json_remove(result, '$.judge', '$.kinesic')")


def test_a_released_run_opens_as_it_was_and_a_run_on_it_mixes_no_judges(evals):
    shutil.copytree(SAMPLES / "run", "run")
    before = read_run("run")
    assert {(s.judge, s.kinesic, s.clean, s.rounds[0].date) for s in before.samples} == {
        (1, None, None, None)
    }
    flags = "--suite", SAMPLES / "tasks.toml", "--prompt", "minimal", "--out", "run", "--no-report"
    status, _, err = evals("run", *flags)
    assert status == 0 and "Scored 4 stored samples again" in err and "in place of judge 1" in err
    after = read_run("run")
    assert after.conditions == before.conditions
    assert [(s.judge, s.kinesic) for s in after.samples] == [(VERSION, __version__)] * 4
    assert "again" not in evals("run", *flags)[2]


def test_an_answers_key_is_the_first_releases():
    question = Question((Message("user", "Nod."),), {"type": "object"}, task="nod")
    condition = Condition("gpt-4", repair=True, character="hero.glb")
    assert answer_key(condition, question) == "233661633db4fcf48e29e9158dd150e1"


def test_new_expectations_reach_every_condition_and_buy_nothing(run, serve):
    server = serve(lambda request: GOOD if is_correction(request) else IMPLAUSIBLE)
    run("--model gpt-4 --model gpt-4o --rounds 1")
    as_of_the_first_judge()
    Path("tiny.toml").write_text(SUITE.replace("hand above head", "head.bend oscillates"))
    status, _, err = run("--model gpt-4 --rounds 1")
    assert status == 0 and len(server.requests) == 12
    assert "(new for 1 task). Successes: 4 before, 6 now." in err
    assert [(s.judge, s.success) for s in read_run("out").samples] == [(VERSION, True)] * 6


@pytest.mark.parametrize("built_in", [True, False])
def test_rescoring_takes_up_a_built_in_suites_expectations_but_not_over_a_users(
    run, evals, serve, monkeypatch, built_in
):
    serve(lambda _: GOOD)
    then = load_suite("tiny.toml")
    yes, agree, reach = then.tasks
    tasks = replace(yes, expect=reach.expect), replace(agree, request="Bow.", expect=reach.expect)
    today = replace(then, tasks=tasks)
    monkeypatch.setattr(origins, "built_in_suites", lambda: ["tiny"])
    monkeypatch.setattr(origins, "load_suite", lambda _: then if built_in else today)
    run("--model gpt-4")
    monkeypatch.setattr(origins, "load_suite", lambda _: today)
    status, _, err = evals("rescore", "out", "--no-report")
    assert status == 0 and ("present expectations" in err) == built_in
    assert [sample.success for sample in read_run("out").samples] == [not built_in, True, False]


def test_a_reworded_prompt_is_not_paid_for_in_silence(run, serve):
    serve(lambda _: GOOD)
    for text, warned in (("Animate.", False), ("Animate well.", True), ("Animate.", False)):
        Path("ours.jinja").write_text(text)
        for more in ("--dry-run", ""):
            err = run(f"--model gpt-4 --prompt ours.jinja --limit 1 {more}")[2]
            assert ("has changed" in err) == warned


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5-pro", "claude-sonnet-4-5"])
def test_an_answer_keeps_its_date_and_the_model_that_the_server_named(run, serve, model):
    serve(lambda request: Raw(json.dumps(reply_body(request, Text(GOOD)) | {"model": "other-2"})))
    run(f"--model {model} --limit 1")
    [round] = read_run("out").samples[0].outline().rounds
    assert (round.answer.served_by, round.kinesic) == ("other-2", __version__)
    assert abs(datetime.now(UTC) - datetime.fromisoformat(round.date)) < timedelta(minutes=10)


def test_a_dry_run_says_what_it_could_detect(run):
    task = '[[task]]\nrequest = "Nod."\nexpect = ["head.bend oscillates"]\n'
    Path("tiny.toml").write_text(40 * task)
    flags = "--dry-run --repeats 2 --detect 15"
    assert "\n".join(planning_lines(40, 2, 1, 0.15)) in run(flags)[1]
    assert 0.15 < json.loads(run(f"{flags} --json")[1])["power"]["detectable"] < 0.4
    assert "percentage points" in run("--dry-run --detect 0.1")[2]
