import asyncio
import inspect

import anthropic
import openai
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

from kinesic.agents.npc import Actor
from kinesic.motion import KinesicError
from support.model_streams import Stream

PIECES = ["[gest", "ure: wave] Hel", "lo there."]
ASKED = [{"role": "user", "content": "Hi"}]
CHAT = {"model": "gpt-4", "messages": ASKED, "stream": True}
MESSAGES = {"model": "claude-sonnet-5-6", "messages": ASKED, "max_tokens": 99, "stream": True}


async def openai_chat():
    return await openai.AsyncOpenAI().chat.completions.create(**CHAT)


async def openai_responses():
    return await openai.AsyncOpenAI().responses.create(model="gpt-4", input="Hi", stream=True)


async def anthropic_messages():
    return await anthropic.AsyncAnthropic().messages.create(**MESSAGES)


STREAMS = {
    "langchain openai": lambda: ChatOpenAI(model="gpt-4").astream("Hi"),
    "langchain anthropic": lambda: ChatAnthropic(model="claude-sonnet-5-6").astream("Hi"),
    "langchain, blocking": lambda: ChatOpenAI(model="gpt-4").stream("Hi"),
    "openai": openai_chat,
    "openai responses": openai_responses,
    "openai, blocking": lambda: openai.OpenAI().chat.completions.create(**CHAT),
    "anthropic": anthropic_messages,
    "anthropic, blocking": lambda: anthropic.Anthropic().messages.create(**MESSAGES),
}


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_is_performed_as_its_sdk_gives_it(serve, name):
    async def converse():
        stream = STREAMS[name]()
        stream = await stream if inspect.isawaitable(stream) else stream
        return await Actor().perform_line_async(stream)

    serve([Stream(PIECES)])
    said = asyncio.run(converse())
    assert (said.text, [gesture.name for gesture in said.gestures]) == ("Hello there.", ["wave"])


def test_a_stream_of_something_else_is_refused():
    with pytest.raises(KinesicError, match="Yield strings"):
        Actor().perform_line([1, 2])


def test_ollamas_chunks_are_spoken_without_their_thinking():
    chunks = [{"message": {"content": "", "thinking": "Hm."}}, {"message": {"content": "Yes."}}]
    assert Actor().perform_line(chunks).text == "Yes."
