"""Timing for the benchmarks. Rivals take turns, so that a busy moment falls on all of them."""

import time
from collections.abc import Callable
from statistics import median


def race(*works: Callable[[], object], rounds: int = 7) -> list[float]:
    """Return each work's median seconds, after one round to warm up."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, taken in zip(works, seconds, strict=True):
            started = time.perf_counter()
            work()
            taken.append(time.perf_counter() - started)
    return [median(taken[1:]) for taken in seconds]


def report(work: str, ours: float, theirs: float, target: float) -> None:
    """Print a row. `target` is the most that `ours / theirs` may be; both are in seconds."""
    ratio = ours / theirs
    print(
        f"{work}: {ours * 1e3:,.2f} ms beside {theirs * 1e3:,.2f} ms, ratio {ratio:.3f} "
        f"(at most {target:g}: {'met' if ratio <= target else 'MISSED'})",
        flush=True,
    )
