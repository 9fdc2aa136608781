"""What is wrong with a clip's JSON: where, and how to put it right."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from operator import sub
from typing import Any, Literal, TypeAlias, TypeGuard

from ..errors import KinesicError

Severity: TypeAlias = Literal["error", "warning"]
Json: TypeAlias = dict[str, Any]

_MOST_SHOWN = 40


@dataclass(frozen=True)
class Problem:
    """An error makes a clip invalid. A warning marks something that was read but may be a slip."""

    path: str
    """Such as `tracks[2].channel`; empty for the clip as a whole."""
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class InvalidClip(KinesicError):
    """Motion was asked of a clip that has errors."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(tuple(problems))
        self.problems = tuple(problem for problem in problems if problem.severity == "error")

    def __str__(self) -> str:
        return "\n".join(["The clip is not valid:", *list_problems(self.problems)])


def list_problems(problems: Sequence[Problem]) -> list[str]:
    """Return a line for each problem, as many as a reader can use."""
    lines = [f"- {problem.severity}: {problem}" for problem in problems[:_MOST_SHOWN]]
    if len(problems) > _MOST_SHOWN:
        lines.append(f"- and {len(problems) - _MOST_SHOWN} more.")
    return lines


# The checks that follow the schema's run on invalid clips too, so they take nothing on trust.


def is_number(value: Any) -> TypeGuard[float]:
    return type(value) is float or (isinstance(value, (float, int)) and not isinstance(value, bool))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[tuple[int, Json]]:
    """Return the objects in what should be a list of them, each with its index."""
    return [(index, item) for index, item in enumerate(as_list(value)) if isinstance(item, dict)]


def check_order(times: Sequence[Any], path: str) -> Iterator[Problem]:
    """Report the first time that does not follow the one before. `path` has {} for its index."""
    with suppress(TypeError, OverflowError):
        if min(map(sub, times[1:], times), default=1) >= 1e-6:
            return
    for index, (before, now) in enumerate(pairwise(times), start=1):
        if is_number(before) and is_number(now) and now - before < 1e-6:
            yield Problem(
                path.format(index),
                f"the key at {now:g} s follows one at {before:g} s. Put the keys in order of "
                "time, each later than the last.",
            )
            return
