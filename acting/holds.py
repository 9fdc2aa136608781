"""The holds layer: a gesture that stops at its stroke, and stays there until it is let go."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import inf, prod

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import Floats, Quats, runs, unit
from ..motion.blending import PARTS
from ..motion.body.rig import Rig
from ..motion.clip import FPS, frame_at
from ..motion.clip.goal import Goal
from ..motion.curves import rise
from ..motion.lazy import cached_property
from .mixer import Layer
from .moves import ARMS, Move

_SETTLES = frame_at(0.25)
"""How far past its stroke a gesture is held."""
_QUICKEST = frame_at(0.7)
_WHOLLY = 0.98


@dataclass(eq=False)
class Hold:
    """A move's pose, which is taken up at frame `start`, and left from frame `end`."""

    move: Move
    start: float
    end: float = inf
    bearing: float = 1.0
    """How much of what the move does with the trunk and the head comes with it."""

    @property
    def pose_frame(self) -> int:
        phases = self.move.phases
        return max(min(phases.stroke + _SETTLES, (phases.stroke + phases.retraction) // 2), 1)

    @property
    def ramp(self) -> int:
        """The frames that it takes to come or to go."""
        return max(round(1.1 * self.pose_frame), _QUICKEST)

    def presence(self, frames: Floats) -> Floats:
        """Return how far it is taken up at some frames, if nothing is in its way."""
        return rise(frames - self.start, (0, self.ramp)) * rise(frames - self.end, (self.ramp, 0))


@dataclass(frozen=True, eq=False)
class _HoldLayer(Layer):
    """Goes through its clip as far as it is `held`: at 1 it has come to `pose_frame`."""

    held: Floats
    pose_frame: int
    group: frozenset[str]

    @cached_property
    def timing(self) -> Clip:  # pyright: ignore[reportIncompatibleMethodOverride]
        clip, frames, at = self.clip, len(self.held), self.pose_frame / FPS
        duration = (frames - 1) / FPS
        goals = tuple(
            replace(goal, start=start / FPS, end=(stop - 1) / FPS)
            for goal in clip.goals
            if goal.chain in {*self.group, "head"}
            and goal.start <= at <= goal.end
            and not goal.path
            for start, stop in runs(self.held > _WHOLLY)
            if stop - start > 1
        )
        props = tuple(
            replace(prop, start=0.0, end=duration, taken=0.0, released=duration)
            for prop in clip.props
            if prop.chain in self.group and prop.taken <= at <= prop.released
        )
        rotations, root = (
            np.broadcast_to(values[self.pose_frame], (frames, *values.shape[1:]))
            for values in (clip.rotations, clip.root)
        )
        return Clip(clip.name, duration, rotations, root, goals=goals, rig=clip.rig, props=props)

    def as_solved(self, goal: Goal) -> Goal:
        return replace(goal, start=self.pose_frame / FPS, end=self.pose_frame / FPS)

    def played(self, values: Floats, own: slice) -> Floats:
        shares = self._shares[own]
        rows = values[: shares.shape[1]].reshape(shares.shape[1], -1)
        return (shares @ rows).reshape(len(shares), *values.shape[1:])

    def turned(self, rotations: Quats, own: slice) -> Quats:
        return unit(self.played(rot.continuous(rotations[: self.pose_frame + 1]), own))

    @cached_property
    def _shares(self) -> Floats:
        """How much each frame has of each of the clip's."""
        apart = self.held[:, None] * self.pose_frame - np.arange(self.pose_frame + 1)
        return np.maximum(1 - np.abs(apart), 0.0)


def hold_layers(
    hold: Hold, presence: Floats, free: Mapping[str, Floats], rig: Rig, polish: bool
) -> Iterator[Layer]:
    """Yield a hold as layers that last as long as `presence` (frames,).

    It has each part as far as that is `free`, so it comes back after a gesture. The arm goes
    there and back along the gesture's own way, which is clear of the body.
    """
    move = hold.move
    groups = [move.leads] if move.joins_arms else [frozenset([part]) for part in sorted(move.leads)]
    for group in groups:
        held = prod((free[part] for part in sorted(group)), start=presence).clip(0.0, 1.0)
        if held.max() > 1e-9:
            # The trunk's and the head's share in it is split among the groups.
            share = hold.bearing / len(groups)
            along = [part in group or (part in ("trunk", "head")) * share for part in PARTS]
            weight = rise(held, (0, 0.15))[:, None] * along
            cover = held[:, None] * [part in group & ARMS for part in PARTS]
            yield _HoldLayer(move.clip(rig, polish), 0, weight, cover, held, hold.pose_frame, group)
