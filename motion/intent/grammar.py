"""Reading an expectation: phrases joined by "while", "then" and "or"."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from ..body.bones import OTHER_SIDE, SIDES
from ..body.face_words import face_channel_meant
from ..errors import KinesicError, quote, unknown
from .conditions import Opposite, State, Words
from .measures import ANGLES, LINES, POINTS, Measures
from .vocabulary import PHRASES, Phrase

_NAMES = {"part": POINTS[:-1], "other": POINTS, "line": LINES, "angle": ANGLES}
_KINDS = {"part": "part", "other": "part", "line": "line", "angle": "channel"}
_LONGEST = 800

_TIDYING = [
    (r"[\s,]+", " "),
    (r"(?<=\[) | (?=\])", ""),
    (r"\.$|\b(?:the|is|are|at least) ", ""),
    (r" ?°| degrees?\b", " deg"),
    (r"\bonce\b", "1 times"),
    (r"\btwice\b", "2 times"),
    (r"\b(back|for|up|down|out|in)wards?\b", lambda m: "forward" if m[1] == "for" else m[1]),
    (r"\b(upper|prop) (arm|tip|base)", r"\1_\2"),
    (r"\bmakes?( an?)? thumbs?[ _]up", "makes thumb_up"),
    (r"\bboth[ _]", ""),
    (r"\bcounter-?clockwise", "anticlockwise"),
    (r"(index|middle|ring|little) finger\b", r"\1"),
    (r"\b(left|right|other) (?!(?:of|by|and|then|while|or|within|for|at)\b)(?=[a-z])", r"\1_"),
]
_STEP = re.compile(
    r"(?:(?P<when>always|never) )?(?P<phrases>.+?)"
    r"(?: for (?P<seconds>\d{1,3}(?:\.\d+)?) ?s(?:econds?)?)?(?: at (?P<end>start|end))?"
)
_ENDINGS = (r",? for (?:at least )?[\d.]+ ?s(?:econds?)?\b", r",? at (?:the )?(?:start|end)\b")
"""What may follow a step's last phrase, in order, as it is written before tidying."""


@dataclass(frozen=True)
class Condition:
    phrase: Phrase
    words: Words
    clause: str
    """The phrase as it was written, which a condition for each side may share."""
    negated: bool = False

    def state(self, body: Measures) -> State:
        """Return how it stands in each frame. It must not be an event."""
        assert self.phrase.state
        state = self.phrase.state(body, self.words)
        return Opposite(**vars(state)) if self.negated else state

    @property
    def subject(self) -> str:
        return next((self.words[s] for s in ("part", "line", "angle") if s in self.words), "feet")


@dataclass(frozen=True)
class Step:
    """Conditions that hold together."""

    conditions: tuple[Condition, ...]
    when: Literal["ever", "always", "never", "start", "end"]
    seconds: float


Reading = tuple[Step, ...]
"""Steps that follow one another, with every side decided."""


def read(text: str) -> tuple[Reading, ...]:
    """Return each way in which an expectation can be met: each alternative, on either side."""
    if len(text) > _LONGEST:
        raise KinesicError(f"The expectation {quote(text)} is too long. Split it into several.")
    tidy = text.strip().lower()
    for pattern, replacement in _TIDYING:
        tidy = re.sub(pattern, replacement, tidy)
    readings: list[Reading] = []
    try:
        _require_endings_last(text)
        for alternative in tidy.split(" or "):
            for side in SIDES[::-1]:
                reading = tuple(
                    _step(step, own)
                    for step in re.split(" (?:and )?then ", alternative)
                    # What is never to happen is to happen on neither side.
                    for own in (SIDES if step.startswith("never ") else [side])
                )
                if reading not in readings:
                    readings.append(reading)
    except KinesicError as error:
        raise KinesicError(f"In the expectation {quote(text, 120)}: {error}") from None
    return tuple(readings)


def _require_endings_last(text: str) -> None:
    text = " ".join(text.lower().split()).removesuffix(".")
    if early := re.search(f"({'|'.join(_ENDINGS)}),? while ", text):
        steps = re.split("(,? (?:or|(?:and )?then) )", text)
        raise KinesicError(
            f'{quote(early[1].strip(", "))} goes after all that "while" joins. '
            f'Write: "{"".join(map(_with_endings_last, steps))}".'
        )


def _with_endings_last(step: str) -> str:
    for ending in _ENDINGS:
        if found := re.search(ending, step):
            step = re.sub(ending, "", step) + found[0]
    return step


def _step(text: str, side: str) -> Step:
    found = _STEP.fullmatch(text.strip())
    if not found:
        raise KinesicError('a phrase is missing. Write one, such as "hand above head".')
    conditions = tuple(
        c for part in found["phrases"].split(" while ") for c in _conditions(part, side)
    )
    when = found["when"] or found["end"] or "ever"
    has_event = any(condition.phrase.event for condition in conditions)
    if (found["when"] and found["end"]) or (has_event and when not in ("ever", "never")):
        raise KinesicError(
            '"always", "at the start" and "at the end" each stand alone, and only with phrases '
            "about where a part is. Split it into two expectations."
        )
    return Step(conditions, when, float(found["seconds"] or 0))  # pyright: ignore[reportArgumentType]


def _conditions(text: str, side: str) -> list[Condition]:
    """Return one condition, or one for each side if the phrase names both, as "hands" does."""
    negated = text.startswith("not ")
    for phrase in PHRASES:
        if (words := phrase.match(text.removeprefix("not ").strip())) is not None:
            if negated and phrase.event:
                raise KinesicError('"not" goes with phrases about where a part is. Write "never".')
            names = {slot: words[slot] for slot in _NAMES if slot in words}
            both = any(_singular(name, slot) for slot, name in names.items())
            # A count from 0 is a limit on both sides, or the idle one would always meet it.
            # Only one side may have a prop, though.
            if phrase.event and int(words.get("count", 1)) == 0 and "prop" not in text:
                both |= any(name not in _NAMES[slot] for slot, name in names.items())
            return [
                Condition(
                    phrase,
                    words | {s: _on_side(n, s, own) for s, n in names.items()},
                    text,
                    negated,
                )
                for own in (SIDES if both else [side])
            ]
    closest = max(PHRASES, key=lambda phrase: _likeness(text, phrase))
    raise KinesicError(
        f"{quote(text)} is not a phrase that can be measured. The nearest is: {closest.form}."
    )


def _likeness(text: str, phrase: Phrase) -> float:
    keywords = re.findall(r"[a-z]{4,}", phrase.form.partition(" [")[0])
    words = text.split()[1:3] or [text]
    return max(SequenceMatcher(None, word, key).ratio() for word in words for key in keywords)


def _singular(name: str, slot: str) -> str | None:
    part, dot, angle = name.partition(".")
    one = {"feet": "foot", "indexes": "index"}.get(part, part.removesuffix("s")) + dot + angle
    known = _NAMES[slot]
    is_plural = name not in known and f"left_{name}" not in known and f"left_{one}" in known
    return one if is_plural else None


def _on_side(name: str, slot: str, side: str) -> str:
    known = _NAMES[slot]
    bare = _singular(name, slot) or name
    other = bare.removeprefix("other_")
    for candidate in (bare, f"{side}_{bare}", f"{OTHER_SIDE[side]}_{other}"):
        if candidate in known:
            return candidate
    choices = dict.fromkeys([*map(unsided, known), *known])
    meant, trap = (slot == "angle" and face_channel_meant(name)) or (None, "")
    raise KinesicError(f"{unknown(_KINDS[slot], name, choices, meant)} {trap}".strip())


def unsided(name: str) -> str:
    return name.removeprefix("left_").removeprefix("right_")
