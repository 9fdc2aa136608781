import re
from dataclasses import replace

import numpy as np
import pytest

from kinesic.motion import KinesicError, load
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.files.bvh.reader import parse_bvh
from support.skeletons import Z_UP, bvh_text, dressed, motion, plain_bvh, worst_miss


@pytest.fixture
def read(tmp_path):
    def read(content, name="é a.BVH"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / name)

    return read


def notes(document):
    return " ".join(problem.message for problem in document.problems)


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"orders": ("ZXY", "XYZ", "YZX", "ZYX", "YXZ", "XZY")},
        {"six": (1, 4, 8, 9, 12)},
        {"six": range(22), "rotations_first": True},
    ],
)
def test_channels_may_come_in_any_order_and_number(read, layout):
    document = read(bvh_text(*dressed("biped", size=100), **layout))
    assert (document.format, document.problems, document.clip().fps) == ("bvh", (), 30)
    assert worst_miss(document.clip()) < 1e-5


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").replace(" ", "\t").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-16"),
        lambda text: text.lower(),
        lambda text: text.replace(".", ","),
        lambda text: re.sub(r"\n\s*\{", " {", text).replace("\n", " \n\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.rstrip() + "\x1a",
        lambda text: "# exported today\n" + text.replace("Frames: 31\n", ""),
        lambda text: text.replace("MOTION\n", "MOTION\n# take 1\n") + "// end\n",
    ],
)
def test_files_as_people_save_them(read, save):
    assert worst_miss(read(save(plain_bvh())).clip()) < 1e-5


@pytest.mark.parametrize("claimed", [5, 500, 10**15])
def test_the_data_outranks_the_frame_count(read, claimed):
    document = read(plain_bvh().replace("Frames: 31", f"Frames: {claimed}"))
    assert document.clip().frames == 31 and "holds 31" in notes(document)


def test_a_last_frame_that_is_cut_short_is_left_out(read):
    document = read(plain_bvh()[:-200])
    assert document.clip().frames == 30 and "cut short" in notes(document)


@pytest.mark.parametrize(
    ("written", "fps"),
    [
        ("120.0", 120),
        (".0083333", 120),
        ("0.0083", 120),
        ("0.04", 25),
        ("0.033367", 29.97),
        ("0", 30),
    ],
)
def test_frame_rates(read, written, fps):
    assert read(plain_bvh().replace("0.033333", written, 1)).clip().fps == pytest.approx(
        fps, abs=0.01
    )


def test_a_y_up_skeleton_with_z_up_motion_stands_up(read):
    skeleton, take = dressed(size=100)
    tipped = {**take.rotations, 0: rot.multiply(Z_UP, take.rotations[0])}
    take = replace(take, rotations=tipped, translations={0: rot.rotate(Z_UP, take.translations[0])})
    document = read(bvh_text(skeleton, take))
    assert worst_miss(document.clip()) < 1e-3 and "Z up" in notes(document)


def test_someone_who_lies_on_the_floor_is_left_lying(read):
    skeleton, take = dressed(size=100)
    prone = {node: rot.identity(take.frames) for node in take.rotations} | {
        0: np.tile(Z_UP, (31, 1))
    }
    take = replace(take, rotations=prone, translations={0: np.tile([0, 14.0, 90], (31, 1))})
    assert read(bvh_text(skeleton, take)).clip().world.positions[..., 1].max() < 0.3


def test_an_added_t_pose_is_left_out(read):
    head, rows = plain_bvh().split("0.033333\n")
    t_pose = " ".join(["0", "95.4", *["0"] * 67])
    document = read(f"{head.replace('Frames: 31', 'Frames: 32')}0.033333\n{t_pose}\n{rows}")
    assert worst_miss(document.clip()) < 1e-5 and "T-pose" in notes(document)
    assert document.clip().duration == pytest.approx(1)


def test_zeros_in_position_channels_mean_no_change_to_the_offsets(read):
    skeleton, take = dressed(size=100)
    moves = {node: np.zeros((31, 3)) for node in range(22)}
    moves[0] = take.translations[0] - skeleton.translations[0]
    text = bvh_text(skeleton, replace(take, translations=moves), six=range(22))
    assert worst_miss(read(text).clip()) < 1e-5


def test_elbow_hinges_that_rest_askew_are_put_right(read):
    skeleton, take = dressed(size=100)
    turns, askew = dict(take.rotations), rot.about(np.array([1.0, 0, 0]), np.radians(30))
    for side in ("left", "right"):
        upper, lower = BONE[side + "UpperArm"], BONE[side + "LowerArm"]
        turns[upper] = rot.multiply(turns[upper], askew)
        turns[lower] = rot.multiply(rot.inverse(askew), turns[lower])
    clip = read(bvh_text(skeleton, replace(take, rotations=turns))).clip()
    assert rot.angle_between(clip.rotations, motion().rotations)[:, :22].max() < np.radians(3)


def test_one_frame_is_a_held_pose(read):
    head, rows = plain_bvh().split("0.033333\n")
    assert read(f"{head}0.033333\n{rows.splitlines()[15]}\n").clip().frames == 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[text.index("MOTION") :], "no HIERARCHY"),
        (lambda text: text[: text.index("MOTION")], "no animation"),
        (lambda text: text[:900], "cut short"),
        (lambda text: "", "not BVH"),
        (lambda text: text + "nan " * 69, "not finite"),
        (lambda text: text + "1.#QNAN " * 69, "1.#QNAN"),
        (lambda text: text.replace("Yrotation", "", 1), "68 channels, but a frame has 69"),
        (lambda text: text.replace("Yrotation", "Yspin", 1), "no BVH channel"),
        (lambda text: text.replace("Frame Time", "Rate"), "Frame Time"),
        (lambda text: text.replace("OFFSET 0.0", "OFFSET 1,0.0", 1), "not three numbers"),
        (lambda text: "ROOT a {" * 300 + "}" * 300, "nest more than"),
        (lambda text: "ROOT a {}" * 10_001, "over 10,000 nodes"),
    ],
)
def test_damaged_files_get_their_cause(read, damage, message):
    with pytest.raises(KinesicError, match=message):
        read(damage(plain_bvh()))


def test_too_long_a_take_is_refused():
    text = "ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation } MOTION Frames: 1 Frame Time: 4\n"
    with pytest.raises(KinesicError, match="limits are"):
        parse_bvh(text + "0\n" * 1000)
