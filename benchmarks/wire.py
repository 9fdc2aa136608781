"""What a scene's socket costs, and how near its frames are to the server's own.

python benchmarks/wire.py [CHARACTER ...]

The mannequin is always measured. A model on loopback streams each line at some words a second.
Bytes are all that the client gets: frames, those that are sent again, JSON and WebSocket headers.
"""

import argparse
import asyncio
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from acting_lines import ENGLISH
from scipy.spatial.transform import Rotation

from kinesic.agents import Workspace
from kinesic.agents.scene import Scene
from kinesic.mcp_server.engine import engine_app
from kinesic.mcp_server.scenes.room import Room
from kinesic.motion.rigs.faces.expressions import as_played

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.model_server import ModelServer, Request
from support.model_streams import Stream
from support.servers import in_this_loop
from support.wire_client import FPS, Client, in_the_scene, joined

CUES = "wave", "shrug", "point at self", "nod", "walk 3 steps", "bow"
# Each has a cue before its fourth word.
LINES = [
    re.sub(r"^(\S+ ){3}", rf"\g<0>[gesture: {cue}] ", line)
    for cue, line in zip(CUES, [*ENGLISH[:5], ENGLISH[12]], strict=True)
]
PACES = 40, 10, 4
_IDLE_SECONDS, _SETTLED = 12.0, 3.0


def streamed(line: str, pace: float) -> Stream:
    return Stream([piece for word in re.findall(r"\S+\s*", line) for piece in (1 / pace, word)])


async def errors(client: Client, scene: Scene, start: float, end: float) -> list[float]:
    """Return the worst degrees of a bone from its parent and in the world, mm, and face weight."""
    first, stop, actor = round(start * FPS), round(end * FPS), scene.npcs["Mara"].actor
    hips, rotations, curves = await client.poses("Mara", first, stop)
    clip, face = actor.clip((first - FPS) / FPS, (stop + FPS) / FPS), actor.character.face
    kept, about = slice(FPS, FPS + stop - first), client.actors["Mara"]
    levels = as_played(face.levels(clip), face.controls.expressions)
    clip = face.posed(clip)
    places, turns = in_the_scene(client.scene["bones"], about["rig"]["offsets"], hips, rotations)

    def degrees(ours: np.ndarray, theirs: np.ndarray) -> float:
        a, b = (Rotation.from_quat(each.reshape(-1, 4)) for each in (ours, theirs))
        return np.degrees((a.inv() * b).magnitude().max())

    world = np.stack([turn.as_quat() for turn in turns], axis=1)
    return [
        degrees(clip.rotations[kept], rotations),
        degrees(clip.world.rotations[kept], world),
        1000 * np.linalg.norm(clip.world.positions[kept] - np.stack(places, 1), axis=-1).max(),
        max(np.abs(levels[c][kept] - curves[:, n]).max() for n, c in enumerate(about["curves"])),
    ]


async def measure(url: str, character: str | None, pace: float, rooms: dict[str, Room]) -> None:
    def received() -> np.ndarray:
        frames = sum(count for *_, count in client.batches)
        return np.array([client.frame_bytes, client.text_bytes, frames])

    async with joined(url) as client:
        await client.open()
        await client.ask("add", actor="Mara", character=character, seed=1)
        await client.until(lambda: client.batches)
        starting, scene = received()[:2].sum(), rooms[client.scene["scene"]].scene
        used, seconds, worst = [], [], []

        async def keep_checking() -> None:
            # Each frame is compared once neither side will change it.
            checked = scene.now()
            while True:
                await asyncio.sleep(2 * _SETTLED)
                until = scene.now() - _SETTLED
                worst.append(await errors(client, scene, checked, checked := until))

        checking = asyncio.create_task(keep_checking())
        for number in range(len(LINES)):
            before = received()
            await client.ask("tell", actor="Mara", text=f"{number} {pace}")
            done = (await client.until(lambda: client.all("done")[len(used) :]))[0]
            await asyncio.sleep(done["end"] - scene.now())
            used.append(received() - before)
            seconds.append(done["end"] - done["start"])
        await asyncio.sleep(2)
        before = received()
        await asyncio.sleep(_IDLE_SECONDS)
        idle = (received() - before)[:2].sum() / _IDLE_SECONDS
        assert checking.cancel(), checking.exception()
        await client.ask("close")
    frames, text, count = np.sum(used, axis=0) / sum(seconds)
    most = (np.array(used)[:, :2].sum(axis=1) / seconds).max()
    local, world, millimetres, weight = np.max(worst, axis=0)
    print(
        f"{character or 'the mannequin'}, {pace} words a second, {sum(seconds):.0f} s of talk\n"
        f"  {(frames + text) / 1000:.2f} kB/s, of which JSON {text / 1000:.2f}; the worst line "
        f"{most / 1000:.2f}; each frame sent {count / FPS:.2f} times; idle {idle / 1000:.2f}\n"
        f"  to open a scene and start the NPC: {starting / 1000:.1f} kB\n"
        f"  worst error: {local:.2f} degrees from the parent, {world:.2f} and {millimetres:.1f} mm "
        f"in the world, {weight:.3f} of a face's control",
        flush=True,
    )


async def main(files: list[Path], folder: str) -> None:
    rooms: dict[str, Room] = {}

    def kept(name: str, *arguments: Any) -> Room:
        return rooms.setdefault(name, Room(name, *arguments))

    def answer(request: Request) -> Stream:
        number, pace = request.messages[-1].text.split()[-2:]
        return streamed(LINES[int(number)], int(pace))

    names = [Path(shutil.copy(file, folder)).name for file in files]
    with (
        ModelServer(answer) as model,
        patch("kinesic.mcp_server.scenes.rooms.Room", kept),
        # The server's frames must be there until they have been compared.
        patch("kinesic.agents.scene.scene._HISTORY_ON_DEMAND", 5 * _SETTLED),
    ):
        os.environ.update(model.environment)
        async with in_this_loop(engine_app(Workspace(folder, model="gpt-4"))) as http:
            for name in [None, *names]:
                await asyncio.gather(*(measure(http.base_url, name, pace, rooms) for pace in PACES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", nargs="*", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args().characters, scratch))
