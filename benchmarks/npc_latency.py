"""How long an NPC holds text back, and how soon a library gesture follows its cue.

python benchmarks/npc_latency.py
"""

import asyncio
import time
from collections.abc import AsyncIterator

import numpy as np
from mcp import Client
from mcp_speed import BARE

from kinesic.agents.npc import Actor, Gesture, Motion, Speech


async def no_op_seconds() -> list[float]:
    async with Client(BARE) as client:
        seconds = []
        for _ in range(200):
            start = time.perf_counter()
            await client.call_tool("nothing", {})
            seconds.append(time.perf_counter() - start)
    return seconds[20:]


async def one_line(name: str, delays: dict[str, list[float]]) -> None:
    """Stream a line at 100 words a second, with a cue on its first word, which is due at once."""
    sent: list[float] = []
    cued = 0.0

    async def words() -> AsyncIterator[str]:
        nonlocal cued
        for index in range(16):
            await asyncio.sleep(0.01)
            if index == 0:
                cued = time.perf_counter()
                yield f"[gesture: {name}]"
            sent.append(time.perf_counter())
            yield "word "

    actor = Actor()
    await actor.begin()
    # Talk has gestures and motion too. Only the cue's are timed: its gesture, then its frames.
    awaited: type[Gesture | Motion] | None = Gesture
    async for event in actor.perform(words()):
        if isinstance(event, Speech):
            since = sent.pop(0)
        elif awaited is Gesture and isinstance(event, Gesture) and event.cue:
            since, awaited = cued, Motion
        elif awaited is Motion and isinstance(event, Motion):
            since, awaited = cued, None
        else:
            continue
        delays.setdefault(type(event).__name__, []).append(time.perf_counter() - since)


async def main() -> None:
    no_op = float(np.median(await no_op_seconds()))
    print(f"a no-op MCP call over stdio: {1000 * no_op:.2f} ms")
    names = [gesture.name for gesture in Actor().library]
    for label in ("first use of each gesture", "later uses"):
        delays: dict[str, list[float]] = {}
        for name in names:
            await one_line(name, delays)
        print(f"{label}:")
        for kind, seconds in delays.items():
            median, high = np.percentile(seconds, [50, 95])
            print(
                f"  {len(seconds):4} {kind:8} median {1000 * median:.2f} ms, "
                f"95% {1000 * high:.2f} ms "
                f"({median / no_op:.1f} and {high / no_op:.1f} no-op calls)"
            )


if __name__ == "__main__":
    asyncio.run(main())
