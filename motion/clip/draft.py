"""`Draft`: a clip as its author wrote it, before the floor and its goals have had their say."""

from dataclasses import dataclass

from ..arrays import Floats
from .clip import Clip


@dataclass(frozen=True, eq=False)
class Draft:
    """Each of the hips' coordinates is (frames,) in metres, or None to leave it to the solver."""

    pose: Clip
    """Its root means nothing yet."""
    left: Floats | None = None
    height: Floats | None = None
    forward: Floats | None = None
    lift: Floats | None = None
    """How far the lowest part of the body is off the floor, where `height` is not given."""

    @property
    def path(self) -> tuple[Floats | None, Floats | None, Floats | None]:
        """The hips' x, y and z."""
        return self.left, self.height, self.forward
