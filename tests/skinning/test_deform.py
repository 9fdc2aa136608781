import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.arrays import LEFT, length
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.body.kinematics import forward_kinematics
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.skinning.deform import BLENDS, carry, dual_quaternion, linear
from kinesic.skinning.poses import extreme_poses
from support.meshes import sound_figure


def test_a_skeleton_is_posed_as_forward_kinematics_poses_it():
    skeleton = sound_figure().skeleton
    expected = forward_kinematics(STANDARD_RIG, extreme_poses(), STANDARD_RIG.positions[0])
    posed = carry(skeleton.pose(extreme_poses()), skeleton.joints)
    assert np.allclose(posed[:, skeleton.bones], expected.positions[:, skeleton.bones])


def test_a_figure_in_an_a_pose_is_lifted_to_the_t_pose():
    figure, lowered = sound_figure(), rot.identity(1, len(BONES))
    lowered[0, BONE["leftUpperArm"]] = rot.about(np.array([0, 0, 1.0]), -0.9)
    relaxed = figure.moved(figure.skeleton.pose(lowered)[0]).skeleton
    lifted = carry(relaxed.pose(rot.identity(1, len(BONES)))[0], relaxed.joints)
    hand = BONE["leftHand"]
    assert relaxed.joints[hand, 1] < 1.1
    assert np.allclose(lifted[hand], STANDARD_RIG.positions[hand])


@pytest.mark.parametrize("blend", BLENDS.values())
def test_a_vertex_on_one_bone_moves_rigidly(blend):
    matrices = sound_figure().skeleton.pose(extreme_poses())[5]
    points = np.random.default_rng(0).normal(size=(len(BONES), 3))
    assert np.allclose(blend(points, np.eye(len(BONES)), matrices), carry(matrices, points))


def test_only_dual_quaternions_keep_the_girth_of_a_twisted_limb():
    turns = rot.to_matrix(rot.about(LEFT, np.radians([100.0, 260.0])))
    case = np.array([[0, 1.0, 0]]), np.full((1, 2), 0.5), np.pad(turns, ((0, 0), (0, 0), (0, 1)))
    assert length(linear(*case)) == pytest.approx(np.cos(np.radians(80)))
    assert np.allclose(dual_quaternion(*case), [0, -1, 0])
