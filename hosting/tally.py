"""`Tally`: how much of each kind of thing every worker holds, in memory that they share."""

import time
from collections import Counter
from collections.abc import Sequence
from multiprocessing import get_context

_SHOWS_WITHIN = 1.0
"""The seconds for which work that was sent to a worker may not yet be in its counts."""
_SLACK = 4
"""A worker keeps new work unless it holds more than this above the least loaded."""


class Tally:
    """Each worker writes only its own row, so there is no lock for one to die with."""

    def __init__(self, kinds: Sequence[str], workers: int = 1) -> None:
        self.workers, self._kinds = workers, list(kinds)
        self._counts, self._ready = (
            get_context("spawn").RawArray("i", size) if workers > 1 else [0] * size
            for size in (workers * len(kinds), workers)
        )
        self._just_sent, self._since = Counter[int](), 0.0

    @property
    def ready(self) -> list[int]:
        return [worker for worker in range(self.workers) if self._ready[worker]]

    def set_ready(self, worker: int) -> None:
        self._ready[worker] = 1

    def clear(self, worker: int) -> None:
        self._ready[worker] = 0
        self._counts[self._row(worker)] = [0] * len(self._kinds)

    def add(self, worker: int, kind: str, amount: int) -> int:
        """Change a worker's count, and return the whole server's."""
        column = self._kinds.index(kind)
        self._counts[self._row(worker).start + column] += amount
        return sum(self._counts[column :: len(self._kinds)])

    def choose(self, key: int | None, rather: int | None = None) -> int:
        """Return the worker that owns a key. With none it is the least loaded, or one near it."""
        if key is not None:
            return key % self.workers
        if time.monotonic() > self._since + _SHOWS_WITHIN:
            self._just_sent, self._since = Counter(), time.monotonic()

        def load(worker: int) -> int:
            held = sum(self._counts[self._row(worker)])
            return held + self._just_sent[worker] - _SLACK * (worker == rather)

        chosen = min(self.ready or [0], key=load)
        self._just_sent[chosen] += 1
        return chosen

    def _row(self, worker: int) -> slice:
        return slice(worker * len(self._kinds), (worker + 1) * len(self._kinds))
