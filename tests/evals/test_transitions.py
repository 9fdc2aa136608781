import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from kinesic.evals.transitions.experiment import COLUMNS, INSIDE, Gap, errors, excerpt, refill
from kinesic.evals.transitions.movements import Listed, as_listed, read_list
from kinesic.motion import KinesicError, save
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import LEFT, UP
from kinesic.motion.blending import METHODS
from kinesic.motion.body.bones import BONE
from support.blending import gesture, part
from support.data import DATA, needs_data

LIST = "movement,file,start,end\n<b>stride & all,walk.bvh,30,40\n"


@pytest.fixture
def walk(tmp_path):
    return save(gesture("walk"), tmp_path / "walk.bvh")


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_method_sees_nothing_inside_the_gap(method):
    real = excerpt(gesture("walk"), Gap(60, 15))
    rotations, root = real.rotations.copy(), real.root.copy()
    rotations[INSIDE], root[INSIDE] = np.nan, np.nan
    filled, blind = (
        refill(clip, method) for clip in (real, replace(real, rotations=rotations, root=root))
    )
    assert np.array_equal(filled.rotations, blind.rotations)
    assert np.array_equal(filled.root, blind.root)


def test_errors_are_world_distances_and_angles_with_the_roots_aligned():
    real = excerpt(gesture("still"), Gap(5, 1))
    rotations, knee = real.rotations.copy(), BONE["leftLowerLeg"]
    rotations[:, 0] = rot.about(UP, 1.0)
    rotations[:, knee] = rot.multiply(rotations[:, knee], rot.about(LEFT, np.radians(60)))
    measured = errors(real, [replace(real, rotations=rotations, root=real.root + 1)])[:, 0, 0]
    distance, angle = (dict(zip(COLUMNS, values, strict=True)) for values in measured)
    # A turn of 60° moves a point as far as it is from the axis.
    assert distance["leftFoot"] == pytest.approx(100 * np.linalg.norm(real.rig.offsets[knee + 1]))
    assert (angle["leftLowerLeg"], angle["leftToes"]) == pytest.approx((60, 60))
    assert distance["leftLowerLeg"] + distance["rightFingers"] + angle["head"] < 1e-9


def test_there_is_a_line_for_each_method_and_gap(evals, walk):
    status, output, _ = evals("transitions", walk, "--json")
    rows = {(row["method"], row["gap_frames"]): row for row in lines(output)}
    assert status == 0
    assert list(rows) == [(method, gap) for gap in (10, 15, 30, 60) for method in METHODS]
    assert {method for (method, _), row in rows.items() if row["default"]} == {"fill"}
    for key in ("position_cm", "rotation_deg"):
        assert 0 < rows["fill", 15][key] < rows["crossfade", 15][key] < rows["crossfade", 30][key]


def test_a_listed_movement_gets_its_tables_and_charts(evals, walk, tmp_path):
    (tmp_path / "list.csv").write_text(LIST)
    status, output, _ = evals("transitions", walk, "--movements", "list.csv", "--out", "out")
    assert status == 0
    assert "stride & all: fill" in output
    for measure in ("position", "rotation"):
        table = (tmp_path / "out" / f"01-b-stride-all.{measure}s.csv").read_text().splitlines()
        rows = [row for row in csv.DictReader(table) if row["method"] == "crossfade"]
        assert [int(row["frame"]) for row in rows] == list(range(55, 86))
        wrong = [any(float(row[bone]) for bone in COLUMNS) for row in rows]
        assert wrong == [False] * 5 + [True] * 21 + [False] * 5
        for kind, label in (("bone", "leftFingers"), ("movement", "<b>stride & all")):
            chart = ElementTree.parse(tmp_path / "out" / f"{measure}-by-{kind}.svg")
            assert {label, *METHODS} <= set(chart.getroot().itertext())


def test_a_bad_file_does_not_stop_the_rest(evals, walk, tmp_path):
    short = save(part(gesture("walk"), 0, 5), tmp_path / "short.bvh")
    status, output, _ = evals("transitions", "gone.bvh", short, walk, "--gaps", 10, "--json")
    gone, too_short, *rows = lines(output)
    assert (status, len(rows)) == (1, len(METHODS))
    assert "no file" in gone["error"]
    assert "needs 20" in too_short["error"]


def test_a_list_is_read_as_a_spreadsheet_saves_it(tmp_path):
    text = (
        "My list;;;\r\n\r\nFile;Movement;Start;End;Note\r\nwalk; pas \xe9 ;30,0;1.040;x\r\n;;;\r\n"
    )
    text += ";Total;30;1.040"
    (tmp_path / "list.csv").write_text(text, encoding="utf-16", newline="")
    assert read_list(str(tmp_path / "list.csv")) == [Listed("pas \xe9", "walk", 30, 1040)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no header row"),
        (LIST.replace("30", "50"), "line 2: it ends at 40, before its start"),
        (LIST.replace("30", "soon"), "whole number"),
        (LIST.replace("30", "1"), "no frames to blend from"),
        (LIST.replace("walk", "run"), "matches 0 of the files"),
    ],
)
def test_a_wrong_list_says_why(evals, walk, tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    status, _, error = evals("transitions", walk, "--movements", "list.csv")
    assert status == 1
    assert message in error


@needs_data
def test_listed_frames_count_the_opening_t_pose():
    path = str(DATA / "cmu" / "09_01.bvh")
    assert as_listed(path, [Listed("run", "09_01", 11, 41)])[0].gaps == [Gap(5, 16)]
    with pytest.raises(KinesicError, match=r"within 11\.\."):
        as_listed(path, [Listed("run", "09_01", 9, 41)])


@needs_data
def test_the_fill_beats_the_crossfade_on_motion_capture(evals):
    files = [DATA / "cmu" / f"{name}.bvh" for name in ("02_01", "13_39", "16_35", "111_37")]
    rows = lines(evals("transitions", *files, "--json")[1])
    ratios = {row["gap_frames"]: row["position_ratio"] for row in rows if row["default"]}
    for frames, most in {10: 0.62, 15: 0.62, 30: 0.68, 60: 0.95}.items():
        assert ratios[frames] <= most
