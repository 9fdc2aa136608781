"""`Rooms`: the scenes that a server is keeping, each under an id that cannot be guessed."""

import asyncio
from typing import Any

from ...agents import Workspace
from ...motion import KinesicError
from ..owners import SCENES, id_prefix, new_secret, secret_in
from ..roster import Roster, ServerIsFull
from .client import ENDED, Client
from .encoder import Encoder
from .room import Room

MOST_SCENES, MOST_IN_A_SCENE, KEPT_SECONDS = 500, 16, 60.0


class SceneIsGone(KinesicError):
    pass


class Rooms:
    def __init__(self, workspace: Workspace, roster: Roster) -> None:
        self._workspace, self._roster, self.peers = workspace, roster, roster.peers
        self.peers.room_makers[SCENES] = self._end_a_deserted_one
        self._prefix = id_prefix("scene", roster.replica)
        self.encoder = Encoder()
        self._rooms: dict[str, Room] = {}
        self._deserted: dict[Room, asyncio.Task[None]] = {}
        """The oldest first, each with the task that will end it."""

    async def enter(self, client: Client, name: str | None, save: dict[str, Any] | None) -> Room:
        """Admit a client to the scene with an id, or else to a new one, with any `save` in it."""
        # An id keeps its secret part, so that all who bring a scene here meet in it again.
        own_name = self._prefix + (secret_in(name) or new_secret(self.peers))
        while room := self._rooms.get(own_name):
            async with room.lock:
                if self._keeps(room):
                    return await self._admit(client, room)
        if name and save is None:
            raise SceneIsGone(
                "No such scene: it was closed or long unused, the server has restarted, or it is "
                "another replica's. Open it with a save, or open a new one."
            )
        if not await self.peers.take(SCENES, 1, MOST_SCENES):
            raise ServerIsFull(f"The server keeps at most {MOST_SCENES} scenes. Close some.")
        if own_name in self._rooms:  # Another client has brought it, while room was being made.
            self.peers.give_back(SCENES)
            return await self.enter(client, name, save)
        room = self._rooms[own_name] = Room(own_name, self._workspace, self._roster)
        async with room.lock:
            try:
                if save is not None:
                    await room.load(save)
            except BaseException:
                await self._end(room)
                raise
            return await self._admit(client, room)

    def get(self, name: str) -> Room:
        if name not in self._rooms:
            raise SceneIsGone("No such scene: it was closed, or it is another replica's.")
        return self._rooms[name]

    async def leave(self, client: Client, room: Room) -> None:
        async with room.lock:
            room.clients.discard(client)
            if self._keeps(room) and not room.clients:
                self._deserted[room] = asyncio.create_task(self._end_later(room))
                await room.scene.hush()
            await room.match_details()

    async def end(self, room: Room) -> None:
        async with room.lock:
            await self._end(room)

    async def clear(self) -> None:
        for room in list(self._rooms.values()):
            await self.end(room)

    async def _end_a_deserted_one(self) -> bool:
        if not self._deserted:
            return False
        async with (oldest := next(iter(self._deserted))).lock:
            if not oldest.clients:
                await self._end(oldest)
        return True

    def _keeps(self, room: Room) -> bool:
        return self._rooms.get(room.name) is room

    async def _admit(self, client: Client, room: Room) -> Room:
        if len(room.clients) >= MOST_IN_A_SCENE:
            raise ServerIsFull(f"At most {MOST_IN_A_SCENE} clients may have one scene open.")
        if ending := self._deserted.pop(room, None):
            ending.cancel()
        await room.admit(client)
        return room

    async def _end_later(self, room: Room) -> None:
        await asyncio.sleep(KEPT_SECONDS)
        async with room.lock:
            del self._deserted[room]
            await self._end(room)

    async def _end(self, room: Room) -> None:
        if ending := self._deserted.pop(room, None):
            ending.cancel()
        if self._keeps(room):
            del self._rooms[room.name]
            self.peers.give_back(SCENES)
            for client in room.clients:
                client.close(ENDED, "The scene was closed.")
            await room.aclose()
