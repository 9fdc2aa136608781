"""Reading a cue for what the gesture library does not know: aims, holds, and letting go."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..motion.blending import PARTS
from ..motion.clip.span import Point
from .moves import ARMS

PLAYER = "player"
"""The name in `things` of the one who is spoken to."""

_OWN = r"(?:the |my |your |his |her |their |its )?"
_WITH_HAND = re.compile(
    rf",? ?\b(?:with|using) {_OWN}(?:(left|right) )?(?:index )?(?:hand|arm|finger)\b"
    rf"|(?<= ){_OWN}(left|right) (?:hand|arm|finger) (?=at |to)"
)
_AIM = re.compile(
    r"(?:(?:turns?|turning) (?:(?:\w+ )?head )?(?:to|and) )?"
    r"(?:\w+ly )?(?P<verb>point|gestur|motion|look|glanc|gaz|star|peer|watch)(?:e|es|s|ing)?"
    r"(?: \w+ly| back| over| up| down| across| out| straight| (?:a |\w+ )?finger)*"
    r" (?:at|to|towards?|into) (?P<thing>.+?)"
    r"(?:,? \w+ly)?(?: over there| there| again)?"
)
_POINTS = ("point", "gestur", "motion")
_THE_PLAYER = re.compile(
    r"(?:me|you|him|them|player|user|listener|speaker)(?:'s eyes)?|(?:my|your) eyes"
)
_POSSESSED = re.compile(r"(?:my|your|his|her|their|its) |\w+sel(?:f|ves)$")
_KEEP = re.compile(
    r"(?:keeps?|keeping|holds?|holding|stays?|remains?|stands? with)(?: on| with)? (.+)"
)
_LASTING = re.compile(r"(.+?),? (?:and (?:holds?|keeps?|stays?)\b.*|until .*|from now on)")
_RELEASE = re.compile(
    rf"(?:release|relax|unfold|uncross|unclasp|lower|drop|let go)(?:e?s|ing)?(?: of)?"
    rf"(?: {_OWN}(?P<part>arms?|hands?|pose|hold|gaze))?"
    r"|(?P<limb>arms|hands) down|stops? \w+ing\b.*"
)
_JOINS = re.compile(r"(?<=\w)[-_](?=\w)")
_NARRATOR = re.compile(r"^(?:i|he|she|they|it) ")


@dataclass(frozen=True)
class Aim:
    """A request to point or to look at something."""

    verb: str
    """Either "point" or "look"."""
    thing: str
    """Its name in `things` if it is there, and else as it was written."""
    side: str | None = None
    """The hand that was asked for."""


def tidied(cue: str) -> str:
    """Return a cue as plain words, and without a narrator's "she"."""
    return _NARRATOR.sub("", _plain(cue).rstrip(".!"))


def _plain(text: str) -> str:
    """Return "Look-at-door" as "look at door". Models write cues as our gestures are named."""
    return " ".join(_JOINS.sub(" ", text.lower()).split())


def split_hand(cue: str) -> tuple[str, str | None]:
    """Return a cue without its "with the left hand", and the side that it names, if any."""
    hand = _WITH_HAND.search(cue)
    return " ".join(_WITH_HAND.sub("", cue).split()), hand and (hand[1] or hand[2])


def aim_of(cue: str, things: Mapping[str, Point]) -> Aim | None:
    """Read "point at the table with the left hand". A look at one's own boots is no aim."""
    words, side = split_hand(cue)
    if not (found := _AIM.fullmatch(words)):
        return None
    said = re.sub("^(?:the|that|this|those|these|an?) ", "", found["thing"])
    name = named(said, things) or (PLAYER if _THE_PLAYER.fullmatch(said) else None)
    if name is None and _POSSESSED.match(said):
        return None
    verb = "point" if found["verb"] in _POINTS else "look"
    return Aim(verb, name or said, side)


def named(said: str, things: Collection[str]) -> str | None:
    """Return the one thing that some words name: "oak door" is "door", and "well" "old well"."""
    names = {_plain(name).removeprefix("the "): name for name in things}
    if said in names:
        return names[said]
    # In "the key by the door", the door is not what is meant.
    head = re.split(r" (?:by|near|on|in|behind|beside|under|of|next to) ", said)[0]
    alike = [n for n in names if f" {head}".endswith(f" {n}") or n.endswith(f" {head}")]
    return names[alike[0]] if len(alike) == 1 else None


def kept(cue: str) -> str | None:
    """Return the "your arms crossed" of "keep your arms crossed"."""
    return found[1] if (found := _LASTING.fullmatch(cue) or _KEEP.fullmatch(cue)) else None


def released(cue: str) -> frozenset[str]:
    """Return the parts that a cue such as "uncross your arms" or "stop staring" lets go."""
    if not (found := _RELEASE.fullmatch(cue)):
        return frozenset()
    part = found["part"] or found["limb"] or ""
    return ARMS if part.startswith(("arm", "hand")) else frozenset(PARTS)
