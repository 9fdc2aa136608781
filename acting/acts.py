"""`Act` and `Stance`: a move at its time, and what the whole body does from some time on."""

from dataclasses import dataclass, field

from ..motion.blending import PARTS
from ..motion.clip import frame_at
from .moves import ARMS, Move
from .placed import Placed
from .postures import Posture

_HANDOVER = frame_at(0.35), frame_at(0.9)
_FADE = frame_at(0.7)
"""How long a gesture that is cut off takes to die away."""
_SHORTEST_WALK = frame_at(3.0)


@dataclass(eq=False)
class Act:
    """A move at its time."""

    move: Move
    start: int
    word: int
    """When its stroke was wanted."""
    cut: int | None = None
    """When it was interrupted."""
    yields: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each part that it gives up early, the frames between which it does so."""

    @property
    def stroke(self) -> int:
        return self.start + self.move.phases.stroke

    @property
    def is_walk(self) -> bool:
        """Whether it keeps the legs busy for long, upright, and leaves the arms free."""
        move = self.move
        if isinstance(move, Placed):
            return move.travels
        upright = move.needs_legs and set(move.postures) == {Posture.STANDING}
        return (
            upright and move.phases.end > _SHORTEST_WALK and not move.leads & ARMS and move.travels
        )

    @property
    def needs_whole_body(self) -> bool:
        return self.move.needs_legs and not self.is_walk

    @property
    def entry(self) -> tuple[int, int]:
        """The frames between which it takes its parts from whatever had them."""
        frames = min(max(self.move.phases.stroke, _HANDOVER[0]), _HANDOVER[1])
        return self.start, self.start + frames

    @property
    def fade(self) -> tuple[int, int] | None:
        return None if self.cut is None else (self.cut, self.cut + _FADE)

    @property
    def end(self) -> int:
        """When the last of it is gone."""
        ends = [self.start + self.move.phases.end, *(self.fade or ())[1:]]
        if len(self.yields) == len(PARTS):
            ends.append(max(last for _, last in self.yields.values()))
        return min(ends)


@dataclass(frozen=True, eq=False)
class Stance:
    """What the whole body does from `start` on: perhaps a move of the legs, and then a posture."""

    start: int
    posture: Posture
    """The one in which it leaves the body."""
    act: Act | None = None
    follows_gaze: bool = False
    """Whether it only steps round to keep something in view."""
    is_errand: bool = False

    @property
    def end(self) -> int:
        return self.act.end if self.act else self.start
