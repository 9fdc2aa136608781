import asyncio
import json

import httpx2

from kinesic.agents import Workspace
from kinesic.mcp_server.engine import engine_app
from kinesic.motion import KinesicError
from kinesic.motion.library import Library
from support.npc_events import events_in

EXAMPLES = 30
_LIBRARY = Library([])


def seeds():
    """Each is three lines: the bodies that make a character, give it a turn, and interrupt it."""
    made = {"persona": "A smith.", "things": {"door": [2, 1, 3]}, "deadline": 0.5}
    made |= {"mood": "sad", "style": {"like": "gruff", "size": 1.2}, "seed": 3}
    turns = [
        {"text": "Nod twice", "time": 2},
        {
            "line": "[gesture: look at well] So. Yes.",
            "word_times": [0, 0.4],
            "things": {"well": [1, 0, 2]},
        },
    ]
    return [
        "\n".join(map(json.dumps, (made, turn, {"time": 0.5, "listen": 2}))).encode()
        for turn in turns
    ]


def read(data, folder):
    asyncio.run(converse(*[*data.split(b"\n"), b"", b""][:3], folder))


async def converse(made, turn, cut, folder):
    app = engine_app(Workspace(folder, library=_LIBRARY))
    async with httpx2.AsyncClient(
        transport=httpx2.ASGITransport(app), base_url="http://app"
    ) as http:
        path = f"/npcs/{sound(await http.post('/npcs', content=made)).json()['id']}"
        events = events_in(sound(await http.post(f"{path}/turns", content=turn)).text)
        assert events[-1]["type"] == "done", events[-1]
        events += sound(await http.post(f"{path}/interrupt", content=cut)).json()["events"]
        json.dumps(events, allow_nan=False)


def sound(response):
    if response.is_client_error:
        raise KinesicError(response.json()["error"])
    return response.raise_for_status()
