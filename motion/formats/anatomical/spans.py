"""What goals, props, supports and shapes have in common: a side, a start and an end."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...body.bones import SIDES, Side
from ...clip.span import Span
from ..problems import Json, Problem, is_number

LISTS = ("tracks", "goals", "props", "supports", "steps", "shapes")
"""The fields of a clip that are lists, but for `curves`, which only programs write."""


def sides_of(word: str) -> tuple[Side, ...]:
    """Return the sides that "left", "right" or "both" names."""
    return tuple(side for side in SIDES if word in (side, "both"))


def check_times(data: Json, what: str, at: str, duration: Any) -> Iterator[Problem]:
    start, end = data.get("start", 0), data.get("end")
    if not is_number(end):
        if is_number(start) and is_number(duration) and start > duration:
            yield Problem(f"{at}.start", f"the {what} starts after the clip. Start it earlier.")
    elif is_number(start) and end < start:
        yield Problem(f"{at}.end", f"the {what} ends at {end:g} s, before it starts. End it later.")
    elif is_number(duration) and end > duration + 1e-6:
        message = f"the {what} ends at {end:g} s, after the clip. End it by {duration:g} s."
        yield Problem(f"{at}.end", message)


def overlap(one: Json, other: Json) -> bool:
    """Say whether two entries hold at once. One without times holds throughout."""
    starts, ends = (
        [e.get("start", 0) for e in (one, other)],
        [e.get("end", 1e9) for e in (one, other)],
    )
    return all(map(is_number, starts + ends)) and max(starts) < min(ends)


def write_times(span: Span, duration: float) -> Json:
    start, end = (min(max(round(time, 3), 0.0), duration) for time in (span.start, span.end))
    return {"start": start, "end": end}


def rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), 3) + 0.0 for value in values]
