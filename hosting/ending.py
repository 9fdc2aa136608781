"""Ending a request early: because its client has gone, or because the server is stopping."""

import asyncio
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anyio
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_STOPPED = "The server stopped before it had finished. Send the request again."
_LAST_WORD_SECONDS = 0.5


@contextmanager
def while_connected(receive: Receive) -> Iterator[anyio.CancelScope]:
    """Cancel the block if the client hangs up. The request's body must have been read."""

    async def hung_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        scope.cancel()

    with anyio.CancelScope() as scope:
        watcher = asyncio.create_task(hung_up())
        try:
            yield scope
        finally:
            watcher.cancel()


class Reply:
    """A `send` that knows how far a response has got, so that another can have the last word."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._asgi = scope, receive, send
        self._started = self._streams_events = False

    async def __call__(self, message: Message) -> None:
        await self._asgi[2](message)
        if message["type"] == "http.response.start":
            kind = Headers(raw=list(message.get("headers", ()))).get("content-type", "")
            self._started, self._streams_events = True, kind.startswith("text/event-stream")
        elif not message.get("more_body"):
            self._streams_events = False

    async def end(self, response: JSONResponse, name: str, event: dict[str, Any]) -> None:
        """Send the response if none has begun, or else end a stream of events with this one."""
        with anyio.move_on_after(_LAST_WORD_SECONDS):
            if not self._started:
                await response(*self._asgi)
            elif self._streams_events:
                text = f"event: {name}\ndata: {json.dumps(event)}\n\n"
                await self({"type": "http.response.body", "body": text.encode()})

    async def end_as_stopped(self) -> None:
        refusal = JSONResponse({"error": _STOPPED}, 503)
        await self.end(refusal, "error", {"type": "error", "message": _STOPPED})


class Curfew:
    """ASGI middleware that ends the open requests at a set time, and tells their clients why."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._deadline = app, math.inf
        self._open: set[anyio.CancelScope] = set()

    def begin_in(self, seconds: float) -> None:
        self._deadline = anyio.current_time() + seconds
        for request in self._open:
            request.deadline = self._deadline

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        reply = Reply(scope, receive, send)
        with anyio.CancelScope(deadline=self._deadline) as request:
            self._open.add(request)
            try:
                await self._app(scope, receive, reply)
            finally:
                self._open.remove(request)
        if request.cancelled_caught:
            await reply.end_as_stopped()
