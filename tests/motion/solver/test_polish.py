import numpy as np

from kinesic.motion import score
from kinesic.motion.intent.measures import Measures
from support.clips import document, goal


def test_a_still_body_breathes_and_its_feet_do_not():
    source = document(4.0)
    plain, alive = Measures(source.clip()), Measures(source.clip(polish=True))
    assert np.ptp(plain.point("chest"), axis=0).max() == 0
    assert 0.002 < np.ptp(alive.point("chest"), axis=0).max() < 0.02
    np.testing.assert_array_equal(alive.point("left_foot"), plain.point("left_foot"))
    np.testing.assert_allclose(
        alive.clip.rotations[[0, -1]], plain.clip.rotations[[0, -1]], atol=1e-9
    )


def test_the_hand_trails_the_elbow_which_trails_the_shoulder():
    source = document(left_shoulder__flexion=70, left_elbow__flexion=70, left_wrist__flexion=70)
    body = Measures(source.clip(polish=True))
    peaks = [
        body.angle(f"left_{joint}.flexion").argmax() for joint in ("shoulder", "elbow", "wrist")
    ]
    assert peaks[0] < peaks[1] < peaks[2]


def test_the_trunk_helps_a_reach_that_the_arm_alone_would_miss():
    source = document(goals=[goal("right_hand", point=[-0.15, 1.25, 0.68])])
    assert [finding.kind for finding in score(source).findings] == ["unreachable"]
    assert score(source.clip(polish=True)).findings == ()


def test_hips_and_knees_take_part_in_a_gesture_of_the_arm_and_the_feet_stay():
    source = document(right_shoulder__flexion=110, right_elbow__flexion=40)
    plain, alive = Measures(source.clip()), Measures(source.clip(polish=True))
    assert np.ptp(plain.clip.root, axis=0).max() == np.ptp(plain.angle("left_knee.flexion")) == 0
    assert 0.01 < np.ptp(alive.clip.root, axis=0).max() < 0.09
    assert 2 < np.ptp(alive.angle("left_knee.flexion")) < 15
    np.testing.assert_allclose(alive.point("left_foot"), plain.point("left_foot"), atol=1e-4)
