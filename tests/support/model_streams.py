"""A reply as each API streams it."""

import json
from dataclasses import dataclass

from .model_wire import Text, reply_body


@dataclass(frozen=True)
class Stream:
    """Pieces of text. A number among them is a pause of that many seconds, and a dict is
    an event that is sent as it is. `ending` and `tokens` are as for `Text`, but with an `ending`
    of None the stream just stops."""

    pieces: list
    ending: str | None = "complete"
    tokens: tuple[int, int] | None = (11, 7)


def stream_events(request, stream):
    """Yield server-sent events as text, and the pauses as they are."""
    pieces = stream.pieces
    text = "".join(p for p in pieces if isinstance(p, str))
    whole = reply_body(request, Text(text, stream.ending or "complete", stream.tokens))
    if request.api == "chat" and not request.body.get("stream_options"):
        whole["usage"] = None
    if stream.ending == "refused" and request.api != "anthropic":
        pieces = []
    opening, delta, closing = {"chat": _chat, "responses": _responses, "anthropic": _anthropic}[
        request.api
    ](whole)
    closing = closing if stream.ending else []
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
            *([chunk({}) | {"choices": [], "usage": whole["usage"]}] if whole["usage"] else []),
            "data: [DONE]\n\n",
        ],
    )


def _responses(whole):
    place = {"item_id": whole["output"][0]["id"], "output_index": 0, "content_index": 0}
    [part] = whole["output"][0]["content"]
    refusal = [part | place | {"type": "response.refusal.done"}] if "refusal" in part else []
    return (
        [{"type": "response.created", "response": whole | {"output": []}}],
        lambda text: {"type": "response.output_text.delta", "delta": text, **place},
        [*refusal, {"type": f"response.{whole['status']}", "response": whole}],
    )


def _anthropic(whole):
    usage = whole["usage"] or {"input_tokens": 0, "output_tokens": 0}
    first = usage | {"output_tokens": min(usage["output_tokens"], 1)}
    return (
        [
            {
                "type": "message_start",
                "message": whole | {"content": [], "stop_reason": None, "usage": first},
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
                "usage": {"output_tokens": usage["output_tokens"]},
            },
            {"type": "message_stop"},
        ],
    )
