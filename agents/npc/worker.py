"""`StageWorker`: works a stage on threads, so that the event loop never waits on its sums."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Literal, TypeVar

from ...acting.blocking import Blocking
from ...acting.renderer import Update
from ...acting.stage import Stage
from ...motion.clip import Clip, frame_at
from .events import Event, Motion
from .handling import Handling
from .limits import Detail
from .threads import promptly

T = TypeVar("T")

# Threads that render side by side spend their time passing the interpreter's lock around, and
# keep it from the event loop. So all characters queue for one.
_RENDERER = ThreadPoolExecutor(1, thread_name_prefix="kinesic-render")


class StageWorker:
    """It renders all that is planned and tells of it in `Motion`s, unless `defers`.

    Then there is no `Motion`, and only the frames that `clip` is asked for are ever rendered.
    """

    def __init__(self, stage: Stage, detail: Detail) -> None:
        self.stage, self.blocking, self._lock = stage, Blocking(stage), threading.Lock()
        self.deferrals: set[Literal["hidden", "on demand", "recording"]] = set()
        """Its reasons to defer."""
        self.on_change: Callable[[], None] = lambda: None
        """Called once the motion is different, whether or not it has been rendered."""
        self.on_revision: Callable[[], None] = lambda: None
        """Called after that, if frames that had been rendered were taken back."""
        self.is_crowded: Callable[[], bool] = lambda: False
        """Says whether the process has so many actors that they must spare each other's time."""
        self._news: list[Update | Event | None] = []
        """None stands for frames that were deferred."""
        self._handling, self._revisions = Handling(), 0
        stage.renderer.is_detailed = detail != "far"
        if detail == "hidden":
            self.deferrals.add("hidden")

    @property
    def defers(self) -> bool:
        return bool(self.deferrals)

    @property
    def is_up_to_date(self) -> bool:
        return self.stage.changed_at is None

    async def change(self, work: Callable[[Blocking], T]) -> T:
        """Run some work on the plan. It runs on even if its caller is cancelled."""

        def locked() -> T:
            with self._lock:
                return work(self.blocking)

        return await promptly(locked)

    async def jot(self, work: Callable[[Blocking], T]) -> T:
        """As `change`, for work that is over sooner than a thread could be woken."""
        if not self._lock.acquire(blocking=False):
            return await self.change(work)
        try:
            return work(self.blocking)
        finally:
            self._lock.release()

    def show(self, detail: Detail, now: int) -> None:
        """Have the frames from `now` on made in some detail. This is work for `change`."""
        stage, renderer = self.stage, self.stage.renderer
        if detail == "hidden":
            self.deferrals.add("hidden")
            return
        if renderer.is_detailed != (detail == "full"):
            renderer.is_detailed = detail == "full"
            stage.changed(now, now)
        if self.deferrals == {"hidden"}:
            stage.cut_to(now)
        self.deferrals.discard("hidden")

    async def render(self) -> list[Event]:
        """Return the next of the motion that is planned, with its grabs and releases.

        Each piece comes once, and at last nothing.
        """
        if not self._news and (not self.is_up_to_date or self._lock.locked()):
            if self.defers:
                await promptly(self._render_block)
            else:
                await asyncio.get_running_loop().run_in_executor(_RENDERER, self._render_block)
        count = len(self._news)
        news, self._news[:count] = self._news[:count], []
        if news:
            self.on_change()
            if self._revisions != self.stage.revisions:
                self._revisions = self.stage.revisions
                self.on_revision()
        events = [self._motion(each) if isinstance(each, Update) else each for each in news if each]
        return await self.render() if news and not events else events

    def clip(self, start: float, end: float, now: float) -> Clip:
        """Return the motion between two times. It may have to be rendered, so use a thread."""
        if not (self.defers or self.stage.renderer.is_deferred):
            return self.stage.excerpt(start, end)
        with self._lock:
            return self.stage.excerpt(start, end, frame_at(now))

    def _motion(self, update: Update) -> Motion:
        return Motion.of(update.at(self.stage.base.footing), self.stage.rig)

    def _render_block(self) -> None:
        with self._lock:
            if (first := self.stage.changed_at) is None:
                return
            update = None if self.defers else self.stage.render()
            if not update:
                self.stage.defer()
            self._news += [update, *self._handling.news(self.stage.plan.carries, first)]


async def change_together(workers: Sequence[StageWorker], work: Callable[[], T]) -> T:
    """Run some work on several plans at once. It never waits for one while it holds another."""
    locks = [worker._lock for worker in workers]

    def locked() -> T:
        awaited = locks[0]
        while True:
            with awaited, ExitStack() as held:
                for lock in (lock for lock in locks if lock is not awaited):
                    if not lock.acquire(blocking=False):
                        busy = lock
                        break
                    held.callback(lock.release)
                else:
                    return work()
            awaited = busy

    return await asyncio.to_thread(locked)
