"""The process that owns a server's port. It keeps the workers going, and hands them connections.

It reads nothing from a client. It only peeks at a connection's first line, to choose the worker.
"""

import json
import logging
import os
import selectors
import signal
import socket
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any

from ..motion.errors import KinesicError
from .channel import Caller, hand_over
from .listening import Access, listen
from .tally import Tally

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from .peers import Peers

_TICK, _SILENT_SECONDS, _RETRY_SECONDS, _STOP_SECONDS = 0.1, 1.0, 5.0, 10.0
_MOST_SILENT = 128
"""Connections that have yet to say anything. Windows can watch only 512 sockets."""
_MOST_ON_THEIR_WAY = 32
"""So few that a channel never fills, and a worker that is stuck holds up no other."""
_LOG = logging.getLogger(__name__)


def supervise(
    load: "Callable[[Peers], tuple[ASGIApp, str]]",
    key_of: Callable[[str], int | None],
    tally: Tally,
    host: str,
    port: int,
    token: str | None,
    announce: Callable[[str, str], None],
    **allowed: Collection[str],
) -> None:
    """As `serve`, with a process for each worker of the tally.

    In each, `load` returns the app and some text, which `announce` gets once, after the URL.
    `key_of` gives the number that says whose a request's target is, or None if it is anyone's.
    Both must be picklable.
    """
    listener, url = listen(host, port, access := Access(token, **allowed))
    # A worker's threads take turns, so one heap does for all, and none hoards what another needs.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    work = partial(_work, load, key_of, access, tally)
    with _signals() as caught:
        supervisor = _Supervisor(listener, work, key_of, tally, partial(announce, url))
        try:
            while not caught:
                supervisor.step()
        finally:
            supervisor.stop()
    signal.raise_signal(caught[0])


def _work(*arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from .worker import Worker

    Worker(*arguments).work()


@dataclass(eq=False)
class _Slot:
    """A worker's place, which outlasts the process that fills it."""

    index: int
    process: BaseProcess | None = None
    channel: socket.socket | None = None
    starts_at: float = 0.0
    heard: bytes = b""
    refusal: str = ""
    waiting: deque[tuple[Caller, socket.socket]] = field(default_factory=deque)
    on_their_way: int = 0
    """How many of the first of `waiting` have been sent, and not yet taken."""
    links_asked: deque[int] = field(default_factory=deque)


class _Supervisor:
    def __init__(
        self,
        listener: socket.socket,
        work: Callable[[int, socket.socket], None],
        key_of: Callable[[str], int | None],
        tally: Tally,
        announce: Callable[[str], None],
    ) -> None:
        self._listener, self._work, self._key_of, self._tally = listener, work, key_of, tally
        self._announce: Callable[[str], None] | None = announce
        self._slots = [_Slot(index) for index in range(tally.workers)]
        self._silent: dict[socket.socket, float] = {}
        self._selector, self._is_open = selectors.DefaultSelector(), False
        listener.setblocking(False)

    def step(self) -> None:
        for slot in self._slots:
            if not slot.process and time.monotonic() >= slot.starts_at:
                self._start(slot)
        for key, _ in self._selector.select(_TICK):
            key.data()
        # Any worker can take any connection, and pass on what is not its own.
        for connection, since in list(self._silent.items()):
            if len(self._silent) > _MOST_SILENT or time.monotonic() > since + _SILENT_SECONDS:
                self._place(connection)
        for slot in self._slots:
            self._make_links(slot)
        for slot in self._slots:
            self._send(slot)

    def stop(self) -> None:
        waiting = [connection for slot in self._slots for _, connection in slot.waiting]
        channels = [slot.channel for slot in self._slots if slot.channel]
        _close([self._listener, *self._silent, *waiting, *channels])
        self._selector.close()
        deadline = time.monotonic() + _STOP_SECONDS
        for slot in self._slots:
            if slot.process:
                if slot.index in self._tally.ready:
                    slot.process.join(deadline - time.monotonic())
                slot.process.kill()
                slot.process.join()

    def _start(self, slot: _Slot) -> None:
        slot.channel, theirs = socket.socketpair()
        process = get_context("spawn").Process(target=self._work, args=(slot.index, theirs))
        # The worker inherits this, so that a Ctrl-C during its imports prints no traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        with theirs:
            process.start()
        signal.signal(signal.SIGINT, handler)
        slot.process, slot.heard, slot.refusal = process, b"", ""
        self._selector.register(slot.channel, selectors.EVENT_READ, partial(self._hear, slot))

    def _hear(self, slot: _Slot) -> None:
        assert slot.channel
        news = b""
        with suppress(OSError):
            news = slot.channel.recv(2**16)
        *reports, slot.heard = (slot.heard + news).split(b"\n")
        for report in reports:
            self._act_on(json.loads(report), slot)
        if not news:
            self._reap(slot)

    def _act_on(self, report: list[Any], slot: _Slot) -> None:
        match report:
            case ["refused", message]:
                slot.refusal = message
            case ["loaded", announcement] if self._announce:
                self._announce(announcement)
                self._announce = None
            case ["ready"]:
                self._tally.set_ready(slot.index)
                # Until all can take their share, clients wait in the listener's queue.
                if not self._is_open and len(self._tally.ready) == len(self._slots):
                    self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
                    self._is_open = True
            case ["taken"]:
                slot.on_their_way -= 1
                slot.waiting.popleft()[1].close()
            case ["link", worker]:
                slot.links_asked.append(worker)

    def _reap(self, slot: _Slot) -> None:
        """Leave the connections of a worker that has ended for the next, unless it never began."""
        assert slot.process and slot.channel
        self._selector.unregister(slot.channel)
        slot.channel.close()
        slot.process.join(_TICK)
        slot.process.kill()
        slot.process.join()
        had_begun = slot.index in self._tally.ready
        why = slot.refusal or f"A worker ended, with status {slot.process.exitcode}."
        if not (had_begun or self._is_open):
            raise KinesicError(slot.refusal or f"{why} If memory ran out, give fewer --workers.")
        _LOG.warning("%s Another takes its place.", why)
        self._tally.clear(slot.index)
        slot.process, slot.channel, slot.on_their_way = None, None, 0
        slot.starts_at = time.monotonic() + (0 if had_begun else _RETRY_SECONDS)
        slot.links_asked.clear()
        kept = deque(each for each in slot.waiting if had_begun and each[0] is not Caller.HOST)
        _close([each[1] for each in slot.waiting if each not in kept])
        slot.waiting = kept

    def _accept(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except (BlockingIOError, ConnectionError):
            return
        except OSError:  # It is out of descriptors, until the workers have taken some.
            time.sleep(_TICK)
            return
        connection.setblocking(False)
        self._silent[connection] = time.monotonic()
        self._selector.register(connection, selectors.EVENT_READ, partial(self._place, connection))

    def _place(self, connection: socket.socket) -> None:
        self._selector.unregister(connection)
        del self._silent[connection]
        words = []
        with suppress(OSError):
            words = connection.recv(1024, socket.MSG_PEEK).decode("latin-1").split(" ", 2)
        worker = self._tally.choose(self._key_of(words[1]) if len(words) > 1 else None)
        self._slots[worker].waiting.append((Caller.CLIENT, connection))

    def _make_links(self, slot: _Slot) -> None:
        with suppress(OSError):  # With no descriptors to spare, the next step tries again.
            while slot.links_asked:
                near, far = socket.socketpair()
                slot.waiting.append((Caller.HOST, near))
                self._slots[slot.links_asked.popleft()].waiting.append((Caller.VISITOR, far))

    def _send(self, slot: _Slot) -> None:
        with suppress(OSError):  # If the worker has ended, its channel is about to say so.
            while slot.on_their_way < min(len(slot.waiting), _MOST_ON_THEIR_WAY):
                if slot.index not in self._tally.ready:
                    break
                assert slot.channel and slot.process and slot.process.pid
                hand_over(slot.channel, slot.process.pid, *slot.waiting[slot.on_their_way])
                slot.on_their_way += 1


def _close(sockets: Sequence[socket.socket]) -> None:
    for each in sockets:
        each.close()


@contextmanager
def _signals() -> Iterator[list[int]]:
    """Gather the signals that would stop the process."""
    caught: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(each, lambda number, _: caught.append(number)) for each in numbers]
    try:
        yield caught
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
