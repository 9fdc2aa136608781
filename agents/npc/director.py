"""`Director`: stages one line's cues and phrases in order, and announces what comes of them."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ...acting import directions
from ...acting.acts import Act
from ...acting.aiming import focus_on, place_of
from ...acting.blocking import Blocking
from ...acting.errands.wording import Errand
from ...acting.gaze import Focus
from ...acting.making_do import CannotDo
from ...acting.moods import as_mood
from ...acting.moves import Move
from ...acting.styles import Temper, preset
from ...acting.talk import meanings
from ...acting.talk.hands import span
from ...acting.talk.phrases import Phrase, Speaker, Stroke
from ...acting.talk.stress import Word
from ...motion import KinesicError
from ...motion.clip import FPS, frame_at
from ...motion.clip.span import Point
from ...motion.errors import quote
from .errands import Errands, as_gesture
from .events import Event, Gesture, Note, Source
from .repertoire import Repertoire
from .threads import promptly
from .worker import StageWorker

T = TypeVar("T")

MOST_GESTURES = 60
_PATIENCE = {"automatic": 0.4, "fallback": 2.0}
"""The seconds by which such a gesture may be late. It never cuts another short."""
_USUAL_PATIENCE = 6.0
_CLOSE_BEHIND = 2.0
"""A cue within these seconds of one that is still being written waits, to keep their order."""
_MOOD_LEADS = frame_at(0.4)
_TAKES_IT_IN = 0.4
"""Seconds for which a character carries on as it was. A quicker model needs no look of thought."""
_SOON, _GATHERS = 1.0, 0.3
"""A model writes faster than speech. A beat that is not due soon waits so long for the next ones,
since each rendering makes and sends the whole of what is still to play."""


@dataclass(frozen=True)
class Request:
    """A cue, before the word of some number, which is spoken at `time`."""

    text: str
    word: int
    time: float
    kind: str = "gesture"
    """A cue's kind, "clause" for part of a cue, or "automatic" if the words alone suggest it."""
    route: tuple[Point, ...] = ()
    whole: str = ""
    """The cue that it is a clause of, if it is one."""

    def clause(self, text: str) -> "Request":
        return replace(self, text=text, kind="clause", whole=self.text)


@dataclass(frozen=True)
class Setting:
    """What a line is played in. `deadline` is as an `Actor`'s."""

    things: Mapping[str, Point]
    temper: Temper
    deadline: float
    now: Callable[[], float]
    errands: Errands
    partner: Focus | None = None
    """Whom it is spoken to, if a scene has said. Else that is the player."""


Beat: TypeAlias = Request | Sequence[Word] | float
"""A cue, a phrase, or the time of the line's first word."""


class Director:
    def __init__(
        self,
        worker: StageWorker,
        repertoire: Repertoire,
        setting: Setting,
        start: float,
        announce: Callable[[Event], None],
    ) -> None:
        self.beats: asyncio.Queue[Beat | None] = asyncio.Queue()
        """What there is to stage. None ends the line."""
        self.cues: list[Request] = []
        """Those that were written as cues, or were acted as if they had been."""
        self.tempers: list[Request] = []
        """The cues that changed the mood or the style."""
        self.is_cut = False
        self._worker, self._repertoire, self._setting = worker, repertoire, setting
        self._announce, self._temper = announce, setting.temper
        self._speaker = Speaker(worker.stage.plan.seed, start)
        self._played: list[tuple[Act, Gesture]] = []
        self._shown: list[Stroke | Gesture] = []
        self._untold: list[Stroke] = []
        self._pending: tuple[asyncio.Task[None], float] | None = None
        self._requested, self._has_emblem = 0, False
        self._render_by = -inf

    def gestures(self) -> list[Gesture]:
        """Return the line's gestures as they now stand, in order."""
        gestures = [replace(told, end=round(act.end / FPS, 3)) for act, told in self._played]
        strokes = [stroke for stroke in self._shown if isinstance(stroke, Stroke)]
        gestures += [shown for shown in self._shown if isinstance(shown, Gesture)]
        return sorted([*gestures, *self._made(strokes)], key=lambda gesture: gesture.word)

    async def run(self, group: asyncio.TaskGroup, *, thinks: bool) -> None:
        """Stage the beats as they come. With `thinks`, the first may be some time coming."""
        start, prompt = frame_at(self._speaker.start), list[Beat | None]()
        if thinks and self._worker.is_up_to_date:
            with suppress(TimeoutError):
                async with asyncio.timeout(_TAKES_IT_IN):
                    prompt.append(await self.beats.get())
            start = max(start, frame_at(self._setting.now()))
        partner = self._setting.partner or focus_on(directions.PLAYER, self._setting.things)
        await self._change(lambda blocking, _: blocking.begin_line(start, partner, thinks=thinks))
        while True:
            match beat := prompt.pop() if prompt else await self._next_beat():
                case None:
                    self.beats.task_done()
                    break
                case Request():
                    due = beat.time
                    await self.cue(beat, group)
                case float() | int():
                    due = beat
                    await self._begin_speech(frame_at(beat))
                case _:
                    due = beat[0].start
                    await self._phrase(beat, group)
            self._render_by = min(self._render_by, due - _SOON, self._setting.now() + _GATHERS)
            self.beats.task_done()
        self._tell_strokes()
        await self._render()

    async def _next_beat(self) -> Beat | None:
        """Wait for a beat, and render those that are staged if it does not come in time."""
        # Announcing a gesture is quick and solving it is not, so beats that wait go first.
        # A first line sets off from the idle body too, however soon its text has come.
        spare = self._render_by - self._setting.now()
        if not self._worker.stage.is_blank and (spare > 0 or not self.beats.empty()):
            with suppress(TimeoutError):
                async with asyncio.timeout(spare):
                    return await self.beats.get()
        self._render_by = inf
        await self._render()
        return await self.beats.get()

    async def _begin_speech(self, word: int) -> None:
        await self._jot(lambda blocking, now: blocking.speak_from(word, now))
        await self._feel(word)

    async def _feel(self, word: int) -> None:
        temper = self._temper
        await self._jot(lambda blocking, now: blocking.feel(temper, word - _MOOD_LEADS, now))

    async def _phrase(self, words: Sequence[Word], group: asyncio.TaskGroup) -> None:
        before, temper = self._speaker.sentence, self._temper
        if not self.cues and temper.amount:
            things = [name for name in self._setting.things if name != directions.PLAYER]
            found = meanings.emblem(words, before, temper.mood.name)
            if found := found or meanings.thing_named(words, before, things):
                self._has_emblem = True
                await self.cue(
                    Request(found[0], found[1].number, found[1].start, "automatic"), group
                )

        def say(blocking: Blocking, now: int) -> Phrase:
            phrase = self._speaker.phrase(words, temper).after(now / FPS)
            blocking.say(phrase, now)
            return phrase

        if phrase := await self._jot(say):
            self._untold += phrase.strokes
        await asyncio.sleep(0)  # A whole speech may be waiting, and so may other characters.
        if words[-1].ends_sentence:
            self._tell_strokes()

    def _tell_strokes(self) -> None:
        """Announce a sentence's strokes, unless it has a gesture, or the line has had a cue."""
        strokes = [] if self.cues or self._has_emblem else self._untold
        self._untold, self._has_emblem = [], False
        self._shown += strokes
        for gesture in self._made(strokes):
            self._announce(gesture)

    def _made(self, strokes: list[Stroke]) -> list[Gesture]:
        """Return as gestures those strokes for which the hands are free."""
        times = np.array([stroke.time for stroke in strokes])
        made = {s.time for s in self._worker.stage.plan.strokes(times)} if strokes else ()
        return [_as_gesture(stroke) for stroke in strokes if stroke.time in made]

    async def cue(self, request: Request, group: asyncio.TaskGroup) -> bool:
        """Stage a cue, and say whether it asks for anything."""
        if request.kind in ("mood", "style") or self._is_a_mood(request):
            await self._change_temper(request)
            return True
        self._requested += 1
        is_asked = request.kind != "automatic" and self._requested <= MOST_GESTURES
        clauses = self._setting.errands.read(request.text, request.route) if is_asked else []
        if request.kind == "gesture" or clauses:
            self.cues.append(request)
        if self._requested > MOST_GESTURES:
            return True
        for clause in clauses:
            if isinstance(clause, Errand):
                await self._errand(request, clause, group)
            else:
                await self._gesture(request.clause(clause), group)
        return bool(clauses) or await self._gesture(request, group)

    async def _errand(self, request: Request, errand: Errand, group: asyncio.TaskGroup) -> None:
        errands = self._setting.errands
        if errand.verb == "face" and not errands.agenda.own_legs:
            await self._gesture(request.clause(f"look at {errand.target}"), group)
            return
        staged = await errands.run(errand, frame_at(request.time), lambda: self.is_cut)
        for act in staged.acts:
            self._tell(act, request, "library" if act is staged.acts[-1] else None)
        for note in staged.notes:
            self._announce(note)

    async def _gesture(self, request: Request, group: asyncio.TaskGroup) -> bool:
        if await self._lasting(request):
            return True
        things, mood = await self._setting.errands.targets(), self._temper.mood
        found = await promptly(partial(self._repertoire.find, request.text, things, mood))
        if not found and request.kind == "clause":
            self._announce(Note(f"{quote(request.text)} was left out: it is not understood."))
        if not found and request.kind != "gesture":
            return False
        if request.kind == "direction":
            self.cues.append(request)
        earlier, time = self._pending or (None, 0.0)
        earlier = None if earlier and earlier.done() else earlier
        waits = earlier and found and (found[0].needs_legs or request.time - time < _CLOSE_BEHIND)
        rehearsal = found and self._repertoire.rehearsal(found[0])
        if found and not (waits or rehearsal):
            await self._play(request, *found)
        else:
            task = group.create_task(self._play_after([earlier, rehearsal], request, found))
            self._pending = task, request.time
        return True

    def _is_a_mood(self, request: Request) -> bool:
        """Say whether a cue such as `[happy]` or `[gesture: sad]` names a mood, and no gesture."""
        with suppress(KinesicError):
            return bool(as_mood(request.text)) and not self._repertoire.names_a_gesture(
                request.text
            )
        return False

    async def _change_temper(self, request: Request) -> None:
        kind = "style" if request.kind == "style" else "mood"
        try:
            value = preset(request.text) if kind == "style" else as_mood(request.text)
        except KinesicError as error:
            return self._announce(Note(f"A cue was passed over. {error}"))
        self._temper = replace(self._temper, **{kind: value})
        self.tempers.append(replace(request, kind=kind))
        return await self._feel(frame_at(request.time))

    async def _lasting(self, request: Request) -> bool:
        """Take up or let go of a pose or a gaze, if that is what a cue asks for."""
        text, word = directions.tidied(request.text), frame_at(request.time)
        if parts := directions.released(text):
            await self._change(lambda blocking, now: blocking.release(word, now, parts))
            return True
        if not (pose := directions.kept(text)) or self._repertoire.names_a_gesture(text):
            return False
        things = await self._setting.errands.targets()
        aim = directions.aim_of(pose, things)
        if aim and aim.verb == "look" and place_of(aim.thing, things):
            focus = focus_on(aim.thing, things)
            await self._change(lambda blocking, now: blocking.look(focus, now, word - _MOOD_LEADS))
            return True
        found = await asyncio.to_thread(self._repertoire.find, pose, things)
        if not found or found[0].needs_legs:
            return False
        move = await self._suited(request, found[0], lasts=True)
        if move and (hold := await self._change(lambda b, now: b.hold(move, word, now))):
            start, held = (round(frame / FPS, 3) for frame in (hold.start, hold.start + hold.ramp))
            cue = request.whole or request.text
            gesture = Gesture(hold.move.name, cue, found[1], request.word, start, held, (), held)
            self._shown.append(gesture)
            self._announce(gesture)
        return True

    async def _play_after(
        self,
        earlier: Sequence[asyncio.Future[Any] | None],
        request: Request,
        found: tuple[Move, Source] | None,
    ) -> None:
        found = found or await self._invented(request)
        for future in filter(None, earlier):
            await asyncio.wait([future])
        # What is known of the rest of the line is staged first, however quick the writer was.
        await self.beats.join()
        now = self._setting.now()
        if any(
            told.word > request.word and told.cue and told.start < now for _, told in self._played
        ):
            self._announce(Note(f"{quote(request.text)} was left out: a later cue has begun."))
        else:
            await self._play(request, *found)
            await self._render()

    async def _invented(self, request: Request) -> tuple[Move, Source]:
        """Return a new gesture for a cue, or a stand-in if there is none in time."""
        aim = directions.aim_of(directions.tidied(request.text), self._setting.things)
        why = f"{quote(aim.thing)} is not in things" if aim else "the library has no such gesture"
        if making := not aim and self._repertoire.invent(request.text):
            seconds = max(request.time - self._setting.now(), 0.0) + self._setting.deadline
            await asyncio.wait([making], timeout=seconds)
            is_over = making.done() and not making.cancelled()
            if is_over and not making.exception():
                return making.result(), "invented"
            why = str(making.exception()) if is_over else "it was not ready in time"
        self._announce(Note(f"{quote(request.text)} has a stand-in: {why.rstrip('.')}."))
        return await asyncio.to_thread(self._repertoire.fallback, request.text), "fallback"

    async def _play(self, request: Request, move: Move, source: Source) -> None:
        asked, word = request.kind != "automatic", frame_at(request.time)
        source = source if asked else "automatic"
        patience = frame_at(_PATIENCE.get(source, _USUAL_PATIENCE))
        if not (made := await self._suited(request, move)):
            return
        acts = await self._change(
            lambda blocking, now: blocking.add(made, word, now, patience, waits=source in _PATIENCE)
        )
        # Changes of posture that the move needs come before it, and steps to either side of it.
        own = next((act for act in acts or () if act.move.aim), acts and acts[-1])
        for act in acts or ():
            self._tell(act, request, source if act is own else None)
        if not acts and asked:
            what = "The stand-in for " * (source == "fallback") + quote(request.text)
            why = "the body is busy with earlier gestures, or already has that posture"
            self._announce(Note(f"{what} was left out: {why}."))

    async def _suited(self, request: Request, move: Move, *, lasts: bool = False) -> Move | None:
        """Return a move as the body can make it, with what it holds; or say why it cannot."""
        plan, word = self._worker.stage.plan, frame_at(request.time)
        if plan.own_legs and not plan.carries:
            return move
        try:
            return await self._change(lambda blocking, _: blocking.suited(move, word, lasts=lasts))
        except CannotDo as error:
            if request.kind != "automatic":
                self._announce(Note(f"{quote(request.text)} was left out: {error}."))
            return None

    def _tell(self, act: Act, request: Request, source: Source | None) -> None:
        """Announce an act. One with no `source` only goes with what was asked for."""
        cue = (request.whole or request.text) if source and request.kind != "automatic" else ""
        told = replace(as_gesture(act), cue=cue, source=source or "automatic", word=request.word)
        self._played.append((act, told))
        self._announce(told)

    async def _change(self, work: Callable[[Blocking, int], T]) -> T | None:
        """Change the plan, unless the line has been cut off by the time that it is free."""
        now = frame_at(self._setting.now())
        return await self._worker.change(lambda b: None if self.is_cut else work(b, now))

    async def _jot(self, work: Callable[[Blocking, int], T]) -> T | None:
        now = frame_at(self._setting.now())
        return await self._worker.jot(lambda b: None if self.is_cut else work(b, now))

    async def _render(self) -> None:
        while motions := await self._worker.render():
            for motion in motions:
                self._announce(motion)


def _as_gesture(stroke: Stroke) -> Gesture:
    start, end, time = (round(seconds, 3) for seconds in (*span(stroke), stroke.time))
    return Gesture(stroke.form, "", "automatic", stroke.word, start, end, stroke=time)
