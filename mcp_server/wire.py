"""Requests and responses of the engine routes: JSON in, and JSON or server-sent events out."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..agents.npc import Event, Motion
from ..motion import KinesicError
from ..motion.errors import unknown
from ..motion.files.disk import decode
from ..motion.formats.json_text import read_object, require_shallow

MOST_BYTES = 4 * 2**20
_PING_SECONDS = 15.0


class TooLarge(KinesicError):
    pass


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


B = TypeVar("B", bound=Body)


async def read_json(request: Request) -> dict[str, Any]:
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        if len(raw) > MOST_BYTES:
            raise TooLarge(f"The request is over {MOST_BYTES // 2**20} MiB. Send less.")
    data = read_object(decode(bytes(raw)))[0] if raw.strip() else {}
    require_shallow(data)
    return data


async def read_body(request: Request, kind: type[B]) -> B:
    try:
        return kind.model_validate(await read_json(request))
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise KinesicError(f"There is {unknown('field', name, kind.model_fields)}") from None
        raise KinesicError(f"{name[:100]}: {problem['msg']}.") from None


def to_text(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def json_response(data: Any, status: int = 200) -> Response:
    return Response(to_text(data), status, media_type="application/json")


class EventStream(Response):
    """Sends a turn's events, and stops the turn the moment that the client hangs up."""

    def __init__(self, events: AsyncGenerator[Event]) -> None:
        super().__init__(media_type="text/event-stream")
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(text: str) -> None:
            await send({"type": "http.response.body", "body": text.encode(), "more_body": True})

        async def until_hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        async def relay() -> None:
            try:
                async with aclosing(self._events) as events:
                    async for event in events:
                        slow = isinstance(event, Motion)
                        await write(
                            await asyncio.to_thread(_frame, event) if slow else _frame(event)
                        )
            except KinesicError as error:
                await write(
                    f"event: error\ndata: {to_text({'type': 'error', 'message': str(error)})}\n\n"
                )

        headers = {
            "content-type": "text/event-stream",
            "cache-control": "no-store",
            "x-accel-buffering": "no",
        }
        raw = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": 200, "headers": raw})
        relaying, listening = asyncio.create_task(relay()), asyncio.create_task(until_hang_up())
        try:
            while not (
                await asyncio.wait(
                    [relaying, listening], timeout=_PING_SECONDS, return_when="FIRST_COMPLETED"
                )
            )[0]:
                await write(": waiting\n\n")
        finally:
            relaying.cancel()
            listening.cancel()
            await asyncio.wait([relaying, listening])
        if not relaying.cancelled():
            relaying.result()
        await send({"type": "http.response.body", "body": b""})


def _frame(event: Event) -> str:
    data = event.to_json()
    return f"event: {data['type']}\ndata: {to_text(data)}\n\n"
