"""Where each hand goes, what it touches, and what shape it makes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..arrays import Mask, dot, length, runs
from ..body.bones import SIDES
from .description_of_circles import going_round
from .description_of_supports import Supports
from .description_of_swings import LEAST_STROKE, USUAL_SWING, swings_of
from .hand_shapes import PLAIN_SHAPES, shapes_in_words
from .measures import Measures
from .patterns import meetings, turning_points
from .remark import COMMON, MARKED, RARE, Remark, steadied, stretches, times_in_words, usual
from .whereabouts import (
    BEFORE_THE_CHEST,
    BEHIND_THE_BACK,
    arms_folded,
    how_near,
    knees_hugged,
    nearest_way,
    whereabouts,
)

_HANDS_MEET = 0.1
_DWELL_SECONDS = 0.25
_STRIKE = 2.4
"""Metres a second."""
_USUAL_REACH = 0.6
_BESIDE = 0.15
_HOLDS = ["the arms hug the knees", "the arms are folded in front of the body"]


def describe_hands(
    body: Measures, circles: dict[str, Remark], supports: Supports
) -> Iterator[Remark]:
    clip = body.clip
    free = {
        side: ~(supports.hands[side] | going_round(circles, f"{side}_hand", clip.frames))
        for side in SIDES
    }
    for prop in clip.props:
        for side in SIDES if prop.both else [prop.side]:
            free[side][clip.frames_between(prop.taken, prop.released)] = False
    together = list(_together(body, free["left"] & free["right"]))
    yield from together
    for side in SIDES:
        for remark in together:
            free[side][remark.frames] = False
        where = steadied(whereabouts(body, side), _DWELL_SECONDS * clip.fps)
        yield from _hand(body, side, where, free[side])


def _together(body: Measures, free: Mask) -> Iterator[Remark]:
    folded = arms_folded(body)
    holds = np.select([knees_hugged(body), folded], _HOLDS, "")
    for first, last, text in stretches(np.where(free, holds, ""), _DWELL_SECONDS * body.clip.fps):
        yield Remark(first, last, text, RARE, 1.3)
    claps = meetings(body.distance("left_hand", "right_hand"), _HANDS_MEET)
    # Hands that only cross on their way, as to a hug and back, do not clap.
    if len(claps) > 1 and (free & ~folded)[during := slice(claps[0], claps[-1] + 1)].all():
        across = body.between("left_hand", "right_hand")[during, 0]
        if across.min() > -_HANDS_MEET:
            yield _claps(body, claps)


def _claps(body: Measures, claps: list[int]) -> Remark:
    during = slice(claps[0], claps[-1] + 1)
    apart = body.point("left_hand") - body.point("right_hand")
    parting = max(np.ptp(dot(apart, body.line(f"{side}_palm"))[during]) for side in SIDES)
    moved = {side: length(np.ptp(body.swing(f"{side}_hand")[during], axis=0)) for side in SIDES}
    still, mover = sorted(SIDES, key=lambda side: moved[side])
    where = usual(whereabouts(body, "right", touches=False)[claps])
    if parting < LEAST_STROKE:
        text = f"the hands rub together, {where}"
    elif moved[still] < moved[mover] / 4:
        # A last beat that shows a new shape is told as that shape.
        shape = shapes_in_words(body.fingers(mover))[claps]
        if len(claps) > 2 and shape[-1] not in (*PLAIN_SHAPES, *shape[:-1]):
            claps = claps[:-1]
        times = times_in_words(len(claps))
        text = f"the {mover} hand meets the {still} {times}, {usual(shape) or where}"
    else:
        text = f"the hands meet {times_in_words(len(claps))}, {where}"
    return Remark(claps[0], claps[-1], text.removesuffix(", "), RARE, repeats=len(claps))


def _hand(body: Measures, side: str, where: np.ndarray, untold: Mask) -> Iterator[Remark]:
    name, fps, hand = f"{side}_hand", body.clip.fps, f"the {side} hand"
    shape = shapes_in_words(body.fingers(side))
    apart, walks = body.between("left_hand", "right_hand"), len(body.steps()) > 3
    for swing, does, width in swings_of(body, name, untold):
        during = swing.frames
        place = usual(where[during])
        if place.startswith("on ") and width > 2 * USUAL_SWING:
            continue  # The place itself moves, and the hand only rides on it.
        untold[during] = False
        if (walks and "forward" in does) or (not place and width < 0.1):
            continue
        for start, stop in runs(where == place):
            untold[start:stop] &= stop <= swing.first or start > swing.last
        text = f"{hand} is {place or 'hanging'} and swings {does}, {100 * width:.0f} cm wide"
        heights = body.swing(name)[during, 1]
        low, high = (
            where[during][f].partition(",")[0] for f in (heights.argmin(), heights.argmax())
        )
        if ranges := bool(high) and low != high and np.ptp(heights) > 2 * USUAL_SWING:
            place = f"from {low.removeprefix('at ') or 'hanging'} to {high.removeprefix('at ')}"
            text = f"{hand} swings {does}, {place}"
        gaps = length(apart[during])
        if "sideways" in does and np.ptp(gaps) > 1.6 * width and abs(apart[swing.first, 1]) < 0.2:
            text += f", coming within {100 * gaps.min():.0f} cm of the other"
        held = "" if ranges else _held(body, side, usual(shape[during]), during)
        gist = f"{hand} swings {does}, {place or 'hanging'}{held}"
        rarity = 1.5 * MARKED if place and swing.repeats > 1 else COMMON
        yield swing._replace(text=text + held, rarity=rarity, gist=gist)

    falls = body.point("neck")[:, 1] < 0.5
    yield from _strikes(body, side, untold & (where != "") & ~falls)
    yield from _places(body, side, where, untold, shape)
    for first, last, held in stretches(np.where(untold & (where == ""), shape, ""), fps / 2):
        if held not in PLAIN_SHAPES:
            text = f"{hand} hangs{_held(body, side, held, slice(first, last + 1))}"
            yield Remark(first, last, text, size=0.7)


def _strikes(body: Measures, side: str, raised: Mask) -> Iterator[Remark]:
    """Yield each fast stroke of a hand that is already up."""
    path, speed = body.swing(f"{side}_hand"), body.swing_speed(f"{side}_hand")
    lulls = [frame for frame in turning_points(speed, _STRIKE / 2) if speed[frame] < _STRIKE]
    for first, last in pairwise(lulls):
        stroke, fastest = path[last] - path[first], speed[first : last + 1].max()
        # A hand that is only dropped, or drawn back, is as fast as many that strike.
        needed = _STRIKE if raised[first : last + 1].all() else 2 * _STRIKE
        outward = length(stroke) > USUAL_SWING and stroke[2] > -length(stroke) / 2
        returns = not raised[last:].any() and length(path[last] - path[-1]) < USUAL_SWING / 2
        if raised[first] and fastest > needed and outward and not returns:
            text = f"the {side} hand strikes {nearest_way(stroke)} by {100 * length(stroke):.0f} cm"
            yield Remark(first, last, text, RARE, fastest / _STRIKE / 1.5)


def _places(
    body: Measures, side: str, where: np.ndarray, untold: Mask, shape: np.ndarray
) -> Iterator[Remark]:
    """A hand passes through many places. Tell those where it dwells, and the farthest it gets."""
    path, fps = body.swing(f"{side}_hand"), body.clip.fps
    speed = body.swing_speed(f"{side}_hand")
    away = length(path - path[0])
    farthest = [start + int(away[start:stop].argmax()) for start, stop in runs(where != "")]
    hanging = body.swing(f"{side}_hip") - (0, 0.15, 0)
    stays, dwelling = np.where(untold, where, ""), np.zeros_like(untold)
    for first, last, _ in stretches(stays, _DWELL_SECONDS * fps):
        dwelling[first : last + 1] = speed[first : last + 1].min() < 0.25
    # The farthest is no news if it is just beside a place that is told.
    told = body.point(f"{side}_hand")[dwelling | ~untold]
    beside = length(told - body.point(f"{side}_hand")[farthest, None]) < _BESIDE
    farthest = [frame for frame, near in zip(farthest, beside, strict=True) if not near.any()]
    for first, last, place in stretches(stays):
        during, dwells = slice(first, last + 1), dwelling[first]
        reached = place != BEFORE_THE_CHEST and any(first <= frame <= last for frame in farthest)
        if not (dwells or reached):
            continue
        made = stretches(steadied(shape[during], _DWELL_SECONDS * fps), 0.2 * fps)
        held = [(first + a, first + b, s) for a, b, s in made]
        signs = [sign for sign in held if sign[2] not in PLAIN_SHAPES]
        gist = f"the {side} hand is {'held ' if dwells else ''}{place}"
        touches = place.startswith(("on ", "near the")) and "floor" not in place
        rarity = RARE if place == BEHIND_THE_BACK else 1.5 * MARKED if touches else MARKED
        reach = length(path - hanging)[during].max() / _USUAL_REACH
        size = max(min(reach, 1.5), 0.9 if rarity > MARKED or signs else 0)
        if len(signs) > 1:
            gist = f"the {side} hand makes {len(signs)} shapes in turn, {place}"
            yield Remark(first, last, f"the {side} hand is {place}", RARE, size, len(signs), gist)
            for start, end, sign in signs:
                text = _held(body, side, sign, slice(start, end + 1), palm=False)
                yield Remark(start, end, f"the {side} hand is{text[1:]}")
            continue
        sign = signs[0][2] if signs else usual(shape[during])
        how = _held(body, side, sign, during)
        gist += "" if rarity > MARKED and not signs else how
        text = f"the {side} hand is {place}{how_near(body, side, place, during)}{how}"
        yield Remark(first, last, text, rarity * (1.3 if signs else 1), size, gist=gist)


def _held(body: Measures, side: str, shape: str, frames: slice, *, palm: bool = True) -> str:
    """Return a hand's shape with the way that it points or faces, to follow other words."""

    def way(line: str) -> str:
        return nearest_way(body.as_hips_face(body.line(f"{side}_{line}"))[frames].mean(axis=0))

    if shape.endswith("pointing"):
        return f", {shape} {way('thumb' if 'thumb' in shape else 'index')}"
    if shape not in PLAIN_SHAPES or not palm:
        return f", {shape}"
    faces = way("palm").partition(" ")[0]
    faces = "out" if faces == side else "in" if faces in SIDES else faces
    return f", {shape}, palm {faces}" if shape else f", palm {faces}"
