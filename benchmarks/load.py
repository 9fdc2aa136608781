"""Many players on `kinesic serve`, and many clients on `kinesic mcp --http`, all at once.

    python benchmarks/load.py [--minutes 5] [--npcs 25] [--clients 50]

The model is scripted, on loopback, and streams through OpenAI's SDK: 17 words and two cues, the
first word after 0.3 s and then 50 a second. A player hears an answer out (about 7 s) and takes 2
to 8 s to reply, but interrupts one in ten. A client calls a tool every 2 to 8 s, as a model would,
on a store that is full from the start. It exits 1 on any error, on anything that crosses between
conversations, or if a server outgrows its bounds. It needs `psutil`.
"""

import argparse
import asyncio
import random
import ssl
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import httpx2
import numpy as np
import psutil
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.agents.store import MOST_CLIPS, ClipStore
from kinesic.motion import Document
from support.crowd import Author, Player, marked_model
from support.model_server import ModelServer
from support.servers import Server, started

FIRST_WORD, EACH_WORD, THINKING = 0.3, 0.02, (2.0, 8.0)
SAMPLES = 10
MOST_GROWTH = 40
"""MiB by which peak memory may rise in the last 30% of a run of 5 minutes or more.

Caches fill before that, but each preview that is being drawn holds about 20.
"""

Timings = dict[str, list[float]]
Caller = Callable[[str, int, float, Timings], Awaitable[None]]


def connect(url: str) -> httpx2.AsyncClient:
    # By default each client would load every certificate, while the others' clocks ran.
    unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.AsyncClient(base_url=url, timeout=60, trust_env=False, verify=unused)


async def play(url: str, number: int, until: float, timings: Timings) -> None:
    chance = random.Random(number)
    await arrive(chance, until)
    async with connect(url) as http:
        player = Player(http, number, timings)
        await player.arrive()
        while (began := time.monotonic()) < until:
            lasts = await player.talk()
            if chance.random() < 0.1:
                lasts = chance.uniform(1, lasts)
                await sleep_until(began + lasts)
                await player.interrupt()
            await sleep_until(min(began + lasts + chance.uniform(*THINKING), until))


async def write(url: str, number: int, until: float, timings: Timings) -> None:
    chance = random.Random(-number)
    await arrive(chance, until)
    async with (
        connect(url) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        author = Author(client, number, timings)
        while time.monotonic() < until:
            async for _ in author.work():
                await sleep_until(time.monotonic() + chance.uniform(*THINKING))
                if time.monotonic() > until:
                    break


async def arrive(chance: random.Random, until: float) -> None:
    """Wait for one's own moment in the first half minute, or the first half of a shorter run."""
    await asyncio.sleep(chance.uniform(0, min(30, (until - time.monotonic()) / 2)))


async def sleep_until(moment: float) -> None:
    await asyncio.sleep(moment - time.monotonic())


def crowd(caller: Caller, url: str, count: int, until: float) -> tuple[Timings, list[str]]:
    """Run callers side by side, and return their timings and their errors."""
    timings = defaultdict(list)

    async def everyone() -> list[BaseException | None]:
        callers = (caller(url, number, until, timings) for number in range(count))
        return await asyncio.gather(*callers, return_exceptions=True)

    return timings, [repr(error) for error in asyncio.run(everyone()) if error]


def watch(servers: dict[str, Server], clips: Path, seconds: float) -> list[str]:
    """Print what the servers hold as the run goes on, and return what outgrew its bounds."""
    began, faults, memory = time.monotonic(), [], defaultdict(list)
    processes = {name: psutil.Process(server.process.pid) for name, server in servers.items()}
    for process in processes.values():
        process.cpu_percent()
    for sample in range(1, SAMPLES + 1):
        time.sleep(max(began + seconds * sample / SAMPLES - time.monotonic(), 0))
        row = [f"{time.monotonic() - began:4.0f} s"]
        for name, process in processes.items():
            memory[name].append(process.memory_info().rss / 2**20)
            row.append(
                f"{name} {memory[name][-1]:.0f} MiB, {process.num_fds()} descriptors, "
                f"{process.num_threads()} threads, {process.cpu_percent():.0f}% of a core"
            )
        files = len(list(clips.iterdir()))
        print(*row, f"{files} clips", sep=" | ", flush=True)
        if files > 1.06 * MOST_CLIPS:
            faults.append(f"the store has {files} clips")
    for name, sizes in memory.items():
        if seconds >= 300 and max(sizes) > max(sizes[:-3]) + MOST_GROWTH:
            faults.append(f"{name} grew from {max(sizes[:-3]):.0f} to {max(sizes):.0f} MiB")
    return faults


def print_timings(timings: Timings) -> None:
    print(f"\nMilliseconds; a turn's are beyond the model's {FIRST_WORD} s.")
    print(f"{'':14}{'count':>7}{'50%':>7}{'95%':>7}{'99%':>7}{'most':>7}")
    for name, taken in sorted(timings.items()):
        own = np.array(taken) - FIRST_WORD * name.startswith("first")
        cells = "".join(f"{1000 * value:7.0f}" for value in np.percentile(own, [50, 95, 99, 100]))
        print(f"{name:14}{len(taken):7}{cells}")


def main(options: argparse.Namespace, folder: Path) -> int:
    store = ClipStore(folder / ".clips")
    for number in range(MOST_CLIPS):
        store.put(Document("anatomical", {"name": str(number)}, {}, ()))
    with (
        ModelServer(marked_model(FIRST_WORD, EACH_WORD)) as model,
        started("serve", "--model", "gpt-6-sol", "--folder", folder, **model.environment) as serve,
        started("mcp", "--http", "--folder", folder) as mcp,
        # Each crowd has a process, so that one's work is not taken for the other's waiting.
        ProcessPoolExecutor(2, get_context("spawn")) as pool,
    ):
        list(pool.map(time.sleep, [1, 1]))
        seconds = options.minutes * 60
        until = time.monotonic() + seconds
        crowds = [
            pool.submit(crowd, play, serve.url, options.npcs, until),
            pool.submit(crowd, write, mcp.url, options.clients, until),
        ]
        faults = watch({"serve": serve, "mcp": mcp}, folder / ".clips", seconds)
        (turns, failed), (calls, refused) = (each.result() for each in crowds)
    print_timings(turns | calls)
    faults += failed + refused
    faults += [f"a server logged: {server.log}" for server in (serve, mcp) if server.log]
    print("\n".join(faults) or "No error, nothing crossed, and every bound held.")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--minutes", type=float, default=5.0)
    parser.add_argument("--npcs", type=int, default=25)
    parser.add_argument("--clients", type=int, default=50)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(parser.parse_args(), Path(scratch)))
