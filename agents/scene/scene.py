"""`Scene`: several characters, a player and things, in one space and on one clock."""

import asyncio
import logging
import random
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ...acting.aiming import Target
from ...acting.directions import PLAYER
from ...acting.moods import as_mood
from ...acting.styles import StyleSource, as_style
from ...acting.things import Thing, Use, as_things
from ...motion import KinesicError
from ...motion.errors import quote, unknown
from ...motion.files.characters import load_character
from ...motion.library import Library
from ...motion.rigs.character import Character
from ..models import DEFAULT_MODEL, Model, load_model
from ..npc import Actor, Cancel, Done, Event, Npc, Speech
from ..npc.clock import Clock
from ..npc.game_tools import ToolSource
from ..npc.limits import Detail, check_detail, check_word_times
from ..npc.npc import LONGEST_MESSAGE, check_message
from ..npc.prompt import check_persona
from ..npc.repertoire import inventor
from ..npc.saves import SavedNpc, read_save
from ..npc.streams import Line
from ..voices import Utterance, Voice, load_voice
from .noticing import Noticing
from .saves import MOST_ACTORS, SavedScene
from .whereabouts import Whereabouts

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Listener: TypeAlias = Callable[[str, Event], None]

_HISTORY_SECONDS, _HISTORY_ON_DEMAND = 15.0, 3.0
_LOG = logging.getLogger(__name__)


class Scene:
    """Its calls name an actor, and all events go to those who `subscribe`.

    `characters` and `voices` open those by name, also for a save. By default a character's name
    is its file's, and a voice's is as for `load_voice`. `clock` gives the game's seconds.
    """

    def __init__(
        self,
        model: "str | Model | BaseChatModel" = DEFAULT_MODEL,
        *,
        library: Library | None = None,
        characters: Callable[[str], Character | None] = load_character,
        voices: Callable[[str | None], Voice | None] = lambda name: (
            load_voice(name) if name else None
        ),
        clock: Callable[[], float] | None = None,
    ) -> None:
        self.model, self.npcs = load_model(model, library=library), dict[str, Npc]()
        self._library, self._characters, self._voices = library, characters, voices
        self._clock, self._whereabouts = Clock(clock), Whereabouts()
        self._listeners: list[Listener] = []
        self._turns: set[asyncio.Task[None]] = set()
        self._noticing = Noticing(self.npcs, self._whereabouts, self._clock, self._publish)
        self._watcher: Callable[[str], None] | None = None

    def now(self) -> float:
        return self._clock()

    @property
    def speed(self) -> float:
        return self._clock.speed

    def set_clock(self, time: float | None = None, speed: float | None = None) -> None:
        """Set the time, or how fast it passes: 0 is a pause."""
        self._clock.set(time, speed)

    @property
    def things(self) -> dict[str, Thing]:
        """The things and the player, where they now are. One that is held is where it was taken."""
        return self._whereabouts.at(self.now())

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Have a function called with each event, after its actor's name. Return how to stop."""
        self._listeners.append(listener)
        return partial(self._listeners.remove, listener)

    def render_on_demand(self, watcher: Callable[[str], None]) -> None:
        """Have actors that are added make no `Motion`, and only the frames asked of their `clip`.

        `watcher` is called with an actor's name whenever frames that it has given are taken back.
        """
        self._watcher = watcher

    async def add(
        self,
        name: str,
        persona: str = "A friendly villager.",
        *,
        character: str | None = None,
        place: Sequence[float] = (0.0, 0.0, 0.0),
        facing: float = 0.0,
        mood: str = "neutral",
        style: StyleSource = "neutral",
        seed: int | None = None,
        voice: str | None = None,
        legs: Literal["own", "game"] = "own",
        detail: Detail = "full",
        tools: Iterable[ToolSource] = (),
        save: Mapping[str, Any] | SavedNpc | None = None,
    ) -> Npc:
        """Add a new actor, or the NPC of a `save`, to which only functions need be given."""
        self._require_free(name)
        if save is not None:
            save = await asyncio.to_thread(read_save, save, SavedNpc)
            save = self._with_what_it_holds(save)
            character, voice, legs = save.casting(character, voice)
        body = await asyncio.to_thread(self._characters, character) if character else None
        actor = Actor(
            animator=inventor(self.model),
            library=self._library,
            things=self.things,
            clock=self._clock,
            history=_HISTORY_ON_DEMAND if self._watcher else _HISTORY_SECONDS,
            character=body,
            mood=mood,
            style=style,
            seed=random.getrandbits(31) if seed is None else seed,
            voice=await asyncio.to_thread(self._voices, voice),
            place=place,
            facing=facing,
            legs=legs,
            detail=detail,
        )
        if self._watcher:
            actor.render_on_demand()
        actor.character_file = character
        npc = await asyncio.to_thread(Npc, persona, self.model, actor=actor, tools=tools)
        events = await (actor.begin() if save is None else npc.load(save, set_time=False))
        self._require_free(name)
        self.npcs[name], actor.announce = npc, partial(self._publish, name)
        actor.worker.on_change = partial(self._moved, name)
        actor.worker.on_revision = partial(self._revised, name)
        self._noticing.inform()
        self._moved(name)
        self._revised(name)
        self._publish_all(name, events)
        return npc

    async def remove(self, name: str) -> None:
        """Take out an actor or a thing."""
        if name in self.things:
            return await self._put(name, None)
        actor = self._npc(name).actor
        del self.npcs[name]
        self._whereabouts.follow(name, Cancel(self.now()))
        self._noticing.forget(name)
        return await actor.aclose()

    async def place(
        self,
        name: str,
        place: Sequence[float],
        *,
        facing: float | None = None,
        size: Sequence[float] | None = None,
        use: Use | None = None,
    ) -> None:
        """Put or move the `player`, a thing, or an actor whose legs are the game's."""
        if npc := self.npcs.get(name):
            facing = npc.actor.worker.stage.base.footing.facing if facing is None else facing
            self._publish_all(name, await npc.actor.move_to(place, facing))
            return self._noticing.update()
        name = PLAYER if name.strip().lower() == PLAYER else name
        given = {"place": place, "facing": facing, "size": size, "use": use}
        fields = asdict(self.things[name]) if name in self.things else {}
        fields |= {field: value for field, value in given.items() if value is not None}
        return await self._put(name, *as_things({name: fields}).values())

    def tell(
        self, name: str, text: str, *, mood: str | None = None, speaker: str | None = None
    ) -> asyncio.Task[None]:
        """Have the player, or the actor `speaker`, say something, and an actor answer."""
        npc = self._npc(name)
        check_message(text)
        self._check_turn(name, speaker, mood)
        if speaker in self.npcs:
            # It has just heard this, and must not hear it twice.
            npc.memory.overheard.clear()
            text = f"{speaker} says: {text}"[:LONGEST_MESSAGE]
        else:
            self._noticing.overhear("The player", text, but=name)
        return self._start(name, speaker, npc.reply(text, mood=mood))

    def say(
        self,
        name: str,
        line: Line,
        *,
        mood: str | None = None,
        to: str | None = None,
        word_times: Sequence[float] = (),
        utterance: Utterance | None = None,
    ) -> asyncio.Task[None]:
        """Have an actor perform a line, to the player or to the actor `to`."""
        actor = self._npc(name).actor
        check_word_times(word_times)
        self._check_turn(name, to, mood)
        events = actor.perform(line, mood=mood, word_times=word_times, utterance=utterance)
        return self._start(name, to, events, is_scripted=True)

    async def do(self, name: str, direction: str, *, route: Sequence[Sequence[float]] = ()) -> None:
        """Have an actor act a cue, such as "pick up mug", without breaking off its talk."""
        actor = self._npc(name).actor
        self._noticing.inform()
        self._publish_all(name, await actor.do(direction, route=route))

    async def interrupt(self, name: str, listen: float | None = None) -> None:
        self._publish_all(name, await self._npc(name).actor.interrupt(listen))

    async def look(self, name: str, target: Target | None = None) -> None:
        """Keep an actor's gaze on a name or a place, or with None on the player again."""
        actor = self._npc(name).actor
        if isinstance(target, str) and target != name and target in self.npcs:
            self._noticing.partners[name], target = target, None
        elif target is None:
            self._noticing.partners.pop(name, None)
        self._publish_all(name, await actor.look_at(target))
        self._noticing.update()

    async def release(self, name: str) -> None:
        self._publish_all(name, await self._npc(name).actor.release())

    async def set(
        self,
        name: str,
        *,
        mood: str | None = None,
        style: "StyleSource | None" = None,
        persona: str | None = None,
        detail: Detail | None = None,
    ) -> None:
        """Change how an actor acts, or how much of that is shown, from now on."""
        npc = self._npc(name)
        actor, persona = npc.actor, npc.persona if persona is None else persona
        check_persona(persona)
        check_detail(detail or actor.detail)
        actor.mood, actor.style = as_mood(mood or actor.mood).name, as_style(style or actor.style)
        npc.persona = persona
        if mood or style:
            self._publish_all(name, await actor.show_temper())
        if detail:
            self._publish_all(name, await actor.set_detail(detail))

    def answer(self, name: str, call: str, result: object) -> None:
        """Give the result of a tool that an actor has called."""
        self._npc(name).answer(call, result)

    async def hush(self) -> None:
        """Stop every turn that is still being written, and every model's call behind them."""
        for name, npc in list(self.npcs.items()):
            if npc.actor.is_streaming:
                self._publish_all(name, await npc.actor.interrupt())
            await npc.actor.aclose()
        await self._end_turns()

    async def save(self, name: str | None = None) -> dict[str, Any]:
        """Return the scene, or one of its NPCs, as JSON."""
        if name is not None:
            return await self._npc(name).save() | {"things": {}}
        fields = {
            "time": self.now(),
            "things": {each: asdict(thing) for each, thing in self.things.items()},
            "partners": self._noticing.partners,
            "actors": {each: await self.save(each) for each in list(self.npcs)},
        }
        return SavedScene.model_validate(fields).model_dump(mode="json")

    async def load(self, save: Mapping[str, Any] | SavedScene) -> None:
        """Fill a scene that has no actors from a save, and set its clock to that moment."""
        if self.npcs:
            raise KinesicError("This scene has actors. Load the save into a new one.")
        saved, speed = read_save(save, SavedScene), self.speed
        things, old_things, old_time = as_things(saved.things), self.things, self.now()
        # However long the characters take to open, all go on from the same moment.
        self._clock.set(saved.time, 0.0)
        try:
            for name, thing in things.items():
                self._whereabouts.put(name, thing, saved.time)
            self._noticing.partners |= saved.partners
            for name, npc in saved.actors.items():
                await self.add(name, save=npc)
        except BaseException:
            for name in list(self.npcs):
                await self.remove(name)
            for name in self.things:
                await self._put(name, old_things.get(name))
            self._noticing.partners.clear()
            self._clock.set(old_time)
            raise
        finally:
            self._clock.set(None, speed)

    async def aclose(self) -> None:
        await self._end_turns()
        await self._noticing.aclose()
        for npc in self.npcs.values():
            await npc.actor.aclose()

    def _npc(self, name: str) -> Npc:
        if name not in self.npcs:
            advice = unknown("actor", name, self.npcs) if self.npcs else "no actor yet. Add one."
            raise KinesicError(f"There is {advice}")
        return self.npcs[name]

    def _require_free(self, name: str) -> None:
        taken = {each.lower() for each in (PLAYER, *self.npcs, *self.things)}
        if name != name.strip() or not 0 < len(name) <= 80 or name.lower() in taken:
            raise KinesicError(f"{quote(name)} cannot name an actor. Choose a short, unused name.")
        if len(self.npcs) >= MOST_ACTORS:
            raise KinesicError(f"A scene has at most {MOST_ACTORS} actors. Remove one first.")

    def _with_what_it_holds(self, save: SavedNpc) -> SavedNpc:
        """Return a save that has the scene's things for those in its hands, to know their sizes."""
        held = {grab.thing for grab in save.holding}
        things = {name: asdict(thing) for name, thing in self.things.items() if name in held}
        return save.model_copy(update={"things": save.things | things})

    def _check_turn(self, name: str, partner: str | None, mood: str | None) -> None:
        if partner == name:
            raise KinesicError(f"{quote(name)} cannot talk to itself. Name another actor, or none.")
        if partner not in (None, PLAYER):
            self._npc(partner)
        if mood:
            as_mood(mood)

    async def _put(self, name: str, thing: Thing | None) -> None:
        self._whereabouts.put(name, thing, self.now())
        self._noticing.inform()
        self._noticing.update(replan=True)

    def _start(
        self,
        name: str,
        partner: str | None,
        events: AsyncGenerator[Event],
        is_scripted: bool = False,
    ) -> asyncio.Task[None]:
        async def run() -> None:
            self._noticing.addresses(name, partner or PLAYER)
            has_begun = False
            async with aclosing(events):
                async for event in events:
                    self._publish(name, event)
                    if isinstance(event, Speech) and not has_begun:
                        has_begun = True
                        self._noticing.speaks(name)
                    elif isinstance(event, Done):
                        self._noticing.overhear(name, event.text, but=None if is_scripted else name)

        self._turns.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._turns.discard)
        return task

    async def _end_turns(self) -> None:
        for task in (turns := list(self._turns)):
            task.cancel()
        await asyncio.gather(*turns, return_exceptions=True)

    def _moved(self, name: str) -> None:
        if name in self.npcs:
            self._noticing.update(moved=name)

    def _revised(self, name: str) -> None:
        if self._watcher and name in self.npcs:
            self._watcher(name)

    def _publish_all(self, name: str, events: Iterable[Event]) -> None:
        for event in events:
            self._publish(name, event)

    def _publish(self, name: str, event: Event) -> None:
        if name not in self.npcs:
            return
        self._whereabouts.follow(name, event)
        for listener in list(self._listeners):
            try:
                listener(name, event)
            except Exception:  # One listener's fault must not cost the others the turn.
                _LOG.exception("A listener of the scene failed.")
