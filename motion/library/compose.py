"""From a request with "then" and "while" to one clip made of library gestures."""

import re
from dataclasses import replace

from ..document import Document, Imported, convert
from ..errors import nearest, quote
from .catalogue import Library
from .choice import Choice
from .combining import combined
from .gesture import UnknownGesture
from .requests import choose, left_over

_MOST_STEPS, _LONGEST_REQUEST = 20, 2000
_THEN = re.compile(
    r"[,.;]?\s*\b(?:and then|then|after that|followed by)\b,?|[;.](?:\s|$)", re.IGNORECASE
)
_WHILE = re.compile(r",?\s*\b(?:while|whilst|as you)\b", re.IGNORECASE)
_AND = re.compile(r",\s*and\b|\band\b|,(?=.*\band\b)", re.IGNORECASE)
_RISES = re.compile(r"\b(?:up|from|ris(?:e|es|ing))\b", re.IGNORECASE)

WAYS_UP = {
    "sit-down": "stand-up",
    "drop-to-knee": "rise-from-knee",
    "lie-down": "get-up-from-floor",
    "die": "get-up-from-floor",
}
"""Each gesture that leaves the body lowered, and the one that undoes it."""

Plan = list[list[Choice]]
"""Steps in order, each with the gestures that it makes at once."""


def compose(request: str, library: Library | None = None) -> Document:
    """Return an `anatomical` clip of a request, such as "sit, then wave twice while nodding"."""
    return as_written(perform_plan(plan(request, library or Library())), "anatomical")


def as_written(document: Document, format: str) -> Document:
    """Return a performance as JSON in a format, which a long recording may be too much for."""
    written = convert(document, format)
    if not written.valid:
        raise UnknownGesture(
            f"{format} cannot hold this motion ({written.problems[0]}) Ask for less of it."
        )
    return written


def plan_expectations(steps: Plan) -> list[str]:
    """Return a lone gesture's expectations. They need not hold once it is joined to another."""
    return steps[0][0].expectations() if len(steps) == len(steps[0]) == 1 else []


def plan_notes(steps: Plan) -> list[str]:
    """Return a sentence for each gesture whose request had words that were passed over."""
    notes = []
    for choice in (choice for step in steps for choice in step if choice.passed_over):
        words = " and ".join(map(quote, choice.passed_over))
        why = ", and it is not aimed at anything" if choice.target else ""
        notes.append(f"Passed over {words}: this is the library's {choice.gesture.name}{why}.")
    return notes


def perform_plan(steps: Plan) -> Document:
    """Return a plan's motion: as `anatomical` JSON, or frame by frame if it has a recording."""
    if len(steps) == 1 and len(steps[0]) == 1:
        return steps[0][0].perform()
    clip = combined(steps)
    if all(choice.gesture.written for step in steps for choice in step):
        return convert(clip, "anatomical", 0.5)
    return Imported.of("anatomical", clip)


def plan(request: str, library: Library) -> Plan:
    """Return the gestures that a request asks for. One that the library lacks raises an error."""
    pieces = _THEN.split(request[:_LONGEST_REQUEST])
    clauses = [clause for clause in pieces if re.search(r"\w", clause)]
    if not 0 < len(clauses) <= _MOST_STEPS or len(request) > _LONGEST_REQUEST:
        raise UnknownGesture(
            f'Ask for 1 to {_MOST_STEPS} gestures in a few words each, as in "wave".'
        )
    steps = [step for clause in clauses for step in _steps(clause, library)]
    # "Stand up" means the way up from wherever the body was last left.
    way_up = None
    for step in steps:
        for index, choice in enumerate(step):
            if way_up and choice.gesture.name in WAYS_UP.values():
                step[index], way_up = replace(choice, gesture=library[way_up]), None
            elif _only_stands(choice) and not _RISES.search(request):
                step[index] = replace(choice, gesture=library["idle"])
            way_up = WAYS_UP.get(choice.gesture.name, way_up)
    return steps


def _only_stands(choice: Choice) -> bool:
    """Say whether "stand" is told how or where, as in "stand nervously": that is no getting up."""
    told = choice.manner.bearing.any() or choice.passed_over
    return choice.gesture.name == "stand-up" and bool(told)


def _steps(clause: str, library: Library) -> Plan:
    if whole := choose(clause, library):
        return [[whole]]
    if len(parts := _WHILE.split(clause)) > 1:
        return [[_required(part, library) for part in parts]]
    # "Nod and wave" is two gestures, but "tilt your head, puzzled" and "up and down" are not.
    for joint in list(_AND.finditer(clause))[:_MOST_STEPS][::-1]:
        if first := choose(clause[: joint.start()], library):
            return [[first], *_steps(clause[joint.end() :], library)]
    raise _refusal(clause, library)


def _required(request: str, library: Library) -> Choice:
    if choice := choose(request, library):
        return choice
    raise _refusal(request, library)


def _refusal(request: str, library: Library) -> UnknownGesture:
    """Return the error for a request that the library lacks, with the gestures nearest to it."""
    names = (gesture.name for gesture in library)
    near = library.search(request)[:3] or [library[nearest(request, names, cutoff=0.0) or ""]]
    hints = [
        f" The phrases of {gesture.name} do not cover {quote(' '.join(spare))}."
        for gesture in near
        if (spare := left_over(request, gesture))
    ]
    return UnknownGesture(
        f"The gesture library has no {quote(request.strip())}. The nearest: "
        f"{', '.join(gesture.name for gesture in near)}.{''.join(hints[:1])}"
    )
