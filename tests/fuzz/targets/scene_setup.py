"""What a game says of its scene: things, a direction with its route, and tools with a call."""

import asyncio
import json
from contextlib import aclosing, suppress

import numpy as np

from kinesic.agents.npc import Actor
from kinesic.agents.npc.game_tools import GameTools, ToolFailed

EXAMPLES = 40
_SHAPE = {"things": dict, "do": str, "route": list, "tools": list, "call": dict}


def seeds():
    mug = {"place": [0.3, 1, 0.4], "size": [0.09, 0.11, 0.09], "use": "hold", "facing": 20}
    stool = {"place": [0, 0.45, -0.4], "size": [0.4, 0.45, 0.4], "use": "sit"}
    crate = {"place": [0.2, 0.3, 1], "size": [0.5, 0.6, 0.5], "use": "avoid"}
    coins = {"type": "integer", "minimum": 1, "multipleOf": 1}
    item = {"type": "string", "pattern": "^[a-z]{1,9}$", "enum": ["ale"]}
    parameters = {
        "properties": {"coins": {"$ref": "#/$defs/n"}, "item": item},
        "required": ["item"],
    }
    tool = {
        "name": "pay",
        "description": "Pay.",
        "parameters": parameters | {"$defs": {"n": coins}},
    }
    setups = (
        {"things": {"mug": mug, "player": [0, 1.6, 1]}, "do": "pick up mug and give it to player"},
        {"things": {"stool": stool}, "do": "sit on the stool"},
        {"things": {"crate": crate}, "do": "go to (1, 0, 1.5)", "route": [[-0.5, 0, 1]]},
        {"tools": [{"function": tool}, {"name": "leave"}], "call": {"coins": 2, "item": "ale"}},
    )
    return [json.dumps(setup).encode() for setup in setups]


def read(data, folder):
    try:
        given = {name: kind() for name, kind in _SHAPE.items()} | json.loads(data)
    except (ValueError, TypeError, RecursionError):
        return
    # The signatures, and the routes, ask for this much.
    if all(isinstance(given[name], kind) for name, kind in _SHAPE.items()):
        tools = GameTools(tool for tool in given["tools"] if isinstance(tool, dict))
        for name in tools.specs:
            with suppress(ToolFailed):
                tools.check(name, given["call"])
        if given["do"]:
            asyncio.run(act(given["things"], given["do"], given["route"]))


async def act(things, direction, route):
    async with aclosing(Actor(things=things, clock=float)) as actor:
        events = await actor.do(direction, route=route)
        json.dumps([event.to_json() for event in events], allow_nan=False)
        assert np.isfinite(actor.clip(0, 2).rotations).all()
