"""Each natural way to write N swings, circles or steps counts as N, and as nothing else."""

import re
from itertools import product

import numpy as np
import pytest

from kinesic.motion import describe, parse, score
from kinesic.motion.intent import check_expectations
from kinesic.motion.library import edits
from support import clips
from support.clips import anatomical, both, goal, step, support
from support.sweeps import sweep

COUNTS = range(1, 7)

# The values before the repeats, those that are repeated, and those after.
SWINGS = {
    "from the middle": ([0], [25, -25], [0]),
    "through the middle": ([0], [25, 0, -25, 0], []),
    "from one end": ([0, 25], [-25, 25], [0]),
    "starting at one end": ([25], [-25, 25], []),
    "starting at one end, and coming to rest": ([25], [-25, 25], [0]),
    "settling past the middle": ([0, 25], [-25, 25], [-7, 0]),
    "one-sided": ([0], [24, 0], []),
    "one-sided, not all the way back": ([0], [24, 6], [0]),
    "one-sided, with a rebound": ([0], [22, -7], [0]),
    "one-sided, with a wind-up and a settling": ([0, -5], [22, -5], [3, 0]),
}
# The same about a place that is far along the same axis, to which the way takes longer.
FAR_SWINGS = {
    "from the middle": ([40], [48, 32], [40]),
    "from the middle, back first": ([40], [32, 48], [40]),
    "from the near end": ([32], [48, 32], []),
    "from the far end": ([48], [32, 48], []),
}


def written(way, count):
    before, repeated, after = way
    return [*before, *repeated * count, *after]


def timed(values, start=0.0, beat=0.3):
    return [[round(start + beat * index, 3), value] for index, value in enumerate(values)]


def assert_counts(data, sentence, verb, count, *, always_said=True):
    """Check the clip as it is, mirrored, slower and faster."""
    variants = data, edits.mirrored(data), edits.retimed(data, 0.7), edits.retimed(data, 1.4)
    for variant in sweep(variants, 2):
        clip = parse(variant).clip()
        asked = [sentence.format(n) for n in (count - 1, count, count + 1)]
        verdicts = check_expectations(clip, asked)
        assert [verdict.met for verdict in verdicts] == [False, True, False], verdicts[1].detail
        text = " ".join(event.text for event in describe(clip))
        said = re.findall(rf"{verb} (once|twice|\d+)", text)
        counts = {int({"once": 1, "twice": 2}.get(word, word)) for word in said}
        assert counts == {count} or not (counts or always_said), text


@pytest.mark.parametrize(("way", "count"), sweep(product(SWINGS, COUNTS), 11))
def test_nods_and_shakes(way, count):
    channel, verb = ("head.bend", "nods") if "one-sided" in way else ("head.turn", "shakes")
    keys = timed(written(SWINGS[way], count))
    data = anatomical(keys[-1][0], **{channel: keys})
    assert_counts(data, channel + " oscillates {} times", verb, count, always_said=count > 1)


@pytest.mark.parametrize(("way", "count"), sweep(product(FAR_SWINGS, COUNTS), 5))
def test_swings_whose_way_in_and_out_is_along_them(way, count):
    keys = timed(written(FAR_SWINGS[way], count), start=0.5)
    end = keys[-1][0] + 0.5
    data = anatomical(end, spine__bend=[[0, 0], *keys, [end, 0]])
    verb = "rocks forward and back"
    assert_counts(data, "spine.bend oscillates {} times", verb, count, always_said=count > 1)


@pytest.mark.parametrize(
    ("count", "way", "axis"),
    sweep(product(COUNTS, ["from the middle", "from one end", "one-sided"], [0, 1]), 5),
)
def test_a_hand_that_is_raised_and_swung(axis, way, count):
    asked, said = [("sideways", "sideways"), ("vertically", "up and down")][axis]
    keys = timed(written(SWINGS[way], count), start=0.7)
    points = [[-0.3, 1.4, 0.33] + np.eye(3)[axis] * value / 200 for _, value in keys]
    goals = [
        goal("right_hand", time, time, point=point.tolist())
        for (time, _), point in zip(keys, points, strict=True)
    ]
    sentence = f"hand oscillates {asked} {{}} times"
    data = anatomical(keys[-1][0] + 0.7, goals)
    assert_counts(data, sentence, f"swings {said}", count, always_said=count > 1)


LAPS = [(0.06, 1), (0.15, 1), (0.15, 2), (0.06, 3), (0.15, 5)]


@pytest.mark.parametrize(
    ("laps", "start"), sweep(product(LAPS, [0, 0.25, 0.5, "from the middle"]), 2)
)
def test_circles(laps, start):
    radius, count = laps
    turns = 2 * np.pi * (np.arange(8 * count + 1) / 8 + (0 if isinstance(start, str) else start))
    offsets = radius * np.column_stack([np.sin(turns), np.cos(turns), 0 * turns])
    if isinstance(start, str):
        offsets = np.pad(offsets, ((1, 1), (0, 0)))
    keys = timed((offsets + np.array([-0.2, 1.3, 0.35])).tolist(), start=0.7, beat=0.12)
    goals = [goal("right_hand", time, time, point=point) for time, point in keys]
    assert_counts(anatomical(keys[-1][0] + 0.7, goals), "hand circles {} times", "circles", count)


@pytest.mark.parametrize(("stride", "count"), sweep(product([0, 0.3], COUNTS), 3))
def test_steps(stride, count):
    steps = [
        {
            "foot": ("left", "right")[index % 2],
            "point": [(0.15 + 0.08 * (index // 2 % 2)) * (-1) ** index, 0, stride * (index + 1)],
            "time": 0.8 + 0.6 * index,
        }
        for index in range(count)
    ]
    data = anatomical(1 + 0.6 * count) | {"steps": steps}
    assert_counts(data, "feet take {} steps", "take", count, always_said=count > 1)


def test_two_shakes_are_not_three():
    clip = parse(anatomical(1.5, head__turn=timed([0, 25, -25, 25, -25, 0]))).clip()
    (verdict,) = check_expectations(clip, "head.turn oscillates 3 times by 10")
    assert not verdict.met
    assert verdict.detail == "head.turn goes to and fro 2 times, in strokes of about 50"


@pytest.mark.parametrize(
    "values",
    [[0, 30, -25, 20, -15, 14, -10, 0], [0, 24, 0, 17, 0, 11, 0], [0, 12, 0, 18, 0, 26, 0]],
)
def test_swings_that_fade_or_grow_are_all_counted(values):
    keys = timed(values)
    data = anatomical(keys[-1][0], head__turn=keys)
    assert_counts(data, "head.turn oscillates {} times", "shakes", 3)


@pytest.mark.parametrize("count", sweep(range(2, 7), 2))
def test_a_way_in_that_passes_on_the_beat_by_chance_is_no_swing(count):
    knocks = timed([120, *[95, 120] * count], start=0.6, beat=0.2)
    last, end = knocks[-1][0], knocks[-1][0] + 0.8
    data = anatomical(
        end,
        right_elbow__flexion=[[0, 0], *knocks, [end, 0]],
        right_shoulder__flexion=[[0, 0], [0.6, 45], [last, 45], [end, 0]],
        right_elbow__pronation=[[0, 0], [0.6, 75], [last, 75], [end, 0]],
    )
    sentence, verb = "elbow.flexion oscillates {} times", "swings [a-z ]+?"
    assert_counts(data, sentence, verb, count, always_said=count > 1)


def test_steps_in_a_deep_crouch_are_counted_once_each():
    crouch = both(hip__flexion=[[0, 0], [1.3, 118]], knee__flexion=[[0, 0], [1.3, 92]])
    steps = [step(("left", "right")[n % 2], 0.28 * (n + 1), 2.2 + 0.9 * n) for n in range(4)]
    creeping = clips.written(5.5, crouch | {"pelvis__bend": [[0, 0], [1.3, 68]]}, steps=steps)
    assert score(creeping, ["feet take 4 steps"]).intent_met


def test_a_stamp_that_follows_sitting_down_is_counted():
    lifts = [[2 + 0.45 * n, 86 + 22 * (n % 2)] for n in range(9)]
    leg = {f"left_{joint}__flexion": [[0, 0], [1.3, 86], *lifts] for joint in ("hip", "knee")}
    seated = clips.written(6, leg, supports=[support("hips", "seat", 1.3, 6)])
    assert score(seated, ["left_foot oscillates vertically 4 times by 3 cm"]).intent_met


def test_a_hands_circles_are_counted_while_the_trunk_rocks():
    laps = {"shape": "circle", "radius": 0.1, "times": 6}
    whirl = goal("right_hand", 0.7, 5.5, target="top_of_head", offset=[-0.2, 0.1, 0], path=laps)
    rocking = {"spine__bend": [[0.7 + 0.8 * n, 30 * (n % 2)] for n in range(7)]}
    assert score(
        clips.written(6.2, rocking, goals=[whirl]), ["right_hand circles 6 times"]
    ).intent_met


@pytest.mark.parametrize("count", ["0", "0-2", "0+", "1-2"])
@pytest.mark.parametrize(
    "phrase",
    [
        "feet take {} steps",
        "right_hand oscillates {} times",
        "right_hand meets left_hand {} times",
        "right_hand circles {} times",
    ],
)
def test_what_is_never_done_is_done_0_times(phrase, count):
    nod = clips.written(1, {"head__bend": [[0, 0], [0.5, 20], [1, 0]]})
    assert score(nod, phrase.format(count)).intent_met == count.startswith("0")


def test_circles_are_0_only_of_the_other_sense():
    laps = {"shape": "circle", "radius": 0.1, "times": 3}
    whirl = goal("right_hand", 0.7, 3.1, target="top_of_head", offset=[-0.2, 0.1, 0], path=laps)
    senses = "", "level ", "upright "
    judged = score(
        clips.written(3.8, {}, goals=[whirl]), [f"right_hand circles {s}0 times" for s in senses]
    )
    assert [verdict.met for verdict in judged.verdicts] == [False, False, True]


def test_a_count_from_0_is_not_met_by_the_idle_hand():
    laps = {"shape": "circle", "radius": 0.1, "times": 3}
    whirl = goal("right_hand", 0.7, 3.1, target="top_of_head", offset=[-0.2, 0.1, 0], path=laps)
    asked = ["hand circles 0-1 times", "hand circles 0-4 times", "left_hand circles 0-1 times"]
    judged = score(clips.written(3.8, {}, goals=[whirl]), asked)
    assert [verdict.met for verdict in judged.verdicts] == [False, True, True]
