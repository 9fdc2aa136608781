"""From a request with "then" and "while" to one clip made of library gestures."""

import re
from dataclasses import replace
from functools import reduce
from math import ceil

from ..blending import crossfade, hold, layer, parts_of
from ..clip import Clip
from ..clip.travel import travel
from ..document import Document, Imported, convert
from ..errors import KinesicError, nearest, quote
from .catalogue import Library
from .choice import Choice
from .gesture import MOST_REPEATS
from .requests import choose, left_over
from .traits import is_lowered, leading_parts, moves_legs

_MOST_STEPS = 20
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


class UnknownGesture(KinesicError):
    """The library has nothing that is what was asked for."""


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
    clip = reduce(_followed_by, steps[1:], _together(steps[0]))
    if all(choice.gesture.written for step in steps for choice in step):
        return convert(clip, "anatomical", 0.5)
    return Imported.of("anatomical", clip)


def plan(request: str, library: Library) -> Plan:
    clauses = [clause for clause in _THEN.split(request[:2000]) if re.search(r"\w", clause)]
    if not 0 < len(clauses) <= _MOST_STEPS or len(request) > 2000:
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
        return [[choose(part, library) or _refuse(part, library) for part in parts]]
    # "Nod and wave" is two gestures, but "tilt your head, puzzled" and "up and down" are not.
    for joint in list(_AND.finditer(clause))[:_MOST_STEPS][::-1]:
        if first := choose(clause[: joint.start()], library):
            return [[first], *_steps(clause[joint.end() :], library)]
    return [[_refuse(clause, library)]]


def _refuse(request: str, library: Library) -> Choice:
    spelt_alike = nearest(request, (gesture.name for gesture in library), cutoff=0.0)
    near = library.search(request)[:3] or [library[spelt_alike or ""]]
    hints = [
        f" The phrases of {gesture.name} do not cover {quote(' '.join(spare))}."
        for gesture in near
        if (spare := left_over(request, gesture))
    ]
    raise UnknownGesture(
        f"The gesture library has no {quote(request.strip())}. The nearest: "
        f"{', '.join(gesture.name for gesture in near)}.{''.join(hints[:1])}"
    )


def _together(choices: list[Choice]) -> Clip:
    """Layer gestures, the first named on top, over whichever of them has the legs."""
    clips = [choice.perform().clip() for choice in choices]
    if len(clips) == 1:
        return clips[0]
    legs = [i for i, clip in enumerate(clips) if moves_legs(clip)]
    if len(legs) > 1:
        # A captured wave sways on its legs, and does not need them.
        legs = [i for i in legs if choices[i].gesture.built_in or _goes(clips[i])] or legs
    lowest = legs[0] if legs else len(clips) - 1
    base, choice, layers = clips.pop(lowest), choices[lowest], clips
    leading = [leading_parts(clip) for clip in layers] + [set() if legs else leading_parts(base)]
    if len(legs) > 1 or sum(map(len, leading)) > len(set().union(*leading)):
        names = " and ".join(choice.gesture.name for choice in choices)
        raise UnknownGesture(f'{names} need the same part of the body. Join them with "then".')

    longest, start = max(clip.duration for clip in layers), 0.0
    if _changes_posture(base):
        start = base.duration
    elif choice.count is None and (choice.gesture.cycle or base.loop) and longest > base.duration:
        begins, ends = choice.gesture.cycle or (0.0, base.duration / choice.gesture.count)
        more = ceil((longest - base.duration) * choice.speed / (ends - begins))
        base = (
            replace(choice, count=min(choice.gesture.count + more, MOST_REPEATS)).perform().clip()
        )
    spoken_for = set().union(*leading)
    for clip in layers[::-1]:
        parts = (set(parts_of(clip)) - spoken_for) | leading_parts(clip)
        base = layer(base, clip, sorted(parts), start)
    return base


def _followed_by(done: Clip, choices: list[Choice]) -> Clip:
    clip = _together(choices)
    if is_lowered(done, -1) and not is_lowered(clip, 0):
        if moves_legs(clip):
            names = " and ".join(choice.gesture.name for choice in choices)
            raise UnknownGesture(f'{names} starts from standing. Put "stand up" before it.')
        clip = replace(layer(hold(done, clip.duration), clip), name=clip.name)
    return crossfade(done, clip, 0.15)


def _goes(clip: Clip) -> bool:
    return bool(travel(clip).any()) or is_lowered(clip, 0) or is_lowered(clip, -1)


def _changes_posture(clip: Clip) -> bool:
    return is_lowered(clip, 0) != is_lowered(clip, -1)
