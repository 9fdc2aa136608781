import csv

import numpy as np
import pytest

from kinesic.motion import convert, load, parse, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE
from kinesic.motion.body.joints import JOINT_OF
from kinesic.motion.intent.measures import Measures
from kinesic.motion.repair import repair, search
from support.clips import BACKWARD_KNEE, NOD, both, document, many_pops
from support.data import DATA, needs_data
from support.faults import ERRORS, SOUND, WARNINGS, seeded

CURABLE = [f for f in ERRORS + WARNINGS if f.kind not in ("floating", "balance", "unreachable")]


def limb(bone):
    return JOINT_OF[bone].chain.replace("left_leg", "right_leg")


def limbs_moved(before, after):
    old, new = before.draft.pose, after.draft.pose
    turned = np.degrees(rot.angle_between(old.rotations, new.sample(old.times)[0])).max(axis=0)
    return {limb(bone) for bone in range(BODY_BONES) if turned[bone] > 0.5}


@pytest.mark.parametrize("fault", CURABLE, ids=lambda fault: fault.name)
def test_a_seeded_fault_is_cured_and_nothing_else_is_touched(fault):
    source = seeded(fault)
    result = repair(source)
    assert [f.message for f in result.score.findings] == []
    assert result.changes[0].kind == fault.kind
    assert SOUND["tracks"][0] in result.document.data["tracks"]
    assert limbs_moved(source, result.document) <= {limb(BONE[score(source).findings[0].bone])}


@pytest.mark.parametrize("format", ["full", "compressed-deg", "tokens"])
def test_a_repair_stays_in_the_clips_own_format(format):
    source = convert(parse(BACKWARD_KNEE), format)
    result = repair(source)
    assert (result.document.format, result.score.plausible) == (format, True)
    assert limbs_moved(source, result.document) == {"right_leg"}


def test_a_sound_clip_comes_back_unchanged():
    source = parse(NOD)
    result = repair(source)
    assert result.document is source
    assert result.details() == ["Nothing was changed."]


def test_a_hand_is_lifted_out_of_the_floor():
    deep = both(hip__flexion=130, knee__flexion=150)
    source = document(
        3.0,
        pelvis__bend=40,
        spine__bend=80,
        right_shoulder__flexion=110,
        right_shoulder__abduction=15,
        **deep,
    )
    assert "floor" in [finding.kind for finding in score(source).findings]
    assert "floor" not in [finding.kind for finding in repair(source).score.findings]


def test_a_foot_that_slides_is_made_to_step():
    source = document(
        left_hip__abduction=[[0.5, 0], [1.2, 14]], right_hip__abduction=[[0.5, 0], [1.2, 14]]
    )
    assert [finding.kind for finding in score(source).findings] == ["foot_slide"]
    assert repair(source).score.findings == ()


def test_values_written_as_offsets_from_rest_keep_their_motion():
    kick = parse(
        {"animationName": "kick", "RightLegHipJoint": [[0, 0, 0], [-30, 0, 0], [-60, 0, 0]]}
    )
    result = repair(kick)
    assert Measures(result.document.clip()).angle("right_hip.flexion")[-1] == pytest.approx(
        60, abs=1
    )
    assert result.rewrite_advised
    assert "Write the clip again" in result.notes[-1]


def test_a_small_repair_does_not_advise_writing_again():
    assert not repair(parse(BACKWARD_KNEE)).rewrite_advised


def test_no_cure_breaks_an_expectation_that_was_met():
    source = document(head__turn=150, left_elbow__flexion=-40)
    result = repair(source, ["head.turn above 120"])
    assert result.score.intent_met
    assert [change.joint for change in result.changes] == ["left_elbow"]
    assert "head.turn above 120" in result.notes[0]


@pytest.fixture
def judgings(monkeypatch):
    judged = []
    monkeypatch.setattr(search, "score", lambda *given: judged.append(given) or score(*given))
    return judged


def test_a_long_clips_pops_are_cured_together(judgings):
    result = repair(parse(many_pops(40)))
    assert result.score.findings == ()
    assert len({change.joint for change in result.changes if change.kind == "pop"}) == 8
    assert len(judgings) <= 4


def test_cures_that_are_tried_together_break_no_expectation():
    result = repair(
        document(40, head__turn=150, left_elbow__flexion=-40, right_elbow__flexion=-40),
        ["head.turn above 120"],
    )
    assert result.score.intent_met
    assert sorted(change.joint for change in result.changes) == ["left_elbow", "right_elbow"]
    assert "head.turn above 120" in result.notes[0]


def test_a_repair_that_has_judged_its_fill_stops_and_says_so(monkeypatch, judgings):
    monkeypatch.setattr(search, "_MOST_SECONDS_JUDGED", 40)
    result = repair(parse(many_pops(20)))
    assert (len(judgings), len(result.changes)) == (3, 2)
    assert "Repair the result again" in result.notes[0]


@needs_data
@pytest.mark.parametrize("part", range(4))
def test_gpt_4s_clips_are_plausible_after_repair(part):
    """A sample; benchmarks/plausibility.py takes all 440."""
    rows = list(csv.DictReader((DATA / "study" / "scores.csv").read_text("utf-8").splitlines()))
    results = [repair(load(DATA / "study" / row["file"], row["format"])) for row in rows[part::22]]
    assert np.mean([result.score.plausible for result in results]) >= 0.95
