"""Many clients on `kinesic mcp --http`, all at once.

    python benchmarks/load.py [--minutes 5] [--clients 50]

A client calls a tool every 2 to 8 s, as a model would, on a store that is full from the start. It
exits 1 on any error, on anything that crosses between clients, or if the server outgrows its
bounds. It needs `psutil`.
"""

import argparse
import asyncio
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from crowds import Timings, arrive, connect, errors_of, print_timings, sleep_until, usage
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from kinesic.agents.store import MOST_CLIPS, ClipStore
from kinesic.motion import Document
from support.crowd import Author
from support.servers import Server, started

THINKING, SAMPLES = (2.0, 8.0), 10
MOST_GROWTH = 40
"""MiB by which peak memory may rise in the last 30% of a run of 5 minutes or more.

Caches fill before that, but each preview that is being drawn holds about 20.
"""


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
                await sleep_until(min(time.monotonic() + chance.uniform(*THINKING), until))
                if time.monotonic() >= until:
                    break


def watch(server: Server, clips: Path, seconds: float) -> list[str]:
    """Print what the server holds as the run goes on, and return what outgrew its bounds."""
    began, faults, samples = time.monotonic(), [], [usage(server.process.pid)]
    for sample in range(1, SAMPLES + 1):
        time.sleep(max(began + seconds * sample / SAMPLES - time.monotonic(), 0))
        samples.append(usage(server.process.pid))
        share = (samples[-1].seconds - samples[-2].seconds) * SAMPLES / seconds
        files = len(list(clips.iterdir()))
        print(
            f"{time.monotonic() - began:4.0f} s: {samples[-1].memory:.0f} MiB, "
            f"{share:.0%} of a core, {files} clips",
            flush=True,
        )
        if files > 1.06 * MOST_CLIPS:
            faults.append(f"the store has {files} clips")
    sizes = [each.memory for each in samples]
    if seconds >= 300 and max(sizes) > max(sizes[:-3]) + MOST_GROWTH:
        faults.append(f"the server grew from {max(sizes[:-3]):.0f} to {max(sizes):.0f} MiB")
    return faults


async def main(options: argparse.Namespace, folder: Path) -> int:
    store, timings = ClipStore(folder / ".clips"), defaultdict(list)
    for number in range(MOST_CLIPS):
        store.put(Document("anatomical", {"name": str(number)}, {}, ()))
    with started("mcp", "--http", "--folder", folder) as server:
        until = time.monotonic() + (seconds := options.minutes * 60)
        outgrown, errors = await asyncio.gather(
            asyncio.to_thread(watch, server, folder / ".clips", seconds),
            errors_of(write(server.url, n, until, timings) for n in range(options.clients)),
        )
    print_timings(timings)
    faults = outgrown + errors + [f"the server logged: {server.log}"] * bool(server.log)
    print("\n".join(faults) or "No error, nothing crossed, and every bound held.")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--minutes", type=float, default=5.0)
    parser.add_argument("--clients", type=int, default=50)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(main(parser.parse_args(), Path(scratch))))
