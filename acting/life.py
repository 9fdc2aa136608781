"""The life layer: breath, sway, shifts of weight from foot to foot, and a rare fidget."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from random import Random

import numpy as np

from ..motion.arrays import Floats
from ..motion.body.bones import SIDES
from ..motion.library.bearings import BEARINGS
from .moods import Mood
from .pulses import ACTORS_KEPT, CONTROL, Pulse, chances, controls, drift, flick
from .styles import Temper
from .timeline import Timeline

_BREATH_SECONDS, _BREATH_RATES = 3.9, np.array([0.13, 0.2])
_INHALED = controls({"spine.bend": -1.3, "head.bend": 1.0, "clavicle.elevation": 1.5})

# Each way in which a body drifts while it talks: turns a second, and degrees or metres. The parts
# move in twos and threes, as one that leans is caught by the next.
_SWAYS = [
    (0.6, {"root.left": 0.014, "pelvis.side_bend": -1.0, "spine.side_bend": 1.7}),
    (1.4, {"root.left": 0.005, "pelvis.side_bend": -0.5, "head.side_bend": 0.9}),
    (0.65, {"root.forward": 0.014, "pelvis.bend": -0.9, "spine.bend": 0.2}),
    (1.6, {"root.forward": -0.004, "spine.bend": 1.4, "head.bend": -0.8}),
    (0.6, {"pelvis.turn": 3.0, "spine.turn": 1.2, "head.turn": -3.0}),
    (1.4, {"pelvis.turn": 0.7, "spine.turn": 1.8, "head.turn": -1.5}),
    (1.2, {"spine.side_bend": 1.2, "head.side_bend": -0.8}),
    (1.5, {"knee.flexion": 1.9}),
    (2.1, {"head.turn": 2.3, "head.side_bend": -0.6}),
    (2.8, {"head.bend": 2.0}),
    (1.6, {"head.side_bend": 2.0}),
]
_ARM_SWAYS = [
    (1.1, {"shoulder.flexion": 2.0, "elbow.flexion": 2.2}),
    (0.9, {"shoulder.rotation": 3.0, "shoulder.abduction": 0.7, "clavicle.protraction": 0.8}),
    (0.7, {"elbow.pronation": 5.0, "wrist.flexion": 2.5}),
]
_SWAYS += [
    (rate, {f"{side}_{name}": value for name, value in named.items()})
    for side in SIDES
    for rate, named in _ARM_SWAYS
]
_SWAY_RATES = np.array([rate for rate, _ in _SWAYS])
_SWAY_SHAPES = np.array([controls(named) for _, named in _SWAYS])

_AT_EASE = {
    "knee.flexion": 5.5,
    "shoulder.flexion": -3.0,
    "shoulder.rotation": -9.0,
    "elbow.flexion": 9.0,
    "elbow.pronation": 8.0,
}
_ON_THE_LEFT_FOOT = controls(
    {"root.left": 0.047, "pelvis.side_bend": -4.0, "pelvis.turn": 4.0, "spine.side_bend": 5.4}
    | {"spine.turn": -2.0, "head.turn": -2.0}
)
_SHIFT_SECONDS, _FIDGET_SECONDS = 5.5, 9.0
_LONGEST = 3.0
"""The seconds by which a shift or a fidget is over."""
_MOOD_SECONDS = 0.9

# What a fidget moves, with `SIDE` for either side, and its seconds out, held and back.
_FIDGETS = [
    ({"spine.bend": -3.5, "head.bend": 1.0, "clavicle.elevation": 5}, (1.1, 0.2, 1.4)),
    ({"SIDE_clavicle.elevation": 6, "SIDE_clavicle.protraction": -7}, (0.6, 0.1, 0.8)),
    (
        {"SIDE_elbow.flexion": 20, "SIDE_shoulder.flexion": -7, "SIDE_wrist.flexion": 14},
        (0.7, 0.6, 0.9),
    ),
    (
        {"SIDE_elbow.pronation": -26, "SIDE_wrist.flexion": -12, "SIDE_elbow.flexion": 8},
        (0.5, 0.3, 0.7),
    ),
]


def sway(seed: int, times: Floats, stir: Floats) -> Floats:
    """Return the breath, and the drift of a body that is never quite still: (frames, controls)."""
    uneven, depth = drift(seed, "breath", _BREATH_RATES, times)
    phase = 2 * np.pi * (times / _BREATH_SECONDS + 0.22 * uneven)
    # The breath comes in faster than it goes out.
    inhaled = np.sin(phase + 0.35 * np.sin(phase)) / 2 * (1 + 0.25 * depth)
    swaying = drift(seed, "sway", _SWAY_RATES, times) * stir
    return inhaled[:, None] * _INHALED + swaying.T @ _SWAY_SHAPES


def bearing(seed: int, tempers: Timeline[Temper], times: Floats) -> tuple[Floats, Floats]:
    """Return how the trunk is carried, and how legs and hanging arms are: (frames, controls)."""
    felt, shares = zip(*tempers.shares(times, _MOOD_SECONDS), strict=True)
    trunk, limbs = np.array(shares).T @ np.stack([_carried(seed, t.mood) for t in felt], axis=1)
    return trunk, limbs


@lru_cache(maxsize=ACTORS_KEPT)
def _carried(seed: int, mood: Mood) -> Floats:
    dice, trunk = Random(f"{seed} bearing"), BEARINGS[mood.name]
    uneven = controls({f"{side}_elbow.flexion": dice.uniform(-4, 5) for side in SIDES})
    limbs = controls(_AT_EASE) + uneven + controls(mood.stance)
    return np.array([np.pad(trunk, (0, len(CONTROL) - len(trunk))), limbs])


def shifts_of_weight(seed: int, tempers: Timeline[Temper], times: Floats) -> Iterator[Pulse]:
    """Yield a pulse for each stretch in which the weight stays where it is."""
    shifts = []
    for start, dice in chances(seed, "weight", _SHIFT_SECONDS, times, _LONGEST, until_next=True):
        side = (-1) ** (int(start // _SHIFT_SECONDS) + seed) * dice.choice([1, 1, 1, 0.2, -0.7])
        far = dice.uniform(0.6, 1.0) * min(tempers.at(start).stir, 1.25)
        shifts.append((start, dice.uniform(1.2, 2.0), side * far))
    for (start, rise, weight), (end, fall, _) in pairwise(shifts):
        # The hip that juts out takes its arm with it.
        arm = controls({f"{SIDES[weight < 0]}_shoulder.abduction": 3.0 * abs(weight)})
        yield Pulse(_ON_THE_LEFT_FOOT * weight + arm, start, rise, end, fall)
        # Both knees give a little as the weight passes between them.
        yield flick(controls({"knee.flexion": 2.0}), start + rise / 2, rise / 2, rise * 0.7)


def shifts_in_a_seat(seed: int, times: Floats) -> Iterator[Pulse]:
    """Yield the leans of one who sits, which take the place of shifts of weight."""
    leans = chances(seed, "seat", _SHIFT_SECONDS, times, _LONGEST, until_next=True)
    for (start, dice), (end, _) in pairwise(leans):
        bend, side, turn = dice.uniform(3, 14), dice.uniform(-5, 5), dice.uniform(-6, 6)
        trunk = {"spine.bend": bend, "spine.side_bend": side, "spine.turn": turn}
        head = {name.replace("spine", "head"): -0.7 * value for name, value in trunk.items()}
        yield Pulse(controls(trunk | head), start, 1.5, end, 1.5)


def fidgets(seed: int, times: Floats) -> Iterator[Pulse]:
    for start, dice in chances(seed, "fidget", _FIDGET_SECONDS, times, _LONGEST):
        (named, (rise, held, fall)), side = dice.choice(_FIDGETS), dice.choice(SIDES)
        values = controls({name.replace("SIDE", side): value for name, value in named.items()})
        if dice.random() < 0.7:
            yield Pulse(values * dice.uniform(0.6, 1.1), start, rise, start + rise + held, fall)
