"""Sums on a thread, taking turns with the event loop where they would else fight it."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")

_ANY = ThreadPoolExecutor(thread_name_prefix="kinesic-plan")


async def promptly(
    work: Callable[[], T], threads: Executor = _ANY, patience: float | None = None
) -> T:
    """Run work on a thread. Only if it outlasts `patience` seconds does the loop go on beside it.

    Two threads that compute side by side pass the interpreter's lock back and forth, and each
    waits out the other's turn after every system call. So short work is over sooner, for both, if
    the loop stands by. By default it does so for one such turn, which it would have lost anyway.

    The work runs on even if its caller is cancelled.
    """
    job = threads.submit(work)
    wait([job], sys.getswitchinterval() if patience is None else patience)
    if not job.done():
        return await asyncio.shield(asyncio.wrap_future(job))
    await asyncio.sleep(0)
    return job.result()
