"""`Peers`: the other workers of a server, as one of them sees them."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

from .relay import Link
from .tally import Tally


async def _no_link(worker: int) -> Link:
    raise ConnectionError


class Peers:
    """With a tally of one worker there are none, and all is this one's own.

    `link` opens a link to another, or raises OSError if the server is stopping.
    """

    def __init__(
        self, tally: Tally, index: int = 0, link: Callable[[int], Awaitable[Link]] = _no_link
    ) -> None:
        self.tally, self.index, self.link = tally, index, link
        self.room_makers: dict[str, Callable[[], Awaitable[bool]]] = {}
        """For a kind of thing: lets go of some that can be spared, and says if there were any."""

    def elsewhere(self, key: int | None) -> int | None:
        """Return the worker that owns a key, or should take new work, unless that is this one."""
        worker = self.tally.choose(key, rather=self.index)
        return None if worker == self.index else worker

    async def take(self, kind: str, amount: int, most: int) -> bool:
        """Count some more of a kind as this worker's, if the server then has at most so many."""
        to_ask = [self.index, *(worker for worker in self.tally.ready if worker != self.index)]
        # To count first and look afterwards keeps two workers from both taking the last.
        while self.tally.add(self.index, kind, amount) > most:
            self.give_back(kind, amount)
            while not await self._make_room(to_ask[0], kind):
                del to_ask[0]
                if not to_ask:
                    return False
        return True

    def give_back(self, kind: str, amount: int = 1) -> None:
        self.tally.add(self.index, kind, -amount)

    async def _make_room(self, worker: int, kind: str) -> bool:
        if kind not in self.room_makers:
            return False
        if worker == self.index:
            return await self.room_makers[kind]()
        with suppress(OSError):
            async with aclosing(await self.link(worker)) as link:
                await link.send({"type": "make_room", "kind": kind})
                return (await link.receive() or {}).get("made", False)
        return False
