"""Per-frame data and goals come through all that is done to a clip."""

from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion import score
from kinesic.motion.blending import METHODS, blend, hold, inertialize, join, layer
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.clip import Poses
from kinesic.motion.clip.targets import miss
from kinesic.motion.library import Library
from kinesic.motion.rigs.retargeting import on_rig
from support.characters import gesture
from support.clips import document, goal


@pytest.fixture
def blushing():
    """A wave in which the left cheek reddens by 0.1 each second."""
    wave = gesture("wave").clip()
    return wave.with_curves({"blushLeft": 0.1 * wave.times})


def blush(clip, seconds, name="blushLeft"):
    return clip.poses_at(seconds).curves[name][0]


def test_a_new_curve_is_sliced_resampled_and_held(blushing):
    assert blush(blushing.cut(1.0, 2.0), 0.5) == pytest.approx(0.15)
    assert blush(blushing.resample(47), 1.5) == pytest.approx(0.15)
    assert blush(hold(blushing, 2.0), 1.0) == pytest.approx(0.1 * blushing.duration)
    assert blush(replace(blushing, root=blushing.root + 1), 1.5) == pytest.approx(0.15)


@pytest.mark.parametrize("method", METHODS)
def test_a_new_curve_is_joined_and_fades_over_the_seam(blushing, method):
    nod = gesture("nod").clip()
    first, second = join(blushing, nod, method, 0.4), join(nod, blushing, method, 0.4)
    assert [blush(first, 1.5), blush(first, first.duration)] == pytest.approx([0.15, 0], abs=2e-3)
    late = second.duration - blushing.duration
    assert [blush(second, 0.5), blush(second, late + 1.5)] == pytest.approx([0, 0.15], abs=2e-3)
    assert np.abs(np.diff(first.poses.curves["blushLeft"])).max() < 0.05
    assert blush(inertialize(nod, 0.5, blushing), 1.5) == pytest.approx(0.15, abs=2e-3)


def test_a_new_curve_is_layered_from_above_and_from_below(blushing):
    walk = gesture("walk 8 steps").clip()
    assert blush(layer(walk, blushing, start=1.0), 2.5) == pytest.approx(0.15, abs=2e-3)
    assert blush(layer(blushing, gesture("nod"), start=0.8), 1.5) == pytest.approx(0.15)


def test_a_new_curve_is_mirrored_and_retargeted(blushing):
    assert list(blushing.mirrored().poses.curves) == ["blushRight"]
    assert blush(blushing.mirrored(), 1.5, "blushRight") == pytest.approx(0.15)
    child = Rig(STANDARD_RIG.positions * (0.7, 0.6, 0.7))
    for source in (blushing, blushing.resample(120)):
        assert blush(on_rig(source, child, polish=True), 1.5) == pytest.approx(0.15)


def test_a_named_contact_lives_beside_the_feet(blushing):
    poses = blushing.poses
    touching = replace(poses, contacts={**poses.contacts, "right_hand": blushing.times > 1})
    joined = join(blushing.with_poses(touching), gesture("nod")).mirrored()
    assert joined.poses_at(np.array([0.5, 1.5])).contacts["left_hand"].tolist() == [False, True]
    assert joined.contacts.all()


def test_a_curve_of_the_wrong_length_is_refused(blushing):
    with pytest.raises(ValueError, match="smile needs one value for each"):
        blushing.with_curves({"smile": np.zeros(3)})


@pytest.mark.parametrize("name", ["salute", "kick", "check-watch"])
def test_a_mirrored_clip_is_the_gesture_made_on_the_other_side(name):
    made = Library([])[name]
    own, other = (made.perform(side=side).clip() for side in ("right", "left"))
    assert np.abs(own.mirrored().world.positions - other.world.positions).max() < 0.005
    assert own.mirrored().goals == other.goals


def test_a_goal_at_a_point_goes_along_with_the_body_that_it_is_layered_on():
    reach = document(goals=[goal("right_hand", point=[-0.2, 1.3, 0.4])]).clip()
    layered = blend([gesture("walk 8 steps").clip(), reach], at=1.0, parts=["right_arm"])
    (kept,) = layered.goals
    assert (kept.start, kept.end) == pytest.approx((1.7, 2.3))
    assert miss(kept, layered, slice(52, 68)).max() < 0.01
    assert score(layered, ["right_hand above floor by 120 cm for 0.5 s"]).intent_met


def test_poses_with_different_curves_join_with_zeros_for_those_that_each_lacks(blushing):
    two = blushing.poses[:2]
    first = replace(two, curves={"a": np.array([1.0, 2]), "b": np.array([3.0, 4])})
    second = replace(two, curves={"c": np.array([5.0, 6]), "a": np.array([7.0, 8])})
    joined = {name: values.tolist() for name, values in Poses.join([first, second]).curves.items()}
    assert joined == {"a": [1, 2, 7, 8], "b": [3, 4, 0, 0], "c": [0, 0, 5, 6]}


def test_stowed_poses_are_half_the_size_and_come_back_alike_even_far_from_the_origin():
    turns = rot.normalise(np.random.default_rng(0).normal(size=(9, 55, 4)))
    for curves in ({}, {"smile": np.linspace(0, 1, 9)}):
        poses = Poses(turns, np.full((9, 3), 1e6 + 1e-3), curves=curves)
        assert poses.stowed().rotations.nbytes == turns.nbytes / 2
        back = poses.stowed().unstowed()
        assert back.rotations.dtype == back.table.rows.dtype == float
        assert np.allclose(back.rotations, turns, atol=1e-7, rtol=0)
        assert np.allclose(back.table.rows, poses.table.rows, atol=1e-7, rtol=0)
        assert np.array_equal(back.root, poses.root)
