"""Short sums on a thread, with the event loop standing by where it would else fight them."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")

_THREADS = ThreadPoolExecutor(thread_name_prefix="kinesic-plan")


async def promptly(work: Callable[[], T]) -> T:
    """Run work on a thread. It runs on even if its caller is cancelled.

    The loop stands by for one turn with the interpreter's lock, which it would have lost anyway.
    Most work is over by then, and neither has had to wake the other.
    """
    job = _THREADS.submit(work)
    wait([job], sys.getswitchinterval())
    if not job.done():
        return await asyncio.shield(asyncio.wrap_future(job))
    await asyncio.sleep(0)
    return job.result()
