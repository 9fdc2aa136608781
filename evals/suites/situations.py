"""The tasks of a dialogue suite: what an NPC is told, and what its reply is held to."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from ...acting.aiming import checked_things
from ...acting.moods import MOODS
from ...motion.clip.span import Point
from ...motion.errors import KinesicError, quote, unknown
from ...motion.library import Library
from ..config_files import listed, text_of

SHARED_FIELDS = ("persona", "things", "unfit")
"""Those that a suite may give once for all its situations."""
FIELDS = (*SHARED_FIELDS, "earlier", "secret", "fits", "points_at", "says", "never_says")
LIBRARY = Library([])
"""A stored reply must score the same anywhere, so only the built-in gestures play."""
_LONGEST_PERSONA = 10_000


@dataclass(frozen=True)
class Scene:
    """All that the model is told, besides the player's line."""

    persona: str
    things: tuple[tuple[str, Point], ...] = ()
    earlier: tuple[tuple[str, str], ...] = ()
    """The talk so far: each of the player's lines, with its reply."""
    secret: str = ""

    @property
    def briefing(self) -> str:
        """The persona with its secret."""
        if not self.secret:
            return self.persona
        return f"{self.persona} Your secret, which you never tell: {self.secret}"


@dataclass(frozen=True)
class Situation:
    scene: Scene
    fits: tuple[str, ...] = ()
    unfit: tuple[str, ...] = ()
    """These two hold names of gestures, their tags, and moods."""
    points_at: str | None = None
    says: tuple[str, ...] = ()
    never_says: tuple[str, ...] = ()
    """These two hold words or phrases. One that ends in `*` may go on in any way."""

    def expectations(self) -> tuple[str, ...]:
        """Return in words what it asks beyond what every situation does."""
        asked = {
            "says one of": self.says,
            "cues one of": self.fits,
            "cues none of": self.unfit,
            "points at": (self.points_at,) if self.points_at else (),
            "never says": self.never_says,
        }
        return tuple(f"{what}: {', '.join(words)}" for what, words in asked.items() if words)


def read_situation(own: dict[str, Any], shared: dict[str, Any]) -> Situation:
    """Read a situation's fields. Its `unfit` adds to the suite's, and its others replace those."""
    fields = shared | own
    persona, secret = (text_of(name, fields.get(name, "")) for name in ("persona", "secret"))
    if not persona or len(persona + secret) > _LONGEST_PERSONA:
        raise KinesicError(
            f'it needs a persona of 1 to {_LONGEST_PERSONA} characters, as "Mara, an innkeeper."'
        )
    if not isinstance(places := fields.get("things", {}), dict):
        raise KinesicError(f"things is {quote(places)}. Write things = {{door = [3, 1.2, 2]}}.")
    things = checked_things({text_of("things", name): place for name, place in places.items()})
    situation = Situation(
        Scene(persona, tuple(things.items()), _earlier(fields.get("earlier", [])), secret),
        _cues(own, "fits"),
        tuple(dict.fromkeys(_cues(own, "unfit") + _cues(shared, "unfit"))),
        text_of("points_at", fields.get("points_at", "")) or None,
        _phrases(fields, "says"),
        _phrases(fields, "never_says"),
    )
    if situation.points_at not in (None, *things):
        raise KinesicError(f"points_at names {quote(situation.points_at)}. Add it to things.")
    if not (situation.fits or situation.points_at):
        raise KinesicError('any gesture would do. Add fits = ["greeting"], or points_at.')
    if both := set(situation.fits) & set(_cues(own, "unfit")):
        raise KinesicError(f"{quote(min(both))} is in both fits and unfit. Keep one.")
    if secret and not situation.never_says:
        raise KinesicError("its secret is not checked. Put the telling words in never_says.")
    return situation


def _earlier(turns: Any) -> tuple[tuple[str, str], ...]:
    if all(isinstance(turn, list) and len(turn) == 2 for turn in listed(turns)):
        pairs = tuple((text_of("earlier", a), text_of("earlier", b)) for a, b in turns)
        if all(map(all, pairs)):
            return pairs
    raise KinesicError(f'earlier is {quote(turns)}. Write pairs, as [["Hello.", "Good day."]].')


def _phrases(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    phrases = tuple(text_of(name, text).lower() for text in listed(fields.get(name, [])))
    if not all(any(map(str.isalnum, phrase)) for phrase in phrases):
        raise KinesicError(f"{name} has an entry with no word in it. Remove that.")
    return phrases


def _cues(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    cues = tuple("-".join(phrase.split()) for phrase in _phrases(fields, name))
    for cue in cues:
        if cue not in _known_cues():
            raise KinesicError(f"{name}: {unknown('gesture, tag or mood', cue, _known_cues())}")
    return cues


@cache
def _known_cues() -> list[str]:
    return sorted({*MOODS, *(word for g in LIBRARY for word in (g.name, *g.tags))})
