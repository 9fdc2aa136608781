"""Serving over HTTP."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER, REQUEST_CANCELLED
from mcp.server.transport_security import TransportSecuritySettings
from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..hosting.ending import Reply, while_connected
from ..hosting.limits import MOST_BYTES, TooLarge, read_bytes


def mcp_app(server: MCPServer) -> ASGIApp:
    """Return the streamable HTTP app, at /mcp. It keeps no session, so any replica can answer."""
    # `Guard` checks Host and Origin, for this app and for any other.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    plain, streaming = (
        server.streamable_http_app(
            stateless_http=True,
            json_response=json_response,
            max_request_body_size=MOST_BYTES,
            transport_security=unchecked,
        )
        for json_response in (True, False)
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with (
            plain.router.lifespan_context(plain),
            streaming.router.lifespan_context(streaming),
        ):
            yield

    return Starlette(routes=[Route("/mcp", _Endpoint(plain, streaming))], lifespan=lifespan)


class _Endpoint:
    """Adds to the SDK's stateless apps what they lack: progress, and an end to abandoned calls.

    A call is answered in plain JSON, unless it asks for progress. Before protocol 2026-07-28 a
    client cancels by a second request, which names the first only by a number that every client
    uses. So each gets a session id to tell it from the others, although nothing is kept under it.
    """

    def __init__(self, plain: ASGIApp, streaming: ASGIApp) -> None:
        self._plain, self._streaming = plain, streaming
        self._calls: dict[tuple[str | None, str], anyio.CancelScope] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await read_bytes(request)
        except (TooLarge, ClientDisconnect) as error:
            await JSONResponse({"error": str(error)}, 413)(scope, receive, send)
            return
        message, session = _message(body), request.headers.get(MCP_SESSION_ID_HEADER)
        method, parameters = message.get("method"), _object(message.get("params"))
        if method == "tools/call":
            await self._call(request, body, message, send)
            return
        if method == "initialize":
            send = _with_a_session_id(send)
        cancels = method == "notifications/cancelled" and session
        if cancels and (call := self._calls.get((session, repr(parameters.get("requestId"))))):
            call.cancel()
        await self._plain(scope, _replaying(body), send)

    async def _call(
        self, request: Request, body: bytes, message: dict[str, Any], send: Send
    ) -> None:
        meta = _object(_object(message.get("params")).get("_meta"))
        takes_events = "text/event-stream" in request.headers.get("accept", "")
        app = self._streaming if takes_events and "progressToken" in meta else self._plain
        key = request.headers.get(MCP_SESSION_ID_HEADER), repr(message.get("id"))
        reply = Reply(request.scope, request.receive, send)
        with while_connected(request.receive) as call:
            self._calls[key] = call
            try:
                await app(request.scope, _replaying(body), reply)
            finally:
                self._calls.pop(key, None)
        if call.cancelled_caught:
            error = {"code": REQUEST_CANCELLED, "message": "The call was cancelled."}
            answer = {"jsonrpc": "2.0", "id": message.get("id"), "error": error}
            await reply.end(JSONResponse(answer), "message", answer)


def _message(body: bytes) -> dict[str, Any]:
    """Return as much of a message as can be read. The SDK answers one that is malformed."""
    try:
        return _object(from_json(body))
    except ValueError:
        return {}


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _replaying(body: bytes) -> Receive:
    messages: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        if not messages:
            await anyio.sleep_forever()
        return messages.pop()

    return receive


def _with_a_session_id(send: Send) -> Send:
    async def send_with_id(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = secrets.token_hex(16)
        await send(message)

    return send_with_id
