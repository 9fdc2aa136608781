"""What a goal means on one clip: when it holds, where its target is, and how far off it ends."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, Vectors, dot, length, unit
from ..body.bones import BONE, OTHER_SIDE
from ..body.flesh import BALLS, FINGERTIPS, PLACES, Place
from ..body.kinematics import WorldPose
from ..body.rig import Rig
from ..curves import smoothstep
from .clip import Clip
from .goal import Goal

_EASE_SECONDS = 0.55
_QUICKEST_EASE = 0.3
_TOUCHING = 0.1
"""A palm within these metres of a place on the body turns to face it."""


@dataclass(frozen=True)
class TimedGoal:
    """A goal in frames: it comes in from `rise`, holds `first` to `last`, and is gone by `fall`."""

    goal: Goal
    rise: int
    first: int
    last: int
    fall: int
    hands_over: bool = False
    """Whether it stays until `fall`, when the next goal has taken over."""

    def frames(self, clip: Clip) -> slice:
        return slice(max(self.rise, 0), min(self.fall + 1, clip.frames))

    def weights(self, clip: Clip) -> Floats:
        """Return how much the goal counts in each of `frames`."""
        frames = np.arange(clip.frames)[self.frames(clip)]
        rising = 1 - smoothstep((self.first - frames) / max(self.first - self.rise, 1))
        if self.hands_over:
            return rising
        return rising * (1 - smoothstep((frames - self.last) / max(self.fall - self.last, 1)))


def timed_goals(clip: Clip, chain: str) -> list[TimedGoal]:
    """Return the goals of one limb, or of the head, in order, with room made for their easing."""
    goals = sorted(
        (g for g in clip.goals if g.effector.chain == chain), key=lambda goal: goal.start
    )
    ease, quickest, end = (
        round(_EASE_SECONDS * clip.fps),
        round(_QUICKEST_EASE * clip.fps),
        clip.frames - 1,
    )
    firsts = [min(max(round(goal.start * clip.fps), 0), end) for goal in goals]
    lasts = [min(max(round(goal.end * clip.fps), 0), end) for goal in goals]
    rises = [first - min(ease, max(first, quickest)) for first in firsts]
    falls = [last + min(ease, max(end - last, quickest)) for last in lasts]
    hands_over = [False] * len(goals)
    for a, b in pairwise(range(len(goals))):
        gap = firsts[b] - lasts[a]
        if gap >= 2 * ease:
            continue
        if _aim(goals[a]) == _aim(goals[b]) and gap > 2:
            # The same goal again, as in a clap: between the two, the tracks have the limb.
            falls[a] = rises[b] = lasts[a] + gap // 2
        else:
            lasts[a] = max(firsts[a], min(lasts[a], firsts[b] - quickest))
            rises[b], falls[a], hands_over[a] = lasts[a], firsts[b], True
    return [
        TimedGoal(*row) for row in zip(goals, rises, firsts, lasts, falls, hands_over, strict=True)
    ]


def _aim(goal: Goal) -> tuple:
    return goal.effector, goal.target, goal.offset, goal.palm


def tip_of(goal: Goal) -> Place:
    """Return the point on the body that a goal moves."""
    if goal.effector.kind == "head":
        return PLACES["eyes"]
    if goal.effector.kind == "hand":
        return PLACES[goal.effector]
    return (
        BALLS[goal.effector.side]
        if goal.effector.kind == "foot"
        else FINGERTIPS[goal.effector.side]
    )


def target_of(goal: Goal, rig: Rig, world: WorldPose) -> Vectors:
    """Return where a goal's target is in the world: (frames, 3)."""
    offset = rot.rotate(world.facing, np.array(goal.offset) * rig.scale)
    if goal.place is None:
        return np.array(goal.target) + offset
    return PLACES[goal.place].path(rig, world) + offset


def palm_of(goal: Goal, world: WorldPose) -> Vectors | None:
    """Return which way the palm should face in the world, if the goal cares: (frames, 3)."""
    if goal.palm:
        out = LEFT if goal.effector.side == "left" else -LEFT
        named = {"up": UP, "forward": FORWARD, "left": LEFT, "out": out}
        opposite = {"down": "up", "back": "forward", "right": "left", "in": "out"}
        way = named[goal.palm] if goal.palm in named else -named[opposite[goal.palm]]
        return rot.rotate(world.facing, way)
    if goal.effector.kind == "hand" and goal.place and length(np.array(goal.offset)) < _TOUCHING:
        place = PLACES[goal.place]
        return -world.direct(place.bone, place.normal)
    return None


def joins_hands(goal: Goal, goals: tuple[Goal, ...]) -> bool:
    """Say whether a goal is one of two that send each hand to the other."""
    other = f"{OTHER_SIDE.get(goal.effector.side)}_hand"
    return (goal.effector.kind, goal.target) == ("hand", other) and any(
        (g.effector, g.target) == (other, goal.effector)
        and g.start <= goal.end
        and goal.start <= g.end
        for g in goals
    )


def miss(goal: Goal, clip: Clip, frames: slice) -> Floats:
    """Return how far a goal is from met: (frames,), in degrees if it aims and otherwise metres."""
    world = clip.world[frames]
    target, tip = target_of(goal, clip.rig, world), tip_of(goal).path(clip.rig, world)
    if goal.effector.kind == "head":
        origin, way = tip, world.direct(BONE["head"], FORWARD)
    elif goal.effector.kind == "arm":
        origin = world.positions[:, BONE[goal.effector.side + "UpperArm"]]
        way = unit(tip - origin)
    else:
        return length(tip - target)
    return np.degrees(np.arccos(np.clip(dot(way, unit(target - origin)), -1.0, 1.0)))
