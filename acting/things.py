"""`Thing`: what is in a scene, with its place, and perhaps a size and a use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ..motion import KinesicError
from ..motion.clip.span import Point
from ..motion.errors import quote, unknown

Use: TypeAlias = Literal["hold", "sit", "avoid"]

_MOST_THINGS, _LARGEST = 200, 100.0
_THINNEST = 1e-4
"""Metres: a sheet of paper. An engine may give a flat thing a side that is all but nothing."""
_SEQUENCES, _NUMBERS = (tuple, Sequence, np.ndarray), (float, int, np.number)


@dataclass(frozen=True)
class Thing:
    """Metres and degrees in the scene's space: Y is up, and `facing` is to the left of +Z."""

    place: Point
    """Its middle. For a seat, the middle of what is sat on, at its height."""
    size: Point | None = None
    """Along its own x, y and z."""
    use: Use | None = None
    facing: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "place", as_point(self.place))
        object.__setattr__(self, "facing", as_facing(self.facing))
        if self.size is not None:
            if not (is_point(self.size) and all(0 < v <= _LARGEST for v in self.size)):
                raise KinesicError(
                    f"A size is metres [x, y, z], each above 0 and at most {_LARGEST:g}."
                )
            object.__setattr__(self, "size", as_point([max(v, _THINNEST) for v in self.size]))
        if self.use not in (None, *get_args(Use)):
            raise KinesicError(f"There is {unknown('use', str(self.use), get_args(Use))}")


Things: TypeAlias = Mapping[str, Sequence[float] | Thing | Mapping[str, Any]]
"""By name: a bare place, a `Thing`, or its fields."""


def as_things(things: Things) -> dict[str, Thing]:
    """Return a caller's things, or say which one is wrong."""
    if len(things) > _MOST_THINGS:
        raise KinesicError(f"There are {len(things)} things. Name at most {_MOST_THINGS}.")
    return {name.strip(): _as_thing(name, thing) for name, thing in things.items()}


def _as_thing(name: str, given: object) -> Thing:
    place = given.get("place") if isinstance(given, Mapping) else getattr(given, "place", given)
    if not (0 < len(name.strip()) <= 80 and is_point(place)):
        raise KinesicError(
            f"The thing {quote(name)} needs a short name, and metres [left, up, forward]."
        )
    if not isinstance(given, Mapping):
        return given if isinstance(given, Thing) else Thing(as_point(given))
    known = [field.name for field in fields(Thing)]
    try:
        for field in given.keys() - known:
            raise KinesicError(f"There is {unknown('field', str(field), known)}")
        return Thing(**given)
    except KinesicError as error:
        raise KinesicError(f"The thing {quote(name)} is wrong. {error}") from None


def is_point(place: Any) -> bool:
    numbers = place if isinstance(place, _SEQUENCES) else ()
    return len(numbers) == 3 and all(map(_is_number, numbers))


def as_point(place: Any) -> Point:
    if not is_point(place):
        raise KinesicError("A place is three numbers: metres [x, y, z], with y up.")
    return float(place[0]), float(place[1]), float(place[2])


def as_facing(degrees: Any) -> float:
    if not _is_number(degrees):
        raise KinesicError("A facing is one number: degrees to the left of +Z.")
    return float(degrees)


def _is_number(value: Any) -> bool:
    return isinstance(value, _NUMBERS) and bool(abs(value) < 1e6)
