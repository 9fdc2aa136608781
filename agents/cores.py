"""Which core a worker's threads run on, and who gives way to whom there.

Python's threads take turns with one lock. On different cores they hand it over at every system
call, and each then waits for the other. On one core the system's scheduler decides instead, and
lets the event loop finish what it has to do before frames are made again.

Only Linux lets a program choose, so elsewhere nothing here does anything.
"""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

_ALL = os.sched_getaffinity(0) if sys.platform == "linux" else set[int]()


def keep_to_one_core(worker: int, workers: int) -> None:
    """Put all of this process's threads on a core of their own, if each core has a worker."""
    if sys.platform == "linux" and len(_ALL) == workers > 1:
        for thread in threading.enumerate():
            with suppress(OSError):  # It may have ended meanwhile.
                os.sched_setaffinity(thread.native_id or 0, [sorted(_ALL)[worker]])


class GivingWay(ThreadPoolExecutor):
    """One thread which, once it is kept to a core, lets those that are less nice go first."""

    def __init__(self, name: str, niceness: int) -> None:
        super().__init__(1, thread_name_prefix=name)
        self._niceness = niceness

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(_giving_way, self._niceness, partial(fn, *args, **kwargs))


def use_any_core(process: int = 0, *, in_spare_time: bool = False) -> None:
    """Undo `keep_to_one_core` for this thread, or for a process that it has just started."""
    if sys.platform == "linux" and _is_kept():
        with suppress(OSError):
            os.sched_setaffinity(process, _ALL)
            if in_spare_time:
                os.sched_setscheduler(process, os.SCHED_IDLE, os.sched_param(0))


def _giving_way(niceness: int, work: Callable[[], T]) -> T:
    if sys.platform == "linux" and _is_kept() and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            os.nice(niceness)
    return work()


def _is_kept() -> bool:
    return sys.platform == "linux" and os.sched_getaffinity(0) < _ALL
