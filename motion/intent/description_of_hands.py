"""Where each hand goes, what it touches, and what shape it makes."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Floats, Mask, length, runs
from ..body.bones import SIDES
from ..body.flesh import PLACES
from .measures import DIRECTIONS, Measures
from .patterns import laps, meetings, strokes, turning_points

Span: TypeAlias = tuple[int, int, str]
"""The first frame, the last frame, and what happens."""

_TOUCH, _HANDS_MEET = 0.06, 0.1
_DWELL_SECONDS, _LONGEST_STROKE = 0.25, 1.2
_SWINGS = ("sideways", "up and down", "forward and back")


class Spell(NamedTuple):
    first: int
    last: int
    strokes: int
    width: float


def times_in_words(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def to_and_fro(path: Floats, axis: int, least: float, fps: float) -> Iterator[Spell]:
    """Yield each run of three or more brisk strokes that a path (frames, n) makes along an axis."""
    values = path[:, axis]
    turns = np.array(turning_points(values, least), dtype=int)
    for start, stop in runs(np.diff(turns) < _LONGEST_STROKE * fps):
        frames = slice(turns[start], turns[stop] + 1)
        own = frames.start + np.array(strokes(path[frames], values[frames], least), dtype=int)
        if len(own) > 3:
            ends, width = path[own], float(np.median(np.abs(np.diff(values[own]))))
            stride = np.median(length(np.diff(ends, axis=0)))
            comes_back = np.median(length(ends[2:] - ends[:-2])) < 0.6 * stride
            if comes_back and width > 0.5 * stride:
                yield Spell(int(own[0]), int(own[-1]), len(own) - 1, width)


def describe_hands(body: Measures) -> Iterator[Span]:
    gap = length(body.between("left_hand", "right_hand"))
    claps = meetings(gap, _HANDS_MEET)
    clapping = np.zeros(len(gap), dtype=bool)
    if len(claps) > 1:
        clapping[claps[0] : claps[-1] + 1] = True
        where = Counter(_whereabouts(body, "right", touches=False)[claps]).most_common(1)[0][0]
        yield claps[0], claps[-1], f"the hands meet {times_in_words(len(claps))}, {where}"
    for side in SIDES:
        yield from _hand(body, side, ~clapping, gap)


def _hand(body: Measures, side: str, untold: Mask, gap: Floats) -> Iterator[Span]:
    name, fps = f"{side}_hand", body.clip.fps
    where, path, untold = _whereabouts(body, side), body.swing(name), untold.copy()

    rise = body.between("left_hand", "right_hand")[:, 1]
    spells = [(spell, axis) for axis in range(3) for spell in to_and_fro(path, axis, 0.04, fps)]
    for (first, last, made, width), axis in sorted(
        spells, key=lambda s: -s[0].strokes * s[0].width
    ):
        idle = width < 0.1 and not (where[first : last + 1] != "").any()
        if idle or untold[first : last + 1].mean() < 0.6:
            continue
        untold[first : last + 1] = False
        usually = Counter(where[first : last + 1]).most_common(1)[0][0] or "hanging"
        circles = laps(path[max(first - 3, 0) : last + 4], width / 2)[-1]
        does = f"swings {_SWINGS[axis]} {times_in_words((made + 1) // 2)}"
        if circles > 0.3 * made:
            does = f"circles {times_in_words(round(circles))}"
        text = f"the {side} hand is {usually} and {does}, {100 * width:.0f} cm wide"
        if axis == 0 and np.ptp(gap[first : last + 1]) > 1.6 * width and abs(rise[first]) < 0.2:
            text += f", coming within {100 * gap[first : last + 1].min():.0f} cm of the other"
        yield first, last, text + _shape(body, side, (first + last) // 2)

    turns = turning_points(path[:, 1], 0.06)
    for top, bottom in pairwise(turns):
        drop = path[top, 1] - path[bottom, 1]
        if where[bottom] and untold[top:bottom].all() and drop > 0 and bottom - top < 0.4 * fps:
            yield top, bottom, f"the {side} hand strikes down by {100 * drop:.0f} cm"

    # A hand passes through many places. Tell those where it dwells, and the farthest it gets.
    away = length(path - path[0])
    farthest = {start + int(away[start:stop].argmax()) for start, stop in runs(where != "")}
    start = 0
    for place, group in groupby(np.where(untold, where, "")):
        stop = start + len(list(group))
        dwells = (
            stop - start >= _DWELL_SECONDS * fps
            and length(np.diff(path[start:stop], axis=0)).min() * fps < 0.25
        )
        if place and (dwells or any(start <= frame < stop for frame in farthest)):
            yield (
                start,
                stop - 1,
                f"the {side} hand is {place}{_shape(body, side, (start + stop) // 2)}",
            )
        start = stop
    if not (where != "").any():
        for start, stop in runs(body.angle(f"{side}_fingers.curl") > 0.6):
            yield start, stop - 1, f"the {side} hand closes into a fist"


def _whereabouts(body: Measures, side: str, *, touches: bool = True) -> np.ndarray:
    """Return a phrase for where a hand is in each frame, and "" while it hangs."""
    hand = f"{side}_hand"
    left, up, forward = body.between(hand, f"{side}_shoulder").T
    out = left if side == "left" else -left
    # A hand that hangs from a bent trunk is behind its shoulder, but not behind the body.
    behind = np.maximum(forward, body.between(hand, "hips")[:, 2]) < -0.12
    over_head = body.between(hand, "top_of_head")[:, 1] > 0
    height = np.select(
        [body.point(hand)[:, 1] < 0.3, over_head, up > 0.06, up > -0.11, up > -0.25, up > -0.5],
        [
            "near the floor",
            "above the head",
            "above the shoulder",
            "at shoulder height",
            "at chest height",
            "at waist height",
        ],
        "low",
    )
    way = np.select(
        [out > 0.33, out < -0.22, forward > 0.42, forward > 0.14, behind],
        [
            ", out to the side",
            ", across the body",
            ", reaching forward",
            ", in front",
            ", behind the body",
        ],
        "",
    )
    phrases = np.char.add(height, way).astype(object)
    if touches:
        places = [
            p
            for p in PLACES
            if not p.startswith(side)
            or p.split("_", 1)[1] not in ("hand", "wrist", "elbow", "upper_arm")
        ]
        palm, tip = body.point(hand), body.point(f"{side}_index")
        points = np.stack([body.surface(place) for place in places], axis=1)
        gaps = np.minimum(length(points - palm[:, None]), length(points - tip[:, None]) + 0.02)
        named = np.array([f"on the {place.replace('_', ' ')}" for place in places], dtype=object)
        by_face = (
            (gaps.min(axis=1) < 2.5 * _TOUCH)
            & (up > 0)
            & (body.distance(hand, "head") < 2.5 * _TOUCH)
        )
        phrases = np.where(
            by_face, "near" + np.array([n[2:] for n in named], object)[gaps.argmin(axis=1)], phrases
        )
        phrases = np.where(gaps.min(axis=1) < _TOUCH, named[gaps.argmin(axis=1)], phrases)
    return np.where(phrases == "low", "", phrases)


def _shape(body: Measures, side: str, frame: int) -> str:
    thumb, index, fingers = (
        body.angle(f"{side}_{d}.curl")[frame] for d in ("thumb", "index", "fingers")
    )
    if fingers > 0.6 and index < -0.3:
        return f", its index finger pointing {_nearest_way(body, f'{side}_index', frame)}"
    if fingers > 0.6 and thumb < -0.3:
        return f", its thumb pointing {_nearest_way(body, f'{side}_thumb', frame)}"
    return ", in a fist" if fingers > 0.6 else f", palm {_nearest_way(body, f'{side}_palm', frame)}"


def _nearest_way(body: Measures, line: str, frame: int) -> str:
    way = body.as_hips_face(body.line(line))[frame]
    amounts = {name: float(vector @ way) for name, vector in DIRECTIONS.items()}
    words = sorted((name for name in amounts if amounts[name] > 0.33), key=lambda n: -amounts[n])
    words = words or [max(amounts, key=lambda name: amounts[name])]
    if line.endswith("palm"):
        return {line.partition("_")[0]: "out"}.get(
            words[0], "in" if words[0] in SIDES else words[0]
        )
    return " and ".join(words)
