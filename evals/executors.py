"""Where scoring runs: in this process, in a pool of others, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version

from ..motion.errors import KinesicError, quote

_WORTH_PROCESSES = 200
_MOST_PROCESSES = 8
_CONNECT_SECONDS = 10


@contextmanager
def open_executor(
    samples: int, workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Executor, int]]:
    """Yield an executor, and how many jobs it runs at once. With 0 `workers` it is a thread."""
    if scheduler:
        with _cluster(scheduler) as cluster:
            yield cluster
        return
    if workers is None:
        workers = min(os.cpu_count() or 1, _MOST_PROCESSES) if samples >= _WORTH_PROCESSES else 0
    # Forking a process that has threads can deadlock.
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, spawn, _follow_parent) if workers else ThreadPoolExecutor(1)
    try:
        yield pool, max(workers, 1)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise KinesicError(
            '--scheduler needs Dask. In kinesic\'s folder, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise KinesicError(
            f"No Dask scheduler answered at {quote(address)}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            versions: dict[str, str] = client.run(version, "kinesic")  # pyright: ignore[reportAssignmentType]
        except (TimeoutError, ImportError):
            versions = {}
        if set(versions.values()) != {version("kinesic")}:
            raise KinesicError(
                f"The cluster at {quote(address)} needs workers, all with kinesic "
                f"{version('kinesic')}. Start `dask worker ADDRESS` where that is installed."
            )
        threads: dict[str, int] = client.nthreads()  # pyright: ignore[reportAssignmentType]
        with client.get_executor(pure=False) as executor:
            yield executor, sum(threads.values())
