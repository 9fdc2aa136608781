"""Passing a request on to the worker that must answer it, as ASGI messages."""

import asyncio
import pickle
import socket
from contextlib import suppress
from typing import Self

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .ending import Reply

_OF_THE_REQUEST = (
    *("type", "asgi", "http_version", "server", "client", "scheme", "method", "root_path"),
    *("path", "raw_path", "query_string", "headers", "subprotocols"),
)
_PARTING_SECONDS = 2.0


class Link:
    """Messages between two workers. No other process can reach its socket, so they are pickles."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer, self._has_ended = writer, False
        # A task does the reading, since a `receive` that is cancelled must lose nothing.
        self._inbox = asyncio.Queue[Message | None](1)
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def over(cls, connection: socket.socket) -> Self:
        return cls(*await asyncio.open_connection(sock=connection, limit=2**20))

    async def send(self, message: Message) -> None:
        """Once either side has ended, this does nothing."""
        if not (self._has_ended or self._writer.is_closing()):
            content = pickle.dumps(message, 5)
            self._writer.write(len(content).to_bytes(4) + content)
            with suppress(OSError):
                await self._writer.drain()

    async def send_scope(self, scope: Scope) -> None:
        await self.send({name: scope[name] for name in _OF_THE_REQUEST if name in scope})

    async def receive(self) -> Message | None:
        """Return the next message, or None if the other side has ended."""
        return await self._inbox.get()

    def end(self) -> None:
        self._has_ended = True
        with suppress(OSError):
            self._writer.write_eof()

    async def aclose(self) -> None:
        """End, and let the other side do so. To close first could lose what it has yet to read."""
        self.end()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_PARTING_SECONDS):
                    while await self.receive():
                        pass
        finally:
            self._reading.cancel()
            self._writer.close()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError, EOFError):
            while True:
                size = int.from_bytes(await reader.readexactly(4))
                await self._inbox.put(pickle.loads(await reader.readexactly(size)))
        while True:
            await self._inbox.put(None)


async def relay(link: Link, scope: Scope, receive: Receive, send: Send) -> None:
    """Have the worker at a link's other end answer an HTTP request."""

    async def pass_on() -> None:
        while (message := await receive())["type"] != "http.disconnect":
            await link.send(message)
        link.end()

    await link.send_scope(scope)
    reply, passing = Reply(scope, receive, send), asyncio.create_task(pass_on())
    try:
        while message := await link.receive():
            await reply(message)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                return
        await reply.end_as_stopped()
    finally:
        passing.cancel()


async def answer(app: ASGIApp, link: Link, scope: Scope) -> None:
    """Run an app for a request or a WebSocket that another worker has passed on."""

    async def receive() -> Message:
        return await link.receive() or {"type": f"{scope['type']}.disconnect", "code": 1006}

    await app({**scope, "relayed": True}, receive, link.send)
