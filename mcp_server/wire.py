"""Requests and responses of the engine routes: JSON in, and JSON or server-sent events out."""

import math
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json, to_json
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response

from ..agents.npc import Event
from ..hosting.limits import read_bytes
from ..motion import KinesicError
from ..motion.disk import decode
from ..motion.errors import unknown
from .faults import told


class Body(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


B = TypeVar("B", bound=Body)


async def read_json(request: Request) -> dict[str, Any]:
    raw = await read_bytes(request)
    try:
        data = from_json(decode(raw, "The body")) if raw.strip() else {}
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


class EventStream(EventSourceResponse):
    """Sends a turn's events, and stops the turn as soon as the client hangs up."""

    def __init__(self, events: AsyncGenerator[Event]) -> None:
        super().__init__(
            _messages(events),
            headers={"content-type": "text/event-stream"},
            sep="\n",
            # Leave stopping to the server. It lets a turn finish or breaks the connection, which
            # clients report; a stream that was ended neatly halfway would pass for a whole turn.
            shutdown_grace_period=math.inf,
        )


async def _messages(events: AsyncGenerator[Event]) -> AsyncGenerator[dict[str, str]]:
    try:
        async with aclosing(events):
            async for event in events:
                yield _message(event.to_json())
    except Exception as error:
        yield _message({"type": "error", "message": told(error)})


def _message(event: dict[str, Any]) -> dict[str, str]:
    return {"event": event["type"], "data": _encoded(event).decode()}


def _encoded(data: Any) -> bytes:
    # Far quicker with floats than `json`. Some clients would take a bare U+2028 for a line's end.
    return to_json(data, ensure_ascii=True)
