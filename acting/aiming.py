"""Pointing and looking at the things in a scene."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from ..motion import Clip, Document, KinesicError, parse
from ..motion import rotations as rot
from ..motion.body.bones import BONE
from ..motion.clip.span import Point
from ..motion.errors import unknown
from .directions import PLAYER, Aim
from .gaze import Focus
from .moves import Move
from .things import Things, as_things, is_point

Target: TypeAlias = str | Sequence[float] | Sequence[tuple[float, Sequence[float]]]
"""A thing's name, a place, or a path of seconds from now and places."""

_FARTHEST = 999
_MOST_KEYS, _LONGEST_PATH = 1000, 120.0
_STRAIGHT_AHEAD, _KNEE_HIGH = (0.0, 1.6, 2.0), 0.5
_CHEST_SHARE, _MOST_CHEST = 0.33, 45.0


def checked_things(things: Things) -> dict[str, Point]:
    """Return a caller's things as points, or say which one is wrong."""
    return {name: thing.place for name, thing in as_things(things).items()}


def place_of(name: str, things: Mapping[str, Point]) -> Point | None:
    """Return where a thing is. The player is straight ahead, unless `things` says otherwise."""
    if name != PLAYER:
        return things.get(name)
    left, up, forward = next((p for n, p in things.items() if n.lower() == PLAYER), _STRAIGHT_AHEAD)
    # An engine knows where a player's feet are.
    return left, up + _STRAIGHT_AHEAD[1] * (abs(up) < _KNEE_HIGH), forward


def given_place(name: str, things: Mapping[str, Point]) -> Point | None:
    """As `place_of`, but a player who is not in `things` has no place."""
    is_given = any(name.lower() == thing.lower() for thing in things)
    return place_of(name, things) if is_given else None


def focus_on(name: str, things: Mapping[str, Point]) -> Focus:
    """Return the focus on a thing. A player who is not in `things` is wherever the body faces."""
    return Focus.on(given_place(name, things))


def focus_of(target: Target, things: Mapping[str, Point], now: float) -> Focus:
    """Return the focus that a caller asks for, or say what is wrong with it."""
    if isinstance(target, str):
        if target not in (*things, PLAYER):
            raise KinesicError(f"There is {unknown('thing', target, [*things, PLAYER])}")
        return focus_on(target, things)
    is_path = len(target) > 0 and all(isinstance(key, Sequence) and len(key) == 2 for key in target)
    path: Sequence[Any] = target if is_path else [(0.0, target)]
    times = [seconds for seconds, _ in path]
    if not (
        len(path) <= _MOST_KEYS
        and all(isinstance(t, int | float) and 0 <= t <= _LONGEST_PATH for t in times)
        and times == sorted(times)
        and all(map(is_point, (point for _, point in path)))
    ):
        raise KinesicError(
            "Look at a thing's name, at metres [left, up, forward], or along a path of at most "
            f"{_MOST_KEYS} [seconds from now, point] in order, within {_LONGEST_PATH:g} s."
        )
    points = tuple((float(x), float(y), float(z)) for _, (x, y, z) in path)
    return Focus(tuple(now + seconds for seconds in times), points)


def aiming_move(aim: Aim, things: Mapping[str, Point]) -> Move | None:
    """Return the move that points or looks at a thing, if there is such a thing."""
    place = place_of(aim.thing, things)
    return place and _aiming(f"{aim.verb} at {aim.thing}", _STRAIGHT_AHEAD, place, aim.side)


def with_hand(move: Move, side: str) -> Move:
    """Return an aiming move that points with one hand."""
    assert move.aim
    return _aiming(move.name, _STRAIGHT_AHEAD, move.aim, side)


def aimed_from(move: Move, body: Clip) -> Move:
    """Return an aiming move as it must be made by a body that is in a clip's first pose."""
    assert move.aim
    chest, world = BONE["upperChest"], body.body
    way = rot.rotate(rot.inverse(world.rotations[0, chest]), move.aim - world.positions[0, chest])
    point = np.clip(body.rig.positions[chest] + way, -_FARTHEST, _FARTHEST)
    return _aiming(move.name, tuple(point.round(1).tolist()), move.aim, move.side)


@lru_cache(maxsize=128)
def _aiming(name: str, point: Point, aim: Point, side: str | None) -> Move:
    """Return the move of a body that stands at the origin, and sees its `aim` at `point`."""
    hand = (side or ("left" if point[0] > 0 else "right")) if name.startswith("point") else None
    return Move(name, _toward(point, hand), aim=aim, side=side)


@lru_cache(maxsize=128)
def _toward(point: Point, hand: str | None) -> Document:
    """Return a look at a point, with perhaps a hand that points. All things there share it."""
    goals = [{"part": "head", "point": list(point), "start": 0.55, "end": 1.3}]
    turn = float(np.degrees(np.arctan2(point[0], point[2])))
    share = _CHEST_SHARE
    if hand:
        goals.append({"part": f"{hand}_arm", "point": list(point), "start": 0.65, "end": 1.4})
        # The chest must turn farther for an arm that points across it.
        share *= 1.8 if (hand == "left") == (turn < 0) else 1.0
    turn = round(float(np.clip(share * turn, -_MOST_CHEST, _MOST_CHEST)), 1)
    chest = {"channel": "spine.turn", "keys": [[0.05, 0], [0.7, turn], [1.35, turn], [2.1, 0]]}
    return parse({"name": "aim", "duration": 2.1, "tracks": [chest], "goals": goals})
