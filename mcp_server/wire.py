"""Requests and responses of the engine routes: JSON in, and JSON or server-sent events out."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..agents.npc import Event
from ..hosting.limits import read_bytes
from ..motion import KinesicError
from ..motion.disk import decode
from ..motion.errors import unknown
from .faults import told

_PING_SECONDS = 15.0


class Body(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


B = TypeVar("B", bound=Body)


async def read_json(request: Request) -> dict[str, Any]:
    raw = await read_bytes(request)
    try:
        data = from_json(decode(raw)) if raw.strip() else {}
    except ValueError as error:
        raise KinesicError(f"The body is not sound JSON: {error}. Correct it there.") from None
    if not isinstance(data, dict):
        raise KinesicError('The body must be one JSON object, such as {"text": "Hello"}.')
    return data


async def read_body(request: Request, kind: type[B]) -> B:
    data = await read_json(request)
    for name in data:
        if name not in kind.model_fields:
            raise KinesicError(f"There is {unknown('field', name, kind.model_fields)}")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        name = ".".join(map(str, problem["loc"]))
        raise KinesicError(f"{name[:100]}: {problem['msg']}.") from None


def json_response(data: Any, status: int = 200) -> Response:
    return Response(_encoded(data), status, media_type="application/json")


class EventStream(Response):
    """Sends a turn's events, and stops the turn the moment that the client hangs up."""

    def __init__(self, events: AsyncGenerator[Event]) -> None:
        super().__init__(media_type="text/event-stream")
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(part: bytes) -> None:
            await send({"type": "http.response.body", "body": part, "more_body": True})

        async def until_hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        async def relay() -> None:
            try:
                async with aclosing(self._events) as events:
                    async for event in events:
                        await write(_frame(event.to_json()))
            except Exception as error:
                await write(_frame({"type": "error", "message": told(error)}))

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
                await write(b": waiting\n\n")
        finally:
            relaying.cancel()
            listening.cancel()
            await asyncio.wait([relaying, listening])
        if not relaying.cancelled():
            relaying.result()
        await send({"type": "http.response.body", "body": b""})


def _frame(event: dict[str, Any]) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (event["type"].encode(), _encoded(event))


def _encoded(data: Any) -> bytes:
    # Far quicker with floats than `json`. Some clients would take a bare U+2028 for a line's end.
    return to_json(data, ensure_ascii=True)
