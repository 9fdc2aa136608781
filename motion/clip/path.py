"""`Path`: the line, arc or circle along which a goal's target moves."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ..arrays import FORWARD, UP, Floats, Vectors, across, cross, length, unit
from .span import Point, mirrored_point

_RUN_UP = 0.25
"""The seconds in which a circle gets up to speed, and slows again."""
_USUAL_BULGE = 0.3
"""Of an arc's length."""


@dataclass(frozen=True)
class Path:
    """It keeps its own `start` and `end`, so that a goal that is cut short keeps its pace."""

    shape: Literal["line", "arc", "circle"]
    start: float
    end: float
    times: float
    """Laps of a circle, or trips there and back: a half is one way."""
    by: Point = (0.0, 0.0, 0.0)
    """Metres from where a line or an arc begins to its far end."""
    bulge: Point | None = None
    """Metres by which an arc's middle leaves the straight line. By default it bows upward."""
    radius: float = 0.0
    axis: Point = (0.0, 1.0, 0.0)
    """A circle runs anticlockwise, as seen from where this points."""
    phase: float = 0.0
    """The share of a lap by which a circle begins farther round."""

    def offsets(self, times: Floats) -> Vectors:
        """Return the metres from the goal's target, as the hips face: (n,) -> (n, 3)."""
        seconds = max(self.end - self.start, 1e-6)
        done = np.clip((times - self.start) / seconds, 0.0, 1.0)
        if self.shape == "circle":
            laps = self.phase + self.times * _steady(done, min(_RUN_UP / seconds, 0.5))
            return self._round(2 * np.pi * laps)
        along = (1 - np.cos(2 * np.pi * self.times * done)) / 2
        return np.outer(along, self.by) if self.shape == "line" else self._bowed(along)

    def delayed(self, seconds: float) -> Self:
        return replace(self, start=self.start + seconds, end=self.end + seconds)

    def mirrored(self) -> Self:
        x, y, z = self.axis
        bulge = self.bulge and mirrored_point(self.bulge)
        return replace(self, by=mirrored_point(self.by), bulge=bulge, axis=(x, 0 - y, 0 - z))

    def _round(self, angles: Floats) -> Vectors:
        # A level circle begins on the side nearest the body, and an upright one at the top.
        first = -FORWARD if self.axis[1] else UP
        second = cross(np.array(self.axis), first)
        return self.radius * (np.outer(np.cos(angles), first) + np.outer(np.sin(angles), second))

    def _bowed(self, along: Floats) -> Vectors:
        by = np.array(self.by)
        chord, way = float(length(by)), unit(by)
        usual = _USUAL_BULGE * chord * unit(across(FORWARD if abs(way[1]) > 0.8 else UP, way))
        bulge = usual if self.bulge is None else across(np.array(self.bulge), way)
        half = max(2 * np.arctan2(2 * length(bulge), chord), 1e-6)
        radius, angles = chord / 2 / np.sin(half), half * (2 * along - 1)
        out = np.outer(np.cos(angles) - np.cos(half), unit(bulge))
        return by / 2 + radius * (np.outer(np.sin(angles), way) + out)


def _steady(done: Floats, ramp: float) -> Floats:
    """Go from 0 to 1 at an even pace, but for a `ramp` from and to rest at either end."""
    early, late = np.maximum(ramp - done, 0.0), np.maximum(done - 1 + ramp, 0.0)
    return (done - ramp / 2 + (early**2 - late**2) / (2 * ramp)) / (1 - ramp)
