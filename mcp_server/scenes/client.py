"""`Client`: one open socket. Nothing else ever waits for it, and it keeps only so much."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from ...agents.scene import Scene
from ..wire import encoded
from .feed import Feed

ENDED, NOT_OPENED, FAILED, STOPPING, TOO_SLOW = 1000, 1008, 1011, 1012, 1013
"""The codes with which a socket is closed."""
MOST_UNSENT, PATIENCE = 16 * 2**20, 20.0
_CLOCK_SECONDS = 5.0
_ENCODER = ThreadPoolExecutor(1, thread_name_prefix="kinesic-frames")


class Client:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._unsent, self._unsent_bytes = deque[str | bytes](), 0
        self._has_mail, self.caught_up, self._changed = (asyncio.Event() for _ in range(3))
        self._feeds: dict[str, Feed] = {}
        self.closing: tuple[int, str] | None = None

    def send(self, message: dict[str, Any] | str | bytes) -> None:
        if self.closing:
            return
        if self._unsent_bytes > MOST_UNSENT:
            self._unsent.clear()
            self.close(TOO_SLOW, "You fell too far behind. Open the scene again.")
            return
        content = encoded(message).decode() if isinstance(message, dict) else message
        self._unsent.append(content)
        self._unsent_bytes += len(content)
        self.caught_up.clear()
        self._has_mail.set()

    def close(self, code: int, reason: str) -> None:
        """Close the socket, once what is waiting has been sent."""
        self.closing = self.closing or (code, reason)
        self._has_mail.set()

    def follow(self, name: str, feed: Feed | None) -> None:
        """Begin to send an actor's frames, or stop."""
        self._feeds.pop(name, None)
        self._feeds |= {name: feed} if feed else {}
        self._changed.set()

    def refresh(self, name: str | None = None) -> None:
        """Take note that an actor's motion has changed, or else the clock."""
        if name in self._feeds:
            self._feeds[name].is_stale = True
        self._changed.set()

    async def write(self) -> None:
        """Send what is waiting, until the socket is closed or has stalled."""
        with suppress(WebSocketDisconnect, TimeoutError):
            while self._unsent or not self.closing:
                if not self._unsent:
                    self.caught_up.set()
                    self._has_mail.clear()
                    await self._has_mail.wait()
                    continue
                content = self._unsent.popleft()
                self._unsent_bytes -= len(content)
                kind = "text" if isinstance(content, str) else "bytes"
                await self._write({"type": "websocket.send", kind: content})
            code, reason = self.closing
            await self._write({"type": "websocket.close", "code": code, "reason": reason})

    async def pump(self, scene: Scene) -> None:
        """Keep the client's frames ahead of the clock. None are made for one who is behind."""
        loop = asyncio.get_running_loop()
        tick = loop.time() + _CLOCK_SECONDS
        while True:
            self._changed.clear()
            for name, feed in list(self._feeds.items()):
                await self.caught_up.wait()
                if not feed.due_in(scene.now(), scene.speed):
                    changed, feed.is_stale = feed.is_stale, False
                    moment = scene.now(), scene.speed
                    frames = await loop.run_in_executor(_ENCODER, feed.read, *moment, changed)
                    if frames and self._feeds.get(name) is feed:
                        self.send(frames)
            if loop.time() >= tick:
                tick = loop.time() + _CLOCK_SECONDS
                self.send(clock_of(scene))
            waits = [feed.due_in(scene.now(), scene.speed) for feed in self._feeds.values()]
            with suppress(TimeoutError):
                async with asyncio.timeout(min([tick - loop.time(), *waits])):
                    await self._changed.wait()

    async def _write(self, message: dict[str, Any]) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                await self._socket.send(message)
        except RuntimeError:
            # So uvicorn says that it has closed the socket itself, as when a ping goes unanswered.
            raise WebSocketDisconnect from None


def clock_of(scene: Scene) -> dict[str, Any]:
    return {"type": "clock", "time": round(scene.now(), 4), "speed": scene.speed}
