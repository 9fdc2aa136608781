"""`Prop`: a simple shape that is held in one hand or both."""

from dataclasses import dataclass, replace
from math import inf
from typing import Literal, Self

import numpy as np

from ..arrays import Floats
from ..body.bones import OTHER_SIDE, Side
from .span import Point, Span

ENDS = {"prop": 0.0, "prop_tip": 0.5, "prop_base": -0.5}
"""A prop's named points, each with its share of the prop's length from the middle."""
POLE = 1.15
"""Metres. A stick as long as this is carried upright, or with the hands far apart."""
SECOND_GRIP = "prop_grip"
"""Where the second hand holds it. Only the solver names this."""


@dataclass(frozen=True, kw_only=True)
class Prop(Span):
    """It is there from `start` to `end`, and in the hand from `taken` to `released`.

    Its own y runs from its base to its tip. When it is held upright in front, thumb up, its axes
    are the body's.
    """

    name: str
    shape: Literal["stick", "cup", "ball", "box"]
    size: Point
    """Metres along its own x, y and z, for a body of standard size."""
    side: Side
    """The hand that holds it, or that leads if both do."""
    both: bool
    taken: float
    released: float
    grips: tuple[float, float]
    """Metres from its base at which the leading hand holds it, and the other."""
    tilt: float = 0.0
    """Degrees by which its tip leans from the thumb toward the fingers. The solver chooses."""
    lies: tuple[float, ...] = ()
    """Its middle and then its rotation in the hand's space, if it is a scene's own thing, which
    lies in the hand as it was taken and stays where it is left."""

    @property
    def chain(self) -> str:
        return f"{self.side}_arm"

    @property
    def between_palms(self) -> bool:
        """Whether two hands hold it by its sides, so that it keeps upright as the wrists bend."""
        return self.both and self.shape != "stick"

    def seconds_from_hand(self, times: Floats | float) -> Floats:
        """Return how long before it is taken, or after it is let go, some times are."""
        return np.maximum(self.taken - times, times - self.released)

    def delayed(self, seconds: float) -> Self:
        later = super().delayed(seconds)
        return replace(later, taken=self.taken + seconds, released=self.released + seconds)

    def within(self, start: float, end: float) -> list[Self]:
        # Where it lies is known only from where the hand takes or leaves it.
        taken, released = max(self.taken, start), min(self.released, end)
        pieces = super().within(start, end) if taken <= released else []
        return [replace(piece, taken=taken, released=released) for piece in pieces]

    def lasting(self) -> Self:
        return replace(self, end=inf, released=inf if self.released >= self.end else self.released)

    def mirrored(self) -> Self:
        lies = tuple(v * sign for v, sign in zip(self.lies, (-1, 1, 1, 1, -1, -1, 1), strict=False))
        return replace(self, side=OTHER_SIDE[self.side], lies=lies)
