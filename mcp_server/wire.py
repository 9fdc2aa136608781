"""JSON in and out, for the engine routes and the socket, and a turn's server-sent events."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response

from ..agents.npc import Done, Event, Interrupted, Motion, Sound, Speech
from ..hosting.limits import read_bytes
from ..motion import KinesicError
from ..motion.disk import decode
from ..motion.errors import unknown
from .faults import public_message

_ENCODER = ThreadPoolExecutor(1, thread_name_prefix="kinesic-encode")


class Body(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


B = TypeVar("B", bound=Body)


async def read_json(request: Request) -> dict[str, Any]:
    raw = await read_bytes(request)
    return as_object(decode(raw, "The body"), "The body") if raw.strip() else {}


def as_object(text: str, what: str) -> dict[str, Any]:
    try:
        data = from_json(text)
    except ValueError as error:
        raise KinesicError(f"{what} is not sound JSON: {error}. Correct it there.") from None
    if not isinstance(data, dict):
        raise KinesicError(f'{what} must be one JSON object, such as {{"text": "Hello"}}.')
    return data


async def read_body(request: Request, kind: type[B]) -> B:
    return as_body(await read_json(request), kind)


def as_body(data: dict[str, Any], kind: type[B]) -> B:
    known = [field.alias or name for name, field in kind.model_fields.items()]
    for name in data:
        if name not in known:
            raise KinesicError(f"There is {unknown('field', name, known or ['none'])}")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        name = ".".join(map(str, problem["loc"]))
        raise KinesicError(f"{name[:100]}: {problem['msg']}.") from None


def encoded(data: Any) -> bytes:
    try:
        # Far quicker with floats than `json`. Some clients take a bare U+2028 for a line's end.
        return to_json(data, ensure_ascii=True, inf_nan_mode="null")
    except PydanticSerializationError:
        # A node's name, or a model's arguments, may have half a surrogate pair.
        return json.dumps(data).encode()


def encoded_in_pieces(data: Any) -> bytes:
    """As `encoded`, for a thread. Each call of the encoder stops all the others."""
    return b"".join(_pieces(data))


def _pieces(data: Any) -> Iterator[bytes]:
    if isinstance(data, dict) and data:
        for index, (name, value) in enumerate(data.items()):
            yield b"%b%b:" % (b"," if index else b"{", encoded(name))
            yield from _pieces(value)
        yield b"}"
    else:
        yield encoded(data)


def json_response(data: Any, status: int = 200) -> Response:
    return Response(encoded(data), status, media_type="application/json")


async def events_response(events: list[Event], status: int = 200, **fields: Any) -> Response:
    """Frames take long to write out, so that is done on a thread."""

    def content() -> bytes:
        listed = b",".join(encoded_in_pieces(event.to_json()) for event in events)
        return encoded(fields | {"events": []}).removesuffix(b"]}") + listed + b"]}"

    written = await asyncio.get_running_loop().run_in_executor(_ENCODER, content)
    return Response(written, status, media_type="application/json")


class EventStream(EventSourceResponse):
    """Sends a turn's events, and stops the turn as soon as the client hangs up.

    The last event is always `done`, `error` or `interrupted`. `now` is the character's clock.
    """

    def __init__(self, events: AsyncGenerator[Event], now: Callable[[], float]) -> None:
        super().__init__(
            _messages(events, now), headers={"content-type": "text/event-stream"}, sep="\n"
        )


async def _messages(
    events: AsyncGenerator[Event], now: Callable[[], float]
) -> AsyncGenerator[bytes]:
    said: list[Speech] = []
    event = None
    try:
        async with aclosing(events):
            async for event in events:
                if isinstance(event, Speech):
                    said.append(event)
                if isinstance(event, Motion | Sound):
                    yield await asyncio.get_running_loop().run_in_executor(_ENCODER, _large, event)
                else:
                    yield _message(event.to_json())
        if not isinstance(event, Done):
            yield _message(_interruption(said, round(now(), 3)).to_json() | {"last": True})
    except Exception as error:
        yield _message({"type": "error", "message": public_message(error)})


def _interruption(said: list[Speech], time: float) -> Interrupted:
    """Return the end of a turn that is cut off at a time, with the words that had begun by then."""
    spoken = ""
    for speech in said:
        unsaid = next((offset for offset, begins in speech.words if begins >= time), None)
        spoken += speech.text[:unsaid]
        if unsaid is not None:
            break
    return Interrupted(time, spoken.strip(), time)


def _large(event: Motion | Sound) -> bytes:
    return _message(event.to_json(), encoded_in_pieces)


def _message(event: dict[str, Any], encode: Callable[[Any], bytes] = encoded) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (event["type"].encode(), encode(event))
