"""`--tools`, through both SDKs and all three of their routes."""

import asyncio
import json
from pathlib import Path

import pytest

from kinesic.agents.tools.instructions import INSTRUCTIONS
from kinesic.evals import tool_use
from kinesic.evals.labels import labels
from kinesic.evals.store import read_run
from kinesic.evals.toolbox import WITHHELD
from kinesic.mcp_server.server import build_server
from kinesic.motion import parse
from support.clips import BACKWARD_KNEE, NOD
from support.harness import GOOD, IMPLAUSIBLE, MENDING, stored_answers, with_tools
from support.model_kills import every_moment, go_back_to
from support.model_server import HttpError, Text, ToolCall
from support.model_streams import SIGNATURE, Stream
from support.sweeps import sweep

pytestmark = pytest.mark.usefixtures("no_table")
MODELS = {"chat": "gpt-4o", "responses": "gpt-5-pro", "anthropic": "claude-sonnet-4-5"}
SCORE_NOD, SCORE_KNEE = (ToolCall("score_clip", {"clip": clip}) for clip in (NOD, BACKWARD_KNEE))
PREVIEW = ToolCall("preview_clip", {"clip": NOD, "columns": 2})


def only_sample():
    [sample] = read_run("out").samples
    return sample


def streamed(script):
    def stream(request):
        reply = script(request)
        return Stream(["Let me see."], calls=(reply,)) if isinstance(reply, ToolCall) else reply

    return stream


@pytest.mark.parametrize("api", sweep(MODELS, 2))
@pytest.mark.parametrize("manner", [streamed, lambda script: script], ids=["streamed", "whole"])
def test_a_model_mends_its_clip_and_all_its_turns_count(run, serve, api, manner):
    server = serve(manner(with_tools(*MENDING)))
    assert run(f"--model {MODELS[api]} --tools --limit 1 --price 1000,2000")[0] == 0
    sample, last = only_sample(), server.requests[-1]
    assert sample.success and sample.clip == parse(NOD).text()
    assert (sample.input_tokens, sample.output_tokens) == (44, 28)
    assert sample.cost == pytest.approx(4 * 0.025)
    assert sample.latency == sum(round.latency for round in sample.rounds)
    assert {round.answer.served_by for round in sample.rounds} == {MODELS[api]}

    assert last.api == api and last.schema is None
    first, _, saved = last.tool_results
    assert "not plausible" in first and " as nod.json (" in saved
    assert sample.rounds[0].feedback == f"> score_clip {json.dumps(SCORE_KNEE.arguments)}\n{first}"
    assert [call for turn in last.messages for call in turn.calls][:2] == [SCORE_KNEE, SCORE_NOD]
    assert "head.bend oscillates 2 times" not in json.dumps(last.body)
    if manner is streamed and api != "chat":
        assert json.dumps(last.body).count(SIGNATURE) == 3


def test_the_tools_and_instructions_are_an_mcp_clients_less_the_library(run, serve):
    server, mcp = serve([GOOD]), build_server()
    run("--model claude-sonnet-4-5 --tools 7 --limit 1")
    [request] = server.requests
    assert request.body["tools"] == [
        {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
        for tool in asyncio.run(mcp.list_tools())
        if tool.name not in WITHHELD
    ]
    assert mcp.instructions == INSTRUCTIONS
    told = request.messages[0].text
    untold = [line for line in INSTRUCTIONS.split(". ") if line not in told]
    assert untold == ["For a common gesture, call request_animation"] and "7 tool calls" in told


@pytest.mark.parametrize(
    ("turns", "calls", "succeeds"),
    [
        ((SCORE_NOD, MENDING[2], SCORE_KNEE, IMPLAUSIBLE), 9, True),
        ((SCORE_NOD, IMPLAUSIBLE), 9, False),
        ((SCORE_KNEE, GOOD), 9, True),
        ((SCORE_KNEE, SCORE_NOD, ToolCall("score_clip", {"clip": {"tracks": 1}}), "So."), 9, True),
        ((SCORE_NOD, HttpError(400, "maximum context length")), 9, True),
        (([SCORE_KNEE, SCORE_NOD, SCORE_KNEE],), 2, True),
        ((SCORE_NOD, Text("", "cut_off", calls=(SCORE_KNEE,))), 9, True),
    ],
    ids=["exported", "written", "written well", "last valid", "too long", "budget", "cut off"],
)
def test_which_clip_counts(run, serve, turns, calls, succeeds):
    server = serve(with_tools(*turns))
    assert run(f"--model gpt-4o --tools {calls} --limit 1")[0] == 0
    assert only_sample().valid and only_sample().success == succeeds
    assert len(server.requests) == len(turns)


def test_a_clip_that_the_model_names_counts_before_its_latest(run, serve):
    def script(request):
        results = request.tool_results
        return f"Use {results[0].split()[0]}." if results else [SCORE_NOD, SCORE_KNEE]

    serve(script)
    run("--model gpt-4o --tools --limit 1")
    assert only_sample().success


def test_a_model_that_only_reads_fails_when_its_calls_are_spent(run, serve):
    server = serve(lambda _: ToolCall("get_joint_ranges"))
    assert run("--model gpt-4o --tools 2 --limit 1")[0] == 0
    assert len(server.requests) == 2 and "still calling tools" in only_sample().failure


def test_bad_calls_are_answered_and_reach_nothing_outside_the_workspace(run, serve, tmp_path):
    (mine := tmp_path / "mine.json").write_text(GOOD)
    calls = {
        "no tool": ToolCall("request_animation", {"text": "nod"}),
        "not a JSON object": ToolCall("score_clip", '{"clip": {"dur'),
        "outside the folder": ToolCall("score_clip", {"clip": str(mine)}),
        "mine.json": ToolCall("score_clip", {"clip": "mine.json"}),
        "outside": ToolCall("export_clip", {"clip": NOD, "path": str(tmp_path / "new.json")}),
    }
    server = serve(with_tools(list(calls.values()), "I give up."))
    assert run("--model gpt-4o --tools --limit 1")[0] == 0
    for said, result in zip(calls, server.requests[-1].tool_results, strict=True):
        assert said in result and "kinesic-" not in result
    assert not only_sample().valid and not (tmp_path / "new.json").exists()


def test_an_exported_file_can_be_read_in_a_later_call(run, serve):
    export = ToolCall("export_clip", {"clip": NOD, "path": "nod.bvh"})
    blend = ToolCall("blend_clips", {"clips": ["nod.bvh", NOD]})
    server = serve(with_tools(export, blend, MENDING[2], "Done."))
    run("--model gpt-4o --tools --limit 1")
    assert "The blend lasts" in server.requests[-1].tool_results[1]
    assert parse(only_sample().clip).clip().duration > 1.5 * NOD["duration"]


@pytest.mark.parametrize("api", MODELS)
def test_a_preview_is_sent_as_a_picture_where_the_api_takes_one(run, serve, api):
    server = serve(with_tools(PREVIEW, "Good."))
    run(f"--model {MODELS[api]} --tools --limit 1")
    last = server.requests[-1].body["input" if api == "responses" else "messages"][-1]
    assert "iVBORw0KGgo" in json.dumps(last)
    assert last.get("role", last.get("type")) == (
        "function_call_output" if api == "responses" else "user"
    )


def test_a_model_that_cannot_see_gets_a_previews_words(run, serve):
    script, blind = with_tools(PREVIEW, "Good."), HttpError(400, "image_url is not supported.")
    server = serve(lambda r: blind if "iVBORw0KGgo" in json.dumps(r.body) else script(r))
    assert run("--model gpt-4 --tools --limit 1")[0] == 0
    assert "from the front" in server.requests[-1].tool_results[0] and only_sample().success


@pytest.mark.parametrize("model", sweep(["gpt-4o", "claude-sonnet-4-5"], 1))
def test_a_kill_at_any_moment_repeats_no_stored_turn_or_call(run, serve, model, monkeypatch):
    server, flags = serve(streamed(with_tools(*MENDING))), f"--model {model} --tools --limit 1"
    with every_moment(server) as moments:
        run(flags)
    whole, made, use_tool = only_sample(), [], tool_use.use_tool
    monkeypatch.setattr(tool_use, "use_tool", lambda *a: made.append(a) or use_tool(*a))
    states = set()
    for moment in moments:
        go_back_to(moment, server, "out")
        made.clear()
        turns, results = len(stored_answers(Path("out"))), "".join(moment[0]).count("'tool:")
        states.add((turns, results))
        assert run(flags)[0] == 0
        assert (len(server.requests), len(made)) == (4 - turns, 3 - results)
        assert [r.feedback for r in only_sample().rounds] == [r.feedback for r in whole.rounds]
        assert only_sample().clip == whole.clip
    assert len(states) == 8


def test_tools_on_and_off_are_compared_and_scored_again_without_a_model(run, evals, serve):
    script = with_tools(*MENDING)
    server = serve(lambda request: script(request) if request.tools else IMPLAUSIBLE)
    run("--model gpt-4o --tools off --tools 5 --prompt minimal --prompt ranges --limit 1")
    before = read_run("out")
    names = labels(before.conditions)
    assert {names[sample.condition]: sample.success for sample in before.samples} == {
        "gpt-4o anatomical minimal": False,
        "gpt-4o anatomical ranges": False,
        "gpt-4o anatomical tools=5": True,
    }
    assert evals("rescore", "out", "--no-report")[0] == 0
    assert read_run("out") == before and len(server.requests) == 6


def test_a_recording_stands_for_a_run_with_tools_only_with_its_own_files(run):
    Path("saved").mkdir()
    Path("saved/yes.json").write_text(IMPLAUSIBLE)
    flags = "--model recorded:saved --tools 0 --tools --limit 1"
    status, _, err = run(flags)
    assert status == 1 and "both with tools and without" in err

    Path("saved/tools").mkdir()
    Path("saved/tools/yes.json").write_text(GOOD)
    assert run(flags)[0] == 0
    samples = read_run("out").samples
    assert "tools=as-recorded" in labels([s.condition for s in samples])[samples[1].condition]
    assert [(s.success, s.cost, s.rounds[0].date) for s in samples] == [
        (False, None, None),
        (True, None, None),
    ]


def test_the_library_cannot_use_tools(run):
    status, _, err = run("--tools")
    assert status == 1 and "offline cannot use tools" in err
