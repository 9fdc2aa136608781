import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinesic.motion.body.bones import BODY_BONES, BONES
from kinesic.motion.body.joints import FROM_T_POSE, JOINT_OF

ANGLES = np.random.default_rng(0).uniform(-1, 1, (50, BODY_BONES, 3)) * (120, 120, 175)


@pytest.mark.parametrize("bone", range(BODY_BONES), ids=BONES.__getitem__)
def test_swing_and_twist_agree_with_scipy(bone):
    angles, axes = ANGLES[:, bone], FROM_T_POSE.axes[bone]
    swing = Rotation.from_rotvec(angles[:, :2] @ axes[:2], degrees=True)
    twist = Rotation.from_rotvec(angles[:, 2:] @ axes[2:], degrees=True)
    outside = JOINT_OF[bone].kind in ("pelvis", "spine", "head", "wrist")
    theirs = twist * swing if outside else swing * twist

    ours = Rotation.from_quat(FROM_T_POSE.join(ANGLES)[:, bone])
    assert (ours * theirs.inv()).magnitude().max() < 1e-9
    split = FROM_T_POSE.only([bone]).split(-theirs.as_quat()[:, None])
    np.testing.assert_allclose(split[:, 0], angles, atol=1e-7)


def test_a_swing_of_half_a_turn_has_no_twist():
    assert FROM_T_POSE.only([0]).split(np.array([[1.0, 0, 0, 0]])).tolist() == [[180, 0, 0]]
