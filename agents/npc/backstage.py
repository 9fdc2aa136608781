"""`Backstage`: a stage worked from an event loop, which never waits on its sums."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .events import Motion
from .moves import Move
from .stage import Booking, Stage

T = TypeVar("T")

# Threads that render side by side spend their time passing the interpreter's lock around, and
# keep it from the event loop. So all characters queue for one.
_RENDERER = ThreadPoolExecutor(1, thread_name_prefix="kinesic-render")


class Backstage:
    """A thread runs on after its caller is cancelled, so it asks `wanted` before any change."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self._lock = stage, threading.Lock()
        self._rendered: list[Motion] = []

    async def resume(self, at: float, wanted: Callable[[], bool]) -> None:
        await asyncio.to_thread(self._locked, lambda: wanted() and self.stage.resume(at))

    async def book(
        self, move: Move, at: float, patience: float, wanted: Callable[[], bool]
    ) -> list[Booking]:
        return await asyncio.to_thread(
            self._locked, lambda: self.stage.book(move, at, patience) if wanted() else []
        )

    async def cut(self, at: float, rest: str) -> float:
        return await asyncio.to_thread(self._locked, lambda: self.stage.cut(at, rest))

    async def render(self) -> list[Motion]:
        """Hand over the motion of all that is booked, each piece once and in order."""
        if not self.stage.is_rendered or self._lock.locked():
            await asyncio.get_running_loop().run_in_executor(
                _RENDERER, self._locked, lambda: self._rendered.extend(self.stage.render())
            )
        count = len(self._rendered)
        taken, self._rendered[:count] = self._rendered[:count], []
        return taken

    def _locked(self, work: Callable[[], T]) -> T:
        with self._lock:
            return work()
