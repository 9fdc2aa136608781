"""Pointing and looking at the things in a scene."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from ..motion import Clip, KinesicError, parse
from ..motion import rotations as rot
from ..motion.body.bones import BONE
from ..motion.clip.goal import Point
from ..motion.errors import quote
from .moves import Move

Things: TypeAlias = Mapping[str, Sequence[float]]
"""Places in the scene by name: metres left, up and forward from where the character began."""

_MOST_THINGS, _FARTHEST = 200, 999
_AIM = re.compile(r"(point|look|glance)(?:s|ing)? (?:at|to|towards?) (?:the |that |this )?(.+)")


def checked_things(things: Things) -> dict[str, Point]:
    """Return a caller's things as points, or say which one is wrong."""
    if len(things) > _MOST_THINGS:
        raise KinesicError(f"There are {len(things)} things. Name at most {_MOST_THINGS}.")
    for name, place in things.items():
        numbers = [v for v in place if isinstance(v, int | float | np.number) and abs(v) < 1e6]
        if not (0 < len(name.strip()) <= 80 and len(place) == len(numbers) == 3):
            raise KinesicError(
                f"The thing {quote(name)} needs a short name, and metres [left, up, forward]."
            )
    return {name.strip(): (float(x), float(y), float(z)) for name, (x, y, z) in things.items()}


def aimed_at(request: str) -> str | None:
    """Return the "door" of "point at the door"."""
    return found[2] if (found := _AIM.fullmatch(request.lower())) else None


def aiming_move(request: str, things: Mapping[str, Point]) -> Move | None:
    """Return the move for "point at the door" or "look at the door", if there is such a thing."""
    found = _AIM.fullmatch(request.lower())
    named = {
        " ".join(name.lower().replace("_", " ").split()).removeprefix("the "): name
        for name in things
    }
    if not found or found[2] not in named:
        return None
    verb, name = "point" if found[1] == "point" else "look", named[found[2]]
    return _aiming(f"{verb} at {name}", (0.0, 1.5, 2.0), things[name])


def aimed_from(move: Move, body: Clip) -> Move:
    """Return an aiming move as it must be made by a body that is in a clip's first pose."""
    assert move.aim
    chest, world = BONE["upperChest"], body.body
    way = rot.rotate(rot.inverse(world.rotations[0, chest]), move.aim - world.positions[0, chest])
    point = np.clip(body.rig.positions[chest] + way, -_FARTHEST, _FARTHEST)
    return _aiming(move.name, tuple(point.round(1).tolist()), move.aim)


@lru_cache(maxsize=128)
def _aiming(name: str, point: Point, aim: Point) -> Move:
    """Return the move of a body that stands at the origin, and sees its `aim` at `point`."""
    goals = [{"part": "head", "point": list(point), "start": 0.6, "end": 1.3}]
    if name.startswith("point"):
        arm = "left_arm" if point[0] > 0 else "right_arm"
        goals.append({"part": arm, "point": list(point), "start": 0.65, "end": 1.4})
    return Move(name, parse({"name": "aim", "duration": 2.1, "goals": goals}), aim=aim)
