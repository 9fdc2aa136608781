"""What a server said of a request that failed, read from its status, headers and body.

Exceptions are read by their attributes, so that no SDK is imported and any provider's will do.
"""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from langchain_core import exceptions as langchain

_PROSE = ("message", "msg", "error", "detail", "raw")
_LABELS = ("code", "type", "status", "reason", "error_type", "param", "loc", "quotaId")
_HOLDERS = ("details", "metadata", "innererror", "violations", "retryDelay")
"""No field but these three kinds is read, since others may repeat the prompt."""
_DEEPEST = 12

# An error in the middle of a stream comes under the status 200, with only a label to go by.
_STATUS_OF_LABEL = {
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "RESOURCE_EXHAUSTED": 429,
    "api_error": 500,
    "server_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
    "invalid_request_error": 400,
}
_STATUS_OF_KIND = {
    langchain.ModelAuthenticationError: 401,
    langchain.ModelPermissionDeniedError: 403,
    langchain.ModelNotFoundError: 404,
    langchain.ModelRateLimitError: 429,
    langchain.ModelAPIError: 500,
}
# LangChain keeps only the text of an error in a stream from the responses route.
_LABEL_IN_TEXT = re.compile(r"(?:ResponseError\(code=')?([a-z]+(?:_[a-z]+)+)(?:', |: )")


@dataclass(frozen=True)
class Complaint:
    status: int | None
    """The HTTP status, or the one that the body stands for if that was 200."""
    message: str
    labels: tuple[str, ...]
    """The error's codes and types, and the parameters that it names."""
    retry_after: float | None
    """Seconds that the server asked us to wait."""
    has_body: bool
    should_retry: bool

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(" ".join([self.message, *self.labels])))


def read_complaint(error: Exception) -> Complaint:
    body = _body(error)
    fields = list(_fields(body))
    prose = dict.fromkeys(value for name, value in fields if name in _PROSE)
    labels = tuple(value for name, value in fields if name in _LABELS)
    # Google writes a duration, as "12.5s".
    delays = [value.removesuffix("s") for name, value in fields if name == "retryDelay"]
    headers = getattr(getattr(error, "response", None), "headers", {})
    return Complaint(
        _status(error, labels),
        " ".join(prose) or " ".join(labels) or str(error),
        labels,
        _retry_after(headers, delays),
        has_body=bool(body),
        should_retry=headers.get("x-should-retry") == "true",
    )


def _body(error: Exception) -> Any:
    if body := getattr(error, "body", None):
        return body
    # LangChain raises a ValueError that holds the error of a reply with the status 200.
    held = error.args[0] if error.args else None
    if isinstance(held, str):
        label = _LABEL_IN_TEXT.match(held)
        return label and {"code": label[1], "message": held}
    if dump := getattr(held, "model_dump", None):
        return dump()
    return held if isinstance(held, Mapping | list) else None


def _fields(value: Any, name: str = "message", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each name and value in a body. A gateway wraps the body that it got, even as text."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str | int):
        yield name, str(value)
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _fields(item, name, depth + 1)
    elif isinstance(value, Mapping) and depth < _DEEPEST:
        for key in (*_PROSE, *_LABELS, *_HOLDERS):
            yield from _fields(value.get(key), key, depth + 1)


def _status(error: Exception, labels: tuple[str, ...]) -> int | None:
    status = getattr(error, "status_code", None)
    if isinstance(status, int) and status >= 300:
        return status
    statuses = [
        *(int(label) for label in labels if re.fullmatch(r"[45][0-9][0-9]", label)),
        *(code for label, code in _STATUS_OF_LABEL.items() if label in labels),
        *(code for kind, code in _STATUS_OF_KIND.items() if isinstance(error, kind)),
    ]
    return statuses[0] if statuses else None


def _retry_after(headers: Mapping[str, str], delays: list[str]) -> float | None:
    after = headers.get("retry-after", "")
    for written, read in (
        (headers.get("retry-after-ms", ""), lambda value: float(value) / 1000),
        (after, float),
        (after, lambda value: parsedate_to_datetime(value).timestamp() - time.time()),
        *((delay, float) for delay in delays),
    ):
        with suppress(ValueError, OverflowError):
            if math.isfinite(seconds := read(written)):
                return max(seconds, 0.0)
    return None
