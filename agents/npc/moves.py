"""`Move`: a gesture that is ready to be played, and what it asks of the body."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ...motion import Clip, Document, KinesicError, parse
from ...motion import rotations as rot
from ...motion.arrays import UP
from ...motion.body.rig import STANDARD_RIG
from ...motion.clip import FPS
from ...motion.errors import quote
from ...motion.library import Library, UnknownGesture
from ...motion.library.compose import perform_plan, plan, plan_expectations
from ...motion.library.traits import is_lowered, moves_legs

Things = Mapping[str, Sequence[float]]
"""Places in the scene by name: metres left, up and forward from where the character began."""

LONGEST_MOVE = 12.0
_MOST_THINGS = 200
_AIM = re.compile(r"(point|look|glance)(?:s|ing)? (?:at|to|towards?) (?:the |that |this )?(.+)")


@dataclass(frozen=True, eq=False)
class Move:
    """Everything but `clip` is quick to find, so a move can be announced before it is solved."""

    name: str
    document: Document
    expect: tuple[str, ...] = ()
    aim: tuple[str, tuple[float, ...]] | None = None
    """"point" or "look", and at what place. Such a move is solved for where it is played."""

    @cached_property
    def frames(self) -> int:
        return self.document.draft.pose.frames - 1

    @cached_property
    def needs_legs(self) -> bool:
        draft = self.document.draft
        travels = any(
            axis is not None and np.ptp(axis) > 0.05
            for axis in (draft.left, draft.forward, draft.lift)
        )
        return (
            travels
            or moves_legs(draft.pose)
            or any(g.effector.chain.endswith("leg") for g in draft.pose.goals)
        )

    @cached_property
    def lowered(self) -> tuple[bool, bool]:
        """Whether it starts, and whether it ends, seated or kneeling."""
        pose = self.document.draft.pose
        return (is_lowered(pose, 0), is_lowered(pose, -1)) if self.needs_legs else (False, False)

    def clip(self, world: Clip, polish: bool) -> Clip:
        """Return the motion at the origin, for a body that holds `world`'s last frame."""
        if self.aim is None:
            return _solved(self, polish)
        verb, place = self.aim
        point = rot.rotate(rot.inverse(world.rotations[-1, 0]), place - world.root[-1])
        point = point + STANDARD_RIG.positions[0] * UP
        return _solved(_aiming(verb, tuple(np.clip(point, -999, 999).round(2).tolist())), polish)


@lru_cache(maxsize=256)
def _solved(move: Move, polish: bool) -> Clip:
    return replace(move.document.clip(polish=polish), duration=move.frames / FPS)


@lru_cache(maxsize=512)
def library_move(request: str, library: Library) -> Move | None:
    """Return the library's gesture for a request, if it has just that one."""
    try:
        steps = plan(request, library)
        document = perform_plan(steps)
    except KinesicError:
        return None
    if document.data["duration"] > LONGEST_MOVE:
        return None
    return Move(document.data["name"], document, tuple(plan_expectations(steps)))


def required_move(request: str, library: Library) -> Move:
    if move := library_move(request, library):
        return move
    raise UnknownGesture(f'The gesture "{request}" must last under {LONGEST_MOVE:g} s. Shorten it.')


def aimed_at(request: str) -> str | None:
    """Return the "door" of "point at the door"."""
    return found[2] if (found := _AIM.fullmatch(request.lower())) else None


def aiming_move(request: str, things: Things) -> Move | None:
    """Return the move for "point at the door" or "look at the door", if there is such a thing."""
    found = _AIM.fullmatch(request.lower())
    named = {
        " ".join(name.lower().replace("_", " ").split()).removeprefix("the "): name
        for name in things
    }
    if not found or found[2] not in named:
        return None
    verb, name = "point" if found[1] == "point" else "look", named[found[2]]
    ahead = _aiming(verb, (0.0, 1.5, 2.0))
    return Move(f"{verb} at {name}", ahead.document, aim=(verb, tuple(things[name])))


@lru_cache(maxsize=128)
def _aiming(verb: str, point: tuple[float, ...]) -> Move:
    place = list(point)
    goals = [{"part": "head", "point": place, "start": 0.55, "end": 1.3}]
    if verb == "point":
        arm = "left_arm" if place[0] > 0 else "right_arm"
        goals.append({"part": arm, "point": place, "start": 0.7, "end": 1.4})
    return Move(verb, parse({"name": verb, "duration": 2.1, "tracks": [], "goals": goals}))


def checked_things(things: Things) -> dict[str, tuple[float, ...]]:
    if len(things) > _MOST_THINGS:
        raise KinesicError(f"There are {len(things)} things. Name at most {_MOST_THINGS}.")
    for name, place in things.items():
        numbers = [v for v in place if isinstance(v, int | float | np.number) and abs(v) < 1e6]
        if not (0 < len(name.strip()) <= 80 and len(place) == len(numbers) == 3):
            raise KinesicError(
                f"The thing {quote(name)} needs a short name, and metres [left, up, forward]."
            )
    return {name.strip(): tuple(map(float, place)) for name, place in things.items()}
