"""`Goal`: something that a part of the body must reach, look at or point at for a while."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self, TypeAlias

import numpy as np

from .. import rotations as rot
from ..arrays import Quats, Vectors
from ..body.bones import swap_sides

Point: TypeAlias = tuple[float, float, float]

_BRIEFEST = 0.05
"""Seconds. What a cut leaves of a goal is dropped if it is no longer than this."""


class Effector(StrEnum):
    """A hand, an index fingertip or a foot reaches; an arm points; the head looks."""

    LEFT_HAND = "left_hand"
    RIGHT_HAND = "right_hand"
    LEFT_INDEX = "left_index"
    RIGHT_INDEX = "right_index"
    LEFT_FOOT = "left_foot"
    RIGHT_FOOT = "right_foot"
    LEFT_ARM = "left_arm"
    RIGHT_ARM = "right_arm"
    HEAD = "head"

    @property
    def side(self) -> str:
        """Either "left" or "right", and "" for the head."""
        return self.value.rpartition("_")[0]

    @property
    def kind(self) -> str:
        """The name without its side."""
        return self.value.rpartition("_")[2]

    @property
    def aims(self) -> bool:
        """Whether it turns toward its target, and does not go there."""
        return self.kind in ("head", "arm")

    @property
    def chain(self) -> str:
        """What moves for it: "head", `SIDE_arm` or `SIDE_leg`."""
        if self is Effector.HEAD:
            return "head"
        return f"{self.side}_{'leg' if self.kind == 'foot' else 'arm'}"


@dataclass(frozen=True)
class Goal:
    """It counts fully from `start` to `end`, in seconds. `timed_goals` eases it in and out."""

    effector: Effector
    target: str | Point
    """A name in `flesh.PLACES`, or metres left, up and forward in the clip's world."""
    start: float
    end: float
    offset: Point = (0.0, 0.0, 0.0)
    """Metres from the target: left, up and forward as the character faces at that moment."""
    palm: str | None = None

    @property
    def place(self) -> str | None:
        """The target, if it is on the body."""
        return self.target if isinstance(self.target, str) else None

    def delayed(self, seconds: float) -> Self:
        return replace(self, start=self.start + seconds, end=self.end + seconds)

    def within(self, start: float, end: float) -> list[Self]:
        """Return what there is of it between two moments: one goal or none."""
        first, last = max(self.start, start), min(self.end, end)
        whole = (first, last) == (self.start, self.end)
        return [replace(self, start=first, end=last)] if whole or last - first > _BRIEFEST else []

    def moved(self, turn: Quats, shift: Vectors) -> Self:
        """Return it for a clip that is turned about the origin, and then shifted."""
        if isinstance(self.target, str):
            return self
        point = rot.rotate(turn, np.array(self.target)) + shift
        return replace(self, target=tuple(point.tolist()))

    def mirrored(self) -> Self:
        def across(point: Point) -> Point:
            return 0 - point[0], point[1], point[2]

        return replace(
            self,
            effector=Effector(swap_sides(self.effector)),
            target=swap_sides(self.target) if isinstance(self.target, str) else across(self.target),
            offset=across(self.offset),
            palm=self.palm and swap_sides(self.palm),
        )
