"""Measures whole `evals` processes against a scripted model on loopback.

    python benchmarks/harness.py [rival] [slow] [scale] [--inspect PYTHON]

With no part named, all three run. `rival` needs a Python that has `inspect-ai`, `openai` and
kinesic, which INSPECT_PYTHON may also name. The server runs in this process, so its CPU time is
no one's. It needs `os.wait4`, which Windows lacks.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import report

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.motion.library import Library, compose
from support.model_server import Delay, ModelServer, Request

TASKS, CONCURRENCY, SLOW = 40, 32, 2.0
EVALS = sys.executable, "-m", "kinesic.evals.cli"
WAVE = compose("wave", Library()).data


class Use(NamedTuple):
    wall: float
    cpu: float
    """Seconds, with those of the process's workers."""
    megabytes: float
    """At the peak of the largest process."""


class Model(ModelServer):
    """Answers with a wave, after a delay. No two are the same, so that nothing can be reused."""

    def __init__(self, delay: float = 0.0) -> None:
        self.times: list[float] = []
        self.prompts: set[object] = set()

        def script(request: Request) -> Delay:
            self.times.append(time.perf_counter())
            self.prompts.add(tuple(request.messages))
            self.requests.clear()  # A child's peak memory is never below its parent's.
            return Delay(delay, json.dumps({**WAVE, "name": f"wave {len(self.times)}"}))

        super().__init__(script, keep_alive=True)


def measure(*command: object, model: ModelServer | None = None) -> Use:
    environment = os.environ | (model.environment if model else {})
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile() as said,
        subprocess.Popen(
            list(map(str, command)), env=environment, stdout=said, stderr=said
        ) as child,
    ):
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        said.seek(0)
        assert status == 0, said.read().decode()
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Use(wall, usage.ru_utime + usage.ru_stime, peak)


def run(model: Model, out: Path, samples: int, *flags: str, name: str = "gpt-4o") -> Use:
    sizes = f"--repeats={samples // TASKS}", f"--concurrency={CONCURRENCY}"
    return measure(*EVALS, "run", f"--model={name}", f"--out={out}", *sizes, *flags, model=model)


def rival(folder: Path, inspect: str, repeats: int = 16) -> None:
    """Time a small run and a large one on each side. The difference leaves out start-up."""
    script = Path(__file__).with_name("harness_rivals.py")
    prompts = set()

    def side(name: str, python: str, scorer: str, repeats: int) -> Use:
        with Model() as model:
            out = tempfile.mkdtemp(dir=folder)
            use = measure(python, script, name, scorer, repeats, CONCURRENCY, out, model=model)
        assert len(model.times) == repeats * TASKS
        prompts.add(frozenset(model.prompts))
        return use

    sides = {"kinesic": sys.executable, "inspect": inspect}
    for name, python in sides.items():
        side(name, python, "remembered", 1)  # To warm the disk's cache.
    for scorer in ("remembered", "assess"):
        ours, theirs = (
            np.subtract(side(*who, scorer, repeats), side(*who, scorer, 1)) / (repeats - 1) / TASKS
            for who in sides.items()
        )
        for n, clock in enumerate(("wall", "CPU")):
            if scorer == "remembered":
                report(f"own {clock} time a sample, beside Inspect's", ours[n], theirs[n], 0.5)
            else:
                times = f"{ours[n] * 1e3:.4g} ms beside {theirs[n] * 1e3:.4g} ms"
                print(f"{clock} time with the scorer's: {times}, ratio {ours[n] / theirs[n]:.2f}")
    assert len(prompts) == 1, "the two sides sent different prompts"


def slow(folder: Path, samples: int = 480) -> None:
    ideal = samples / CONCURRENCY * SLOW
    for name in ("gpt-4o", "claude-sonnet-4-5"):
        with Model(SLOW) as model:
            started = time.perf_counter()
            whole = run(model, folder / name, samples, name=name).wall
        first, last = model.times[0] - started, model.times[-1] + SLOW - started
        report(f"{samples} samples of {name}, the whole process", whole, ideal, 1.15)
        print(
            f"  {first:.1f} s to start, {last - first:.1f} s of asking (ratio "
            f"{(last - first) / ideal:.2f}), {whole - last:.1f} s to finish and report"
        )


def scale(folder: Path, samples: int = 480) -> None:
    def uses(count: int) -> dict[str, Use]:
        out, table = folder / f"run-{count}", folder / f"{count}.csv"
        values = np.random.default_rng(0).lognormal(size=(count, 6))
        rows = np.column_stack([np.arange(count), values])
        np.savetxt(table, rows, "%g", ",", header="task,a,b,c,d,e,f", comments="")
        with Model() as model:
            return {
                "evals run": run(model, out, count),
                "evals report": measure(*EVALS, "report", out),
                "evals stats": measure(*EVALS, "stats", table),
            }

    few, many = uses(samples), uses(10 * samples)
    for name in few:
        report(f"{name} on {10 * samples} beside {samples}", many[name].wall, few[name].wall, 12)
        print(f"  peak memory: {many[name].megabytes:.0f} MB beside {few[name].megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["rival", "slow", "scale"])
    parser.add_argument("--inspect", metavar="PYTHON", default=os.environ.get("INSPECT_PYTHON"))
    options = parser.parse_args()
    if "rival" in options.parts and not options.inspect:
        parser.error("name a Python with inspect-ai in --inspect, or run only: slow scale")
    parts = {"rival": lambda folder: rival(folder, options.inspect), "slow": slow, "scale": scale}
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
