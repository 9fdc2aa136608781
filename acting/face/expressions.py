"""What a face says without words: its mood, its attention, and the stress of its speech."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...motion.arrays import Floats
from ...motion.body.face import FACE_CURVES, both_sides
from ...motion.curves import smoothstep
from ..attention import Attention
from ..moods import MOODS
from ..plan import Plan
from ..pulses import LEADS, chances, drift


def _mix(shapes: Mapping[str, float]) -> Floats:
    named = both_sides(shapes)
    return np.array([named.get(name, 0.0) for name in FACE_CURVES])


_RAISED = _mix({"browInnerUp": 0.45, "browOuterUp": 0.6})
_KNITTED = _mix({"browDown": 0.4, "eyeSquint": 0.25, "noseSneer": 0.25})
_PONDERING = _mix({"browDown": 0.3, "eyeSquint": 0.2, "mouthPress": 0.35})
_WARM = _mix({"mouthSmile": 0.22, "cheekSquint": 0.1})
_OF_MOOD = {name: _mix(mood.face) for name, mood in MOODS.items()}
_MOOD_SECONDS, _WAVERS, _WAVER_RATE = 0.6, 0.13, np.array([0.5])
_INTEREST_SECONDS, _LONGEST_INTEREST = 5.0, 2.5

_Showing = Iterator[tuple[Floats, Floats]]
"""Mixes of shapes, each with its weight in every frame."""


def expressions(plan: Plan, times: Floats) -> Floats:
    """Return a face that neither blinks nor speaks: (`FACE_CURVES`, frames)."""
    if not (shown := [*_moods(plan, times), *_attention(plan, times), *_stress(plan, times)]):
        return np.zeros((len(FACE_CURVES), len(times)))
    mixes, weights = zip(*shown, strict=True)
    return np.array(mixes).T @ np.array(weights)


def _moods(plan: Plan, times: Floats) -> _Showing:
    for temper, share in plan.tempers.shares(times, _MOOD_SECONDS):
        if temper.mood.face:
            # No one holds an expression quite still.
            depth = 1 + _WAVERS * np.tanh(drift(plan.seed, "expression", _WAVER_RATE, times)[0])
            yield _OF_MOOD[temper.mood.name], share * depth


def _attention(plan: Plan, times: Floats) -> _Showing:
    for state, share in plan.attention.shares(times, 0.5):
        if state is Attention.THINKING:
            yield _PONDERING, share
    if not plan.attention.has(Attention.LISTENING, times[0] - _LONGEST_INTEREST, times[-1] + LEADS):
        return
    for start, dice in chances(plan.seed, "interest", _INTEREST_SECONDS, times, _LONGEST_INTEREST):
        if plan.attention.at(start) is Attention.LISTENING and dice.random() < 0.6:
            warms = not plan.tempers.at(start).mood.face and dice.random() < 0.5
            weight = _held(times, start, start + dice.uniform(0.7, 1.8), 0.35)
            yield _WARM if warms else _RAISED, dice.uniform(0.5, 0.9) * weight


def _stress(plan: Plan, times: Floats) -> _Showing:
    raised, knitted = [], []
    for phrase in plan.phrases_near(times):
        marked = knitted if "browDown" in plan.tempers.at(phrase.start).mood.face else raised
        marked += [
            (start, min(end, phrase.end + 0.5), strength)
            for start, end, strength in phrase.brows
            if start < phrase.end and start < times[-1] + 1 and end > times[0] - 1
        ]
    for mix, marked in ((_RAISED, raised), (_KNITTED, knitted)):
        if marked:
            start, end, strength = np.array(marked).T[..., None]
            yield mix, (strength * _held(times, start, end, 0.18)).max(axis=0, initial=0.0)


def _held(times: Floats, start: Floats | float, end: Floats | float, seconds: float) -> Floats:
    """Return a weight that is 1 from `start` to `end`, and goes more slowly than it comes."""
    return smoothstep(1 + (times - start) / seconds) * smoothstep(1 - (times - end) / (2 * seconds))
