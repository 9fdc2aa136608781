"""The report in Chromium. Most tests share one page, over three runs of which one is large."""

import json
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from kinesic import __version__
from kinesic.evals.records import Condition, Exchange
from kinesic.evals.report import gallery, write_report
from kinesic.evals.results import Results
from kinesic.evals.store import Store, digest
from kinesic.motion.intent import Verdict
from support.browser import watched
from support.clips import BACKWARD_KNEE, NOD
from support.harness import SUITE, with_tools
from support.model_server import ToolCall
from support.runs import store_run

GOOD, POOR = Condition("good"), Condition("poor & <b>")
JUNE, POOR_NAME = "good anatomical [june]", "poor & <b> anatomical"
DESKTOP, PHONE, PAPER = ({"width": width, "height": 800} for width in (1280, 360, 688))
TOO_WIDE = """[...document.querySelectorAll("html, .scroll, td, article")]
  .filter((part) => part.scrollWidth > part.clientWidth + 1)
  .map((part) => part.outerHTML.slice(0, 90))"""


def dated_run(folder, outcomes, month, **options):
    """Store a run with a skill's tag and long answers, whose t3 misses its expectation."""
    with Store(store_run(folder, outcomes, **options)) as store:
        suite = store.suite()
        for slot in store.slots():
            sample, key = store.sample(slot), digest(repr(slot), "dated")
            [round] = sample.rounds
            changed = slot.condition == POOR and slot.repeat > 1
            answer = replace(round.answer, text="line\n" * 300, served_by=f"m-{month + changed}")
            store.add_exchange(Exchange(key, round.sent, answer, 2.0, f"2026-0{month}-01", "0.2.0"))
            if (slot.condition, slot.task.id) == (POOR, "t3"):
                sample = replace(
                    sample, verdicts=(Verdict("hand above head", False, "8 cm below"),)
                )
            store.finish(
                slot, replace(sample, uncalled_for=("jerk",) * (slot.task.id == "t0")), [key]
            )
        first, *rest = suite.tasks
        store.plan(replace(suite, tasks=(replace(first, tags=("props",)), *rest)), [], 0)
    return folder


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    home = tmp_path_factory.mktemp("runs")
    latest = {GOOD: "+++++++++-", POOR: "++++++++x-"}
    runs = [
        dated_run(home / "june", latest, 6, repeats=3, judge=2, costs={GOOD: 0.02}),
        dated_run(home / "april", {GOOD: "+" * 10}, 4),
        dated_run(home / "may", {GOOD: "++--------"}, 5, judge=2),
    ]
    with mock.patch.object(gallery, "MOST_PLAYED", 24):
        return write_report(Results.read(runs, outline=True), home)


@pytest.fixture(scope="module")
def shared(chromium, report):
    with watched(chromium, report, reduced_motion="reduce") as page:
        yield page


@pytest.fixture
def page(shared):
    shared.set_viewport_size(DESKTOP)
    shared.emulate_media(media="screen")
    shared.keyboard.press("Escape")
    shared.evaluate("location.hash = 'clips?task=t9'")
    shared.locator("#request", has_text="Nod 9").wait_for()
    return shared


def cards(page, count):
    page.locator("#count", has_text=count).wait_for()
    return page.locator("article")


def test_every_failure_of_a_large_run_can_be_seen(page):
    page.get_by_role("link", name="Failures").click()
    found = cards(page, "20 samples · Failures")
    assert found.locator(".outcome.error").count() == found.locator(".stage").count() == 20
    assert found.get_by_role("button", name="Transcript").count() == 20


def test_the_rest_are_listed_a_page_at_a_time(page):
    page.select_option("#task", "")
    cards(page, "80 samples · page 1 of 4")
    page.get_by_text("Next page").click()
    assert cards(page, "page 2 of 4").get_by_text("not in this page").count() == 24


def test_the_choice_is_in_the_address_and_comes_back(page):
    page.select_option("#show", "failures")
    page.select_option("#condition", POOR_NAME)
    page.get_by_label("Next task").click()
    page.locator("#request", has_text="Nod 3").wait_for()
    assert "#clips?task=t3&condition=poor" in page.url
    page.reload()
    assert cards(page, "3 samples").locator("h3").first.inner_text() == f"{POOR_NAME}, repeat 1"
    assert page.inner_text("#request") == "Nod 3"
    page.go_back()
    page.locator("#request", has_text="Nod 9").wait_for()


@pytest.mark.parametrize(
    ("place", "row", "figure", "count"),
    [
        ("#ranking", POOR_NAME, "70%", f"9 samples · {POOR_NAME} · Failures"),
        ("#ranking", JUNE, "80%", f"6 samples · {JUNE} · Not clean"),
        ("#by-show", "invalid clip", "10%", f"3 samples · {POOR_NAME} · invalid clip"),
        ("#by-tag", "legs", "88%", f"24 samples · {JUNE} · legs"),
        ("#by-tag", "props", "props", "8 samples · props"),
        ("#by-task", "Nod 8", "t8", "8 samples"),
    ],
)
def test_a_figure_leads_to_its_samples(page, place, row, figure, count):
    page.locator(f"{place} tr", has_text=row).get_by_role("link", name=figure, exact=True).click()
    assert cards(page, count).count() == int(count.split()[0])
    page.locator("#clips:focus").wait_for()


def test_an_unmet_expectation_says_what_was_required_and_what_was_measured(page):
    page.select_option("#task", "t3")
    text = page.locator("li.unmet").first.inner_text()
    assert text == "Required: hand above head\nMeasured: 8 cm below"


def test_a_finding_is_reached_by_keyboard(page):
    page.get_by_label("Speed").focus()
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "The knee bends backward."
    page.keyboard.press("Enter")
    page.locator(".readout", has_text="1.00 / 2.00 s").wait_for()


def test_a_transcript_scrolls_by_itself_and_opens_at_its_start(page):
    buttons, body = page.get_by_role("button", name="Transcript"), page.locator("dialog > div")
    buttons.first.click()
    behind = page.evaluate("scrollY")
    page.keyboard.press("End")
    page.mouse.move(5, 5)
    page.mouse.wheel(0, -400)
    at_end = (
        "part => part.scrollTop > 0 && part.scrollTop + part.clientHeight > part.scrollHeight - 2"
    )
    page.wait_for_function(at_end, arg=body.element_handle())
    assert page.evaluate("scrollY") == behind
    assert page.get_by_text("Close").bounding_box()["y"] > 0
    page.keyboard.press("Escape")
    buttons.nth(1).click()
    assert body.evaluate("part => part.scrollTop") == 0


def test_tables_and_plots_can_be_read_on_a_phone(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate(TOO_WIDE) == []
    label = "cell => getComputedStyle(cell, '::before').content"
    assert page.locator("#ranking td.latency").first.evaluate(label) == '"Latency"'
    scales = "all => all.map(svg => svg.clientWidth / svg.viewBox.baseVal.width)"
    assert page.locator("#qq svg").count() == 4
    assert min(page.locator("figure > svg").evaluate_all(scales)) > 0.9


def test_print_has_every_table_and_figure_and_no_control(page):
    page.evaluate("scrollTo(0, 0)")
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    page.evaluate("""() => {
      for (const canvas of document.querySelectorAll("canvas")) canvas.width = 1;
      dispatchEvent(new Event("beforeprint"));
    }""")
    assert page.evaluate(TOO_WIDE) == []
    assert page.locator("table:visible").count() == page.locator("table").count()
    assert page.locator("nav:visible, select:visible, article > button:visible").count() == 0
    assert page.locator("canvas:not([width='1'])").count() == page.locator("canvas").count() > 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("#tests details[open]").count() == 1


def test_provenance_is_shown_and_two_judges_are_the_first_thing_said(page):
    assert page.inner_text("#provenance") == "2026-04-01 to 2026-06-01 · kinesic 0.2.0 · judge 1, 2"
    alarm = page.locator(".alarm:has(+ h1)").inner_text()
    assert "version 1 in april; version 2 in june and may" in alarm and "evals rescore" in alarm
    assert f"behind {POOR_NAME} changed while it ran" in page.inner_text("header")
    assert "m-6, m-7" in page.locator("#origins tr", has_text=POOR_NAME).inner_text()


def test_the_trend_goes_by_date_and_tests_only_what_is_comparable(page, report):
    april, may, june = page.locator("#trend tbody tr").all_inner_texts()
    assert april.split()[1:4] == ["april", "2026-04-01", "m-4"]
    assert "not comparable" in may and "+70%" in june
    [steps] = json.loads(report.with_suffix(".json").read_text("utf-8"))["trends"]
    assert [step["change"] and step["change"]["difference"] for step in steps] == [None, None, 0.7]


def test_compare_says_that_the_model_changed_between_runs(evals, report):
    _, out, _ = evals("compare", report.parent / "may", report.parent / "june")
    assert "the server says that m-5 answered in A, and m-6 in B" in out


def test_a_transcript_with_tools_has_each_call_its_result_and_its_picture(evals, serve, visit):
    calls = [
        ToolCall("score_clip", {"clip": BACKWARD_KNEE}),
        ToolCall("<i>", {"note": "two\nlines"}),
        ToolCall("preview_clip", {"clip": NOD, "columns": 2}),
    ]
    serve(with_tools(*calls))
    Path("tiny.toml").write_text(SUITE, encoding="utf-8")
    flags = "--suite tiny.toml --out out --model gpt-4o --tools 3 --limit 1"
    assert evals("run", *flags.split())[0] == 0
    page = visit(Path("out/report.html"), reduced_motion="reduce")
    page.get_by_role("button", name="Transcript").click()
    assert page.locator("dialog :is(.call, .tool, .failed) summary").all_inner_texts() == [
        *("calls score_clip", "score_clip returns", "calls <i>", "<i> fails"),
        *("calls preview_clip", "preview_clip returns"),
    ]
    assert page.locator(".call pre").nth(1).inner_text() == "note: two\nlines"
    assert page.locator("dialog img").evaluate("image => image.decode().then(() => image.width)")
    [sample] = json.loads(Path("out/report.json").read_text("utf-8"))["samples"]
    assert (sample["tool_calls"], sample["served_by"]) == (3, "gpt-4o")
    assert (sample["kinesic"], bool(sample["date"])) == (__version__, True)
