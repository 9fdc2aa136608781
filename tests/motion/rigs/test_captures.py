"""Captures whose skeletons stop at the wrists, or mislead about the elbows."""

import re
from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import load, score
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import LEFT, UP
from kinesic.motion.body.bones import BONE, SIDES
from kinesic.motion.files.bvh.reader import parse_bvh
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.rigs.bone_map import map_bones
from kinesic.motion.rigs.importing import import_take
from support.data import DATA, needs_data
from support.skeletons import bvh_text, dressed, worst_miss

ELBOWS = [BONE[side + "LowerArm"] for side in SIDES]


def elbow_findings(skeleton, take):
    clip = import_take(map_bones(skeleton, motion=lambda: take), take)[0]
    return [f.severity for f in score(clip).findings if f.kind == "joint_limit"]


def bending(take, degrees, rolls=(0, 0), opening=()):
    """Return a take in which only the elbows move, about hinges that are rolled by some degrees."""
    angles = np.radians([*opening, *np.linspace(*degrees, take.frames - len(opening))])
    rotations = {
        elbow: rot.about(rot.rotate(rot.about(LEFT, np.radians(roll)), -sign * UP), angles)
        for elbow, sign, roll in zip(ELBOWS, (1, -1), rolls, strict=True)
    }
    return replace(take, rotations=rotations, translations={})


@pytest.mark.parametrize("named", [True, False])
def test_forearms_that_finish_in_an_end_site_have_their_hands_there(named):
    skeleton, take = dressed(size=100)
    turns = {n: q for n, q in take.rotations.items() if not skeleton.names[n].endswith("Hand")}
    head = bvh_text(skeleton, take).partition("MOTION")[0]
    head = re.sub(r"JOINT m:\w+Hand\s+\{\s+(OFFSET .*)[^}]*\}", r"End Site {\n\1", head)
    stub = parse_bvh(head if named else re.sub(r"m:\w+", "joint", head)).skeleton
    node_of = dict(zip(re.findall(r"m:\w+", head), np.flatnonzero(stub.joints), strict=True))
    take = replace(take, rotations={node_of[skeleton.names[n]]: q for n, q in turns.items()})
    bone_map = map_bones(stub, motion=lambda: take)
    assert stub.parents[bone_map.bones["leftHand"]] == node_of["m:LeftForeArm"]
    assert worst_miss(import_take(bone_map, take)[0]) < 1e-3


def test_askew_hinges_are_found_in_a_capture_that_states_its_unit():
    skeleton, take = dressed(unit=1.0)
    assert elbow_findings(skeleton, bending(take, (40, 140), (35, 35))) == []


def test_one_elbow_that_bends_sideways_is_still_found():
    skeleton, take = dressed(unit=1.0)
    assert elbow_findings(skeleton, bending(take, (40, 140), (35, 0))) == ["warning"]
    assert "error" in elbow_findings(skeleton, bending(take, (40, 140), (80, 80)))


def test_a_bend_that_a_converter_took_for_straight_does_not_fold_the_elbow_past_shut():
    skeleton, take = dressed()
    take = bending(take, (90, 174), opening=[16])
    assert "error" not in elbow_findings(skeleton, take)


@pytest.mark.parametrize("opening", [(), [0]])
def test_an_elbow_that_is_folded_past_shut_without_that_cause_is_still_an_error(opening):
    skeleton, take = dressed()
    assert "error" in elbow_findings(skeleton, bending(take, (90, 174), opening=opening))


@needs_data
@pytest.mark.parametrize(
    "name", ["cmu_19_10.fbx", "cmu_19_08.fbx", "rb_f_trolley_talk.fbx", "reactidle_008_genuine.bvh"]
)
def test_real_talk_is_plausible(name):
    judged = score(load(DATA / "talk" / name))
    assert judged.plausible
    if name in ("cmu_19_08.fbx", "rb_f_trolley_talk.fbx"):
        assert not any(finding.kind == "joint_limit" for finding in judged.findings)


@needs_data
def test_a_real_capture_without_wrists_needs_no_mapping(tmp_path):
    path = DATA / "talk" / "reactidle_003_genuine.bvh"
    (nothing := tmp_path / "none.json").write_text("{}")
    assert read_rigged(path, nothing).bone_map.bones == read_rigged(path).bone_map.bones
