import asyncio
import json
import socket
import threading
from dataclasses import replace

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from kinesic.agents.models.base import Answer, Message, ModelError, Question
from kinesic.agents.models.chat import ChatModel
from kinesic.agents.models.providers import open_provider_model
from kinesic.agents.models.settings import Settings
from support.model_server import Delay, HttpError, Raw, Text, Turn
from support.model_wire import reply_body

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
PLAIN = Question((Message("system", "You animate."), Message("user", "Wave.")))
HELD = replace(PLAIN, schema=SCHEMA)


@pytest.fixture(params=["sync", "async"])
def ask(request):
    if request.param == "sync":
        return lambda model, question: model.ask(question)
    return lambda model, question: asyncio.run(model.ask_async(question))


def test_the_answer_is_the_raw_text_with_its_token_counts(serve, name, ask):
    text = '```json\n{"name":  "wave",}\n```'
    server = serve([Text(text, tokens=(120, 30))])
    assert ask(open_provider_model(name), HELD) == Answer(text, "complete", True, 120, 30)
    assert server.requests[0].schema == {**SCHEMA, "additionalProperties": False}


def test_the_conversation_arrives_in_order_with_no_blank_message(serve, name):
    server = serve(["{}"])
    later = (Message("assistant", ""), Message("user", "Again."))
    open_provider_model(name).ask(Question(PLAIN.messages + later))
    assert server.requests[0].messages == [
        Turn("system", "You animate."),
        Turn("user", "Wave."),
        Turn("assistant", "(empty)"),
        Turn("user", "Again."),
    ]


@pytest.mark.parametrize("question", [PLAIN, HELD], ids=["plain", "held"])
def test_a_cut_off_answer_keeps_its_text_and_counts(serve, name, ask, question):
    serve([Text('{"na', "cut_off")])
    answer = ask(open_provider_model(name), question)
    assert answer == Answer('{"na', "cut_off", question is HELD, 11, 7)


@pytest.mark.parametrize("question", [PLAIN, HELD], ids=["plain", "held"])
def test_a_refusal_keeps_its_words(serve, name, question):
    serve([Text("I will not.", "refused")])
    answer = open_provider_model(name).ask(question)
    assert (answer.text, answer.ending) == ("I will not.", "refused")


@pytest.mark.parametrize(
    ("model", "reason", "ending"),
    [
        ("gpt-6-sol", "content_filter", "refused"),
        ("gpt-6-sol", "max_tokens", "cut_off"),
        ("gpt-5.6-sol", "content_filter", "refused"),
        ("claude-sonnet-5-6", "model_context_window_exceeded", "cut_off"),
        ("claude-sonnet-5-6", "stop_sequence", "complete"),
        ("claude-sonnet-5-6", "schema_enforcement_failed", "off_schema"),
        ("gpt-6-sol", "content_filter: RECITATION", "refused"),
        ("gpt-6-sol", "PROHIBITED_CONTENT", "refused"),
        ("gpt-6-sol", "model_length", "cut_off"),
    ],
)
def test_providers_own_stop_reasons(serve, model, reason, ending):
    serve([Text("{", reason)])
    assert open_provider_model(model).ask(HELD) == Answer("{", ending, True, 11, 7)


def test_an_answer_that_fills_the_limit_is_cut_off_whatever_the_server_says(serve, name):
    serve([Text("{", tokens=(9, 50)), Text("{}", tokens=(9, 49))])
    model = open_provider_model(name, Settings(max_tokens=50))
    assert [model.ask(PLAIN).ending for _ in range(2)] == ["cut_off", "complete"]


def test_missing_token_counts_are_none(serve, name):
    serve([Text("{}", tokens=None)])
    assert open_provider_model(name).ask(PLAIN) == Answer("{}")


@pytest.mark.parametrize(
    ("model", "structured", "sent"),
    [
        ("gpt-4", True, False),
        ("gpt-4-0613", True, False),
        ("openai:openai/gpt-4", True, False),
        ("gpt-4o", True, True),
        ("gpt-4o", False, False),
    ],
)
def test_the_schema_goes_only_where_it_is_wanted_and_known(serve, model, structured, sent):
    server = serve(["{}"])
    answer = open_provider_model(model, Settings(structured=structured)).ask(HELD)
    assert (answer.constrained, server.requests[0].schema is not None) == (sent, sent)


def test_a_schema_that_no_dialect_can_say_is_not_sent(serve, name):
    server = serve(["{}"])
    free_keys = {"type": "object", "additionalProperties": {"type": "number"}}
    assert not open_provider_model(name).ask(replace(PLAIN, schema=free_keys)).constrained
    assert server.requests[0].schema is None


@pytest.mark.parametrize(
    "rejection",
    [
        HttpError(400, "'response_format' of type 'json_schema' is not supported with this model."),
        HttpError(400, "Invalid schema for response_format 'clip'."),
        HttpError(422, "Provider returned error"),
        HttpError(500, "Failed to parse grammar"),
    ],
    ids=["unsupported", "invalid", "vague", "grammar"],
)
def test_a_rejected_schema_is_dropped_and_remembered(serve, name, ask, rejection):
    server = serve(lambda request: rejection if request.schema else "{}")
    model = open_provider_model(name, Settings(retries=0))
    assert [ask(model, HELD).constrained for _ in range(2)] == [False, False]
    assert [request.schema is not None for request in server.requests] == [True, False, False]


def test_one_rejected_schema_does_not_stop_another(serve):
    serve([HttpError(400, "Schema is too complex."), "{}", "{}"])
    model = open_provider_model("claude-sonnet-5-6")
    model.ask(HELD)
    assert model.ask(replace(HELD, schema={**SCHEMA, "required": []})).constrained


def test_the_schema_is_kept_when_dropping_it_did_not_help(serve, ask):
    serve([HttpError(400), HttpError(400), "{}"])
    model = open_provider_model("gpt-6-sol")
    with pytest.raises(ModelError, match="HTTP 400"):
        ask(model, HELD)
    assert ask(model, HELD).constrained


def test_one_model_serves_successive_event_loops(serve, name):
    serve(["1", "2", "3"], keep_alive=True)
    model = open_provider_model(name, Settings(retries=0))
    assert [asyncio.run(model.ask_async(HELD)).text for _ in range(3)] == ["1", "2", "3"]


def test_a_loops_questions_share_a_connection_which_ends_with_it(serve, name):
    server = serve(["1", "2", "3"], keep_alive=True)

    async def ask_in_turn():
        return [(await open_provider_model(name).ask_async(PLAIN)).text for _ in range(3)]

    assert asyncio.run(ask_in_turn()) == ["1", "2", "3"]
    assert len(server._connections) == 1
    assert server.hung_up.wait(60)


def test_a_connection_that_the_server_has_closed_is_not_used_again(serve, name):
    server = serve(["1", "2"], keep_alive=True)
    model = open_provider_model(name, Settings(retries=0))

    async def ask_twice():
        await model.ask_async(PLAIN)
        server._connections[0].shutdown(socket.SHUT_RDWR)
        assert await asyncio.to_thread(server.hung_up.wait, 60)
        return await model.ask_async(PLAIN)

    assert asyncio.run(ask_twice()).text == "2"


def test_an_administrators_key_is_never_sent(serve, ask, monkeypatch):
    server = serve(["1"])
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "made-up-admin-key")
    ask(open_provider_model("llama3", Settings(base_url=server.openai_url)), PLAIN)
    assert "made-up-admin-key" not in str(server.requests[0].headers)


def test_questions_are_in_flight_together(serve, name):
    everyone = threading.Barrier(12, timeout=20)
    serve(lambda request: str(everyone.wait()))
    model = open_provider_model(name)

    async def ask_all():
        return await asyncio.gather(*(model.ask_async(PLAIN) for _ in range(12)))

    assert {int(answer.text) for answer in asyncio.run(ask_all())} == set(range(12))


def test_a_question_can_be_cancelled(serve):
    server = serve([Delay(60, "late")])
    model = open_provider_model("gpt-6-sol")

    async def give_up():
        task = asyncio.create_task(model.ask_async(PLAIN))
        while not server.requests and not task.done():
            await asyncio.sleep(0.005)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(give_up())


def test_a_users_own_openai_model_gets_the_schema(serve):
    from langchain_openai import ChatOpenAI

    server = serve(["{}"])
    model = ChatModel(ChatOpenAI(model="gpt-6-sol", base_url=server.openai_url, seed=3))
    assert (model.name, model.ask(HELD).constrained) == ("gpt-6-sol", True)
    assert server.requests[0].body["seed"] == 3


def test_any_other_chat_model_answers_unconstrained(ask):
    reply = AIMessage("{", response_metadata={"finish_reason": "MAX_TOKENS"})
    model = ChatModel(GenericFakeChatModel(messages=iter([reply])))
    assert ask(model, HELD) == Answer("{", "cut_off")
    assert model.name == "GenericFakeChatModel"


def changed(request, text, change):
    """Return the API's reply with a `change` made to its body."""
    change(body := reply_body(request, Text(text)))
    return Raw(json.dumps(body))


@pytest.mark.parametrize(
    ("model", "usage", "tokens"),
    [
        (
            "claude-sonnet-5-6",
            {"cache_read_input_tokens": 90, "cache_creation_input_tokens": 9},
            110,
        ),
        ("gpt-6-sol", {"prompt_tokens_details": {"cached_tokens": 10}}, 11),
        ("gpt-6-sol", {"prompt_tokens": -1}, None),
        ("gpt-6-sol", {"completion_tokens": 10**30}, None),
    ],
)
def test_cached_tokens_count_once_and_impossible_counts_are_unknown(serve, model, usage, tokens):
    serve(lambda request: changed(request, "{}", lambda body: body["usage"].update(usage)))
    assert open_provider_model(model).ask(PLAIN).input_tokens == tokens


def test_a_reasoning_models_remarks_on_the_way_are_no_part_of_its_answer(serve):
    def with_remarks(body):
        [final] = body["output"]
        remark = {"type": "output_text", "text": 'First, {"name": "draft"}.', "annotations": []}
        body["output"] = [
            {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "Hm."}]},
            final | {"phase": "commentary", "content": [remark]},
            final | {"phase": "final_answer"},
        ]

    serve(lambda request: changed(request, "{}", with_remarks))
    assert open_provider_model("gpt-5.6-sol").ask(HELD).text == "{}"


def test_anthropics_thinking_is_no_part_of_its_answer(serve):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    serve(lambda request: changed(request, "{}", lambda body: body["content"].insert(0, thinking)))
    assert open_provider_model("claude-sonnet-5-6").ask(HELD).text == "{}"
