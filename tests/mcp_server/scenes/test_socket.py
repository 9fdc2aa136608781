"""The socket, by a client that knows only docs/wire.md. Clocks are paused, and set by hand."""

import asyncio
import gc
import socket
from contextlib import asynccontextmanager

import numpy as np
import pytest
from websockets.exceptions import InvalidStatus

from kinesic.agents import Workspace
from kinesic.agents.voices import Utterance
from kinesic.mcp_server.engine import engine_app
from kinesic.mcp_server.roster import Roster
from kinesic.mcp_server.scenes import client as clients
from kinesic.mcp_server.scenes import endpoint, rooms
from kinesic.mcp_server.scenes.puppet import Puppet
from kinesic.mcp_server.scenes.room import Room
from kinesic.motion import parse, score
from kinesic.motion import rotations as rot
from support.model_server import HttpError, ToolCall
from support.model_streams import Stream
from support.servers import in_this_loop
from support.speech import hum
from support.wire_client import FPS, Refused, joined


class Hum:
    name = "hum"

    async def speak(self, sentence):
        return Utterance(hum((0.1, 0.9), seconds=1), word_times=[0.1])


@asynccontextmanager
async def served(model="offline", **roster):
    workspace = Workspace(model=model)
    async with in_this_loop(engine_app(workspace, Roster(workspace, **roster))) as http:
        yield http


@asynccontextmanager
async def with_mara(http, **fields):
    async with joined(http.base_url) as client:
        await client.open_paused(1)
        await client.ask("add", actor="Mara", seed=1, **fields)
        yield client


def room_of(client):
    name = client.scene["scene"]
    return next((o for o in gc.get_objects() if type(o) is Room and o.name == name), None)


async def eventually(test):
    async with asyncio.timeout(60):
        while not test():
            await asyncio.sleep(0.02)


def test_frames_keep_ahead_of_the_clock_and_are_the_servers_own_for_few_bytes():
    line = "The bridge went down in the flood, [gesture: shrug] and nobody has built it again."

    async def play():
        async with served() as http, with_mara(http, place=[3, 0, 1], facing=170) as client:
            await client.until(lambda: client.batches)
            assert client.frame_bytes + client.text_bytes < 20_000
            await client.ask("say", actor="Mara", line=line)
            end, before = (await client.hear("done"))["end"], client.frame_bytes
            for time in np.arange(1, end, 0.5):
                await client.ask("clock", time=time)
                assert (time + 1) * FPS < max(client.frames["Mara"]) < (time + 6) * FPS
            assert (client.frame_bytes - before) / (end - 1) < 4000
            clip = room_of(client).scene.npcs["Mara"].actor.clip(1, end)
            return clip, await client.poses("Mara", FPS, FPS + clip.frames)

    clip, (hips, rotations, curves) = asyncio.run(play())
    assert np.degrees(rot.angle_between(rotations, clip.rotations).max()) < 0.25
    assert np.abs(hips - clip.root).max() < 0.001
    assert curves.max() > 0.5


def test_little_is_sent_ahead_of_a_line_that_is_still_being_written(serve):
    serve([Stream(["[gesture: wave] Well, well. ", 600])])

    async def play():
        async with served("gpt-4") as http, with_mara(http) as client:
            await client.ask("tell", actor="Mara", text="Well?")
            await client.hear("gesture")
            for time in (5, 6, 7, 8):
                await client.ask("clock", time=time)
                assert max(client.frames["Mara"]) < (time + 3) * FPS

    asyncio.run(play())


def test_one_who_joins_is_told_how_things_stand_and_all_hear_what_follows():
    async def meet():
        async with (
            served(voices=[Hum()]) as http,
            with_mara(http, style="gruff") as first,
            joined(http.base_url) as second,
        ):
            await first.ask("place", name="mug", place=[0.3, 1, 0.4], use="hold")
            await first.ask("do", actor="Mara", direction="pick up mug")
            scene = await second.open(scene=first.scene["scene"])
            assert (scene["time"], scene["speed"], scene["voices"]) == (1, 0, ["hum"])
            assert scene["things"] == first.all("thing")
            assert second.actors["Mara"]["style"] == "gruff"
            assert second.all("grab") == first.all("grab") != []

            await second.ask("say", actor="Mara", line="Mine.")
            await first.hear("done", actor="Mara", text="Mine.")
            ((name, _, wav),) = first.sounds
            assert (name, wav[:4]) == ("Mara", b"RIFF")

            await second.ask("remove", name="Mara")
            await second.ask("add", actor="Bram", voice="")
            assert (await first.hear("actor", actor="Bram"))["number"] == 0
            await second.ask("close")
            await first.reading
            assert (first.socket.close_code, list(first.actors)) == (1000, ["Bram"])

    asyncio.run(meet())


def test_each_client_has_the_detail_that_it_asks_for():
    line = "The bridge went down in the flood, and nobody has built it again."

    async def watch():
        async with served() as http, with_mara(http, detail="hidden") as first:
            actor = room_of(first).scene.npcs["Mara"].actor
            await first.ask("say", actor="Mara", line=line)
            await first.hear("done", text=line)
            assert (actor.detail, first.batches) == ("hidden", [])

            await first.ask("clock", time=2)
            await first.ask("set", actor="Mara", detail="far")
            *_, curves = await first.poses("Mara", 2 * FPS, 3 * FPS)
            assert (actor.detail, curves.any()) == ("far", False)
            async with joined(http.base_url) as second:
                await second.open(scene=first.scene["scene"])
                await second.ask("clock", time=3)
                assert (await second.poses("Mara", 3 * FPS, 4 * FPS))[2].max() > 0.3
                assert not (await first.poses("Mara", 3 * FPS, 4 * FPS))[2].any()
            await eventually(lambda: actor.detail == "far")

    asyncio.run(watch())


def test_an_idle_loop_is_encoded_once(monkeypatch):
    async def idle():
        async with served() as http, with_mara(http) as client:
            for time in range(2, 94, 2):
                if time == 68:
                    monkeypatch.setattr(Puppet, "channels", None)
                await client.ask("clock", time=time)
                played = await client.poses("Mara", time * FPS, (time + 1) * FPS)
            return played, room_of(client).scene.npcs["Mara"].actor.clip(time, time + 1)

    (_, rotations, _), clip = asyncio.run(idle())
    assert np.degrees(rot.angle_between(rotations, clip.rotations[:FPS]).max()) < 0.25


def test_a_turn_is_a_file_long_after_its_frames_are_forgotten():
    async def fetch():
        async with served() as http, with_mara(http) as client:
            path = f"/scenes/{client.scene['scene']}/Mara/motion.json"
            assert "no turn" in (await http.get(path)).text
            await client.ask("say", actor="Mara", line="[gesture: wave] Hello.")
            await client.hear("done")
            await client.ask("clock", time=100)
            await client.ask("look", actor="Mara", target=[1, 1, 1])
            return parse((await http.get(path)).text)

    assert score(asyncio.run(fetch()), ["right_hand above right_shoulder"]).intent_met


def test_a_models_call_is_answered_and_its_failure_is_an_error_of_the_actor(serve):
    calling = Stream([], calls=(ToolCall("open_gate", {}),))
    server = serve([calling, Stream(["Stuck."]), HttpError(401)])

    async def talk():
        async with served("gpt-4") as http, with_mara(http, tools=[{"name": "open_gate"}]) as c:
            await c.ask("tell", actor="Mara", text="Open up.")
            await c.ask("result", actor="Mara", call=(await c.hear("call"))["id"], result="Jammed")
            await c.hear("done", text="Stuck.")
            await c.ask("tell", actor="Mara", text="Again.")
            return await c.hear("error", actor="Mara")

    assert "OPENAI_API_KEY" in asyncio.run(talk())["message"]
    assert server.requests[1].tool_results == ["Jammed"]


async def stall(client, room, servers_end):
    """Stop reading, and be sent more than all the buffers on the way can hold."""
    transport = client.socket.transport
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    transport.pause_reading()
    for _ in range(16):
        servers_end.send({"type": "note", "message": "-" * 2**20})
        await asyncio.sleep(0)
    await eventually(lambda: len(room.clients) < 2 or any(each.closing for each in room.clients))


@pytest.mark.parametrize("way", ["stalls", "vanishes"])
def test_a_client_that_fails_costs_the_others_nothing_and_leaves_nothing(way, serve, monkeypatch):
    model = serve([Stream(["Let me think. ", 600])])
    monkeypatch.setattr(rooms, "KEPT_SECONDS", 0)
    monkeypatch.setattr(clients, "MOST_UNSENT", 2**21)
    monkeypatch.setattr(clients, "PATIENCE", 0.3 if way == "stalls" else 600)

    async def fail():
        async with served("gpt-4", most=3) as http:
            before = asyncio.all_tasks()
            async with joined(http.base_url) as bad:
                async with with_mara(http) as good:
                    others = set((room := room_of(good)).clients)
                    await bad.open(scene=good.scene["scene"])
                    await bad.ask("add", actor="Bram")
                    await bad.ask("tell", actor="Bram", text="Well?")
                    await bad.hear("speech")
                    await stall(bad, room, *(room.clients - others))
                    del room, others

                    await good.ask("say", actor="Mara", line="Next, please.")
                    await good.hear("done", actor="Mara")
                    await good.ask("clock", time=20)
                    await good.poses("Mara", 20 * FPS, 21 * FPS)
                if way == "vanishes":
                    bad.socket.transport.abort()
                await eventually(lambda: asyncio.all_tasks() - before <= {bad.reading})
                bad.socket.transport.abort()
            gc.collect()
            assert room_of(good) is None
            assert [(await http.post("/npcs")).status_code for _ in "123"] == [201] * 3

    asyncio.run(fail())
    (call,) = model._connections
    assert call.recv(1, socket.MSG_DONTWAIT) == b""


def test_a_scene_is_kept_for_one_who_comes_back_but_its_turns_stop(serve):
    serve([Stream(["Let me think. ", 600])])

    async def return_():
        async with served("gpt-4") as http:
            async with with_mara(http) as first:
                await first.ask("tell", actor="Mara", text="Well?")
                await first.hear("speech")
                actor = room_of(first).scene.npcs["Mara"].actor
            await eventually(lambda: not actor.is_streaming)
            async with joined(http.base_url) as again:
                with pytest.raises(Refused) as refusal:
                    await again.open(scene="scene_" + "0" * 24)
                assert refusal.value.answer["gone"] is True
                await again.open(scene=first.scene["scene"])
                assert [said for said, _ in again.actors["Mara"]["history"]] == ["Well?"]

    asyncio.run(return_())


def test_characters_scenes_and_clients_each_have_a_limit(monkeypatch):
    monkeypatch.setattr(rooms, "MOST_SCENES", 1)
    monkeypatch.setattr(rooms, "MOST_IN_A_SCENE", 1)
    monkeypatch.setattr(endpoint, "MOST_SOCKETS", 2)

    async def crowd():
        async with served(most=1) as http, joined(http.base_url) as late:
            async with with_mara(http) as first:
                assert (await http.post("/npcs")).status_code == 429
                with pytest.raises(Refused, match="at most 1 characters"):
                    await first.ask("add", actor="Bram")
                with pytest.raises(Refused, match="at most 1 scenes"):
                    await late.open()
                with pytest.raises(Refused, match="At most 1 clients"):
                    await late.open(scene=first.scene["scene"])
                with pytest.raises(InvalidStatus, match="429"):
                    await joined(http.base_url).__aenter__()
                room = room_of(first)
            await eventually(lambda: not room.clients)
            # A scene that no one has open gives way, and so do its actors.
            await late.open()
            with pytest.raises(Refused, match="no mood"):
                await late.ask("add", actor="Bram", mood="xyzzy")
            await late.ask("add", actor="Bram")

    asyncio.run(crowd())


def test_a_flood_is_taken_no_faster_than_the_rate_and_none_of_it_is_lost(monkeypatch):
    monkeypatch.setattr(endpoint, "RATE", 130)
    monkeypatch.setattr(endpoint, "BURST", 20)

    async def flood():
        async with served() as http, joined(http.base_url) as client:
            await client.open()
            await asyncio.gather(*(client.now() for _ in range(41)))
            return client.all("clock")

    clocks = asyncio.run(flood())
    assert clocks[-1]["time"] > 0.24


REFUSED = {
    "Use one of: open, add": {"type": "shouting"},
    'Did you mean "from"': {"type": "tell", "actor": "Mara", "text": "Hi", "form": "Bram"},
    "outside the folder": {"type": "add", "actor": "Bram", "character": "../hero.glb"},
    "no style": {"type": "add", "actor": "Bram", "style": "gruff.json"},
    "not started with --voice": {"type": "add", "actor": "Bram", "voice": "piper:any"},
    "'full', 'far' or 'hidden'": {"type": "set", "actor": "Bram", "detail": "near"},
    "goes back at most 2 s": {"type": "clock", "time": 1},
    "has a scene open": {"type": "open"},
}


def test_a_refusal_has_the_fix():
    async def blunder():
        async with served() as http, joined(http.base_url) as client:
            with pytest.raises(Refused, match="No scene is open"):
                await client.now()
            await client.open(scene=None)
            await client.ask("clock", time=60)
            for fix, message in REFUSED.items():
                with pytest.raises(Refused, match=fix):
                    await client.ask(message["type"], **message)
            assert not client.actors

    asyncio.run(blunder())
