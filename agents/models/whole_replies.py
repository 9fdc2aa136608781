"""A whole reply, where a stream was asked for, made into a stream all the same.

Some servers never stream, and gateways send an error as plain JSON under the status 200. The SDKs
would find no event in either, and the answer that was paid for, or the error, would be lost.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from .failures import GARBLED

Event = dict[str, Any]
Restate = Callable[[dict[str, Any]], list[Event]]
"""Returns the events in which an API would have streamed a reply."""
_ASKING_ROUTES = ("/completions", "/responses", "/messages")


def is_whole(request: httpx2.Request, response: httpx2.Response) -> bool:
    is_json = response.headers.get("content-type", "").startswith("application/json")
    is_reply = response.is_success and is_json and request.url.path.endswith(_ASKING_ROUTES)
    return is_reply and bool(json.loads(request.content).get("stream"))


def as_stream(request: httpx2.Request, body: bytes, restate: Restate) -> httpx2.Response:
    # What is no such reply is left for the SDK to read or to refuse.
    with suppress(*GARBLED):
        reply = json.loads(body)
        reply = reply[0] if isinstance(reply, list) else reply
        events = [reply | {"type": "error"}] if reply.get("error") else restate(reply)
        lines = (f"event: {e.get('type', 'message')}\ndata: {json.dumps(e)}\n\n" for e in events)
        body = "".join(lines).encode()
    headers = {"content-type": "text/event-stream"}
    return httpx2.Response(200, headers=headers, content=body, request=request)
