"""`Encoder`: makes frames for whoever needs them most, in the time that the event loop can spare.

Words must go out at once, and frames only before they are played. So each batch of frames waits
for a lull, and then has the process to itself.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from ...agents.npc.threads import promptly

_THREAD = ThreadPoolExecutor(1, thread_name_prefix="kinesic-frames")
_USUAL_WORK, _LULL, _LONGEST_BUSTLE = 0.04, 0.001, 0.02
"""Seconds. Work that takes longer, such as a solve, goes on beside the loop."""


class Encoder:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, Callable[[], float]] = {}
        self._has: asyncio.Event | None = None
        self._calling: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def turn(self, deadline: Callable[[], float]) -> AsyncIterator[None]:
        """Wait for leave to `make`. The earliest deadline has it next, and may change meanwhile."""
        self._waiting[called := asyncio.Event()] = deadline
        self._move_on()
        try:
            await called.wait()
            yield
        finally:
            del self._waiting[called]
            self._move_on()

    async def make(self, frames: Callable[[], bytes | None]) -> bytes | None:
        return await promptly(frames, _THREAD, _USUAL_WORK)

    def _move_on(self) -> None:
        if self._waiting and self._has not in self._waiting and not self._calling:
            self._calling = asyncio.create_task(self._call_next())

    async def _call_next(self) -> None:
        await _lull()
        self._calling = None
        if self._waiting:
            self._has = min(self._waiting, key=lambda called: self._waiting[called]())
            self._has.set()


async def _lull() -> None:
    """Wait for a moment in which the process is mostly idle, unless none comes soon."""
    give_up = time.monotonic() + _LONGEST_BUSTLE
    while time.monotonic() < give_up:
        before = time.process_time()
        await asyncio.sleep(_LULL)
        if time.process_time() - before < _LULL / 2:
            return
