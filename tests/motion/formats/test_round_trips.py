import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from kinesic.motion import convert, parse
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES
from kinesic.motion.body.channels import CHANNELS
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.formats.study.rig import JOINTS
from kinesic.motion.loss import conversion_loss
from kinesic.schemas import load_schema
from support.clips import anatomical, document, goal
from support.sweeps import IS_THOROUGH

STUDY = [name for name in FORMATS if name != "anatomical"]
SEEDS = st.integers(0, 2**32 - 1)


def written(source, to):
    """Convert through text, and hold the result to its schema and to detection."""
    converted = convert(source, to)
    Draft202012Validator(load_schema(to)).validate(converted.written)
    reread = parse(converted.text())
    assert (reread.format, reread.problems) == (to, ())
    return reread


def degrees_apart(a, b):
    return np.degrees(rot.angle_between(a.rotations, b.sample(a.times)[0]))[:, :BODY_BONES].max()


def random_keys(seed):
    """Any rotations at all, on the 0.2 s grid that every layout can hold."""
    rng = np.random.default_rng(seed)
    steps = {joint: rng.normal(0, 25, (rng.integers(1, 8), 3)) for joint in rng.choice(JOINTS, 4)}
    tracks = {str(j): (rng.uniform(-180, 180, 3) + s.cumsum(0)).tolist() for j, s in steps.items()}
    return parse({"animationName": "random"} | tracks)


def random_gesture(seed):
    rng = np.random.default_rng(seed)
    names = [c for c in CHANNELS.values() if c.unit == "degrees" and c.joint != "pelvis"]
    tracks = {
        channel.name: [[t, rng.uniform(channel.low, channel.high) * 0.6] for t in (0, 1, 2)]
        for channel in (names[index] for index in rng.choice(len(names), 6))
        if not channel.joint.endswith(("hip", "knee", "ankle"))
    }
    return document(**tracks)


@settings(max_examples=60 if IS_THOROUGH else 15)
@given(SEEDS, st.lists(st.sampled_from(STUDY), min_size=2, max_size=3))
def test_any_chain_of_the_studys_formats_keeps_the_motion(seed, chain):
    source = result = random_keys(seed)
    for to in chain:
        result = written(result, to)
    assert degrees_apart(source.draft.pose, result.draft.pose) < 0.4


@settings(max_examples=40 if IS_THOROUGH else 15)
@given(SEEDS, st.sampled_from(STUDY))
def test_a_gesture_goes_to_any_format_and_back(seed, to):
    source = random_gesture(seed)
    back = written(written(source, to), "anatomical")
    assert degrees_apart(source.clip(), back.clip()) < (4 if to.startswith("tokens") else 1.2)


@pytest.mark.parametrize("to", ["full", "compressed-deg"])
def test_a_jump_keeps_its_path_there_and_back(to):
    source = document(root__lift=[[0.6, 0], [1, 0.4], [1.4, 0]], root__forward=[[0.6, 0], [1.4, 1]])
    back = written(written(source, to), "anatomical")
    np.testing.assert_allclose(back.clip().root, source.clip().root, atol=0.01)
    assert conversion_loss(source, back) == []


def test_what_a_format_cannot_hold_is_said():
    goals = [goal("right_index", target="nose")]
    source = parse(anatomical(goals=goals, root__lift=[[0.6, 0], [1, 0.4], [1.4, 0]]))
    notes = " ".join(conversion_loss(source, convert(source, "tokens")))
    for words in ("path differs by up to 40 cm", "no fingers", "Goals are now plain angles"):
        assert words in notes


def test_goals_survive_being_written_from_a_clip():
    goals = [goal("left_hand", target="chest", palm="back", offset=[0.05, 0, 0])]
    assert written(document(goals=goals).clip(), "anatomical").data["goals"] == goals
