from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, LEFT
from kinesic.motion.body.bones import BONE, BONES
from kinesic.skinning import open_skinned
from kinesic.skinning.deform import dual_quaternion, linear
from kinesic.skinning.figure import strongest
from kinesic.skinning.poses import extreme_poses, random_poses
from kinesic.skinning.quality.correction import correct
from kinesic.skinning.quality.score import quality
from kinesic.skinning.weights import bind
from support.data import DATA, needs_data
from support.meshes import sound_figure
from support.sweeps import thorough

FIGURE = sound_figure()
X, Y, Z = FIGURE.surface.vertices.T
REST = rot.identity(1, len(BONES))


def bent(bone, axis, degrees):
    pose = REST.copy()
    pose[0, BONE[bone]] = rot.about(axis, np.radians(degrees))
    return pose


def shared(where, *bones):
    """Return the figure with some vertices split evenly among some bones."""
    weights = FIGURE.weights.copy()
    weights[where] = np.isin(BONES, bones) / len(bones)
    return replace(FIGURE, weights=weights)


def noisy():
    noise = np.random.default_rng(0).random(FIGURE.weights.shape) ** 4
    near = FIGURE.surface.neighbour_mean @ FIGURE.surface.neighbour_mean @ FIGURE.weights
    return replace(FIGURE, weights=strongest(near**0.3 * noise))


FOREARM, KNEE = (X > 0.3) & (X < 0.62), (X > 0) & (abs(Y - 0.476) < 0.12)
KNEE_BEND, TWIST = bent("leftLowerLeg", LEFT, 120), bent("leftLowerArm", LEFT, 120)
FAULTS = {
    "volume": (shared(KNEE, "leftUpperLeg", "leftLowerLeg"), KNEE_BEND),
    "smoothness": (noisy(), extreme_poses()[3:6]),
    "detail": (noisy(), extreme_poses()[3:6]),
    "stretch": (shared(KNEE & (Z > 0), "leftUpperLeg"), KNEE_BEND),
    "collapse": (shared(KNEE, "leftUpperLeg", "leftLowerLeg"), KNEE_BEND),
    "candy_wrapper": (shared(FOREARM, "leftUpperArm", "leftLowerArm"), TWIST),
    "penetration": (
        shared((X > 0.1) & (abs(Y - 1.15) < 0.15), "leftUpperArm"),
        bent("leftUpperArm", FORWARD, -50),
    ),
    "bends": (
        shared((X > 0) & (Y > 0.55) & (Y < 0.75), "leftUpperLeg", "leftLowerLeg"),
        bent("leftLowerLeg", LEFT, 40),
    ),
}


def test_a_figure_at_rest_is_flawless():
    score = quality(FIGURE, REST)
    assert score.q == pytest.approx(1, abs=1e-4) and not score.regions


@pytest.mark.parametrize("part", FAULTS)
def test_each_part_falls_when_its_own_fault_is_put_in(part):
    faulty, poses = FAULTS[part]
    assert quality(faulty, poses).parts[part] < quality(FIGURE, poses).parts[part] - 0.03


def test_a_bend_is_no_candy_wrapper_and_a_twist_no_collapse():
    assert quality(*FAULTS["collapse"]).parts["candy_wrapper"] > 0.99
    assert quality(*FAULTS["candy_wrapper"]).parts["collapse"] > 0.99


def test_dual_quaternions_cure_the_candy_wrapper():
    scores = [quality(*FAULTS["candy_wrapper"], blend) for blend in (linear, dual_quaternion)]
    assert scores[0].parts["candy_wrapper"] < 0.8 < 0.99 < scores[1].parts["candy_wrapper"]


def test_q_is_the_weighted_sum_of_its_parts():
    score = quality(FIGURE, extreme_poses(), alpha=0.3)
    parts = np.array(list(score.parts.values()))
    assert score.geometric == pytest.approx(parts[:4].mean())
    assert score.visual == pytest.approx(parts[4:] @ (0.35, 0.25, 0.2, 0.2))
    assert score.q == pytest.approx(0.3 * score.geometric + 0.7 * score.visual)
    assert score.losses.sum() == pytest.approx(1 - score.q, abs=1e-4)


def test_the_worst_region_is_the_faulty_joint():
    assert quality(*FAULTS["collapse"]).regions[0].joint == "leftLowerLeg"


def test_skin_that_never_moves_is_not_taken_for_sound():
    statue = shared(slice(None), "hips")
    assert quality(statue, extreme_poses()).q < quality(FIGURE, extreme_poses()).q - 0.2


@thorough
@pytest.mark.parametrize(("figure", "gain"), [(FIGURE, 0), (noisy(), 0.1)])
def test_correction_raises_q_on_poses_that_it_did_not_see(figure, gain):
    mended, _ = correct(figure)
    assert np.allclose(mended.weights.sum(axis=1), 1)
    assert (mended.weights > 0).sum(axis=1).max() <= 4
    for poses in (extreme_poses(), random_poses(6, np.random.default_rng(9))):
        assert quality(mended, poses).q >= quality(figure, poses).q + gain


@needs_data
@pytest.mark.parametrize(
    "name", ["CesiumMan.gltf", "cryptovoxels.vrm", "kaykit_mage.glb", "mesh2motion_zombie.glb"]
)
def test_an_artists_rig_scores_above_the_nearest_bone(name):
    artist = open_skinned(DATA / "characters" / name).figure
    nearest = bind(artist.surface, artist.skeleton, "nearest")
    assert quality(artist, extreme_poses()).q > quality(nearest, extreme_poses()).q
