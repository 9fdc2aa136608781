"""A description begins with what the clip mainly does."""

import re

import numpy as np
import pytest

from kinesic.motion import describe, parse
from kinesic.motion.library import compose, edits
from support.clips import anatomical, both, goal
from support.sweeps import sweep


def held(value, duration=3.0):
    return [[0, 0], [0.6, value], [duration - 0.6, value], [duration, 0]]


def wheel(one, other, size, laps=2):
    """Return two tracks that go round together."""
    times = np.linspace(0, laps, 8 * laps + 1)
    return {
        name: np.column_stack([times + 0.5, size * wave(2 * np.pi * times)]).round(3).tolist()
        for name, wave in ((one, np.sin), (other, np.cos))
    }


def resting(part, on, **fields):
    support = {"part": part, "on": on, "start": 2.8, "end": 4.5, **fields}
    return anatomical(7.5) | {"supports": [support]}


def holding(name, shape, size, *goals, **fields):
    prop = {"name": name, "shape": shape, "size": size, "hand": "right", **fields}
    return anatomical(4, goals) | {"props": [prop]}


RAISED = goal("right_hand", 0.6, 2.4, point=[-0.25, 1.45, 0.35], palm="forward")
LAP = [
    goal("right_index", time, time, point=[-0.15 + 0.2 * np.sin(a), 1.4 + 0.2 * np.cos(a), 0.45])
    for time, a in zip(np.linspace(0.7, 2.3, 9), np.linspace(0, 2 * np.pi, 9), strict=True)
]
PUSH = [
    goal(f"{side}_hand", 3, 3.6, point=[x, 1.35, 0.55])
    for side, x in (("left", 0.15), ("right", -0.15))
]
BEHIND = [goal(f"{side}_hand", 0.7, 2.4, target="lower_back") for side in ("left", "right")]
FOLDED = [
    goal(f"{side}_hand", 0.8, 2.3, target=f"{other}_upper_arm")
    for side, other in (("left", "right"), ("right", "left"))
]
KEYED = {
    "the (left|right) index finger circles once in front of the body": anatomical(
        4.2, LAP + PUSH, right_index__curl=held(-1), right_fingers__curl=held(1)
    ),
    "both hands are held behind the back": anatomical(
        3, BEHIND, **both(ankle__dorsiflexion=-15), head__bend=held(-10)
    ),
    "the body rises on tiptoe": anatomical(3, **both(ankle__dorsiflexion=held(-30))),
    "the arms are folded": anatomical(3, FOLDED, head__turn=25),
    "the head circles twice": anatomical(3, **wheel("head.bend", "head.side_bend", 25)),
    "the hips circle twice": anatomical(3, **wheel("root.forward", "root.left", 0.08)),
    "the (left|right) foot circles twice": anatomical(
        3,
        right_hip__flexion=held(45),
        right_knee__flexion=held(40),
        **wheel("right_ankle.dorsiflexion", "right_ankle.inversion", 20),
    ),
    r".* with 3 fingers out \(index, middle, ring\)": anatomical(
        3,
        [RAISED],
        **{f"right_{digit}.curl": held(-1) for digit in ("index", "middle", "ring")},
        **{f"right_{digit}.curl": held(1) for digit in ("thumb", "little")},
    ),
}
STIR = {"aim": [0, -1, 0], "path": {"shape": "circle", "radius": 0.1, "times": 2}}
THROW = [
    goal("right_hand", time, time, point=point)
    for time, point in ((0.8, [-0.3, 1.6, -0.2]), (1, [-0.3, 1.7, 0.2]), (1.2, [-0.3, 1.4, 0.5]))
]
FURNISHED = {
    "the body sits on a seat 50 cm high": resting("hips", "seat", height=0.5),
    "the body kneels on its left knee": resting("left_knee", "floor"),
    "the body lies on its back": resting("back", "floor"),
    "the body leans back on a wall": resting("back", "wall"),
    "the body hangs from a bar by both hands": resting("hands", "bar"),
    "the tip of the ladle circles twice": holding(
        "ladle", "stick", [0.35], goal("right_prop_tip", 0.8, 3.2, point=[0, 0.9, 0.4], **STIR)
    ),
    "the right hand holds the cup at the mouth": holding(
        "cup", "cup", [0.1], goal("right_prop_tip", 1.2, 2.8, target="mouth")
    ),
    "the right hand throws the stone .* forward": holding("stone", "ball", [0.07], *THROW, end=1),
    "the right hand is held .* in a V sign": anatomical(3, [RAISED])
    | {"shapes": [{"hand": "right", "shape": "v", "start": 0.6, "end": 2.4}]},
}


def summary(data):
    return describe(parse(data))[0].text


@pytest.mark.parametrize("pattern", KEYED)
def test_the_main_action_comes_first_on_either_side_and_at_any_pace(pattern):
    data = KEYED[pattern]
    variants = data, edits.mirrored(data), edits.retimed(data, 0.7), edits.retimed(data, 1.4)
    for variant in sweep(variants, 1):
        assert re.match(f"mainly, {pattern}", summary(variant))


@pytest.mark.parametrize("pattern", sweep(FURNISHED, 2))
def test_props_supports_and_shapes_are_named(pattern):
    assert re.match(f"mainly, {pattern}", summary(FURNISHED[pattern]))


@pytest.mark.parametrize(
    ("request_", "words"),
    sweep(
        [
            ("point up", "index finger pointing up"),
            ("walk", "the body walks"),
            ("jump", "jumps once"),
            ("saw 3 times", "swings the saw forward and back 3 times"),
            ("lift a box", "mainly, both hands lift the box"),
            ("sit up 2 times", "mainly, the body lies on its back, and sits up twice"),
            ("chop wood", "both hands swing the axe"),
            ("sleep", "mainly, the body lies on its back"),
        ],
        4,
    ),
)
def test_what_only_goes_with_an_action_is_not_taken_for_it(request_, words):
    assert words in summary(compose(request_).data)


def test_the_summary_spans_its_action_and_the_details_follow_in_order():
    main, *details = describe(parse(next(iter(KEYED.values()))))
    assert (main.start, main.end) == pytest.approx((0.7, 2.3), abs=0.35)
    assert [event.start for event in details] == sorted(event.start for event in details)
    assert details[-1].end > 3


def test_a_props_story_is_told():
    down = goal("right_prop_tip", 1.6, 2.4, point=[-0.2, 0.6, 0.4], aim=[0, -1, 0])
    data = holding("cane", "stick", [0.5], down, start=0.5, end=3.5)
    text = "\n".join(event.text for event in describe(parse(data)))
    assert re.search("takes the cane.*the cane points down.*puts the cane down", text, re.DOTALL)
