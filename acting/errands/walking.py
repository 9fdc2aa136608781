"""From a way over the floor to footfalls, and from those to a walk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...motion import parse
from ...motion.arrays import Floats, Vectors, accumulate, distances_along, interpolated, length
from ...motion.body.bones import FEET, SIDES, THIGHS
from ...motion.body.rig import STANDARD_RIG, Rig
from ...motion.clip import FPS, frame_at
from ...motion.curves import rise, smooth, smooth_path
from ..footing import Footing, wrapped
from ..placed import Placed, with_arms_clear
from .ground import metres_of

_STEP, _FIRST_STEP, _SHUFFLE, _BACK, _ASIDE = 0.63, 0.75, 0.42, 0.3, 0.19
"""Metres for legs of standard length, but for the second, which is a share of the first."""
_TOES_OUT, _TOES_IN, _NO_STRIDE = 72.0, 24.0, 100.0
"""The most degrees between the feet, and those at which a step would have no length left."""
_NARROWEST = 0.72
"""The share of their usual width within which the feet do not land."""
_IN_LINE, _STRAIGHT = 0.55, (3.0, 14.0)
"""The share of that width in a straight stride, and the degrees over which one is no longer."""
_SETS_OFF, _QUICK_BEAT, _BEAT, _SETTLES = 0.62, 0.44, 0.51, 0.3
_SHOE = 0.05
_COMMITTED = 0.55
"""A foot that lands within these seconds is already on its way."""
_NEAR, _NOT_WORTH_TURNING = 0.55, (1.1, 150.0)
"""It shuffles so many metres; or the second, if to walk them would take so much more turning."""
_SPACING, _ROUNDING, _TURN_SPACING = 0.02, 0.32, 3.0
_HEAD_LEADS, _KEY_SECONDS = 0.55, 0.2


@dataclass(frozen=True)
class Footfall:
    """A foot lands where it would be if the body stood at a footing."""

    foot: int
    at: Footing
    time: float
    width: float = 1.0
    """Its share of the usual way out to the side."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Walk(Placed):
    origin: Footing
    falls: tuple[Footfall, ...]

    def committed(self, seconds: float) -> tuple[Footfall, ...]:
        """Return the footfalls that it is too late to change, some seconds in."""
        return tuple(fall for fall in self.falls if fall.time <= seconds + _COMMITTED)


def footfalls(
    way: Vectors,
    facings: tuple[float, float],
    rig: Rig,
    tempo: float,
    after: Sequence[Footfall] = (),
) -> list[Footfall]:
    """Return the steps along a way, from the first facing to the second, `after` some others."""
    course, step = _course(way, *facings, rig)
    firsts = [1 - after[-1].foot] if after else [1, 0]
    ways = [
        _paces(course, foot, step * share * _legs(rig), rig, under_way=bool(after))
        for share in (0.8, 0.87, 0.94, 1.0)
        for foot in firsts
    ]
    # Of the fewest steps, the shortest are the most even.
    falls, paces = list(after), min(ways, key=len)
    rows = course[[0, *(row for _, row in paces), -1]]
    for index, (foot, _) in enumerate(paces):
        moves = np.diff(rows[index : index + 3], axis=0)
        metres = length(moves[:, :2]) / _legs(rig)
        beat = np.interp(metres[0], (0.2, 0.5), (_QUICK_BEAT, _BEAT)) * np.sqrt(rig.stride / tempo)
        time = falls[-1].time + float(beat) if falls else _SETS_OFF
        striding = rise(metres.min(), (0.25, 0.42)) * (
            1 - rise(np.abs(moves[:, 2]).max(), _STRAIGHT)
        )
        narrowest = min(max(_IN_LINE, _SHOE * rig.scale / rig.positions[FEET[0], 0]), 1.0)
        width = float(1 - (1 - narrowest) * striding * (step == _STEP))
        falls.append(Footfall(foot, Footing(*rows[index + 1].tolist()), round(time, 3), width))
    return falls


def stopping(falls: Sequence[Footfall], rig: Rig) -> list[Footfall]:
    """Return some footfalls, and the one that brings the feet together."""
    last = falls[-1]
    if len(falls) > 1 and falls[-2].at == last.at:
        return list(falls)
    return [*falls, Footfall(1 - last.foot, _beside(last, rig), last.time + _BEAT)]


def walk(origin: Footing, falls: Sequence[Footfall], rig: Rig, polish: bool) -> Walk:
    """Return the walk that takes some footfalls, from standing to standing."""
    duration = frame_at(falls[-1].time + _SETTLES) / FPS
    steps = [
        {
            "foot": SIDES[fall.foot],
            "point": (origin.seen(_foot(fall, rig)) / rig.stride).round(4).tolist(),
            "time": fall.time,
            "turn": round(fall.at.facing - origin.facing, 2),
        }
        for fall in falls
    ]
    tracks = _bearing(origin, falls, duration, rig)
    document = parse({"duration": duration, "tracks": tracks, "steps": steps}, "anatomical")
    solved = origin.put(with_arms_clear(document.clip(rig, polish=polish)))
    goes = max(length(fall.at.place - origin.place) for fall in falls) > 0.05
    return Walk(
        "walk" if goes else "turn",
        document,
        solved=solved,
        ends=falls[-1].at,
        stroke=frame_at(falls[-1].time),
        origin=origin,
        falls=tuple(falls),
    )


def _legs(rig: Rig) -> float:
    """Return the legs' length, where the standard rig's is 1. High ankles add nothing to a step."""
    own, standard = ((r.positions[THIGHS] - r.positions[FEET])[0, 1] for r in (rig, STANDARD_RIG))
    return float(own / standard)


def _beside(fall: Footfall, rig: Rig) -> Footing:
    """Return the footing of a body that stands with a foot where it has landed."""
    return Footing.at(
        _foot(fall, rig) - _foot(replace(fall, width=1.0), rig) + fall.at.place, fall.at.facing
    )


def _foot(fall: Footfall, rig: Rig) -> Vectors:
    return fall.at.in_scene(rig.positions[FEET[fall.foot]] * (fall.width, 0, 0))


def _course(way: Vectors, start: float, end: float, rig: Rig) -> tuple[Floats, float]:
    """Return close-set footings as rows, with the turns at each end, and the longest step."""
    metres, direct = metres_of(way), wrapped(end - start)
    along = distances_along(way)
    count = max(int(metres / _SPACING), int(abs(direct) / _TURN_SPACING), 1) + 1
    points = interpolated(np.linspace(0, metres, count), along, way[:, ::2])
    shuffle = np.column_stack([points, np.linspace(start, start + direct, count)])
    if metres < _NEAR * rig.stride:
        return shuffle, _SHUFFLE
    blur = min(_ROUNDING, metres / 4) * (count - 1) / metres
    points = smooth_path(points, blur)
    onward = np.gradient(points, axis=0)
    headings = np.degrees(np.unwrap(np.arctan2(onward[:, 0], onward[:, 1])))
    headings += start + wrapped(headings[0] - start) - headings[0]
    last = headings[-1] + wrapped(end - headings[-1])
    detour = abs(headings[0] - start) + abs(last - headings[-1]) - abs(direct)
    if metres < _NOT_WORTH_TURNING[0] * rig.stride and detour > _NOT_WORTH_TURNING[1]:
        return shuffle, _SHUFFLE
    rows = np.vstack(
        [(*points[0], start), np.column_stack([points, headings]), (*points[-1], last)]
    )
    # Where it turns on the spot, or nearly, it is the turn that needs the rows.
    steps = np.diff(rows, axis=0)
    along = accumulate(np.hypot(length(steps[:, :2]) / _SPACING, steps[:, 2] / _TURN_SPACING))
    even = np.linspace(0, along[-1], int(along[-1]) + 2)
    return interpolated(even, along, rows), _STEP


def _paces(
    course: Floats, foot: int, step: float, rig: Rig, *, under_way: bool
) -> list[tuple[int, int]]:
    """Return each step's foot and row, where each goes as far as the other foot allows."""
    half, last = rig.positions[FEET[0], 0], len(course) - 1
    turns = np.radians(course[:, 2])
    lefts = np.column_stack([np.cos(turns), -np.sin(turns)])
    rows, paces = [0, 0], list[tuple[int, int]]()
    rows[foot] -= under_way
    while min(rows) < last:
        side, stands = 1 - 2 * foot, max(rows[1 - foot], 0)
        ahead = slice(stands + 1, stands + 200)
        way = course[ahead, :2] - course[stands, :2] + side * half * (lefts[ahead] + lefts[stands])
        between = (turns[ahead] + turns[stands]) / 2
        apart = side * (way[:, 0] * np.cos(between) - way[:, 1] * np.sin(between))
        forward = way[:, 0] * np.sin(between) + way[:, 1] * np.cos(between)
        opening = side * (course[ahead, 2] - course[stands, 2])
        longest = step * (1.0 if paces or under_way else _FIRST_STEP)
        reach = np.where(forward < 0, _BACK * _legs(rig), longest)
        was = max(rows[foot], 0)
        left = course[was, :2] - course[stands, :2] + side * half * (lefts[was] + lefts[stands])
        passing = side * _passing(left, way, turns[stands])
        possible = (
            (np.hypot(forward / reach, opening / _NO_STRIDE) <= 1)
            & (passing >= 2 * half * _NARROWEST)
            & (opening >= -_TOES_IN)
            & (opening <= _TOES_OUT)
            & (apart >= 2 * half * _NARROWEST)
            & (apart <= 2 * half + _ASIDE * _legs(rig))
        )
        row = stands + int(np.argmin(np.append(possible, False)))
        # Where a foot has no good step, as at a hairpin, it must still take one.
        paces.append((foot, row := max(row, rows[foot] + 1)))
        rows[foot], foot = row, 1 - foot
    return paces


def _passing(start: Floats, ends: Floats, turn: float) -> Floats:
    """Return how far left of a foot another passes, going straight from a point to each of some."""
    left, ahead = np.array([np.cos(turn), -np.sin(turn)]), np.array([np.sin(turn), np.cos(turn)])
    beyond = (ends @ ahead).clip(0)
    return ends @ left + (start - ends) @ left * beyond / (beyond + max(-start @ ahead, 1e-9))


def _bearing(
    origin: Footing, falls: Sequence[Footfall], duration: float, rig: Rig
) -> list[dict[str, Any]]:
    """Return the tracks of a head and chest that lead each turn, and lean into the pace."""
    times = np.append(np.arange(0.0, duration - _KEY_SECONDS / 2, _KEY_SECONDS), duration)
    landings = [0.0, *(fall.time for fall in falls)]
    footings = [origin, *(fall.at for fall in falls)]
    facings = np.array([footing.facing for footing in footings])
    # The hips are half-way between the feet.
    hips = np.append(facings[0], (facings[1:] + facings[:-1]) / 2)
    lead = np.interp(times + _HEAD_LEADS, landings, facings) - np.interp(times, landings, hips)
    gone = distances_along(np.array([footing.place for footing in footings]))
    speed = np.gradient(np.interp(times, landings, gone), times) / rig.stride
    eased = np.minimum(np.minimum(times, duration - times) / (2 * _KEY_SECONDS), 1.0)
    lead, speed = 48 * np.tanh(smooth(lead, 0.7) / 70) * eased, smooth(speed, 1.0) * eased
    channels = {
        "head.turn": 0.8 * lead,
        "spine.turn": 0.3 * lead,
        "spine.bend": 3.0 * speed,
        "head.bend": 1.5 * speed,
    }
    return [
        {"channel": name, "keys": np.column_stack([times, values]).tolist()}
        for name, values in channels.items()
    ]
