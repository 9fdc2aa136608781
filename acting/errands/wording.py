"""Reading a cue such as "hands the mug to Bram" as an `Errand`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ...motion.clip.span import Point
from ..directions import PLAYER, aim_of, named, split_hand, tidied
from ..things import is_point

FLOOR, BACK = " floor", " back"
"""Places to put a thing. No name begins with a space."""
_IN_WORDS = {
    "go": ("go", "to"),
    "face": ("face", ""),
    "sit": ("sit", "on"),
    "take": ("pick up", "from"),
    "put": ("put down", "on"),
    "give": ("give", "to"),
    "shake": ("shake hands", "with"),
}


@dataclass(frozen=True)
class Errand:
    verb: Literal["go", "face", "sit", "take", "put", "give", "shake"]
    thing: str | None = None
    """What is taken, put or given."""
    target: str | Point | None = None
    """Where it goes or is put, or who it is with. Without one, the verb finds its own."""
    hand: str | None = None
    route: tuple[Point, ...] = ()

    def __str__(self) -> str:
        target = self.target if self.target not in (FLOOR, BACK) else None
        verb, link = _IN_WORDS[self.verb]
        return " ".join(filter(None, [verb, self.thing, target and f"{link} {target}".strip()]))


@dataclass(frozen=True)
class Names:
    """What a cue may name."""

    things: Collection[str]
    people: Collection[str]
    """The other actors, and the player if the game has placed one."""
    has_seat: bool
    it: str | None
    """What is held, or else was last spoken of."""


def _verbs(words: str) -> str:
    """Return a pattern for some verbs in any of their present forms."""
    forms = (rf"{w[:-1]}(?:{w[-1]}(?:e?s|{w[-1]}?ing)?|ing|ies)" for w in words.split())
    return rf"(?:\w+ly )?(?:{'|'.join(forms)})"


_WAY = r"(?: (?:over|up|back|across|closer|off|on|down|along|straight|right|a?round|\w+ly))*"
_ASIDE = r"(?: (?P<{}>down|back|away|aside))*"
_WALKS = _verbs("go walk head move come step stroll stride wander hurry run return cross amble")
_GIVES = _verbs("give hand pass offer bring serve deliver")
_PUTS = _verbs("put set place lay leave drop rest return")
_TAKES = _verbs("grab take lift fetch get collect retrieve snatch seize accept receive grasp")
_SEAT = rf"(?:{_verbs('sit')}(?: back)?(?: down)?|(?:{_verbs('take have')}|has) (?:a|\w+) seat)"
_FORMS = [
    (verb, re.compile(pattern))
    for verb, pattern in [
        ("go", rf"(?:{_WALKS}|{_verbs('make')} \w+ way){_WAY} (?:to|towards?) (?P<target>.+)"),
        ("go", rf"{_verbs('approach join')} (?P<target>.+)"),
        ("go", rf"{_verbs('come')}(?: over)? (?P<target>here|closer)"),
        ("face", rf"(?:{_verbs('turn')}{_WAY} (?:to )?)?{_verbs('face')} (?P<target>.+)"),
        ("face", rf"{_verbs('turn')}{_WAY} (?:to|towards?) (?P<target>.+)"),
        ("sit", rf"{_SEAT}(?: \w+ly)?(?: (?:on|onto|upon|in|at|by|beside|with) (?P<target>.+))?"),
        ("shake", rf"(?:{_verbs('shake')} hands?|handshake) with (?P<target>.+)"),
        ("shake", rf"{_verbs('shake')} (?P<target>.+?)(?:'s|'| by the)? hand"),
        ("give", rf"{_GIVES}{_WAY} (?P<thing>.+?){_WAY} to (?P<target>.+)"),
        ("give", rf"{_verbs('take carry return')} (?P<thing>.+?){_WAY} to (?P<target>.+)"),
        ("give", rf"{_GIVES}{_WAY} (?P<thing>.+?){_WAY}(?: here)?"),
        (
            "put",
            rf"{_PUTS}{_ASIDE.format('before')} (?P<thing>.+?){_ASIDE.format('after')}(?: \w+ly)?"
            r"(?: (?:on top of|on|onto|upon|at|to) (?P<target>.+)| t?here)?",
        ),
        ("put", rf"(?:{_PUTS} down|{_verbs('let')} go of (?P<thing>.+))"),
        (
            "take",
            rf"(?:{_TAKES}|{_verbs('pick')}|{_verbs('reach')} for)(?: up| down| back| hold of)? "
            r"(?P<thing>.+?)(?: up| down| back)?(?: (?:from|off of|off) (?P<target>.+))?",
        ),
    ]
]
_GIVES_SOMEONE = re.compile(rf"(?:{_GIVES}|{_verbs('fetch get')}) (.+?)(?: back)?")
_JUST_GOES = re.compile(rf"{_WALKS}(?: there)?|{_verbs('follow')} (?:the )?(?:route|path)")
_CLAUSES = re.compile(
    r",? (?:and then|and|then) |[,;] (?![-\d. ])| to (?=pick |get |fetch |grab |sit )"
)
_ARTICLE = re.compile(r"^(?:the|that|this|those|these|an?|some|my|your|his|her|their|its) ")
_MANNER = re.compile(r",? (?:\w+ly|again|now|over there|there|for (?:me|you))$")
_NO_NAME = re.compile(r"(?:^| )(?:at|to|with|from|for|off|and)\b|^(?:on|in|of) |(?:\S+ ){4}")
_YOU = re.compile(r"(?:me|my|you|your|him|his|her|them|player|here|closer)(?:'s hands?)?")
_NUMBER = r"(-?\d{1,6}(?:\.\d+)?(?:e-?\d{1,2})?)"
_POINT = re.compile(rf"[(\[]? ?{_NUMBER}[, ]+{_NUMBER}[, ]+{_NUMBER} ?[)\]]?")
_LONGEST = 300


def errands_in(cue: str, names: Names, route: tuple[Point, ...] = ()) -> list[Errand | str]:
    """Return a cue's clauses in order, as errands or as words; or nothing, if none is an errand.

    The first errand goes by `route`.
    """
    text = tidied(cue).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if route and _JUST_GOES.fullmatch(text):
        return [Errand("go", target=route[-1], route=route[:-1])]
    if len(text) > _LONGEST:
        return []
    is_one = not _CLAUSES.search(text) or any(
        _CLAUSES.search(name) and name.lower() in text for name in names.things
    )
    clauses = list[Errand | str]()
    for words in [text] if is_one else _CLAUSES.split(text):
        if errand := _read(words, names):
            errand, route = replace(errand, route=route), ()
            spoken_of = errand.target if errand.target in names.things else None
            names = replace(names, it=errand.thing or names.it or str(spoken_of or "") or None)
        if not words.endswith("ly") or " " in words:
            clauses.append(errand or words)
    return clauses if any(isinstance(clause, Errand) for clause in clauses) else []


def _read(words: str, names: Names) -> Errand | None:
    words, side = split_hand(words)
    errand = None if aim_of(words, {}) else next(_readings(words, names), None)
    return errand and replace(errand, hand=side)


def _readings(words: str, names: Names) -> Iterator[Errand]:
    if found := _GIVES_SOMEONE.fullmatch(words):
        parts = found[1].split()
        for count in range(1, len(parts)):
            who = _person(" ".join(parts[:count]), names, known=False)
            if who and (thing := _thing(" ".join(parts[count:]), names)):
                yield Errand("give", thing, who)
    for verb, form in _FORMS:
        if found := form.fullmatch(words):
            yield from _meant(verb, found.groupdict(), names)


def _meant(verb: str, said: dict[str, str | None], names: Names) -> Iterator[Errand]:
    """Yield the errand that some words mean, if the scene has all that they name."""
    where = said.get("target") or ""
    thing = _thing(said.get("thing") or "it", names) if "thing" in said else None
    person = _person(where, names, known=verb in ("go", "face", "shake"))
    spot = _point(where) or _thing(where, names)
    match verb:
        case "go" | "face" if person or spot:
            yield Errand(verb, target=person or spot)
        case "sit" if (spot and not person) or (names.has_seat and not _is_floor(where)):
            yield Errand(verb, target=person or spot)
        case "shake" if person:
            yield Errand(verb, target=person)
        case "give" | "put" if thing and (person or (verb == "give" and not where)):
            yield Errand("give", thing, person or PLAYER)
        case "give" | "put" if thing and (spot or not where or _is_floor(where)):
            back = BACK if "back" in (said.get("before"), said.get("after")) else None
            yield Errand("put", thing, spot or (FLOOR if where else back))
        case "take" if thing:
            yield Errand(verb, thing, person)
        case _:
            pass


def _is_floor(words: str) -> bool:
    return _ARTICLE.sub("", _MANNER.sub("", words)) in ("floor", "ground")


def _point(words: str) -> Point | None:
    found = _POINT.fullmatch(words)
    point = found and (float(found[1]), float(found[2]), float(found[3]))
    return point if is_point(point) else None


def _thing(words: str, names: Names) -> str | None:
    if _MANNER.sub("", words) in ("it", "this", "that"):
        return names.it
    return _among(words, names.things)


def _person(words: str, names: Names, *, known: bool) -> str | None:
    """With `known`, the player counts only if the game has said where they are."""
    others = [name for name in names.people if name != PLAYER]
    if name := _among(re.sub(r"'s hands?$", "", words), others):
        return name
    is_player = _YOU.fullmatch(_MANNER.sub("", words).removeprefix("the "))
    return PLAYER if is_player and (PLAYER in names.people or not known) else None


def _among(words: str, names: Collection[str]) -> str | None:
    for said in (words, _MANNER.sub("", words)):
        said = _ARTICLE.sub("", said)
        name = named(said, names) if said else None
        if name and (said == tidied(name) or not _NO_NAME.search(said.partition(" by ")[0])):
            return name
    return None
