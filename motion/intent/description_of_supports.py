"""What the body rests on: sitting, kneeling, lying, leaning and hanging."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, length
from ..body.bones import OTHER_SIDE, SIDES
from ..clip.resting import supported
from .contact import rests_on
from .measures import Measures
from .patterns import turning_points
from .remark import MARKED, RARE, Remark, bouts, stretches, times_in_words

_SHORTEST_SECONDS = 0.25
_STANDING_NECK, _LEAST_PRESS = 1.5, 0.1
_LEAST_BRIDGE, _LEAST_ROCKING = 0.05, 5
"""Metres, and degrees."""
_KNEES_UP, _STILL = 0.33, 0.05
_SITS, _LIES = "sits on the floor", "lies on its back"
_ON_A_THIGH = 0.45
"""Metres. Hips that are higher than this stand over a knee, and are not stretched out from it."""
_LOW = 0.25
"""Metres. A trunk whose neck and hips are both under this lies on the floor."""


class Supports(NamedTuple):
    remarks: list[Remark]
    borne: Mask
    """(frames,): when something other than the feet bears the body."""
    leaning: Mask
    """(frames,): when the feet then still bear most of it."""
    level: Mask
    """(frames,): when the trunk is then nearer to level than to upright."""
    hands: dict[str, Mask]
    """When each side's hand bears weight."""


def describe_supports(body: Measures) -> Supports:
    hands = {
        side: np.any(
            [rests_on(body, f"{side}_hand", s) for s in ("floor", "table", "wall", "bar")], 0
        )
        for side in SIDES
    }
    shortest = _SHORTEST_SECONDS * body.clip.fps
    phrases = _postures(body)
    postures = _with_sit_ups(list(stretches(phrases, shortest)))
    borne = np.zeros(body.clip.frames, dtype=bool)
    for first, last, _ in postures:
        borne[first : last + 1] = True
    remarks = [_posture(body, *posture, rises=not borne[-1]) for posture in postures]
    for side in SIDES:
        on_step = rests_on(body, f"{side}_foot", "step")
        other_down = body.point(f"{OTHER_SIDE[side]}_foot")[:, 1].max() < _LOW / 2
        for first, last, _ in stretches(on_step & other_down, 2 * shortest):
            height = 100 * np.median(body.point(f"{side}_foot")[first : last + 1, 1])
            text = f"the {side} foot rests on a step {height:.0f} cm high"
            remarks.append(Remark(first, last, text, RARE, 2, setting=True))
        remarks += _resting_arm(body, side, phrases)
    level = borne & (body.line("trunk")[:, 1] < 0.5)
    for first, last, does in postures:
        level[first : last + 1] |= does.startswith(_LIES)
    leaning = borne & np.char.startswith(phrases.astype(str), "leans")
    bearing = {side: on & borne for side, on in hands.items()}
    return Supports(remarks, borne, leaning, level, bearing)


def _with_sit_ups(postures: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Return the postures, with lying and sitting by turns as one."""
    lying = [index for index, (_, _, does) in enumerate(postures) if does == _LIES]
    between = postures[lying[0] : lying[-1] + 1] if lying else []
    if {does for _, _, does in between} != {_LIES, _SITS}:
        return postures
    times = times_in_words(sum(does == _SITS for _, _, does in between))
    whole = between[0][0], between[-1][1], f"{_LIES}, and sits up {times}"
    return [*postures[: lying[0]], whole, *postures[lying[-1] + 1 :]]


def _resting_arm(body: Measures, side: str, postures: np.ndarray) -> Iterator[Remark]:
    """Yield what a hand, or else an elbow, rests on, where the posture does not say so."""
    for surface in ("table", "wall", "bar"):
        hand, elbow = (rests_on(body, f"{side}_{part}", surface) for part in ("hand", "elbow"))
        untold = np.char.find(postures.astype(str), surface) < 0
        parts = np.select([hand & untold, elbow & untold], ["hand", "elbow"], "")
        for first, last, part in stretches(parts, 2 * _SHORTEST_SECONDS * body.clip.fps):
            steps = length(np.diff(body.point(f"{side}_{part}")[first : last + 1], axis=0))
            does = "rests" if np.median(steps) * body.clip.fps < _STILL else "moves"
            yield Remark(first, last, f"the {side} {part} {does} on a {surface}", MARKED)


def _posture(body: Measures, first: int, last: int, does: str, *, rises: bool) -> Remark:
    neck = body.point("neck")[first : last + 1, 1]
    # Of the postures on the way down and up, the lowest is the one that was meant.
    size = 1 + 2 * max(1 - float(np.median(neck)) / _STANDING_NECK, 0)
    knees = np.minimum(*(body.point(f"{side}_knee")[first : last + 1, 1] for side in SIDES))
    does += " with its knees up" * bool(does in (_LIES, _SITS) and np.median(knees) > _KNEES_UP)
    if "sits up" in does:
        return Remark(first, last, f"the body {does}", RARE, size, repeats=2)
    does += _exercise(body, slice(first, last + 1), does)
    gist = f"the body first {does}, and then gets up" if rises and first == 0 else ""
    rarity = RARE * (2 if gist else 1)
    return Remark(first, last, f"the body {does}", rarity, size, gist=gist, setting=not gist)


def _exercise(body: Measures, frames: slice, does: str) -> str:
    """Return what the whole trunk does within a posture, to follow its words, or ""."""
    neck, hips = (body.point(part)[frames, 1] for part in ("neck", "hips"))
    if does.startswith(_LIES):
        turns = pairwise(turning_points(hips, _LEAST_BRIDGE))
        # Hips that rise with the neck are only on their way up from the floor.
        if rises := [
            hips[b] - hips[a] for a, b in turns if hips[b] > hips[a] and neck[b] < hips[b]
        ]:
            return (
                f", and lifts its hips {times_in_words(len(rises))}, by {100 * max(rises):.0f} cm"
            )
    if count := _repeats(neck, _LEAST_PRESS, body.clip.fps):
        return f", and goes up and down {times_in_words(count)}"
    count = _repeats(body.angle("pelvis.bend")[frames], _LEAST_ROCKING, body.clip.fps)
    return f", and rocks {times_in_words(count)}" if count and does.startswith("sits") else ""


def _repeats(values: Floats, least: float, fps: float) -> int:
    """Return how often a signal swings, or 0 if that is less than twice."""
    counts = [len(made.ends) for made in bouts(values[:, None], values, least, fps)]
    return sum(count for count in counts if count > 1)


def _which(body: Measures, part: str, surface: str) -> np.ndarray:
    """Return "its left hand", "both hands" or "" for each frame, by which are on a surface."""
    left, right = (rests_on(body, f"{side}_{part}", surface) for side in SIDES)
    names = ["", f"its left {part}", f"its right {part}", f"both {part}s"]
    return np.array(names, dtype=object)[left + 2 * right]


def _postures(body: Measures) -> np.ndarray:
    """Return a phrase for how the body is borne in each frame, and "" while it is on its feet."""
    low = np.maximum(body.point("neck")[:, 1], body.point("hips")[:, 1]) < _LOW
    level, chest = body.line("trunk")[:, 1] < 0.5, body.line("chest")[:, 1]
    under = np.where(body.between("left_shoulder", "right_shoulder")[:, 1] < 0, "left", "right")
    knees, hands, elbows = (_which(body, part, "floor") for part in ("knee", "hand", "elbow"))
    bar, wall, table = (_which(body, "hand", surface) for surface in ("bar", "wall", "table"))
    shoulder, on_table = _which(body, "shoulder", "wall"), _which(body, "elbow", "table")
    arms = np.where(elbows != "", elbows, hands)
    head, and_arms = rests_on(body, "head", "floor"), np.where(arms != "", " and " + arms, "")
    stretched = level & (arms != "") & (body.distance("left_foot", "neck") > 1.1)
    face_down = (body.line("hips")[:, 1] < -0.7) & (body.point("hips")[:, 1] < _LOW)
    on_a_thigh = (knees != "") & (body.point("hips")[:, 1] > _ON_A_THIGH)
    is_supported = supported(body.clip, margin=_SHORTEST_SECONDS)
    seated, on_desk = (rests_on(body, "hips", surface) for surface in ("seat", "table"))
    phrases = [
        ((body.point("neck")[:, 1] < _LOW) & (chest > 0.6), _LIES),
        (low & (chest < -0.6) & rests_on(body, "hips", "floor"), "lies face down"),
        (low & (chest > -0.6), "lies on its " + under.astype(object) + " side"),
        (seated, f"sits on a seat {_height(body, 'seat'):.0f} cm high"),
        (on_desk, f"sits on a table {_height(body, 'table'):.0f} cm high"),
        (face_down & (arms != ""), "lies face down, propped on " + arms),
        (rests_on(body, "hips", "floor"), _SITS),
        (head & (knees != ""), "kneels with its head" + and_arms + " on the floor"),
        (head & (body.line("trunk")[:, 1] < -0.85), "stands on its head"),
        (stretched & ~on_a_thigh, "is stretched out, propped on " + arms),
        ((knees == "both knees") & (arms != ""), "is on all fours"),
        ((knees != "") & (arms != ""), "kneels on " + knees + ", with " + arms + " on the floor"),
        (knees != "", "kneels on " + knees),
        ((arms != "") & (body.line("trunk")[:, 1] < -0.85), "stands on its hands"),
        (bar != "", "hangs from a bar by " + bar),
        (rests_on(body, "back", "wall") | rests_on(body, "hips", "wall"), "leans back on a wall"),
        (rests_on(body, "head", "wall"), "leans on a wall with its head"),
        ((shoulder != "") & is_supported, "leans on a wall with " + shoulder),
        ((wall != "") & is_supported, "leans on a wall with " + wall),
        (on_table != "", "leans on a table with " + on_table),
        (table != "", "leans on a table with " + table),
    ]
    return np.select([when for when, _ in phrases], [np.asarray(p, object) for _, p in phrases], "")


def _height(body: Measures, surface: str) -> float:
    """Return the centimetres from the floor to the top of a seat or a table."""
    pieces = (piece for piece in body.scenery if not piece.prop and piece.name == surface)
    return next((100 * (piece.middles[0, 1] + piece.size[1] / 2) for piece in pieces), 0.0)
