import json
from pathlib import Path

import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, LEFT, UP, length
from kinesic.motion.body.bones import BODY_BONES, BONE, BONES, PARENTS
from kinesic.motion.body.hands import HAND, SHAPES, with_fingers
from kinesic.skinning import open_skinned, skin
from kinesic.skinning.deform import linear
from kinesic.skinning.joints.hands import place_hands
from kinesic.skinning.skeleton import BODY, MIRROR, fit_skeleton
from kinesic.skinning.surface import Surface
from kinesic.skinning.weights import bind
from support.data import DATA, needs_data
from support.meshes import ball, box, joined, obj_text, sound_figure
from support.sweeps import sweep

FIGURE = sound_figure()
WRIST = BONE["leftHand"]
FINGERS = [n for n, name in enumerate(BONES) if PARENTS[n] >= WRIST and n > BONE["leftEye"]][:15]


def turned(**turns):
    """Return the mannequin with some bones turned, each about an axis by some degrees."""
    pose = rot.identity(1, len(BONES))
    for name, (axis, degrees) in turns.items():
        pose[0, BONE[name]] = rot.about(axis, np.radians(degrees))
    return FIGURE.moved(FIGURE.skeleton.pose(pose)[0])


def without(*words):
    """Return the mannequin's mesh without the skin of the bones that have these words."""
    bones = [any(word in name for word in words) for name in BONES]
    gone, surface = FIGURE.weights[:, bones].sum(axis=1) > 0, FIGURE.surface
    if "Hand" not in words:
        gone = (surface.piece_mean @ gone > 0.5)[surface.pieces]
    return surface.vertices, surface.triangles[~gone[surface.triangles].any(axis=1)]


def with_hand(*parts):
    wrist = FIGURE.skeleton.joints[WRIST]
    arm = without("Hand", "Thumb", "Index", "Middle", "Ring", "Little")
    cuff = box(wrist - (0.04, 0, 0), (0.04, 0.02, 0.025))
    return Surface(*joined(arm, cuff, *((v + wrist, triangles) for v, triangles in parts)))


def miss(hands, figure):
    return length(hands.joints - figure.skeleton.joints)[FINGERS][hands.present[FINGERS]].mean()


POSES = {
    "T": {},
    "arm by the thigh": {"leftUpperArm": (FORWARD, -70)},
    "palm up": {"leftLowerArm": (LEFT, 180)},
    "palm forward, wrist bent": {"leftLowerArm": (LEFT, -90), "leftHand": (FORWARD, -30)},
    "overlapping": {"leftIndexProximal": (UP, 6), "leftRingProximal": (UP, -6)},
    "curled": {BONES[bone]: (FORWARD, -25) for bone in FINGERS[3:]},
}


@pytest.mark.parametrize("pose", POSES)
def test_fingers_are_found_however_the_hand_is_held(pose):
    figure = turned(**POSES[pose])
    hands = place_hands(figure.surface, figure.skeleton.joints)
    assert hands.kinds["left"] == "five fingers" and miss(hands, figure) < 0.012


@pytest.mark.parametrize("error", [(0.04, 0.01, 0), (-0.05, 0, 0.02), (-0.25, -0.08, 0)])
def test_a_misplaced_wrist_is_found_from_the_hand(error):
    joints = FIGURE.skeleton.joints.copy()
    joints[WRIST] += error
    hands = place_hands(FIGURE.surface, joints)
    assert length(hands.joints[WRIST] - FIGURE.skeleton.joints[WRIST]) < 0.02
    assert miss(hands, FIGURE) < 0.012


@pytest.mark.parametrize(
    ("missing", "kind", "bones"),
    [
        (["Little"], "four fingers", 12),
        (["Ring", "Little"], "three fingers", 9),
        (["Thumb"], "unclear", 0),
    ],
)
def test_fingers_are_counted_from_the_thumb(missing, kind, bones):
    hands = place_hands(Surface(*without(*missing)), FIGURE.skeleton.joints)
    assert hands.kinds == {"left": kind, "right": kind}
    assert hands.present[FINGERS].tolist() == [True] * bones + [False] * (15 - bones)


PALM, THUMB = box((0.045, 0, 0), (0.045, 0.012, 0.04)), box((0.04, 0, 0.07), (0.01, 0.01, 0.035))
PADDLE = box((0.13, 0, 0), (0.045, 0.01, 0.04))
FINGERLESS = {
    "mitten": [PALM, PADDLE, THUMB],
    "flat mitten": [PALM, PADDLE],
    "stump": [ball((0.04, 0, 0), [0.05] * 3)],
    "bare stump": [],
}


@pytest.mark.parametrize("name", FINGERLESS)
def test_mittens_and_stumps_get_no_fingers(name):
    hands = place_hands(with_hand(*FINGERLESS[name]), FIGURE.skeleton.joints)
    assert hands.kinds["left"] == name.split()[-1] and (hands.present == BODY).all()


def test_a_robots_loose_segments_are_joined_end_to_end_and_not_side_to_side():
    middles = [(x, 0, z) for x in (0.106, 0.138, 0.17) for z in (0.03, 0.01, -0.01, -0.03)]
    segments = [box(middle, (0.014, 0.009, 0.0098)) for middle in middles]
    hands = place_hands(with_hand(PALM, THUMB, *segments), FIGURE.skeleton.joints)
    joints = (hands.joints[FINGERS[3:]] - FIGURE.skeleton.joints[WRIST]).reshape(4, 3, 3)
    assert np.allclose(joints[..., 2].T, (0.03, 0.01, -0.01, -0.03), atol=0.005)
    assert np.allclose(joints[..., 0], (0.09, 0.122, 0.154), atol=0.012)


def test_hands_tell_that_a_body_was_taken_to_face_backward():
    figure = turned(leftThumbMetacarpal=(LEFT, 35), rightThumbMetacarpal=(LEFT, 35))
    assert not place_hands(figure.surface, figure.skeleton.joints).are_swapped
    about = np.array([-1, 1, -1])
    backward = Surface(figure.surface.vertices * about, figure.surface.triangles)
    assert place_hands(backward, figure.skeleton.joints[MIRROR] * about).are_swapped


def test_a_glove_over_a_hand_adds_no_fingers():
    surface = FIGURE.surface
    gloved = (surface.vertices[:, 0] > 0.63)[surface.triangles].all(axis=1)
    glove = surface.vertices + 0.0015 * surface.normals, surface.triangles[gloved]
    dressed = Surface(*joined((surface.vertices, surface.triangles), glove))
    hands = place_hands(dressed, FIGURE.skeleton.joints)
    assert hands.kinds["left"] == "five fingers" and miss(hands, FIGURE) < 0.012


@pytest.mark.parametrize("shape", sweep(["point", "fist", "thumb_up"], 1))
def test_a_hands_shape_puts_the_skin_near_where_the_mannequins_own_rig_does(shape):
    vertices = FIGURE.surface.vertices
    joints, present, _ = place_hands(FIGURE.surface, FIGURE.skeleton.joints)
    rigged = bind(FIGURE.surface, fit_skeleton(joints, present, vertices))
    pose = with_fingers(rot.identity(1, BODY_BONES), np.resize(SHAPES[shape], (1, 2 * len(HAND))))
    ours, theirs = (linear(vertices, f.weights, f.skeleton.pose(pose)[0]) for f in (rigged, FIGURE))
    fingers = FIGURE.weights[:, FINGERS].sum(axis=1) > 0.5
    assert length(theirs - vertices)[fingers].mean() > 0.035
    assert length(ours - theirs)[fingers].mean() < 0.015


def test_the_command_says_what_it_found_and_takes_corrections(kinesic):
    Path("bare.obj").write_text(obj_text())
    command = ["skin", "bare.obj", "--method", "nearest", "-o", "out.glb"]
    said = kinesic(*command, "--save-joints", "joints.json")[1]
    assert "Left hand: five fingers; right hand: five fingers." in said
    saved = json.loads(Path("joints.json").read_text())["joints"]
    assert len(saved) == BODY_BONES + 30

    given = {"leftHand": [0.65, 1.4, -0.02], "leftIndexDistal": [0.8, 1.4, 0.01]}
    Path("joints.json").write_text(json.dumps({"version": 1, "joints": given}))
    report = json.loads(kinesic(*command, "--joints", "joints.json", "--json")[1])
    assert report["hands"] == {"left": "five fingers", "right": "five fingers"}
    joints = open_skinned("out.glb").joints
    assert np.allclose([joints[name] for name in given], list(given.values()), atol=1e-5)

    report = json.loads(kinesic(*command, "--no-fingers", "--json")[1])
    assert report["hands"] == {} and report["bones"] == BODY_BONES


@needs_data
@pytest.mark.parametrize("name", ["Soldier.glb", "mesh2motion_sophia.glb"])
def test_fingers_are_near_an_artists(name):
    artist = open_skinned(DATA / "characters" / name)
    placed = skin(DATA / "characters" / name, method="nearest", new_skeleton=True).joints
    fingers = [bone for bone in artist.joints if BONE[bone] >= BODY_BONES]
    gaps = [length(placed[bone] - artist.joints[bone]) for bone in fingers]
    assert np.mean(gaps) * artist.model.scale < 0.015
