"""`Span`: what holds for a stretch of a clip, and goes wherever that stretch goes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Self, TypeAlias

from ..arrays import Quats, Vectors

Point: TypeAlias = tuple[float, float, float]
"""Left, up and forward."""

_BRIEFEST = 0.05
"""Seconds. What a cut leaves of a span is dropped if it is no longer than this."""


@dataclass(frozen=True, kw_only=True)
class Span(ABC):
    """A goal, a prop or a support. Cuts, joins and layers treat them all alike."""

    start: float
    end: float

    def delayed(self, seconds: float) -> Self:
        return replace(self, start=self.start + seconds, end=self.end + seconds)

    def within(self, start: float, end: float) -> Sequence[Self]:
        """Return what there is of it between two moments: one span or none."""
        first, last = max(self.start, start), min(self.end, end)
        whole = (first, last) == (self.start, self.end)
        return [replace(self, start=first, end=last)] if whole or last - first > _BRIEFEST else []

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def lasting(self) -> Self:
        """Return it for a clip that stays in the pose that it has at this one's `end`."""
        return replace(self, end=inf)

    def moved(self, turn: Quats, shift: Vectors) -> Self:
        """Return it for a clip that is turned about the origin, and then shifted."""
        return self

    @property
    @abstractmethod
    def chain(self) -> str:
        """The part of the body that it concerns, as `Joint.chain` names it, or else "legs"."""

    @abstractmethod
    def mirrored(self) -> Self: ...


def mirrored_point(point: Point) -> Point:
    """Return a point's mirror image."""
    return 0 - point[0], point[1], point[2]
