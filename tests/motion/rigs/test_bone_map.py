import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinesic.motion import KinesicError
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE, BONES
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.files.gltf.document import parse_gltf
from kinesic.motion.files.gltf.writer import write_glb
from kinesic.motion.rigs.bone_map import map_bones
from kinesic.motion.rigs.importing import import_take
from kinesic.motion.rigs.overrides import Overrides, read_overrides
from support.skeletons import DIALECTS, Z_UP, dressed, motion, worst_miss

BODY = {bone: BONE[bone] for bone in BONES[:BODY_BONES]}
HALF_TURN = rot.about(np.array([0, 1.0, 0]), np.pi)


def imported(skeleton, take, **options):
    return import_take(map_bones(skeleton, motion=lambda: take), take, **options)[0]


def with_nodes(skeleton, *nodes):
    """Add (name, parent, offset) nodes."""
    names, parents, offsets = zip(*nodes, strict=True)
    return replace(
        skeleton,
        names=skeleton.names + names,
        parents=np.append(skeleton.parents, parents),
        translations=np.vstack([skeleton.translations, offsets]),
        rotations=np.vstack([skeleton.rotations, rot.identity(len(nodes))]),
        scales=np.vstack([skeleton.scales, np.ones((len(nodes), 3))]),
        joints=np.append(skeleton.joints, [True] * len(nodes)),
    )


def cut_in_two(skeleton, bone, name):
    """Put a node half-way between a bone and its parent."""
    node = BONE[bone]
    cut = with_nodes(skeleton, (name, skeleton.parents[node], skeleton.translations[node] / 2))
    parents, translations = cut.parents.copy(), cut.translations.copy()
    parents[node], translations[node] = len(skeleton.names), translations[node] / 2
    return replace(cut, parents=parents, translations=translations)


def nameless(skeleton):
    return replace(skeleton, names=("",) * len(skeleton.names))


def test_matrices_become_the_quaternions_that_scipy_gives():
    turns = Rotation.random(50, random_state=0)
    assert rot.angle_between(rot.from_matrix(turns.as_matrix()), turns.as_quat()).max() < 1e-7


@pytest.mark.parametrize("dialect", DIALECTS)
def test_names_give_every_bone(dialect):
    bone_map = map_bones(dressed(dialect)[0])
    assert (bone_map.found_by, bone_map.bones) == ("names", BODY)


@pytest.mark.parametrize("rest", ["T", "A", "axis"])
@pytest.mark.parametrize("turn", [rot.IDENTITY, Z_UP, HALF_TURN])
def test_shape_alone_gives_every_bone_and_left_stays_left(rest, turn):
    skeleton, take = dressed(rest=rest, turn=turn)
    bone_map = map_bones(nameless(skeleton), motion=lambda: take)
    assert (bone_map.found_by, bone_map.bones) == ("shape", BODY)


def test_shape_gives_the_fingers_too():
    skeleton = parse_gltf(write_glb([])).skeleton
    found = map_bones(nameless(skeleton)).bones
    assert found == {b: i for b, i in BONE.items() if not b.endswith(("Eye", "jaw"))}


@pytest.mark.parametrize("seed", range(5))
def test_names_that_the_tree_contradicts_are_ignored(seed):
    skeleton = dressed()[0]
    names = tuple(np.random.default_rng(seed).permutation(skeleton.names).tolist())
    assert map_bones(replace(skeleton, names=names)).bones == BODY


def test_a_mirrored_skeleton_keeps_its_real_sides_and_says_so():
    skeleton = dressed()[0]
    names = skeleton.names[:6] + skeleton.names[14:] + skeleton.names[6:14]
    bone_map = map_bones(replace(skeleton, names=names))
    assert bone_map.bones == BODY and "swapped" in bone_map.notes[0]


@pytest.mark.parametrize("named", [True, False])
def test_twist_bones_controls_and_a_tail_are_passed_over(named):
    skeleton, take = dressed("unreal")
    for side in ("left", "right"):
        for bone, name in {"LowerArm": "upperarm", "Hand": "lowerarm"}.items():
            skeleton = cut_in_two(skeleton, side + bone, f"{name}_twist_01_{side[0]}")
    tail = len(skeleton.names)
    skeleton = with_nodes(
        skeleton,
        *[(f"tail_{n}", tail + n - 1 if n else 0, (0, -0.1, -0.3)) for n in range(4)],
        ("ik_hand_l", 0, (0.7, 0.4, 0)),
        ("ik_hand_r", 0, (-0.7, 0.4, 0)),
    )
    skeleton = skeleton if named else nameless(skeleton)
    assert map_bones(skeleton).bones == BODY
    assert worst_miss(imported(skeleton, take)) < 1e-6


def test_a_biped_hangs_its_thighs_from_the_spine_and_its_arms_from_the_neck():
    skeleton = dressed("biped")[0]
    parents, places = skeleton.parents.copy(), STANDARD_RIG.positions[:BODY_BONES]
    parents[[10, 18]], parents[[6, 14]] = BONE["spine"], BONE["neck"]
    offsets = np.vstack([places[0], (places - places[parents])[1:]])
    bones = map_bones(replace(skeleton, parents=parents, translations=offsets)).bones
    assert (bones["hips"], bones["spine"], bones["neck"], bones["head"]) == (0, 2, 4, 5)


def test_an_extra_spine_bone_is_folded_in_by_its_world_rotation():
    skeleton, take = dressed()
    skeleton = cut_in_two(skeleton, "upperChest", "m:Spine1b")
    bend = rot.about(np.array([1.0, 0, 0]), np.full(take.frames, 0.2))
    clip = imported(skeleton, replace(take, rotations={**take.rotations, BODY_BONES: bend}))
    turned = rot.angle_between(clip.world.rotations[:, 3], motion().world.rotations[:, 3])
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
    skeleton, take = dressed(rest="axis", size=100, turn=turn)
    assert map_bones(skeleton, motion=lambda: take).rest_pose == "none"
    assert worst_miss(imported(skeleton, take)) < 0.03


def test_a_half_size_character_keeps_its_size_on_its_own_rig():
    skeleton, take = dressed(size=0.5, unit=1.0)
    bone_map = map_bones(skeleton)
    assert bone_map.rig.positions[:BODY_BONES] == pytest.approx(
        STANDARD_RIG.positions[:BODY_BONES] / 2
    )
    assert imported(skeleton, take, rig=bone_map.rig).root == pytest.approx(motion().root / 2)


def test_hips_that_rest_at_the_origin_still_stand_on_the_floor():
    skeleton, take = dressed(size=100)
    offsets = skeleton.translations.copy()
    offsets[0] = 0
    clip = imported(replace(skeleton, translations=offsets), take)
    assert worst_miss(clip) < 0.01 and clip.contacts.all()


def test_bones_that_a_character_lacks_get_a_place_between_those_it_has():
    lacking = ("chest", "upperChest", "neck", "leftShoulder", "leftToes")
    bone_map = map_bones(dressed()[0], Overrides(dict.fromkeys(lacking)))
    assert set(BODY) - set(bone_map.bones) == set(lacking)
    assert np.abs(bone_map.rig.positions - STANDARD_RIG.positions).max() < 0.03


def test_rotations_below_a_mirroring_scale_go_to_the_world_and_back():
    skeleton = dressed(roll=True)[0]
    scales = skeleton.scales.copy()
    scales[3, 0] = -1
    mirrored = replace(skeleton, scales=scales)
    arm, elbow = BONE["leftUpperArm"], BONE["leftLowerArm"]
    along = rot.rotate(mirrored.rest.rotations[arm], mirrored.translations[elbow] * (-1, 1, 1))
    assert along == pytest.approx(mirrored.rest.positions[elbow] - mirrored.rest.positions[arm])
    assert mirrored.to_local(mirrored.rest.rotations) == pytest.approx(mirrored.rotations)


def test_a_chain_is_no_humanoid():
    skeleton = dressed()[0]
    with pytest.raises(KinesicError, match="no two arms and two legs"):
        map_bones(replace(skeleton, parents=np.arange(BODY_BONES) - 1))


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
        map_bones(dressed()[0], read_overrides(path))


def test_a_mapping_overrides_bones_axes_and_unit(tmp_path):
    mapping = {"Bones": {"HEAD": "neck", "neck": None}, "up": "Y", "forward": "-z", "unit": "0.02"}
    (path := tmp_path / "a.rig.json").write_text(
        json.dumps(mapping)[:-1] + ", // mine\n}", encoding="utf-16"
    )
    bone_map = map_bones(dressed(size=100)[0], read_overrides(path))
    assert (bone_map.bones["head"], "neck" in bone_map.bones, bone_map.scale) == (4, False, 0.02)
    assert rot.angle_between(bone_map.turn, HALF_TURN) < 1e-6
