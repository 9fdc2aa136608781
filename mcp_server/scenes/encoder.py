"""`Encoder`: makes frames for whoever needs them most.

Words must go out at once, and the first movement of an answer soon after. All other frames need
only arrive before they are played. So those two kinds of frames have a thread each.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from ...agents.cores import give_way

_URGENT = ThreadPoolExecutor(1, thread_name_prefix="kinesic-answers")
_PATIENT = ThreadPoolExecutor(1, thread_name_prefix="kinesic-frames")


class Lane:
    """The queue for one of the threads."""

    def __init__(self, *, is_urgent: bool) -> None:
        self._is_urgent = is_urgent
        self._waiting: dict[asyncio.Event, Callable[[], float]] = {}
        self._has: asyncio.Event | None = None

    @asynccontextmanager
    async def turn(self, deadline: Callable[[], float]) -> AsyncIterator[None]:
        """Wait for leave to `make`. The earliest deadline has it next, and may change meanwhile."""
        self._waiting[called := asyncio.Event()] = deadline
        self._call_next()
        try:
            await called.wait()
            yield
        finally:
            del self._waiting[called]
            self._call_next()

    async def make(self, frames: Callable[[], bytes | None]) -> bytes | None:
        if self._is_urgent:
            return await asyncio.wrap_future(_URGENT.submit(frames))
        return await asyncio.wrap_future(_PATIENT.submit(_giving_way, frames))

    def _call_next(self) -> None:
        if self._waiting and self._has not in self._waiting:
            self._has = min(self._waiting, key=lambda called: self._waiting[called]())
            self._has.set()


class Encoder:
    def __init__(self) -> None:
        self.urgent, self.patient = Lane(is_urgent=True), Lane(is_urgent=False)


def _giving_way(frames: Callable[[], bytes | None]) -> bytes | None:
    give_way()
    return frames()
