"""`Draft`: a clip as its author wrote it, before the floor and its goals have had their say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Floats
from ..body.bones import Side
from .clip import Clip
from .span import Point


class Step(NamedTuple):
    """A foot lands on a `point` at a `time`. At time 0 it only says where the foot starts."""

    foot: Side
    point: Point
    """Metres from the floor where the character starts, for legs of standard length."""
    time: float
    turn: float | None = None
    """Degrees to the left of the first heading. By default the foot points as the body does."""


@dataclass(frozen=True, eq=False, repr=False)
class Draft:
    """Each of the hips' coordinates is (frames,) in metres, or None to leave it to the solver."""

    pose: Clip
    """Its root means nothing yet."""
    left: Floats | None = None
    height: Floats | None = None
    forward: Floats | None = None
    lift: Floats | None = None
    """How far the lowest part of the body is off the floor, where `height` is not given."""
    steps: tuple[Step, ...] = ()
    """In order of time."""
    tracks: Mapping[str, Floats] | None = None
    """(frames,) each: the body's channels as they were written, in a format that has those."""

    @property
    def given(self) -> dict[str, Floats]:
        """Those of `left`, `height`, `forward` and `lift` that are not left to the solver."""
        axes = {axis: getattr(self, axis) for axis in ("left", "height", "forward", "lift")}
        return {axis: values for axis, values in axes.items() if values is not None}

    @property
    def path(self) -> tuple[Floats | None, Floats | None, Floats | None]:
        """The hips' x, y and z."""
        return self.left, self.height, self.forward
