import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from unittest import mock
from urllib.parse import urlsplit

import numpy as np
import pytest

from kinesic.evals import store
from kinesic.evals.rating.choices import Choice, read_choices, store_choice
from kinesic.evals.rating.pairing import matchups, next_matchup, rated
from kinesic.evals.rating.ranking import bradley_terry, preferences
from kinesic.evals.records import Condition
from kinesic.evals.report import write_report
from kinesic.evals.results import Results
from kinesic.motion import KinesicError
from support.runs import store_run

GOOD, POOR = Condition("secret-good"), Condition("secret-poor")


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "kinesic.evals.cli", "rate", folder, "--rater", "ana"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def call(url, path, body=None, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def choose(results, prefer):
    """Store a choice of the clip that succeeds, or of the other, for every pair."""
    for matchup in matchups(results, ""):
        better = "left" if matchup.left.success == prefer else "right"
        store_choice(results.runs[0].folder, Choice("", *matchup.keys, better))


def test_choices_made_on_the_page_are_kept_and_can_be_changed(tmp_path, visit):
    folder = store_run(tmp_path, {GOOD: "+++x", POOR: "--++"}, request="<b>Nod</b>")
    with serving(folder) as url:
        page = visit(url)
        page.locator("canvas:not([width='1'])").nth(1).wait_for()
        first = page.inner_text("h1")
        assert first.startswith("<b>Nod</b>")
        page.keyboard.press("ArrowLeft")
        page.get_by_text("1 of 2 pairs rated").wait_for()
        page.get_by_text("Change the last choice").click()
        page.get_by_text(first).wait_for()
        page.get_by_text("Right is better").click()
        page.get_by_text(first).wait_for(state="detached")
        page.get_by_text("No difference").click()
        page.get_by_text("That was the last pair").wait_for()
    assert [(c.rater, c.better) for c in read_choices(folder)] == [("ana", "right"), ("ana", "tie")]


def test_the_server_is_blind_resumes_and_takes_only_its_own_pages_choices(tmp_path):
    folder = store_run(tmp_path, {GOOD: "++", POOR: "--"})
    earlier = matchups(Results.read([folder]), "")[0]
    store_choice(folder, Choice("ana", *earlier.keys, "left"))
    with serving(folder) as url:
        _, offer = call(url, "/pair")
        assert json.loads(offer)["rated"] == 1
        assert "secret-" not in offer + call(url, "/")[1]
        assert "knee" not in offer
        choice = json.dumps({"id": json.loads(offer)["pair"]["id"], "better": "left"})
        assert call(url, "/choice", choice, Origin="https://example.com")[0] == 403
        assert call(url, "/choice", choice, Host="example.com")[0] == 421
        assert call(url, "/choice", '{"id": "0", "better": "left"}')[0] == 404
        for body in ("", "[]", "[" * 999, choice.replace("left", "both")):
            assert call(url, "/choice", body)[0] == 400
    assert len(read_choices(folder)) == 1


def test_sides_are_mixed_and_every_task_comes_up_before_any_comes_twice(tmp_path):
    results = Results.read([store_run(tmp_path, {GOOD: "+" * 10, POOR: "-" * 10}, repeats=4)])
    every, choices = matchups(results, ""), []
    assert 12 <= sum(matchup.left.success for matchup in every) <= 28
    for _ in range(10):
        choices.append(Choice("", *next_matchup(every, rated(every, choices)).keys, "tie"))
    assert len({matchup.task for matchup in rated(every, choices)}) == 10


@pytest.mark.parametrize(("prefer", "first"), [(True, GOOD), (False, POOR)])
def test_the_report_ranks_by_choices_and_says_how_far_scores_agree(tmp_path, prefer, first):
    results = Results.read([store_run(tmp_path, {GOOD: "+" * 8, POOR: "-" * 8})])
    assert preferences(results) is None
    choose(results, prefer)
    found = preferences(results)
    with mock.patch.object(store, "MOST_WHOLE", 0):
        assert preferences(Results.read([tmp_path], outline=True)) == found
    assert (found.standings[0].name, found.standings[0].wins) == (f"{first.model} anatomical", 8)
    shares = {agreement.measure: agreement.share for agreement in found.agreements}
    assert shares == dict.fromkeys(["success", "plausible", "range_error"], float(prefer))
    html = write_report(results, tmp_path).read_text("utf-8")
    assert f"{first.model} anatomical is clearly preferred to secret-" in html


def test_many_choices_on_a_few_tasks_are_no_evidence(tmp_path):
    results = Results.read([store_run(tmp_path, {GOOD: "++", POOR: "--"}, repeats=8)])
    choose(results, True)
    assert "no evidence of a difference" in preferences(results).verdict


def test_bradley_terry_recovers_strengths_from_an_uneven_schedule():
    strengths = np.array([4.0, 2.0, 1.0])
    chances = strengths[:, None] / (strengths[:, None] + strengths)
    games = np.array([[0, 900, 0], [900, 0, 300], [0, 300, 0]])
    assert bradley_terry(games * chances) == pytest.approx((chances.sum(1) - 0.5) / 2, abs=0.005)


def test_one_condition_has_nothing_to_rate(evals, tmp_path):
    status, _, err = evals("rate", store_run(tmp_path, {GOOD: "++"}))
    assert (status, "nothing to rate" in err) == (1, True)


def test_choices_from_a_newer_kinesic_are_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "ratings.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(KinesicError, match="Upgrade kinesic"):
        read_choices(tmp_path)
