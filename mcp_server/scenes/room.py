"""`Room`: a scene, and the clients who have it open. It tells them all that happens in it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import Any, get_args

from ...acting.styles import STYLES
from ...agents import Workspace
from ...agents.npc import Cancel, Event, Grab, Note, Release, Sound, Thing
from ...agents.npc.limits import Detail
from ...agents.npc.saves import SavedNpc, read_save
from ...agents.scene import Scene
from ...agents.scene.saves import SavedScene
from ...motion.body.bones import BONES, PARENTS
from ...motion.rigs.character import MANNEQUIN, Character
from ...motion.rigs.omissions import doubts_about
from ..faults import public_message
from ..roster import MANNEQUIN_FILE, Roster
from .client import Client, clock_of
from .codec import sound_message
from .feed import Feed
from .puppet import Puppet, puppet_of
from .turns import LastTurns


@dataclass
class _Part:
    number: int
    puppet: Puppet
    to_come: list[Grab | Release] = field(default_factory=list[Grab | Release])
    """What has been announced and has yet to happen, for a client who joins meanwhile."""


class Room:
    """Hold `lock` to change who is in it. It has a place on the roster for each actor."""

    def __init__(self, name: str, workspace: Workspace, roster: Roster) -> None:
        self.name, self.lock, self.clients = name, asyncio.Lock(), set[Client]()
        self._roster, self._parts = roster, dict[str, _Part]()
        self._opened: dict[str | None, Character] = {}
        self.scene = Scene(
            workspace.model,
            library=workspace.library,
            characters=self._opened.__getitem__,
            voices=roster.voice,
        )
        self.scene.subscribe(self._relay)
        self.scene.render_on_demand(self._refresh)
        self.turns = LastTurns(self.scene)

    async def admit(self, client: Client) -> None:
        scene = self.scene
        self.clients.add(client)
        client.send(
            {
                "type": "scene",
                "scene": self.name,
                "time": round(scene.now(), 4),
                "speed": scene.speed,
                "model": scene.model.name,
                "scripted": scene.model.name == "offline",
                "voices": self._roster.voices,
                "bones": list(zip(BONES, PARENTS.tolist(), strict=True)),
                "things": [_thing(name, thing) for name, thing in scene.things.items()],
            }
        )
        for name in self._parts:
            self._introduce(name, client)
        await self.match_details()

    async def add(
        self, client: Client, name: str, character: str | None, detail: Detail, **fields: Any
    ) -> None:
        if fields["save"] is not None:
            fields["save"] = saved = await asyncio.to_thread(read_save, fields["save"], SavedNpc)
            character = character or saved.character
        async with self._casting([character]) as puppets:
            npc = await self.scene.add(name, character=character, **fields)
            self._give_part(name, puppets[character])
        await self.set_detail(client, name, detail)
        for doubt in doubts_about(npc.actor.character):
            self._relay(name, Note(doubt))

    async def load(self, save: dict[str, Any]) -> None:
        saved = await asyncio.to_thread(read_save, save, SavedScene)
        async with self._casting([npc.character for npc in saved.actors.values()]) as puppets:
            await self.scene.load(saved)
            for name, npc in saved.actors.items():
                self._give_part(name, puppets[npc.character])

    async def remove(self, name: str) -> None:
        await self.scene.remove(name)
        if self._parts.pop(name, None):
            self._roster.give_back(1)
        for client in self.clients:
            client.follow(name, None)
        self._tell_all({"type": "removed", "name": name})

    async def set_detail(self, client: Client, name: str, detail: Detail) -> None:
        """Change how much of an actor one client is sent."""
        if (feed := client.feeds.get(name)) and feed.detail != detail:
            feed.detail = detail
            await self.match_details()
            feed.note_change()

    async def match_details(self) -> None:
        """Have each actor rendered in the most detail that any client wants of it."""
        for name in list(self._parts):
            wanted = {feed.detail for feed in self._feeds_of(name)}
            most = next((detail for detail in get_args(Detail) if detail in wanted), None)
            if most and name in self.scene.npcs and most != self.scene.npcs[name].actor.detail:
                await self.scene.set(name, detail=most)

    def show(self, name: str) -> None:
        """Tell the clients where a thing now is, however its name was spelt."""
        things = self.scene.things
        if known := next((n for n in (name.strip(), name.strip().lower()) if n in things), None):
            self._tell_all(_thing(known, things[known]))

    def show_clock(self) -> None:
        self._tell_all(clock_of(self.scene))
        for client in self.clients:
            for feed in client.feeds.values():
                feed.wake()

    def watch(self, name: str, turn: asyncio.Task[None]) -> None:
        """Tell the clients if an actor's turn fails."""

        def ended(_: object) -> None:
            if not turn.cancelled() and isinstance(error := turn.exception(), Exception):
                self._tell_all({"type": "error", "actor": name, "message": public_message(error)})
                # What a turn that fails has planned may be taken back with no word of it.
                self._refresh(name)

        turn.add_done_callback(ended)

    async def aclose(self) -> None:
        self._roster.give_back(len(self._parts))
        self._parts.clear()
        await self.scene.aclose()

    @asynccontextmanager
    async def _casting(
        self, characters: Sequence[str | None]
    ) -> AsyncIterator[dict[str | None, Puppet]]:
        """Find room for some actors, and open their characters where the scene will find them."""
        await self._roster.set_aside(len(characters))
        try:
            puppets: dict[str | None, Puppet] = {}
            for name in set(characters):
                body = None
                if name and name != MANNEQUIN_FILE:
                    body = await self._roster.character(name)
                self._opened[name] = body or MANNEQUIN
                puppets[name] = await asyncio.to_thread(puppet_of, self._opened[name])
            yield puppets
        except BaseException:
            self._roster.give_back(len(characters))
            raise
        finally:
            self._opened.clear()

    def _give_part(self, name: str, puppet: Puppet) -> None:
        self._roster.take_on(self.scene.npcs[name].actor)
        taken = {part.number for part in self._parts.values()}
        self._parts[name] = _Part(next(n for n in count() if n not in taken), puppet)
        for client in self.clients:
            self._introduce(name, client)

    def _introduce(self, name: str, client: Client) -> None:
        npc, part, now = self.scene.npcs[name], self._parts[name], self.scene.now()
        actor, presets = npc.actor, {style: preset for preset, style in STYLES.items()}
        client.send(
            {
                "type": "actor",
                "actor": name,
                "number": part.number,
                "persona": npc.persona,
                "character": actor.character_file,
                "mood": actor.mood,
                "style": presets.get(actor.style) or asdict(actor.style),
                "voice": actor.voice and actor.voice.name,
                "legs": actor.legs,
                "holding": [_about(name, grab) for grab in actor.holding(now).values()],
                "history": [[each.said, each.answer] for each in npc.memory.exchanges],
                "rig": part.puppet.rig,
                "curves": part.puppet.curves,
            }
        )
        for event in part.to_come:
            if event.time > now:
                client.send(_about(name, event))
        client.follow(name, Feed(part.number, actor, part.puppet))

    def _relay(self, name: str, event: Event) -> None:
        if not (part := self._parts.get(name)):
            return
        if isinstance(event, Grab | Release):
            part.to_come = [*(e for e in part.to_come if e.time > self.scene.now()), event]
        elif isinstance(event, Cancel):
            part.to_come = [e for e in part.to_come if e.time <= event.time]
        if isinstance(event, Sound):
            self._tell_all(sound_message(part.number, event))
        else:
            self._tell_all(_about(name, event))

    def _refresh(self, name: str) -> None:
        for feed in self._feeds_of(name):
            feed.note_change()

    def _feeds_of(self, name: str) -> list[Feed]:
        return [client.feeds[name] for client in self.clients if name in client.feeds]

    def _tell_all(self, message: dict[str, Any] | bytes) -> None:
        for client in self.clients:
            client.send(message)


def _about(actor: str, event: Event) -> dict[str, Any]:
    return event.to_json() | {"actor": actor}


def _thing(name: str, thing: Thing) -> dict[str, Any]:
    return {"type": "thing", "name": name, **asdict(thing)}
