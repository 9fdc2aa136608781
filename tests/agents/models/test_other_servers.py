import asyncio
import json
from dataclasses import replace

import pytest

from kinesic.agents import Animator, NoValidClip
from kinesic.agents.models import (
    Answer,
    Message,
    ModelError,
    NoAnswer,
    Outage,
    Question,
    Settings,
    load_model,
    replies,
)
from kinesic.agents.npc import Npc
from support.clips import NOD
from support.model_server import Delay, HttpError, Text
from support.model_streams import Stream
from support.model_wire import reply_body
from support.provider_replies import (
    IN_FLIGHT,
    MODERATED,
    chunk,
    events,
    gemini,
    gemini_rate_limit,
    mistral_refuses,
    openrouter,
    raw,
    usage,
)
from support.sweeps import sweep, thorough

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}
QUESTION = Question((Message("user", "Wave."),), SCHEMA)


@pytest.fixture(params=["ask", "ask_async", "stream"])
def text_of(request):
    """Each way of asking, as a function from a model to its text."""

    async def streamed(model):
        return "".join([piece async for piece in model.stream(QUESTION)])

    return {
        "ask": lambda model: model.ask(QUESTION).text,
        "ask_async": lambda model: asyncio.run(model.ask_async(QUESTION)).text,
        "stream": lambda model: asyncio.run(streamed(model)),
    }[request.param]


def at(server, name="some-model", **settings):
    return load_model(name, Settings(server.openai_url, **{"retries": 0} | settings))


def failure(ask, model):
    with pytest.raises(ModelError) as caught:
        ask(model)
    return caught.value


NO_DEPLOYMENT = {"code": "DeploymentNotFound", "message": "The API deployment does not exist."}
BAD_KEY = gemini(400, "INVALID_ARGUMENT", "Pass a valid one.", {"reason": "API_KEY_INVALID"})
UPSTREAM = json.dumps({"error": {"message": "Too long.", "code": "context_length_exceeded"}})
FAILURES = {
    "moderation": (403, MODERATED, NoAnswer, "filter stopped"),
    "no credit": (402, openrouter(402, "Insufficient credits."), ModelError, "quota is used up"),
    "budget": (403, openrouter(403, "Budget limit exceeded."), ModelError, "quota is used up"),
    "model down": (502, openrouter(502, "Provider returned error"), Outage, "HTTP 502"),
    "wrapped": (400, openrouter(400, "Provider error", raw=UPSTREAM), NoAnswer, "too long for"),
    "deployment": (404, {"error": NO_DEPLOYMENT}, ModelError, "no such model"),
    "gemini's key": (400, BAD_KEY, ModelError, "Set KINESIC_API_KEY"),
    "gemini's rate": (429, gemini_rate_limit("7s"), Outage, 'rate limit.*said: "You exceeded'),
    "gemini's day": (429, gemini_rate_limit("7s", "Day"), Outage, "the day's quota"),
}


@pytest.mark.parametrize("where", ["status", "body", "stream"])
@pytest.mark.parametrize("case", sweep(FAILURES, 5))
def test_an_error_is_the_same_wherever_it_comes(serve, text_of, case, where):
    status, body, kind, words = FAILURES[case]
    inner = body[0] if isinstance(body, list) else body
    reply = {"status": raw(body, status), "body": raw(body), "stream": events(chunk("A"), inner)}
    with pytest.raises(ModelError, match=words) as caught:
        text_of(at(serve(lambda _: reply[where])))
    assert type(caught.value) is kind


def test_a_users_own_model_has_an_error_under_status_200_read_too(serve):
    from langchain_openai import ChatOpenAI

    serve([raw(MODERATED)])
    with pytest.raises(NoAnswer, match="filter stopped"):
        load_model(ChatOpenAI(model="a/b")).ask(replace(QUESTION, schema=None))


def test_an_error_inside_a_choice_is_no_answer(serve, text_of):
    choice = {"message": {"content": "Half"}, "finish_reason": None, **openrouter(429, "Busy.")}
    assert "rate limit" in str(failure(text_of, at(serve([raw({"choices": [choice]})]))))


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [("rate_limit_exceeded", Outage, "rate limit"), ("invalid_prompt", NoAnswer, "filter stopped")],
)
def test_a_failure_in_a_stream_from_the_responses_route(serve, text_of, code, kind, words):
    def fail(request):
        ended = {"status": "failed", "error": {"code": code, "message": "No."}}
        response = reply_body(request, Text("")) | ended
        return Stream([{"type": "response.failed", "response": response}], None)

    serve(fail)
    with pytest.raises(kind, match=words):
        text_of(load_model("gpt-5.6-sol", Settings(retries=0)))


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [(raw(IN_FLIGHT, 402, Retry_After="9"), 9), (raw(gemini_rate_limit("37.5s"), 429), 37.5)],
)
def test_the_wait_that_a_server_names_is_known(serve, text_of, reply, seconds):
    assert failure(text_of, at(serve([reply]))).retry_after == seconds


def test_such_waits_are_waited_out_unless_they_are_long(serve, text_of):
    waits = [raw(IN_FLIGHT, 402, Retry_After="0"), raw(gemini_rate_limit("0.001s"))]
    server = serve([*waits, "Yes.", raw(gemini_rate_limit("3600s"), 429)])
    model = at(server, retries=2)
    assert text_of(model) == "Yes."
    assert failure(text_of, model).retry_after == 3600


def test_a_stream_with_no_finish_reason_is_not_complete(serve, name, text_of):
    serve([Stream(["Good "], None)])
    with pytest.raises(Outage, match="broke off"):
        text_of(load_model(name, Settings(retries=0)))


def test_speech_that_has_begun_is_not_asked_for_again(serve):
    server = serve([Stream(["Good "], None)])
    with pytest.raises(Outage):
        Npc(model=at(server, retries=2)).reply_whole("Hello.")


def test_deepseek_running_short_of_machines_is_an_outage(serve, text_of):
    server = serve([Text("{", "insufficient_system_resource")])
    assert isinstance(failure(text_of, at(server)), Outage)


@pytest.mark.parametrize("send", [raw, events])
def test_geminis_filter_leaves_out_the_message(serve, send):
    choice = {"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}
    server = serve([send({"choices": [choice], "usage": usage(10, 0, 10)})])
    assert at(server).ask(QUESTION) == Answer("", "refused", True, 10, 0)


def test_an_answer_that_anthropic_says_to_discard_is_not_played(serve):
    server = serve([Text(json.dumps(NOD), "schema_enforcement_failed"), json.dumps(NOD)])
    animation = Animator("claude-sonnet-5-6").animate("nod")
    assert [attempt.score is None for attempt in animation.attempts] == [True, False]
    assert "did not match the schema" in server.requests[1].messages[-1].text


def test_geminis_thinking_is_output_and_its_running_counts_are_not_added_up(serve):
    pieces = chunk("{", usage=usage(10, 1, 911)), chunk("}", "stop", usage=usage(10, 2, 912))
    assert at(serve([events(*pieces)])).ask(QUESTION) == Answer("{}", "complete", True, 10, 902)


@pytest.mark.parametrize(
    "reply",
    [
        Text("", "cut_off", (10, 500)),
        Text("<think>First the head", "cut_off", (10, 500)),
        events(chunk(None, "stop", usage=usage(10, 0, 507))),
    ],
    ids=["hidden", "in the text", "called a stop"],
)
def test_a_budget_used_up_by_reasoning_is_called_so(serve, reply):
    model = at(serve(lambda _: reply), max_tokens=500)
    with pytest.raises(NoValidClip, match=r"on reasoning.*--max-tokens"):
        Animator(model, rounds=0).animate("nod")
    with pytest.raises(NoAnswer, match=r"on reasoning.*--max-tokens"):
        Npc(model=model).reply_whole("Hello.")


def test_reasoning_that_is_cut_off_before_its_closing_tag_is_not_spoken(serve):
    model = at(serve([Text("It is under the mat", "cut_off")]), starts_in_reasoning=True)
    with pytest.raises(NoAnswer, match="on reasoning"):
        Npc(model=model).reply_whole("Where is the key?")


@thorough
def test_an_answer_may_take_longer_than_the_timeout_while_it_keeps_coming(serve, name):
    slow = Stream(["a", 0.1] * 12)
    serve(lambda request: slow if request.body.get("stream") else Delay(60, "late"))
    assert load_model(name, Settings(timeout=1)).ask(QUESTION).text == "a" * 12


def test_a_timeout_is_paid_for_once(serve, name, text_of):
    server = serve(lambda _: Delay(60, "late"))
    assert "raise the timeout" in str(failure(text_of, load_model(name, Settings(timeout=0.1))))
    assert len(server.requests) <= 1


def test_a_stream_that_never_ends_is_cut_off(serve, monkeypatch):
    monkeypatch.setattr(replies, "MOST_PIECES", 5)
    assert at(serve([Stream([*"abcdef", 60])])).ask(QUESTION) == Answer("abcd", "cut_off", True)


def test_a_server_that_never_streams(serve, name, text_of):
    serve(lambda request: raw(reply_body(request, Text("Yes."))))
    model = load_model(name, Settings(retries=0))
    assert text_of(model) == "Yes."
    assert model.ask(QUESTION) == Answer("Yes.", "complete", True, 11, 7)


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("deepseek-chat", "max_tokens"),
        ("openai:mistral-small-latest", "max_tokens"),
        ("gpt-6-sol", "max_completion_tokens"),
    ],
)
def test_the_limit_goes_under_the_one_name_that_the_server_reads(serve, model, sent):
    server = serve(["{}"])
    at(server, model, max_tokens=99).ask(QUESTION)
    assert {k: v for k, v in server.requests[0].body.items() if "max" in k} == {sent: 99}


UNSUPPORTED = "Unsupported parameter: 'max_tokens' is not supported with this model."
ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions."
UNVERIFIED = "Your organization must be verified to stream this model."


@pytest.mark.parametrize(
    ("offends", "refusal"),
    [
        (lambda request: "max_tokens" in request.body, HttpError(400, UNSUPPORTED)),
        (lambda request: "stream_options" in request.body, mistral_refuses("stream_options")),
        (lambda request: request.api == "chat", HttpError(404, ONLY_RESPONSES)),
        (lambda request: request.body["stream"], HttpError(400, UNVERIFIED, "unsupported_value")),
    ],
    ids=["limit's name", "counts", "route", "streaming"],
)
def test_a_refused_manner_of_asking_is_changed_for_good(serve, text_of, offends, refusal):
    server = serve(lambda request: refusal if offends(request) else "Yes.")
    model = at(server, max_tokens=99)
    assert (text_of(model), model.ask(QUESTION).constrained) == ("Yes.", True)
    assert [bool(offends(request)) for request in server.requests] == [True, False, False]
    assert 99 in server.requests[-1].body.values()


def test_a_server_that_refuses_every_manner_is_not_asked_for_ever(serve, text_of):
    server = serve(lambda _: HttpError(400, f"{UNSUPPORTED} Nor is max_completion_tokens."))
    assert "refuses this max_tokens" in str(failure(text_of, at(server, max_tokens=99)))
    assert len(server.requests) == 2


@pytest.mark.parametrize("model", ["o1-pro", "o3-pro-2025-06-10", "o4-mini-deep-research"])
def test_a_model_that_the_sdk_lists_for_the_responses_route_goes_there(serve, model):
    server = serve(["{}"])
    load_model(model).ask(QUESTION)
    assert server.requests[0].api == "responses"


def test_remarks_on_the_way_to_an_answer_are_left_out_of_a_stream(serve, text_of):
    def message(index, phase, text):
        item = {"type": "message", "id": phase, "role": "assistant", "content": [], "phase": phase}
        place = {"output_index": index, "content_index": 0}
        return [
            {"type": "response.output_item.added", "item": item, **place},
            {"type": "response.output_text.delta", "delta": text, **place},
        ]

    serve([Stream([*message(0, "commentary", "Let me see."), *message(1, "final_answer", "Yes.")])])
    assert text_of(load_model("gpt-5.6-sol")) == "Yes."
