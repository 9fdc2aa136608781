"""`Encoder`: makes frames for whoever needs them most.

Words must go out at once, and the first movement of an answer soon after. Most other frames are
not played for seconds. So urgent frames have a thread of their own, which gives way only to words,
and to those only a little.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from typing import NamedTuple

from ...agents.cores import GivingWay

_URGENT, _PATIENT = GivingWay("kinesic-answers", 1), GivingWay("kinesic-frames", 16)


class Need(NamedTuple):
    """Needs are served in sorted order: those that cannot wait, and then by deadline."""

    can_wait: bool
    deadline: float


class Encoder:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Future[Executor], Callable[[], Need]] = {}
        self._free: set[Executor] = {_URGENT, _PATIENT}

    @asynccontextmanager
    async def turn(self, need: Callable[[], Need]) -> AsyncIterator[Executor]:
        """Wait for a thread to make frames on. The need may change meanwhile."""
        self._waiting[called := asyncio.Future[Executor]()] = need
        self._call_next()
        try:
            yield await asyncio.shield(called)
        finally:
            if self._waiting.pop(called, None) is None:
                self._free.add(called.result())
                self._call_next()

    def _call_next(self) -> None:
        needs = {called: need() for called, need in self._waiting.items()} if self._free else {}
        for called in sorted(needs, key=needs.__getitem__):
            if (thread := _PATIENT if needs[called].can_wait else _URGENT) in self._free:
                self._free.remove(thread)
                del self._waiting[called]
                called.set_result(thread)
