import csv

import pytest

from kinesic.motion import convert, load, parse
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.scoring import range_error
from support.clips import document
from support.data import DATA, needs_data


def test_the_farthest_key_counts_in_widths_of_the_range():
    # The head's x range is -30..30 and its z range -10..10; 335 is -25.
    found = range_error(
        parse({"animationName": "x", "Head": [[45, 0, 0], [60, 0, 335], [0, 5, 0]]})
    )
    assert found.by_joint == {"Head": {"x": 0.5, "z": 0.75}}
    assert found.total == 1.25


def test_the_rigs_own_rest_pose_scores_badly_and_nothing_at_all_scores_best():
    rest = {joint: [value] for joint, value in FORMATS["tokens"].rest_values().items()}
    assert range_error(parse(rest)).total == pytest.approx(41.5, abs=0.1)
    assert range_error(parse({"keyframes": []})).total == 0


def test_another_format_scores_as_it_would_once_converted():
    source = document(right_shoulder__flexion=80, right_elbow__flexion=60, head__turn=70)
    converted = range_error(convert(source, "compressed-deg")).total
    assert range_error(source).total == pytest.approx(converted, rel=0.02)
    assert converted > 1


@needs_data
def test_all_of_gpt_4s_clips_get_the_studys_scores():
    rows = list(csv.DictReader((DATA / "study" / "scores.csv").read_text("utf-8").splitlines()))
    ours = [range_error(load(DATA / "study" / row["file"], row["format"])).total for row in rows]
    assert len(rows) == 440
    assert ours == pytest.approx([float(row["expected"]) for row in rows], abs=0.01)
