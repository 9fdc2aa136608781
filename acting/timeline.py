"""`Timeline`: something that has one value at a time, such as a mood."""

from bisect import bisect_left, bisect_right
from math import inf
from typing import Generic, TypeVar

import numpy as np

from ..motion.arrays import Floats
from .pulses import ramp

T = TypeVar("T")

_LONGEST_FADE = 3.0


class Timeline(Generic[T]):
    """Times are in seconds."""

    def __init__(self, first: T) -> None:
        self._starts, self._values = [-inf], [first]

    def __copy__(self) -> "Timeline[T]":
        twin = Timeline(self.last)
        twin._starts, twin._values = [*self._starts], [*self._values]
        return twin

    @property
    def last(self) -> T:
        return self._values[-1]

    @property
    def last_change(self) -> float:
        return self._starts[-1]

    def at(self, time: float) -> T:
        return self._values[bisect_right(self._starts, time) - 1]

    def has(self, value: T, first: float, last: float) -> bool:
        """Say whether it has a value at any time between two."""
        starts = self._starts
        return value in self._values[bisect_right(starts, first) - 1 : bisect_right(starts, last)]

    def set(self, time: float, value: T) -> bool:
        """Have a value from some time on, for good. Say whether that changes anything."""
        if self.last_change <= time and self.last == value:
            return False
        kept = bisect_left(self._starts, time)
        del self._starts[kept:], self._values[kept:]
        if self.last != value:
            self._starts.append(time)
            self._values.append(value)
        return True

    def spans(self, times: Floats) -> list[tuple[float, float, T]]:
        """Return the start, end and value of each stretch that can be felt in some `times`."""
        starts = self._starts
        first = bisect_right(starts, times[0] - _LONGEST_FADE) - 1
        stop = bisect_left(starts, times[-1] + 1)
        ends = [*starts[first + 1 : stop + 1], inf]
        return list(zip(starts[first:stop], ends, self._values[first:stop], strict=False))

    def shares(self, times: Floats, seconds: float) -> list[tuple[T, Floats]]:
        """Return each value that shows at some `times` with its weight, where a change takes
        `seconds`."""
        none = np.zeros(len(times))
        return [
            (value, none + (ramp(times, start, seconds) - ramp(times, end, seconds)))
            for start, end, value in self.spans(times)
            if start < times[-1] and end + seconds > times[0]
        ]

    def forget(self, before: float) -> None:
        over = bisect_right(self._starts, before) - 1
        del self._starts[1 : over + 1], self._values[:over]
