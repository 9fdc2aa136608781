"""What the head, the chest and the brows do with a phrase, whether or not the hands do anything."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from ...motion.body.bones import Side
from ..attention import look_away, nod, somewhere
from ..pulses import Pulse, controls, flick
from ..styles import Temper
from . import meanings
from .stress import STRESSED, Word

_LIFTS_BROWS, _HOW_OFTEN = 0.7, 0.6
"""The prominence from which the brows may mark a word, and how often they do."""


def poses(
    words: Sequence[Word], earliest: float, lead: Side, temper: Temper, dice: Random
) -> Iterator[Pulse]:
    """Head and chest take a new pose for each phrase, and keep it."""
    start, end = max(words[0].start - 0.2, earliest), words[-1].end
    tilt, side = dice.gauss(0, 4), 1 if lead == "left" else -1
    head = {
        "head.side_bend": tilt,
        "head.turn": dice.gauss(0, 3.5),
        "head.bend": dice.gauss(0, 2.5),
    }
    if meanings.is_question(words):
        head |= {"head.side_bend": 7 * np.sign(tilt), "head.bend": -3}
    turn, lean, shift = dice.gauss(0, 6), dice.gauss(0.3, 2.4), dice.gauss(0, 0.011)
    turn += 5 * side * meanings.is_contrast(words)
    trunk = {"spine.turn": 0.6 * turn, "pelvis.turn": 0.4 * turn, "head.turn": -0.7 * turn}
    trunk |= {"spine.bend": lean, "head.bend": -0.7 * lean, "root.forward": 0.004 * lean}
    trunk |= {"root.left": shift, "spine.side_bend": dice.gauss(0, 2.2)}
    stir = min(temper.stir, 1.4)
    yield Pulse(controls(head) * stir, start, 0.55 / temper.tempo, max(end, start + 0.4), 0.7)
    yield Pulse(controls(trunk) * stir, start, 1.0 / temper.tempo, max(end, start + 0.6), 1.1)


def glances(words: Sequence[Word], begins: bool, temper: Temper, dice: Random) -> list[Pulse]:
    """One who `begins` a thought looks away, and ends it looking at the one who hears it."""
    start, end = words[0].start + 0.05, words[-1].stressed_at - 0.35
    likely = (0.8 if begins else 0.45) * (not meanings.is_question(words))
    if not words[-1].ends_sentence:
        end = max(end, words[-1].end - 0.3)
    if end - start < 0.5 or dice.random() * temper.gaze > likely:
        return []
    longest = dice.uniform(1.0, 2.2) / min(temper.gaze, 1.0)
    return look_away(*somewhere(dice, temper), start, min(end, start + longest))


def accents(
    words: Sequence[Word],
    weights: list[float],
    meant: list[str | None],
    temper: Temper,
    dice: Random,
) -> Iterator[Pulse]:
    """The head marks stressed words, and shakes for those that are `meant` to refuse."""
    for word, weight, form in zip(words, weights, meant, strict=True):
        time, force = word.stressed_at, min(weight, 1.2) * min(temper.stir, 1.3)
        if weight < STRESSED or not word.number:
            continue
        if form == "refuse":
            side = dice.choice([-1, 1])
            for step, degrees in enumerate([6, -7, 3.5]):
                turn = controls({"head.turn": side * degrees * force})
                yield flick(turn, time - 0.1 + 0.24 * step, 0.24, 0.26)
        elif dice.random() < 0.7:
            yield from nod(dice.uniform(3.0, 7.0) * force, time + 0.06, temper.tempo**0.5)
        else:
            aside = {"head.side_bend": dice.gauss(0, 3), "head.turn": dice.gauss(0, 3.5)}
            yield flick(controls(aside | {"head.bend": -2.5}) * force, time + 0.04, 0.26, 0.5)


def brows(
    words: Sequence[Word], weights: list[float], dice: Random
) -> Iterator[tuple[float, float, float]]:
    """Yield the start, the end and the strength of each movement of the brows."""
    for word, weight in zip(words, weights, strict=True):
        if word.is_emphasised or (weight > _LIFTS_BROWS and dice.random() < _HOW_OFTEN):
            time = word.stressed_at
            yield (
                time - 0.05,
                time + dice.uniform(0.1, 0.3),
                min(dice.uniform(0.5, 0.9) * weight, 1),
            )
    if meanings.is_question(words):
        yield words[-1].stressed_at - 0.15, words[-1].end + 0.5, 1.0
