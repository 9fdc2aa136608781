"""An NPC's time to first speech, beside the heaviest work that the limits allow on its server.

    python benchmarks/neighbours.py [WORK ...]

The NPC is given a line ten times a second, with no model, so that all of the time is the server's
own. The server has one worker, so the two must share it. Its usual time is taken just before and
just after each piece of work. It exits 1 if a median beside the work is over three times the usual
one. It needs `psutil`.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from http.client import HTTPConnection, HTTPResponse
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.agents.npc.turn import LONGEST_TURN
from kinesic.motion.rigs.limits import MAX_FRAMES
from support.clips import many_pops
from support.servers import started

TARGET, USUAL_TURNS, PAUSE = 3.0, 30, 0.1
LINE = "Well, that is a long story, my friend, and [gesture: wave] I shall tell it."
SPEECH = f"{LINE} It began [gesture: scratch head] one night. Do you see? "


def post(connection: HTTPConnection, path: str, body: dict[str, Any]) -> HTTPResponse:
    connection.request("POST", path, json.dumps(body))
    response = connection.getresponse()
    assert response.status < 300, response.read()
    return response


def new_npc(connection: HTTPConnection) -> str:
    return f"/npcs/{json.load(post(connection, '/npcs', {}))['id']}"


def call(tool: str, arguments: dict[str, Any], address: str) -> None:
    post(HTTPConnection(address), f"/tools/{tool}", arguments).read()


def longest_turn(address: str) -> None:
    connection = HTTPConnection(address)
    npc = new_npc(connection)
    events = post(connection, f"{npc}/turns", {"line": (SPEECH * 200)[:LONGEST_TURN]}).read()
    assert b"event: done" in events
    connection.request("DELETE", npc)
    connection.getresponse()


def longest_line() -> dict[str, Any]:
    """4,000 characters, spread over the ten minutes that a clip can last."""
    line = (SPEECH * 40)[:4000].rpartition("?")[0]
    words = len(line.split()) - line.count("[") * 2 - line.count("scratch")
    return {"line": line, "word_times": np.linspace(0, 595, words).round(2).tolist()}


def exporting(path: str, fps: float) -> Callable[[str], None]:
    arguments = {"clip": many_pops(600), "path": path, "fps": fps, "overwrite": True}
    return partial(call, "export_clip", arguments)


WORK = {
    "line": [partial(call, "perform_line", longest_line())],
    "turn": [longest_turn],
    "export": [exporting("long.bvh", (MAX_FRAMES - 1) // 600 * 0.9)],
    "glb": [exporting("long.glb", (MAX_FRAMES - 1) // 600)],
    "repair": [partial(call, "repair_clip", {"clip": many_pops(600)})],
}
WORK["all"] = [*WORK["line"], *WORK["glb"], *WORK["repair"]]


class Neighbour:
    def __init__(self, address: str) -> None:
        self._connection, self._clock = HTTPConnection(address), 0.0
        self._turns = f"{new_npc(self._connection)}/turns"

    def first_speech(self) -> float:
        """Take a turn, once the last is over by the game's clock, and return the seconds waited."""
        time.sleep(PAUSE)
        self._clock += 20
        began = time.perf_counter()
        response = post(self._connection, self._turns, {"line": LINE, "time": self._clock})
        next(line for line in response if line.startswith(b"event: speech"))
        waited = time.perf_counter() - began
        assert b"event: done" in response.read()
        return waited


def main(names: list[str], folder: str) -> int:
    missed = False
    # The work has its own processes, so that to read its answers takes nothing from the timing.
    with (
        started("serve", "--folder", folder) as server,
        ProcessPoolExecutor(3, get_context("spawn")) as pool,
    ):
        address, process = urlsplit(server.url).netloc, psutil.Process(server.process.pid)
        neighbour = Neighbour(address)
        list(pool.map(time.sleep, [1] * 3))
        neighbour.first_speech()
        print("Milliseconds to first speech: the median, 95% and the most.")
        for name in names:
            usual = [neighbour.first_speech() for _ in range(USUAL_TURNS)]
            began, jobs = time.perf_counter(), [pool.submit(job, address) for job in WORK[name]]
            beside, memory = [], 0
            while not all(job.done() for job in jobs):
                beside.append(neighbour.first_speech())
                memory = max(memory, process.memory_info().rss)
            took = time.perf_counter() - began
            for job in jobs:
                job.result()
            usual += [neighbour.first_speech() for _ in range(USUAL_TURNS)]
            alone, busy = (1e3 * np.percentile(each, [50, 95, 100]) for each in (usual, beside))
            missed |= (ratio := busy[0] / alone[0]) > TARGET
            print(
                f"{name:6} {took:4.1f} s, the server at {memory / 2**20:.0f} MiB: "
                f"{busy.round(1)} in {len(beside)} turns, usually {alone.round(1)}, "
                f"ratio {ratio:.2f} (under {TARGET:g}: {'MISSED' if ratio > TARGET else 'met'})",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1:] or list(WORK), scratch))
