"""Replies in the shapes that other providers of OpenAI's API document, with made-up contents."""

import json

from .model_server import Raw


def raw(body, status=200, **headers):
    return Raw(
        json.dumps(body), status, headers={k.replace("_", "-"): v for k, v in headers.items()}
    )


def events(*chunks):
    lines = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Raw(f"{lines}data: [DONE]\n\n", content_type="text/event-stream")


def chunk(text=None, reason=None, **fields):
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": reason}
    return {"id": "c", "object": "chat.completion.chunk", "choices": [choice], **fields}


def usage(prompt, completion, total):
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}


def openrouter(code, message, **metadata):
    return {"error": {"code": code, "message": message, "metadata": metadata}}


def gemini(code, status, message, *details):
    return [{"error": {"code": code, "message": message, "status": status, "details": details}}]


def gemini_rate_limit(delay, window="Minute"):
    kind = "type.googleapis.com/google.rpc."
    quota = {"quotaId": f"GenerateRequestsPer{window}PerProjectPerModel-FreeTier"}
    return gemini(
        429,
        "RESOURCE_EXHAUSTED",
        "You exceeded your current quota, please check your plan and billing details.",
        {"@type": f"{kind}QuotaFailure", "violations": [quota]},
        {"@type": f"{kind}RetryInfo", "retryDelay": delay},
    )


def mistral_refuses(field):
    fault = {"type": "extra_forbidden", "loc": ["body", field], "input": 99}
    detail = [fault | {"msg": "Extra inputs are not permitted"}]
    return raw({"object": "error", "message": {"detail": detail}, "code": None}, 422)


MODERATED = openrouter(
    403,
    'a/b requires moderation on OpenAI. Your input was flagged for "violence".',
    reasons=["violence"],
    flagged_input="Mime checking your credit balance.",
    provider_name="OpenAI",
    model_slug="a/b",
)
IN_FLIGHT = openrouter(402, "Too much is in flight.", limit_source="openrouter_in_flight_budget")
