"""Styles: a character's habits, from a preset or a small JSON file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from ..motion import KinesicError
from ..motion.body.bones import Side
from ..motion.disk import read_text
from ..motion.errors import unknown
from ..motion.formats.problems import is_number
from ..motion.formats.validation import fold, validate
from ..motion.json_text import read_object, require_shallow
from ..schemas import inlined_schema
from .moods import MOODS, Mood

VERSION, MAX_BYTES = 1, 2**20
_MOST_SHOWN = 5


@dataclass(frozen=True)
class Style:
    """The fields are those of a style file, whose schema says what each means."""

    amount: float = 1.0
    size: float = 1.0
    tempo: float = 1.0
    hand: Side = "right"
    both_hands: float = 0.55
    rest: str = "sides"
    sway: float = 1.0
    gaze: float = 1.0


STYLES = {
    "neutral": Style(),
    "reserved": Style(amount=0.5, size=0.7, both_hands=0.4, rest="clasped", sway=0.7, gaze=0.8),
    "expressive": Style(amount=1.35, size=1.3, tempo=1.08, both_hands=0.85, sway=1.25),
    "formal": Style(0.55, 0.85, 0.92, both_hands=0.0, rest="behind", sway=0.55, gaze=1.5),
    "casual": Style(amount=0.85, tempo=0.9, hand="left", both_hands=0.25, sway=1.35, gaze=0.7),
    "gruff": Style(amount=0.35, size=0.9, tempo=1.1, both_hands=0.2, rest="crossed", gaze=1.6),
}
_RESTS = {
    "sides": "",
    "clasped": "clasp-hands",
    "behind": "hands-behind-back",
    "hips": "hands-on-hips",
    "crossed": "cross-arms",
}

StyleSource: TypeAlias = "Style | str | os.PathLike[str] | Mapping[str, Any]"


def as_style(source: StyleSource) -> Style:
    """Return a preset by its name, the style in a JSON file, or the one with a file's fields."""
    if isinstance(source, Style):
        return source
    if isinstance(source, Mapping):
        return _from_fields(source)
    if not isinstance(source, str) or Path(source).suffix:
        text = read_text(source, MAX_BYTES)
        try:
            return _from_fields(read_object(text)[0])
        except KinesicError as error:
            raise KinesicError(f"Cannot use the style {source}: {error}") from None
    return preset(source)


def style_sent(source: str | Mapping[str, Any]) -> Style:
    """Return the style that a client asks for, by a preset's name or by its fields."""
    return preset(source) if isinstance(source, str) else _from_fields(source)


def preset(name: str) -> Style:
    """Return a style by its name. Unlike `as_style`, this never reads a file."""
    if style := STYLES.get(name.strip().lower()):
        return style
    raise KinesicError(f"There is {unknown('style', name, STYLES)}")


def _from_fields(given: Mapping[str, Any]) -> Style:
    if is_number(version := given.get("version")) and version > VERSION:
        raise KinesicError("The style's version is of a newer kinesic. Upgrade to use it.")
    require_shallow(dict(given))
    schema = inlined_schema("style")
    # A clip's stray field is a warning, but a style has nowhere to show one.
    for name in given:
        if fold(name) not in map(fold, ("$schema", *schema["properties"])):
            raise KinesicError(f"There is {unknown('field', name, schema['properties'])}")
    fields, problems = validate(dict(given), schema, guess=lambda _: None)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise KinesicError(" ".join(map(str, errors[:_MOST_SHOWN])))
    habits = {name: value for name, value in fields.items() if name in vars(Style())}
    return replace(STYLES[fields.get("like", "neutral")], **habits)


@dataclass(frozen=True)
class Temper:
    """A style in a mood."""

    style: Style = STYLES["neutral"]
    mood: Mood = MOODS["neutral"]

    @property
    def amount(self) -> float:
        return self.style.amount * self.mood.amount

    @property
    def size(self) -> float:
        return min(self.style.size * self.mood.size, 1.5)

    @property
    def tempo(self) -> float:
        return self.style.tempo * self.mood.tempo

    @property
    def stir(self) -> float:
        return self.style.sway * self.mood.stir

    @property
    def gaze(self) -> float:
        return self.style.gaze * self.mood.gaze

    @property
    def rest(self) -> str:
        """The gesture that the arms hold between thoughts; empty if they hang."""
        return _RESTS[self.style.rest] if self.mood.rest is None else self.mood.rest
