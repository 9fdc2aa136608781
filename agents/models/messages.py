"""A question's messages as LangChain's."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from .base import Question

_ROLES = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}


def to_langchain(question: Question, marks_cache: bool) -> list[BaseMessage]:
    """With `marks_cache`, the unchanging start is marked: Anthropic caches nothing else."""
    # An earlier answer may have been blank, and providers refuse a blank message.
    messages = [_ROLES[m.role](m.text if m.text.strip() else "(empty)") for m in question.messages]
    if marks_cache and messages:
        first, start = question.messages[0], question.unchanging
        if start is None:
            start = first.text if first.role == "system" else ""
        if start.strip() and first.text.startswith(start):
            rest = first.text[len(start) :]
            marked = {"type": "text", "text": start, "cache_control": {"type": "ephemeral"}}
            unmarked = [{"type": "text", "text": rest}] if rest.strip() else []
            messages[0] = _ROLES[first.role]([marked, *unmarked])
    return messages
