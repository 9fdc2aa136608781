"""Starting and stopping a web app behind the guard."""

import logging
import socket
from collections.abc import Callable, Collection
from types import FrameType

import uvicorn
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp

from .ending import Curfew
from .guard import Guard
from .limits import MOST_BYTES
from .listening import Access, listen
from .origins import shared_with
from .sockets import Socket, is_our_fault

# Longer than clients and proxies keep an idle connection. Were the server to close first, a request
# that was just then on its way would be lost.
_KEEP_ALIVE_SECONDS = 125
_GRACE_SECONDS = 3


def serve(
    app: ASGIApp,
    host: str,
    port: int,
    token: str | None,
    announce: Callable[[str], None],
    **allowed: Collection[str],
) -> None:
    """Run an app behind the guard until interrupted. `announce` gets its URL once it listens.

    `allowed` has the rest of its `Access`.
    """
    listener, url = listen(host, port, access := Access(token, **allowed))
    with listener:
        announce(url)
        Server(app, access).run([listener])


class Server(uvicorn.Server):
    """Ends late requests itself. When uvicorn has to, it prints a traceback for each."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        # Left to itself, it would end every stream of events at once, and with no last event.
        AppStatus.disable_automatic_graceful_drain()
        self.curfew = Curfew(Guard(app, **vars(access)))
        config = uvicorn.Config(
            shared_with(access.origins, self.curfew),
            log_level="warning",
            access_log=False,
            ws=Socket,
            ws_max_size=MOST_BYTES,
            # Frames come deflated, and sound would be deflated on the event loop.
            ws_per_message_deflate=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS + 3,
        )
        super().__init__(config)
        logging.getLogger("uvicorn.error").addFilter(is_our_fault)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if not self.should_exit:
            super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.curfew.begin_in(_GRACE_SECONDS)
        await super().shutdown(sockets)
