"""`Visit`: a socket's stay in a scene that another worker has."""

from typing import Self

from starlette.types import Message, Scope

from ...hosting.peers import Peers
from ...hosting.relay import Link
from ..wire import as_object
from .client import STOPPING, Client


class Visit:
    def __init__(self, link: Link, client: Client) -> None:
        self.link, self._client = link, client

    @classmethod
    async def begin(
        cls, peers: Peers, owner: int, scope: Scope, opening: Message, client: Client
    ) -> Self | None:
        """Pass on an `open`. If it is refused there is no visit, and the client may try another."""
        try:
            link = await peers.link(owner)
        except OSError:
            return client.close(STOPPING, "")
        visit = cls(link, client)
        await link.send_scope(scope)
        for message in ({"type": "websocket.connect"}, opening):
            await link.send(message)
        _accepted, answer = await link.receive(), await link.receive()
        if visit._pass_back(answer) and answer and _is_scene(answer["text"]):
            return visit
        return await link.aclose()

    async def pass_back(self) -> None:
        """Give the client what the scene sends it, no faster than it reads."""
        while self._pass_back(await self.link.receive()):
            await self._client.caught_up.wait()

    def _pass_back(self, message: Message | None) -> bool:
        if message and message["type"] == "websocket.send":
            self._client.send(message.get("text") or message["bytes"])
            return True
        ending = message or {"code": STOPPING, "reason": ""}
        self._client.close(ending["code"], ending["reason"])
        return False


def _is_scene(text: str) -> bool:
    return as_object(text, "The answer")["type"] == "scene"
