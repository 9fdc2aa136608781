"""`Turn`: one line as it streams. Text goes straight out; gestures are worked out beside it."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from ...acting.aiming import aimed_at
from ...acting.improvising import improvise
from ...acting.moves import Move
from ...acting.plan import Act
from ...acting.stage import Stage
from ...motion.clip import FPS, frame_at
from ...motion.clip.goal import Point
from ...motion.errors import quote
from .cues import Cue, CueReader
from .events import Done, Event, Gesture, Motion, Note, Source
from .repertoire import Repertoire
from .words import Transcript, well_formed
from .worker import StageWorker

LONGEST_TURN = 20_000
_MOST_GESTURES = 60
_PATIENCE = {"automatic": 0.4, "fallback": 2.0}
"""The seconds by which such a gesture may be late. It never cuts another short."""
_USUAL_PATIENCE = 6.0
_SENTENCE_ENDS = (".", "!", "?", "…", "。")


@dataclass(frozen=True)
class _Request:
    text: str
    word: int
    time: float
    asked: bool = True


class Turn:
    """`now` is the character's clock, and `deadline` is as an `Actor`'s."""

    def __init__(
        self,
        worker: StageWorker,
        repertoire: Repertoire,
        now: Callable[[], float],
        things: Mapping[str, Point],
        deadline: float,
        word_times: Sequence[float],
    ) -> None:
        self.transcript = Transcript(round(now(), 3), word_times)
        self.cues: list[tuple[int, str]] = []
        """Each cue, after the number of the word that it comes before."""
        self.events: asyncio.Queue[Event | BaseException | None] = asyncio.Queue()
        self.cut_at: float | None = None
        self._worker, self._repertoire, self._now = worker, repertoire, now
        self._things, self._deadline = things, deadline
        self._acts: list[tuple[Act, str, Source, int]] = []
        self._requests: asyncio.Queue[_Request | None] = asyncio.Queue()
        self._sentence = self._requested = self._directions = 0

    @property
    def end(self) -> float:
        """When its words and gestures are over, unless it is cut off."""
        return max([self.transcript.end, *(gesture.end for gesture in self.gestures())])

    def gestures(self, origin: float = 0.0) -> tuple[Gesture, ...]:
        """Return its gestures as they now stand, timed from `origin`."""
        return tuple(_gesture(*row, origin) for row in self._acts)

    def script(self) -> str:
        """Return the line with its cues, as far as it was spoken."""
        transcript = self.transcript
        spoken = (
            len(transcript.words) if self.cut_at is None else transcript.words_before(self.cut_at)
        )
        text = transcript.text[: transcript.offset_of(spoken)]
        for word, cue in reversed(self.cues):
            if word < spoken or self.cut_at is None:
                at = transcript.offset_of(word)
                text = f"{text[:at]}[gesture: {cue}] {text[at:]}"
        return text.strip() + (" (interrupted)" if spoken < len(transcript.words) else "")

    def withdraw_motion(self) -> list[Motion]:
        """Take back the motion that is waiting in `events`."""
        waiting = [self.events.get_nowait() for _ in range(self.events.qsize())]
        for event in waiting:
            if not isinstance(event, Motion):
                self.events.put_nowait(event)
        return [event for event in waiting if isinstance(event, Motion)]

    async def run(self, chunks: AsyncGenerator[str]) -> None:
        """Fill `events`, and end them with None."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._gesture(group))
                await self._read(chunks)
            transcript = self.transcript
            end = round(max(transcript.end, self._worker.stage.plan.end / FPS), 3)
            self.events.put_nowait(
                Done(transcript.text, transcript.start, end, tuple(transcript.times))
            )
        except BaseExceptionGroup as failures:
            self.events.put_nowait(failures.exceptions[0])
        finally:
            self.events.put_nowait(None)

    async def _read(self, chunks: AsyncGenerator[str]) -> None:
        reader, length = CueReader(self._is_direction), 0
        async with aclosing(chunks):
            async for chunk in chunks:
                for piece in reader.feed(well_formed(chunk[: LONGEST_TURN - length])):
                    self._take(piece)
                if (length := length + len(chunk)) > LONGEST_TURN:
                    self.events.put_nowait(Note(f"The line was cut at {LONGEST_TURN} characters."))
                    break
        for piece in reader.feed("", last=True):
            self._take(piece)
        self._improvise(len(self.transcript.words))
        self._requests.put_nowait(None)

    def _is_direction(self, words: str) -> bool:
        if not self._repertoire.mentions_a_gesture(words):
            return False
        # Making sure takes milliseconds of the event loop, so only so many get a closer look.
        self._directions += 1
        return self._directions > _MOST_GESTURES or self._repertoire.names_a_gesture(words)

    def _take(self, piece: str | Cue) -> None:
        transcript, now = self.transcript, self._now()
        if isinstance(piece, Cue):
            self.cues.append((len(transcript.words), piece.request))
            self._request(_Request(piece.request, len(transcript.words), transcript.next_time(now)))
            return
        first = max(len(transcript.words) - 1, self._sentence)
        self.events.put_nowait(transcript.add(piece, now))
        complete = len(transcript.words) - (not piece[-1].isspace())
        for index in range(first, complete):
            if transcript.words[index].rstrip("\"')").endswith(_SENTENCE_ENDS):
                self._improvise(index + 1)

    def _improvise(self, end: int) -> None:
        """Give the sentence that ends before word `end` a gesture, if the line brings no cues."""
        start, self._sentence = self._sentence, end
        if end > start and not self.cues:
            found = improvise(self.transcript.words[start:end], self._things)
            if found:
                word = start + found[1]
                self._request(_Request(found[0], word, self.transcript.times[word], asked=False))

    def _request(self, request: _Request) -> None:
        self._requested += 1
        if self._requested <= _MOST_GESTURES:
            self._requests.put_nowait(request)

    async def _gesture(self, group: asyncio.TaskGroup) -> None:
        await self._change(lambda stage: stage.resume(frame_at(self.transcript.start)))
        await self._render()
        while request := await self._requests.get():
            found = await asyncio.to_thread(self._repertoire.find, request.text, self._things)
            if found:
                await self._play(request, found[0], found[1] if request.asked else "automatic")
            elif request.asked:
                group.create_task(self._invent(request))
            # Announcing a gesture is quick and solving it is not, so announcements go first.
            if self._requests.empty():
                await self._render()
        await self._render()

    async def _invent(self, request: _Request) -> None:
        making = self._repertoire.invent(request.text)
        if making:
            seconds = max(request.time - self._now(), 0.0) + self._deadline
            await asyncio.wait([making], timeout=seconds)
        if making and making.done() and not making.cancelled() and not making.exception():
            await self._play(request, making.result(), "invented")
        else:
            thing = aimed_at(request.text)
            why = f"{quote(thing)} is not in things" if thing else "the library has no such gesture"
            if making:
                failure = making.done() and not making.cancelled() and making.exception()
                why = str(failure or "it was not ready in time")
            self.events.put_nowait(
                Note(f"{quote(request.text)} has a stand-in: {why.rstrip('.')}.")
            )
            await self._play(
                request,
                await asyncio.to_thread(self._repertoire.fallback, request.text),
                "fallback",
            )
        await self._render()

    async def _play(self, request: _Request, move: Move, source: Source) -> None:
        word, now = frame_at(request.time), frame_at(self._now())
        patience = frame_at(_PATIENCE.get(source, _USUAL_PATIENCE))
        acts = await self._change(
            lambda stage: stage.add(move, word, now, patience, waits=source in _PATIENCE)
        )
        for act in acts:
            # A change of posture that the move needs comes before it.
            own = act is acts[-1]
            cue = request.text if request.asked and own else ""
            self._acts.append((act, cue, source if own else "automatic", request.word))
            self.events.put_nowait(_gesture(*self._acts[-1]))
        if not acts and request.asked:
            what = "The stand-in for " * (source == "fallback") + quote(request.text)
            why = "the body is busy with earlier gestures, or already has that posture"
            self.events.put_nowait(Note(f"{what} was left out: {why}."))

    async def _change(self, work: Callable[[Stage], list[Act] | None]) -> list[Act]:
        """Change the stage, unless the turn has been cut off by the time that it is free."""
        return await self._worker.change(lambda s: work(s) if self.cut_at is None else []) or []

    async def _render(self) -> None:
        for motion in await self._worker.render():
            self.events.put_nowait(motion)


def _gesture(act: Act, cue: str, source: Source, word: int, origin: float = 0.0) -> Gesture:
    start, stroke, end = (
        round(f / FPS - origin, 3) + 0.0 for f in (act.start, act.stroke, act.end)
    )
    return Gesture(act.move.name, cue, source, word, start, end, act.move.expect, stroke)
