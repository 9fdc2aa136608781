"""Measures `evals run` against a scripted model on loopback: python benchmarks/harness.py

The run is another process, so that the server's time is not counted as the harness's. It needs
`os.wait4`, which Windows lacks.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.agents.models import Answer, Message, Question, Settings, load_model
from kinesic.evals.records import Condition
from kinesic.evals.scoring import assess
from kinesic.evals.store import Slot
from kinesic.evals.suites import load_suite
from kinesic.motion.library import Library, compose
from support.model_server import Delay, ModelServer

TASKS, CONCURRENCY, SLOW = 40, 32, 2.0
ANSWER = compose("wave", Library()).text()


def run(samples: int, delay: float, flags: list[str]) -> tuple[float, float, float]:
    """Return the seconds in all, those from the first question to the last sample, and peak MB."""
    asked: list[float] = []

    def script(_: object) -> Delay:
        asked.append(time.perf_counter())
        return Delay(delay, ANSWER)

    with ModelServer(script, keep_alive=True) as server, tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        with subprocess.Popen(
            [
                *(sys.executable, __file__, "--inner", "--model=gpt-4", f"--out={out}"),
                *(f"--repeats={samples // TASKS}", f"--concurrency={CONCURRENCY}", *flags),
            ],
            env=os.environ | server.environment,
            stdout=subprocess.PIPE,
        ) as process:
            assert process.stdout and json.loads(process.stdout.readline()) == samples
            ended = time.perf_counter()
            peak = os.wait4(process.pid, 0)[2].ru_maxrss
    return ended - started, ended - asked[0], peak / (2**20 if sys.platform == "darwin" else 2**10)


def inner(flags: list[str]) -> None:
    """Do what `evals run` does, short of the report."""
    from kinesic.evals.cli.grid_options import given_fields
    from kinesic.evals.cli.run import add_arguments
    from kinesic.evals.executors import open_executor
    from kinesic.evals.grid import Grid
    from kinesic.evals.plan import make_plan
    from kinesic.evals.runner import run_plan

    add_arguments(parser := argparse.ArgumentParser())
    plan = make_plan(Grid(**given_fields(parser.parse_args(flags))))
    with open_executor(plan.size, plan.grid.workers) as scorers:
        print(run_plan(plan, *scorers).finished, flush=True)


def threads_against_asyncio(calls: int = 480) -> None:
    question = Question((Message("user", "Wave."),))

    async def all_at_once() -> None:
        lines = asyncio.Semaphore(CONCURRENCY)

        async def ask() -> None:
            async with lines:
                await model.ask_async(question)

        await asyncio.gather(*(ask() for _ in range(calls)))

    def in_threads() -> None:
        with ThreadPoolExecutor(CONCURRENCY) as pool:
            list(pool.map(model.ask, [question] * calls))

    with ModelServer(lambda _: ANSWER, keep_alive=True) as server:
        model = load_model("scripted", Settings(base_url=server.openai_url))
        model.ask(question)
        for name, ask in (("threads", in_threads), ("asyncio", lambda: asyncio.run(all_at_once()))):
            started = time.process_time()
            ask()
            spent = (time.process_time() - started) / calls
            print(f"{name}: {spent * 1000:.1f} ms of CPU a call, the server's included")


def scoring_alone(calls: int = 50) -> None:
    slot = Slot(Condition("scripted"), load_suite("repeats").tasks[-1], 1)
    assess(slot, Answer(ANSWER), 1, None)
    started = time.process_time()
    for _ in range(calls):
        assess(slot, Answer(ANSWER), 1, None)
    print(f"scoring: {(time.process_time() - started) / calls * 1000:.1f} ms of CPU an answer")


def main(flags: list[str]) -> None:
    threads_against_asyncio()
    scoring_alone()
    ideal = 480 / CONCURRENCY * SLOW
    whole, asking, _ = run(480, SLOW, flags)
    print(f"480 samples of {SLOW:g} s: {asking / ideal:.2f} of the ideal", end=", ")
    print(f"{whole / ideal:.2f} with start-up")
    for samples in (120, 1200):
        _, asking, peak = run(samples, 0.0, flags)
        print(f"{samples} instant samples: {asking / samples * 1000:.1f} ms each, {peak:.0f} MB")


if __name__ == "__main__":
    inner(sys.argv[2:]) if sys.argv[1:2] == ["--inner"] else main(sys.argv[1:])
