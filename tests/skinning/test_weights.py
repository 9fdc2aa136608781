import pickle

import numpy as np
import pytest
from scipy import ndimage

from kinesic.motion.body.bones import BONE
from kinesic.skinning.poses import extreme_poses
from kinesic.skinning.quality.comparison import compare
from kinesic.skinning.surface import Surface, weld
from kinesic.skinning.voxels import cell_depths, geodesics, voxelise
from kinesic.skinning.weights import METHODS, bind, network
from support.meshes import ball, box, joined, sound_figure

FIGURE = sound_figure()
BODY = FIGURE.surface.vertices, FIGURE.surface.triangles


def error(surface, method):
    weights = bind(surface, FIGURE.skeleton, method).weights[: len(FIGURE.surface)]
    figure = type(FIGURE)(FIGURE.surface, FIGURE.skeleton, weights)
    return compare(figure, FIGURE, extreme_poses()).mean_cm


@pytest.mark.parametrize("method", METHODS)
def test_every_vertex_of_a_ragged_mesh_gets_at_most_four_weights_that_sum_to_one(method):
    holed = BODY[0], BODY[1][np.random.default_rng(0).random(len(BODY[1])) > 0.2]
    sliver = np.array([[0, 1, 0.3], [0.1, 1, 0.3], [0.2, 1, 0.3]]), np.array([[0, 1, 2]])
    stray = np.array([[0.5, 0.2, 0.5]]), np.zeros((0, 3), int)
    surface, _ = weld(*joined(holed, holed, box((0.6, 0.5, 0.4), [0.03] * 3), sliver, stray))
    weights = bind(surface, FIGURE.skeleton, method).weights
    assert (weights >= 0).all() and np.allclose(weights.sum(axis=1), 1)
    assert (weights > 0).sum(axis=1).max() <= 4
    assert not weights[:, ~FIGURE.skeleton.present].any()


@pytest.mark.parametrize("method", METHODS)
def test_the_skin_lands_near_where_the_mannequins_own_weights_put_it(method):
    assert error(FIGURE.surface, method) < 0.6


def test_a_mesh_that_is_wound_inside_out_gets_the_same_weights():
    inverted = Surface(BODY[0], BODY[1][:, ::-1])
    assert error(inverted, "heat") == pytest.approx(error(FIGURE.surface, "heat"), abs=0.03)


def test_a_hat_goes_wholly_with_the_head():
    surface = Surface(*joined(BODY, box((0, 1.76, 0), (0.25, 0.03, 0.25))))
    assert (bind(surface, FIGURE.skeleton).weights[-8:, BONE["head"]] == 1).all()


@pytest.mark.parametrize("ease", [0.005, 0.04])
def test_a_loose_suit_moves_as_the_body_inside_it_does(ease):
    suit = BODY[0] + ease * FIGURE.surface.normals
    covered = (np.abs(BODY[0][:, 0]) < 0.6) & (BODY[0][:, 1] > 0.15) & (BODY[0][:, 1] < 1.45)
    surface = Surface(*joined(BODY, (suit, BODY[1][covered[BODY[1]].all(axis=1)])))
    inner, outer = np.split(bind(surface, FIGURE.skeleton).weights, 2)
    assert np.abs(outer - inner).sum(axis=1)[covered].mean() < 0.25


def test_a_stud_takes_the_weights_of_the_plate_that_it_sits_on():
    """The stud is nearer to the shin, which a plate that hangs from the thigh hardly follows."""
    plate, stud = box((0.094, 0.62, 0.1), (0.06, 0.25, 0.01)), box((0.1, 0.43, 0.085), [0.008] * 3)
    weights = bind(Surface(*joined(BODY, plate, stud)), FIGURE.skeleton).weights
    seat = np.average(weights[-16:-8:2], axis=0, weights=[0.88, 0.12] * 2)
    assert np.abs(weights[-8:] - seat).sum(axis=1).max() < 0.1


def test_a_ball_joint_is_rigid_and_a_cuff_is_not():
    knee = FIGURE.skeleton.joints[BONE["leftLowerLeg"]]
    for halves, rigid in (((0.08, 0.08, 0.08), True), ((0.08, 0.03, 0.08), False)):
        weights = bind(Surface(*joined(BODY, ball(knee, halves))), FIGURE.skeleton).weights
        assert (weights[len(BODY[0]) :, BONE["leftLowerLeg"]] == 1).all() == rigid


def test_a_ball_short_of_a_joint_stays_with_the_bone_that_it_is_on():
    knee = FIGURE.skeleton.joints[BONE["leftLowerLeg"]]
    surface = Surface(*ball(knee + np.array([0, 0.035, 0]), [0.08] * 3))
    assert (bind(surface, FIGURE.skeleton).weights[:, BONE["leftUpperLeg"]] == 1).all()


def test_an_even_slope_of_heat_stays_as_it_is_among_obtuse_triangles():
    grid = np.array([(x + 2.5 * y, y, 0.0) for x in range(3) for y in range(3)])
    triangles = np.array([(n, n + a, n + b) for n in (0, 1, 3, 4) for a, b in ((3, 4), (4, 1))])
    flow = Surface(grid, triangles).conductance.toarray()[4]
    assert flow.min() < 0 and np.allclose(flow @ (grid - grid[4]), 0)


def test_the_network_leaves_the_limbs_to_heat():
    heat, learned = (bind(FIGURE.surface, FIGURE.skeleton, m).weights for m in ("heat", "learned"))
    arms = np.abs(BODY[0][:, 0]) > 0.3
    assert np.allclose(heat[arms], learned[arms], atol=0.02) and not np.allclose(heat, learned)


def test_split_seams_are_closed():
    corners = BODY[0][BODY[1].ravel()]
    surface, merged = weld(corners, np.arange(len(corners)).reshape(-1, 3))
    assert len(surface) == len(FIGURE.surface)
    assert np.allclose(surface.vertices[merged], corners)


def test_a_geodesic_goes_round_a_gap():
    legs = [box((x, 0.5, 0), (0.05, 0.5, 0.05)) for x in (-0.1, 0.1)]
    arch = Surface(*joined(*legs, box((0, 0.95, 0), (0.15, 0.05, 0.05))))
    left, right = np.array([[[0.1, 0.05, 0]], [[-0.1, 0.05, 0]]])
    assert geodesics(voxelise(arch), left, right, right)[0, 0] == pytest.approx(1.8, abs=0.1)


def test_a_solid_is_filled_and_has_scipys_depths():
    filled = voxelise(Surface(*box((0, 0, 0), (0.5, 0.2, 0.1)))).filled
    assert filled[:, :36, :18].all() and filled.sum() == 88 * 36 * 18
    filled = np.pad(voxelise(FIGURE.surface).filled[..., :20], 1)
    assert np.allclose(cell_depths(filled), ndimage.distance_transform_edt(filled))


def test_points_are_spread_by_area():
    surface = Surface(*joined(box((0, 0, 0), [1] * 3), box((9, 0, 0), [2] * 3)))
    assert (surface.points(1000)[:, 0] > 5).sum() == pytest.approx(800, abs=1)


def test_a_resized_surface_casts_rays_at_its_own_size_and_can_be_pickled():
    surface = Surface(*box((0, 1, 0), [1] * 3)).resized(np.array([0, 1, -4]), 0.5)
    ray = np.array([[0.1, 0.2, 0]]), np.array([[0, 0, 1]])
    assert surface.cast(*ray)[0] == pytest.approx(1.5)
    assert pickle.loads(pickle.dumps(surface)).cast(*ray)[0] == pytest.approx(1.5)


def test_the_network_gives_the_same_when_it_is_run_on_every_vertex(monkeypatch):
    spared = bind(FIGURE.surface, FIGURE.skeleton).weights
    monkeypatch.setattr(network, "_TRUST", (1e-12, network._TRUST[1]))
    assert np.allclose(bind(FIGURE.surface, FIGURE.skeleton).weights, spared, atol=1e-5)
