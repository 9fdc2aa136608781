import json

import numpy as np
import pytest

from kinesic.motion import convert, load, parse
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.intent.measures import Measures
from support.data import DATA, needs_data


def compressed(*tracks, property="m_LocalRotation"):
    keyframes = [
        {"path": path, "propertyName": property, "time": times, "value": values}
        for path, times, values in tracks
    ]
    return {"animationName": "test", "keyframes": keyframes}


def full(path, **axes):
    keyframes = [
        {
            "path": path,
            "propertyName": f"m_LocalRotation.{axis}",
            "curve": [{"time": time, "value": value} for time, value in keys],
        }
        for axis, keys in axes.items()
    ]
    return {"name": "test", "keyframes": keyframes}


def angle(data, channel, format=None):
    return Measures(parse(data, format).clip()).angle(channel)


def warnings(data, format=None):
    document = parse(data, format)
    assert document.valid
    return " ".join(problem.message for problem in document.problems)


def test_unitys_handedness_is_undone():
    assert angle(compressed(("Head", [0], [[0, 30, 0]])), "head.turn")[0] == pytest.approx(-30)
    assert angle(compressed(("Head", [0], [[30, 0, 0]])), "head.bend")[0] == pytest.approx(30)
    knee = angle(compressed(("LeftKnee", [0], [[-90, 0, 1]])), "left_knee.flexion")
    assert knee[0] == pytest.approx(91.5, abs=0.5)


def test_a_joint_that_is_left_out_stays_in_the_t_pose():
    clip = parse(compressed(("Head", [0, 1], [[0, 0, 0], [9, 0, 0]]))).clip()
    assert clip.world.positions[0, BONE["rightHand"]] == pytest.approx(
        [-0.662, 1.402, -0.018], abs=1e-3
    )


@pytest.mark.parametrize(
    "data",
    [
        compressed(("Head", [0, 1], [[0, 0, 0], [357.5, 0, 0]])),
        compressed(("Head", [0, 1], [[0, 0, 0, 1], [0.02181, 0, 0, -0.99976]])),
        full("Head", x=[(0, 0), (1, 357.5)], y=[(0, 0), (0.5, 0)], z=[(0, 0)]),
    ],
    ids=["wrapped angle", "negated quaternion", "wrapped axis with its own times"],
)
def test_no_move_takes_the_long_way_round(data):
    bend = angle(data, "head.bend")
    assert bend[-1] == pytest.approx(-2.5, abs=0.01)
    assert np.abs(bend).max() < 2.51


@pytest.mark.parametrize("to", ["compressed-deg", "compressed", "full", "full-deg", "anatomical"])
@pytest.mark.parametrize("turns", [[0, 360], [0, 180, 360], [0, 90, 180, 270, 0]], ids=str)
def test_a_full_turn_completes(turns, to):
    data = compressed(("Hips", np.linspace(0, 2, len(turns)).tolist(), [[0, y, 0] for y in turns]))
    turn = Measures(convert(parse(data), to).clip()).angle("pelvis.turn")
    assert turn[-1] == pytest.approx(-360, abs=0.5)
    assert np.diff(turn).max() < 0.5


def test_an_axis_that_is_left_out_is_zero_and_one_given_twice_is_the_last():
    data = full("Head", x=[(0, 10)])
    data["keyframes"] += full("Head", x=[(0, 20)])["keyframes"]
    assert angle(data, "head.bend")[0] == pytest.approx(20)
    assert "twice" in warnings(data)
    assert "y or z" in warnings(data)


def test_a_quaternion_that_changes_its_sign_is_no_move_in_any_track():
    ahead = [[0, 0, 0, 1], [0, 0, 0, 1]]
    data = compressed(("Neck", [0, 1], ahead), ("Head", [0, 1], [[0, 0.2, 0, 1], [0, -0.1, 0, -1]]))
    assert (np.diff(np.abs(angle(data, "head.turn"))) <= 0).all()


def test_each_curve_that_is_out_of_order_is_named_though_its_times_are_anothers():
    forward, backward = [(0, 0), (1, 9)], [(1, 0), (0, 9)]
    problems = parse(full("Head", x=forward, y=backward, z=backward)).problems
    assert [p.path for p in problems] == [f"keyframes[{n}].curve[1].time" for n in (1, 2)]


def test_a_joint_given_twice_in_tokens_is_the_last():
    text = '{"animationName": "x", "Head": [[5, 0, 0]], "Head": [[15, 0, 0]]}'
    assert angle(text, "head.bend")[0] == pytest.approx(15)
    assert "twice" in warnings(text)


def test_quaternions_of_any_length_are_read_with_a_warning():
    zero, long = (compressed(("Head", [0], [value])) for value in ([0, 0, 0, 0], [1, 0, 0, 1]))
    assert angle(zero, "head.bend")[0] == pytest.approx(0)
    assert angle(long, "head.bend")[0] == pytest.approx(90)
    assert "all zeros" in warnings(zero)
    assert "length 1.41" in warnings(long)


@pytest.mark.parametrize(
    ("path", "joint"),
    [
        ("RightShoulder", "RightShoulder"),
        ("rightshoulder", "RightShoulder"),
        ("mixamorig:RightShoulder", "RightScapula"),
        ("mixamorig:Hips/mixamorig:Spine/mixamorig:Spine1", "MiddleBack"),
        ("Armature/mixamorig1:RightArm", "RightShoulder"),
        ("LeftUpLeg", "LeftLegHipJoint"),
    ],
)
def test_mixamos_names_are_told_from_the_studys(path, joint):
    assert parse(compressed((path, [0], [[0, 0, 0]]))).data["keyframes"][0]["path"] == joint


def test_an_empty_position_track_is_no_slip_and_a_full_one_moves_the_hips():
    assert warnings(compressed(("Hips", [], []), property="m_LocalPosition")) == ""
    moving = compressed(("Hips", [0, 1], [[0, 1, 0], [0.5, 1, 2]]), property="m_LocalPosition")
    assert parse(moving).clip().root[-1] == pytest.approx([-0.5, 1, 2])


def test_a_stated_format_wins_over_detection_with_a_warning():
    degrees = full("Head", x=[(0, 30)], y=[(0, 0)], z=[(0, 0)])
    assert parse(degrees).format == "full-deg"
    assert parse(degrees, "full").format == "full"
    assert "looks like full-deg" in warnings(degrees, "full")
    quaternions = full("Head", x=[(0, 0)], y=[(0, 0)], z=[(0, 0)], w=[(0, 1)])
    assert "looks like full." in warnings(quaternions, "full-deg")


def test_converting_invents_no_keys_and_keeps_times_distinct():
    data = compressed(("Neck", [0, 0.501, 0.503, 2], [[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 0, 0]]))
    again = convert(convert(parse(data), "full"), "compressed-deg").data["keyframes"]
    assert [(track["path"], track["time"]) for track in again] == [("Neck", [0, 0.5, 0.51, 2])]


@needs_data
@pytest.mark.parametrize("to", ["full-deg", "compressed-deg"])
@pytest.mark.parametrize("name", ["air-squat-workout", "pointing-with-arm-bent", "waving"])
def test_conversions_agree_with_unitys_own_exports(name, to):
    folder = DATA / "study" / "exports" / name
    ours = FORMATS[to].keys(convert(load(folder / "compressed.json"), to).data).tracks
    unitys = FORMATS[to].keys(json.loads((folder / f"{to}.json").read_bytes())).tracks
    assert ours.keys() == unitys.keys()
    for joint, track in unitys.items():
        np.testing.assert_array_equal(ours[joint].times, track.times)
        assert np.degrees(rot.angle_between(ours[joint].rotations, track.rotations)).max() < 0.3
