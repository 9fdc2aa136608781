"""Opening a server's port, once it is known who may call there."""

import socket
from collections.abc import Collection
from dataclasses import dataclass

from ..motion.errors import KinesicError
from .guard import TOKEN_VARIABLE, is_loopback
from .origins import as_origin


@dataclass
class Access:
    """Who may call, as `Guard` has it."""

    token: str | None
    open_paths: Collection[str] = ()
    origins: Collection[str] = ()
    uploads: Collection[str] = ()

    def __post_init__(self) -> None:
        self.origins = [as_origin(origin) for origin in self.origins]
        if self.token and not (self.token.isascii() and self.token.isprintable()):
            raise KinesicError(f"{TOKEN_VARIABLE} goes in a header. Write it in plain ASCII.")


def listen(host: str, port: int, access: Access) -> tuple[socket.socket, str]:
    """Return a listening socket, and its URL."""
    if not (access.token or is_loopback(host)):
        raise KinesicError(
            f"Listening on {host} would let anyone on the network use the tools. Set "
            f"{TOKEN_VARIABLE} to a long secret first, or use 127.0.0.1."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise KinesicError(
            f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host."
        ) from None
    # Accepted connections inherit this; without it each small reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
