"""`Placed`: a move that was made for one body at one spot, as a walk to the door is."""

from dataclasses import dataclass

from ..motion import Clip
from ..motion.body.bones import SIDES
from ..motion.body.rig import Rig
from ..motion.clip import frame_at
from ..motion.clip.easing import holding
from ..motion.clip.goal import Goal
from ..motion.clip.span import Point
from ..motion.lazy import cached_property
from ..motion.solver import clear_arm
from .footing import Footing
from .moves import Move
from .phases import Phases
from .postures import Posture

HANDS_BACK = frame_at(0.35)
"""How long before a reach ends it begins to give its arms back."""


@dataclass(frozen=True)
class Look:
    """A point that the head turns to, between two frames of a move. They may lie outside it."""

    point: Point
    start: int
    end: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed(Move):
    solved: Clip
    """As it plays, where it plays."""
    ends: Footing | None
    """Where it leaves the body standing, if it does."""
    stroke: int
    between: tuple[Posture, Posture] = (Posture.STANDING, Posture.STANDING)
    arms: frozenset[str] = frozenset()
    """Those that reach. They and the trunk play just as they were solved."""
    touches: tuple[Goal, ...] = ()
    """Where in the scene the hands are when they take hold or let go."""
    looks: tuple[Look, ...] = ()
    way_up: "Placed | None" = None
    """How to leave the seat that it sits down on."""

    @cached_property
    def needs_legs(self) -> bool:
        return True

    @cached_property
    def travels(self) -> bool:
        return not self.arms and set(self.between) == {Posture.STANDING}

    @cached_property
    def postures(self) -> tuple[Posture, Posture]:
        return self.between

    @cached_property
    def leads(self) -> frozenset[str]:
        return frozenset(["legs"] if self.travels else ["legs", "trunk", *self.arms])

    @cached_property
    def joins_arms(self) -> bool:
        return False

    @cached_property
    def phases(self) -> Phases:
        end = self.solved.frames - 1
        return Phases(self.stroke, max(self.stroke, end - HANDS_BACK), end)

    def clip(self, rig: Rig, polish: bool) -> Clip:
        return self.solved


def with_arms_clear(clip: Clip) -> Clip:
    """Take round the body whichever arms no goal holds."""
    for side in SIDES:
        held = holding(clip, f"{side}_arm")
        clip = clear_arm(clip, side, ~held, held)
    return clip
