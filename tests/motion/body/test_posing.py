import numpy as np
import pytest

from kinesic.motion import Clip
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.channels import CHANNELS, COLUMN
from kinesic.motion.body.posing import fit, measure, measure_angle, pose
from kinesic.motion.intent.measures import Measures, direction


def posed(**channels):
    values = np.zeros((2, len(CHANNELS)))
    for name, value in channels.items():
        values[:, COLUMN[name.replace("__", ".")]] = value
    return Measures(Clip("pose", 1.0, pose(values), np.zeros((2, 3))))


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("channels", "line", "way"),
    [
        ({}, "arm", "down"),
        ({}, "palm", "in"),
        ({"shoulder__flexion": 90}, "upper_arm", "forward"),
        ({"shoulder__flexion": 180}, "upper_arm", "up"),
        ({"shoulder__abduction": 90}, "upper_arm", "out"),
        ({"shoulder__flexion": 64, "shoulder__abduction": 64}, "upper_arm", "forward and out"),
        ({"shoulder__abduction": 90, "clavicle__elevation": 30}, "upper_arm", "out"),
        ({"elbow__flexion": 90}, "forearm", "forward"),
        ({"elbow__flexion": 90, "shoulder__rotation": 90}, "forearm", "out"),
        ({"elbow__flexion": 90, "elbow__pronation": 90}, "palm", "down"),
        ({"elbow__flexion": 90, "wrist__flexion": 90}, "hand", "in"),
        ({"elbow__flexion": 90, "wrist__deviation": 45}, "hand", "forward and up"),
        ({"hip__flexion": 90}, "thigh", "forward"),
        ({"hip__abduction": 90}, "thigh", "out"),
        ({"knee__flexion": 90}, "shin", "back"),
        ({"knee__flexion": 90, "hip__rotation": 90}, "shin", "in"),
    ],
)
def test_a_limbs_channels_mean_what_anatomy_means(side, channels, line, way):
    body = posed(**{f"{side}_{name}": value for name, value in channels.items()})
    assert body.line(f"{side}_{line}")[0] @ direction(way, side) > np.cos(np.radians(15))


@pytest.mark.parametrize(
    ("channels", "line", "way"),
    [
        ({"head__bend": 45}, "head", "forward and down"),
        ({"head__turn": 45}, "head", "forward and left"),
        ({"spine__turn": -45}, "chest", "forward and right"),
        ({"pelvis__side_bend": 45}, "trunk", "up and left"),
        ({"pelvis__turn": 90, "pelvis__bend": 45}, "trunk", "up and left"),
    ],
)
def test_the_trunks_channels_mean_what_anatomy_means(channels, line, way):
    assert posed(**channels).line(line)[0] @ direction(way, "") > np.cos(np.radians(5))


def test_ankles_lift_the_toes_and_turn_the_sole_in():
    world = posed(left_ankle__dorsiflexion=30, right_ankle__inversion=30).clip.world
    assert world.direct(BONE["leftFoot"], np.array([0, 0, 1.0]))[0, 1] == pytest.approx(0.5)
    assert world.direct(BONE["rightFoot"], np.array([0, -1.0, 0]))[0, 0] == pytest.approx(0.5)


def test_a_fist_brings_the_fingertip_to_the_palm():
    straight, fist = (
        posed(left_index__curl=curl).between("left_index", "left_hand")[0] for curl in (-1, 1)
    )
    assert np.linalg.norm(fist) < 0.04 < 0.1 < np.linalg.norm(straight)


@pytest.mark.parametrize("undo", [measure, fit])
@pytest.mark.parametrize("seed", range(5))
def test_channels_are_measured_back_from_their_pose(undo, seed):
    ends = np.random.default_rng(seed).uniform(
        *np.array([(c.low, c.high) if c.unit != "metres" else (0, 0) for c in CHANNELS.values()]).T
    )
    for side in ("left", "right"):  # Single fingers differ from their group, which is their mean.
        singles = [COLUMN[f"{side}_{finger}.curl"] for finger in ("middle", "ring", "little")]
        ends[singles] = (ends[singles] - ends[singles].mean()) / 3
    values = np.linspace(0, 0.65, 40)[:, None] * ends
    np.testing.assert_allclose(undo(pose(values)), values, atol=0.02)


def test_a_full_turn_and_an_arm_past_the_vertical_are_measured_whole():
    values = np.zeros((60, len(CHANNELS)))
    values[:, COLUMN["pelvis.turn"]] = np.linspace(0, 720, 60)
    values[:, COLUMN["left_shoulder.flexion"]] = np.linspace(0, 200, 60)
    np.testing.assert_allclose(measure(pose(values)), values, atol=0.02)


def test_one_angle_is_measured_as_it_is_among_all():
    rotations = pose(np.cumsum(np.random.default_rng(0).normal(0, 8, (40, len(CHANNELS))), axis=0))
    together = measure(rotations)
    for column, channel in enumerate(CHANNELS.values()):
        if channel.unit == "degrees":
            alone = measure_angle(rotations, channel.name)
            np.testing.assert_allclose(alone, together[:, column], atol=1e-9)
