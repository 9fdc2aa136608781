"""`Goal`: something that a part of the body must reach, look at or point at for a while."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from .. import rotations as rot
from ..arrays import Quats, Vectors
from ..body.bones import BONE, swap_sides
from ..body.flesh import PLACES
from ..body.joints import JOINT_OF
from ..lazy import cached_property
from .path import Path
from .prop import SECOND_GRIP
from .span import Point, Span, mirrored_point


class Effector(StrEnum):
    """A hand, a fingertip, a held prop or a foot reaches; an arm points; the head looks."""

    LEFT_HAND = "left_hand"
    RIGHT_HAND = "right_hand"
    LEFT_INDEX = "left_index"
    RIGHT_INDEX = "right_index"
    LEFT_FOOT = "left_foot"
    RIGHT_FOOT = "right_foot"
    LEFT_ARM = "left_arm"
    RIGHT_ARM = "right_arm"
    HEAD = "head"
    LEFT_PROP = "left_prop"
    RIGHT_PROP = "right_prop"
    LEFT_PROP_TIP = "left_prop_tip"
    RIGHT_PROP_TIP = "right_prop_tip"
    LEFT_PROP_BASE = "left_prop_base"
    RIGHT_PROP_BASE = "right_prop_base"

    @cached_property
    def side(self) -> str:
        """Either "left" or "right", and "" for the head."""
        return "" if self is Effector.HEAD else self.value.partition("_")[0]

    @cached_property
    def kind(self) -> str:
        """The name without its side."""
        return self.value.partition("_")[2] or self.value

    @property
    def hand(self) -> "Effector":
        """The hand on its side."""
        return Effector(f"{self.side}_hand")

    @property
    def aims(self) -> bool:
        """Whether it turns toward its target, and does not go there."""
        return self.kind in ("head", "arm")

    @cached_property
    def chain(self) -> str:
        """What moves for it: "head", `SIDE_arm` or `SIDE_leg`."""
        if self is Effector.HEAD:
            return "head"
        return f"{self.side}_{'leg' if self.kind == 'foot' else 'arm'}"


@dataclass(frozen=True)
class Goal(Span):
    """It counts fully from `start` to `end`, in seconds. `timed_goals` eases it in and out.

    Its vectors and directions, but for a point as `target`, are as the character faces.
    """

    effector: Effector
    target: str | Point
    """A name in `flesh.PLACES`, a point of a held prop, or metres in the clip's world."""
    offset: Point = (0.0, 0.0, 0.0)
    """Metres from the target."""
    palm: str | None = None
    fingers: str | None = None
    """Which way the hand points."""
    elbow: str | None = None
    """Which way the elbow sticks out."""
    aim: Point | None = None
    """Which way the hand's prop points, from its base to its tip, or else its fingers."""
    path: Path | None = None
    leads_on: bool = False
    """Whether the limb goes from this to its next goal, however late that is."""

    @property
    def chain(self) -> str:
        return self.effector.chain

    @property
    def place(self) -> str | None:
        """The target, if it is on the body."""
        return self.target if self.target in PLACES else None

    @property
    def is_second_grip(self) -> bool:
        """Whether the solver made it, to keep a second hand on a prop."""
        return str(self.target).endswith(SECOND_GRIP)

    @property
    def carrier(self) -> int | None:
        """The bone with which the target moves, unless that is fixed in the world."""
        if not isinstance(self.target, str):
            return None
        side = self.target.partition("_")[0]
        return PLACES[self.target].bone if self.place else BONE[side + "Hand"]

    @property
    def seeks_an_arm(self) -> bool:
        """Whether the target is on an arm, or on a prop that one holds."""
        return JOINT_OF[self.carrier or 0].chain.endswith("arm")

    def delayed(self, seconds: float) -> Self:
        return replace(super().delayed(seconds), path=self.path and self.path.delayed(seconds))

    def moved(self, turn: Quats, shift: Vectors) -> Self:
        if isinstance(self.target, str):
            return self
        point = rot.rotate(turn, np.array(self.target)) + shift
        return replace(self, target=tuple(point.tolist()))

    def mirrored(self) -> Self:
        target = self.target
        return replace(
            self,
            effector=Effector(swap_sides(self.effector)),
            target=swap_sides(target) if isinstance(target, str) else mirrored_point(target),
            offset=mirrored_point(self.offset),
            palm=self.palm and swap_sides(self.palm),
            fingers=self.fingers and swap_sides(self.fingers),
            elbow=self.elbow and swap_sides(self.elbow),
            aim=self.aim and mirrored_point(self.aim),
            path=self.path and self.path.mirrored(),
        )
