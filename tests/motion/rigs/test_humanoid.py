import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinesic.motion import KinesicError
from kinesic.motion import rotations as rot
from kinesic.motion.body.skeleton import BODY_BONES, BONE, BONES, STANDARD_RIG
from kinesic.motion.files.gltf import write_glb
from kinesic.motion.files.gltf_reader import parse_gltf
from kinesic.motion.rigs.humanoid import find_humanoid
from kinesic.motion.rigs.importing import import_take
from kinesic.motion.rigs.overrides import Overrides, read_overrides
from support.skeletons import DIALECTS, Z_UP, dressed, motion, worst_miss

BODY = {bone: BONE[bone] for bone in BONES[:BODY_BONES]}
HALF_TURN = rot.about(np.array([0, 1.0, 0]), np.pi)


def imported(armature, take, **options):
    return import_take(find_humanoid(armature, motion=lambda: take), take, **options)[0]


def with_nodes(armature, *nodes):
    """Add (name, parent, offset) nodes."""
    names, parents, offsets = zip(*nodes, strict=True)
    return replace(
        armature,
        names=armature.names + names,
        parents=np.append(armature.parents, parents),
        translations=np.vstack([armature.translations, offsets]),
        rotations=np.vstack([armature.rotations, rot.identity(len(nodes))]),
        scales=np.vstack([armature.scales, np.ones((len(nodes), 3))]),
        joints=np.append(armature.joints, [True] * len(nodes)),
    )


def cut_in_two(armature, bone, name):
    """Put a node half-way between a bone and its parent."""
    node = BONE[bone]
    cut = with_nodes(armature, (name, armature.parents[node], armature.translations[node] / 2))
    parents, translations = cut.parents.copy(), cut.translations.copy()
    parents[node], translations[node] = len(armature.names), translations[node] / 2
    return replace(cut, parents=parents, translations=translations)


def nameless(armature):
    return replace(armature, names=("",) * len(armature.names))


def test_matrices_become_the_quaternions_that_scipy_gives():
    turns = Rotation.random(50, random_state=0)
    assert rot.angle_between(rot.from_matrix(turns.as_matrix()), turns.as_quat()).max() < 1e-7


@pytest.mark.parametrize("dialect", DIALECTS)
def test_names_give_every_bone(dialect):
    humanoid = find_humanoid(dressed(dialect)[0])
    assert (humanoid.found_by, humanoid.bones) == ("names", BODY)


@pytest.mark.parametrize("rest", ["T", "A", "axis"])
@pytest.mark.parametrize("turn", [rot.IDENTITY, Z_UP, HALF_TURN])
def test_shape_alone_gives_every_bone_and_left_stays_left(rest, turn):
    armature, take = dressed(rest=rest, turn=turn)
    humanoid = find_humanoid(nameless(armature), motion=lambda: take)
    assert (humanoid.found_by, humanoid.bones) == ("shape", BODY)


def test_shape_gives_the_fingers_too():
    armature = parse_gltf(write_glb([])).armature
    found = find_humanoid(nameless(armature)).bones
    assert found == {b: i for b, i in BONE.items() if not b.endswith(("Eye", "jaw"))}


@pytest.mark.parametrize("seed", range(5))
def test_names_that_the_tree_contradicts_are_ignored(seed):
    armature = dressed()[0]
    names = tuple(np.random.default_rng(seed).permutation(armature.names).tolist())
    assert find_humanoid(replace(armature, names=names)).bones == BODY


def test_a_mirrored_skeleton_keeps_its_real_sides_and_says_so():
    armature = dressed()[0]
    names = armature.names[:6] + armature.names[14:] + armature.names[6:14]
    humanoid = find_humanoid(replace(armature, names=names))
    assert humanoid.bones == BODY and "swapped" in humanoid.notes[0]


@pytest.mark.parametrize("named", [True, False])
def test_twist_bones_controls_and_a_tail_are_passed_over(named):
    armature, take = dressed("unreal")
    for side in ("left", "right"):
        for bone, name in {"LowerArm": "upperarm", "Hand": "lowerarm"}.items():
            armature = cut_in_two(armature, side + bone, f"{name}_twist_01_{side[0]}")
    tail = len(armature.names)
    armature = with_nodes(
        armature,
        *[(f"tail_{n}", tail + n - 1 if n else 0, (0, -0.1, -0.3)) for n in range(4)],
        ("ik_hand_l", 0, (0.7, 0.4, 0)),
        ("ik_hand_r", 0, (-0.7, 0.4, 0)),
    )
    armature = armature if named else nameless(armature)
    assert find_humanoid(armature).bones == BODY
    assert worst_miss(imported(armature, take)) < 1e-6


def test_a_biped_hangs_its_thighs_from_the_spine_and_its_arms_from_the_neck():
    armature = dressed("biped")[0]
    parents, places = armature.parents.copy(), STANDARD_RIG.positions[:BODY_BONES]
    parents[[10, 18]], parents[[6, 14]] = BONE["spine"], BONE["neck"]
    offsets = np.vstack([places[0], (places - places[parents])[1:]])
    bones = find_humanoid(replace(armature, parents=parents, translations=offsets)).bones
    assert (bones["hips"], bones["spine"], bones["neck"], bones["head"]) == (0, 2, 4, 5)


def test_an_extra_spine_bone_is_folded_in_by_its_world_rotation():
    armature, take = dressed()
    armature = cut_in_two(armature, "upperChest", "m:Spine1b")
    bend = rot.about(np.array([1.0, 0, 0]), np.full(take.frames, 0.2))
    clip = imported(armature, replace(take, rotations={**take.rotations, BODY_BONES: bend}))
    turned = rot.angle_between(clip.posture.rotations[:, 3], motion().posture.rotations[:, 3])
    assert turned == pytest.approx(0.2)


@pytest.mark.parametrize(
    "options",
    [
        {"size": 100},
        {"size": 1000, "turn": Z_UP},
        {"turn": HALF_TURN, "unit": 1.0},
        {"rest": "A", "roll": True},
        {"rest": "A", "roll": True, "turn": Z_UP, "size": 39.37},
        {"size": 0.5, "unit": 1.0},
        {"size": 100, "unit": 1.0},
        {"size": 7},
    ],
)
def test_the_same_motion_comes_out_of_any_axes_units_and_rest(options):
    assert worst_miss(imported(*dressed(**options))) < 1e-3


@pytest.mark.parametrize("turn", [rot.IDENTITY, Z_UP])
def test_bones_along_an_axis_get_their_t_pose_from_the_motion(turn):
    armature, take = dressed(rest="axis", size=100, turn=turn)
    assert find_humanoid(armature, motion=lambda: take).rest_pose == "none"
    assert worst_miss(imported(armature, take)) < 0.03


def test_a_half_size_character_keeps_its_size_on_its_own_rig():
    armature, take = dressed(size=0.5, unit=1.0)
    humanoid = find_humanoid(armature)
    assert humanoid.rig.positions[:BODY_BONES] == pytest.approx(
        STANDARD_RIG.positions[:BODY_BONES] / 2
    )
    assert imported(armature, take, rig=humanoid.rig).root == pytest.approx(motion().root / 2)


def test_hips_that_rest_at_the_origin_still_stand_on_the_floor():
    armature, take = dressed(size=100)
    offsets = armature.translations.copy()
    offsets[0] = 0
    clip = imported(replace(armature, translations=offsets), take)
    assert worst_miss(clip) < 0.01 and clip.contacts.all()


def test_bones_that_a_character_lacks_get_a_place_between_those_it_has():
    lacking = ("chest", "upperChest", "neck", "leftShoulder", "leftToes")
    humanoid = find_humanoid(dressed()[0], Overrides(dict.fromkeys(lacking)))
    assert set(BODY) - set(humanoid.bones) == set(lacking)
    assert np.abs(humanoid.rig.positions - STANDARD_RIG.positions).max() < 0.03


def test_rotations_below_a_mirroring_scale_go_to_the_world_and_back():
    armature = dressed(roll=True)[0]
    scales = armature.scales.copy()
    scales[3, 0] = -1
    mirrored = replace(armature, scales=scales)
    arm, elbow = BONE["leftUpperArm"], BONE["leftLowerArm"]
    along = rot.rotate(mirrored.rest.rotations[arm], mirrored.translations[elbow] * (-1, 1, 1))
    assert along == pytest.approx(mirrored.rest.positions[elbow] - mirrored.rest.positions[arm])
    assert mirrored.to_local(mirrored.rest.rotations) == pytest.approx(mirrored.rotations)


def test_a_chain_is_no_humanoid():
    armature = dressed()[0]
    with pytest.raises(KinesicError, match="no two arms and two legs"):
        find_humanoid(replace(armature, parents=np.arange(BODY_BONES) - 1))


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"bones": {"leftHnd": "x"}}, 'Did you mean "leftHand"'),
        ({"bones": {"leftHand": "m:LeftHnd"}}, 'Did you mean "m:LeftHand"'),
        ({"bones": {"leftHand": 99}}, "0 to 21"),
        ({"bones": {"leftHand": None}}, "No node is left for leftHand"),
        ({"bones": {"neck": "Head", "head": "Head"}}, "is both neck and head"),
        ({"bones": {"leftHand": 8, "leftLowerArm": 9}}, "wrong way round"),
        ({"hips": "Hips"}, 'inside "bones"'),
        ({"up": "w"}, r"\+x, -x"),
        ({"forward": "y"}, "is the way up"),
        ({"unit": 0}, "metres in one unit"),
        ({"version": 2}, "Upgrade"),
        ([], "mapping to start from"),
    ],
)
def test_a_wrong_mapping_says_what_to_change(tmp_path, mapping, message):
    (path := tmp_path / "a.rig.json").write_text(json.dumps(mapping))
    with pytest.raises(KinesicError, match=message):
        find_humanoid(dressed()[0], read_overrides(path))


def test_a_mapping_overrides_bones_axes_and_unit(tmp_path):
    mapping = {"Bones": {"HEAD": "neck", "neck": None}, "up": "Y", "forward": "-z", "unit": "0.02"}
    (path := tmp_path / "a.rig.json").write_text(
        json.dumps(mapping)[:-1] + ", // mine\n}", encoding="utf-16"
    )
    humanoid = find_humanoid(dressed(size=100)[0], read_overrides(path))
    assert (humanoid.bones["head"], "neck" in humanoid.bones, humanoid.scale) == (4, False, 0.02)
    assert rot.angle_between(humanoid.turn, HALF_TURN) < 1e-6
