"""A client's messages, one a line. Each is taken or refused, and then the scene still answers."""

import asyncio
import json

from kinesic.agents import Workspace
from kinesic.mcp_server.engine import engine_app
from kinesic.motion.library import Library

EXAMPLES = 40
_LIBRARY = Library([])
_OPENING = {"type": "open"}, {"type": "clock", "time": 1, "speed": 0}
_MARA = {"actor": "Mara"}
_MUG = {"name": "mug", "place": [0.3, 1, 0.4], "size": [0.1, 0.1, 0.1], "use": "hold"}


def seeds():
    add = {"type": "add", **_MARA, "seed": 3}
    exchanges = (
        [
            {"type": "place", "id": 1, **_MUG},
            {"type": "place", "id": "x", "name": "player", "place": [0, 1.6, 2], "facing": 180},
            {"type": "clock", "time": 2.5, "speed": 0},
            {"type": "save", "id": 2},
            {"type": "remove", "name": "mug"},
        ],
        [
            add | {"place": [1, 0, 0], "facing": 20, "mood": "sad", "style": "gruff", "voice": ""},
            {"type": "say", **_MARA, "line": "So.", "word_times": [0.1], "visemes": [[0, "aa"]]},
            {"type": "interrupt", **_MARA, "listen": 2},
            {"type": "set", **_MARA, "mood": "glad", "style": {"like": "gruff", "size": 1.2}},
        ],
        [
            add | {"legs": "game", "tools": [{"name": "pay"}]},
            {"type": "place", "name": "Mara", "place": [1, 0, 1], "facing": 90},
            {"type": "look", **_MARA, "target": [[0, [1, 1, 1]], [1, [2, 1, 0]]]},
            {"type": "release", **_MARA},
            {"type": "tell", **_MARA, "text": "Nod", "mood": "sad", "from": "player"},
        ],
        [
            add,
            {"type": "place", **_MUG},
            {"type": "do", **_MARA, "direction": "go to mug", "route": [[1, 0, 0]]},
            {"type": "result", **_MARA, "call": "c1", "result": {"paid": [1, 2]}},
            {"type": "open", "scene": "scene_0", "save": {"kind": "scene", "version": 1}},
        ],
    )
    return ["\n".join(map(json.dumps, messages)).encode() for messages in exchanges]


def read(data, folder):
    lines = data.decode(errors="replace").split("\n")
    answers = asyncio.run(converse([*map(json.dumps, _OPENING), *lines], folder))
    assert [answer for answer in answers if "a bug" in answer.get("message", "")] == []
    assert answers[-1] == {"type": "ok", "id": "last"}


async def converse(lines, folder):
    """Be the server to the app, and return the JSON that it sends up to its last answer."""
    sent, answers = asyncio.Queue(), []
    sent.put_nowait({"type": "websocket.connect"})
    sent.put_nowait({"type": "websocket.receive", "bytes": b"\x01\x00"})
    for line in [*lines, '{"type": "clock", "id": "last"}']:
        sent.put_nowait({"type": "websocket.receive", "text": line})

    async def hear(message):
        if "text" in message and answers[-1:] != [{"type": "ok", "id": "last"}]:
            answers.append(answer := json.loads(message["text"]))
            if answer.get("id") == "last":
                sent.put_nowait({"type": "websocket.disconnect", "code": 1000})

    scope = {"type": "websocket", "path": "/scene", "headers": [], "query_string": b""}
    app = engine_app(Workspace(folder, library=_LIBRARY))
    await app(scope | {"subprotocols": ["kinesic.1"]}, sent.get, hear)
    return answers
