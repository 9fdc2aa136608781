"""Starting and stopping a web app behind the guard."""

import socket
from collections.abc import Callable, Collection

import uvicorn
from starlette.types import ASGIApp

from ..motion.errors import KinesicError
from .guard import TOKEN_VARIABLE, Guard, is_loopback

# Longer than clients and proxies keep an idle connection. Were the server to close first, a request
# that was just then on its way would be lost.
_KEEP_ALIVE_SECONDS = 125


def serve(
    app: ASGIApp,
    host: str,
    port: int,
    token: str | None,
    announce: Callable[[str], None],
    open_paths: Collection[str] = (),
) -> None:
    """Run an app behind the guard until interrupted. `announce` gets its URL once it listens."""
    if not (token or is_loopback(host)):
        raise KinesicError(
            f"Listening on {host} would let anyone on the network use the tools. Set "
            f"{TOKEN_VARIABLE} to a long secret first, or use 127.0.0.1."
        )
    if token and not (token.isascii() and token.isprintable()):
        raise KinesicError(f"{TOKEN_VARIABLE} goes in a header. Write it in plain ASCII.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise KinesicError(
            f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host."
        ) from None
    with listener:
        # Accepted connections inherit this; without it each small reply waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            Guard(app, token, open_paths),
            log_level="warning",
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=3,
        )
        uvicorn.Server(config).run([listener])
