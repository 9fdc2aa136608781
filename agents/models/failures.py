"""Providers' exceptions as ours, each with its cause and its fix.

Exceptions are read by their attributes, so that no SDK is imported and any provider's will do.
"""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, get_args

from langchain_core import exceptions as langchain

from ...motion.errors import quote
from .base import ModelError, NoAnswer, Outage
from .redaction import redact_error

_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|prompt is too long"
    r"|exceeds? (the )?(available )?context",
    re.IGNORECASE,
)
_NO_QUOTA = re.compile(r"insufficient_quota|billing_|credit balance|usage limits", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|model_decommissioned|(invalid|unknown) model"
    r"|model \S+ (does not exist|not found|(has been|is) (deprecated|retired))",
    re.IGNORECASE,
)
_SCHEMA = re.compile(
    r"schema|response_format|(output_config|text)\.format|grammar|structured output", re.IGNORECASE
)
_SETTINGS = {
    "temperature": re.compile(r"temperature", re.IGNORECASE),
    "reasoning_effort": re.compile(r"effort|thinking", re.IGNORECASE),
    "max_tokens": re.compile(r"max_(completion_|output_)?tokens", re.IGNORECASE),
}
_FILTERED = re.compile(
    r"invalid_prompt|content_filter|_policy_violation|bio_policy|content filtering policy"
)
# An error in the middle of a stream comes under the status 200, with only its type to go by.
_STATUS_OF_TYPE = {"rate_limit_error": 429, "api_error": 500, "overloaded_error": 529}
_STATUS_OF_KIND = {
    langchain.ModelAuthenticationError: 401,
    langchain.ModelPermissionDeniedError: 403,
    langchain.ModelNotFoundError: 404,
    langchain.ModelRateLimitError: 429,
    langchain.ModelAPIError: 500,
}
# What the SDKs raise when they go to read fields that a reply does not have.
_GARBLED = (ValueError, TypeError, LookupError, AttributeError)


@dataclass(frozen=True)
class Source:
    """What a message may say about where a model is served, and the `secrets` that it may not."""

    name: str
    provider: str | None = None
    """`openai`, `anthropic`, `ollama`, `server` for one that is only compatible, or unknown."""
    key_variable: str | None = None
    secrets: tuple[str, ...] = field(default=(), repr=False)


def explain(error: Exception, source: Source) -> ModelError:
    """Return the error to raise for one that a chat model raised."""
    if isinstance(error, ModelError):
        return type(error)(f"{source.name}: {error}")
    status, text = _status(error), _full_text(error)
    said = f"It said: {quote(redact_error(_server_message(error), source.secrets), 300)}"
    name, key = source.name, source.key_variable or "the API key"

    if status == 401:
        return ModelError(f"{name}: the server wants a valid key. Set {key} to one. {said}")
    if status == 402 or _NO_QUOTA.search(text):
        return ModelError(
            f"{name}: the account's quota is used up. Add credit, or change {key}. {said}"
        )
    if isinstance(error, langchain.ContextOverflowError) or status == 413 or _TOO_LONG.search(text):
        return NoAnswer(
            f"{name}: the prompt is too long for the model's context. Use a shorter prompt or "
            f"format, a lower max_tokens, or a model with more room. {said}"
        )
    if _FILTERED.search(text):
        return NoAnswer(f"{name}: the provider's filter stopped this request. Reword it. {said}")
    retry = _headers(error).get("x-should-retry") == "true"
    if status is not None and (retry or status in (408, 409, 429) or status >= 500):
        cause = "a rate limit was reached" if status == 429 else "the server failed"
        message = f"{name}: {cause} (HTTP {status}). Try again later. {said}"
        return Outage(message, _retry_after(error))
    if _NO_MODEL.search(text) or (status in (404, 410) and "model" in text.lower()):
        return ModelError(f"{name}: {_no_such_model(source)} {said}")
    if status in (404, 405):
        return ModelError(
            f"{name}: {_host(error)} has no such route (HTTP {status}). Check the base URL: an "
            f"OpenAI-compatible one usually ends in /v1, and Anthropic's does not. {said}"
        )
    if status == 403:
        return ModelError(f"{name}: access was denied. Check what {key} may use. {said}")
    if setting := _refused_setting(error):
        # Anthropic is sent a limit even if the user gave none.
        fix = "Set a lower one" if setting == "max_tokens" else "Leave it out, or change it"
        return ModelError(f"{name} refuses this {setting}. {fix}. {said}")
    if status is not None:
        return ModelError(
            f"{name}: the server refused the request (HTTP {status}). Check the model's name and "
            f"settings. {said}"
        )
    return _without_status(error, source, said)


def may_blame_schema(error: Exception) -> bool:
    """Whether a request that held a schema might succeed without it."""
    status, text = _status(error), _full_text(error)
    if status in (400, 422, 500, 501) and _SCHEMA.search(text):
        return True
    # Gateways often hide the reason, so a refusal with no other known cause is worth one try.
    known = _refused_setting(error) or any(
        p.search(text) for p in (_TOO_LONG, _NO_QUOTA, _NO_MODEL, _FILTERED)
    )
    return status in (400, 422) and not known


def _without_status(error: Exception, source: Source, said: str) -> ModelError:
    name, host = source.name, _host(error)
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if "Timeout" in kinds:
        return Outage(f"{name}: {host} did not answer in time. Try again, or raise the timeout.")
    if re.search("Connect|TransportError", kinds):
        fix = "Check the address and the network."
        if source.provider == "ollama":
            fix = "Start it with `ollama serve`, or set OLLAMA_HOST to where it runs."
        return Outage(f"{name}: the connection to {host} failed or was dropped. {fix}")
    if getattr(error, "is_retryable", False) or (source.provider and isinstance(error, _GARBLED)):
        return Outage(
            f"{name}: the server's reply could not be read. Try again, and check the base URL if "
            f"it keeps happening. {said}"
        )
    return ModelError(f"{name} failed with {type(error).__name__}. Check its set-up. {said}")


def _no_such_model(source: Source) -> str:
    if source.provider == "ollama":
        model = source.name.removeprefix("ollama:")
        return f"Ollama does not have this model. Fetch it with `ollama pull {model}`."
    if source.provider == "openai":
        from openai.types import ChatModel

        names = get_args(ChatModel)
    elif source.provider == "anthropic":
        from anthropic.types import Model

        names = [name for part in get_args(Model) for name in get_args(part)]
    else:
        return "the server has no such model. Pick one that it lists with --model."
    # Both SDKs list their newest models first.
    current = ", ".join([name for name in names if name != source.name.split(":")[-1]][:5])
    return (
        "the provider no longer serves this model, or not to this key. Pick another with --model, "
        f"such as {current}; or give --base-url for a gateway that serves it."
    )


def _refused_setting(error: Exception) -> str | None:
    # LangChain refuses some settings itself, before any request.
    early = isinstance(error, ValueError) and "not supported" in str(error)
    if not early and _status(error) not in (400, 422):
        return None
    return next((name for name, pattern in _SETTINGS.items() if pattern.search(str(error))), None)


def _status(error: Exception) -> int | None:
    status = getattr(error, "status_code", None)
    if isinstance(status, int) and status >= 300:
        return status
    if typed := _STATUS_OF_TYPE.get(str(getattr(error, "type", None))):
        return typed
    return next((code for kind, code in _STATUS_OF_KIND.items() if isinstance(error, kind)), None)


def _full_text(error: Exception) -> str:
    # OpenAI's error code is often the only sign of the cause, and is not in the message.
    return f"{error} {getattr(error, 'code', None) or ''}"


def _host(error: Exception) -> str:
    url = getattr(vars(error).get("request"), "url", None)
    # The rest of a URL may hold credentials.
    return url.netloc.decode() if url is not None else "the server"


def _server_message(error: Exception) -> str:
    body: Any = getattr(error, "body", None) or (error.args[0] if error.args else None)
    while isinstance(body, Mapping):
        body = body.get("message") or body.get("error") or body.get("detail")
    return body if isinstance(body, str) else str(error)


def _headers(error: Exception) -> Mapping[str, str]:
    return getattr(getattr(error, "response", None), "headers", {})


def _retry_after(error: Exception) -> float | None:
    headers = _headers(error)
    for header, read in (
        ("retry-after-ms", lambda value: float(value) / 1000),
        ("retry-after", float),
        ("retry-after", lambda value: parsedate_to_datetime(value).timestamp() - time.time()),
    ):
        try:
            seconds = read(headers[header])
        except (KeyError, ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
