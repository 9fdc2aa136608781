"""A reply as each API streams it."""

import json
from dataclasses import dataclass

from .model_wire import Text, reply_body


@dataclass(frozen=True)
class Stream:
    """Pieces of text. A number among them is a pause of that many seconds, and a dict is
    an event that is sent as it is. `ending` is as for `Text`."""

    pieces: list
    ending: str = "complete"


def stream_events(request, stream):
    """Yield server-sent events as text, and the pauses as they are."""
    pieces = stream.pieces
    whole = reply_body(
        request, Text("".join(p for p in pieces if isinstance(p, str)), stream.ending)
    )
    opening, delta, closing = {"chat": _chat, "responses": _responses, "anthropic": _anthropic}[
        request.api
    ](whole)
    for event in [*opening, *(delta(p) if isinstance(p, str) else p for p in pieces), *closing]:
        if isinstance(event, dict):
            name = f"event: {event['type']}\n" if "type" in event else ""
            yield f"{name}data: {json.dumps(event)}\n\n"
        else:
            yield event


def _chat(whole):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return whole | {"object": "chat.completion.chunk", "choices": [choice], "usage": None}

    [ended] = whole["choices"]
    refusal = ended["message"].get("refusal")
    return (
        [chunk({"role": "assistant"})],
        lambda text: chunk({"content": text}),
        [
            chunk({"refusal": refusal} if refusal else {}, ended["finish_reason"]),
            "data: [DONE]\n\n",
        ],
    )


def _responses(whole):
    place = {"item_id": whole["output"][0]["id"], "output_index": 0, "content_index": 0}
    return (
        [{"type": "response.created", "response": whole | {"output": []}}],
        lambda text: {"type": "response.output_text.delta", "delta": text, **place},
        [{"type": "response.completed", "response": whole}],
    )


def _anthropic(whole):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return (
        [
            {
                "type": "message_start",
                "message": whole | {"content": [], "stop_reason": None, "usage": usage},
            },
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "text", "text": ""},
            },
        ],
        lambda text: {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "text_delta", "text": text},
        },
        [
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": whole["stop_reason"]},
                "usage": usage,
            },
            {"type": "message_stop"},
        ],
    )
