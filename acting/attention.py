"""What the head does when it is not talking: nods, looks away, and thought."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from random import Random

from ..motion.arrays import Floats
from .pulses import LEADS, Pulse, chances, controls, flick
from .styles import Temper
from .timeline import Timeline


class Attention(StrEnum):
    IDLE = "idle"
    LISTENING = "listen"
    THINKING = "think"
    TALKING = "talk"


_STIR = {
    Attention.IDLE: 0.45,
    Attention.LISTENING: 0.75,
    Attention.THINKING: 0.6,
    Attention.TALKING: 1.0,
}
_LOOK_SECONDS, _NOD_SECONDS, _TILT_SECONDS = 3.5, 2.4, 2.7
_LONGEST = 5.2
"""The seconds by which any of the three is over."""
_LOOKS_AWAY = {Attention.IDLE: 0.7, Attention.LISTENING: 0.45}
"""The share of chances to look away that are taken. A listener does so about 1 s in 7."""
_SACCADE, _FIXATION_SECONDS = 0.08, 0.8
_FEATURES = ((1.5, 0.0), (-1.5, 0.0), (1.2, 0.3), (-1.2, 0.3), (0.0, 2.2), (0.0, 0.0))
"""Degrees left and down."""
_HEAD_SHARE, _CHEST_SHARE = 0.55, 0.12


def stir(attention: Timeline[Attention], tempers: Timeline[Temper], times: Floats) -> Floats:
    """Return how much the body sways, where neutral talk is 1: (frames,)."""
    doing = sum(share * _STIR[state] for state, share in attention.shares(times, 0.8))
    return doing * sum(share * t.stir for t, share in tempers.shares(times, 0.8))  # pyright: ignore[reportReturnType]


def look_away(turn: float, bend: float, start: float, end: float) -> list[Pulse]:
    """Return a look that is some degrees left and down: the eyes jump, and the head follows."""
    head = {"head.turn": _HEAD_SHARE * turn, "head.bend": _HEAD_SHARE * bend}
    seconds = 0.42 + 0.008 * (abs(turn) + abs(bend))
    return [
        Pulse(controls({"eyes.turn": turn, "eyes.bend": bend}), start, _SACCADE, end, _SACCADE),
        Pulse(controls(head | {"head.side_bend": -0.1 * turn}), start, seconds, end, seconds),
        Pulse(controls({"spine.turn": _CHEST_SHARE * turn}), start + 0.1, 0.9, end + 0.1, 0.9),
    ]


def saccades(seed: int, times: Floats) -> Iterator[Pulse]:
    """Yield the small jumps of eyes that read a face: to one eye, the other, or the mouth."""
    jumps = chances(seed, "saccade", _FIXATION_SECONDS, times, 2 * _SACCADE, until_next=True)
    for (start, dice), (end, _) in pairwise(jumps):
        turn, bend = dice.choice(_FEATURES)
        values = controls({"eyes.turn": turn, "eyes.bend": bend})
        yield Pulse(values, start, _SACCADE / 2, end, _SACCADE / 2)


def somewhere(dice: Random, temper: Temper) -> tuple[float, float]:
    """Return the degrees left and down of a place to look, away from the partner."""
    return dice.choice([-1, 1]) * dice.uniform(12, 28), dice.gauss(1.5 * temper.mood.looks_down, 6)


def nod(degrees: float, peak: float, tempo: float) -> list[Pulse]:
    """Return a nod that is lowest at `peak`. The chin lifts a little first."""
    down = 0.2 / tempo
    return [
        flick(controls({"head.bend": -0.3 * degrees}), peak - down, 0.25 / tempo, down),
        flick(
            controls({"head.bend": degrees, "spine.bend": 0.15 * degrees}), peak, down, 1.6 * down
        ),
    ]


def attend(
    seed: int, attention: Timeline[Attention], tempers: Timeline[Temper], times: Floats
) -> Iterator[Pulse]:
    """Yield the pulses of a character that idles, listens or thinks."""
    for start, dice in chances(seed, "look", _LOOK_SECONDS, times, _LONGEST):
        state, temper = attention.at(start), tempers.at(start)
        if dice.random() * temper.gaze < _LOOKS_AWAY.get(state, 0.0):
            seconds = dice.uniform(0.7, 1.6 if state is Attention.LISTENING else 2.6)
            seconds = min(seconds / min(temper.gaze, 1.0) ** 0.5, 0.9 * _LOOK_SECONDS)
            yield from look_away(*somewhere(dice, temper), start, start + seconds)

    if attention.has(Attention.LISTENING, times[0] - _LONGEST, times[-1] + LEADS):
        yield from _listen(seed, attention, tempers, times)
    for start, end, state in attention.spans(times):
        if state is Attention.THINKING:
            yield from _think(Random(f"{seed} think {start}"), tempers.at(start), start, end)


def _listen(
    seed: int, attention: Timeline[Attention], tempers: Timeline[Temper], times: Floats
) -> Iterator[Pulse]:
    """Nod, and tilt the head."""
    for start, dice in chances(seed, "nod", _NOD_SECONDS, times, _LONGEST):
        if attention.at(start) is Attention.LISTENING and dice.random() < 0.8:
            temper = tempers.at(start)
            degrees = dice.uniform(4.5, 10.0) * min(temper.stir, 1.2)
            tempo, peak = dice.uniform(0.8, 1.1) * temper.tempo, start + 0.6
            for _ in range(dice.choice([1, 1, 2, 2, 3])):
                yield from nod(degrees, peak, tempo)
                degrees, peak = 0.7 * degrees, peak + 0.44 / tempo

    for start, dice in chances(seed, "tilt", _TILT_SECONDS, times, _LONGEST):
        if attention.at(start) is Attention.LISTENING:
            tilt = {"head.side_bend": dice.gauss(0, 4), "head.turn": dice.gauss(0, 3)}
            values = controls(tilt | {"spine.bend": dice.uniform(-0.5, 2.5)})
            yield Pulse(values, start, 0.9, start + dice.uniform(1.5, 4.0), 1.1)


def _think(dice: Random, temper: Temper, start: float, end: float) -> Iterator[Pulse]:
    """Look off to one side, and now and then at another spot there."""
    side = dice.choice([-1, 1])
    bend = dice.choice([-14, 16]) if temper.mood.looks_down < 8 else 18
    yield Pulse(controls({"head.side_bend": 5 * side}), start, 0.8, end, 0.8)
    while start < end:
        until = min(start + dice.uniform(1.2, 2.2), end)
        yield from look_away(side * dice.uniform(22, 38), bend + dice.gauss(0, 5), start, until)
        start = until
