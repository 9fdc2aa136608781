"""`Roster`: the characters that a server is keeping, each under an id that cannot be guessed."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from ..acting.things import Things
from ..agents import Workspace
from ..agents.cores import keep_to_one_core
from ..agents.npc import Actor, Event, Npc
from ..agents.npc.repertoire import inventor
from ..agents.npc.saves import SavedNpc
from ..agents.tools.computing import compute
from ..agents.voices import Voice
from ..hosting.peers import Peers
from ..hosting.tally import Tally
from ..motion import KinesicError
from ..motion.errors import quote
from ..motion.files.kinds import mapping_beside
from ..motion.rigs.character import MANNEQUIN, Character
from .owners import CHARACTERS, COUNTED, id_prefix, new_secret
from .solver import Solver

MANNEQUIN_FILE = "mannequin.glb"
CROWD = 8
_HISTORY_SECONDS = 15.0


class NoSuchNpc(KinesicError):
    pass


class ServerIsFull(KinesicError):
    """It has as many characters, scenes, or clients in a scene, as it may."""


@dataclass
class _Member:
    npc: Npc
    last_used: float


class Roster:
    """Keeps at most `most` characters, and lets go of one that is unused for `idle_seconds`.

    Ids start with `npc_`, and then any `replica` and another `_`. The first of `voices` is the
    usual one. Scenes' actors count too, by the places that are set aside for them, and so
    do the characters of any `peers`. `on_crowd` is called for each actor who joins a crowd.
    """

    def __init__(
        self,
        workspace: Workspace,
        most: int = 1000,
        idle_seconds: float = 3600.0,
        replica: str | None = None,
        voices: Sequence[Voice] = (),
        peers: Peers | None = None,
        on_crowd: Callable[[], object] = lambda: None,
    ) -> None:
        self._prefix = id_prefix("npc", replica)
        self.replica, self.peers = replica, peers or Peers(Tally(COUNTED))
        self.peers.room_makers[CHARACTERS] = self._let_the_unused_go
        self._workspace, self._most, self._idle_seconds = workspace, most, idle_seconds
        self._voices = {voice.name: voice for voice in voices}
        self._headcount, self._on_crowd = 0, on_crowd
        self._members: dict[str, _Member] = {}
        self._bodies = WeakValueDictionary[tuple[object, ...], Character]()
        self._opening = WeakValueDictionary[tuple[object, ...], asyncio.Lock]()

    def is_crowded(self) -> bool:
        """Say whether this process has so many actors that they must spare each other's time."""
        return self._headcount > CROWD

    def take_on(self, actor: Actor) -> None:
        """Have an actor, for whom a place has been set aside, spare the others in a crowd."""
        actor.worker.is_crowded = self.is_crowded
        self._solver.take_on(actor)
        if self.is_crowded():
            self._on_crowd()

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._workspace.library, self.is_crowded)

    async def add(
        self,
        persona: str,
        things: Things,
        deadline: float,
        character: str | None = None,
        tools: Sequence[Mapping[str, Any]] = (),
        save: SavedNpc | None = None,
        **manner: Any,
    ) -> tuple[str, Npc, list[Event]]:
        """Make a character, played on a file in the server's folder, or load one from a `save`.

        Return its id, itself, and its first events. `manner` is for its `Actor`.
        """
        await self.set_aside(1)
        try:
            body = await self.character(character) if character else None
            model = self._workspace.model
            actor = Actor(
                animator=inventor(model),
                library=self._workspace.library,
                things=things,
                deadline=deadline,
                history=_HISTORY_SECONDS,
                character=body,
                **manner,
            )
            actor.character_file = character or None
            self.take_on(actor)
            # To check the tools' schemas may take a while.
            npc = await asyncio.to_thread(Npc, persona, model, actor=actor, tools=tools)
            events = await (actor.begin() if save is None else npc.load(save))
        except BaseException:
            self.give_back(1)
            raise
        name = self._prefix + new_secret(self.peers)
        self._members[name] = _Member(npc, time.monotonic())
        return name, npc, events

    async def set_aside(self, places: int) -> None:
        """Keep room for characters, until it is given back."""
        await self._let_the_unused_go()
        if not await self.peers.take(CHARACTERS, places, self._most):
            raise ServerIsFull(
                f"The server keeps at most {self._most} characters. DELETE some first, or close "
                "a scene."
            )
        self._headcount += places
        if self.is_crowded():
            keep_to_one_core(self.peers.index, self.peers.tally.workers)

    def give_back(self, places: int) -> None:
        self._headcount -= places
        self.peers.give_back(CHARACTERS, places)

    @property
    def voices(self) -> list[str]:
        return list(self._voices)

    def voice(self, name: str | None) -> Voice | None:
        """Return one of the server's voices, by default the usual one. "" asks for none."""
        if name is None:
            return next(iter(self._voices.values()), None)
        if name and name not in self._voices:
            choices = ", ".join([*self._voices, '"" for none'])
            raise KinesicError(
                f"The server was not started with --voice {quote(name)}. Use: {choices}."
            )
        return self._voices.get(name)

    async def character(self, name: str) -> Character | None:
        """Load a character's file, once for all the NPCs that play on it while it is unchanged."""
        path = self._workspace.path(name.strip())
        if name == MANNEQUIN_FILE and not path.exists():
            return MANNEQUIN
        files = [file for file in (path, mapping_beside(path)) if file and file.is_file()]
        key = path, *(file.stat().st_mtime_ns for file in files)
        async with self._opening.setdefault(key, asyncio.Lock()):
            body = self._bodies.get(key) or await compute(
                Workspace.character, self._workspace, name
            )
            if body:
                self._bodies[key] = body
        return body

    def get(self, name: str) -> Npc:
        if name.startswith("npc_") and name[: name.rindex("_") + 1] != self._prefix:
            raise NoSuchNpc(
                f"That character is another replica's: ids here start with {self._prefix}. Have "
                "the proxy route by the id."
            )
        if name not in self._members:
            raise NoSuchNpc(
                "No such character: it was deleted or long unused, or the server has restarted. "
                "POST /npcs makes one."
            )
        self._members[name].last_used = time.monotonic()
        return self._members[name].npc

    async def remove(self, name: str) -> None:
        if member := self._members.pop(name, None):
            self.give_back(1)
            await member.npc.actor.aclose()

    async def clear(self) -> None:
        for name in list(self._members):
            await self.remove(name)

    async def _let_the_unused_go(self) -> bool:
        long_ago = time.monotonic() - self._idle_seconds
        unused = [name for name, member in self._members.items() if member.last_used < long_ago]
        for name in unused:
            await self.remove(name)
        return bool(unused)
