"""Where a model's name leads: which provider, at which address, with which key."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from ...motion.errors import nearest, quote
from .base import ModelError

SERVER_KEY = "KINESIC_API_KEY"
"""The variable that holds the key of a server given by `base_url`."""

NO_KEY = "no-key-was-set"
"""Sent for a missing key: given none, an SDK would take its provider's from the environment."""

_KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "ollama": ("OLLAMA_API_KEY",),
}
# The SDK's own, and then LangChain's, which it would heed without our knowing.
_URL_VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
}
# gpt-oss has open weights: it runs on anyone's server, and not on OpenAI's.
_OPENAI_NAME = re.compile(r"gpt-(?!oss)|chatgpt-|codex-|ft:gpt-|o\d+(-|$)")
_OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Endpoint:
    provider: str
    """`openai`, `anthropic`, `ollama`, or `server` for a bare name at a `base_url`."""
    model: str
    """The name that the server is sent."""
    url: str | None = field(repr=False)
    """None for the provider's own address."""
    key_variable: str
    key: str | None = field(repr=False)

    @property
    def address(self) -> str | None:
        """`url` without its `query`. The SDKs would add a route to the end of that."""
        return self.url and self.url.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url or "").query, keep_blank_values=True))


def find_endpoint(name: str, base_url: str | None = None) -> Endpoint:
    """Read a model's name and the environment.

    A provider's key goes to a `base_url` only along with that provider's own models, which is
    what a gateway needs. Any other server gets `KINESIC_API_KEY`, or no key.
    """
    provider, model = _split(name, has_server=bool(base_url))
    variables = _KEY_VARIABLES.get(provider, ())
    if base_url:
        if provider == "server" and is_openai_model(model):
            variables = _KEY_VARIABLES["openai"]
        url = _checked_url(base_url, "the base URL")
        return Endpoint(provider, model, url, *_find_key(SERVER_KEY, *variables))

    variable, key = _find_key(*variables)
    if provider == "ollama":
        return Endpoint(provider, model, _ollama_url(), variable, key)
    if key is None:
        raise ModelError(f"{name} needs an API key. Set {variable}, or use --model offline.")
    urls = ((os.environ.get(name, "").strip(), name) for name in _URL_VARIABLES[provider])
    url = next((_checked_url(url, origin) for url, origin in urls if url), None)
    return Endpoint(provider, model, url, variable, key)


def provider_of(name: str, base_url: str | None = None) -> str:
    """Return `Endpoint.provider`, for which no key is needed."""
    return _split(name, has_server=bool(base_url))[0]


def is_openai_model(model: str) -> bool:
    """Whether a name is of a model that only OpenAI and its resellers serve."""
    return bool(_OPENAI_NAME.match(model))


def _split(name: str, has_server: bool) -> tuple[str, str]:
    prefix, colon, rest = name.partition(":")
    if colon and prefix in _KEY_VARIABLES:
        if rest.strip():
            return prefix, rest
    elif has_server and name.strip():
        return "server", name
    elif is_openai_model(name):
        return "openai", name
    elif name.startswith("claude-"):
        return "anthropic", name

    meant = nearest(prefix, [*_KEY_VARIABLES, "recorded"] if rest else ["offline"], cutoff=0.75)
    guess = f" Did you mean {quote(meant + colon + rest)}?" if meant else ""
    raise ModelError(
        f"no model {quote(name)}.{guess} Use offline, recorded:DIR, openai:NAME, anthropic:NAME, "
        "ollama:NAME, a name whose provider is plain (gpt-…, o3…, claude-…), or any name with "
        "--base-url for an OpenAI-compatible server."
    )


def _find_key(*variables: str) -> tuple[str, str | None]:
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"[ -~]+", key):
                raise ModelError(f"{variable} holds a character that no key has. Copy it again.")
            return variable, key
    return variables[0], None


def _ollama_url() -> str:
    """Read OLLAMA_HOST as Ollama does: the scheme, the host and the port may each be left out."""
    host = os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
    has_scheme = "://" in host
    host = f"127.0.0.1{host}" if host.startswith(":") else host
    parts = urlsplit(_checked_url(host if has_scheme else f"http://{host}", "OLLAMA_HOST"))
    address = parts.netloc if has_scheme or parts.port else f"{parts.netloc}:{_OLLAMA_PORT}"
    if parts.hostname == "0.0.0.0":  # Set for the server to listen on; Windows cannot dial it.
        address = address.replace("0.0.0.0", "127.0.0.1")
    return f"{parts.scheme}://{address}{parts.path.rstrip('/').removesuffix('/v1')}/v1"


def _checked_url(url: str, origin: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url) or not url.isprintable():
        # The URL is not repeated, as it may hold a password.
        raise ModelError(f"{origin} is not a web address. Write it like http://localhost:8080/v1.")
    return url
