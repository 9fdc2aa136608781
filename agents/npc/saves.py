"""The JSON in which a character is saved. docs/scenes.md says what is kept, and what is not."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...acting.grips import FARTHEST_GRIP
from ...motion import KinesicError
from ...motion.errors import quote
from ...motion.json_text import require_shallow

VERSION = 1

Seconds = Annotated[float, Field(ge=0, lt=1e8)]
Metres = Annotated[float, Field(gt=-1e6, lt=1e6)]
Place = tuple[Metres, Metres, Metres]
FromTheHand = Annotated[float, Field(gt=-FARTHEST_GRIP, lt=FARTHEST_GRIP)]
OfAUnit = Annotated[float, Field(ge=-1.01, le=1.01)]
Name = Annotated[str, Field(min_length=1, max_length=240)]
Overheard = Annotated[str, Field(max_length=1000)]


class Saved(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class SavedDeed(Saved):
    tool: Name
    arguments: str
    result: str


class SavedExchange(Saved):
    said: str
    answer: str
    deeds: list[SavedDeed] = Field(default=[], max_length=100, fail_fast=True)


class SavedGrab(Saved):
    thing: Name
    hand: Literal["left", "right"]
    offset: tuple[FromTheHand, FromTheHand, FromTheHand]
    rotation: tuple[OfAUnit, OfAUnit, OfAUnit, OfAUnit]


class SavedMove(Saved):
    name: Name
    clip: dict[str, Any]
    aim: Place | None = None


class SavedBody(Saved):
    posture: Literal["standing", "seated", "kneeling", "lying"]
    hips_height: float
    """Of the character on which the two that follow were solved."""
    rests_in: dict[str, Any]
    """The pose under all the layers, which has its place and its facing."""
    playing: dict[str, Any]
    """The frames that were playing, from which it carries on."""
    mood: Name
    style: dict[str, Any]
    holds: list[SavedMove] = Field(max_length=8)
    looks_at: Place | None = None
    partner: Place | None = None


class SavedNpc(Saved):
    version: Literal[1] = VERSION
    kind: Literal["npc"] = "npc"
    time: Seconds
    persona: str
    character: str | None = None
    voice: str | None = None
    legs: Literal["own", "game"] = "own"
    seed: int
    mood: Name
    style: dict[str, Any]
    tools: list[dict[str, Any]] = Field(default=[], fail_fast=True)
    things: dict[str, dict[str, Any]] = Field(default={})
    memory: list[SavedExchange] = Field(max_length=1000, fail_fast=True)
    overheard: list[Overheard] = Field(default=[], max_length=100)
    holding: list[SavedGrab] = Field(max_length=2)
    gestures: list[SavedMove] = Field(max_length=64)
    body: SavedBody

    def casting(
        self, character: str | None, voice: str | None
    ) -> tuple[str | None, str, Literal["own", "game"]]:
        """Return its character, voice and legs. Those given win, and a voice of "" is none."""
        voice = (self.voice or "") if voice is None else voice
        return character or self.character, voice, self.legs


S = TypeVar("S", bound=Saved)


def read_save(save: object, kind: type[S]) -> S:
    """Return a save as one of some kind, or say why it is none."""
    if isinstance(save, kind):
        return save
    wanted = kind.model_fields["kind"].default
    if not isinstance(save, Mapping) or save.get("kind") != wanted:
        raise KinesicError(f'This is no save of the kind "{wanted}". Give what `save` returned.')
    if isinstance(version := save.get("version"), int | float) and version > VERSION:
        raise KinesicError("This save is from a newer kinesic. Upgrade to load it.")
    require_shallow(dict(save))
    try:
        return kind.model_validate(save)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        where = quote(".".join(map(str, problem["loc"])), 100)
        raise KinesicError(f"The save is damaged at {where}: {problem['msg']}.") from None
