"""Reading the text, the ending and the token counts out of a LangChain reply."""

from typing import Any

from langchain_core.messages import AIMessage

from .base import Answer, Outage

_CUT_OFF = {"length", "max_output_tokens", "max_tokens", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "refusal"}
_BROKEN = {"error", "cancelled"}
_REASON_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
_MOST_TOKENS = 10**9


def read_reply(reply: AIMessage, *, constrained: bool, max_tokens: int | None) -> Answer:
    """Return a reply as an answer. `max_tokens` is the limit that the request set."""
    usage = reply.usage_metadata or {}
    counts = [usage.get("input_tokens"), usage.get("output_tokens")]
    # LangChain writes 0 for a count that is missing, and passes on whatever else a server sends.
    sound = any(counts) and all(isinstance(n, int) and 0 <= n < _MOST_TOKENS for n in counts)
    input_tokens, output_tokens = counts if sound else (None, None)

    if is_refusal(reply):
        ending = "refused"
    # Some servers report an ordinary stop when they ran into the limit.
    elif _reasons(reply) & _CUT_OFF or (max_tokens is not None and output_tokens == max_tokens):
        ending = "cut_off"
    else:
        ending = "complete"
    return Answer(_text(reply) or _refusal(reply), ending, constrained, input_tokens, output_tokens)


def is_refusal(reply: AIMessage) -> bool:
    return bool(_reasons(reply) & _REFUSED or _refusal(reply))


def require_unbroken(reply: AIMessage) -> None:
    """A gateway reports a failure halfway as a reason for stopping. It is not the model's fault."""
    if _reasons(reply) & _BROKEN:
        raise Outage("the server failed in the middle of the answer. Try again later.")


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


def _reasons(reply: AIMessage) -> set[str]:
    metadata = reply.response_metadata
    reasons = {str(metadata.get(key)).lower() for key in _REASON_KEYS}
    return reasons | {(metadata.get("incomplete_details") or {}).get("reason", "")}


def _text(reply: AIMessage) -> str:
    """Return the text, without the remarks that a reasoning model made on the way to it."""
    final = [b.get("text", "") for b in _blocks(reply) if b.get("phase") == "final_answer"]
    return "".join(final) if final else str(reply.text)


def _refusal(reply: AIMessage) -> str:
    parts = [part.get("refusal") for part in (reply.additional_kwargs, *_blocks(reply))]
    return "".join(part for part in parts if isinstance(part, str))


def _blocks(reply: AIMessage) -> list[dict[str, Any]]:
    content = [] if isinstance(reply.content, str) else reply.content
    return [block for block in content if isinstance(block, dict)]
