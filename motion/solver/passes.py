"""The solver's passes, in the order in which they run. Each takes a clip and returns one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from .. import rotations as rot
from ..body.bones import BONES
from ..body.posing import STANDING
from ..body.rig import STANDARD_RIG, Rig
from ..clip import Clip, Poses
from ..clip.draft import Draft
from . import feet, hips, secondary, stepping, supports, weight
from .furniture import clear_of_furniture
from .goals import meet_goals
from .looping import stand_round_the_loop

Pass: TypeAlias = Callable[[Clip], Clip]

_RESTS = STANDING, rot.identity(len(BONES))
_POLISH: list[Pass] = [
    secondary.overlap,
    weight.shift_weight,
    secondary.breathe,
    secondary.lean_into_reach,
]


def solve(draft: Draft, rig: Rig = STANDARD_RIG, *, polish: bool = False) -> Clip:
    """Stand a draft on the floor with its feet planted, and meet its goals on this rig."""
    standing = stand_round_the_loop(partial(_stand, rig), draft)
    return _run([*(_POLISH if polish else ()), meet_goals, clear_of_furniture], standing, rig)


def polish(clip: Clip) -> Clip:
    """Add overlap down each arm, breathing, and a trunk, hips and knees that take part."""
    return _run(_POLISH, clip, clip.rig)


def _stand(rig: Rig, draft: Draft) -> Clip:
    return _run(
        _at_rest(draft, rig) or _on_its_path(draft) or _from_the_feet(draft), draft.pose, rig
    )


def _from_the_feet(draft: Draft) -> list[Pass]:
    """The usual case: the legs' angles say where the hips go."""
    footing = feet.Footing.of(draft)
    return [
        hips.to_origin,
        partial(stepping.facing_forward, draft),
        partial(feet.level, footing),
        partial(feet.clear_swings, footing),
        partial(hips.place_over_feet, draft, footing),
        partial(feet.plant, footing),
        *_once_standing(draft, footing),
    ]


def _once_standing(draft: Draft, footing: feet.Footing) -> list[Pass]:
    """What follows once the body stands at the origin."""
    return [
        partial(stepping.take_steps, draft),
        supports.rest_on_supports,
        partial(supports.seat_on_floor, draft, footing),
        partial(stepping.support_raised_feet, draft.steps),
        feet.bend_toes,
        feet.lift_toes,
    ]


def _on_its_path(draft: Draft) -> list[Pass]:
    """A draft that gives the hips' whole path is taken at its word."""
    if any(axis is None for axis in draft.path):
        return []
    return [partial(hips.follow_path, draft), feet.bend_toes]


def _at_rest(draft: Draft, rig: Rig) -> list[Pass]:
    """Most gestures leave hips and legs at rest, and then no other part can reach the floor."""
    if rig is not STANDARD_RIG or draft.given:
        return []
    pose = draft.pose
    if pose.animated[hips.LOWER_BODY].any() or pose.supports:
        return []
    lower = pose.rotations.take(hips.LOWER_BODY, axis=1)
    for index, rest in enumerate(_RESTS):
        if np.abs(lower - rest[hips.LOWER_BODY]).max() < 1e-9:
            steps = _once_standing(draft, feet.Footing.of(draft)) if draft.steps else []
            return [partial(hips.take_stance, _stance(index)), *steps]
    return []


@cache
def _stance(index: int) -> Clip:
    """Return how one of `_RESTS` stands on the floor."""
    poses = Poses(np.array([_RESTS[index]] * 2), np.zeros((2, 3)))
    rest = Clip.of("", poses, animated=np.zeros(len(BONES), dtype=bool))
    return _run(_from_the_feet(Draft(rest)), rest, STANDARD_RIG)


def _run(passes: Iterable[Pass], clip: Clip, rig: Rig) -> Clip:
    clip = clip if clip.rig is rig else replace(clip, rig=rig)
    for step in passes:
        clip = step(clip)
    return clip
