"""Routines that have a compiled twin in `compiled`, and the switch between the two."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

IN_USE: dict[str, Callable[..., Any]] = {}
"""The twins that stand in for routines of the same name. There are none until a server asks."""


def twinned(routine: Callable[P, T]) -> Callable[P, T]:
    """Let a routine's twin take its calls, but for those with named arguments.

    The routine says what is right. Change the two together: a test compares them.
    """
    name = routine.__name__

    @wraps(routine)
    def either(*arguments: P.args, **named: P.kwargs) -> T:
        return (routine if named else IN_USE.get(name, routine))(*arguments, **named)

    return either
