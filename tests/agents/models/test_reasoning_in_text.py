import asyncio
import json

import pytest

from kinesic.agents import Animator
from kinesic.agents.models import Message, Question, Settings, load_model
from kinesic.agents.models.streaming import stream
from kinesic.agents.npc import Actor, Npc
from support.clips import NOD
from support.model_streams import Stream

QUESTION = Question((Message("user", "Where is the key?"),), wants="speech")
UNOPENED = ["It is under ", "the mat.\n</th", "ink>\n\nNo ", "idea."]


def pieces(model, on_leak=None):
    async def collect():
        return [piece async for piece in stream(model, QUESTION, on_leak)]

    return asyncio.run(collect())


def test_reasoning_is_neither_spoken_nor_remembered(serve, name):
    server = serve([Stream(["<thi", "nk>", *UNOPENED]), "Bye."])
    npc = Npc(model=name)
    assert npc.reply_whole("Where is the key?").text == "No idea."
    npc.reply_whole("Well?")
    assert server.requests[1].messages[-2].text == "No idea."


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_a_whole_line_loses_its_reasoning(opening):
    assert Actor().perform_line(opening + "".join(UNOPENED)).text == "No idea."


def test_the_setting_holds_speech_until_the_closing_tag(serve):
    serve([Stream(UNOPENED), Stream(["No ", "thought."])])
    model = load_model("ollama:r1", Settings(starts_in_reasoning=True))
    assert pieces(model) == ["No ", "idea."]
    assert pieces(model) == ["No thought."]


def test_without_the_setting_the_first_turn_teaches_it(serve, caplog):
    serve([Stream(UNOPENED)] * 2)
    model, leaks = load_model("ollama:r1"), []
    pieces(model, lambda: leaks.append("first"))
    assert pieces(model, lambda: leaks.append("second")) == ["No ", "idea."]
    assert leaks == ["first"]
    assert "--starts-in-reasoning" in caplog.text


def test_a_correction_does_not_show_the_model_its_reasoning(serve):
    server = serve(['<think>Hm.</think>{"tracks": 1}', json.dumps(NOD)])
    Animator("gpt-6-sol", rounds=1).animate("nod")
    assert server.requests[1].messages[-2].text == '{"tracks": 1}'
