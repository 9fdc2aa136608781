"""What a caller may ask of an actor. A door checks these before it changes anything."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from ...motion.errors import KinesicError, unknown
from ..voices.base import check_times

Detail: TypeAlias = Literal["full", "far", "hidden"]

LONGEST_LISTENING, LONGEST_DIRECTION, LONGEST_ROUTE = 600.0, 300, 200


def check_detail(detail: str) -> None:
    if detail not in get_args(Detail):
        raise KinesicError(f"There is {unknown('detail', str(detail), get_args(Detail))}")


def check_listening(seconds: float) -> None:
    if not 0 < seconds <= LONGEST_LISTENING:
        raise KinesicError(
            f"Listening lasts {seconds} s. Give above 0, and at most {LONGEST_LISTENING:g}."
        )


def check_word_times(times: Sequence[float]) -> None:
    check_times("word_times", times, "word")


def check_direction(direction: str, route: Sequence[object]) -> None:
    if len(route) > LONGEST_ROUTE or len(direction) > LONGEST_DIRECTION:
        raise KinesicError(
            f"Keep a direction to {LONGEST_DIRECTION} characters, and a route to "
            f"{LONGEST_ROUTE} places."
        )
