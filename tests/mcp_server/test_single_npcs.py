"""What the routes give one NPC of all that a scene has: a place, errands, tools and a save."""

import asyncio
import json

import numpy as np

from kinesic.agents import Workspace
from kinesic.mcp_server.engine import engine_app
from support.model_server import ToolCall
from support.model_streams import Stream
from support.npc_events import events_in
from support.servers import in_this_loop

MUG = {"place": [2.3, 1, 1.4], "size": [0.08, 0.1, 0.08], "use": "hold"}


def hips(answer):
    motion = next(event for event in answer["events"] if event["type"] == "motion")
    return np.array(motion["frames"]["root"][:3])


def test_it_begins_at_its_place_picks_a_thing_up_and_is_made_again_from_its_save():
    async def use():
        async with in_this_loop(engine_app(Workspace())) as http:
            fields = {"persona": "A smith.", "place": [2, 0, 1], "things": {"mug": MUG}, "seed": 4}
            made = (await http.post("/npcs", json=fields)).json()
            path = f"/npcs/{made['id']}"
            assert np.abs(hips(made)[::2] - (2, 1)).max() < 0.1
            refusal = await http.post(f"{path}/place", json={"place": [0, 0, 0]})
            assert 'legs "game"' in refusal.json()["error"]

            done = (await http.post(f"{path}/do", json={"direction": "pick up mug"})).json()
            (grab,) = (event for event in done["events"] if event["type"] == "grab")
            await http.post(f"{path}/look", json={"time": grab["time"] + 5, "target": "mug"})
            save = (await http.get(f"{path}/save")).json()

            again = (await http.post("/npcs", json={"save": save})).json()
            assert (again["seed"], again["time"] >= grab["time"] + 5) == (4, True)
            assert np.abs(hips(again)[::2] - (2, 1)).max() < 0.5
            return (await http.get(f"/npcs/{again['id']}/save")).json()

    save = asyncio.run(use())
    assert (save["persona"], [grab["thing"] for grab in save["holding"]]) == ("A smith.", ["mug"])


def test_a_hidden_npc_talks_with_no_frames_until_it_is_shown():
    def frames(events):
        return [event["frames"] for event in events if event["type"] == "motion"]

    async def use():
        async with in_this_loop(engine_app(Workspace())) as http:
            made = (await http.post("/npcs", json={"detail": "hidden"})).json()
            path = f"/npcs/{made['id']}"
            unseen = events_in((await http.post(f"{path}/turns", json={"line": "Hm."})).text)
            assert (frames(made["events"] + unseen), unseen[-1]["text"]) == ([], "Hm.")
            far = await http.post(f"{path}/turns", json={"line": "So.", "detail": "far"})
            assert {len(each["curves"]) for each in frames(events_in(far.text))} == {0}
            shown = (await http.post(f"{path}/detail", json={"detail": "full"})).json()
            assert frames(shown["events"])[0]["curves"]

    asyncio.run(use())


def test_a_call_in_a_turns_stream_is_answered_by_another_request(serve):
    server = serve([Stream([], calls=(ToolCall("open_gate", {}),)), Stream(["Stuck."])])

    async def talk():
        async with in_this_loop(engine_app(Workspace(model="gpt-4"))) as http:
            fields = {"tools": [{"name": "open_gate"}], "legs": "game"}
            path = f"/npcs/{(await http.post('/npcs', json=fields)).json()['id']}"
            assert (await http.post(f"{path}/place", json={"place": [1, 0, 0]})).is_success
            async with http.stream("POST", f"{path}/turns", json={"text": "Open up."}) as turn:
                async for line in turn.aiter_lines():
                    event = json.loads(line[6:]) if line.startswith("data: ") else {}
                    if event.get("type") == "call":
                        result = {"call": event["id"], "result": {"jammed": True}}
                        assert (await http.post(f"{path}/result", json=result)).status_code == 204
            return (await http.post(f"{path}/result", json=result)).status_code

    assert asyncio.run(talk()) == 400
    assert server.requests[1].tool_results == ['{"jammed": true}']
