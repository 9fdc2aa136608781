"""`Endpoint`: a socket's life, from its handshake until nothing of it is left."""

import asyncio
import math

from starlette.types import Message
from starlette.websockets import WebSocket

from ...motion import KinesicError
from ..faults import public_message
from ..owners import SOCKETS, owner_of, secret_in
from ..wire import as_object, json_response
from .client import FAILED, NOT_OPENED, Client
from .messages import Open
from .rooms import Rooms
from .session import Session
from .visit import Visit

SUBPROTOCOL = "kinesic.1"
MOST_SOCKETS, TO_OPEN_SECONDS = 1000, 60.0
RATE, BURST, _BYTES_A_COST = 1000, 4000, 1024
"""The cost of messages that is taken in a second, and at once. Any more wait their turn."""


class Endpoint:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms, self._peers = rooms, rooms.peers

    async def scene(self, socket: WebSocket) -> None:
        if SUBPROTOCOL not in socket.scope.get("subprotocols", ()):
            error = f"Ask for the subprotocol {SUBPROTOCOL}, which is the one that this server has."
            return await socket.send_denial_response(json_response({"error": error}, 400))
        if "relayed" in socket.scope:  # The worker that has its connection has counted it.
            return await _Connection(socket, self._rooms).run()
        if not await self._peers.take(SOCKETS, 1, MOST_SOCKETS):
            error = f"The server has {MOST_SOCKETS} sockets open, its limit. Try again later."
            return await socket.send_denial_response(json_response({"error": error}, 429))
        try:
            return await _Connection(socket, self._rooms).run()
        finally:
            self._peers.give_back(SOCKETS)


class _Connection:
    def __init__(self, socket: WebSocket, rooms: Rooms) -> None:
        self._socket, self._rooms, self._client = socket, rooms, Client(socket)
        self._session = Session(self._client, rooms)
        self._tasks: list[asyncio.Task[None]] = []
        self._taking = asyncio.Lock()
        self._visit: Visit | None = None

    async def run(self) -> None:
        await self._socket.accept(SUBPROTOCOL)
        self._tasks = [asyncio.create_task(each) for each in (self._read(), self._client.write())]
        try:
            ended, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            self._client.close(FAILED, "")
            # A message is never left half done in a scene that others have open.
            async with self._taking:
                for task in self._tasks:
                    task.cancel()
                await asyncio.wait(self._tasks)
            if self._session.room:
                await self._rooms.leave(self._client, self._session.room)
            elif self._visit:
                await self._visit.link.aclose()

    async def _read(self) -> None:
        loop, pump = asyncio.get_running_loop(), None
        paid_until = -math.inf
        refusal = NOT_OPENED, f"No scene was opened within {TO_OPEN_SECONDS:g} s."
        impatience = loop.call_later(TO_OPEN_SECONDS, self._client.close, *refusal)
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                async with self._taking:
                    cost = 1 if self._client.closing else await self._take(message)
                    if not pump and (self._session.room or self._visit):
                        impatience.cancel()
                        self._tasks.append(pump := asyncio.create_task(self._pump()))
                cost += len(message.get("text") or message.get("bytes") or "") // _BYTES_A_COST
                paid_until = max(paid_until, loop.time() - BURST / RATE) + cost / RATE
                await asyncio.sleep(paid_until - loop.time())
        finally:
            impatience.cancel()

    async def _take(self, message: Message) -> int:
        """Act on a message, here or in the worker that has its scene. Return its cost."""
        text = message.get("text")
        if self._visit:
            await self._visit.link.send(message)
            return 1
        if self._session.room or (owner := self._owner_of_what_is_opened(text)) is None:
            return await self._session.take(text)
        peers, scope = self._rooms.peers, self._socket.scope
        self._visit = await Visit.begin(peers, owner, scope, message, self._client)
        return Open.cost

    def _owner_of_what_is_opened(self, text: str | None) -> int | None:
        try:
            given = as_object(text or "", "The message")
        except KinesicError:
            return None
        secret = secret_in(given.get("scene")) if given.get("type") == "open" else None
        return owner_of(secret, self._rooms.peers) if secret else None

    async def _pump(self) -> None:
        try:
            if self._visit:
                await self._visit.pass_back()
            elif self._session.room:
                await self._client.pump(self._session.room.scene, self._rooms.encoder)
        except Exception as error:
            error = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            self._client.send({"type": "error", "message": public_message(error)})
            self._client.close(FAILED, "The server could not make your frames.")
