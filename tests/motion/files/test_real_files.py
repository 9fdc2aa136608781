"""One real file of each dialect. benchmarks/importing.py measures them all."""

import runpy

import numpy as np
import pytest

from kinesic.motion import KinesicError, load, score
from kinesic.motion.arrays import dot, unit
from kinesic.motion.body.bones import BONE
from kinesic.motion.files.imported import import_clip
from kinesic.motion.files.kinds import has_reader
from kinesic.motion.files.readers import open_source
from support.data import DATA, ROOT, needs_data

pytestmark = [needs_data, pytest.mark.filterwarnings("ignore:Importing PyGLM")]  # By bvhio.
measure = runpy.run_path(str(ROOT / "benchmarks" / "importing.py"))

REFUSED = {
    "bvh/no_hierarchy.bvh": "no HIERARCHY",
    "bvh/rotation_first_root.bvh": "not a humanoid: among its 4 joints",
    "unity/muscle_clap.anim": "muscle",
    "unity/euler_curves.anim": "--skeleton",
    "characters/xbot.glb": "no animation",
}
DIALECTS = {path.name.split("_")[0]: f"bvh/{path.name}" for path in sorted(DATA.glob("bvh/*.bvh"))}
CAPTURES = [name for name in DIALECTS.values() if name not in REFUSED]
CAPTURES += ["cmu/02_01.bvh", "cmu/111_37.bvh"]
CHARACTERS = [f"characters/{p.name}" for p in sorted(DATA.glob("characters/*")) if has_reader(p)]


@pytest.mark.parametrize("name", CAPTURES)
def test_a_capture_stands_and_moves_as_in_its_file(name):
    document = load(DATA / name)
    clip = document.clip()
    assert 1.25 < np.quantile(clip.world.positions[:, BONE["head"], 1], 0.9) < 1.8
    assert measure["off_its_source"](DATA / name, clip) < 15
    assert measure["off_bvhio"](DATA / name, frames=2) < 1e-4
    assert score(document).plausible == (name != "bvh/rokoko.bvh")


def test_rokokos_side_kick_is_past_any_hips_range_in_the_file_itself():
    path = DATA / "bvh" / "rokoko.bvh"
    source = open_source(path)
    joints = ("Hips", "Spine", "LeftUpLeg", "RightUpLeg", "RightLeg")
    nodes = [source.skeleton.names.index(name) for name in joints]
    hips, spine, left, right, knee = source.skeleton.play(source.take(0), nodes).positions.swapaxes(
        0, 1
    )
    thigh = knee - right
    out = np.degrees(np.arctan2(dot(thigh, unit(right - left)), dot(thigh, unit(hips - spine))))
    assert out.max() > 120
    errors = {(f.kind, f.bone) for f in score(load(path)).findings if f.severity == "error"}
    assert errors == {("joint_limit", "rightUpperLeg"), ("collision", "leftLowerArm")}


@pytest.mark.parametrize("name", CAPTURES + CHARACTERS)
def test_limbs_are_found_with_names_stripped_or_shuffled(name):
    assert not measure["lost_without_names"](DATA / name)


@pytest.mark.parametrize(("name", "side"), [("raise-up-left-hand", 0), ("wave-right-hand", 1)])
def test_left_is_left(name, side):
    places = load(DATA / "bvh" / f"bandai_{name}.bvh").clip().world.positions
    highest = places[:, [BONE["leftHand"], BONE["rightHand"]], 1].max(axis=0)
    assert highest[side] > highest[1 - side] + 0.4


@pytest.mark.parametrize("name", ["air-squat-workout", "pointing-with-arm-bent", "waving"])
def test_fbx_agrees_with_unitys_export(name):
    assert np.mean(measure["off_unity"](DATA / "study" / "exports" / name) < 1) >= 0.95


@pytest.mark.parametrize(
    "name",
    ["unity/generic_mixamo_run.anim", "characters/idle_loop.vrma", "characters/Soldier.glb#Walk"],
)
def test_other_kinds_of_file_are_plausible(name):
    assert score(load(DATA / name)).plausible


def test_cmu_keeps_its_real_size_on_its_own_rig_and_loses_its_t_pose():
    clip = import_clip(DATA / "cmu" / "02_01.bvh", own_rig=True).clip()
    thigh = np.linalg.norm(clip.rig.offsets[BONE["leftLowerLeg"]])
    assert (clip.frames, clip.fps, thigh) == pytest.approx((343, 120, 7.594 * 0.056444), rel=1e-3)


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_no_humanoid_motion_says_why(name):
    with pytest.raises(KinesicError, match=REFUSED[name]):
        load(DATA / name)
