import csv
import json
import re

import pytest

from kinesic.evals import store
from kinesic.evals.records import Condition
from kinesic.evals.report import gallery, summary, write_report
from kinesic.evals.results import Results
from kinesic.evals.store import read_run
from support.runs import HOSTILE, store_run
from support.sweeps import sweep

GOOD, POOR, LIBRARY = Condition("good"), Condition("=<b>poor</b>"), Condition("offline")
OUTCOMES = {POOR: "x---------", GOOD: "++++++++++", LIBRARY: "+--------x"}


def report_on(folder, out):
    return write_report(Results.read([folder], outline=True), out)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = store_run(tmp_path_factory.mktemp("run"), OUTCOMES, costs={GOOD: 0.02})
    return report_on(folder, folder)


def read_json(page):
    return json.loads(page.with_suffix(".json").read_text("utf-8"))


def test_the_summary_ranks_labels_the_library_and_ends_with_the_verdict(report):
    lines = summary(Results.read([report.parent])).splitlines()
    assert re.fullmatch(r"good anatomical +100% +7\d% to 100%.* \$0.0200 +2.0 s", lines[3])
    assert re.match(r"offline \(fixed library\) anatomical +10% .* unknown", lines[4])
    assert "not a model's skill" in lines[-2]
    assert lines[-1].startswith(
        "good anatomical has the highest success rate, 100%, and is clearly"
    )


def test_the_json_counts_failures_and_leaves_unknown_prices_unknown(report):
    data = read_json(report)
    assert [row["means"]["valid"] for row in data["ranking"]] == [1, 0.9, 0.9]
    assert [row["means"]["cost"] for row in data["ranking"]] == [pytest.approx(0.02), None, None]
    parts = {line["name"]: list(line["shares"].values()) for line in data["by_body_part"]}
    assert parts == {"head": [1, 0.5, 0], "legs": [1, 0, 0]}
    assert data["samples"][0]["answers"][0]["text"] == HOSTILE


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_of_the_csv_is_a_formula(report, delimiter):
    with report.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter=delimiter))
    assert len(rows) == 31
    assert any(cell.startswith("'@SUM" if delimiter == ";" else "'=1+1") for cell in rows[1])
    assert not [cell for row in rows for cell in row if re.match(r"\s*[=+@-]", cell)]


def test_the_page_plays_each_task_and_shows_model_text_as_text(report, visit):
    page = visit(report)
    assert page.inner_text("h1") == read_json(report)["verdict"]
    assert "their cost is unknown" in page.inner_text("#cost")
    cards = page.locator("article")
    assert cards.nth(2).locator("h3").inner_text() == "=<b>poor</b> anatomical"
    assert cards.nth(2).locator(".failure").inner_text().startswith(HOSTILE[:-2])
    cards.nth(2).get_by_text("Transcript").click()
    assert page.locator("dialog pre").last.inner_text().startswith(HOSTILE[:-2])
    assert page.locator("img").count() == 0

    page.get_by_text("Close").click()
    page.get_by_role("link", name="t3", exact=True).click()
    page.locator("#request", has_text="Nod 3").wait_for()
    page.get_by_text("The knee bends backward.").first.click()
    page.locator(".readout", has_text="1.00 / 2.00 s").wait_for()
    page.locator("canvas:not([width='1'])").nth(2).wait_for()


@pytest.mark.parametrize(
    ("limits", "played", "listed"),
    sweep(
        [
            ({"MOST_PLAYED": 8}, "t0 t1 t2 t2 t2 t2 t2 t2", 18),
            ({"MOST_PLAYED": 4}, "t2 t2 t2 t2 t2 t2", 18),
            ({"MOST_BYTES": 1}, "t2", 18),
            ({"MOST_BYTES": 1, "MOST_NOTE_BYTES": 1}, "t2", 2),
        ],
        2,
    ),
)
def test_a_large_run_keeps_its_failures_and_says_so(tmp_path, monkeypatch, limits, played, listed):
    for name, value in limits.items():
        monkeypatch.setattr(gallery, name, value)
    page = report_on(store_run(tmp_path, {GOOD: "++-"}, repeats=6), tmp_path / "big.html")
    html = page.read_text("utf-8")
    samples = json.loads(re.search(r'id="page-data">(.*?)</script>', html)[1])["samples"]
    assert [f"t{sample['task']}" for sample in samples if "clip" in sample] == played.split()
    assert len(samples) == listed
    assert re.search(rf"transcripts of {len(played.split())} of\s+18 samples", html)
    assert len(read_json(page)["samples"]) == 18
    assert read_json(page)["between_tasks"]["good anatomical"]["p"] < 0.001


def test_new_columns_follow_the_released_ones(report):
    assert report.with_suffix(".csv").read_text("utf-8-sig").splitlines()[0] == (
        "run,source,model,format,prompt,rounds,temperature,reasoning_effort,schema,max_tokens,"
        "server,wording,condition,task,repeat,success,valid,plausible,intent_met,range_error,"
        "input_tokens,output_tokens,cost,latency,rounds_used,failure,faults,answer,"
        "tools,repair,polish,character,character_digest,clean,tool_calls,date,served_by,kinesic,"
        "judge,tags"
    )


@pytest.mark.parametrize(
    ("outcomes", "words"),
    sweep(
        [
            ({GOOD: "??"}, "no success rate to report yet"),
            ({GOOD: "x"}, "is 0% over 1 task"),
            ({GOOD: "+", POOR: "-"}, "no evidence of a difference"),
            ({GOOD: "+?", POOR: "?+", LIBRARY: "??"}, "No two conditions share a task"),
        ],
        2,
    ),
)
def test_runs_with_next_to_nothing_in_them(tmp_path, outcomes, words):
    page = report_on(store_run(tmp_path, outcomes), tmp_path)
    assert words in read_json(page)["verdict"]
    assert ("Unfinished" in page.read_text("utf-8")) == ("?" in outcomes[GOOD])


def test_runs_are_paired_only_on_tasks_that_are_the_same(evals, tmp_path):
    store_run(tmp_path / "a", {GOOD: "+++"})
    store_run(tmp_path / "b", {GOOD: "--"})
    store_run(tmp_path / "c", {POOR: "-"}, request="Bow")
    status, out, _ = evals("report", "a", "b", "c", "./a")
    data = read_json(tmp_path / "report.html")
    assert (status, "do not all have the same tasks" in out) == (0, True)
    assert [task["id"] for task in data["tasks"]] == ["t0", "t1", "t2", "t0 (2)"]
    [pair] = data["measures"]["success"]["pairs"]
    assert (pair["second"], pair["tasks"]) == ("good anatomical [b]", 2)


def test_outlines_are_small_and_give_the_same_report(report, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_WHOLE", 0)
    again = report_on(report.parent, tmp_path)
    for suffix in (".csv", ".json", ".html"):
        assert again.with_suffix(suffix).read_bytes() == report.with_suffix(suffix).read_bytes()
    outlines = repr(read_run(report.parent, outline=True).samples)
    assert "tracks" not in outlines and "You animate" not in outlines
