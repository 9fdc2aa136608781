import json
import os
import shutil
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
from support.calibration import rating_coverage
from support.data import ROOT
from support.runs import store_run
from support.sweeps import sweep

GOOD, POOR = Condition("secret-good"), Condition("secret-poor")


@contextmanager
def serving(folder, **environment):
    command = [sys.executable, "-m", "kinesic.evals.cli", "rate", folder, "--rater", "ana"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as server:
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
        page.get_by_text("Right is better").dblclick(delay=100)
        page.get_by_text(first).wait_for(state="detached")
        page.get_by_text("No difference").click()
        page.get_by_text("That was the last pair").wait_for()
    assert [(c.rater, c.better) for c in read_choices(folder)] == [("ana", "right"), ("ana", "tie")]


def test_with_a_token_the_page_asks_for_it_and_no_second_click_or_key_is_a_vote(tmp_path, visit):
    folder = store_run(tmp_path, {GOOD: "++++", POOR: "----"})
    with serving(folder, KINESIC_TOKEN="open sesame") as url:
        assert call(url, "/pair")[0] == 401
        page = visit(url, reduced_motion="reduce")
        page.clock.install()
        page.get_by_label("KINESIC_TOKEN").fill("open sesame")
        page.keyboard.press("Enter")
        left = page.locator("button[value=left]:enabled")
        left.wait_for()
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
        page.keyboard.press("ArrowLeft")
        page.get_by_text("1 of 4 pairs rated").wait_for()
        page.keyboard.press("ArrowLeft")
        assert left.count() == 0
        page.clock.resume()
        left.dispatch_event("click", {"detail": 2})
        page.get_by_text("No difference").click()
        page.get_by_text("2 of 4 pairs rated").wait_for()
    assert [choice.better for choice in read_choices(folder)] == ["left", "tie"]


def test_the_flag_that_an_error_advises_is_there_and_says_what_else_it_needs(
    evals, tmp_path, monkeypatch
):
    monkeypatch.delenv("KINESIC_TOKEN", raising=False)
    folder = store_run(tmp_path, {GOOD: "+", POOR: "-"})
    status, _, err = evals("rate", folder, "--host", "0.0.0.0")
    assert (status, "Set KINESIC_TOKEN" in err) == (1, True)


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


def records(*folders):
    return {s.name: (s.wins, s.losses) for s in preferences(Results.read(folders)).standings}


def test_a_vote_goes_to_the_run_that_was_rated_though_another_has_the_same_clips(tmp_path):
    a, b = (store_run(tmp_path / name, {GOOD: "+++", POOR: "---"}) for name in "ab")
    choose(Results.read([a]), True)
    expected = {"secret-good anatomical [a]": (3, 0), "secret-poor anatomical [a]": (0, 3)}
    assert records(a, b) == records(b, a) == expected


def test_votes_across_runs_are_each_kept_and_outlast_a_move(tmp_path):
    a = store_run(tmp_path / "a", {POOR: "--"})
    b, c = (store_run(tmp_path / name, {GOOD: "++"}) for name in ("b", "c @ é"))
    choose(Results.read([a, b]), True)
    assert preferences(Results.read([a, c])) is None
    assert records(c, b, a)["secret-good anatomical [b]"] == (2, 0)
    choose(Results.read([a, b, c]), True)
    assert sorted(records(a, b, c).values()) == [(0, 4), (2, 0), (2, 0)]
    assert records(a, b.rename(tmp_path / "moved"))["secret-good anatomical"] == (2, 0)


def test_a_released_file_of_votes_still_counts(tmp_path):
    assert sorted(
        records(shutil.copytree(ROOT / "tests/released/v1/run", tmp_path / "r")).values()
    ) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("marks", ["+", "+++++", "++++++", "+++++++-", "++++++++-"])
def test_an_interval_leaves_out_a_half_just_if_the_verdict_is_clear(tmp_path, marks):
    rival = marks.translate(str.maketrans("+-", "-+"))
    results = Results.read([store_run(tmp_path, {GOOD: marks, POOR: rival})])
    choose(results, True)
    found = preferences(results)
    clear = marks in ("++++++", "++++++++-")
    assert (found.standings[0].interval.low > 0.5) == ("clearly" in found.verdict) == clear


@pytest.mark.parametrize(
    ("votes", "strengths"), sweep([(5, (9, 1)), (10, (3.5, 1)), (10, (9, 2, 1))], 1)
)
def test_intervals_cover_with_few_votes(votes, strengths):
    assert rating_coverage(strengths, votes, experiments=100 if len(strengths) == 2 else 25) >= 0.93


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
