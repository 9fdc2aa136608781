from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import KinesicError
from kinesic.motion import rotations as rot
from kinesic.motion.blending import inertialize
from kinesic.motion.body.bones import BONE, FEET, TOES
from kinesic.motion.body.support import Underside
from kinesic.motion.library import Library
from support.blending import faults, gesture, spliced
from support.clips import both, document
from support.sweeps import sweep

NAMES = sweep([known.name for known in Library([])][::3], 3)
ARM = BONE["rightUpperArm"]


@pytest.mark.parametrize("name", NAMES)
def test_a_gesture_can_be_interrupted(name):
    random, before = np.random.default_rng(list(name.encode())), gesture(name)
    after = gesture(random.choice(["still", random.choice(NAMES)]))
    frame = random.integers(1, before.frames)
    result = inertialize(before, before.times[frame], after)
    assert (result.frames, result.duration) == (after.frames, after.duration)
    assert rot.angle_between(result.rotations[0], before.rotations[frame]).max() < 2e-3
    assert result.root[0] == pytest.approx(before.root[frame], abs=1e-4)
    assert not faults(spliced(before, frame, result))


@pytest.mark.parametrize(("name", "frame"), [("kick", 18), ("step-back", 26)])
def test_a_straight_knee_does_not_snap_to_lift_its_foot(name, frame):
    before = gesture(name)
    result = inertialize(before, before.times[frame], gesture("still"))
    assert not faults(spliced(before, frame, result))


def test_what_would_have_come_next_makes_no_difference():
    before = gesture("wave")
    rotations, root = before.rotations.copy(), before.root.copy()
    rotations[16:], root[16:] = rot.IDENTITY, 9.0
    other = replace(before, rotations=rotations, root=root)
    a, b = (inertialize(clip, clip.times[15], gesture("nod")) for clip in (before, other))
    assert a.rotations == pytest.approx(b.rotations, abs=1e-9)
    assert a.root == pytest.approx(b.root, abs=1e-9)


def test_a_moving_arm_carries_on_before_it_comes_back():
    before = document(right_shoulder__flexion=150).clip().resample(240)
    result = inertialize(before, 0.5, gesture("still").resample(240))
    was = rot.angle_between(before.rotations[119, ARM], before.rotations[120, ARM])
    across = rot.angle_between(before.rotations[119, ARM], result.rotations[1, ARM])
    assert across == pytest.approx(2 * was, rel=0.1)


def test_a_farther_pose_takes_longer():
    def frames_to_settle(degrees):
        result = inertialize(document(right_shoulder__flexion=degrees).clip(), 1, gesture("still"))
        off = rot.angle_between(result.rotations[:, ARM], gesture("still").rotations[:, ARM])
        return np.count_nonzero(off > 1e-4)

    assert 0 < 2 * frames_to_settle(15) < frames_to_settle(160) < 30


def test_a_stance_that_is_nearly_the_same_is_held():
    before = document(**both(hip__abduction=[[0, 1], [2, 1]])).clip()
    toes = inertialize(before, 1.0, gesture("still")).world.positions[:, TOES]
    own = gesture("still").world.positions[0, TOES]
    assert np.ptp(toes[0, :, 0]) > np.ptp(own[:, 0]) + 0.02
    assert np.ptp(toes, axis=0).max() < 0.002


def test_a_wide_stance_is_closed_by_one_step():
    before = document(**both(hip__abduction=[[0, 15], [2, 15]])).clip()
    result = inertialize(before, 1.0, gesture("still"))
    heights = Underside.of(result.rig, result.world).foot_heights
    stays, steps = np.argsort(heights.max(axis=0))
    assert heights[:, steps].max() > 0.03
    assert np.ptp(result.world.positions[:, TOES[stays]], axis=0).max() < 0.01
    assert np.ptp(result.world.positions[-1, FEET, 0]) < 0.25
    assert result.contacts[:, stays].all()
    assert not result.contacts[heights[:, steps].argmax(), steps]


def test_a_kneeling_character_rises_over_its_front_foot():
    result = inertialize(gesture("kneel"), 1.8, gesture("still"))
    toes = result.world.positions[:, TOES]
    assert np.ptp(toes[:, toes[0, :, 2].argmax()], axis=0).max() < 0.01


@pytest.mark.parametrize(("at", "seconds"), [(np.nan, None), (1, -1), (1, np.nan), (1, 1e9)])
def test_senseless_times_are_refused(at, seconds):
    with pytest.raises(KinesicError, match="seconds"):
        inertialize(gesture("wave"), at, gesture("nod"), seconds)
