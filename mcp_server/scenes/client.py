"""`Client`: one open socket. Nothing else ever waits for it, and it keeps only so much."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from ...agents.scene import Scene
from ..wire import encoded
from .encoder import Encoder
from .feed import Feed

ENDED, NOT_OPENED, FAILED, STOPPING, TOO_SLOW = 1000, 1008, 1011, 1012, 1013
"""The codes with which a socket is closed."""
MOST_UNSENT, PATIENCE = 16 * 2**20, 20.0
_CLOCK_SECONDS, _LONGEST_SLEEP = 5.0, 60.0


class Client:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._unsent, self._unsent_bytes = deque[str | bytes](), 0
        self._has_mail, self.caught_up, self._has_other_feeds = (asyncio.Event() for _ in range(3))
        self.feeds: dict[str, Feed] = {}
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
        self.caught_up.set()

    def follow(self, name: str, feed: Feed | None) -> None:
        """Begin to send an actor's frames, or stop."""
        if dropped := self.feeds.pop(name, None):
            dropped.up_to_date.set()
        self.feeds |= {name: feed} if feed else {}
        self._has_other_feeds.set()

    async def until_fed(self) -> None:
        """Wait until all the frames that are due are on their way, unless the client is stuck."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                for feed in list(self.feeds.values()):
                    await feed.up_to_date.wait()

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

    async def pump(self, scene: Scene, encoder: Encoder) -> None:
        """Keep the client's frames ahead of the clock, and tell it the time now and then."""
        tasks: dict[Feed, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            group.create_task(self._tell_the_time(scene))
            while True:
                self._has_other_feeds.clear()
                for feed in tasks.keys() - self.feeds.values():
                    tasks.pop(feed).cancel()
                for feed in self.feeds.values():
                    if feed not in tasks:
                        tasks[feed] = group.create_task(self._keep_fed(feed, scene, encoder))
                await self._has_other_feeds.wait()

    async def _tell_the_time(self, scene: Scene) -> None:
        while True:
            await asyncio.sleep(_CLOCK_SECONDS)
            self.send(clock_of(scene))

    async def _keep_fed(self, feed: Feed, scene: Scene, encoder: Encoder) -> None:
        """No frames are made for a client who is behind."""
        loop = asyncio.get_running_loop()
        while True:
            await self.caught_up.wait()
            feed.news.clear()
            if wait := feed.due_in(scene.now(), scene.speed):
                alarm = loop.call_later(min(wait, _LONGEST_SLEEP), feed.wake)
                feed.up_to_date.set()
                try:
                    await feed.news.wait()
                finally:
                    alarm.cancel()
                continue
            async with encoder.turn(lambda: feed.need(scene.now(), scene.speed)) as thread:
                frames = await loop.run_in_executor(thread, feed.reader(scene.now(), scene.speed))
            if frames and feed in self.feeds.values():
                self.send(frames)

    async def _write(self, message: dict[str, Any]) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                await self._socket.send(message)
        except RuntimeError:
            # So uvicorn says that it has closed the socket itself, as when a ping goes unanswered.
            raise WebSocketDisconnect from None


def clock_of(scene: Scene) -> dict[str, Any]:
    return {"type": "clock", "time": round(scene.now(), 4), "speed": scene.speed}
