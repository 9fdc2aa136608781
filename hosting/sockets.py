"""WebSockets that end when their app does."""

import logging

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

_LAST_WORD_SECONDS = 2.0


class Socket(WebSocketsSansIOProtocol):
    """Aborts the connection soon after its app has ended.

    uvicorn closes only once all is sent, which is never if the client has stopped reading.
    """

    async def run_asgi(self) -> None:
        try:
            await super().run_asgi()
        finally:
            self.loop.call_later(_LAST_WORD_SECONDS, self._drop)

    def _drop(self) -> None:
        if self in self.connections:
            self.transport.abort()


def is_our_fault(record: logging.LogRecord) -> bool:
    """Filter out uvicorn's traceback for text that is not UTF-8. The client has been told."""
    return not str(record.msg).startswith("Invalid UTF-8")
