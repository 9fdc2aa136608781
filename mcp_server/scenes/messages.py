"""What a client may send."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from ...acting.things import Use
from ...agents.npc.limits import Detail
from ...agents.npc.npc import LONGEST_MESSAGE
from ...agents.npc.turn import LONGEST_TURN
from ...motion.clip.span import Point
from ..fields import Casting, Timing
from ..wire import Body

Name = Annotated[str, Field(min_length=1, max_length=80)]


class Message(Body):
    cost: ClassVar[int] = 1
    """How many plain messages it counts as, in a flood."""


class _Costly(Message):
    cost = 20


class Open(_Costly):
    scene: str | None = Field(default=None, max_length=200)
    save: dict[str, Any] | None = None


class Add(_Costly, Casting):
    actor: Name


class Remove(Message):
    name: Name


class Place(Message):
    name: Name
    place: Point
    facing: float | None = None
    size: Point | None = None
    use: Use | None = None


class Tell(_Costly):
    actor: Name
    text: str = Field(min_length=1, max_length=LONGEST_MESSAGE)
    mood: str | None = None
    speaker: Name | None = Field(default=None, alias="from")


class Say(_Costly, Timing):
    actor: Name
    line: str = Field(min_length=1, max_length=LONGEST_TURN)
    mood: str | None = None
    to: Name | None = None


class Do(_Costly):
    actor: Name
    direction: str = Field(min_length=1, max_length=LONGEST_MESSAGE)
    route: list[Point] = Field(default=[])


class Interrupt(Message):
    actor: Name
    listen: float | None = None


class Look(Message):
    actor: Name
    target: str | list[Any] | None = None


class Release(Message):
    actor: Name


class Set(Message):
    actor: Name
    mood: str | None = None
    style: str | dict[str, Any] | None = None
    persona: str | None = None
    detail: Detail | None = None


class Result(Message):
    actor: Name
    call: str
    result: Any = None


class Clock(Message):
    time: float | None = None
    speed: float | None = None


class Save(_Costly):
    actor: Name | None = None


class Close(Message):
    pass


_ALL = Open, Add, Remove, Place, Tell, Say, Do, Interrupt, Look, Release, Set, Result, Clock, Save
KINDS: dict[str, type[Message]] = {kind.__name__.lower(): kind for kind in (*_ALL, Close)}
