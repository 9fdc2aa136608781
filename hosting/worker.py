"""One of a server's worker processes. It has no port: the supervisor hands it connections."""

import asyncio
import logging
import socket
import threading
from collections import deque
from collections.abc import Callable
from contextlib import aclosing, suppress

from starlette.types import ASGIApp, Receive, Scope, Send

from ..motion.errors import KinesicError
from .channel import Caller, report, take_over
from .ending import Reply
from .listening import Access
from .peers import Peers
from .relay import Link, answer, relay
from .server import Server
from .tally import Tally

_LOG = logging.getLogger(__name__)


class Worker(Server):
    """Its arguments are as for `supervise`. It stops when the supervisor closes `channel`."""

    def __init__(
        self,
        load: Callable[[Peers], tuple[ASGIApp, str]],
        key_of: Callable[[str], int | None],
        access: Access,
        tally: Tally,
        index: int,
        channel: socket.socket,
    ) -> None:
        super().__init__(self._route, access)
        self._load, self._key_of, self._channel = load, key_of, channel
        self._peers = Peers(tally, index, self._link)
        self._asked = deque[asyncio.Future[socket.socket]]()
        self._visiting_sockets = set[Link]()

    def work(self) -> None:
        with self._channel, suppress(ConnectionError):
            try:
                self._app, announcement = self._load(self._peers)
            except KinesicError as error:
                report(self._channel, "refused", str(error))
            else:
                report(self._channel, "loaded", announcement)
                self.run([])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # On Windows, an event loop cannot watch a socket without reading it.
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=[loop], daemon=True).start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for link in self._visiting_sockets:
            link.end()
        for asked in self._asked:
            if not asked.done():
                asked.set_exception(ConnectionError())
        await super().shutdown(sockets)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        may_move = scope["type"] == "http" and "relayed" not in scope
        if not may_move or (owner := self._peers.elsewhere(self._key_of(scope["path"]))) is None:
            return await self._app(scope, receive, send)
        try:
            link = await self._link(owner)
        except OSError:
            return await Reply(scope, receive, send).end_as_stopped()
        async with aclosing(link):
            return await relay(link, scope, receive, send)

    async def _link(self, worker: int) -> Link:
        if self.should_exit:
            raise ConnectionError
        report(self._channel, "link", worker)
        self._asked.append(asked := asyncio.get_running_loop().create_future())
        return await Link.over(await asked)

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        # RuntimeError is that of a loop that has closed.
        with suppress(OSError, RuntimeError):
            report(self._channel, "ready")
            while True:
                caller, connection = take_over(self._channel)
                report(self._channel, "taken")
                loop.call_soon_threadsafe(self._take, caller, connection)
        self.should_exit = True

    def _take(self, caller: Caller, connection: socket.socket | None) -> None:
        if caller is Caller.HOST and not (asked := self._asked.popleft()).done():
            if connection:
                asked.set_result(connection)
            else:
                asked.set_exception(ConnectionError())
        elif connection and (caller is Caller.HOST or self.should_exit):
            connection.close()
        elif connection:
            welcome = self._serve_client if caller is Caller.CLIENT else self._serve_visitor
            self.server_state.tasks.add(task := asyncio.create_task(welcome(connection)))
            task.add_done_callback(self.server_state.tasks.discard)

    async def _serve_client(self, connection: socket.socket) -> None:
        def protocol() -> asyncio.Protocol:
            state = {"server_state": self.server_state, "app_state": self.lifespan.state}
            return self.config.http_protocol_class(config=self.config, **state)  # pyright: ignore[reportCallIssue]

        with suppress(OSError):
            await asyncio.get_running_loop().connect_accepted_socket(protocol, connection)

    async def _serve_visitor(self, connection: socket.socket) -> None:
        async with aclosing(await Link.over(connection)) as link:
            try:
                match await link.receive():
                    case {"type": "make_room", "kind": kind}:
                        await link.send({"made": await self._peers.room_makers[kind]()})
                    case {"type": kind} as scope:
                        self._visiting_sockets |= {link} if kind == "websocket" else set()
                        await answer(self.curfew, link, scope)
            except Exception:
                _LOG.exception("A request from another worker failed.")
            finally:
                self._visiting_sockets.discard(link)
