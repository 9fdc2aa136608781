import numpy as np
import pytest

from kinesic.motion import KinesicError, score
from kinesic.motion import rotations as rot
from kinesic.motion.blending import METHODS, blend, hold, join, layer
from kinesic.motion.blending.inbetween import inbetween
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.rigs.retargeting import on_rig
from support.blending import faults, gesture, part
from support.sweeps import sweep

EDGES = np.concatenate([np.arange(-4, 1), np.arange(15, 20)]) / 60
each_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize(
    ("method", "more"), [("crossfade", -0.4), ("inertialize", 0), ("fill", 0.4)]
)
def test_a_method_overlaps_the_clips_or_comes_between_them(method, more):
    first, second = gesture("nod"), gesture("think")
    joined = join(first, second, method, 0.4)
    assert joined.duration == pytest.approx(first.duration + second.duration + more, abs=0.017)
    delay = joined.duration - second.duration
    assert joined.goals[-1].end == pytest.approx(second.goals[-1].end + delay)
    assert joined.contacts.shape == (joined.frames, 2)
    assert joined.contacts.all()


@each_method
@pytest.mark.parametrize(
    ("first", "frames", "second"),
    sweep(
        [
            ("walk", 52, "clap"),
            ("sit-down", None, "wave"),
            ("nod", None, "stand-up"),
            ("turn-around", None, "pick-up"),
            ("wave-overhead", 30, "walk"),
        ],
        2,
    ),
)
def test_unlike_clips_join_without_a_fault(method, first, frames, second):
    before = part(gesture(first), 0, frames or gesture(first).frames)
    assert not faults(join(before, gesture(second), method))


@each_method
def test_no_time_at_all_is_a_cut_of_one_frame(method):
    first, second = part(gesture("wave"), 20, 22), part(gesture("nod"), 0, 2)
    joined = join(first, second, method, 0)
    assert joined.frames <= 4
    assert rot.angle_between(joined.rotations[-1, 1:10], second.rotations[-1, 1:10]).max() < 1e-6


def test_the_second_clip_takes_the_rig_and_rate_of_the_first():
    small = Rig(STANDARD_RIG.positions * 0.6)
    joined = join(on_rig(gesture("nod"), small).resample(60), gesture("wave"))
    assert joined.rig is small
    assert joined.fps == pytest.approx(60, abs=0.3)
    assert np.ptp(joined.root[:, 1]) < 0.01


def test_a_walk_keeps_going_through_a_fill():
    walk = gesture("walk")
    joined = join(part(walk, 0, 40), part(walk, 49, walk.frames), "fill", 10 / walk.fps)
    assert joined.root[-1] == pytest.approx(walk.root[-1], abs=0.1)
    assert (np.diff(joined.root[38:52, 2]) > 0).all()
    assert not faults(joined)


def test_the_fill_finds_the_top_of_a_swing_that_lies_in_the_gap():
    def swing(times):
        return np.cos(2 * np.pi * (times - 0.125))

    times = np.arange(16) / 60
    assert inbetween(EDGES, swing(EDGES), times) == pytest.approx(swing(times), abs=0.02)


@pytest.mark.parametrize("seconds", [0.2, 1.0, 8.0])
def test_from_rest_to_rest_the_fill_makes_one_move(seconds):
    known = np.concatenate([EDGES[:5], seconds - EDGES[:5][::-1]])
    steps = np.diff(inbetween(known, np.repeat([0.0, 1.0], 5), np.linspace(0, seconds, 22)))
    assert steps.sum() == pytest.approx(1)
    assert (steps > 0).all()
    assert steps.argmax() == 10


def test_the_fill_does_not_take_jitter_for_speed():
    jitter = 0.01 * (-1.0) ** np.arange(10)
    assert np.abs(inbetween(EDGES, jitter, np.arange(1, 15) / 60)).max() < 0.015


def test_a_walking_character_can_wave():
    walk = gesture("walk")
    waving = blend([walk, gesture("wave")], parts=["Right arm"], at=0.2)
    assert score(waving, "right_hand above shoulder").intent_met
    others = [BONE["leftUpperArm"], BONE["leftLowerLeg"], BONE["head"]]
    assert waving.rotations[: walk.frames, others] == pytest.approx(walk.rotations[:, others])


def test_a_seated_character_waves_with_its_other_hand_still_on_its_thigh():
    waving = blend([gesture("sit-down"), gesture("wave")], layered=True, at=1.5)
    assert "left_thigh" in [goal.target for goal in waving.goals]
    assert score(waving, "right_hand above shoulder").intent_met
    assert not faults(waving)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "crosfade"}, 'Did you mean "crossfade"'),
        ({"at": 99}, "nothing can start at 99 s"),
        ({"parts": ["rigth_arm"]}, 'Did you mean "right_arm"'),
        ({"parts": ["legs"]}, "always the first clip's"),
        ({"layered": True, "seconds": 1}, "Leave out method and seconds"),
    ],
)
def test_what_cannot_be_blended_says_why(options, message):
    with pytest.raises(KinesicError, match=message):
        blend([gesture("nod"), gesture("wave")], **options)


@pytest.mark.parametrize("seconds", [-1, np.nan, np.inf])
def test_a_senseless_hold_is_refused(seconds):
    with pytest.raises(KinesicError, match="seconds"):
        hold(gesture("nod"), seconds)


def test_a_hold_of_no_time_lasts_one_frame():
    nod = gesture("nod")
    assert hold(nod, 0).duration == pytest.approx(1 / nod.fps)


@pytest.mark.parametrize("start", [np.nan, np.inf, -np.inf])
def test_a_senseless_start_of_a_layer_is_refused(start):
    with pytest.raises(KinesicError, match="seconds"):
        layer(gesture("nod"), gesture("wave"), start=start)
