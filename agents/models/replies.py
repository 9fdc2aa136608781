"""Reading the text, the ending and the token counts out of a LangChain reply."""

from typing import Any

from langchain_core.messages import AIMessage

from .base import Answer

_CUT_OFF = {"length", "max_output_tokens", "max_tokens", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "refusal"}
_REASON_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")


def read_reply(reply: AIMessage, *, constrained: bool, max_tokens: int | None) -> Answer:
    """Return a reply as an answer. `max_tokens` is the limit that the request set."""
    metadata = reply.response_metadata
    reasons = {str(metadata.get(key)).lower() for key in _REASON_KEYS}
    reasons.add((metadata.get("incomplete_details") or {}).get("reason", ""))
    refusal = _refusal(reply)
    usage = reply.usage_metadata or {}
    input_tokens, output_tokens = usage.get("input_tokens"), usage.get("output_tokens")
    if not input_tokens and not output_tokens:  # LangChain writes 0 for a count that is missing.
        input_tokens = output_tokens = None

    if refusal or reasons & _REFUSED:
        ending = "refused"
    # Some servers report an ordinary stop when they ran into the limit.
    elif reasons & _CUT_OFF or (max_tokens is not None and output_tokens == max_tokens):
        ending = "cut_off"
    else:
        ending = "complete"
    return Answer(str(reply.text) or refusal, ending, constrained, input_tokens, output_tokens)


def reply_within(error: Exception) -> AIMessage | None:
    """Return the reply for which the OpenAI SDK raised `error`, if it is such an error.

    Given a schema, the SDK raises on an answer that was cut off or filtered. That answer has been
    paid for, and its text belongs in the record.
    """
    completion: Any = getattr(error, "completion", None)
    if completion is None:
        filtered = type(error).__name__ == "ContentFilterFinishReasonError"
        metadata = {"finish_reason": "content_filter"}
        return AIMessage("", response_metadata=metadata) if filtered else None
    choice, usage = completion.choices[0], completion.usage
    reply = AIMessage(
        getattr(choice.message, "content", None) or "",
        response_metadata={"finish_reason": choice.finish_reason},
    )
    if usage:
        reply.usage_metadata = {
            "input_tokens": usage.prompt_tokens,
            "output_tokens": usage.completion_tokens,
            "total_tokens": usage.total_tokens,
        }
    return reply


def _refusal(reply: AIMessage) -> str:
    blocks = [block for block in reply.content if isinstance(block, dict)]
    parts = [part.get("refusal") for part in (reply.additional_kwargs, *blocks)]
    return "".join(part for part in parts if isinstance(part, str))
