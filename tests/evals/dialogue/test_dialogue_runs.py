"""`evals run` on a dialogue suite, through the real SDKs. The models' parts are scripted."""

import csv
import json
from pathlib import Path

import pytest

from kinesic.agents.npc import Actor, Npc
from kinesic.evals.store import read_run
from kinesic.evals.suites import load_suite
from kinesic.motion import KinesicError
from support.docs import blocks, commands
from support.model_server import HttpError, Text
from support.model_streams import Stream
from support.sweeps import sweep

SUITE = """
persona = "Mara, an innkeeper."
things = { door = [3, 1.2, 2] }

[[situation]]
id = "door"
tags = ["ways"]
player = "Where is the door?"
points_at = "door"
"""
POINTS = "[gesture: point at door] Over there."


@pytest.fixture
def run(evals):
    Path("inn.toml").write_text(SUITE)
    return lambda flags="": evals(*f"run --suite inn.toml --out out --no-report {flags}".split())


@pytest.mark.parametrize("model", sweep(["gpt-4", "openai:gpt-6-sol", "claude-sonnet-4-5"], 1))
def test_a_reply_is_timed_as_it_streams_and_is_asked_once(run, evals, serve, model):
    pieces = [0.05, "[gesture: point", " at door]", 0.3, " Over", " there."]
    server = serve([HttpError(429, headers={"retry-after": "0"}), Stream(pieces)])
    status, out, err = run(f"--model {model} --price 1,1")
    assert status == 0, err
    assert "first speech" in out and "plausible" not in out
    [sample] = read_run("out").samples
    assert sample.success and sample.cost == pytest.approx(18e-6)
    assert sample.rounds[0].answer.text == POINTS
    assert 0.05 <= sample.reply.first_gesture < sample.reply.first_speech <= sample.latency
    assert sample.reply.first_speech >= 0.35

    assert run(f"--model {model}")[0] == evals("rescore", "out", "--no-report")[0] == 0
    assert (read_run("out").samples, len(server.requests)) == ((sample,), 2)


@pytest.mark.parametrize("prompt", sweep(["mine.jinja", "npc"], 1))
def test_the_model_is_sent_what_an_npc_sends(run, serve, prompt):
    server = serve(lambda request: POINTS)
    Path("mine.jinja").write_text("Be {{ persona }} Cues: {{ gestures | join(' ') }}")
    Path("inn.toml").write_text(f'{SUITE}earlier = [["Hello {{{{ 1 }}}}", "{POINTS}"]]')
    assert run(f"--model gpt-4 --prompt {prompt}")[0] == 0
    npc = Npc(
        "Mara, an innkeeper.", "gpt-4", actor=Actor(things={"door": (3, 1.2, 2)}), prompt=prompt
    )
    npc.reply_whole("Hello {{ 1 }}")
    npc.reply_whole("Where is the door?")
    assert server.requests[0].body == server.requests[2].body
    assert server.requests[0].body["messages"][0]["content"].startswith("Be M") == (prompt != "npc")


def test_other_expectations_rescore_and_another_scene_is_asked_anew(run, serve):
    server = serve(lambda request: POINTS)
    for suite, asked, success in [
        (SUITE, 1, True),
        (f'{SUITE}says = ["left"]', 1, False),
        (SUITE.replace("Mara", "Edda"), 2, True),
    ]:
        Path("inn.toml").write_text(suite)
        assert run("--model gpt-4")[0] == 0
        assert (len(server.requests), read_run("out").samples[0].success) == (asked, success)


@pytest.mark.parametrize("ending", ["cut_off", "refused"])
def test_a_reply_that_is_not_whole_fails(run, serve, ending):
    serve([Text(POINTS, ending)])
    assert run("--model gpt-4")[0] == 0
    assert "speaks" in read_run("out").samples[0].reply.failed


@pytest.mark.parametrize(
    "flags",
    [
        *("--format anatomical", "--rounds 1", "--schema off", "--tools", "--repair", "--polish"),
        *("--character hero.glb", "--batch", "--gestures mine"),
    ],
)
def test_options_for_clips_are_refused(run, flags):
    status, _, err = run(f"--model gpt-4 {flags}")
    assert status and f"{flags.split()[0]} does not apply to a dialogue suite: " in err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [("{{ persona }} {{ request }}", "can use persona"), ("Be nice.", "who the character is")],
)
def test_a_bad_prompt_is_refused(run, text, said):
    Path("mine.jinja").write_text(text)
    assert said in run("--prompt mine.jinja")[2]
    assert "no NPC prompt" in run("--prompt examples")[2]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('points_at = "door"', 'points_at = "well"', "Add it to things"),
        ('points_at = "door"', "", "any gesture would do"),
        ('points_at = "door"', 'fits = "greting"', 'Did you mean "greeting"'),
        ('id = "door"', 'secret = "Gold."', "never_says"),
        ('id = "door"', 'earlier = ["Hello.", "Hi."]', "Write pairs"),
        ('id = "door"', 'says = ["*"]', "no word"),
        ("[3, 1.2, 2]", '"left"', "metres"),
        ('persona = "Mara, an innkeeper."', "", "needs a persona"),
    ],
)
def test_a_bad_situation_is_refused(tmp_path, old, new, said):
    (tmp_path / "inn.toml").write_text(SUITE.replace(old, new))
    with pytest.raises(KinesicError, match=f"situation 1: .*{said}"):
        load_suite(tmp_path / "inn.toml")


def test_offline_is_labelled_as_scripted_and_is_not_timed(run):
    out = run()[1]
    assert "offline (scripted)" in out and "scripted lines: its scores are not a model's" in out
    assert read_run("out").samples[0].reply.first_speech is None


def test_compare_and_the_report_show_every_measure(run, evals, serve):
    serve([POINTS, "=1+1 <b>Nowhere</b>."])
    run("--model gpt-4")
    run("--model gpt-4 --out worse")
    status, out, _ = evals("compare", "out", "worse", "--measure=points_right", "--max-drop=10%")
    assert status == 1 and "first_speech" in out and "no_leak" in out
    assert "have no valid" in evals("compare", "out", "worse", "--measure", "valid")[2]

    assert evals("report", "out", "worse")[0] == 0
    with Path("report.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["points_right"], row["script"][0]) for row in rows] == [("1", "["), ("0", "'")]
    report = json.loads(Path("report.json").read_text())
    assert "first_gesture" in report["measures"] and report["by_tag"][0]["name"] == "ways"

    evals("run", "--limit", 1, "--out", "clips", "--no-report")
    assert "no measure in common" in evals("report", "out", "clips")[2]


def test_the_manual(evals, serve):
    serve(lambda request: POINTS)
    Path("inn.toml").write_text(*blocks("dialogue", "toml"))
    Path("mine.jinja").write_text(*blocks("dialogue", "jinja"))
    for words in commands("dialogue"):
        if "--base-url" not in words:
            limit = ["--limit", 1, "--no-report"] * (words[1] == "run")
            status, _, err = evals(*words[1:], *limit)
            assert status == 0, (words, err)
