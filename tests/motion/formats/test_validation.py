import copy
import json
import math
from decimal import Decimal
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from kinesic.motion import KinesicError, convert, parse, score
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.formats.validation import conforms
from kinesic.schemas import inlined_schema, load_schema
from support.clips import NOD, anatomical, goal
from support.sweeps import IS_THOROUGH


def errors(data, format=None):
    return {p.path: p.message for p in parse(data, format).problems if p.severity == "error"}


def test_every_problem_is_reported_at_once_with_its_path_and_fix():
    found = errors(
        {
            "duration": 2,
            "goal": [goal("head")],
            "tracks": [
                {"channel": "head.bend", "keys": [[0, 0], [1, 5], [0.5, 0]]},
                {"channel": "head.turn", "keys": [[0, math.nan], [1, 2, 3], [3, "far"]]},
                {"channel": "right_arm.raise", "keys": [[0, 0]]},
                {"channel": "left_index.curl", "keys": [[0, 90]]},
                {"keys": []},
            ],
        }
    )
    expected = {
        "goal": 'Did you mean "goals"?',
        "tracks[0].keys[2]": "in order",
        "tracks[1].keys[0][1]": "not a finite number",
        "tracks[1].keys[1]": "[seconds, value]",
        "tracks[1].keys[2]": "raise the duration",
        "tracks[1].keys[2][1]": "Write a number",
        "tracks[2].channel": 'no channel "right_arm.raise". Did you mean "right_shoulder.flexion"?',
        "tracks[3].keys[0]": "within -1..1",
        "tracks[4].channel": "missing",
        "tracks[4].keys": "at least 1",
    }
    assert found.keys() == expected.keys()
    for path, words in expected.items():
        assert words in found[path]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("left_knee.bend", "left_knee.flexion"),
        ("neck.yaw", "head.turn"),
        ("left_forearm.twist", "left_elbow.pronation"),
        ("right_sholder.flexion", "right_shoulder.flexion"),
        ("right_ankle.flexion", "right_ankle.dorsiflexion"),
    ],
)
def test_the_nearest_channel_is_found_by_meaning_as_well_as_spelling(written, meant):
    data = {"duration": 1, "tracks": [{"channel": written, "keys": [[0, 0]]}]}
    assert f'"{meant}"' in errors(data)["tracks[0].channel"]


def test_goals_are_checked_against_the_clip_and_each_other():
    goals = [
        goal("right_hand"),
        goal("right_index", target="right_elbow"),
        goal("head", 1.5, 2.5, point=[0, 1, 1]),
        goal("left_hand", 1, 0.5, target="forhead"),
    ]
    found = errors(anatomical(goals=goals))
    assert found.keys() == {
        "goals[0]",
        "goals[1].target",
        "goals[1].start",
        "goals[2].end",
        "goals[3].end",
        "goals[3].target",
    }
    assert '"forehead"' in found["goals[3].target"]


def test_lengths_and_joints_are_checked_in_the_studys_formats():
    track = {"propertyName": "m_LocalRotation", "time": [0, 1]}
    keyframes = [
        track | {"path": "Neck", "value": [[0, 0, 0, 1]]},
        track | {"path": "RightThigh", "value": [[0, 0, 0], [0, 0, 0]]},
    ]
    found = errors({"keyframes": keyframes}, "compressed")
    assert "2 times and 1 values" in found["keyframes[0].value"]
    assert '"RightLegHipJoint"' in found["keyframes[1].path"]
    assert "compressed-deg" in found["keyframes[1].value[0]"]
    assert '"Neck"' in errors({"animationName": "x", "Nek": [[0, 0, 0]]}, "tokens-deg")["Nek"]


def test_slips_whose_meaning_is_plain_are_read_as_meant():
    sloppy = {
        "Name": "test",
        "DURATION": "2.0",
        "loop": None,
        "Tracks": [
            {"Channel": "Head.Bend", "keys": [[str(t), v] for t, v in NOD["tracks"][0]["keys"]]}
        ],
    }
    document = parse(sloppy)
    assert (document.data, document.problems) == (NOD, ())


def test_a_remark_is_ignored_with_a_warning():
    document = parse(NOD | {"comment": "a nod"})
    assert document.valid
    assert [p.path for p in document.problems] == ["comment"]


def test_a_huge_duration_is_refused_before_any_frame_is_made():
    assert "0.01..600" in errors({"duration": 1e12, "tracks": []})["duration"]
    assert errors({"duration": 10**400, "tracks": []})


def test_an_invalid_clip_cannot_be_played_and_says_why():
    with pytest.raises(KinesicError, match="duration: this field is missing"):
        parse({"tracks": []}).clip()


def test_an_unknown_format_names_the_nearest():
    with pytest.raises(KinesicError, match='"full-deg"'):
        parse(NOD, "fulldeg")


SOUND = {name: convert(parse(NOD), name, 5.0).data for name in FORMATS}
SOUND["anatomical"] = anatomical(
    goals=[goal("left_hand", target="chin", offset=[0, 0, 0.1])], head__bend=9
)
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from(
        ["Hips", "head", "1e999", "m_LocalPosition", "m_LocalRotation.w", "root.lift"]
    ),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["time", "x", "keys"]), inner)
    ),
    max_leaves=5,
)


@st.composite
def damaged(draw):
    name = draw(st.sampled_from(list(FORMATS)))
    node = data = copy.deepcopy(SOUND[name])
    while True:
        key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list)) or draw(st.integers(0, 4)) == 0:
            break
        node = node[key]
    if draw(st.integers(0, 4)):
        node[key] = draw(JUNK)
    else:
        del node[key]
    return name, data


@settings(max_examples=400 if IS_THOROUGH else 30)
@given(damaged())
def test_the_quick_check_agrees_with_jsonschema(case):
    name, data = case
    finite = "NaN" not in json.dumps(data)
    assert conforms(data, inlined_schema(name)) == (
        finite and Draft202012Validator(load_schema(name)).is_valid(data)
    )


ODD = {
    "NaN": math.nan,
    "infinity": -math.inf,
    "a boolean": True,
    "a huge integer": 10**400,
    "half a surrogate pair": "\ud83d",
    "a field named by half a pair": {"\ud83d": 1},
    "deep nesting": reduce(lambda inner, _: [inner], range(100_000), []),
    "an array": np.zeros(2),
}


@pytest.mark.parametrize("odd", ODD)
def test_an_odd_value_passes_for_no_number(odd):
    data = NOD | {"duration": ODD[odd]}
    assert not conforms(data, inlined_schema("anatomical"))
    assert not parse(data).valid


@pytest.mark.parametrize("number", [np.float64, np.float32, np.int64, Decimal])
def test_tuples_and_other_kinds_of_number_become_plain_json(number):
    track = {"channel": "head.bend", "keys": ((0, 0), (1, number(9)))}
    document = parse({"duration": 2, "tracks": (track,)})
    assert document.problems == ()
    assert json.loads(json.dumps(document.data)) == document.data
    assert document.data["tracks"][0]["keys"] == [[0, 0], [1, 9]]


@settings(max_examples=400 if IS_THOROUGH else 100)
@given(damaged(), st.booleans())
def test_a_damaged_clip_is_refused_with_reasons_or_scored_without_nan(case, stated):
    name, data = case
    document = parse(json.dumps(data), name if stated else None)
    if not document.valid:
        assert document.problems[0].message
    elif document.draft.pose.duration < 20:
        json.dumps(score(document).to_json(), allow_nan=False)
        assert math.isfinite(document.clip().world.positions.sum())


def test_a_goal_for_both_hands_is_led_to_one():
    found = errors(anatomical(goals=[goal("hands", target="chest")]))
    assert 'Did you mean "right_hand"?' in found["goals[0].part"]
