"""Trails: the way by which the parts that move most came to a moment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import FLAT, Floats, Vectors, distances_along, length
from ..motion.body.bones import BONE, SIDES
from ..motion.body.flesh import BALLS, FINGERTIPS, PLACES
from ..motion.body.hands import HANDS, measure_hands
from ..motion.clip import Clip
from ..motion.clip.carrying import point_on
from ..motion.clip.goal import Goal
from ..motion.clip.prop import Prop

_MOST = 2
_SHORTEST, _SHORTEST_NOD, _LONGEST = 0.1, 0.04, 1.8
"""Metres along a trail, on a body of standard size."""
_MINOR = 0.5
"""A part that moves less than this share of what the busiest does has no trail."""
_TRAVEL = 0.35
"""If the hips cross these metres of floor, every part has a long trail that tells nothing."""
_SLOW = 0.25
"""A stroke begins where the part has less than this share of the speed that it comes to."""
_BRIM = np.array([0.0, 0.03, 0.12])
"""Metres from the top of the head to a point that shows a nod or a shake, clear of the face."""
_FOLLOWED = 0.7
"""A path is counted if the part goes this share of its length."""


@dataclass(frozen=True, eq=False)
class Trail:
    part: str
    points: Vectors
    """(n, 3), the earliest first, relative to where the hips are at the end."""
    count: str = ""
    """Such as "x3", if it shows all of a goal's path that repeats."""


@dataclass(frozen=True, eq=False)
class _Part:
    name: str
    chain: str
    path: Vectors
    """(frames, 3), in the world."""


def trails(clip: Clip, times: Floats) -> list[list[Trail]]:
    """Return the few trails that lead up to each of some rising `times`."""
    frames = [clip.frame_at(time) for time in times.tolist()]
    props = {p: point_on(p, "prop_tip" if p.shape == "stick" else "prop", clip) for p in clip.props}
    return [
        [_trail(clip, part, first, last) for part in _busiest(clip, props, first, last)]
        for first, last in zip([0, *frames], frames, strict=False)
    ]


def _busiest(clip: Clip, props: dict[Prop, Vectors], first: int, last: int) -> Sequence[_Part]:
    """Return the parts that move most between two frames, of their own accord."""
    span, scale = slice(first, last + 1), clip.rig.scale
    hips, parts = clip.root[span], _parts(clip, props, first, last)
    if length((hips[-1] - hips[0]) * FLAT) > _TRAVEL * scale:
        parts = [part for part in parts if not part.chain]
    gone = [_gone(clip, part, span) for part in parts]
    least = max(_SHORTEST * scale, _MINOR * max(gone, default=0.0))
    busy = [parts[index] for index in np.argsort(gone)[::-1][:_MOST] if gone[index] >= least]
    if busy or not any(part.chain for part in parts):
        return busy
    crown = PLACES["top_of_head"]
    brim = clip.body.locate(crown.bone, crown.offset(clip.rig) + _BRIM * scale)
    nods = distances_along(brim[span])[-1] > _SHORTEST_NOD * scale
    return [_Part("head", "head", brim)] if nods else []


def _gone(clip: Clip, part: _Part, span: slice) -> float:
    """Return the metres that a part moves, unless the trunk only carries it or moves round it."""
    path, world = part.path[span], clip.body[span]
    trunk = BONE["upperChest" if part.chain.endswith("arm") else "hips"]
    own = rot.rotate(rot.inverse(world.rotations[:, trunk]), path - world.positions[:, trunk])
    return min(distances_along(path)[-1], distances_along(own)[-1])


def _parts(clip: Clip, props: dict[Prop, Vectors], first: int, last: int) -> list[_Part]:
    """Return the feet, and the hands or what they hold. A prop that is let go has no chain."""
    parts, full, end = [], set(), clip.times[last]
    for prop, path in props.items():
        if clip.frame_at(prop.taken) <= first and last <= clip.frame_at(prop.end):
            held = clip.times[first] < prop.released
            full |= set(SIDES if prop.both else [prop.side]) if held else set()
            parts.append(_Part(prop.name, prop.chain if end <= prop.released else "", path))
    fingers = dict(zip(HANDS, measure_hands(clip.rotations[last : last + 1])[0], strict=True))
    for side in SIDES:
        parts.append(_Part(f"{side} foot", f"{side}_leg", BALLS[side].path(clip.rig, clip.body)))
        if side not in full:
            # A fingertip that bends would draw the bending as well as the hand's way.
            points = fingers[f"{side}_index.curl"] < -0.5
            knuckle = clip.world.positions[:, BONE[side + "MiddleProximal"]]
            path = FINGERTIPS[side].path(clip.rig, clip.world) if points else knuckle
            parts.append(_Part(f"{side} hand", f"{side}_arm", path))
    return parts


def _trail(clip: Clip, part: _Part, first: int, last: int) -> Trail:
    """Follow a part back to the start of its stroke, since half a lap is no circle."""
    hips = clip.root[last]
    for goal in clip.goals:
        start, end = clip.frame_at(goal.start), clip.frame_at(goal.end)
        if goal.path and goal.chain == part.chain and start < last <= end:
            count = _count(clip, goal, part.path[start : end + 1]) if last == end else ""
            return Trail(part.name, part.path[start : last + 1] - hips, count)
    along = distances_along(part.path[: last + 1])
    steps = np.diff(along)
    start = np.flatnonzero(steps[: first + 1] < _SLOW * steps[first:].max()).max(initial=0)
    start = max(start, np.searchsorted(along, along[-1] - _LONGEST * clip.rig.scale))
    return Trail(part.name, part.path[min(start, last - 1) : last + 1] - hips)


def _count(clip: Clip, goal: Goal, path: Vectors) -> str:
    """Return how often a goal's path repeats, if the clip has all of it and the part keeps up."""
    route = goal.path
    if not route or route.times <= 1 or route.start < goal.start or route.end > goal.end:
        return ""
    meant = distances_along(route.offsets(np.linspace(goal.start, goal.end, len(path))))[-1]
    keeps_up = distances_along(path)[-1] > _FOLLOWED * meant * clip.rig.scale
    return f"x{route.times:g}" if keeps_up else ""
