"""Who may call over HTTP: this machine alone, or anyone who has the token."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

TOKEN_VARIABLE = "KINESIC_TOKEN"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """Wraps an app. With a token, every request must bear it.

    Without one, the Host must be this machine, so that a web page cannot reach the server by
    pointing its own name here. Either way, a page from elsewhere is refused.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if self._token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.strip().encode(), self._token.encode()
            ):
                message = (
                    f"Send the server's {TOKEN_VARIABLE} in the header Authorization: Bearer TOKEN."
                )
                return JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})
        elif not is_loopback(_host_of(f"//{host}")):
            message = f"Call this server as localhost, or start it with {TOKEN_VARIABLE} set."
            return JSONResponse({"error": message}, 421)
        if origin and not is_loopback(_host_of(origin)) and origin.partition("://")[2] != host:
            return JSONResponse({"error": "Pages from other sites may not call this server."}, 403)
        return None


def _host_of(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
