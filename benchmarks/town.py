"""A town on one `kinesic serve`: NPCs on their own characters, a third of them talking at any time.

    python benchmarks/town.py [CHARACTER or FOLDER ...] [--npcs 200] [--minutes 10] [--in-a-scene 1]
        [--transport routes] [--workers N] [--far SHARE] [--hidden SHARE] [--released FOLDER]

The model is scripted, on loopback, and streams through OpenAI's SDK: 17 words and two cues, the
first word after 0.3 s and then 50 a second. One answer in ten is interrupted. An NPC talks from its
first word to the end of its last, and is then silent for about twice as long. Actors of a scene
are in earshot, so they turn to each other. With no character, all are the mannequin. All are in
full detail, but for the shares of the scenes that are `--far` or `--hidden`.

First speech and first motion run from the player's message, less the model's 0.3 s. Every answer
opens with a cue, and first motion is the arrival of the first frames with that gesture in them.
Times, CPU and the share that is talking leave out the first minute, or the first quarter of a
shorter run.

`--released` names a checkout of commit 8b43bf1, in a folder called kinesic. It is measured first,
over its routes, with half as many NPCs. Both runs then cue only gestures that it has.

It exits 1 on any error, on anything that crosses between conversations, if an actor's frames end
before its scene's clock (over the routes they end in a loop), if memory is not flat after the
second minute, if too few were talking, or if a 99th percentile is worse than the released one.
That memory is without the helpers that solve gestures, whose ending would hide growth.
"""

import argparse
import asyncio
import os
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from crowds import Timings, arrive, connect, errors_of, print_timings, sleep_until, usage

from support.crowd import NAMES, Player, ScenePlayer, marked_model
from support.model_server import ModelServer
from support.servers import started
from support.wire_client import socket_to

FIRST_WORD, EACH_WORD, USUAL_SPEECH = 0.3, 0.02, 6.0
TALKING, LEAST_TALKING = 1 / 3, 0.31
FLAT_FROM, MOST_GROWTH = 120, 0.05
"""After these seconds, no half minute's median of memory may be over the first's by this share."""
SAMPLE_SECONDS, PATIENCE = 5, 60
FIRSTS = "first speech", "first motion"


@dataclass(frozen=True)
class Town:
    characters: list[str | None]
    """One for each NPC."""
    in_a_scene: int | None
    """None for the routes."""
    seconds: float
    far: float = 0.0
    hidden: float = 0.0

    def detail(self, number: int) -> str:
        rank = (number + 0.5) / len(self.characters)
        return (
            "hidden" if rank < self.hidden else "far" if rank < self.hidden + self.far else "full"
        )

    @property
    def warming_up(self) -> float:
        return min(60, self.seconds / 4)


async def converse(
    talk: Callable[[], Awaitable[float]],
    interrupt: Callable[[], Awaitable[None]],
    chance: random.Random,
    until: float,
    timings: Timings,
) -> None:
    due = time.monotonic() + chance.uniform(
        0, min(USUAL_SPEECH / TALKING, until - time.monotonic())
    )
    while due < until:
        await sleep_until(due)
        spoken = await asyncio.wait_for(talk(), PATIENCE)
        if chance.random() < 0.1:
            spoken = chance.uniform(1, spoken)
            await sleep_until(min(due + FIRST_WORD + spoken, until))
            await interrupt()
        timings["talking"].append(spoken)
        # A server that is late with one answer is not spared the next.
        due = max(due + spoken / TALKING * chance.uniform(0.6, 1.4), time.monotonic())
    await sleep_until(until)


async def on_the_routes(url: str, town: Town, number: int, until: float, timings: Timings) -> None:
    await arrive(chance := random.Random(number), until)
    async with connect(url) as http:
        player, character = Player(http, number, timings), town.characters[number]
        await player.arrive(**{"character": character} if character else {})
        await converse(player.talk, player.interrupt, chance, until, timings)


async def in_a_scene(url: str, town: Town, first: int, until: float, timings: Timings) -> None:
    await arrive(random.Random(first), until)
    characters = town.characters[first:][: town.in_a_scene]
    async with socket_to(url) as socket, asyncio.TaskGroup() as group:
        player = ScenePlayer(socket, first, timings, town.detail(first))
        reading = group.create_task(player.read())
        await player.arrive(characters)
        async with asyncio.TaskGroup() as talks:
            for number, name in enumerate(NAMES[: len(characters)], first):
                turns = partial(player.talk, name), partial(player.interrupt, name)
                talks.create_task(converse(*turns, random.Random(number), until, timings))
        player.leave()
        reading.cancel()


async def players(url: str, town: Town, began: float) -> tuple[Timings, list[str]]:
    timings, play = defaultdict(list), in_a_scene if town.in_a_scene else on_the_routes

    async def warm_up() -> None:
        await sleep_until(began + town.warming_up)
        for name in timings.keys() - {"out of frames"}:
            del timings[name]

    firsts = range(0, len(town.characters), town.in_a_scene or 1)
    crowd = (play(url, town, first, began + town.seconds, timings) for first in firsts)
    return timings, await errors_of([warm_up(), *crowd])


def run_players(url: str, town: Town, began: float) -> tuple[Timings, list[str]]:
    return asyncio.run(players(url, town, began))


def watch(pid: int, town: Town, began: float) -> list[str]:
    """Print what the server uses as the run goes on, and say if its memory is not flat."""
    time.sleep(town.warming_up)
    moments = [*np.arange(town.warming_up, town.seconds, SAMPLE_SECONDS), town.seconds]
    before, sizes = [usage(each).seconds for each in (pid, os.getpid())], defaultdict(list)
    for moment in moments:
        time.sleep(max(began + moment - time.monotonic(), 0))
        size, _, lasting = usage(pid)
        sizes[min(moment, town.seconds - 1) // 30 * 30].append(lasting)
        if moment % 60 == 0:
            print(f"{moment:4.0f} s: {lasting:.0f} MiB, {size:.0f} with helpers", flush=True)
    server, everything = (
        (usage(each).seconds - used) / (town.seconds - town.warming_up)
        for each, used in zip((pid, os.getpid()), before, strict=True)
    )
    print(
        f"The server took {server:.2f} cores, or {1000 * server / len(town.characters):.1f} ms a "
        f"second for each NPC, and ended at {size:.0f} MiB. The load took "
        f"{everything - server:.2f} cores."
    )
    later = [np.median(each) for start, each in sizes.items() if start >= FLAT_FROM]
    if later and max(later) > later[0] * (1 + MOST_GROWTH):
        return [f"memory grew from {later[0]:.0f} to {max(later):.0f} MiB"]
    return []


def measure(
    town: Town, folder: str, script: Callable[..., object], **how: Any
) -> tuple[Timings, list[str]]:
    """Run a town, print its figures, and return its timings and its faults."""
    command = "serve", "--model", "gpt-6-sol", "--folder", folder
    with (
        ModelServer(script, keep_alive=True) as model,
        started(*command, **model.environment, **how) as serve,
        # The players have a process, so that the model's work is not taken for their waiting.
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        pool.submit(time.sleep, 0).result()
        crowd = pool.submit(run_players, serve.url, town, began := time.monotonic())
        faults = watch(serve.process.pid, town, began)
        timings, errors = crowd.result()
    lived = len(town.characters) * (town.seconds - town.warming_up)
    print(f"{(share := sum(timings.pop('talking', ())) / lived):.1%} were talking.")
    timings |= {name: [t - FIRST_WORD for t in timings[name]] for name in FIRSTS if name in timings}
    print_timings(timings)
    if gaps := timings.get("out of frames"):
        faults.append(f"frames ran out {len(gaps)} times")
    if share < LEAST_TALKING and town.seconds > FLAT_FROM:
        faults.append(f"only {share:.1%} were talking")
    return timings, faults + errors + [f"the server logged: {serve.log}"] * bool(serve.log)


def copy_characters(paths: list[Path], folder: str) -> list[str]:
    kinds = ".glb", ".vrm"
    found = [f for path in paths for f in sorted(path.glob("*")) if f.suffix in kinds]
    files = [*found, *(path for path in paths if not path.is_dir())]
    return [Path(shutil.copy(file, folder)).name for file in files]


def main(options: argparse.Namespace, folder: str) -> int:
    names, seconds = copy_characters(options.characters, folder) or [None], options.minutes * 60
    script, released = marked_model(FIRST_WORD, EACH_WORD), {}
    if options.released:
        files = (options.released / "motion" / "library" / "gestures").glob("*.json")
        script = marked_model(FIRST_WORD, EACH_WORD, [file.stem for file in files])
        town = Town([None] * (options.npcs // 2), None, seconds)
        print(f"The released commit: {len(town.characters)} NPCs over its routes.", flush=True)
        where = str(options.released.parent)
        released, faults = measure(town, folder, script, workers=None, PYTHONPATH=where)
        print(*(f"Its fault: {fault}" for fault in faults), "", sep="\n")
    characters = [names[number % len(names)] for number in range(options.npcs)]
    in_a_scene = options.in_a_scene if options.transport == "scenes" else None
    town = Town(characters, in_a_scene, seconds, options.far, options.hidden)
    print(f"{options.npcs} NPCs over {options.transport}, on {len(names)} characters.", flush=True)
    timings, faults = measure(town, folder, script, workers=options.workers)
    for name in FIRSTS if options.released else ():
        ours, theirs = (1000 * np.percentile(each[name], 99) for each in (timings, released))
        print(f"{name}, 99%: {ours:.0f} ms, and the released commit's {theirs:.0f} ms")
        faults += [f"{name} is slower than it was"] * bool(ours > theirs)
    print("\n".join(faults) or "No error, nothing crossed, and every bound held.")
    return bool(faults)


def checkout(text: str) -> Path:
    if (path := Path(text).resolve()).name != "kinesic" or not (path / "cli").is_dir():
        raise argparse.ArgumentTypeError("name a checkout in a folder called kinesic")
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("characters", nargs="*", type=Path)
    parser.add_argument("--npcs", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--in-a-scene", type=int, choices=range(1, len(NAMES) + 1), default=1)
    parser.add_argument("--transport", choices=["scenes", "routes"], default="scenes")
    parser.add_argument("--far", type=float, default=0.0, metavar="SHARE")
    parser.add_argument("--hidden", type=float, default=0.0, metavar="SHARE")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--released", type=checkout, metavar="FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(parser.parse_args(), scratch))
