"""When each of a limb's goals comes in, holds and goes, in frames."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..curves import smoothstep
from .clip import Clip
from .goal import Goal

_EASE_SECONDS = 0.55
_QUICKEST_EASE = 0.3


class TimedGoal(NamedTuple):
    """A goal in frames: it comes in from `rise`, holds `first` to `last`, and is gone by `fall`."""

    goal: Goal
    rise: int
    first: int
    last: int
    fall: int
    hands_over: bool = False
    """Whether it stays until `fall`, when the next goal has taken over."""

    @property
    def held(self) -> slice:
        return slice(self.first, self.last + 1)

    def frames(self, clip: Clip) -> slice:
        return slice(max(self.rise, 0), min(self.fall + 1, clip.frames))

    def weights(self, clip: Clip) -> Floats:
        """Return how much the goal counts in each of `frames`."""
        frames = np.arange(*self.frames(clip).indices(clip.frames))
        rising = 1 - smoothstep((self.first - frames) / max(self.first - self.rise, 1))
        if self.hands_over:
            return rising
        return rising * (1 - smoothstep((frames - self.last) / max(self.fall - self.last, 1)))


def timed_goals(clip: Clip, chain: str) -> list[TimedGoal]:
    """Return the goals of one limb, or of the head, in order, with room made for their easing."""
    goals = sorted(
        (g for g in clip.goals if g.effector.chain == chain), key=lambda goal: goal.start
    )
    if not goals:
        return []
    ease, quickest, end = (
        round(_EASE_SECONDS * clip.fps),
        round(_QUICKEST_EASE * clip.fps),
        clip.frames - 1,
    )
    firsts = [clip.frame_at(goal.start) for goal in goals]
    lasts = [clip.frame_at(goal.end) for goal in goals]
    rises = [first - min(ease, max(first, quickest)) for first in firsts]
    falls = [last + min(ease, max(end - last, quickest)) for last in lasts]
    hands_over = [False] * len(goals)
    for a, b in pairwise(range(len(goals))):
        gap = firsts[b] - lasts[a]
        longest = (4 if _is_on_the_way(goals, a) or _is_on_the_way(goals, b) else 2) * ease
        if gap >= longest and not goals[a].leads_on:
            continue
        again = _demand(goals[a]) == _demand(goals[b]) and not (goals[a].path or goals[a].leads_on)
        if again and gap > 2:
            # The same goal again, as in a clap: between the two, the tracks have the limb.
            falls[a] = rises[b] = lasts[a] + gap // 2
        else:
            lasts[a] = max(firsts[a], min(lasts[a], firsts[b] - quickest))
            rises[b], falls[a], hands_over[a] = lasts[a], firsts[b], True
    return [
        TimedGoal(*row) for row in zip(goals, rises, firsts, lasts, falls, hands_over, strict=True)
    ]


def _is_on_the_way(goals: list[Goal], index: int) -> bool:
    """Say whether a goal is a point in the air that is passed between two others."""
    goal = goals[index]
    if not (0 < index < len(goals) - 1 and goal.start == goal.end and goal.carrier is None):
        return False
    return _demand(goal) not in (_demand(goals[index - 1]), _demand(goals[index + 1]))


def _demand(goal: Goal) -> tuple:
    """Return what two goals share if one is the other again."""
    return goal.effector, goal.target, goal.offset, goal.palm, goal.fingers, goal.aim


def holding(clip: Clip, chain: str) -> Mask:
    """Return the frames in which a limb, or the head, is held to a goal or a support."""
    held = np.zeros(clip.frames, dtype=bool)
    for timed in timed_goals(clip, chain):
        held[timed.held] = True
    for support in clip.supports:
        if support.chain == chain:
            held[clip.frames_between(support.start, support.end)] = True
    return held


def influence(clip: Clip, chain: str) -> Floats:
    """Return how far goals have taken a limb over from its tracks: (frames,), within 0..1."""
    left = np.ones(clip.frames)
    for timed in timed_goals(clip, chain):
        left[timed.frames(clip)] *= 1 - timed.weights(clip)
    return 1 - left
