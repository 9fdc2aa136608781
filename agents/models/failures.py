"""Providers' exceptions as ours, each with its cause and its fix."""

import re
from dataclasses import dataclass, field
from typing import get_args

from langchain_core.exceptions import ContextOverflowError

from ...motion.errors import quote
from .base import ModelError, NoAnswer, Outage
from .complaints import Complaint, read_complaint
from .redaction import redact_error


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_BAD_KEY = _any_of("API_KEY_INVALID", "api key (not valid|expired)", "(incorrect|invalid) api key")
_TOO_LONG = _any_of(
    "context_length_exceeded|maximum (context|prompt) length|prompt is too long",
    "exceeds? (the )?(available )?context|input token count .* exceeds",
)
_NO_QUOTA = _any_of(
    "insufficient_quota|billing_(error|hard_limit|not_active)|credit balance",
    "specified .{0,20}usage limits|(budget|key) limit exceeded",
)
_NO_MODEL = _any_of(
    "model_not_found|model_decommissioned|DeploymentNotFound|(invalid|unknown)[ _]model",
    r"model \S+ (does not exist|not found|(has been|is) (deprecated|retired))",
    "model not exist|not a valid model|no endpoints found for",
)
_FILTERED = _any_of(
    "invalid_prompt|content_filter|_policy_violation|bio_policy|content filtering policy",
    "requires moderation|input was flagged|request blocked|violates usage guidelines",
    "PROHIBITED_CONTENT|content exists risk|data_inspection_failed",
)
_DAILY = _any_of("PerDay")
_SCHEMA = _any_of(r"schema|response_format|(output_config|text)\.format|grammar|structured output")
_SETTINGS = {
    "temperature": _any_of("temperature"),
    "reasoning_effort": _any_of("effort|thinking"),
    "max_tokens": _any_of("max_(completion_|output_)?tokens"),
}
GARBLED = (ValueError, TypeError, LookupError, AttributeError)
"""What is raised on reading fields that a reply does not have."""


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
    complaint = read_complaint(error)
    status, says = complaint.status, complaint.says
    said = f"It said: {quote(redact_error(complaint.message, source.secrets), 300)}"
    name, key = source.name, source.key_variable or "the API key"

    if status == 401 or (status in (400, 403) and says(_BAD_KEY)):
        return ModelError(f"{name}: the server wants a valid key. Set {key} to one. {said}")
    # A server that names a wait will answer after it, whatever it says of credit.
    waits = status in (402, 429) and complaint.retry_after is not None
    if not waits and (status == 402 or says(_NO_QUOTA)):
        return ModelError(
            f"{name}: the account's quota is used up. Add credit, or change {key}. {said}"
        )
    too_long = isinstance(error, ContextOverflowError) or status == 413 or says(_TOO_LONG)
    if too_long and status != 429:
        return NoAnswer(
            f"{name}: the prompt is too long for the model's context. Use a shorter prompt or "
            f"format, a lower max_tokens, or a model with more room. {said}"
        )
    if status and (waits or complaint.should_retry or status in (408, 409, 429) or status >= 500):
        cause = "a rate limit was reached" if status in (402, 429) else "the server failed"
        cause = "the day's quota is used up" if says(_DAILY) else cause
        message = f"{name}: {cause} (HTTP {status}). Try again later. {said}"
        return Outage(message, complaint.retry_after)
    if says(_FILTERED):
        return NoAnswer(f"{name}: the provider's filter stopped this request. Reword it. {said}")
    if says(_NO_MODEL) or (status in (404, 410) and "model" in complaint.message.lower()):
        return ModelError(f"{name}: {_no_such_model(source)} {said}")
    if status in (404, 405):
        return ModelError(
            f"{name}: {_host(error)} has no such route (HTTP {status}). Check the base URL: an "
            f"OpenAI-compatible one usually ends in /v1, and Anthropic's does not. {said}"
        )
    if status == 403:
        return ModelError(f"{name}: access was denied. Check what {key} may use. {said}")
    if setting := _refused_setting(error, complaint):
        # Anthropic is sent a limit even if the user gave none.
        fix = "Set a lower one" if setting == "max_tokens" else "Leave it out, or change it"
        return ModelError(f"{name} refuses this {setting}. {fix}. {said}")
    if status is not None:
        return ModelError(
            f"{name}: the server refused the request (HTTP {status}). Check the model's name and "
            f"settings. {said}"
        )
    if complaint.has_body:
        return Outage(f"{name}: the server failed while it answered. Try again later. {said}")
    return _without_reply(error, source, said)


def may_blame_schema(error: Exception) -> bool:
    """Whether a request that held a schema might succeed without it."""
    complaint = read_complaint(error)
    if complaint.status in (400, 422, 500, 501) and complaint.says(_SCHEMA):
        return True
    # Gateways often hide the reason, so a refusal with no other known cause is worth one try.
    known = _refused_setting(error, complaint) or any(
        map(complaint.says, (_BAD_KEY, _TOO_LONG, _NO_QUOTA, _NO_MODEL, _FILTERED))
    )
    return complaint.status in (400, 422) and not known


def _without_reply(error: Exception, source: Source, said: str) -> ModelError:
    name, host, kinds = source.name, _host(error), _kinds(error)
    if "Timeout" in kinds and "ConnectTimeout" not in kinds:
        message = f"{name}: {host} did not answer in time. Try again, or raise the timeout."
        return Outage(message, timed_out=True)
    if re.search("Connect|TransportError", kinds):
        fix = "Check the address and the network."
        if source.provider == "ollama":
            fix = "Start it with `ollama serve`, or set OLLAMA_HOST to where it runs."
        return Outage(f"{name}: the connection to {host} failed or was dropped. {fix}")
    if getattr(error, "is_retryable", False) or (source.provider and isinstance(error, GARBLED)):
        return Outage(
            f"{name}: the server's reply could not be read. Try again, and check the base URL if "
            f"it keeps happening. {said}"
        )
    return ModelError(f"{name} failed with {type(error).__name__}. Check its set-up. {said}")


def _kinds(error: BaseException | None) -> str:
    """Return the names of all the classes of an error and of its causes."""
    if error is None:
        return ""
    return " ".join([*(kind.__name__ for kind in type(error).__mro__), _kinds(error.__cause__)])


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
        return (
            "the server has no such model. Pick one that it lists with --model; on Azure, that is "
            "a deployment's name."
        )
    # Both SDKs list their newest models first.
    current = ", ".join([name for name in names if name != source.name.split(":")[-1]][:5])
    return (
        "the provider no longer serves this model, or not to this key. Pick another with --model, "
        f"such as {current}; or give --base-url for a gateway that serves it."
    )


def _refused_setting(error: Exception, complaint: Complaint) -> str | None:
    # LangChain refuses some settings itself, before any request.
    early = isinstance(error, ValueError) and "not supported" in complaint.message
    if not early and complaint.status not in (400, 422):
        return None
    return next((name for name, pattern in _SETTINGS.items() if complaint.says(pattern)), None)


def _host(error: Exception) -> str:
    url = getattr(vars(error).get("request"), "url", None)
    # The rest of a URL may hold credentials.
    return url.netloc.decode() if url is not None else "the server"
