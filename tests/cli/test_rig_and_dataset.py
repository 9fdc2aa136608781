import json

import numpy as np
import pytest

from kinesic.motion import load, parse
from kinesic.motion import rotations as rot
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.formats.study.rig import JOINT_BONES
from support.skeletons import Z_UP, bvh_text, dressed, motion, plain_bvh


def test_rig_shows_what_was_found(kinesic, tmp_path):
    (tmp_path / "a.bvh").write_text(bvh_text(*dressed("daz", size=100, turn=Z_UP)))
    found = json.loads(kinesic("rig", "a.bvh", "--json")[1])
    assert [found[key] for key in ("up", "forward", "unit", "height")] == ["+z", "-y", 0.01, 1.75]
    assert found["bones"]["leftLowerArm"] == "lForearmBend" and "jaw" in found["missing"]
    assert '"lShin"' in kinesic("rig", "a.bvh")[1]


def test_a_written_mapping_changes_nothing_until_it_is_edited(kinesic, tmp_path):
    (tmp_path / "a.bvh").write_text(plain_bvh())
    before = kinesic("rig", "a.bvh", "--json", "-o", "a.rig.json")
    assert kinesic("rig", "a.bvh", "--json") == before
    mapping = json.loads((tmp_path / "a.rig.json").read_text())
    mapping["bones"]["spine"] = None
    (tmp_path / "a.rig.json").write_text(json.dumps(mapping))
    spine = load(tmp_path / "a.bvh").clip().rotations[:, 1]
    assert rot.angle_between(spine, rot.IDENTITY).max() < 1e-6


def test_the_nodes_of_any_skeleton_can_be_listed(kinesic, tmp_path):
    (tmp_path / "a.bvh").write_text("HIERARCHY ROOT a { JOINT b { } }")
    assert "not a humanoid" in json.loads(kinesic("rig", "a.bvh", "--json")[1])["error"]
    assert kinesic("rig", "a.bvh", "--nodes")[1].split() == ["0", '"a"', "1", '"b"']


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "clips" / "more").mkdir(parents=True)
    for name in ("../ReachUp.bvh", "one two.bvh", "one-two.BVH"):
        (folder / name).write_text(plain_bvh())
    (folder / "../broken.bvh").write_text("MOTION\nFrames: 1")
    table = 'My clips\nFile;Description\nmore/one two.bvh;"lève; la main"\n'
    (folder / "../index.csv").write_text(table, encoding="utf-8-sig")
    return folder.parent


def test_a_dataset_has_every_format_and_outlives_a_bad_file(kinesic, tmp_path, folder):
    status, out, _ = kinesic("dataset", folder, "--json")
    *entries, summary = map(json.loads, out.splitlines())
    assert status == 1 and [e["file"] for e in entries if "error" in e] == ["broken.bvh"]
    output = tmp_path / "clips-dataset"
    for format in FORMATS:
        files = list((output / format).iterdir())
        assert [load(file).format for file in files] == [format] * 3
        assert summary["totals"][format]["bytes"] == sum(file.stat().st_size for file in files)
        lines = (output / f"{format}.jsonl").read_text().splitlines()
        chats = [{m["role"]: m["content"] for m in json.loads(line)["messages"]} for line in lines]
        assert [chat["user"] for chat in chats] == ["reach up", "lève; la main", "one two"]
        assert all(chat["system"] and parse(chat["assistant"], format).valid for chat in chats)


def test_keys_are_thinned_to_the_tolerance(kinesic, tmp_path, folder):
    sizes = []
    for degrees in (0.5, 5):
        kinesic("dataset", folder, "-o", "out", "--to", "compressed", "--tolerance", degrees)
        path = tmp_path / "out" / "compressed" / "ReachUp.json"
        off = rot.angle_between(load(path).draft.pose.rotations, motion().rotations)[:, JOINT_BONES]
        assert np.degrees(off.max()) < degrees + 0.3  # The format rounds its numbers.
        sizes.append(path.stat().st_size)
    assert sizes[1] < sizes[0]


def test_bundles_keep_under_their_limit_and_replace_an_earlier_runs(kinesic, folder):
    def bundle(limit):
        output = folder / "out"
        out = kinesic("dataset", folder, "-o", output, "--to", "tokens", "--bundle-size", limit)[1]
        files = sorted((output / "bundles").iterdir())
        assert all(file.stat().st_size <= limit for file in files)
        return [len(json.loads(file.read_text())["clips"]) for file in files], files, out

    counts, (whole,), _ = bundle(10**6)
    size = whole.stat().st_size
    assert (counts, bundle(size - 1)[0], bundle(size)[0]) == ([3], [2, 1], [3])
    assert "3 too large" in bundle(100)[2]


def test_a_dataset_never_overwrites_its_sources(kinesic, tmp_path, folder):
    status, _, error = kinesic("dataset", folder, "-o", tmp_path)
    assert status == 1 and "overwrite" in error
