import itertools
import threading
import time
from pathlib import Path

import pytest

from kinesic.evals.labels import labels
from kinesic.evals.store import read_run
from support.harness import GOOD, IMPLAUSIBLE, SUITE, is_correction, request_of, stored_answers
from support.model_server import Delay, HttpError, Text
from support.sweeps import sweep

pytestmark = pytest.mark.usefixtures("scored_once")


def numbered(answer=GOOD):
    """Return a script whose every answer is different."""
    count = itertools.count()
    return lambda _: f"{answer} Answer {next(count)}."


def test_running_again_asks_nothing_and_more_repeats_ask_only_for_those(run, serve):
    server = serve(numbered())
    run("--model gpt-4")
    run("--model gpt-4 --seed 5 --concurrency 2 --timeout 30")
    assert len(server.requests) == 3
    run("--model gpt-4 --repeats 3")
    answers = {sample.rounds[0].answer.text for sample in read_run("out").samples}
    assert len(server.requests) == len(answers) == 9


def test_conditions_that_differ_in_rounds_share_their_answers_even_at_once(run, serve):
    server = serve(lambda _: Delay(0.05, IMPLAUSIBLE))
    run("--model gpt-4 --limit 2 --rounds 0 --rounds 1 --rounds 2")
    assert [len(sample.rounds) for sample in read_run("out").samples] == [1, 1, 2, 2, 3, 3]
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "change",
    sweep(
        [
            "--temperature 0",
            "--reasoning-effort low",
            "--max-tokens 500",
            "--no-schema",
            "--prompt ranges",
            "--format tokens",
        ],
        3,
    ),
)
def test_a_changed_setting_never_reuses_an_answer(run, serve, change):
    serve(numbered())
    run("--model gpt-4o --limit 1")
    run(f"--model gpt-4o --limit 1 {change}")
    assert len({sample.rounds[0].answer.text for sample in read_run("out").samples}) == 2


def test_another_server_is_another_model(run, serve):
    for server in (serve([GOOD]), serve([GOOD])):
        run(f"--model tiny --limit 1 --base-url {server.openai_url}")
        assert len(server.requests) == 1


def test_an_edited_prompt_file_is_a_new_condition(run, serve):
    server = serve(numbered())
    for wording in ("Be brief.", "Be bold.", "Be brief."):
        Path("mine.jinja").write_text(wording)
        run("--model gpt-4 --limit 1 --prompt mine.jinja")
    assert [request.messages[0].text for request in server.requests] == ["Be brief.", "Be bold."]
    assert len(set(labels(read_run("out").conditions).values())) == 2


def test_an_edited_suite_asks_again_only_for_the_changed_request(run, serve):
    server = serve(numbered())
    run("--model gpt-4")
    edited = SUITE.replace("Agree without", "Consent without").replace(
        "hand above head", "head.bend rises"
    )
    Path("tiny.toml").write_text(edited)
    run("--model gpt-4")
    assert [request_of(request) for request in server.requests[3:]] == ["Consent without a word."]
    assert [sample.success for sample in read_run("out").samples] == [True, True, True]
    assert len(stored_answers(Path("out"))) == 4


def test_an_outage_is_kept_apart_and_its_earlier_rounds_are_not_bought_again(run, serve):
    server = serve([IMPLAUSIBLE, HttpError(503), HttpError(503), GOOD])
    flags = "--model gpt-4 --limit 1 --rounds 1 --retries 1"
    status, _, err = run(flags)
    [missing] = read_run("out").missing
    assert (status, read_run("out").samples) == (1, ())
    assert "HTTP 503" in missing.outage and "HTTP 503" in err

    assert run(flags)[0] == 0
    assert is_correction(server.requests[-1]) and len(server.requests) == 4
    assert read_run("out").samples[0].success and not read_run("out").missing


def test_retry_after_holds_back_every_question_to_that_model(run, serve):
    times = []

    def script(_):
        times.append(time.monotonic())
        return GOOD if len(times) > 1 else HttpError(429, headers={"retry-after": "0.4"})

    serve(script)
    run("--model gpt-4 --concurrency 1 --retries 0")
    assert len(times) == 3 and times[1] >= times[0] + 0.39


def test_a_wait_of_hours_is_left_for_a_later_run(run, serve):
    server = serve(lambda _: HttpError(429, headers={"retry-after": "7200"}))
    status, _, err = run("--model gpt-4 --concurrency 1")
    assert (status, len(server.requests)) == (1, 1) and "120 minutes" in err


def test_a_model_that_is_down_is_given_up_and_the_others_go_on(run, serve):
    server = serve(lambda request: HttpError(500) if request.model == "gpt-4" else GOOD)
    assert run("--model gpt-4 --model gpt-4o --repeats 5 --retries 1 --concurrency 1")[0] == 1
    stored = read_run("out")
    assert (len(stored.samples), len(stored.missing)) == (15, 15)
    assert sum(request.model == "gpt-4" for request in server.requests) < 15


def test_a_bad_key_stops_at_once_and_leaves_no_condition_behind(run, serve):
    server = serve(lambda _: HttpError(401))
    status, _, err = run("--model gpt-4 --repeats 20 --concurrency 1")
    assert (status, len(server.requests)) == (1, 1) and "OPENAI_API_KEY" in err
    run("--limit 1")
    assert [condition.model for condition in read_run("out").conditions] == ["offline"]


def test_no_key_reaches_the_folder_or_the_terminal(run, serve):
    key = "made-up-openai-key"
    server = serve([HttpError(500, f"Bad day for {key}"), GOOD])
    address = server.openai_url.replace("//", "//me:hunter2@")
    _, out, err = run(f"--model gpt-4 --limit 2 --retries 0 --base-url {address}")
    everything = (
        b"".join(path.read_bytes() for path in Path("out").iterdir()) + (out + err).encode()
    )
    assert b"Bad day" in everything
    assert key.encode() not in everything and b"hunter2" not in everything


def test_concurrency_is_reached_and_not_passed(run, serve):
    together, lock, counts = threading.Barrier(3, timeout=20), threading.Lock(), [0]

    def script(_):
        with lock:
            counts.append(counts[-1] + 1)
        together.wait()
        with lock:
            counts.append(counts[-1] - 1)
        return GOOD

    serve(script)
    run("--model gpt-4 --repeats 3 --concurrency 3")
    assert max(counts) == 3


def test_max_cost_holds_at_any_concurrency_and_the_run_resumes(run, serve):
    server = serve(lambda _: Delay(0.02, Text(GOOD, tokens=(0, 100_000))))
    flags = "--model gpt-4 --price 0,10 --repeats 2 --max-cost 4.5 --concurrency 8"
    status, _, err = run(flags)
    assert (status, len(server.requests)) == (1, 4) and "$4.00" in err and "--max-cost" in err
    assert [missing.outage for missing in read_run("out").missing] == [None, None]
    assert (run(flags)[0], len(server.requests)) == (0, 6)


def test_max_cost_below_the_prompts_own_cost_asks_nothing(run, serve):
    serve([])
    assert run("--model gpt-4 --max-cost 0.001")[0] == 1


def test_max_cost_refuses_what_it_cannot_count(run, serve):
    server = serve(lambda _: Text(GOOD, tokens=None))
    assert "--price ollama:tiny=IN,OUT" in run("--model ollama:tiny --max-cost 5")[2]
    assert "no token counts" in run("--model gpt-4 --max-cost 5")[2]
    assert len(server.requests) == 1


def test_an_unknown_price_is_not_zero(run, serve):
    serve([GOOD])
    assert "unknown cost" in run("--model ollama:tiny --limit 1")[2]
    assert read_run("out").samples[0].cost is None
