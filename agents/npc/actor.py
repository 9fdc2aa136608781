"""`Actor`: a body for lines that come from anywhere."""

import asyncio
import os
import time
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    Callable,
    Iterable,
    Sequence,
)
from contextlib import aclosing
from dataclasses import dataclass, replace

from ...motion import Clip, KinesicError
from ...motion.clip import FPS
from ...motion.library import Library
from ...motion.library.catalogue import FOLDERS_VARIABLE
from ..animator import Animator
from .backstage import Backstage
from .events import Done, Event, Gesture, Interrupted, Note
from .moves import Things, checked_things
from .repertoire import Repertoire
from .stage import Stage
from .turn import LONGEST_TURN, Turn

Line = str | Iterable[str] | AsyncIterable[str]

_LATEST, _LATEST_WORD = 1e8, 600.0
_DEFAULT_LIBRARY = Library([])


@dataclass(frozen=True, eq=False)
class Performance:
    """A whole turn. Times count from the start of `clip`."""

    text: str
    clip: Clip
    gestures: tuple[Gesture, ...]
    word_times: tuple[float, ...]
    notes: tuple[str, ...]


class Actor:
    """Performs lines one at a time, keeping its place and posture between them.

    A cue that the library lacks is written by `animator`, which has until `deadline` seconds after
    the cue's word. If it is late a stand-in plays, and the new gesture is kept for next time: in
    memory, and in the gesture folder `remember_in`. `clock` gives the game's time in seconds; by
    default it is the time since the actor was made. `history` is the seconds of past motion that
    `clip` can still give.
    """

    def __init__(
        self,
        *,
        animator: Animator | None = None,
        library: Library | None = None,
        things: Things | None = None,
        deadline: float = 1.5,
        remember_in: str | os.PathLike[str] | None = None,
        polish: bool = True,
        clock: Callable[[], float] | None = None,
        history: float = 120.0,
    ) -> None:
        if not 0 <= deadline <= 600:
            raise KinesicError(f"deadline is {deadline}. Use 0 to 600 seconds.")
        library = library or (Library() if os.environ.get(FOLDERS_VARIABLE) else _DEFAULT_LIBRARY)
        self.things = checked_things(things or {})
        self.deadline = deadline
        self.library = library
        self._repertoire = Repertoire(library, animator, remember_in)
        self._stage = Stage(library, polish=polish, history=history)
        self._backstage = Backstage(self._stage)
        self._clock, self._offset = (clock, 0.0) if clock else (time.monotonic, -time.monotonic())
        self.turn: Turn | None = None
        self._task: asyncio.Task[None] | None = None

    def now(self) -> float:
        return self._clock() + self._offset

    @property
    def seated(self) -> bool:
        return self._stage.lowered

    def set_time(self, seconds: float) -> None:
        """Set the clock to the time that the engine is playing."""
        if not 0 <= seconds < _LATEST:
            raise KinesicError(
                f"The time is {seconds}. Give the seconds since the character was made."
            )
        self._offset += seconds - self.now()

    async def perform(
        self, line: Line, *, word_times: Sequence[float] = ()
    ) -> AsyncGenerator[Event]:
        """Yield the events of a line, or of any stream of text. It interrupts one still playing.

        `word_times` are a speech engine's: each word's seconds from the start of the line.
        """
        check_word_times(word_times)
        busy = self._is_busy()
        while busy:
            for event in await self._cut("idle"):
                yield event
            busy = self._is_streaming()  # Another line may have begun meanwhile.
        turn = self.turn = Turn(self, self._backstage, self._repertoire, word_times)
        task = self._task = asyncio.create_task(turn.run(_chunks(line)))
        # A task that is cancelled before it starts never gets to say that it has ended.
        task.add_done_callback(lambda _: turn.events.put_nowait(None))
        try:
            while (event := await turn.events.get()) is not None:
                if isinstance(event, BaseException):
                    raise event
                yield event
        finally:
            if not task.done():
                # Whoever was listening has gone, so nothing more is worth paying for.
                turn.cut_at = self.now()
                task.cancel()
                await asyncio.wait([task, *self._repertoire.stop_inventing()])

    def perform_line(self, line: Line, *, word_times: Sequence[float] = ()) -> Performance:
        """Return a finished line as one clip. It follows whatever was performed before."""
        return asyncio.run(self.perform_line_async(line, word_times=word_times))

    async def perform_line_async(
        self, line: Line, *, word_times: Sequence[float] = ()
    ) -> Performance:
        start = round(max(self.now(), self._ends()) * FPS) / FPS
        # Nothing is playing yet, so the clock stands still while the line is worked out.
        running, self._clock, self._offset = self._clock, lambda: start, 0.0
        try:
            async with aclosing(self.perform(line, word_times=word_times)) as stream:
                events = [event async for event in stream]
        finally:
            self._clock, self._offset = running, start - running()
        done = next(event for event in events if isinstance(event, Done))
        gestures = [e for e in events if isinstance(e, Gesture)]
        return Performance(
            done.text,
            self.clip(start, done.end),
            tuple(
                replace(g, start=round(g.start - start, 3) + 0.0, end=round(g.end - start, 3))
                for g in gestures
            ),
            tuple(round(seconds - done.start, 3) for seconds in done.word_times),
            tuple(event.message for event in events if isinstance(event, Note)),
        )

    async def begin(self) -> list[Event]:
        """Return the idle motion that plays until there is a first line."""
        return list(await self._backstage.render())

    async def interrupt(self) -> list[Event]:
        """The player is speaking: stop talking and gesturing, if it was, and listen."""
        return await self._cut("listen")

    def clip(self, start: float, end: float) -> Clip:
        """Return any stretch of the motion that is remembered, or of what is planned."""
        return self._stage.playback.clip(start, end)

    async def aclose(self) -> None:
        """Stop the turn in progress, and any gesture that is still being written."""
        tasks = [*self._repertoire.stop_inventing(), *filter(None, [self._task])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _is_streaming(self) -> bool:
        return bool(self._task and not self._task.done())

    def _is_busy(self) -> bool:
        return self._is_streaming() or self.now() < self._ends() - 0.05

    def _ends(self) -> float:
        speaking = self.turn is not None and self.turn.cut_at is None
        return max(self.turn.transcript.end if self.turn and speaking else 0.0, self._stage.end)

    async def _cut(self, rest: str) -> list[Event]:
        now, turn, busy = self.now(), self.turn, self._is_busy()
        if turn and busy and turn.cut_at is None:
            turn.cut_at = now
        if self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])
        until = await self._backstage.cut(now, rest)
        # Motion that the turn's reader has yet to take must not arrive after what replaces it.
        events = [*(turn.withdraw_motion() if turn else ()), *await self.begin()]
        if turn and busy:
            transcript = turn.transcript
            spoken = transcript.text[: transcript.offset_of(transcript.words_before(now))].strip()
            events.insert(0, Interrupted(round(now, 3), spoken, round(until, 3)))
        return events


def check_word_times(times: Sequence[float]) -> None:
    if len(times) > LONGEST_TURN:
        raise KinesicError(f"There are {len(times)} word_times. Give one for each word.")
    if not all(0 <= seconds < _LATEST_WORD for seconds in times) or sorted(times) != list(times):
        raise KinesicError(
            "word_times must be seconds from the line's start, one a word, in order, and under "
            f"{_LATEST_WORD:g}."
        )


async def _chunks(line: Line) -> AsyncGenerator[str]:
    if isinstance(line, str):
        yield line
    elif isinstance(line, AsyncIterable):
        try:
            async for chunk in line:
                yield chunk
        finally:
            if isinstance(line, AsyncGenerator):
                await line.aclose()
    else:
        # A plain iterator may block while it waits for its next piece.
        pieces = iter(line)
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            yield piece
