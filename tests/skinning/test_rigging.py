import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, length
from kinesic.motion.body.bones import BODY_BONES, BONE, BONES
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.skinning import open_skinned, skin
from kinesic.skinning.joints.network import picture, turned
from support.checkers import play_in_three, validate_glb
from support.data import DATA, needs_data
from support.meshes import not_people, obj_text, odd_people, sound_figure
from support.sweeps import sweep, thorough

QUICK = {"method": "nearest", "fingers": False}


@pytest.fixture
def bare(tmp_path):
    (tmp_path / "bare.obj").write_text(obj_text())
    return tmp_path / "bare.obj"


@pytest.mark.parametrize(
    ("droop", "axes", "size"),
    sweep(
        [
            (30, [[-1, 0, 0], [0, 1, 0], [0, 0, -1]], 0.01),
            (45, np.eye(3), 1),
            (0, [[1, 0, 0], [0, 0, 1], [0, -1, 0]], 100),
            (0, np.eye(3), 1),
            (0, [[0, 0, -1], [0, 1, 0], [1, 0, 0]], 39.4),
        ],
        2,
    ),
)
def test_joints_are_placed_in_any_rest_pose_axes_and_units(tmp_path, droop, axes, size):
    pose = rot.identity(1, len(BONES))
    arms = [BONE["leftUpperArm"], BONE["rightUpperArm"]]
    pose[0, arms] = rot.about(FORWARD, np.radians([-droop, droop]))
    figure = sound_figure().moved(sound_figure().skeleton.pose(pose)[0])
    vertices, joints = (
        (points @ axes + (3, -1, 2)) * size
        for points in (figure.surface.vertices, figure.skeleton.joints[:BODY_BONES])
    )
    (tmp_path / "mesh.obj").write_text(obj_text(vertices, figure.surface.triangles))
    placed = np.array(list(skin(tmp_path / "mesh.obj", method="nearest").joints.values()))[
        :BODY_BONES
    ]
    assert length(placed - joints).mean() < 0.025 * 1.75 * size


def test_a_turned_picture_is_that_of_the_turned_points():
    points = np.random.default_rng(0).uniform(-0.9, 0.5, (500, 3))
    for order, signs in product(([0, 1, 2], [1, 0, 2]), product((1, -1), repeat=3)):
        turn = np.eye(3)[order] * signs
        assert np.allclose(turned(picture(points), turn), picture(points @ turn.T), atol=1e-4)


NOT_PEOPLE, ODD_PEOPLE = not_people(), odd_people()


@pytest.mark.parametrize("name", sweep(NOT_PEOPLE, 4))
def test_what_is_no_humanoid_is_refused(kinesic, name):
    Path("thing.obj").write_text(obj_text(*NOT_PEOPLE[name]))
    status, _, said = kinesic("skin", "thing.obj", "-o", "out.glb")
    assert status == 1 and "does not look like one humanoid" in said
    assert not Path("out.glb").exists()


@pytest.mark.parametrize("name", sweep(ODD_PEOPLE, 2))
def test_robes_props_and_blocks_do_not_hide_a_humanoid(tmp_path, name):
    (tmp_path / "person.obj").write_text(obj_text(*ODD_PEOPLE[name]))
    joints = skin(tmp_path / "person.obj", method="nearest").joints
    assert np.allclose(joints["leftHand"], (0.7, 1.36, 0), atol=0.13)


@needs_data
@pytest.mark.parametrize("name", ["CesiumMan.gltf", "cryptovoxels.vrm", "kaykit_mage.glb"])
def test_a_stylised_character_is_not_refused(name):
    assert len(skin(DATA / "characters" / name, new_skeleton=True, **QUICK).joints) >= BODY_BONES


def test_a_speck_far_from_the_body_changes_nothing(bare):
    alone = skin(bare, **QUICK)
    bare.write_text(obj_text() + "v 50 50 50\nv 50.001 50 50\nv 50 50.001 50\nf -1 -2 -3")
    specked = skin(bare, **QUICK)
    assert specked.model.scale == pytest.approx(alone.model.scale)
    assert np.allclose(list(specked.joints.values()), list(alone.joints.values()), atol=0.01)


def test_a_bare_obj_waves_and_squats(kinesic, bare):
    assert kinesic("skin", bare, "-o", "hero.glb")[0] == 0
    assert validate_glb(Path("hero.glb").read_bytes()) == []
    posed = {}
    for gesture in ("wave", "squat"):
        assert kinesic("animate", gesture, "--character", "hero.glb", "-o", "out.glb")[0] == 0
        glb = Path("out.glb").read_bytes()
        assert validate_glb(glb) == []
        (shown,) = play_in_three(glb, [(0, 1.1)], vertices=True)
        rest, posed[gesture] = (np.reshape(shown[key], (-1, 3)) for key in ("rest", "posed"))
    right, left, soles = rest[:, 0] < -0.72, rest[:, 0] > 0.72, rest[:, 1] < 0.005
    assert posed["wave"][right, 1].min() > 1.35 and posed["wave"][left, 1].max() < 1.0
    assert posed["squat"][:, 1].max() < 1.45
    assert np.abs(posed["squat"][soles, 1]).max() < 0.04


def test_joints_are_corrected_and_added_from_a_file(kinesic, bare):
    kinesic("skin", bare, "--method", "nearest", "--save-joints", "joints.json")
    saved = json.loads(Path("joints.json").read_text())
    assert saved["version"] == 1 and list(saved["joints"])[:BODY_BONES] == list(BONES[:BODY_BONES])
    given = {"LeftLowerArm": ["0.45", 1.4, 0], "left_index_proximal": [0.749, 1.402, 0.011]}
    Path("joints.json").write_text(json.dumps({"joints": given}), encoding="utf-16")
    assert kinesic("skin", bare, "--joints", "joints.json", "-o", "out.glb")[0] == 0
    joints = open_skinned("out.glb").joints
    assert np.allclose(joints["leftLowerArm"], (0.45, 1.4, 0))
    assert np.allclose(joints["head"], saved["joints"]["head"], atol=1e-3)
    assert b"leftIndexProximal" in Path("out.glb").read_bytes()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"joints": {"leftElbowArm": [0, 0, 0]}}', 'Did you mean "leftLowerArm"'),
        ('{"joints": {"head": [0, 1]}}', "three numbers"),
        ('{"joints": {"head": [0, 154, 0]}}', "far outside"),
        ('{"version": 2, "joints": {}}', "Upgrade"),
        ("head 0 1 0", "not JSON"),
    ],
)
def test_a_bad_file_of_joints_is_refused_with_its_cause(kinesic, bare, text, said):
    Path("joints.json").write_text(text)
    status, _, error = kinesic("skin", bare, "--joints", "joints.json")
    assert status == 1 and said in error


def test_the_input_is_never_overwritten(kinesic):
    Path("hero.glb").write_bytes(write_glb([]))
    assert "overwrite" in kinesic("skin", "hero.glb", "-o", "hero.glb")[2]


@thorough
def test_skin_score_reports_draws_compares_and_corrects(kinesic):
    Path("artist.glb").write_bytes(write_glb([]))
    kinesic("skin", "artist.glb", "--method", "nearest", "-o", "rough.glb")
    flags = ["--reference", "artist.glb", "--picture", "map.png", "--correct", "better.glb"]
    report = json.loads(kinesic("skin-score", "rough.glb", "--json", *flags)[1])
    assert report["q"] > report["q_before"] + 0.05 and len(report["parts"]) == 8
    assert 0 < report["reference"]["rms_cm"] < 2 and report["reference"]["joint_cm"] < 1e-3
    assert json.loads(kinesic("skin-score", "better.glb", "--json")[1])["q"] == pytest.approx(
        report["q"], abs=1e-3
    )
    with Image.open("map.png") as picture:
        red, green, _ = np.asarray(picture, int).T
    assert (red > 2 * green).sum() > 50


def test_skin_score_takes_its_poses_from_clips(kinesic):
    Path("artist.glb").write_bytes(write_glb([]))
    kinesic("animate", "squat", "-o", "squat.json")
    flags = ["--json", "--clip", "squat.json", "--blend", "dual-quaternion"]
    report = json.loads(kinesic("skin-score", "artist.glb", *flags)[1])
    assert report["regions"][0]["pose"].startswith("squat.json at ")
    assert report["parts"]["collapse"] > 0.95


@thorough
def test_inference_needs_no_torch(bare):
    code = (
        "import sys; sys.modules['torch'] = None; from kinesic.skinning import skin; "
        "print(len(skin(sys.argv[1], method='learned').joints))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, bare]).split() == [b"52"]
