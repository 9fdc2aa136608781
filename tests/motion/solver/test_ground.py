import numpy as np
import pytest

from kinesic.motion import convert, parse, score
from kinesic.motion.arrays import runs
from kinesic.motion.body import ik
from kinesic.motion.body.bones import FEET, SIDES
from kinesic.motion.body.flesh import BALLS, HEELS
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.library import compose
from support.clips import both, document

SQUAT = document(spine__bend=25, **both(hip__flexion=85, knee__flexion=110))


def stride(values, shift):
    """Two cycles of 1.2 s, with a value for each quarter."""
    return [[0.3 * index, values[(index + shift) % 4]] for index in range(9)]


WALK = document(
    2.4,
    **{
        f"{side}_{joint}__flexion": stride(values, shift)
        for side, shift in (("left", 0), ("right", 2))
        for joint, values in (("hip", (25, 0, -20, 15)), ("knee", (5, 5, 15, 55)))
    },
)


def drift(clip):
    """Return the farthest that a heel or a ball moves while it is on the floor."""
    paths = [place.path(clip.rig, clip.world) for place in (*HEELS.values(), *BALLS.values())]
    return max(
        np.linalg.norm(np.ptp(path[start:stop, ::2], axis=0))
        for path in paths
        for start, stop in runs(path[:, 1] < 0.005)
    )


def lowest(clip):
    return np.min(
        [place.path(clip.rig, clip.world)[:, 1] for place in (*HEELS.values(), *BALLS.values())],
        axis=0,
    )


@pytest.mark.parametrize(
    "source",
    [SQUAT, WALK, "squat", "step forward", "step left", "walk"],
    ids=["own squat", "own walk", "squat", "step", "side step", "walk"],
)
def test_a_planted_foot_drifts_under_a_centimetre_and_stays_on_the_floor(source):
    clip = (compose(source) if isinstance(source, str) else source).clip()
    assert drift(clip) < 0.01
    assert np.abs(lowest(clip)).max() < 0.012


def test_a_squat_lowers_the_hips_and_keeps_the_soles_flat():
    clip = SQUAT.clip()
    assert np.ptp(clip.root[:, 1]) > 0.35
    assert HEELS["left"].path(clip.rig, clip.world)[:, 1].max() < 0.005


@pytest.mark.parametrize("format", ["anatomical", "compressed-deg", "tokens"])
def test_a_walk_travels_with_no_root_written(format):
    source = convert(WALK, format)
    if "keyframes" in source.data:
        source = source.patch(
            {"keyframes": [{"path": "Hips", "propertyName": "m_LocalPosition", "time": []}]}
        )
    path = source.clip().root
    assert 1.8 < path[-1, 2] < 3.2
    assert np.diff(path[:, 2]).min() > -0.005


def test_a_written_tiptoe_is_kept():
    assert np.ptp(document(**both(ankle__dorsiflexion=-35)).clip().root[:, 1]) > 0.05


def test_a_jump_on_the_spot_rises_by_its_lift_and_lands_where_it_began():
    root = compose("jump").clip().root
    assert root[:, 1].max() > root[0, 1] + 0.15
    assert np.linalg.norm(root[-1] - root[0]) < 0.08


def test_raising_a_straight_leg_is_no_slide():
    assert score(document(right_hip__flexion=50)).findings == ()


def test_a_full_turn_completes():
    clip = document(pelvis__turn=[[0, 0], [2, 360]]).clip()
    forward = clip.world.direct(0, np.array([0, 0, 1.0]))
    assert np.degrees(np.unwrap(np.arctan2(forward[:, 0], forward[:, 2])))[-1] == pytest.approx(360)


@pytest.mark.parametrize("format", ["anatomical", "compressed-deg"])
@pytest.mark.parametrize("bend", [20, 150])
def test_legs_at_rest_stand_as_they_would_if_they_were_solved(format, bend):
    source = convert(document(spine__bend=bend, **both(shoulder__flexion=bend)), format)
    if format != "anatomical":
        tracks = [track for track in source.data["keyframes"] if "Back" in track["path"]]
        source = parse({"keyframes": tracks})
    quick, solved = source.clip(), source.clip(Rig(STANDARD_RIG.positions))
    np.testing.assert_allclose(quick.world.positions, solved.world.positions, atol=1e-9)
    assert quick.contacts.all() and solved.contacts.all()


@pytest.mark.parametrize("which", [(True, True), (False, True)])
def test_feet_placed_together_are_as_if_placed_one_by_one(which):
    clip = document(pelvis__turn=[[0, 0], [2, 40]]).clip()
    world = clip.body
    ankles, feet = (
        world.positions[:, FEET] + [(0.1, 0.2, 0.1), (0, 0.1, -0.2)],
        world.rotations[:, FEET],
    )
    each = clip.rotations
    for foot in np.flatnonzero(which):
        each = ik.place_foot(clip.rig, each, world, SIDES[foot], ankles[:, foot], feet[:, foot])
    together = ik.place_feet(clip.rig, clip.rotations, world, ankles, feet, np.array(which))
    np.testing.assert_allclose(together, each, atol=1e-9)
