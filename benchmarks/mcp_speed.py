"""The MCP server over stdio, beside a bare one on the same SDK: its start, and a `score_clip` call.

    python benchmarks/mcp_speed.py

The calls are timed twice: with the `fast` extra, once the server has loaded it, and without.
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from mcp import Client, StdioServerParameters
from timing import report

from kinesic.mcp_server.speeding_up import BUSY_AFTER
from kinesic.motion import convert, parse
from kinesic.motion.library import Library
from kinesic.motion.library.edits import retimed

BARE = StdioServerParameters(
    command=sys.executable, args=[str(Path(__file__).with_name("bare_server.py"))]
)
WITHOUT_NUMBA = "import sys; sys.modules['numba'] = None; import kinesic.cli.__main__"
SECONDS, STARTS, CALLS, LOADING_SECONDS = 3.0, 21, 40, 4.0
LIBRARY = Library([])
_SERIAL = count(1)


async def time_to_list(server: StdioServerParameters) -> float:
    started = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        return time.perf_counter() - started


def variant(gesture: str, format: str = "anatomical") -> dict[str, Any]:
    """Return a gesture of 3 s or a hair more. No two are timed alike, so no cache can answer."""
    clip = LIBRARY[gesture].perform().data
    seconds = SECONDS + next(_SERIAL) * 1e-4
    document = parse(retimed(clip, clip["duration"] / seconds) | {"duration": seconds})
    return convert(document, format).data


async def time_calls(
    ours: Client, bare: Client, clips: list[dict[str, Any]]
) -> tuple[float, float]:
    """Return the median seconds to score a clip, and to do nothing. The two take turns."""
    scoring, idling, ids = [], [], set()
    for clip in clips:
        started = time.perf_counter()
        result = await ours.call_tool("score_clip", {"clip": clip})
        scoring.append(time.perf_counter() - started)
        assert result.structured_content["valid"], result.content
        ids.add(result.structured_content["clip_id"])
        # The first call after a wait finds the processor's caches cold, which would flatter us.
        await bare.call_tool("nothing")
        started = time.perf_counter()
        await bare.call_tool("nothing")
        idling.append(time.perf_counter() - started)
    assert len(ids) == len(scoring)
    return median(scoring), median(idling)


async def time_scoring(server: StdioServerParameters) -> None:
    rows = {
        "a keyed gesture (wave)": [variant("wave") for _ in range(CALLS)],
        "a hand goal (salute)": [variant("salute") for _ in range(CALLS)],
        "a study format (wave, in full-deg)": [variant("wave", "full-deg") for _ in range(CALLS)],
        "the library's gestures": [variant(gesture.name) for gesture in LIBRARY],
    }
    async with Client(server) as ours, Client(BARE) as bare:
        for _ in range(BUSY_AFTER // 2):
            await time_calls(ours, bare, [variant("salute"), variant("wave", "full-deg")])
        await asyncio.sleep(LOADING_SECONDS)
        for name, clips in rows.items():
            report(f"score_clip, {name}", *await time_calls(ours, bare, clips), target=5)


async def main(folder: str) -> None:
    kinesic, plain = (
        StdioServerParameters(command=sys.executable, args=[*program, "mcp", "--folder", folder])
        for program in (("-m", "kinesic.cli"), ("-c", WITHOUT_NUMBA))
    )
    starts = [[await time_to_list(s) for s in (kinesic, BARE)] for _ in range(STARTS + 1)][1:]
    report("spawn to first tools/list", *map(median, zip(*starts, strict=True)), target=1.3)
    # Numba compiles once after it is installed, and that is not to fall among the timings.
    subprocess.run([sys.executable, "-c", "import kinesic.motion.compiled"], check=True)
    for name, server in (("With the fast extra:", kinesic), ("Without it:", plain)):
        print(name)
        await time_scoring(server)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch))
