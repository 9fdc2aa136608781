"""`Recorder`: makes whole clips of what an actor does, each following on from the last."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from contextlib import aclosing, contextmanager

from ...motion.clip import FPS, Clip, frame_at
from .clock import Clock
from .events import Done, Event
from .performance import Performance
from .speaking import Speaking
from .worker import StageWorker


class Recorder:
    """Nothing plays while it records, so the actor's clock stands still and no `Motion` is made."""

    def __init__(self, worker: StageWorker, speaking: Speaking, clock: Clock) -> None:
        self._worker, self._speaking, self._clock = worker, speaking, clock
        self.listens_until = 0.0
        """The end of the listening that it recorded, or 0 if something has come since."""

    async def line(self, stream: AsyncGenerator[Event]) -> Performance:
        """Return the performance of a line whose events have yet to begin."""
        with self._recording() as start:
            # The line sets off from the body as it idles, so that is rendered first.
            await asyncio.to_thread(self._clip, start, start)
            async with aclosing(stream):
                events = [event async for event in stream]
            done = next(event for event in events if isinstance(event, Done))
            clip = await asyncio.to_thread(self._clip, start, done.end)
        assert self._speaking.turn
        return Performance.of(done, events, clip, self._speaking.turn.gestures(start))

    def listening(
        self, seconds: float, listen: Callable[[float, float], Coroutine[None, None, object]]
    ) -> Clip:
        """Return some listening, which `listen` plans from its start and its seconds."""
        with self._recording() as start:
            asyncio.run(listen(start, seconds))
            self.listens_until = start + seconds
            return self._clip(start, start + seconds)

    @contextmanager
    def _recording(self) -> Iterator[float]:
        """Give the time at which the clip starts."""
        # A first line's frames must not depend on how long the actor took to make.
        is_first = self._worker.stage.is_blank and not self._clock.is_given
        start = 0.0 if is_first else self._next_free()
        self._worker.deferrals.add("recording")
        try:
            with self._clock.stopped_at(start):
                yield start
        finally:
            self._worker.deferrals.discard("recording")

    def _next_free(self) -> float:
        """Return the first frame's time at which all that was performed is over."""
        hands_down = self._worker.stage.plan.hands_down / FPS
        over = self._clock(), self._speaking.ends, hands_down, self.listens_until
        return frame_at(max(over)) / FPS

    def _clip(self, start: float, end: float) -> Clip:
        return self._worker.clip(start, end, self._clock())
