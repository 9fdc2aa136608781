import time
import traceback
from email.utils import formatdate

import pytest
from langchain_core.exceptions import ModelRateLimitError
from langchain_core.language_models import GenericFakeChatModel

from kinesic.agents.models.base import Message, ModelError, NoAnswer, Outage, Question
from kinesic.agents.models.chat import ChatModel
from kinesic.agents.models.providers import open_provider_model
from kinesic.agents.models.settings import Settings
from support.model_server import Delay, Drop, HttpError, Raw, Text

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}
QUESTION = Question((Message("user", "Wave."),), SCHEMA)


def failure(name, **settings):
    with pytest.raises(ModelError) as caught:
        open_provider_model(name, Settings(retries=0, **settings)).ask(QUESTION)
    return caught.value


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (HttpError(401), ModelError, "_API_KEY"),
        (HttpError(403), ModelError, "access was denied"),
        (HttpError(429, "No more.", "insufficient_quota"), ModelError, "quota is used up"),
        (HttpError(400, "Your credit balance is too low."), ModelError, "quota is used up"),
        (HttpError(400, "Unsupported value: 'temperature'."), ModelError, "this temperature"),
        (HttpError(400, "max_tokens: 32000 > 8192"), ModelError, "max_tokens. Set a lower"),
        (HttpError(400, "It was flagged.", "invalid_prompt"), NoAnswer, "filter stopped"),
        (HttpError(400, "Output blocked by content filtering policy"), NoAnswer, "filter stopped"),
        (HttpError(424, headers={"x-should-retry": "true"}), Outage, "HTTP 424"),
        (HttpError(400, "Too long.", "context_length_exceeded"), NoAnswer, "too long for"),
        (HttpError(400, "prompt is too long: 9 tokens > 8"), NoAnswer, "too long for"),
        (HttpError(400, "request exceeds the available context size"), NoAnswer, "too long for"),
        (HttpError(429), Outage, "rate limit"),
        (HttpError(500), Outage, "HTTP 500"),
        (HttpError(529), Outage, "HTTP 529"),
        (Raw("<h1>Bad gateway</h1>", 502, "text/html"), Outage, "HTTP 502"),
        (Drop(), Outage, "connection to 127.0.0.1:"),
        (Raw('{"id": "cut'), Outage, "could not be read"),
        (Raw("{}"), Outage, "could not be read"),
        (Raw('{"choices": []}'), Outage, "could not be read"),
        (Raw("<html>Sign in</html>", content_type="text/html"), Outage, "could not be read"),
    ],
)
def test_each_failure_has_its_kind_and_cause(serve, name, reply, kind, words):
    serve([reply])
    error = failure(name)
    assert type(error) is kind
    assert words in str(error)
    assert str(error).startswith(name)


def test_an_answer_that_a_gateway_broke_off_is_an_outage(serve):
    serve([Text('{"na', "error")])
    assert isinstance(failure("gpt-6-sol"), Outage)


def test_a_timeout_is_an_outage(serve, name):
    serve([Delay(60, "late")])
    error = failure(name, timeout=0.05)
    assert isinstance(error, Outage)
    assert "raise the timeout" in str(error)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "7", "Retry-After-Ms": "6500"}, 6.5),
        ({"Retry-After": "-3"}, 0),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "inf"}, None),
        ({}, None),
    ],
)
def test_retry_after(serve, name, headers, seconds):
    serve([HttpError(429, headers=headers)])
    assert failure(name).retry_after == seconds


def test_retry_after_as_a_date(serve):
    serve(
        lambda _: HttpError(503, headers={"Retry-After": formatdate(time.time() + 90, True, True)})
    )
    assert failure("gpt-6-sol").retry_after == pytest.approx(90, abs=10)


def test_a_passing_outage_is_retried(serve, name):
    briefly = {"Retry-After-Ms": "1"}
    serve([HttpError(429, headers=briefly), HttpError(500, headers=briefly), "{}"])
    assert open_provider_model(name).ask(QUESTION).text == "{}"


@pytest.mark.parametrize(
    ("model", "said", "advice"),
    [
        ("gpt-4", "The model `gpt-4` has been deprecated.", "no longer serves.*such as gpt-6"),
        ("claude-2.0-old", "model: claude-2.0-old", "no longer serves.*such as claude-"),
        ("ollama:llama3:8b", 'model "llama3:8b" not found', "`ollama pull llama3:8b`"),
    ],
)
def test_a_model_that_is_not_served_says_how_to_pick_another(serve, model, said, advice):
    serve([HttpError(404, said)])
    with pytest.raises(ModelError, match=advice):
        open_provider_model(model).ask(QUESTION)


def test_a_gateway_is_not_credited_with_the_providers_models(serve):
    server = serve([HttpError(404, "Unknown.", "model_not_found")])
    assert "one that it lists" in str(failure("gpt-4", base_url=server.openai_url))


def test_a_base_url_without_its_path_is_not_blamed_on_the_model(serve):
    assert "ends in /v1" in str(failure("llama3", base_url=serve([]).url))


def test_an_unreachable_ollama_says_how_to_start_it(serve):
    serve([Drop()])
    assert "ollama serve" in str(failure("ollama:llama3"))


def test_a_server_that_wants_a_key_names_the_variable_for_it(serve):
    server = serve([HttpError(401)])
    assert "Set KINESIC_API_KEY" in str(failure("llama3", base_url=server.openai_url))


def test_a_temperature_that_langchain_refuses_before_asking(serve):
    serve([])
    error = failure("claude-sonnet-5-6", temperature=0.2)
    assert type(error) is ModelError
    assert "refuses this temperature" in str(error)


@pytest.mark.parametrize("status", [400, 401, 500])
@pytest.mark.parametrize("padding", [0, 285], ids=["early", "where-the-message-is-cut"])
def test_an_echoed_key_is_in_no_message_or_traceback(serve, name, status, padding):
    serve(lambda request: HttpError(status, f"{'.' * padding}Got {request.key}"))
    shown = "".join(traceback.format_exception(failure(name)))
    assert "[key]" in shown
    assert "made-up" not in shown


def test_a_partly_masked_key_is_hidden_too(serve):
    serve([HttpError(401, "Incorrect API key provided: sk-abcd********wxyz.")])
    assert "wxyz" not in str(failure("gpt-4"))


@pytest.mark.parametrize(
    ("raised", "kind"),
    [
        (ModelRateLimitError("Slow down."), Outage),
        (ConnectionResetError(), Outage),
        (TimeoutError(), Outage),
        (ValueError("No weights."), ModelError),
    ],
)
def test_the_errors_of_other_chat_models(raised, kind):
    def replies():
        raise raised
        yield

    with pytest.raises(ModelError) as caught:
        ChatModel(GenericFakeChatModel(messages=replies())).ask(QUESTION)
    assert type(caught.value) is kind
