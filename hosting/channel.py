"""What passes between the supervisor and a worker: open sockets one way, and reports the other."""

import json
import socket
import sys
from enum import IntEnum


class Caller(IntEnum):
    """Who is at the other end of a socket that is handed over."""

    CLIENT = 0
    VISITOR = 1
    """Another worker, which has asked for a link to this one."""
    HOST = 2
    """The worker to which this one has asked for a link."""


def hand_over(channel: socket.socket, pid: int, caller: Caller, connection: socket.socket) -> None:
    """Send a copy of a socket. On macOS, the original must stay open until that has been taken."""
    if sys.platform == "win32":
        shared = connection.share(pid)
        channel.sendall(bytes([caller]) + len(shared).to_bytes(2) + shared)
    else:
        socket.send_fds(channel, [bytes([caller])], [connection.fileno()])


def take_over(channel: socket.socket) -> tuple[Caller, socket.socket | None]:
    """Wait for a socket, which is None if there is no descriptor left for it.

    Raises ConnectionError once the supervisor has gone.
    """
    if sys.platform == "win32":
        if head := channel.recv(3, socket.MSG_WAITALL):
            taken = socket.fromshare(channel.recv(int.from_bytes(head[1:]), socket.MSG_WAITALL))
            taken.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return Caller(head[0]), taken
    else:
        head, descriptors, *_ = socket.recv_fds(channel, 1, 1)
        if head:
            return Caller(head[0]), socket.socket(fileno=descriptors[0]) if descriptors else None
    raise ConnectionError


def report(channel: socket.socket, *words: str | int) -> None:
    channel.sendall(json.dumps(words).encode() + b"\n")
