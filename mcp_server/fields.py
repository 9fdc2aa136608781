"""The fields that the routes and the socket both take."""

import random
from typing import Any, Literal

from pydantic import Field

from ..agents.npc.limits import Detail
from ..agents.voices import Utterance
from ..motion.clip.span import Point
from .wire import Body


class Casting(Body):
    """Who a new character is."""

    persona: str = "A friendly villager."
    character: str | None = None
    place: Point = (0.0, 0.0, 0.0)
    facing: float = 0.0
    mood: str = "neutral"
    style: str | dict[str, Any] = "neutral"
    seed: int = Field(default_factory=lambda: random.getrandbits(31))
    """Two characters must not look like twins unless that is asked for."""
    voice: str | None = None
    legs: Literal["own", "game"] = "own"
    detail: Detail = "full"
    tools: list[dict[str, Any]] = Field(default=[])
    save: dict[str, Any] | None = None


class Timing(Body):
    """When the parts of a line are spoken."""

    word_times: list[float] = Field(default=[])
    letter_times: list[float] = Field(default=[])
    visemes: list[tuple[float, str | int]] = Field(default=[])

    @property
    def utterance(self) -> Utterance | None:
        is_given = self.letter_times or self.visemes
        return Utterance(letter_times=self.letter_times, visemes=self.visemes) if is_given else None
