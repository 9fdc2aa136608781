import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from kinesic.motion import load, score
from support.clips import BACKWARD_KNEE, NOD
from support.model_server import HttpError


@pytest.fixture(autouse=True)
def clips(tmp_path):
    for name, text in {
        "nod": json.dumps(NOD),
        "knee": json.dumps(BACKWARD_KNEE),
        "cut": '{"tracks": [',
    }.items():
        (tmp_path / f"{name}.json").write_text(text)


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def test_validate_exits_1_if_any_clip_is_invalid(kinesic):
    assert kinesic("validate", "nod.json", "knee.json")[0] == 0
    status, output, _ = kinesic("validate", "*.json", "--json")
    assert (status, [row["valid"] for row in rows(output)]) == (1, [False, True, True])


def test_score_gives_a_line_a_file_and_goes_on_past_a_bad_one(kinesic):
    status, output, _ = kinesic("score", "missing.json", "cut.json", "knee.json", "--json")
    missing, cut, knee = rows(output)
    assert status == 1
    assert "no file missing.json" in missing["error"]
    assert "cut off" in cut["error"]
    assert (knee["file"], knee["format"], knee["plausible"]) == ("knee.json", "anatomical", False)
    assert knee["range_error"] > 0
    assert knee["findings"][0].keys() >= {"kind", "severity", "message", "joint", "time"}


@pytest.mark.parametrize(
    "content", ["# a nod\r\nhead.bend oscillates twice\r\n", '["head.bend oscillates twice"]']
)
def test_expectations_come_from_the_line_or_a_file(kinesic, content):
    Path("nod.txt").write_text(content, "utf-8-sig", newline="")
    status, output, _ = kinesic(
        "score", "nod.json", "--expect", "nod.txt", "--expect", "hand above head"
    )
    assert (status, "1 of 2 expectations met" in output) == (0, True)
    assert kinesic("score", "nod.json", "--expect", "hand above head", "--strict")[0] == 1
    Path("nod.txt").write_text("# nothing yet")
    assert "nod.txt has no expectations" in kinesic("score", "nod.json", "--expect", "nod.txt")[2]


def test_convert_describe_repair_and_preview(kinesic):
    assert kinesic("convert", "knee.json", "out/knee.json", "--to", "compressed-deg")[0] == 0
    assert "right foot lifts" in kinesic("describe", "out/knee.json")[1]
    assert "changed: RightKnee" in kinesic("repair", "out/knee.json")[1]
    assert score(load("out/knee.repaired.json")).plausible
    assert not score(load("out/knee.json")).plausible
    for name, kind in (("a.png", "PNG"), ("a.GIF", "GIF")):
        assert kinesic("preview", "knee.json", "-o", name)[0] == 0
        with Image.open(name) as picture:
            assert picture.format == kind


def test_animate_needs_no_key_and_overwrites_nothing_unasked(kinesic):
    for name in ("wave-hello.glb", "wave-hello-2.glb"):
        status, output, _ = kinesic("animate", "wave hello")
        assert (status, "from the gesture library" in output) == (0, True)
        assert Path(name).read_bytes().startswith(b"glTF")


def test_animate_asks_any_compatible_server(kinesic, serve):
    server = serve([json.dumps(BACKWARD_KNEE), json.dumps(NOD)])
    status, output, _ = kinesic(
        "animate",
        "nod",
        "--model",
        "mine",
        "--base-url",
        server.openai_url,
        "-o",
        "n.json",
        "--json",
    )
    assert (status, rows(output)[0]["attempts"], load("n.json").data) == (0, 2, NOD)


def test_a_model_that_is_no_longer_served_says_how_to_pick_another(kinesic, serve):
    serve([HttpError(404, "The model `gpt-4` does not exist", "model_not_found")])
    status, _, error = kinesic("animate", "nod", "--model", "gpt-4")
    assert (status, "gpt-4" in error, "--model" in error) == (1, True, True)


def test_the_gallery_has_a_picture_for_each_gesture_found(kinesic):
    assert kinesic("gestures", "salute", "--gallery", "docs/all.md")[0] == 0
    assert "(<all/salute.png>)" in Path("docs/all.md").read_text("utf-8")
    assert Path("docs/all/salute.png").is_file()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["animate", "juggle"], 1, "The nearest"),
        (["animate", "nod", "--model", "gpt-6-sol"], 1, "OPENAI_API_KEY"),
        (["animate", "nod", "--model", "claude-sonnet-5-6"], 1, "ANTHROPIC_API_KEY"),
        (["animate", "nod", "-o", "nod.mp4"], 1, ".glb"),
        (["animate", "nod", "-o", "nod.json/a.glb"], 1, "writable folder"),
        (["convert", "cut.json", "a.glb"], 1, "cut off"),
        (["convert", ".", "a.glb"], 1, "is a folder"),
        (["score", "nod.json", "--expect", "be happy"], 1, "The nearest is"),
        (["score", "nod.json", "--format", "ful"], 2, '"full"'),
        (["score"], 2, "FILE"),
    ],
)
def test_bad_input_gets_a_message_and_no_file(kinesic, tmp_path, arguments, status, words):
    before = set(tmp_path.iterdir())
    code, output, error = kinesic(*arguments)
    assert (code, output, words in error) == (status, "", True), error
    assert set(tmp_path.iterdir()) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_a_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "kinesic.cli", "gestures"]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    (message,) = ran.stderr.splitlines()
    assert (ran.returncode, "has room" in message) == (1, True)


def test_a_gesture_that_the_library_lacks_leads_to_a_model(kinesic):
    status, _, error = kinesic("animate", "juggle")
    assert (status, "--model" in error) == (1, True)


@pytest.mark.parametrize("value", ["half", "nan", "99"])
@pytest.mark.parametrize(
    ("command", "flag", "advice"),
    [("skin-score", "--alpha", "from 0 to 1"), ("dataset", "--tolerance", "from 0.01 to 45")],
)
def test_a_bounded_number_is_refused_with_its_range(kinesic, command, flag, advice, value):
    status, _, error = kinesic(command, "anything", flag, value)
    assert status == 2 and advice in error
