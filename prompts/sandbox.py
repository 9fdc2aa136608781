"""Jinja's sandbox, in which a slip such as `9 ** 9 ** 9` is refused and not worked out."""

from collections.abc import Sized
from typing import Any

from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

_LARGEST = 2**20


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        for value, times in ((left, right), (right, left))[: 1 + (operator == "*")]:
            if isinstance(times, int) and _size(value, operator) * times > _LARGEST:
                raise OverflowError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


def _size(value: object, operator: str) -> int:
    """Return how much a result grows for each time that `value` is repeated or multiplied in."""
    if operator == "**":
        return value.bit_length() if isinstance(value, int) else 0
    return len(value) if isinstance(value, Sized) else 0
