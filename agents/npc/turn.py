"""`Turn`: one line as it streams. Its acting is worked out beside it.

Text goes straight out, unless there is a voice: then it goes out with its sound.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import pairwise
from time import monotonic

from ...acting.talk.phrases import is_whole
from ...acting.talk.stress import Word
from ...motion.clip import FPS
from ...motion.disk import well_formed
from ..voices import Utterance, Voice
from .cues import Cue, CueReader
from .director import MOST_GESTURES, Director, Request, Setting
from .events import Cancel, Done, Event, Gesture, Grab, Motion, Note, Release, Sound
from .narration import Narrator, Passage
from .repertoire import Repertoire
from .words import Transcript
from .worker import StageWorker

LONGEST_TURN = 20_000
_BEFORE_THE_SOUND = 0.1
"""The seconds for a voice's sound to reach the game, and for the mouth to set off before it."""
_WELL_AHEAD, _RESTS, _CATCHES_UP = 0.5, 0.15, 0.02
"""In a crowd, text that is these seconds ahead of its speech is left to gather, and then read at
once. To wake for each word costs twice as much."""
_OfTheBody = Motion | Grab | Release | Cancel


class Turn:
    def __init__(
        self,
        worker: StageWorker,
        repertoire: Repertoire,
        setting: Setting,
        word_times: Sequence[float],
        speaker: Voice | Utterance | None = None,
    ) -> None:
        self.transcript = Transcript(round(setting.now(), 3), word_times)
        self.events: asyncio.Queue[Event | BaseException | None] = asyncio.Queue()
        self.cut_at: float | None = None
        self.cues: list[Cue] = []
        """Those that have been read so far, whatever becomes of them."""
        self._worker, self._repertoire, self._now = worker, repertoire, setting.now
        start = self.transcript.start
        self._director = Director(worker, repertoire, setting, start, self.events.put_nowait)
        self._phrase: list[Word] = []
        """The settled words that do not yet make a phrase."""
        self._settled = self._directions = 0
        self._has_begun, self._forgotten = False, (0, 0)
        self._narrator = Narrator(speaker, self._note) if speaker else None
        self._lead = 0.0 if isinstance(speaker, Utterance) else _BEFORE_THE_SOUND

    @property
    def end(self) -> float:
        """When its words and gestures are over, unless it is cut off."""
        return max([self.transcript.end, *(gesture.end for gesture in self.gestures())])

    @property
    def moods(self) -> list[str]:
        """The words of the cues that changed its mood."""
        return [cue.text for cue in self._director.tempers if cue.kind == "mood"]

    def cut(self, time: float) -> None:
        """Stop at a time, unless it has been stopped before."""
        if self.cut_at is None:
            self.cut_at, self._director.is_cut = time, True

    def gestures(self, origin: float = 0.0) -> tuple[Gesture, ...]:
        """Return its gestures as they now stand, timed from `origin`."""
        times = "start", "stroke", "end"
        return tuple(
            replace(g, **{name: round(getattr(g, name) - origin, 3) + 0.0 for name in times})
            for g in self._director.gestures()
        )

    def forget_speech(self) -> None:
        """Leave all that has been said so far out of the `script`: it was the model's reasoning."""
        said = self._narrator.transcript if self._narrator else self.transcript
        self._forgotten = len(said.text), len(said.words)

    def script(self, until: float | None = None) -> str:
        """Return the line with its cues, as far as it was spoken, or is by some time."""
        transcript = self.transcript
        is_early = until is not None and until < transcript.end
        cut_at = until if self.cut_at is None and is_early else self.cut_at
        spoken = len(transcript.words) if cut_at is None else transcript.words_before(cut_at)
        text = transcript.text[: transcript.offset_of(spoken)]
        cues = sorted([*self._director.tempers, *self._director.cues], key=lambda cue: cue.word)
        for cue in reversed(cues):
            if cue.word >= self._forgotten[1] and (cue.word < spoken or cut_at is None):
                at, kind = transcript.offset_of(cue.word), cue.kind.replace("direction", "gesture")
                text = f"{text[:at]}[{kind}: {cue.text}] {text[at:]}"
        return text[self._forgotten[0] :].strip() + (
            " (interrupted)" if spoken < len(transcript.words) else ""
        )

    def withdraw_motion(self) -> list[Event]:
        """Take back the motion that is waiting in `events`, with its grabs and releases."""
        waiting = [self.events.get_nowait() for _ in range(self.events.qsize())]
        for event in waiting:
            if not isinstance(event, _OfTheBody):
                self.events.put_nowait(event)
        return [event for event in waiting if isinstance(event, _OfTheBody)]

    async def run(self, chunks: AsyncGenerator[str], *, thinks: bool) -> None:
        """Fill `events`, and end them with None. With `thinks`, the text may be slow to come."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._director.run(group, thinks=thinks))
                await self._read(chunks)
            frame = await self._worker.jot(lambda b: max(b.plan.end, b.plan.hands_down))
            transcript = self.transcript
            end = round(max(transcript.end, frame / FPS), 3)
            self.events.put_nowait(
                Done(transcript.text, transcript.start, end, tuple(transcript.times))
            )
        except BaseExceptionGroup as failures:
            self.events.put_nowait(failures.exceptions[0])
        finally:
            self.events.put_nowait(None)

    async def _read(self, chunks: AsyncGenerator[str]) -> None:
        if self._narrator:
            async with aclosing(self._narrator.passages(self._pieces(chunks))) as passages:
                async for passage in passages:
                    self._speak(passage)
        else:
            async with aclosing(self._pieces(chunks)) as pieces:
                async for piece in pieces:
                    self._take(piece)
        self._begin()
        self._gather_phrases(len(self.transcript.words), last=True)
        self._director.beats.put_nowait(None)

    async def _pieces(self, chunks: AsyncGenerator[str]) -> AsyncGenerator[str | Cue]:
        reader, length, rested = CueReader(self._is_direction), 0, 0.0
        async with aclosing(chunks):
            async for chunk in chunks:
                for piece in reader.feed(well_formed(chunk[: LONGEST_TURN - length])):
                    yield piece
                if (length := length + len(chunk)) > LONGEST_TURN:
                    self._note(f"The line was cut at {LONGEST_TURN} characters.")
                    break
                if monotonic() > rested + _CATCHES_UP and self._can_rest():
                    await asyncio.sleep(_RESTS)
                    rested = monotonic()
        for piece in reader.feed("", last=True):
            yield piece

    def _can_rest(self) -> bool:
        return self._worker.is_crowded() and self.transcript.end > self._now() + _WELL_AHEAD

    def _note(self, message: str) -> None:
        self.events.put_nowait(Note(message))

    def _speak(self, passage: Passage) -> None:
        """Give a passage the first time at which it can be heard, and take it."""
        transcript, first = self.transcript, len(self.transcript.words)
        silence = passage.spoken[0].start if passage.spoken else 0.0
        # Times that come with the line, and with no sound, count from the line's start.
        soonest = self._now() + self._lead if self._lead or passage.audio else 0.0
        start = round(max(transcript.end - silence, transcript.sound_ends, soonest), 3)
        transcript.spoken.update(enumerate((word.delayed(start) for word in passage.spoken), first))
        if passage.audio:
            self.events.put_nowait(Sound(start, passage.audio))
        for piece in passage.pieces:
            self._take(piece)
        if passage.audio:
            transcript.sound_ends = start + passage.audio.duration
        self._gather_phrases(len(transcript.words), last=True)

    def _is_direction(self, words: str) -> bool:
        if not self._repertoire.mentions_a_gesture(words):
            return False
        # Making sure takes milliseconds of the event loop, so only so many get a closer look.
        self._directions += 1
        return self._directions > MOST_GESTURES or self._repertoire.names_a_gesture(words)

    def _take(self, piece: str | Cue) -> None:
        transcript, now = self.transcript, self._now()
        if isinstance(piece, Cue):
            self._begin()
            self.cues.append(piece)
            word, time = len(transcript.words), transcript.next_time(now)
            self._director.beats.put_nowait(Request(piece.request, word, time, piece.kind))
            return
        if piece.strip():
            self._begin()
        self.events.put_nowait(transcript.add(piece, now))
        self._gather_phrases(transcript.settled)

    def _begin(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._director.beats.put_nowait(self.transcript.next_time(self._now()))

    def _gather_phrases(self, settled: int, *, last: bool = False) -> None:
        """Hand on each phrase that the first `settled` words complete."""
        transcript = self.transcript
        for i in range(self._settled, settled):
            start, is_last = transcript.times[i], last and i == settled - 1
            end = start + transcript.seconds_to_say(i)
            heard = transcript.spoken[i].phones if i in transcript.spoken else None
            is_final = is_last or transcript.ends_sentence(i)
            self._phrase.append(Word(transcript.words[i], i, start, end, is_final, heard))
            if is_whole(self._phrase):
                self._hand_on()
        self._settled = max(self._settled, settled)
        if last:
            self._hand_on()

    def _hand_on(self) -> None:
        words, self._phrase = self._phrase, []
        # A speech engine may be quicker than we reckon.
        timed = [replace(word, end=min(word.end, after.start)) for word, after in pairwise(words)]
        if words:
            self._director.beats.put_nowait([*timed, words[-1]])
