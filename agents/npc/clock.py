"""`Clock`: an actor's or a scene's time, which the game can set, slow down and pause."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...motion import KinesicError

LATEST, _FASTEST = 1e8, 8.0


class Clock:
    def __init__(self, source: Callable[[], float] | None) -> None:
        """Without a `source` of seconds, it counts from now."""
        self._source, self.speed = source or time.monotonic, 1.0
        self._offset = 0.0 if source else -time.monotonic()
        self.is_given = bool(source)
        """Whether anyone has said what time it is."""

    def __call__(self) -> float:
        return self._source() * self.speed + self._offset

    def set(self, seconds: float | None, speed: float | None = None) -> None:
        if seconds is not None and not 0 <= seconds < LATEST:
            raise KinesicError(
                f"The time is {seconds}. Give the seconds since the character or its scene began."
            )
        if speed is not None and not 0 <= speed <= _FASTEST:
            raise KinesicError(f"The clock's speed is {speed}. Use 0, a pause, to {_FASTEST:g}.")
        self._run(self() if seconds is None else seconds, self.speed if speed is None else speed)

    @contextmanager
    def stopped_at(self, seconds: float) -> Iterator[None]:
        """Stand still at a time, and afterwards run on from there."""
        speed = self.speed
        self._run(seconds, 0.0)
        try:
            yield
        finally:
            self._run(self(), speed)

    def _run(self, seconds: float, speed: float) -> None:
        self._offset, self.speed = seconds - self._source() * speed, speed
        self.is_given = True
