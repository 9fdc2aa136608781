"""Clips that were written in good faith, and that the solver must play as they were meant."""

import json
from itertools import product

import numpy as np
import pytest

from kinesic.motion import describe, parse, score
from kinesic.motion.body.bones import BONE, limb_bones
from kinesic.motion.body.collision import nearest_points
from kinesic.motion.intent.measures import Measures
from kinesic.motion.library import edits
from kinesic.motion.scoring.checks.timing import joint_speeds
from support.clips import anatomical, both, goal
from support.data import DATA
from support.sweeps import sweep


def kinds(source):
    return {finding.kind for finding in score(source).findings}


def a_foot_bears_the_weight(source):
    assert np.abs(source.clip().underside.foot_heights.min(axis=1)).max() < 0.01


def forearms_fold_in_front(source):
    clip = source.clip()
    at = clip.body.positions[clip.frames // 2]
    for side in ("left", "right"):
        assert at[list(limb_bones(side, "arm")[1:]), 2].mean() > at[BONE["chest"], 2] + 0.1
    assert not kinds(source) & {"pop", "speed", "collision", "unreachable"}


def forearms_clear_each_other(source):
    at = source.clip().body.positions
    left, right = nearest_points(
        *(at[:, limb_bones(side, "arm")[1:]] for side in ("left", "right"))
    )
    assert np.linalg.norm(left - right, axis=1).min() > 0.04


def the_body_stays(source):
    clip = source.clip()
    assert np.linalg.norm(clip.root[-1] - clip.root[0]) < 0.015
    assert np.ptp(clip.underside.soles[:, :, 1], axis=0).max(axis=1).min() < 0.015


def the_hips_rest_on_the_floor(source):
    clip = source.clip()
    seated = clip.root[round(0.55 * clip.frames) :]
    assert np.ptp(seated[:, ::2], axis=0).max() < 0.03
    assert seated[:, 1].max() < 0.13
    assert kinds(source) == set()


def the_loop_closes(source):
    np.testing.assert_allclose(*source.clip().body.rotations[[0, -1]], atol=0.01)
    assert not kinds(source) & {"loop_seam", "pop", "unreachable"}


def the_leg_goes_as_far_as_it_can(source):
    assert joint_speeds(source.clip()).max() < 900
    assert source.clip().underside.foot_heights.max() > 0.85
    assert "unreachable" in kinds(source)


def the_finger_stays_closed(source):
    side = next(g["part"] for g in source.data["goals"] if g["part"].endswith("arm"))[:-4]
    curl = Measures(source.clip()).angle(f"{side}_index.curl")
    assert curl[len(curl) // 2] == pytest.approx(1, abs=0.01)


def the_hands_flow_on(source):
    clip = source.clip()
    for waypoint in (g for g in clip.goals if g.start == g.end):
        path, at = Measures(clip).point(waypoint.effector), clip.frame_at(waypoint.start)
        speeds = np.linalg.norm(np.gradient(path, axis=0), axis=1)
        assert speeds[at] > 0.5 * speeds[at - 12 : at + 12].max()


def says_first(word):
    def check(source):
        assert word in describe(source)[0].text

    return check


def _bob(degrees):
    return [[0, 0], [0.6, degrees / 4], [1.3, degrees], [1.7, degrees], [3, 0]]


_TAPS = [[0, 0], *([0.9 + 0.2 * n, 15 if n % 2 else -8] for n in range(11)), [4, 0]]
_SIT = {"pelvis__bend": [[0, 0], [1, 15], [1.7, -22]], "spine__bend": [[0, 0], [1, 28]]}
_STRIDES = {"left_hip__flexion": [15, 60, 15, 10], "left_knee__flexion": [35, 100, 20, 30]}
_STRIDES |= {name.replace("left", "right"): [*v[2:], *v[:2]] for name, v in _STRIDES.items()}
_FIST = [[0, 0], [0.4, 1], [1.6, 1], [2, 0]]
OWN = {
    "a foot is placed as the other knee bends": (
        anatomical(
            3,
            [goal("left_foot", 0.7, 2.3, point=[0, 0.08, -0.3])],
            right_hip__flexion=_bob(40),
            right_knee__flexion=_bob(65),
        ),
        a_foot_bears_the_weight,
    ),
    "hands on the other elbows": (
        anatomical(
            3,
            [
                goal("left_hand", 0.8, 2.2, target="right_elbow"),
                goal("right_hand", 0.8, 2.2, target="left_elbow"),
            ],
        ),
        forearms_fold_in_front,
    ),
    "hands on the other shoulders": (
        anatomical(
            3,
            [
                goal("left_hand", 0.8, 2.2, target="right_shoulder"),
                goal("right_hand", 0.8, 2.2, target="left_shoulder"),
            ],
        ),
        forearms_clear_each_other,
    ),
    "a tapping foot": (
        anatomical(
            4,
            left_ankle__dorsiflexion=_TAPS,
            left_hip__flexion=[[0, 0], [0.35, 30], [0.7, 12], [3.3, 12], [3.65, 30], [4, 0]],
            left_knee__flexion=[[0, 0], [0.3, 60], [0.7, 4], [3.3, 4], [3.7, 60], [4, 0]],
        ),
        the_body_stays,
    ),
    "legs stretched out on the floor": (
        anatomical(
            4,
            **_SIT,
            **both(
                hip__flexion=[[0, 0], [1, 115], [1.7, 112], [2.2, 112], [3.4, 70]],
                knee__flexion=[[0, 0], [1, 130], [1.7, 112], [2.2, 112], [3.4, 5]],
            ),
        ),
        the_hips_rest_on_the_floor,
    ),
    "running on the spot": (
        anatomical(
            0.8,
            loop=True,
            root__forward=[[0, 0]],
            **{
                name: [[0.2 * n, v] for n, v in enumerate([*values, values[0]])]
                for name, values in _STRIDES.items()
            },
        ),
        the_loop_closes,
    ),
    "a goal at a loop's end": (
        anatomical(3, [goal("left_hand", 1.6, 3, target="forehead")], loop=True),
        the_loop_closes,
    ),
    "a foot sent to the head": (
        anatomical(3, [goal("right_foot", 0.8, 2, target="forehead")], spine__bend=40),
        the_leg_goes_as_far_as_it_can,
    ),
    "a fist held out": (
        anatomical(2, [goal("right_arm", point=[0, 1.4, 5])], right_index__curl=_FIST),
        the_finger_stays_closed,
    ),
    "a hand raised past a point": (
        anatomical(
            3,
            [
                goal("right_hand", t, t + (y != 1.3) * 0.2, point=[-0.2, y, 0.4])
                for t, y in ((0.6, 1.0), (1.4, 1.3), (2, 1.6))
            ],
        ),
        the_hands_flow_on,
    ),
}
SHARED = {
    "curtsy-levitates": a_foot_bears_the_weight,
    "arms-fold-behind": forearms_fold_in_front,
    "hands-on-elbows": forearms_fold_in_front,
    "forearms-cross": forearms_clear_each_other,
    "toe-tap-drifts": the_body_stays,
    "lying-is-dragged": the_hips_rest_on_the_floor,
    "seat-hovers": the_hips_rest_on_the_floor,
    "run-false-seam": the_loop_closes,
    "loop-with-goal": the_loop_closes,
    "far-goal-flips": the_leg_goes_as_far_as_it_can,
    "arm-goal-overrides-finger": the_finger_stays_closed,
    "lift-stalls": the_hands_flow_on,
    "hands-behind-back": says_first("behind"),
    "circle": says_first("circle"),
    "tiptoe": says_first("tiptoe"),
}


WAYS = sweep(product([dict, edits.mirrored], [1, 0.7, 1.3]), 1)


@pytest.mark.parametrize(("flip", "speed"), WAYS)
@pytest.mark.parametrize("name", [*OWN, *SHARED])
def test_it_plays_as_it_was_meant(name, flip, speed):
    path = DATA / "judging" / "silent" / f"{name}.json"
    if name in SHARED and not path.exists():
        pytest.skip("needs KINESIC_TEST_DATA")
    clip, check = OWN.get(name) or (json.loads(path.read_text("utf-8")), SHARED[name])
    check(parse(edits.retimed(flip(clip), speed)))
