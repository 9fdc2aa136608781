import json

import pytest

from kinesic.motion import load, score
from support.clips import NOD, anatomical


@pytest.fixture(autouse=True)
def clips(tmp_path):
    (tmp_path / "nod.json").write_text(json.dumps(NOD))
    (tmp_path / "raise.json").write_text(json.dumps(anatomical(right_shoulder__flexion=150)))


@pytest.mark.parametrize(
    ("options", "output", "duration"),
    [
        (["--seconds", 0.5], "out.json", 4.5),
        (["--method", "crossfade", "--seconds", 0.5], "out.bvh", 3.5),
        (["--method", "inertialize", "--at", 1], "out.glb", 3.0),
        (["--layer"], "out.json", 2.0),
        (["--parts", "head", "--at", 1], "out.json", 3.0),
    ],
)
def test_the_file_holds_both_clips(kinesic, options, output, duration):
    status, printed, _ = kinesic(
        "blend", "raise.json", "nod.json", "-o", output, "--json", *options
    )
    assert (status, json.loads(printed)["findings"]) == (0, [])
    written = load(output)
    assert written.clip().duration == pytest.approx(duration, abs=0.01)
    assert score(written, ["right_hand above head", "head.bend oscillates twice"]).intent_met


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nod.json"], "2 to 100 clips"),
        (["nod.json", "gone.json"], "no file gone.json"),
        (["nod.json", "nod.json", "--seconds", "nan"], "0 to 10 seconds"),
    ],
)
def test_bad_input_writes_nothing(kinesic, tmp_path, arguments, message):
    status, _, error = kinesic("blend", *arguments)
    assert status == 1
    assert message in error
    assert not (tmp_path / "blend.glb").exists()
