"""`Encoder`: the one thread on which frames are made, for whoever needs them most."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

# Threads that render side by side would spend their time passing the interpreter's lock around.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="kinesic-frames")


class Encoder:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, Callable[[], float]] = {}
        self._is_taken = False

    @asynccontextmanager
    async def turn(self, deadline: Callable[[], float]) -> AsyncIterator[ThreadPoolExecutor]:
        """Wait for the thread. The earliest deadline has it next, and may change meanwhile."""
        self._waiting[called := asyncio.Event()] = deadline
        self._call_next()
        try:
            await called.wait()
            yield _THREAD
        finally:
            del self._waiting[called]
            if called.is_set():
                self._is_taken = False
                self._call_next()

    def _call_next(self) -> None:
        if self._waiting and not self._is_taken:
            self._is_taken = True
            min(self._waiting, key=lambda called: self._waiting[called]()).set()
