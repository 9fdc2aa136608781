import asyncio

import pytest

from kinesic.agents.models import Message, NoAnswer, Outage, Question, Settings, load_model
from support.model_streams import Stream

QUESTION = Question((Message("user", "Hello."),), wants="speech")


def pieces(name, **settings):
    async def collect():
        return [piece async for piece in model.stream(QUESTION)]

    model = load_model(name, Settings(retries=0, **settings))
    return asyncio.run(collect())


def test_a_key_is_hidden_wherever_the_pieces_split_it(serve, name):
    serve(lambda request: Stream(["It is ", *request.key[:5], f"{request.key[5:]}, ma", "'am"]))
    assert pieces(name) == ["It is ", "[key], ", "ma'a", "m"]


def test_a_refusal_is_not_taken_for_silence(serve, name):
    serve([Stream([], "refused")])
    with pytest.raises(NoAnswer, match=f"{name}: the model refused"):
        pieces(name)


@pytest.mark.parametrize(
    ("model", "failure"),
    [
        ("claude-sonnet-5-6", {"type": "error", "error": {"type": "overloaded_error"}}),
        ("gpt-6-sol", {"error": {"type": "server_error", "message": "Sorry."}}),
        ("gpt-6-sol", {"choices": [{"index": 0, "delta": {}, "finish_reason": "error"}]}),
    ],
)
def test_a_failure_halfway_is_an_outage(serve, model, failure):
    serve([Stream(["Good ", failure])])
    with pytest.raises(Outage, match="the server failed"):
        pieces(model)


def test_the_wait_for_a_piece_is_the_timeout_and_not_langchains_own(serve, name, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"LANGCHAIN_{provider}_STREAM_CHUNK_TIMEOUT_S", "0.01")
    serve([Stream([0.1, "Yes."]), Stream([60, "Late."])])
    assert pieces(name) == ["Yes."]
    with pytest.raises(Outage, match="raise the timeout"):
        pieces(name, timeout=0.1)
