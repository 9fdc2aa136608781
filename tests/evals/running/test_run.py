import json
from pathlib import Path

import pytest

from kinesic.evals import playback
from kinesic.evals.labels import labels
from kinesic.evals.store import read_run
from kinesic.motion import convert, parse
from support.data import DATA, needs_data
from support.harness import GOOD, IMPLAUSIBLE, UNKNOWN_CHANNEL, is_correction, request_of
from support.model_server import Drop, HttpError, Text
from support.sweeps import sweep


def by_task(folder="out"):
    return {sample.task: sample for sample in read_run(folder).samples}


@pytest.mark.parametrize("model", sweep(["gpt-4", "claude-sonnet-4-5"], 1))
def test_a_run_completes_through_the_real_sdk_against_an_unreliable_server(evals, serve, model):
    nod = convert(parse(GOOD), "full-deg").text()
    server = serve(
        [
            HttpError(429, headers={"retry-after-ms": "20"}),
            HttpError(500),
            Drop(),
            Text(f"Here it is:\n```json\n{nod}```", tokens=(1000, 500)),
            Text(nod[:50], "cut_off"),
            HttpError(529),
            Text("I would rather not.", "refused"),
            "No JSON at all.",
        ]
    )
    flags = "--format full-deg --limit 4 --concurrency 1"
    status, _, err = evals("run", "--model", model, *flags.split())
    run = read_run("eval-runs/study")
    assert (status, len(server.requests), len(run.samples), run.missing) == (0, 8, 4, ())
    assert "4 retried" in err
    endings = sorted(sample.rounds[0].answer.ending for sample in run.samples)
    assert endings == ["complete", "complete", "cut_off", "refused"]
    [sound] = [sample for sample in run.samples if sample.valid]
    assert sound.rounds[0].answer.text.startswith("Here it is:")
    assert (sound.input_tokens, sound.output_tokens) == (1000, 500)
    assert sound.cost == pytest.approx({"gpt-4": 0.06, "claude-sonnet-4-5": 0.0105}[model])
    assert sound.latency > 0 and sound.range_error is not None
    assert all(s.failure and not s.success for s in run.samples if s is not sound)


def test_success_needs_a_valid_plausible_clip_that_does_what_was_asked(run, serve):
    answers = {"Say": GOOD, "Agree": IMPLAUSIBLE, "Reach": GOOD}
    serve(lambda request: answers[request_of(request).split()[0]])
    run("--model gpt-4")
    measures = {t: (s.valid, s.plausible, s.intent_met, s.success) for t, s in by_task().items()}
    assert measures == {
        "yes": (True, True, True, True),
        "agree": (True, False, False, False),
        "reach": (True, True, False, False),
    }


def test_every_setting_of_the_grid_is_sent_and_recorded(run, serve):
    server = serve(lambda _: GOOD)
    run(
        "--model gpt-4o --limit 1 --temperature 0.2 --temperature default --schema on --no-schema "
        "--prompt minimal --max-tokens 900"
    )
    sent = {(r.body.get("temperature"), r.schema is not None) for r in server.requests}
    samples = read_run("out").samples
    assert sent == {(0.2, True), (0.2, False), (None, True), (None, False)}
    assert {(s.condition.temperature, s.rounds[0].answer.constrained) for s in samples} == sent
    assert {(s.condition.prompt, s.condition.max_tokens) for s in samples} == {("minimal", 900)}
    assert (
        "gpt-4o anatomical temperature=0.2 schema=off"
        in labels([s.condition for s in samples]).values()
    )


def test_corrections_go_on_until_the_clip_is_sound_and_are_all_kept(run, serve):
    server = serve([UNKNOWN_CHANNEL, IMPLAUSIBLE, GOOD])
    run("--model gpt-4 --limit 1 --rounds 5")
    sample = by_task()["yes"]
    assert [round.answer.text for round in sample.rounds] == [UNKNOWN_CHANNEL, IMPLAUSIBLE, GOOD]
    assert [round.valid for round in sample.rounds] == [False, True, True]
    assert [round.feedback for round in sample.rounds] == [
        *(request.messages[-1].text for request in server.requests[1:]),
        None,
    ]
    assert (sample.kept, sample.success, sample.output_tokens) == (2, True, 21)


def test_a_correction_may_be_a_patch(run, serve):
    both = json.loads(GOOD)
    both["tracks"] += json.loads(IMPLAUSIBLE)["tracks"]
    removals = [{"channel": track["channel"], "keys": []} for track in both["tracks"][1:]]
    serve([json.dumps(both), json.dumps({"tracks": removals})])
    run("--model gpt-4 --limit 1 --rounds 1")
    assert json.loads(by_task()["yes"].clip) == json.loads(GOOD)


def test_expectations_are_never_sent_and_never_earn_another_round(run, serve):
    server = serve(lambda request: GOOD if is_correction(request) else IMPLAUSIBLE)
    run("--model gpt-4 --rounds 3")
    sent = json.dumps([request.body for request in server.requests])
    assert "hand above head" not in sent and "oscillates" not in sent and "not met" not in sent
    assert (len(by_task()["reach"].rounds), by_task()["reach"].intent_met) == (2, False)


def test_expectations_do_not_choose_the_attempt_that_is_kept(run, serve):
    nods_too = json.loads(IMPLAUSIBLE)
    nods_too["tracks"] += json.loads(GOOD)["tracks"]
    serve([json.dumps(nods_too), IMPLAUSIBLE])
    run("--model gpt-4 --limit 1 --rounds 1")
    assert (by_task()["yes"].kept, by_task()["yes"].intent_met) == (1, False)


def test_a_prompt_too_long_for_the_model_is_a_failure(run, serve):
    serve(lambda _: HttpError(400, "Too long.", "context_length_exceeded"))
    assert run("--model gpt-4 --limit 1")[0] == 0
    assert "too long" in by_task()["yes"].failure


def test_offline_needs_no_set_up_and_is_called_a_library(evals):
    Path("own.json").write_text(
        json.dumps([{"request": text, "expect": "head.bend rises"} for text in ("nod", "xyzzy")])
    )
    status, out, _ = evals("run", "--suite", "own.json", "--out", "out")
    known, unknown = read_run("out").samples
    assert status == 0 and "fixed library" in out
    assert (
        out.endswith(f"Report: {Path('out/report.html')}\n") and Path("out/report.html").is_file()
    )
    assert (known.success, known.cost) == (True, 0)
    assert not unknown.success and "xyzzy" in unknown.failure


def test_json_is_one_object_for_each_condition(run, serve):
    serve(lambda _: GOOD)
    out = run("--model gpt-4 --format anatomical --format tokens --json")[1]
    rows = [json.loads(line) for line in out.splitlines()]
    assert [(row["format"], row["samples"], row["means"]["valid"]) for row in rows] == [
        ("anatomical", 3, 1),
        ("tokens", 3, 0),
    ]


def test_a_missing_recording_fails_until_it_is_supplied(run):
    Path("tape").mkdir()
    Path("tape/yes.json").write_text(GOOD)
    run("--model recorded:tape")
    assert [s.success for s in by_task().values()] == [True, False, False]
    assert "was recorded" in by_task()["agree"].failure
    assert (by_task()["yes"].cost, by_task()["yes"].latency) == (None, None)

    Path("tape/agree.json").write_text(GOOD)
    Path("tape/yes.json").write_text(IMPLAUSIBLE)
    assert "1 already stored" in run("--model recorded:tape")[2]
    assert [s.success for s in by_task().values()] == [False, True, False]


@needs_data
def test_the_studys_answers_replay_in_all_six_formats(evals):
    tape = DATA / "study" / "formats"
    flags = [word for format in sorted(tape.iterdir()) for word in ("--format", format.name)]
    assert (
        evals(
            "run", "--model", f"recorded:{tape}", *flags, "--limit=3", "--out=out", "--no-report"
        )[0]
        == 0
    )
    samples = read_run("out").samples
    assert len(samples) == 18
    for sample in samples:
        path = tape / sample.condition.format / f"{sample.task}.json"
        assert sample.rounds[0].answer.text == path.read_bytes().decode("utf-8-sig")


def test_a_dry_run_needs_no_key_and_writes_nothing(run):
    status, out, err = run("--model gpt-4 --rounds 0 --rounds 2 --repeats 2 --dry-run --json")
    first, second = map(json.loads, out.splitlines())
    assert (status, first["samples"], first["questions"], first["corrections"]) == (0, 6, 6, 0)
    assert (second["questions"], second["corrections"]) == (0, 12)
    assert first["cost"] > 0 and "OPENAI_API_KEY" in err
    assert not Path("out").exists()


def test_a_dry_run_leaves_out_what_is_stored(run, serve):
    server = serve(lambda _: GOOD)
    run("--model ollama:tiny --limit 1")
    out = run("--model ollama:tiny --dry-run")[1]
    assert out.splitlines()[3].split()[2:] == ["3", "1", "2", "0", "unknown"]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("flags", "status", "advice"),
    [
        ("--format ful-deg", 2, 'Did you mean "full-deg"?'),
        ("--rounds 11", 2, "0 to 10"),
        ("--concurrency 0", 2, "1 to 512"),
        ("--max-cost nan", 2, "0 or more"),
        ("--temperature 0,1", 2, "one number"),
        ("--price 1e300,1", 2, "up to a million"),
        ("--rounds 0 " * 40 + "--format tokens " * 40, 1, "over 1,000 conditions"),
        ("--model gpt-4,gpt-4o", 2, "repeat the flag"),
        ("npc", 1, "Write --suite npc"),
        ("tiny.toml", 1, "Write --suite tiny.toml"),
        ("--price 3", 2, "MODEL=IN,OUT"),
        ("--price gpt4=1,2 --model gpt-4", 1, 'Did you mean "gpt-4"?'),
        ("--prompt minimul", 1, 'Did you mean "minimal"?'),
        ("--suite stduy", 1, 'Did you mean "study"?'),
        ("--model gpt-4", 1, "OPENAI_API_KEY"),
        ("--out tiny.toml", 1, "Choose a writable folder"),
    ],
)
def test_a_slip_is_explained_before_anything_is_made(run, flags, status, advice):
    result = run(flags)
    assert result[0] == status and advice in result[2]
    assert not Path("out").exists()


def test_a_runs_report_solves_no_clip_again_and_is_the_same(evals, serve, monkeypatch):
    serve([IMPLAUSIBLE, GOOD, UNKNOWN_CHANNEL, IMPLAUSIBLE])
    with monkeypatch.context() as patch:
        patch.setattr(playback, "parse", None)
        flags = "--suite tiny.toml --out out --model ollama:tiny --limit 2 --rounds 1"
        assert evals("run", *flags.split(), "--concurrency", 1)[0] == 0
    evals("report", "out", "-o", "again")
    assert Path("out/report.html").read_bytes() == Path("again/report.html").read_bytes()


def test_earlier_samples_and_unanswered_ones_are_pointed_out(evals):
    flags = "--model", "offline", "--no-report", "--out", "run"
    assert "earlier runs" not in evals("run", "--limit", 3, *flags)[2]
    _, output, remarks = evals("run", "--limit", 1, *flags)
    assert "also holds 2 samples of earlier runs" in remarks
    assert "of 3 samples got no answer at all" in output
