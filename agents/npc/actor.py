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
from dataclasses import dataclass

from ...acting.aiming import Things, checked_things
from ...acting.postures import Posture
from ...acting.stage import Stage
from ...motion import Clip, KinesicError
from ...motion.clip import FPS, frame_at
from ...motion.files.characters import as_character
from ...motion.library import Library
from ...motion.library.catalogue import FOLDERS_VARIABLE
from ...motion.rigs.character import MANNEQUIN, Character
from ..animator import Animator
from .events import Done, Event, Gesture, Interrupted, Note
from .repertoire import Repertoire
from .turn import LONGEST_TURN, Turn
from .worker import StageWorker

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

    Its motion is solved on `character`, which is loaded or a file, or else on the mannequin.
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
        character: Character | str | os.PathLike[str] | None = None,
    ) -> None:
        if not 0 <= deadline <= 600:
            raise KinesicError(f"deadline is {deadline}. Use 0 to 600 seconds.")
        library = library or (Library() if os.environ.get(FOLDERS_VARIABLE) else _DEFAULT_LIBRARY)
        self.things = checked_things(things or {})
        self.deadline = deadline
        self.library = library
        self._repertoire = Repertoire(library, animator, remember_in)
        self.character = as_character(character or MANNEQUIN)
        frames = frame_at(min(history, _LATEST))
        self._stage = Stage(library, self.character.rig, polish=polish, history=frames)
        self._worker = StageWorker(self._stage)
        self._clock, self._offset = (clock, 0.0) if clock else (time.monotonic, -time.monotonic())
        self.turn: Turn | None = None
        self._task: asyncio.Task[None] | None = None

    def now(self) -> float:
        return self._clock() + self._offset

    @property
    def posture(self) -> Posture:
        """The one that the body is in once all that is planned has played."""
        return self._stage.plan.stances[-1].posture

    @property
    def seated(self) -> bool:
        return self.posture is not Posture.STANDING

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
        turn = self.turn = Turn(
            self._worker,
            self._repertoire,
            self.now,
            checked_things(self.things),
            self.deadline,
            word_times,
        )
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
        assert self.turn
        return Performance(
            done.text,
            self.clip(start, done.end),
            self.turn.gestures(start),
            tuple(round(seconds - done.start, 3) for seconds in done.word_times),
            tuple(event.message for event in events if isinstance(event, Note)),
        )

    async def begin(self) -> list[Event]:
        """Return the idle motion that plays until there is a first line."""
        return list(await self._worker.render())

    async def interrupt(self) -> list[Event]:
        """The player is speaking: stop talking and gesturing, if it was, and listen."""
        return await self._cut("listen")

    def clip(self, start: float, end: float) -> Clip:
        """Return any stretch of the motion that is remembered, or of what is planned."""
        return self._stage.track.excerpt(start, end, self._stage.rig)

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
        return max(
            self.turn.transcript.end if self.turn and speaking else 0.0, self._stage.plan.end / FPS
        )

    async def _cut(self, rest: str) -> list[Event]:
        now, turn, busy = self.now(), self.turn, self._is_busy()
        if turn and busy and turn.cut_at is None:
            turn.cut_at = now
        if self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])
        until = await self._worker.change(lambda stage: stage.cut(frame_at(now), rest)) / FPS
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
