"""What becomes of a run, and what it costs, with other providers' replies."""

import pytest

from kinesic.evals.prices import listed_price
from kinesic.evals.records import Condition
from kinesic.evals.store import read_run
from support.harness import GOOD
from support.model_server import Delay, Text
from support.model_streams import Stream
from support.model_wire import reply_body
from support.provider_replies import IN_FLIGHT, MODERATED, chunk, events, raw, usage

pytestmark = pytest.mark.usefixtures("scored_once")


def test_moderation_fails_one_sample_and_a_402_with_a_wait_fails_none(run, serve):
    server = serve([raw(MODERATED, 403), raw(IN_FLIGHT, 402, Retry_After="0"), GOOD, GOOD])
    assert run(f"--model a/b --base-url {server.openai_url} --concurrency 1")[0] == 0
    samples = read_run("out").samples
    assert sorted(sample.valid for sample in samples) == [False, True, True]


def test_a_timeout_is_left_for_a_later_run(run, serve):
    server = serve(lambda _: Delay(60, GOOD))
    run("--model gpt-4 --limit 1 --timeout 0.3")
    assert len(server.requests) <= 1
    assert "raise the timeout" in read_run("out").missing[0].outage


def test_thinking_that_is_only_in_the_total_counts_against_the_limit(run, serve):
    server = serve(lambda _: events(chunk(GOOD, "stop", usage=usage(0, 100, 100_000))))
    err = run(f"--model gemini --base-url {server.openai_url} --price 0,10 --max-cost 2.5")[2]
    assert len(server.requests) == 2 and "$2.00" in err


def test_a_local_server_is_not_charged_a_hosted_models_price(run, serve):
    server = serve([GOOD])
    run(f"--model gpt-4 --base-url {server.openai_url} --limit 1")
    assert read_run("out").samples[0].cost is None


@pytest.mark.parametrize(
    ("model", "server", "priced"),
    [
        ("gpt-4", "http://192.168.1.20:8080/v1", False),
        ("gpt-4", "http://[::1]:8080/v1", False),
        ("gpt-4", "http://gpu-box:8080/v1", False),
        ("claude-sonnet-4-5", "http://host.docker.internal/v1", False),
        ("gpt-oss-120b", "https://models.example.com/v1", False),
        ("deepseek-chat", "https://models.example.com/v1", False),
        ("gpt-4", "https://gateway.example.com/v1", True),
        ("deepseek-chat", "https://api.deepseek.com/v1", True),
    ],
)
def test_which_servers_have_a_listed_price(model, server, priced):
    assert bool(listed_price(Condition(model, server=server), server)) == priced


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize(
    ("cached", "dollars_a_million"),
    [("cache_creation_input_tokens", 3.75), ("cache_read_input_tokens", 0.3)],
)
def test_cache_writes_and_reads_have_their_own_prices(
    run, serve, streamed, cached, dollars_a_million
):
    def reply(request):
        whole = reply_body(request, Text(GOOD, tokens=(10, 100)))
        whole["usage"][cached] = 4000
        start = {"type": "message_start", "message": whole | {"content": []}}
        return Stream([start, GOOD], tokens=(10, 100)) if streamed else raw(whole)

    serve(reply)
    run("--model claude-sonnet-4-5 --limit 1")
    cost = (10 * 3 + 4000 * dollars_a_million + 100 * 15) / 1e6
    assert read_run("out").samples[0].cost == pytest.approx(cost)
