"""`Expectation`, a sentence that a clip should make true, and the `Verdict` on it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .grammar import Reading


@dataclass(frozen=True)
class Expectation:
    """Such as "hand oscillates sideways 3 times while hand above shoulder"."""

    text: str
    readings: "tuple[Reading, ...]" = field(repr=False, compare=False)


@dataclass(frozen=True)
class Verdict:
    expectation: str
    met: bool
    detail: str
    """What was measured."""
