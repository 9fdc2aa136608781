"""`Speaking`: an actor's turns, one at a time. Each new one breaks off the last."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence

from ...motion.clip import FPS, frame_at
from ..voices import Utterance, Voice
from .director import Setting
from .errands import Errands
from .events import Event, Interrupted
from .repertoire import Repertoire
from .streams import Line, chunks_of
from .turn import Turn
from .worker import StageWorker

_AS_GOOD_AS_OVER = 0.05
"""A line with no more than these seconds left is not broken off."""


class Speaking:
    def __init__(
        self,
        worker: StageWorker,
        repertoire: Repertoire,
        errands: Errands,
        now: Callable[[], float],
    ) -> None:
        self._worker, self._repertoire, self._errands, self._now = worker, repertoire, errands, now
        self.turn: Turn | None = None
        """The latest."""
        self._task: asyncio.Task[None] | None = None
        self._in_order = asyncio.Lock()
        """Lines and interruptions take effect in the order in which they were asked for."""

    @property
    def is_streaming(self) -> bool:
        return bool(self._task and not self._task.done())

    @property
    def last_word_ends(self) -> float:
        """The time, or 0 if the line was cut or there has been none."""
        return self.turn.transcript.end if self.turn and self.turn.cut_at is None else 0.0

    @property
    def ends(self) -> float:
        """When the last word has been said, and the body is free."""
        return max(self.last_word_ends, self._worker.stage.plan.end / FPS)

    async def say(
        self,
        line: Line,
        setting: Setting,
        word_times: Sequence[float],
        speaker: Utterance | Voice | None,
    ) -> AsyncGenerator[Event]:
        """Yield the end of any line that is still playing, and then the events of this one."""
        async with self._in_order:
            ending = await self._cut(keeps_errands=True) if self._is_busy() else []
            turn = self.turn = Turn(self._worker, self._repertoire, setting, word_times, speaker)
            thinks = not isinstance(line, str | Sequence)
            task = self._task = asyncio.create_task(turn.run(chunks_of(line), thinks=thinks))
        # A task that is cancelled before it starts never gets to say that it has ended.
        task.add_done_callback(lambda _: turn.events.put_nowait(None))
        try:
            for event in ending:
                yield event
            while (event := await turn.events.get()) is not None:
                if isinstance(event, BaseException):
                    raise event
                yield event
        finally:
            if not task.done():
                # Whoever was listening has gone, so nothing more is worth paying for.
                turn.cut(self._now())
                task.cancel()
                await asyncio.wait([task, *self._repertoire.stop_inventing()])

    async def stop(self) -> list[Event]:
        """Stop the line and all errands, and say so. The motion is left to what follows."""
        async with self._in_order:
            return await self._cut(keeps_errands=False)

    async def aclose(self) -> None:
        tasks = [*self._repertoire.stop_inventing(), *filter(None, [self._task])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _is_busy(self) -> bool:
        ends = max(self.last_word_ends, self._worker.stage.plan.gestures_end / FPS)
        return self.is_streaming or self._now() < ends - _AS_GOOD_AS_OVER

    async def _cut(self, *, keeps_errands: bool) -> list[Event]:
        """With `keeps_errands`, those that it was told to do, or has said that it will, go on."""
        now, turn, busy, until = self._now(), self.turn, self._is_busy(), 0.0
        if turn and turn.cut_at is None and not keeps_errands:
            busy = busy or now < turn.end - _AS_GOOD_AS_OVER
        if turn and busy:
            turn.cut(now)
        if self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])
        notes = (await self._errands.give_up(unspoken=keeps_errands)).notes
        if busy:
            until = await self._worker.change(lambda blocking: blocking.cut(frame_at(now))) / FPS
        events: list[Event] = [*notes, *(turn.withdraw_motion() if turn else ())]
        if turn and busy:
            transcript = turn.transcript
            spoken = transcript.text[: transcript.offset_of(transcript.words_before(now))].strip()
            events.insert(0, Interrupted(round(now, 3), spoken, round(until, 3)))
        return events
