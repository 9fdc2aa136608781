"""A model that calls the game's tools, through the real SDKs."""

import asyncio

import pytest
from langchain_openai import ChatOpenAI

from kinesic.agents.npc import Call, Done, Note, Npc, game_tools
from kinesic.motion import KinesicError
from support.acting import gather, of
from support.model_streams import Stream
from support.model_wire import ToolCall

GATE = {"name": "open_gate", "parameters": {"properties": {"wide": {"type": "boolean"}}}}


def price(item: str) -> dict:
    """Look up what something costs."""
    return {"silver": {"sword": 12}[item]}


def calling(name, *pieces, **arguments):
    return Stream(list(pieces), calls=(ToolCall(name, arguments),))


def reply(npc, text="Well?"):
    return asyncio.run(gather(npc.reply(text)))


@pytest.mark.parametrize("model", ["gpt-4", "anthropic:claude-x"])
def test_a_function_is_run_and_the_model_speaks_on_and_remembers(serve, model):
    server = serve(
        [calling("price", "Let me see.", item="sword"), Stream(["Twelve."]), Stream(["Aye."])]
    )
    events = reply(npc := Npc(model=model, tools=[price]))
    (call,), (done,) = of(Call, events), of(Done, events)
    assert (call.name, call.arguments, done.text) == (
        "price",
        {"item": "sword"},
        "Let me see. Twelve.",
    )
    assert done.word_times[2] < call.time <= done.word_times[3]
    reply(npc)
    assert [request.tools for request in server.requests] == [["price"]] * 3
    assert [request.tool_results for request in server.requests[1:]] == [['{"silver": 12}']] * 2


def test_the_game_answers_a_call_of_a_tool_that_it_only_declared(serve):
    async def run():
        npc = Npc(model="gpt-4", tools=[GATE])
        async for event in npc.reply("Open up."):
            if isinstance(event, Call):
                npc.answer(event.id, "It is jammed.")
                with pytest.raises(KinesicError, match="once"):
                    npc.answer(event.id, "")
        return event

    server = serve([calling("open_gate", wide=True), Stream(["No luck."])])
    assert asyncio.run(run()).text == "No luck."
    assert server.requests[1].tool_results == ["It is jammed."]


@pytest.mark.parametrize(
    ("asked", "told", "reaches_the_game"),
    [
        (calling("open_gait"), 'Did you mean "open_gate"', False),
        (calling("open_gate", wide="very"), "$.wide", False),
        (calling("open_gate"), "No result came", True),
        (calling("price", item="moon"), "It failed", True),
    ],
)
def test_a_call_that_goes_wrong_is_told_to_the_model(
    serve, monkeypatch, asked, told, reaches_the_game
):
    if told == "No result came":
        monkeypatch.setattr(game_tools, "PATIENCE", 0.01)
    server = serve([asked, Stream(["Sorry."])])
    events = reply(Npc(model="gpt-4", tools=[GATE, price]))
    assert told in server.requests[1].tool_results[0] and told in of(Note, events)[0].message
    assert (bool(of(Call, events)), events[-1].text) == (reaches_the_game, "Sorry.")


@pytest.mark.parametrize(
    "parameters",
    [{"$ref": "#/description", "description": "x"}, {"properties": {"x": {"multipleOf": 0.5}}}],
)
def test_a_schema_that_cannot_be_applied_fails_only_its_call(parameters):
    tools = game_tools.GameTools([{"name": "a", "parameters": parameters}])
    with pytest.raises(game_tools.ToolFailed, match="cannot be applied"):
        tools.check("a", {"x": 10**400})


def test_a_model_that_only_calls_is_stopped(serve):
    server = serve(lambda _: calling("price", item="sword"))
    assert "rounds of tools" in of(Note, reply(Npc(model="gpt-4", tools=[price])))[0].message
    assert len(server.requests) == 5


def test_an_answer_that_is_cut_off_says_so_and_calls_nothing(serve):
    serve([Stream(["It costs"], "cut_off", calls=(ToolCall("price", {"item": "sw"}),))])
    events = reply(Npc(model="anthropic:claude-x", tools=[price]))
    assert ["cut off" in note.message for note in of(Note, events)] == [True] and not of(
        Call, events
    )


def test_a_bound_models_calls_are_events(serve):
    server = serve([calling("price", "Hm.", item="sword")])
    events = reply(Npc(model=ChatOpenAI(model="gpt-4").bind_tools([price])))
    assert [call.arguments for call in of(Call, events)] == [{"item": "sword"}]
    assert [request.tools for request in server.requests] == [["price"]]


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ([{"name": "open gate"}], "A to Z, digits"),
        ([{"name": "a", "parameters": {"type": "thing"}}], "no JSON Schema"),
        ([{"name": "a", "parameters": {"pattern": "a{99999999999}"}}], "no JSON Schema"),
        ([{"name": "a", "description": "a" * 100_000}], "100,000 characters"),
        ([lambda: 0], "docstring"),
        (["pay"], "must be a function"),
        ([price, price], "its own name"),
    ],
)
def test_a_wrong_tool_is_refused_at_once(tools, message):
    with pytest.raises(KinesicError, match=message):
        Npc(tools=tools)
