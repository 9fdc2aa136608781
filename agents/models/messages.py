"""A question's messages as LangChain's."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from .base import Message, Question

_ROLES = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}
_CACHED = {"cache_control": {"type": "ephemeral"}}


def to_langchain(question: Question, marks_cache: bool) -> list[BaseMessage]:
    """With `marks_cache`, the unchanging start is marked: Anthropic caches nothing else."""
    last = len(question.messages) - 1
    messages = [_message(m, marks_cache and n == last) for n, m in enumerate(question.messages)]
    if marks_cache and messages:
        first, start = question.messages[0], question.unchanging
        if start is None:
            start = first.text if first.role == "system" else ""
        if start.strip() and first.text.startswith(start):
            rest = first.text[len(start) :]
            marked = {"type": "text", "text": start, **_CACHED}
            unmarked = [{"type": "text", "text": rest}] if rest.strip() else []
            messages[0] = _ROLES[first.role]([marked, *unmarked])
    return messages


def _message(message: Message, marks_cache: bool) -> BaseMessage:
    if message.calls:
        # Some servers refuse arguments that are not JSON, though their own model wrote them.
        calls = [
            {"id": call.id, "name": call.name, "args": call.read_arguments() or {}}
            for call in message.calls
        ]
        content = json.loads(message.blocks) if message.blocks else message.text
        return AIMessage(content, tool_calls=calls)
    # An earlier answer may have been blank, and providers refuse a blank message.
    text = message.text if message.text.strip() else "(empty)"
    if message.role != "tool":
        return _ROLES[message.role](text, id=None)  # Or each would be given a random one.
    # The next turn repeats all up to here, so the whole conversation is worth caching.
    parts: list[Any] = [{"type": "text", "text": text, **(_CACHED if marks_cache else {})}]
    if message.png:
        url = f"data:image/png;base64,{message.png}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    status = "error" if message.failed else "success"
    return ToolMessage(parts, tool_call_id=message.call_id, status=status)
