"""What a task's expectations account for: which parts of the body, and when.

A phrase accounts for the parts that it names, in the frames in which it is true, unless it is just
as true of a body that stands and does nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import TypeAlias

import numpy as np

from ...motion.arrays import Mask, runs
from ...motion.body.hands import DIGITS
from ...motion.body.posing import STANDING
from ...motion.body.rig import STANDARD_RIG
from ...motion.clip import Clip
from ...motion.intent import Expectation, conditions, conditions_of_contact, conditions_of_counts
from ...motion.intent.expectations import follow
from ...motion.intent.grammar import Condition, Reading, Step, unsided
from ...motion.intent.measures import AbsentError, Measures

Account: TypeAlias = defaultdict[str, Mask]
"""The frames that are accounted for, of "head", "shoulders", "left_arm", "right_arm", "trunk" and
"legs", and of the whole body's "heading" and "flight". An action may bring further aspects."""

ARMS = ("left_arm", "right_arm")

_HAND = {"hand", "wrist", "palm", "elbow", "prop", "prop_tip", "prop_base", *DIGITS}
_ARM = _HAND | {"arm", "upper_arm", "forearm"}
_LOWER_LEG = {"knee", "shin", "ankle", "foot", "feet", "toes", "heel"}
_LEGS = _LOWER_LEG | {"hips", "hip", "thigh", "leg"}
_TRUNK = {"trunk", "spine", "neck", "back_of_neck", "chest", "belly", "back", "lower_back"}
_WHOLE_BODY = {"trunk", "legs"}
_GOING = (conditions.moves, conditions.changes)
_BARELY = 3.0
"""Centimetres."""
_HANDLING = 0.5
"""Seconds."""


@cache
def standing() -> Measures:
    """Return the measurements of a body that does nothing."""
    root = np.tile(STANDARD_RIG.positions[0], (2, 1))
    return Measures(Clip("standing", 1.0, np.array([STANDING, STANDING]), root))


def account_of(body: Measures, expectations: Iterable[Expectation]) -> Account:
    readings = (r for each in expectations for r in each.readings if follow(body, r)[0])
    evidence = [each for reading in readings for each in _evidence(body, reading)]
    known = {a for condition, aspects, _ in evidence if not _qualifies(condition) for a in aspects}
    account: Account = defaultdict(lambda: np.zeros(body.clip.frames, dtype=bool))
    for condition, aspects, frames in evidence:
        for aspect in aspects - known if _qualifies(condition) else aspects:
            account[aspect] |= frames
    return account


def _qualifies(condition: Condition) -> bool:
    """Say whether almost any movement makes a phrase true, which then tells only its manner."""
    if condition.phrase.state is conditions.beside:
        with suppress(AbsentError):
            return condition.state(standing()).margin[0] > -_BARELY
    return condition.phrase.state is conditions.speed


def _evidence(body: Measures, reading: Reading) -> Iterator[tuple[Condition, set[str], Mask]]:
    found = [each for step in reading if step.when != "never" for each in _shown(body, step)]
    # Any action has a way in and a way out, so those count only where nothing more is said.
    telling = (c for c, _ in found if c.phrase.event not in _GOING and not _qualifies(c))
    known = {aspect for condition in telling for aspect in _aspects(condition)}
    for condition, frames in found:
        aspects = _aspects(condition)
        if "prop" in condition.clause and any(prop.both for prop in body.clip.props):
            aspects |= set(ARMS)
        if "prop" in condition.subject:
            frames = frames & _in_hand(body.clip)
        going = condition.phrase.event in _GOING
        yield condition, aspects - known if going else aspects, frames
        if condition.phrase.state is conditions_of_contact.holds:
            # A thing is taken from wherever it lies, and put down anywhere.
            yield condition, _WHOLE_BODY, np.diff(frames, prepend=frames[0])


def _in_hand(clip: Clip) -> Mask:
    """Return the frames in which a prop is handled. One that lies somewhere asks for nothing."""
    times = clip.times
    held = [(p.taken - _HANDLING <= times) & (times <= p.released + _HANDLING) for p in clip.props]
    return np.any([times < 0, *held], axis=0)


def _shown(body: Measures, step: Step) -> Iterator[tuple[Condition, Mask]]:
    """Yield each of a step's conditions that asks for movement, with the frames that show it."""
    frames = np.arange(body.clip.frames)
    states = [c for c in step.conditions if c.phrase.state]
    holding = np.all([frames >= 0, *(c.state(body).holds for c in states)], axis=0)
    for start, stop in runs(holding):
        at_its_end = {"start": start == 0, "end": stop == len(frames)}.get(step.when, True)
        if stop - start <= round(step.seconds * body.clip.fps) or not at_its_end:
            continue
        stretch = slice(start, stop)
        outcomes = [
            (c, c.phrase.event(body, c.words, stretch)) for c in step.conditions if c.phrase.event
        ]
        if any(outcome.done_at is None for _, outcome in outcomes):
            continue
        yield from ((c, (start <= frames) & (frames < stop)) for c in states if _asks(c))
        for event, outcome in outcomes:
            for first, last in outcome.during:
                yield event, (start + first <= frames) & (frames <= start + last)


def _asks(state: Condition) -> bool:
    with suppress(AbsentError):
        return not state.state(standing()).holds[0]
    return not state.negated


def _aspects(condition: Condition) -> set[str]:
    words, phrase = condition.words, condition.phrase
    line, way, other = (words.get(slot, "") for slot in ("line", "way", "other"))
    turned = "spot" in words or any(each in way for each in ("left", "right", "back"))
    if line in ("hips", "chest", "head") and turned:
        return {"heading", "head"} if line == "head" else {"heading"}
    if words.get("angle") == "pelvis.turn":
        return {"heading"}

    aspects = _moved_by(condition.subject, "part" in words)
    touches = phrase.event is conditions_of_counts.meets or (
        phrase.state is conditions.near and words["verb"] != "far from"
    )
    if touches and unsided(other) in _HAND:
        aspects |= _moved_by(other, True)
    far_down = "spot" in words or unsided(other) in {"floor", *_LOWER_LEG}
    if touches and "legs" in aspects and unsided(other) not in {"floor", *_LEGS}:
        aspects.add("trunk")
    if "surface" in words or (touches and far_down and "legs" not in aspects):
        aspects |= _WHOLE_BODY
    rises = condition.subject == "hips" and (way == "up" or words.get("axis") == "vertically")
    if rises or ("legs" in aspects and (other == "floor" or "surface" in words)):
        aspects.add("flight")
    return aspects


def _moved_by(subject: str, is_point: bool) -> set[str]:
    """Return what has to move for a point, a line or a channel to."""
    name = unsided(subject).partition(".")[0]
    if name in ("face", "eye"):
        return set()
    if name == "clavicle" or (name == "shoulder" and is_point):
        return {"shoulders"}
    if name in _ARM or name in ("shoulder", "fingers"):
        return {subject.partition("_")[0] + "_arm"}
    if name == "pelvis":
        return set(_WHOLE_BODY)
    if name in _LEGS:
        return {"legs"}
    if name in _TRUNK:
        return {"trunk"}
    return {"head", "trunk"} if is_point else {"head"}
