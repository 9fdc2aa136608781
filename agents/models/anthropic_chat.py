"""LangChain's `ChatAnthropic`, with all of a stream's token counts."""

import os
from typing import Any

from langchain_anthropic import ChatAnthropic

from .connections import http_clients
from .whole_replies import Event


class AnthropicChat(ChatAnthropic):
    @staticmethod
    def connection() -> dict[str, Any]:
        clients = http_clients("anthropic", _events, os.environ.get("ANTHROPIC_PROXY"))
        return clients | {"anthropic_proxy": None}

    def _make_message_chunk_from_anthropic_event(self, event: Any, **options: Any) -> Any:
        # LangChain reads only the last event's counts, which need not repeat the prompt's.
        piece, block = super()._make_message_chunk_from_anthropic_event(event, **options)
        if piece and event.type == "message_start" and (usage := event.message.usage):
            read, written = usage.cache_read_input_tokens, usage.cache_creation_input_tokens
            total = (usage.input_tokens or 0) + (read or 0) + (written or 0)
            piece.usage_metadata = {
                "input_tokens": total,
                "output_tokens": 0,
                "total_tokens": total,
                "input_token_details": {"cache_read": read or 0, "cache_creation": written or 0},
            }
        return piece, block


def _events(reply: dict[str, Any]) -> list[Event]:
    blocks = enumerate(reply["content"])
    ending = {"stop_reason": reply.get("stop_reason") or "end_turn"}
    return [
        {"type": "message_start", "message": {"model": reply.get("model"), "usage": None}},
        *({"type": "content_block_start", "index": n, "content_block": b} for n, b in blocks),
        {"type": "message_delta", "delta": ending, "usage": reply.get("usage") or {}},
    ]
