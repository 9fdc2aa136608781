"""What the benchmarks with many callers share. They need `psutil`."""

import asyncio
import random
import ssl
import sys
import time
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
import numpy as np
import psutil

# For the benchmarks that import this, which then import `support`.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

Timings = dict[str, list[float]]


def connect(url: str) -> httpx2.AsyncClient:
    # By default each client would load every certificate, while the others' clocks ran.
    unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.AsyncClient(base_url=url, timeout=60, trust_env=False, verify=unused)


async def arrive(chance: random.Random, until: float) -> None:
    """Wait for one's own moment in the first half minute, or the first eighth of a shorter run."""
    await asyncio.sleep(chance.uniform(0, min(30, (until - time.monotonic()) / 8)))


async def sleep_until(moment: float) -> None:
    await asyncio.sleep(moment - time.monotonic())


async def errors_of(callers: Iterable[Awaitable[None]]) -> list[str]:
    return [repr(e) for e in await asyncio.gather(*callers, return_exceptions=True) if e]


class Usage(NamedTuple):
    memory: float
    """MiB."""
    seconds: float
    """Of CPU."""
    lasting: float
    """The MiB without those of helpers at low priority, which come and go."""


def usage(pid: int) -> Usage:
    """Return what a process and its children hold, and have used."""
    memory = seconds = lasting = 0.0
    for process in [parent := psutil.Process(pid), *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            memory += (size := process.memory_info().rss / 2**20)
            seconds += sum(process.cpu_times()[:4])
            lasting += size * (process.nice() == parent.nice())
    return Usage(memory, seconds, lasting)


def print_timings(timings: Timings) -> None:
    print(f"{'milliseconds':14}{'count':>7}{'50%':>7}{'95%':>7}{'99%':>7}{'most':>7}")
    for name, taken in sorted(timings.items()):
        cells = "".join(f"{1000 * each:7.0f}" for each in np.percentile(taken, [50, 95, 99, 100]))
        print(f"{name:14}{len(taken):7}{cells}", flush=True)
