"""`Allowance`: how much work a call may do on a thread that it shares with a server.

Whatever reads input says how large it is before working on it. A call that passes its allowance is
begun again in a process of its own: see `tools/computing.py`.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

MOST_SECONDS, MOST_GOALS, MOST_CLIP_BYTES, MOST_CHARACTER_BYTES = 20.0, 40, 2**20, 8 * 2**20
"""Each takes about a tenth of a second to read and score."""


class Overdrawn(Exception):
    """The call is too heavy for a thread, or its caller has gone."""


class Allowance:
    def __init__(self) -> None:
        self._spent, self._withdrawn = 0.0, False

    def run(self, work: Callable[[], T]) -> T:
        token = _CURRENT.set(self)
        try:
            return work()
        finally:
            _CURRENT.reset(token)

    def spend(self, share: float) -> None:
        self._spent += share
        if self._spent > 1 or self._withdrawn:
            raise Overdrawn

    def withdraw(self) -> None:
        """Stop the work at its next `spend`. Any thread may call this."""
        self._withdrawn = True


_CURRENT: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def spend(
    *, seconds: float = 0, goals: int = 0, clip_bytes: float = 0, character_bytes: int = 0
) -> None:
    """Count work that is about to be done, if the call has an allowance.

    With no argument it only makes sure that the call is still wanted.
    """
    if allowance := _CURRENT.get():
        allowance.spend(
            max(
                seconds / MOST_SECONDS,
                goals / MOST_GOALS,
                clip_bytes / MOST_CLIP_BYTES,
                character_bytes / MOST_CHARACTER_BYTES,
            )
        )
