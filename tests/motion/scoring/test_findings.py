import numpy as np
import pytest

from kinesic.motion import convert, load, parse, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.channels import CHANNELS
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.formats.study import rig
from kinesic.motion.scoring import findings_of
from support.clips import BACKWARD_KNEE, NOD, document
from support.data import DATA, needs_data
from support.faults import ERRORS, WARNINGS, seeded


@pytest.mark.parametrize("fault", ERRORS + WARNINGS, ids=lambda fault: fault.name)
def test_a_seeded_fault_is_the_one_finding_with_its_joint_and_time(fault):
    judged = score(seeded(fault))
    (finding,) = judged.findings
    assert (finding.kind, finding.joint) == (fault.kind, fault.joint)
    assert finding.time == pytest.approx(fault.time, abs=fault.within)
    assert judged.plausible == (fault in WARNINGS)


@pytest.mark.parametrize("format", ["full", "compressed-deg", "tokens"])
@pytest.mark.parametrize(
    "fault", [f for f in ERRORS if f.study_joints], ids=lambda fault: fault.name
)
def test_an_error_is_found_in_the_studys_formats_in_their_own_names(fault, format):
    finding = score(convert(seeded(fault), format)).findings[0]
    assert (finding.kind, finding.severity) == (fault.kind, "error")
    assert finding.joint in fault.study_joints
    assert finding.joint in finding.message
    assert finding.time == pytest.approx(fault.time, abs=fault.within + 0.1)


def test_a_finding_says_where_when_how_far_and_what_to_write():
    assert findings_of(parse(BACKWARD_KNEE))[0].message == (
        "right_knee.flexion is -40° at 1 s: the knee bends backward, 40° past its range. "
        "Keep it within 0..150."
    )


def test_following_a_findings_numbers_removes_it():
    data = {"animationName": "x", "RightKnee": [[40, 0, 0]]}
    (message,) = (f.message for f in findings_of(parse(data)) if f.kind == "joint_limit")
    assert "can do is [2, 0, 0]" in message
    assert score(parse(data | {"RightKnee": [[2, 0, 0]]})).plausible


def test_zeros_on_a_thigh_are_one_cause_and_get_its_explanation():
    nod = convert(parse(NOD), "tokens-deg").data
    (finding,) = findings_of(parse(nod | {"LeftLegHipJoint": [[0, 0, 0]]}))
    assert finding.joint == "LeftLegHipJoint"
    assert "start from [4, 0, 180]" in finding.message


def test_two_bones_of_the_neck_cannot_hide_a_fault_by_cancelling():
    assert not score(parse({"Neck": [[0, 150, 0]], "Head": [[0, -150, 0]]})).plausible


def test_an_arm_left_in_the_t_pose_is_told_how_to_hang():
    nod = convert(parse(NOD), "tokens-deg").data
    del nod["LeftShoulder"], nod["LeftElbow"]
    (finding,) = findings_of(parse(nod))
    assert (finding.kind, finding.joint, finding.severity) == ("t_pose", "LeftShoulder", "warning")
    assert "[64, 0, 2]" in finding.message
    assert findings_of(parse(nod | {"LeftShoulder": [[64, 0, 2]]})) == ()


def test_a_clip_in_which_nothing_moves_is_told_so():
    assert [finding.kind for finding in findings_of(document())] == ["still"]


def test_errors_come_before_warnings_and_the_worst_first():
    found = findings_of(document(head__turn=100, left_elbow__flexion=-40, right_elbow__flexion=-70))
    assert [finding.joint for finding in found] == ["right_elbow", "left_elbow", "head"]


@pytest.mark.parametrize(
    "channel", [c for c in CHANNELS.values() if c.unit == "degrees"], ids=lambda c: c.name
)
def test_no_channel_breaks_a_limit_within_its_advertised_range(channel):
    sweep = document(8.0, **{channel.name: [[0, 0], [2, channel.high], [6, channel.low], [8, 0]]})
    assert [f.message for f in findings_of(sweep) if f.kind == "joint_limit"] == []


@needs_data
def test_the_professional_clips_that_set_no_limit_are_plausible():
    # The limits were set on the other half: every second file, from the first.
    documents = [load(path) for path in sorted((DATA / "professional").glob("*.json"))[1::2]]
    assert np.mean([score(d).plausible for d in documents if d.data["keyframes"]]) >= 0.95


@needs_data
def test_every_thigh_that_gpt_4_folded_up_is_implausible():
    folded = 0
    for path in (DATA / "study" / "formats").glob("*/*.json"):
        source = load(path, path.parent.name)
        tracks = FORMATS[source.format].keys(source.data).tracks
        thighs = [
            rot.multiply(rot.inverse(rig.REST[rig.JOINT[joint]]), track.rotations)
            for joint, track in tracks.items()
            if joint.endswith("HipJoint")
        ]
        if any(
            rot.rotate(q, np.array([0, 1.0, 0]))[:, 1].min() < np.cos(np.radians(165))
            for q in thighs
        ):
            folded += 1
            assert any(
                f.severity == "error" and "HipJoint" in f.joint for f in findings_of(source)
            ), path
    assert folded == 113


def test_a_lunge_whose_front_foot_hovers_is_told_so_and_the_advice_works():
    def lunge(back_knee):
        legs = {"right_hip": 70, "right_knee": 75, "left_hip": -25, "left_knee": back_knee}
        tracks = {f"{name}__flexion": [[0, degrees]] for name, degrees in legs.items()}
        found = score(document(head__turn=20, **tracks)).findings
        return [finding.message for finding in found if finding.kind == "balance"]

    (message,) = lunge(30)
    assert "right foot is 7 cm off the floor" in message and "bend left_knee more" in message
    assert lunge(45) == []
