"""What a description must tell of postures, props, legs and fingers, and what it must not."""

import re

import numpy as np
import pytest

from kinesic.motion import describe, parse
from kinesic.motion.intent.patterns import eights
from kinesic.motion.library import edits
from support.clips import anatomical, both, goal, prop, support
from support.sweeps import sweep


def clip(goals=(), props=(), supports=(), duration=3, **tracks):
    lists = {"props": list(props), "supports": list(supports)}
    return anatomical(duration, goals, **tracks) | {k: v for k, v in lists.items() if v}


def said(data):
    return [event.text for event in describe(parse(data))]


def through(part, times, points, **fields):
    return [
        goal(part, time, time, point=[round(float(x), 3) for x in point], **fields)
        for time, point in zip(times, points, strict=True)
    ]


def beats(low, high, count, start=0.4, every=0.5):
    return [[start + every * i / 2, (low, high)[i % 2]] for i in range(2 * count + 1)]


def line(by, times):
    return {"shape": "line", "by": by, "times": times}


def circle(radius, axis, times):
    return {"shape": "circle", "radius": radius, "axis": axis, "times": times}


SEAT = support("hips", "seat", 0, 3)
TURNS = np.linspace(0, 4 * np.pi, 17)
PEDALS = [
    each
    for side, sign in (("left", 1), ("right", -1))
    for each in through(
        f"{side}_foot",
        np.linspace(0, 3, 17),
        [
            (sign * 0.12, 0.3 + sign * 0.14 * np.cos(a), 0.2 + sign * 0.14 * np.sin(a))
            for a in TURNS
        ],
    )
]
BOW = {
    "pelvis__bend": [[0.8, 0], [1.4, 40], [1.8, 40], [2.3, 0]],
    "spine__bend": [[0.8, 0], [1.4, 30], [1.8, 30], [2.3, 0]],
    **both(hip__flexion=[[0.8, 0], [1.4, 42], [1.8, 42], [2.3, 0]]),
}
HEADLINES = {
    "both feet circle twice, while the body sits": clip(PEDALS, supports=[SEAT | {"height": 0.8}]),
    "the right leg lifts twice, .* while the body lies face down, propped": clip(
        supports=[support("elbows", "floor", 0, 3), support("left_toes", "floor", 0, 3)],
        right_hip__flexion=beats(0, -20, 2, every=1.1),
    ),
    "the left leg is crossed over the right, while the body sits": clip(
        supports=[SEAT],
        left_hip__flexion=[[0, 118]],
        left_hip__abduction=[[0, -24]],
        left_hip__rotation=[[0, 20]],
        left_knee__flexion=[[0, 80]],
    ),
    "the ankles are crossed": clip([goal("left_foot", 0.8, 3, point=[-0.2, 0, 0.16])]),
    "the body squats, .* while it leans back on a wall": clip(
        supports=[support("back", "wall", 1, 3)],
        **both(hip__flexion=[[0, 0], [1, 85]], knee__flexion=[[0, 0], [1, 85]]),
    ),
    "the body jumps twice, .* landing on the right foot$": clip(
        root__lift=beats(0, 0.15, 2, start=0.8, every=0.6), left_knee__flexion=[[0, 0], [0.5, 90]]
    ),
    "the right hand swings the stick sideways 5 times at the mouth": clip(
        [
            goal(
                "right_prop_tip",
                0.7,
                2.3,
                target="mouth",
                aim=[1, 0, 0],
                path=line([0.03, 0, 0], 5),
            )
        ],
        [prop("stick", [0.18])],
    ),
    "the right hand holds the stick at the eyes": clip(
        [goal("right_prop_base", 0.8, 2.2, target="eyes", aim=[0, 0, 1])], [prop("stick", [0.35])]
    ),
    "the right hand swings the stick left": clip(
        [
            goal("right_prop_tip", start, end, point=[x, 0.15, 0.4], aim=[x, -1, 0.3])
            for start, end, x in ((0.7, 1.2, -0.35), (1.9, 2.3, 0.15))
        ],
        [prop("stick", [0.9])],
    ),
    "the right hand takes the box from the top of head, .* back, while the body bends": clip(
        [
            goal("right_hand", 0.5, 0.7, target="top_of_head", offset=[0, 0.07, 0], palm="down"),
            goal("right_hand", 1.4, 1.8, point=[-0.55, 0.9, 0.35]),
            goal("right_hand", 2.5, 2.7, target="top_of_head", offset=[0, 0.07, 0], palm="down"),
            goal("left_hand", 1.2, 2, target="belly"),
        ],
        [prop("box", [0.2, 0.08, 0.2], start=0.6, end=2.6)],
        **BOW,
    ),
    "the left hand circles 3 times at the chest": clip(
        [goal("left_hand", 0.6, 2.4, target="chest", path=circle(0.06, "forward", 3))]
    ),
    "the right hand meets the left 3 times, in a fist": clip(
        [
            goal("left_hand", 0.6, 2.4, point=[0, 1.08, 0.33], palm="up"),
            goal("right_hand", 0.6, 2.4, point=[0, 1.3, 0.33], palm="in", shape="fist")
            | {"path": line([0, -0.15, 0], 3)},
        ]
    ),
    "the right hand draws a figure of eight twice": clip(
        through(
            "right_hand",
            np.linspace(0.6, 3.4, 17),
            [(-0.15 + 0.22 * np.sin(a), 1.3 + 0.1 * np.sin(2 * a), 0.35) for a in TURNS],
        ),
        duration=4,
    ),
    "the right hand (drums|wiggles) its fingers 4 times": clip(
        **{
            f"right_{digit}__curl": beats(-0.8, 0.2, 4, start=0.3 + 0.08 * number)
            for number, digit in enumerate(("little", "ring", "middle", "index"))
        }
    ),
}


@pytest.mark.parametrize("pattern", sweep(HEADLINES, 4))
def test_the_action_is_the_headline_on_either_side(pattern):
    assert re.match(f"mainly, {pattern}", said(HEADLINES[pattern])[0])
    other = re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", pattern)
    assert re.match(f"mainly, {other}", said(edits.mirrored(HEADLINES[pattern]))[0])


def test_a_seated_body_is_told_with_what_its_hand_rests_on():
    table = support("right_hand", "table", 0, 3, height=0.74)
    assert "the right hand rests on a table" in said(clip(supports=[SEAT, table]))


def test_hands_under_a_bent_body_are_not_at_the_waist_or_behind_it():
    hands = [
        goal(f"{side}_hand", 0, 3, target=f"{side}_knee", offset=[0, -0.08, 0.2], shape="pinch")
        for side in ("left", "right")
    ]
    hands[0]["path"] = circle(0.04, "up", 3)
    bent = {name: [[0, 1.3 * keys[1][1]]] for name, keys in BOW.items()}
    text = "\n".join(said(clip(hands, **bent)))
    assert "the left hand circles 3 times" in text
    assert not re.search("waist|behind|beside", text)


def test_feet_that_rise_with_the_hips_are_not_lifted():
    pull = clip(
        supports=[support("hands", "bar", 0, 3)], **both(elbow__flexion=beats(0, 120, 2, every=1.2))
    )
    text = "\n".join(said(pull))
    assert "goes up and down twice" in text
    assert "lifts" not in text


@pytest.mark.parametrize(
    ("across", "count"),
    [
        (lambda a: np.sin(2 * a), 3),
        (np.cos, None),
        (lambda a: np.cos(2 * a), None),
        (lambda a: np.sin(3 * a), None),
    ],
    ids=["eight", "circle", "arc", "to and fro along an S"],
)
def test_only_lobes_that_turn_opposite_ways_make_an_eight(across, count):
    angles = np.linspace(0, 6 * np.pi, 150)
    made = eights(np.column_stack([0.3 * np.sin(angles), 0.15 * across(angles), 0 * angles]), 0.1)
    assert (made and made[2]) == count


def held(value):
    return [[0, 0], [0.8, value], [2.2, value], [3, 0]]


BACK = support("back", "floor", 0, 3)
TRIANGLE = [(-0.25, 1.55, 0.4), (-0.25, 1.2, 0.4), (-0.55, 1.2, 0.35)] * 3
STAIRS = [
    {"foot": foot, "point": [x, 0.18 * stair, 0.3 * stair], "time": time}
    for foot, x, stair, time in (
        ("left", 0.1, 1, 0.8),
        ("right", -0.1, 2, 1.5),
        ("left", 0.1, 2, 2.2),
    )
]
TOLD = {
    "lies on its back with its knees up, and lifts its hips twice": clip(
        supports=[BACK, support("feet", "floor", 0, 3)], pelvis__bend=beats(-90, -120, 2, every=1.2)
    ),
    "mainly, the body kneels with its head and both .* on the floor": clip(
        supports=[support(p, "floor", t, 3) for p, t in (("knees", 0), ("hands", 1.2), ("head", 2))]
    ),
    "sits on the floor.*, and rocks twice": clip(
        supports=[support("hips", "floor", 0, 3)], pelvis__bend=beats(-18, -30, 2, every=1.2)
    ),
    "0.[7-9]-3 s: each hand is on the back of head": clip(
        [
            goal(f"{side}_hand", 0.9, 3, target="back_of_head", elbow="out")
            for side in ("left", "right")
        ],
        supports=[BACK],
        head__bend=[[0, 25]],
    ),
    "the body lunges, its left leg .. cm back": clip(supports=[support("hands", "wall", 1, 3)])
    | {"steps": [{"foot": "left", "point": [0.1, 0, -0.6], "time": 1.7}]},
    "steps up 36 cm by 2 stairs": clip() | {"steps": STAIRS},
    "the left foot taps 3 times": clip(left_ankle__dorsiflexion=beats(0, 20, 3)),
    "its right foot at the left knee": clip(
        right_hip__rotation=held(52),
        right_hip__flexion=held(42),
        right_hip__abduction=held(40),
        right_knee__flexion=held(125),
    ),
    "swings up and down 3 times, from hanging to above the head": clip(
        duration=4, **both(shoulder__abduction=beats(0, 165, 3, start=0.2, every=1.2))
    ),
    "the right hand traces a triangle twice": clip(
        through("right_hand", np.linspace(0.6, 3.6, 7), TRIANGLE[:7]), duration=4.2
    ),
    "near the mouth, its fingertip [5-7] cm from it": clip(
        [goal("right_index", 0.8, 2.2, target="mouth", offset=[0, 0, 0.06], fingers="up")]
    ),
    "the head follows the stick": clip(
        [
            goal("right_prop_tip", 0.7, 2.3, point=[-0.2, 1.3, 0.6], path=line([0.4, 0, 0], 3)),
            goal("head", 0.7, 2.3, target="right_prop_tip"),
        ],
        [prop("stick", [0.3])],
    ),
    "mainly, both hands swing the stick left": clip(
        [
            goal("right_hand", start, end, point=point, aim=aim)
            for start, end, point, aim in (
                (0.6, 1, [-0.24, 1.36, 0.18], [-0.3, 0.8, -0.5]),
                (1.18, 1.18, [-0.2, 1.15, 0.3], [-1, 0.2, -0.2]),
                (1.32, 1.32, [0.03, 1.13, 0.42], [0, 0, 1]),
                (1.46, 1.46, [0.25, 1.22, 0.3], [1, 0.2, 0]),
                (1.7, 2, [0.28, 1.38, 0.12], [0.3, 0.6, -0.7]),
            )
        ],
        [prop("stick", [0.85]) | {"hand": "both", "grip": [0.16, 0.07]}],
    ),
    "in a zigzag going right": clip(
        through(
            "right_hand",
            np.linspace(0.6, 2.6, 11),
            [(-0.05 - 0.025 * n, 1.1, 0.35 + 0.06 * (n % 2)) for n in range(11)],
        )
    ),
}


@pytest.mark.parametrize("pattern", sweep(TOLD, 5))
def test_what_is_done_is_told_and_its_side_effects_are_not(pattern):
    text = "\n".join(map(str, describe(parse(TOLD[pattern]))))
    assert re.search(pattern, text)
    assert not re.search("strikes|squats|circles|shakes|nods|is hanging", text)
