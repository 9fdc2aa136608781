"""Where each foot is at every frame, on its way from one step's place to the next."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, LEFT, UP, Floats, Indices, Vectors
from ..body.bones import FEET, OTHER_SIDE, SIDES
from ..clip import Clip
from ..clip.draft import Step
from ..curves import rise, smoothstep

_SWING, _SLOWEST_SWING, _OF_THE_BEAT, _OF_THE_CYCLE = (0.3, 0.08), 0.75, 0.78, 0.68
"""A swing takes these seconds and so many a metre, or a share of the time since the other foot
landed, but only so much of the time since it did itself."""
_OF_A_BOUNCE = 0.42
"""The share of a quick jump's time that is flight."""
_LIFT, _LIFT_A_METRE = 0.05, 0.055
HELD_UP = 0.1
"""A foot that the tracks lift by fewer metres is only out of step with the other leg."""
_APART, _PASSING = 0.13, (0.15, 0.12)
"""The metres at which feet pass each other; the shortest step that does, and how near it comes."""


class Footfalls(NamedTuple):
    """Each field but `newest` is (frames, feet, ...)."""

    places: Vectors
    """Where the feet are over the floor, and how high the ground is there."""
    headings: Floats
    swings: Floats
    """How far through a swing: 0 when planted, and otherwise up to 1."""
    lifts: Floats
    newest: Floats
    """(frames,): 1 if the left foot landed last, and -1 if the right did."""


class _Swings(NamedTuple):
    """A foot's ways from one place to the next. Each field has an entry for each of them."""

    landing: Floats
    """The second at which it ends."""
    seconds: Floats
    lift: Floats
    heading: Floats
    turn: Floats
    start: Vectors
    way: Vectors

    @classmethod
    def of(cls, rows: Floats) -> "_Swings":
        """Name the columns of (..., 11)."""
        landing, seconds, lift, heading, turn = (rows[..., column] for column in range(5))
        return cls(landing, seconds, lift, heading, turn, rows[..., 5:8], rows[..., 8:])


def footfalls(steps: Sequence[Step], clip: Clip, written: Floats) -> Footfalls:
    """Return the feet's ways along some steps. `written` is the body's heading at each frame."""
    steps, stride = _with_hops(steps, clip), clip.rig.stride
    rows, feet = (
        _rows(steps, clip, written),
        np.array([SIDES.index(s.foot) for s in steps] + [0, 1]),
    )
    # At each frame a foot is in, or is waiting for, the first of its swings that has not landed.
    current, every = np.empty((clip.frames, 2), dtype=np.intp), _Swings.of(rows)
    for foot in range(2):
        own = (feet == foot).nonzero()[0]
        current[:, foot] = own[every.landing[own].searchsorted(clip.times, side="right")]
    swing = _Swings.of(rows.take(current, axis=0))
    done = ((clip.times[:, None] - swing.landing) / swing.seconds + 1).clip(0.0, 1.0)
    eased = smoothstep(done)
    places = swing.start + swing.way * eased[..., None]
    if (climb := swing.way[..., 1]).any():
        # A foot goes up a stair before it goes forward, and forward before it goes down.
        places[..., 1] = swing.start[..., 1] + climb * rise(done - 0.4 * (climb <= 0), (0.0, 0.6))
    for index in (np.hypot(*every.way.T[::2]) >= _PASSING[0] * stride).nonzero()[0]:
        foot, other = int(feet[index]), 1 - int(feet[index])
        if len(frames := ((current[:, foot] == index) & (done[:, foot] > 0)).nonzero()[0]):
            at = slice(frames[0], frames[-1] + 1)
            # A foot that lands later goes round this one, and not this one round it.
            later = current[at, other, None] > index
            gaps = places[at, foot] - np.where(later, swing.start[at, other], places[at, other])
            places[at, foot] += stride * _swerve(
                gaps / stride, foot, every.way[index], done[at, foot]
            )

    lifts = swing.lift * np.sin(np.pi * done**0.85).clip(0) ** 1.6
    headings = swing.heading + swing.turn * eased
    return Footfalls(places, headings, done * (done < 1), lifts, _newest(feet, current, eased))


def _newest(feet: Indices, current: Indices, eased: Floats) -> Floats:
    """Go from the foot that landed last toward each that swings, in the order that they land."""
    landed = np.concatenate([[0.0], 1 - 2 * feet])[np.minimum(*current.T)]
    left, right = eased.T
    both = np.where(current[:, 0] < current[:, 1], left, -left) * right
    return landed * (1 - left) * (1 - right) + left - right - both


def _rows(steps: Sequence[Step], clip: Clip, written: Floats) -> Floats:
    """Return the `_Swings` of each step, and then of each foot as it stays where it last landed."""
    stride, rows = clip.rig.stride, []
    places = rot.rotate(rot.about(UP, written[0]), clip.rig.positions[FEET] * LEFT).tolist()
    headings, landed, turn = [written[0]] * 2, [0.0, 0.0], None
    for step in steps:
        foot = SIDES.index(step.foot)
        # A foot that gives no turn faces as the last one did, unless that only took its stance.
        own = turn if step.turn is None else math.radians(step.turn)
        turn = own if step.time > 0 else turn
        facing = written[clip.frame_at(step.time)] if own is None else own
        place = [metres * stride for metres in step.point]
        way = [there - here for there, here in zip(place, places[foot], strict=True)]
        metres = math.hypot(*way) / stride
        beat = step.time - max(landed)
        seconds = max(_SWING[0] + _SWING[1] * metres, min(_OF_THE_BEAT * beat, _SLOWEST_SWING))
        if any(other.foot != step.foot and abs(other.time - step.time) < 0.1 for other in steps):
            seconds = _SWING[0] + 2 * _SWING[1] * metres
            since = step.time - landed[foot] if landed[foot] else np.inf
            seconds = min(seconds, _OF_A_BOUNCE * since)
        seconds = min(seconds, (step.time - landed[foot]) * (_OF_THE_CYCLE if landed[foot] else 1))
        lift, had = stride * (_LIFT + _LIFT_A_METRE * metres), headings[foot]
        rows.append((step.time, max(seconds, 1e-9), lift, had, facing - had, *places[foot], *way))
        places[foot], headings[foot], landed[foot] = place, facing, step.time
    rows += [(np.inf, 1, 0, headings[foot], 0, *places[foot], 0, 0, 0) for foot in range(2)]
    return np.array(rows, float)


def _swerve(gaps: Vectors, foot: int, way: Vectors, done: Floats) -> Vectors | float:
    """Return what takes a swinging foot past the other, as on a tightrope, given its gaps to it."""
    ahead = way * FLAT / math.hypot(way[0], way[2])
    aside, along = np.array([ahead[2], 0.0, -ahead[0]]), np.abs(gaps.dot(ahead))
    passing = int(np.where(done < 1, along, np.inf).argmin())
    beside = float(gaps[passing].dot(aside))
    if along[passing] > _PASSING[1] or abs(beside) > _APART or done[passing] == 1:
        return 0.0
    own_side = np.sign(aside[0]) * (1 - 2 * foot) or 1.0
    side = np.sign(beside) if abs(beside) > _APART / 3 else own_side
    swerve = rise(done, (0.0, done[passing])) * rise(done, (1.0, done[passing]))
    return np.outer((side * _APART - beside) * swerve, aside)


def _with_hops(steps: Sequence[Step], clip: Clip) -> list[Step]:
    """Return steps in which a foot that the tracks hold up goes along when the other one hops."""
    heights, hops = clip.underside.foot_heights / clip.rig.scale, []
    if heights.max() <= HELD_UP:
        return sorted(steps, key=lambda step: step.time)
    places = dict(zip(SIDES, clip.rig.positions[FEET] * LEFT / clip.rig.stride, strict=True))
    for step in steps:
        other, way = OTHER_SIDE[step.foot], step.point - places[step.foot]
        swing = clip.frames_between(step.time - _SWING[0], step.time)
        free = all(s.foot != other or abs(s.time - step.time) > _SWING[0] for s in steps)
        if free and step.time > 0 and heights[swing, SIDES.index(other)].min() > HELD_UP:
            places[other] = places[other] + way
            hops.append(Step(other, tuple(places[other].tolist()), step.time, step.turn))
        places[step.foot] = np.array(step.point, float)
    return sorted([*steps, *hops], key=lambda step: step.time)
