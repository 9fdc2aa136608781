"""The save of a scene or of an NPC: it is refused whole, or it plays and can be saved again."""

import asyncio
import json
from contextlib import aclosing

import numpy as np

from kinesic.agents.scene import Scene
from kinesic.motion import KinesicError
from released.surface import LATER_SAMPLES

EXAMPLES = 60


def seeds():
    return [(LATER_SAMPLES / "saves" / name).read_bytes() for name in ("npc.json", "scene.json")]


def read(data, folder):
    try:
        save = json.loads(data)
    except (ValueError, RecursionError):
        return  # The game reads the JSON.
    asyncio.run(play(save))


async def play(save):
    async with aclosing(Scene(clock=float)) as scene:
        try:
            is_scene = isinstance(save, dict) and "actors" in save
            await (scene.load(save) if is_scene else scene.add("Mara", save=save))
        except KinesicError:
            assert not (scene.npcs or scene.things)
            raise
        for npc in scene.npcs.values():
            clip = npc.actor.clip(scene.now(), scene.now() + 1)
            assert np.isfinite(clip.rotations).all() and np.isfinite(clip.root).all()
            npc.actor.prompt(npc.persona)
        json.dumps(await scene.save(), allow_nan=False)
