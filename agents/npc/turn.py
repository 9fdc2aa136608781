"""`Turn`: one line as it streams. Text goes straight out; gestures are worked out beside it."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...motion.clip import FPS
from ...motion.errors import quote
from .backstage import Backstage
from .cues import Cue, CueReader
from .events import Done, Event, Gesture, Motion, Note, Source
from .improvising import improvise
from .moves import Move, aimed_at
from .repertoire import Repertoire
from .words import Transcript, well_formed

if TYPE_CHECKING:
    from .actor import Actor

LONGEST_TURN = 20_000
_MOST_GESTURES = 60
_LEAD = 0.3
"""A gesture sets off this long before its word, so that it arrives with it."""
_PATIENCE = {"automatic": 0.4, "fallback": 2.0}
_USUAL_PATIENCE = 6.0
_SENTENCE_ENDS = (".", "!", "?", "…", "。")


@dataclass(frozen=True)
class _Request:
    text: str
    word: int
    time: float
    asked: bool = True


class Turn:
    def __init__(
        self,
        actor: "Actor",
        backstage: Backstage,
        repertoire: Repertoire,
        word_times: Sequence[float],
    ) -> None:
        self.transcript = Transcript(round(actor.now(), 3), word_times)
        self.cues: list[tuple[int, str]] = []
        """Each cue, after the number of the word that it comes before."""
        self.events: asyncio.Queue[Event | BaseException | None] = asyncio.Queue()
        self.cut_at: float | None = None
        self._actor, self._backstage, self._repertoire = actor, backstage, repertoire
        self._gestures_end = 0.0
        self._requests: asyncio.Queue[_Request | None] = asyncio.Queue()
        self._sentence = self._requested = self._directions = 0

    @property
    def end(self) -> float:
        """When its words and gestures are over, unless it is cut off."""
        return max(self.transcript.end, self._gestures_end)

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
            end = round(max(transcript.end, self._backstage.stage.end), 3)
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

    def _is_live(self) -> bool:
        return self.cut_at is None

    def _take(self, piece: str | Cue) -> None:
        transcript, now = self.transcript, self._actor.now()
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
            found = improvise(self.transcript.words[start:end], self._actor.things)
            if found:
                word = start + found[1]
                self._request(_Request(found[0], word, self.transcript.times[word], asked=False))

    def _request(self, request: _Request) -> None:
        self._requested += 1
        if self._requested <= _MOST_GESTURES:
            self._requests.put_nowait(request)

    async def _gesture(self, group: asyncio.TaskGroup) -> None:
        await self._backstage.resume(self.transcript.start, self._is_live)
        await self._render()
        while request := await self._requests.get():
            found = await asyncio.to_thread(self._repertoire.find, request.text, self._actor.things)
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
            seconds = max(request.time - _LEAD - self._actor.now(), 0.0) + self._actor.deadline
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
        at = max(request.time - _LEAD, self._actor.now())
        patience = _PATIENCE.get(source, _USUAL_PATIENCE)
        bookings = await self._backstage.book(move, at, patience, self._is_live)
        for booking in bookings:
            own = booking.move or move
            cue = request.text if request.asked and own is move else ""
            times = round(booking.start / FPS, 3), round(booking.end / FPS, 3)
            self._gestures_end = max(self._gestures_end, times[1])
            self.events.put_nowait(
                Gesture(
                    own.name,
                    cue,
                    source if own is move else "automatic",
                    request.word,
                    *times,
                    own.expect,
                )
            )
        if not bookings and request.asked:
            what = "The stand-in for " * (source == "fallback") + quote(request.text)
            why = "the body is busy with earlier gestures, or already has that posture"
            self.events.put_nowait(Note(f"{what} was left out: {why}."))

    async def _render(self) -> None:
        for motion in await self._backstage.render():
            self.events.put_nowait(motion)
