import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from kinesic.motion import rotations as rot

A, B = Rotation.random(200, rng=1), Rotation.random(200, rng=2)
VECTORS = np.random.default_rng(3).normal(size=(200, 3))


def assert_same(ours, theirs):
    assert (Rotation.from_quat(ours) * theirs.inv()).magnitude().max() < 1e-7


def test_products_and_turned_vectors_agree_with_scipy():
    assert_same(rot.multiply(A.as_quat(), B.as_quat()), A * B)
    assert_same(rot.inverse(A.as_quat()), A.inv())
    np.testing.assert_allclose(rot.rotate(A.as_quat(), VECTORS), A.apply(VECTORS), atol=1e-12)
    np.testing.assert_allclose(rot.to_matrix(A.as_quat()), A.as_matrix(), atol=1e-12)
    between = rot.angle_between(A.as_quat(), -B.as_quat())
    np.testing.assert_allclose(between, (A.inv() * B).magnitude(), atol=1e-9)


@pytest.mark.parametrize("count", [1, 5], ids=["few", "many"])
def test_any_shape_layout_and_precision_gives_the_same_rotations(count):
    scattered = np.asfortranarray(np.tile(A.as_quat(), (count, 1, 1)), dtype=np.float32)
    assert_same(rot.multiply(scattered, B[0].as_quat())[-1], A * B[0])
    np.testing.assert_allclose(rot.rotate(scattered, VECTORS)[-1], A.apply(VECTORS), atol=1e-5)
    np.testing.assert_allclose(rot.to_matrix(scattered)[-1], A.as_matrix(), atol=1e-5)


def test_a_matrix_gives_back_its_rotation():
    assert_same(rot.from_matrix(A.as_matrix()), A)


def test_rotation_vectors_agree_with_scipy():
    assert_same(rot.from_rotvec(VECTORS), Rotation.from_rotvec(VECTORS))
    np.testing.assert_allclose(rot.to_rotvec(-A.as_quat()), A.as_rotvec(), atol=1e-9)


def test_no_turn_at_all_has_no_axis_to_divide_by():
    assert rot.from_rotvec(np.zeros(3)).tolist() == [0, 0, 0, 1]
    assert rot.to_rotvec(rot.IDENTITY).tolist() == [0, 0, 0]
    assert rot.normalise(np.zeros(4)).tolist() == [0, 0, 0, 1]


def test_unitys_euler_order_agrees_with_scipy():
    assert_same(rot.from_euler_yxz(VECTORS), Rotation.from_euler("YXZ", VECTORS[:, [1, 0, 2]]))
    ours = rot.to_euler_yxz(A.as_quat())
    np.testing.assert_allclose(ours, A.as_euler("YXZ")[:, [1, 0, 2]], atol=1e-9)


@pytest.mark.parametrize("pitch", [90, -90])
def test_euler_angles_at_a_pole_keep_the_rotation(pitch):
    rotation = rot.from_euler_yxz(np.radians([pitch, 40.0, 25.0]))
    angles = rot.to_euler_yxz(rotation)
    assert angles[2] == pytest.approx(0)
    assert rot.angle_between(rot.from_euler_yxz(angles), rotation) < 1e-7


def test_slerp_takes_the_short_way_whatever_the_sign():
    theirs = Slerp([0, 1], Rotation.concatenate([A[0], B[0]]))(0.3)
    for sign in (1, -1):
        assert_same(rot.slerp(A[0].as_quat(), sign * B[0].as_quat(), 0.3), theirs)


@pytest.mark.parametrize("end", [VECTORS[::-1], -VECTORS, VECTORS], ids=["any", "opposite", "same"])
def test_arc_turns_one_direction_to_another(end):
    turned = rot.rotate(rot.arc(VECTORS, end), VECTORS)
    np.testing.assert_allclose(np.cross(turned, end), 0, atol=1e-9)
    assert ((turned * end).sum(axis=1) > 0).all()


def test_many_turns_are_exact_at_every_angle():
    angles = np.append(np.linspace(0, 4 * np.pi, 721), [1e-12, 2 * np.pi - 1e-9])
    ours = rot.from_rotvec(np.outer(angles, (0, 1, 0)))
    expected = np.transpose([np.sin(angles / 2), np.cos(angles / 2)])
    np.testing.assert_allclose(ours[:, 1::2], expected, rtol=0, atol=1e-14)
