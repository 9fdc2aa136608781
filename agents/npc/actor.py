"""`Actor`: a body for lines that come from anywhere."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Literal

from ...acting.aiming import Target, checked_things, focus_of, focus_on
from ...acting.attention import Attention
from ...acting.base import Base
from ...acting.blocking import Blocking
from ...acting.directions import PLAYER
from ...acting.footing import Footing
from ...acting.gaze import Focus
from ...acting.grips import HANDLE, Carry, Grip, size_of
from ...acting.moods import as_mood
from ...acting.plan import Plan
from ...acting.postures import Posture
from ...acting.saving import BodyState, resume
from ...acting.stage import Stage
from ...acting.styles import Style, StyleSource, Temper, as_style
from ...acting.things import Thing, Things, as_facing, as_point, as_things
from ...motion import Clip, KinesicError
from ...motion.blending import PARTS
from ...motion.clip import FPS, frame_at
from ...motion.clip.span import Point
from ...motion.errors import quote
from ...motion.files.characters import as_character
from ...motion.library import Library
from ...motion.library.catalogue import FOLDERS_VARIABLE
from ...motion.rigs.character import MANNEQUIN, Character
from ..animator import Animator
from ..voices import Utterance, Voice, load_voice
from .clock import LATEST, Clock
from .director import Director, Request, Setting
from .errands import Errands, as_gesture
from .events import Event, Grab
from .handling import grab_of
from .limits import Detail, check_detail, check_direction, check_listening, check_word_times
from .performance import Performance
from .prompt import Template, lasting_part, present_part
from .recorder import Recorder
from .repertoire import Repertoire
from .speaking import Speaking
from .streams import Line
from .turn import Turn
from .worker import StageWorker

LISTENS = 10.0
"""The seconds of listening that follow an interruption, before a loop takes over."""
_DEFAULT_LIBRARY = Library([])


class Actor:
    """Performs lines one at a time, keeping its place and posture between them.

    Its motion is solved on `character`, which is loaded or a file, or else on the mannequin.
    A cue that the library lacks is written by `animator`, which has until `deadline` seconds after
    the cue's word. If it is late a stand-in plays, and the new gesture is kept for next time: in
    memory, and in the gesture folder `remember_in`. `clock` gives the game's time in seconds; by
    default it is the time since the actor was made. `history` is the seconds of past motion that
    `clip` can still give.

    `style` is a preset's name, a style file or its fields, and `mood` is the one that it is in
    unless a line says otherwise. Actors with different `seed`s have different habits.
    `voice` speaks its lines: a name such as `piper:en_US-john-medium`, or any `Voice`.

    It begins at `place`, `facing` some degrees to the left of +Z. With `legs="game"` it never
    steps: the game moves it, and says where with `move_to`. `detail` is as for `set_detail`.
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
        mood: str = "neutral",
        style: StyleSource = "neutral",
        seed: int = 0,
        voice: str | Voice | None = None,
        place: Sequence[float] = (0.0, 0.0, 0.0),
        facing: float = 0.0,
        legs: Literal["own", "game"] = "own",
        detail: Detail = "full",
    ) -> None:
        check_detail(detail)
        if legs not in ("own", "game"):
            raise KinesicError(f'legs is {legs!r}. Use "own", or "game" if the game moves it.')
        if not 0 <= deadline <= 600:
            raise KinesicError(f"deadline is {deadline}. Use 0 to 600 seconds.")
        library = library or (Library() if os.environ.get(FOLDERS_VARIABLE) else _DEFAULT_LIBRARY)
        self.things: Things = {
            name: thing.place if thing == Thing(thing.place) else thing
            for name, thing in as_things(things or {}).items()
        }
        self.legs = legs
        self.company: Mapping[str, Actor] = {}
        """The other actors of its scene, by name."""
        self.announce: Callable[[Event], None] = lambda _: None
        """Gets those of its events that another actor brings about."""
        self.deadline = deadline
        self.library = library
        self.repertoire = Repertoire(library, animator, remember_in)
        self.character = as_character(character or MANNEQUIN)
        is_file = not (character is None or isinstance(character, Character))
        self.character_file = str(character) if is_file else None
        self.addressee: Focus | None = None
        """Whom its next line is for, if its scene has said."""
        self.voice = None if voice is None else load_voice(voice)
        self._temper = Temper(as_style(style), as_mood(mood))
        self._clock = Clock(clock)
        self._stage = Stage(
            Plan(
                library,
                seed,
                self._temper,
                focus_on(PLAYER, checked_things(self.things)),
                legs == "own",
            ),
            Base(library, self.character.rig, polish, _footing(place, facing), legs == "own"),
            history=frame_at(min(history, LATEST)),
        )
        self.worker = StageWorker(self._stage, detail)
        self._detail: Detail = detail
        self.errands = Errands(self, self.worker, self._flush)
        self._doing = asyncio.Lock()
        self._speaking = Speaking(self.worker, self.repertoire, self.errands, self.now)
        self._recorder = Recorder(self.worker, self._speaking, self._clock)

    def now(self) -> float:
        return self._clock()

    @property
    def posture(self) -> Posture:
        """The one that the body is in once all that is planned has played."""
        return self._stage.plan.stances[-1].posture

    @property
    def seated(self) -> bool:
        return self.posture is not Posture.STANDING

    @property
    def turn(self) -> Turn | None:
        """The latest."""
        return self._speaking.turn

    @property
    def is_streaming(self) -> bool:
        """Whether a line is still being written or worked out."""
        return self._speaking.is_streaming

    @property
    def is_speaking(self) -> bool:
        return self.is_streaming or self.now() < self._speaking.last_word_ends

    @property
    def detail(self) -> Detail:
        return self._detail

    @property
    def seed(self) -> int:
        return self._stage.plan.seed

    @property
    def style(self) -> Style:
        return self._temper.style

    @style.setter
    def style(self, style: Style) -> None:
        self._temper = replace(self._temper, style=style)

    def set_time(self, seconds: float) -> None:
        """Set the clock to the time that the engine is playing."""
        self._clock.set(seconds)

    @property
    def mood(self) -> str:
        """The mood in which each line begins. Setting it shows from the next line on."""
        return self._temper.mood.name

    @mood.setter
    def mood(self, word: str) -> None:
        self._temper = replace(self._temper, mood=as_mood(word))

    async def perform(
        self,
        line: Line,
        *,
        word_times: Sequence[float] = (),
        mood: str | None = None,
        utterance: Utterance | None = None,
    ) -> AsyncGenerator[Event]:
        """Yield the events of a line, or of any stream of text. It interrupts one still playing.

        The stream may be LangChain's or an SDK's own. `word_times` are a speech engine's: each
        word's seconds from the start of the line. An `utterance` has its recording, or finer
        times. With either, the actor's own voice is not used. `mood` lasts until the next line.
        """
        check_word_times(word_times)
        if utterance and len(word_times):
            utterance = replace(utterance, word_times=word_times)
        speaker = utterance or (None if len(word_times) else self.voice)
        temper = replace(self._temper, mood=as_mood(mood)) if mood else self._temper
        self._recorder.listens_until = 0.0
        events = self._speaking.say(line, self._setting(temper), word_times, speaker)
        async with aclosing(events):
            async for event in events:
                yield event

    def perform_line(
        self,
        line: Line,
        *,
        word_times: Sequence[float] = (),
        mood: str | None = None,
        utterance: Utterance | None = None,
    ) -> Performance:
        """Return a finished line as one clip. It follows whatever was performed before."""
        return asyncio.run(
            self.perform_line_async(line, word_times=word_times, mood=mood, utterance=utterance)
        )

    async def perform_line_async(
        self,
        line: Line,
        *,
        word_times: Sequence[float] = (),
        mood: str | None = None,
        utterance: Utterance | None = None,
    ) -> Performance:
        events = self.perform(line, word_times=word_times, mood=mood, utterance=utterance)
        return await self._recorder.line(events)

    def perform_listening(self, seconds: float) -> Clip:
        """Return some seconds of listening as one clip. It follows what was performed before."""
        check_listening(seconds)
        return self._recorder.listening(seconds, self._listen)

    async def begin(self) -> list[Event]:
        """Return the idle motion that plays until there is a first line."""
        events: list[Event] = []
        while motions := await self.worker.render():
            events += motions
        return events

    async def interrupt(self, listen: float | None = None) -> list[Event]:
        """The player is speaking: stop talking and gesturing, if it was, and listen.

        No movement is repeated for `listen` seconds from now, or else for the first ten of
        listening. After them a loop plays.
        """
        if listen is not None:
            check_listening(listen)
        events = await self._speaking.stop()
        is_listening = self._stage.plan.attention.last is Attention.LISTENING
        if listen or not is_listening:
            return [*events, *await self._listen(self.now(), listen or LISTENS)]
        return [*events, *await self.begin()]

    async def look_at(self, target: Target | None) -> list[Event]:
        """Keep the gaze on a thing's name, a point, or a path of `[seconds from now, point]`.

        None looks at the player again.
        """
        now = self.now()
        focus = None if target is None else focus_of(target, await self.errands.targets(), now)
        return await self.change(lambda blocking: blocking.look(focus, frame_at(now)))

    async def release(self) -> list[Event]:
        """Let go of every pose that is held, and of what the gaze is kept on."""
        now = frame_at(self.now())
        return await self.change(lambda blocking: blocking.release(now, now, PARTS))

    async def do(self, direction: str, *, route: Sequence[Sequence[float]] = ()) -> list[Event]:
        """Act a cue now, without breaking off a line. `route` has places to go by."""
        check_direction(direction, route)
        now, events = self.now(), list[Event]()
        request = Request(direction, 0, now, "direction", tuple(map(as_point, route)))
        setting = self._setting(self._stage.plan.tempers.last)
        async with self._doing, asyncio.TaskGroup() as group:
            director = Director(self.worker, self.repertoire, setting, now, events.append)
            is_known = await director.cue(request, group)
        if not is_known:
            names = ", ".join([*self.company, *self.things][:10]) or "nothing"
            raise KinesicError(
                f"The character cannot do {quote(direction)}. Name a gesture, or an errand such "
                f'as "go to NAME" or "pick up NAME". The scene has {names}.'
            )
        return [*events, *await self.change(lambda _: None)]

    async def move_to(self, place: Sequence[float], facing: float) -> list[Event]:
        """Say where the game now has a character whose legs are the game's.

        There are new frames only if its gaze, its aim or a reach would be off.
        """
        self.require_game_legs()
        footing, now = _footing(place, facing), frame_at(self.now())
        self._stage.base.footing = footing
        notes = (await self.errands.mend()).notes if self.errands.agenda.pending(now) else []
        if self.worker.blocking.is_off_target(now):
            await self.worker.change(lambda blocking: blocking.stage.changed(now, now))
        return [*notes, *([] if self.worker.is_up_to_date else await self._flush())]

    def require_game_legs(self) -> None:
        if self.legs != "game":
            raise KinesicError(
                'This character walks by itself. Make it with legs "game" to move it.'
            )

    async def replan(self) -> list[Event]:
        """Mend the errands that are not yet done, after `things` has changed."""
        staged = await self.errands.mend()
        events = [] if self.worker.is_up_to_date else await self._flush()
        return [*map(as_gesture, staged.acts), *staged.notes, *events]

    def holding(self, time: float | None = None) -> dict[str, Grab]:
        """Return what is in its hands at a time, or now, by the thing's name."""
        frame = (self.now() if time is None else time) * FPS + 1e-6
        return {c.name: grab_of(c) for c in self._stage.plan.carries if c.start <= frame < c.end}

    async def take_up(self, grab: Grab) -> list[Event]:
        """Have a thing in a hand at once, as when a save is loaded."""
        thing, now = as_things(self.things).get(grab.thing), int(self.now() * FPS + 1e-6)
        grip = Grip.checked(
            grab.hand, size_of(thing) if thing else HANDLE, grab.offset, grab.rotation
        )
        carry = Carry(grab.thing, grip, grip.grasp(self.character.rig), now, thing)
        return await self.change(lambda blocking: blocking.take_up(carry))

    async def show_temper(self) -> list[Event]:
        """Take on its `mood` and `style` now, and not from the next line."""
        now = frame_at(self.now())
        return await self.change(lambda blocking: blocking.feel(self._temper, now, now))

    async def set_detail(self, detail: Detail) -> list[Event]:
        """Spend less on a character that is "far", and make no frames for one that is "hidden"."""
        check_detail(detail)
        self._detail, now = detail, frame_at(self.now())
        return await self.change(lambda _: self.worker.show(self._detail, now))

    async def resume(self, state: BodyState, seed: int, time: float | None) -> list[Event]:
        """Stop all, and go on from a saved state: at its `time`, or else now."""
        events = await self._speaking.stop()
        self._clock.set(time)
        self._recorder.listens_until = 0.0
        self._speaking.turn, self._stage.plan.seed, now = None, seed, frame_at(self.now())
        return [*events, *await self.change(lambda blocking: resume(blocking, state, now))]

    def prompt(self, persona: str, template: Template | None = None) -> str:
        """Return a system prompt with which any model writes lines for this actor.

        It ends with where things are from where the character now stands, so ask for it each turn.
        """
        frame = frame_at(max(self.now(), self._speaking.ends))
        body = self._stage.outline(frame, frame + 1)
        mood = self._stage.plan.tempers.last.mood.name
        scene = present_part(self.errands.surroundings(), body, self.posture, mood)
        return f"{lasting_part(persona, self.library, template)}\n\n{scene}"

    def clip(self, start: float, end: float) -> Clip:
        """Return any stretch of the motion that is remembered, or of what is planned."""
        return self.worker.clip(start, end, self.now())

    def replay(self) -> Callable[[float, float], Clip]:
        """Return a `clip` for all that is now planned, in full, however long after it is called."""
        return partial(self._stage.understudy().excerpt, now=0)

    def eyes(self) -> Point:
        """Return about where its eyes are."""
        return self._stage.eyes(frame_at(self.now()))

    def render_on_demand(self) -> None:
        """Make no `Motion` from now on, and no frame until `clip` is asked for it."""
        self.worker.deferrals.add("on demand")

    async def change(self, work: Callable[[Blocking], object]) -> list[Event]:
        """Run some work on its plan, free its distant past, and return the motion that is new."""
        now = frame_at(self.now())
        await self.worker.change(lambda blocking: (work(blocking), blocking.stage.forget(now)))
        return await self._flush()

    async def aclose(self) -> None:
        """Stop the turn in progress, and any gesture that is still being written."""
        await self._speaking.aclose()

    def _setting(self, temper: Temper) -> Setting:
        errands = self.errands
        return Setting(errands.places(), temper, self.deadline, self.now, errands, self.addressee)

    async def _flush(self) -> list[Event]:
        # Motion that the turn's reader has yet to take must not arrive after what replaces it.
        motion = await self.begin()
        return [*(self.turn.withdraw_motion() if self.turn else ()), *motion]

    async def _listen(self, start: float, seconds: float) -> list[Event]:
        frames = frame_at(start), frame_at(start + seconds)
        return await self.change(lambda blocking: blocking.listen(*frames))


def _footing(place: Sequence[float], facing: float) -> Footing:
    return Footing.at(as_point(place), as_facing(facing))
