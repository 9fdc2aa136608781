"""`--batch`, through both SDKs."""

import json
from collections import Counter
from types import SimpleNamespace

import pytest

from kinesic.agents.models.batches import AnthropicBatches, OpenAIBatches
from kinesic.evals import batching
from kinesic.evals.store import read_run
from support.harness import GOOD, IMPLAUSIBLE, MENDING, is_correction, request_of, with_tools
from support.model_kills import every_moment, go_back_to
from support.model_server import HttpError, Text
from support.sweeps import sweep

pytestmark = pytest.mark.usefixtures("no_table", "scored_once")
CLAUDE = "claude-sonnet-4-5"
both = pytest.mark.parametrize("model", ["gpt-4o", CLAUDE])


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Time passes only while the harness waits for a batch, and then at once."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(batching, "time", clock)
    return clock


def corrigible(request):
    return GOOD if is_correction(request) else IMPLAUSIBLE


def sizes(server):
    return [len(batch.requests) for batch in server.batches.started]


def first_only(server, mishap):
    """Let `mishap` have its way with the first batch that is sent."""
    mishaps = iter([mishap])
    server.batches.on_send = lambda batch: next(mishaps, lambda _: None)(batch)


def interrupted(run, clock, flags):
    def press_ctrl_c(_):
        raise KeyboardInterrupt

    sleep, clock.sleep = clock.sleep, press_ctrl_c
    try:
        return run(flags)
    finally:
        clock.sleep = sleep


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5-pro", CLAUDE])
def test_a_batch_asks_the_same_at_half_the_price(run, serve, model):
    server = serve(lambda request: corrigible(request) + "\u2028")
    server.batches.on_send = lambda batch: setattr(batch, "looks_left", 3)
    flags = f"--model {model} --rounds 0 --rounds 1 --limit 2 --max-tokens 900"
    assert run(f"{flags} --batch")[0] == 0
    assert sizes(server) == [2, 2]
    assert run(f"{flags} --out direct")[0] == 0

    def asked(requests):
        bodies = ({k: v for k, v in r.body.items() if "stream" not in k} for r in requests)
        return sorted(json.dumps(body, sort_keys=True) for body in bodies)

    assert asked(server.requests[:4]) == asked(server.requests[4:])
    for batched, direct in zip(read_run("out").samples, read_run("direct").samples, strict=True):
        assert batched.cost == pytest.approx(direct.cost / 2)
        assert (batched.clip, batched.latency) == (direct.clip, None)
        round = batched.rounds[0]
        assert round.sent == direct.rounds[0].sent
        assert round.answer.constrained == direct.rounds[0].answer.constrained
        assert (round.date, round.answer.served_by) == ("2027-01-15T08:00:00+00:00", model)


@pytest.mark.parametrize("model", sweep(["gpt-5-pro", "gpt-4o", CLAUDE], 1))
def test_each_turn_with_tools_is_a_further_batch(run, serve, model):
    server = serve(with_tools(*MENDING))
    assert run(f"--model {model} --tools --batch --limit 2")[0] == 0
    assert sizes(server) == [2] * 4
    assert all(sample.success for sample in read_run("out").samples)


@pytest.mark.parametrize("model", sweep([CLAUDE, "gpt-4o"], 1))
def test_a_kill_at_any_moment_sends_no_question_twice(run, serve, model):
    server, flags = serve(corrigible), f"--model {model} --rounds 1 --limit 2 --batch"
    flags += " --prompt minimal --no-schema"
    with every_moment(server) as moments:
        run(flags)
    unconfirmed = set()
    for moment in moments:
        go_back_to(moment, server, "out")
        if '"id": null' in "".join(moment[0]):
            unconfirmed.add(len(moment[1]))
        assert run(flags)[0] == 0
        started = server.batches.started
        keys = Counter(id.partition("-")[2] for batch in started for id in batch.requests)
        assert list(keys.values()) == [1] * 4
        assert [sample.success for sample in read_run("out").samples] == [True, True]
    assert unconfirmed == {0, 1, 2}  # Before and after each of the two reached the provider.


@both
@pytest.mark.parametrize("mishap", sweep(["unheard", "lost", 500], 1))
def test_a_batch_of_unknown_fate_is_told_from_others_of_its_size(run, serve, model, mishap, clock):
    server, provider = serve(lambda _: GOOD), "anthropic" if model == CLAUDE else "openai"
    others = dict.fromkeys(["a", "b", "c"])
    server.batches.start(provider, others, looks_left=10**6)
    server.batches.start(provider, {"d": None})

    def among_others(batch):
        batch.id, batch.looks_left = "batch_7", 5
        for _ in range(3):
            server.batches.start(provider, others, looks_left=12, fate="expired")
        return mishap

    first_only(server, among_others)
    assert run(f"--model {model} --batch")[0] == 0
    assert len(server.requests) == len(read_run("out").samples) == 3
    assert mishap == "unheard" or clock.now >= batching.SECONDS_TO_APPEAR


@both
def test_ctrl_c_leaves_a_batch_running_for_any_later_run(run, serve, model, clock):
    server = serve(lambda _: GOOD)
    first_only(server, lambda batch: setattr(batch, "looks_left", 2))
    status, _, err = interrupted(run, clock, f"--model {model} --batch --limit 2")
    assert status == 130 and "Run the same command again" in err
    assert json.loads(run(f"--model {model} --dry-run --json")[1])["questions"] == 1

    status, _, err = run(f"--model {model}")
    assert status == 0 and "Left with the provider" not in err
    assert len(server.requests) == 3 and sizes(server) == [2]
    assert [sample.latency is None for sample in read_run("out").samples] == [True, True, False]


@both
def test_a_batch_that_cannot_be_seen_is_sent_again_only_when_told(run, serve, model, clock):
    server, flags = serve(lambda _: GOOD), f"--model {model} --batch --limit 1"
    first_only(server, lambda batch: setattr(batch, "looks_left", 9))
    interrupted(run, clock, flags)
    server.batches.status = 503
    status, _, err = run(flags)
    assert status == 1 and "1 unfinished" in err and "Left with the provider: 1 batch" in err

    server.batches.status, server.batches.started = None, []
    status, _, err = run(flags)
    assert status == 1 and "--forget-batches" in err and len(server.requests) == 1
    assert run(f"{flags} --forget-batches")[0] == 0 and len(server.requests) == 2


@both
def test_only_the_rest_of_an_expired_batch_is_sent_again(run, serve, model):
    server = serve(lambda _: GOOD)
    first_only(server, lambda batch: setattr(batch, "fate", "expired"))
    assert run(f"--model {model} --batch")[0] == 0
    assert sizes(server) == [3, 2] and len(server.requests) == 3


@both
def test_a_cancelled_batch_is_kept_as_far_as_it_went(run, serve, model):
    server = serve(lambda _: GOOD)
    first_only(server, lambda batch: setattr(batch, "fate", "cancelled"))
    status, _, err = run(f"--model {model} --batch")
    assert status == 1 and "2 unfinished" in err and "cancelled" in err and sizes(server) == [3]
    assert run(f"--model {model} --batch")[0] == 0 and sizes(server) == [3, 2]


@both
def test_each_failed_request_fares_as_it_would_alone(run, serve, model):
    replies = {
        "Say yes with the head.": Text("{", "cut_off"),
        "Agree without a word.": HttpError(400, "prompt is too long", "invalid_request_error"),
        "Reach for the ceiling.": HttpError(500, code="api_error"),
    }
    server = serve(lambda request: replies[request_of(request)])
    assert run(f"--model {model} --batch --retries 2 --no-schema")[0] == 1
    stored = read_run("out")
    assert "cut off" in stored.samples[0].failure and "too long" in stored.samples[1].failure
    assert "server failed" in stored.missing[0].outage and sizes(server) == [3, 1, 1]


def test_a_refused_schema_is_left_out_of_the_next_batch(run, serve):
    server = serve(lambda r: HttpError(400, "Invalid response_format.") if r.schema else GOOD)
    assert run("--model gpt-4o --batch --retries 0")[0] == 0
    assert sizes(server) == [3, 3]
    assert not any(sample.rounds[0].answer.constrained for sample in read_run("out").samples)


def test_a_batch_that_fails_whole_stops_the_run_with_the_reason(run, serve):
    server = serve([])
    first_only(server, lambda batch: setattr(batch, "fate", "model_not_found"))
    status, _, err = run("--model gpt-4o --batch --no-schema")
    assert status == 1 and "no longer serves" in err and "Left with" not in err


@pytest.mark.parametrize(
    ("model", "refuse"),
    [("gpt-4o", lambda b: setattr(b, "fate", "token_limit_exceeded")), (CLAUDE, lambda _: 413)],
)
def test_a_batch_that_is_too_large_is_halved(run, serve, model, refuse):
    server = serve(lambda _: GOOD)
    server.batches.on_send = lambda batch: refuse(batch) if len(batch.requests) > 2 else None
    assert run(f"--model {model} --batch --limit 1 --repeats 5 --retries 0")[0] == 0
    assert sizes(server)[-3:] == [2, 2, 1] and len(server.requests) == 5


def test_batches_keep_to_the_providers_limits(run, serve, monkeypatch):
    server = serve(lambda _: GOOD)
    run(f"--model {CLAUDE} --batch --limit 1 --out one")
    monkeypatch.setattr(AnthropicBatches, "most_bytes", 2.5 * len(str(server.requests[0].body)))
    monkeypatch.setattr(OpenAIBatches, "most_requests", 2)
    assert run(f"--model {CLAUDE} --model gpt-4o --batch")[0] == 0
    assert sorted(sizes(server)[1:]) == [1, 1, 2, 2]


@both
def test_max_cost_holds_however_long_the_answers_are(run, serve, model):
    server = serve(lambda _: Text(GOOD, tokens=(10, 999)))
    flags = f"--model {model} --batch --price 0,2000 --max-tokens 1000 --max-cost 2.5"
    status, _, err = run(flags)
    assert status == 1 and "--max-cost 2.5" in err and sizes(server) == [2]
    assert run(flags)[0] == 0 and sizes(server) == [2, 1]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--model ollama:tiny", "ollama:tiny has no batch route"),
        ("--model offline", "offline has no batch route"),
        ("--model tiny --base-url URL", "write openai:tiny"),
        ("--model gpt-4o --max-cost 1", "Give --max-tokens"),
        ("--model gpt-4o", "its server has no batch route"),
        (f"--model {CLAUDE}", "its server has no batch route"),
    ],
)
def test_what_cannot_be_batched_is_refused(run, serve, flags, advice):
    server = serve([])
    server.batches.status = 404
    status, _, err = run(f"--batch {flags.replace('URL', server.openai_url)}")
    assert status == 1 and advice in err


def test_a_dry_run_shows_the_batch_price(run):
    flags = "--model gpt-4o --dry-run --json"
    direct, batched = (json.loads(run(f"{flags} {more}")[1])["cost"] for more in ("", "--batch"))
    assert batched == pytest.approx(direct / 2)
