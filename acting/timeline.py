"""`Timeline`: something that has one value at a time, such as a mood."""

from bisect import bisect_right
from math import inf
from typing import Generic, TypeVar

from ..motion.arrays import Floats
from .pulses import ease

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

    def set(self, time: float, value: T) -> bool:
        """Have a value from some time on, for good. Say whether that changes anything."""
        if self.last_change <= time and self.last == value:
            return False
        kept = sum(start < time for start in self._starts)
        del self._starts[kept:], self._values[kept:]
        if self.last != value:
            self._starts.append(time)
            self._values.append(value)
        return True

    def spans(self, times: Floats) -> list[tuple[float, float, T]]:
        """Return the start, end and value of each stretch that can be felt in some `times`."""
        spans = zip(self._starts, [*self._starts[1:], inf], self._values, strict=True)
        return [s for s in spans if s[0] < times[-1] + 1 and s[1] > times[0] - _LONGEST_FADE]

    def shares(self, times: Floats, seconds: float) -> list[tuple[T, Floats]]:
        """Return each value with its weight at some `times`, where a change takes `seconds`."""
        return [
            (value, ease((times - start) / seconds) - ease((times - end) / seconds))
            for start, end, value in self.spans(times)
        ]

    def forget(self, before: float) -> None:
        over = bisect_right(self._starts, before) - 1
        del self._starts[1 : over + 1], self._values[:over]
