"""A server that is left running: what one game sends must not wear it out, or stop its gestures."""

import asyncio
import gc
import os
import tracemalloc
from contextlib import asynccontextmanager, contextmanager

import pytest

from kinesic.agents import Workspace
from kinesic.mcp_server.engine import engine_app
from kinesic.motion import score
from support.npc_events import events_in, playback_of
from support.servers import in_this_loop
from support.sweeps import sweep, thorough

CUES = "wave", "nod twice", "walk forward 2 steps", "shrug", "turn around"


@asynccontextmanager
async def talking(workspace=None, **fields):
    """Give a client, and the path of a new character."""
    async with in_this_loop(engine_app(workspace or Workspace())) as client:
        yield client, f"/npcs/{(await client.post('/npcs', json=fields)).json()['id']}"


async def turn(client, npc, line, **more):
    events = events_in((await client.post(f"{npc}/turns", json={"line": line, **more})).text)
    assert events[-1]["type"] == "done"
    return events


@contextmanager
def tracing():
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def megabytes_held():
    gc.collect()
    return tracemalloc.get_traced_memory()[0] / 1e6


@pytest.mark.parametrize(
    ("then", "between"), sweep([(0, None), (0, "interrupt"), (480, "interrupt"), (480, None)], 2)
)
def test_a_clock_that_is_set_back_stops_no_gesture(then, between):
    async def talk():
        async with talking() as (client, npc):
            # By the second turn, all that was before the first has been forgotten.
            for time in (500, 530):
                await turn(client, npc, "[gesture: bow] Goodbye.", time=time)
            if between:
                await client.post(f"{npc}/{between}", json={"time": then})
            return await turn(client, npc, "[gesture: wave] Hello again.", time=then + 1)

    events = asyncio.run(talk())
    [wave] = [event for event in events if event["type"] == "gesture"]
    assert wave["name"] == "wave" and then < wave["start"] < then + 2
    played = playback_of(events).clip(wave["start"], wave["end"])
    assert score(played, ["right_hand above right_shoulder"]).intent_met


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("turns", {"line": "Hm.", "mood": "purple"}),
        ("turns", {"line": "Hm.", "word_times": [700]}),
        ("turns", {"line": "Hm.", "things": {"door": [1]}}),
        ("turns", {"line": "Hm.", "text": "and a line"}),
        ("turns", {"text": " "}),
        ("place", {"place": [1, 0, 0]}),
        ("interrupt", {"listen": -1}),
        ("look", {"target": "the moon"}),
    ],
)
def test_no_refused_request_moves_the_clock(route, body):
    async def talk():
        async with talking(detail="hidden") as (client, npc):
            refused = await client.post(f"{npc}/{route}", json=body | {"time": 5000})
            return refused.status_code, (await turn(client, npc, "Hm."))[-1]["start"]

    status, start = asyncio.run(talk())
    assert status == 400 and start < 5000


@thorough
def test_a_character_holds_no_more_memory_after_many_turns_than_after_a_few():
    async def talk():
        held = []
        async with talking() as (client, npc):
            for number in range(9 * len(CUES)):
                line = f"That is [gesture: {CUES[number % len(CUES)]}] story {number}."
                await turn(client, npc, line, time=10 * number)
                held += [megabytes_held()] if (number + 1) % (3 * len(CUES)) == 0 else []
        return held

    with tracing():
        few, _, many = asyncio.run(talk())
    # The motion of one turn is 0.2 MB or more, and there were thirty between.
    assert many - few < 1


@thorough
def test_a_long_line_takes_little_of_the_servers_own_memory():
    line = "Well, that is a long story, my friend, and [gesture: wave] I shall tell it. " * 20

    async def talk():
        async with talking() as (client, _):
            with tracing():
                answer = await client.post("/tools/perform_line", json={"line": line})
                return answer.json()["duration"], tracemalloc.get_traced_memory()[1] / 1e6

    seconds, megabytes = asyncio.run(talk())
    # Working it out takes about 0.7 MB for each second.
    assert seconds > 80 and megabytes < 10


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_no_route_waits_for_a_named_pipe(tmp_path):
    os.mkfifo(tmp_path / "hero.glb")

    async def ask():
        async with in_this_loop(engine_app(Workspace(tmp_path))) as http:
            nod = (await http.post("/tools/request_animation", json={"text": "nod"})).json()
            hero = {"character": "hero.glb"}
            return await asyncio.gather(
                http.post("/npcs", json=hero),
                http.get(f"/clips/{nod['clip_id']}.glb", params=hero),
                http.post("/tools/perform_line", json={"line": "Hm."} | hero),
                http.post("/tools/describe_clip", json={"clip": "hero.glb"}),
            )

    answers = asyncio.run(ask())
    assert [(a.status_code, "is a pipe" in a.text) for a in answers] == [(400, True)] * 4
