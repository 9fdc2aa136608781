"""Which foot does not carry the body, although the written angles may make it the lower one."""

from dataclasses import replace

import numpy as np

from ..arrays import UP, Floats, Vectors, accumulate, length, paces
from ..body.bones import FEET, SIDES
from ..body.ik import place_feet
from ..body.support import SOLE_PARTS, Underside
from ..clip import Clip
from ..clip.easing import influence
from ..curves import envelope, smooth

_LIFTED, _DRIFT = 0.035, 0.04
"""The metres above the other at which a foot is lifted, and by which one that is not may move."""
_BUSIER, _BLUR_SECONDS = 4.0, 0.15
"""A foot that moves this many times as much as the other, seen from the hips, is the free one."""
_IDLE, _IN_PLACE = 0.03, 0.09
"""Seen so, a foot that stands moves at under these metres a second, or these metres in all."""
_CLEARLY = 0.02


def led_by_goals(clip: Clip) -> Floats:
    """Return how far a goal has one leg while the other has none: (frames, 2)."""
    if not any(goal.effector.kind == "foot" for goal in clip.goals):
        return np.zeros((clip.frames, 2))
    led = np.stack([influence(clip, f"{side}_leg") for side in SIDES], axis=1)
    return np.minimum(3 * np.maximum(led - led[:, ::-1], 0.0), 1.0)


def fidgeting(clip: Clip, travel: Vectors) -> Floats:
    """Return when a foot taps or scuffs beside one that stands: (frames, 2), within 0..1.

    It is all zeros unless the foot that stands would be carried off it by the hips' `travel`.
    """
    underside, scale, none = clip.underside, clip.rig.scale, np.zeros((clip.frames, 2))
    if underside.feet_move_as_one:
        return none
    soles = underside.soles
    heights = (underside.foot_heights - underside.bearing.min(axis=1, keepdims=True)) / scale
    down = heights < _LIFTED
    moving = smooth(length(paces(soles)).max(axis=2), _BLUR_SECONDS * clip.fps)
    stands = (
        down & (moving[:, ::-1] > _BUSIER * moving + 1e-5) & (moving * clip.fps < _IDLE * scale)
    )
    in_place = length(soles.max(axis=0) - soles.min(axis=0)).max(axis=1) < _IN_PLACE * scale
    stands |= down.all(axis=0) & in_place & ~in_place[::-1]
    if not stands.any():
        return none
    slips = underside.slips() + travel[:, None]
    drift = length(accumulate(slips * stands[1:, :, None])).max(axis=0) / scale
    free = (stands & (drift > _DRIFT))[:, ::-1]
    return smooth(free.astype(float), 0.05 * clip.fps) if free.any() else none


def sparing(underside: Underside, spared: Floats, scale: float) -> Underside:
    """Return an underside in which a foot bears no weight, as far as it is `spared` (frames, 2)."""
    heights, bearing = underside.foot_heights, underside.bearing.copy()
    raised = spared * np.maximum(heights[:, ::-1] - heights + _CLEARLY * scale, 0.0)
    bearing[:, :SOLE_PARTS] += raised.repeat(2, axis=1)
    return replace(underside, bearing=bearing)


def out_of_the_floor(clip: Clip, spared: Floats) -> Clip:
    """Lift a `spared` foot as far as it has gone below the floor."""
    if not spared.any():
        return clip
    sunk = np.maximum(-clip.underside.foot_heights, 0.0) * (spared > 0)
    return lift_feet(clip, np.transpose([envelope(own, 0.1 * clip.fps) for own in sunk.T]))


def lift_feet(clip: Clip, metres: Floats) -> Clip:
    """Raise the feet, unturned, by (frames, 2) metres."""
    if not (which := np.asarray(metres.any(axis=0))).any():
        return clip
    world = clip.body
    ankles, feet = world.positions[:, FEET] + metres[..., None] * UP, world.rotations[:, FEET]
    return clip.with_rotations(place_feet(clip.rig, clip.rotations, world, ankles, feet, which))
