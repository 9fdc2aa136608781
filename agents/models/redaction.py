"""Keeping keys and passwords out of whatever is stored or shown, even if a server echoes them."""

import json
import logging
import re
from base64 import b64encode
from collections.abc import Collection
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit, urlunsplit

_MARK = "[key]"
_SHORTEST_KEY = 8
"""Anything shorter is a stand-in, such as "x" or "ollama", which an answer may hold by chance."""
_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{8,}|(?<=Bearer )[\w.~+/=-]{8,}")
_PUBLIC_PARAMETERS = ("api-version",)


def secrets_in(url: str | None) -> list[str]:
    """Return the credentials that an address may hold: before its host, and in its query."""
    parts = urlsplit(url or "")
    found = [value for name, value in parse_qsl(parts.query) if name not in _PUBLIC_PARAMETERS]
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        # Some gateways take a token as the user's name. The pair is sent as one header.
        found += [user, password, b64encode(f"{user}:{password}".encode()).decode()]
    return found


def public_url(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def spellings(secrets: Collection[str]) -> tuple[str, ...]:
    """Return each secret as it is, and as an address or JSON has it, the longest first."""
    found = {
        form
        for secret in filter(None, secrets)
        for form in (secret, quote(secret), quote_plus(secret), json.dumps(secret)[1:-1])
    }
    return tuple(sorted(found, key=len, reverse=True))


def redact(answer: str, secrets: Collection[str]) -> str:
    """Return an answer with no change but to the `secrets`, which are from `spellings`."""
    for secret in secrets:
        if len(secret) >= _SHORTEST_KEY:
            answer = answer.replace(secret, _MARK)
    return answer


def redact_so_far(answer: str, secrets: Collection[str]) -> tuple[str, str]:
    """Split an answer that is still coming: what can be shown, and an end that may start a key."""
    answer = redact(answer, secrets)
    starts = (
        n
        for key in secrets
        if len(key) >= _SHORTEST_KEY and key[0] in answer
        for n in range(len(answer))
        if key.startswith(answer[n:])
    )
    held = min(starts, default=len(answer))
    return answer[:held], answer[held:]


def redact_error(message: str, secrets: Collection[str]) -> str:
    """Also hide short secrets, as whole words, and anything that looks like a key."""
    message = redact(message, secrets)
    for secret in secrets:
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _MARK, message)
    return _KEY_SHAPED.sub(_MARK, message)


def keep_addresses_out_of_logs() -> None:
    """The SDKs' HTTP client logs each address in full, for any program that logs at INFO."""
    logging.getLogger("httpx2").addFilter(_with_public_urls)


def _with_public_urls(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(public_url(str(a)) if hasattr(a, "netloc") else a for a in record.args)
    return True
