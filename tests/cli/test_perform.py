import json
import webbrowser
from pathlib import Path

import pytest

from kinesic.motion import load, score
from support import checkers
from support.characters import character
from support.clips import NOD
from support.loose_rigs import Rigging

SHEET = (
    'id,character,text\nhello,Mara,"[gesture: wave] Hello, there!"\nno,Mara,[gesture: nod] Yes.\n'
)


def written(kinesic, *options):
    status, output, errors = kinesic("perform", "--lines", "l.csv", "-o", "out", "--json", *options)
    assert status == 0, errors
    reports = [json.loads(line) for line in output.splitlines()]
    return [Path(report["file"]).stem for report in reports if report["written"]]


def test_a_line_becomes_a_file_with_its_timings(kinesic):
    line = "It is right [gesture: point at door] there."
    status, output, _ = kinesic("perform", line, "--thing", "door=2,1,3", "-o", "a.json", "--json")
    report = json.loads(output)
    assert (status, report["file"], report["text"]) == (0, "a.json", "It is right there.")
    (gesture,) = report["gestures"]
    assert gesture["stroke"] == pytest.approx(report["word_times"][gesture["word"]], abs=0.04)
    assert gesture["start"] < gesture["stroke"] < gesture["end"] <= report["duration"]
    assert score(load("a.json"), ["left_arm points at [2, 1, 3]"]).intent_met


def test_a_line_is_written_onto_a_character(kinesic):
    Path("hero.glb").write_bytes(character(size=0.7, head=1.5, seed=2).to_bytes())
    assert not kinesic("perform", "Oh [gesture: facepalm] no.", "--character=hero.glb", "-o=a.glb")[
        0
    ]
    assert score(load("a.glb"), ["right_hand above right_shoulder"]).intent_met
    assert not [f for f in checkers.validate_glb(Path("a.glb").read_bytes()) if not f["severity"]]


def test_a_second_run_redoes_only_what_changed(kinesic):
    Path("l.csv").write_text(SHEET)
    assert written(kinesic) == ["hello", "no"]
    assert written(kinesic) == []
    Path("l.csv").write_text(SHEET.replace("Yes", "Oh yes"))
    assert written(kinesic) == ["no"]
    Path("out/hello.glb").unlink()
    assert written(kinesic) == ["hello"]
    assert written(kinesic, "--thing", "door=2,1,3") == ["hello", "no"]
    record = Path("out/lines.json")
    record.write_text(record.read_text().replace('"duration": ', '"duration": null, "was": ', 1))
    assert written(kinesic, "--thing", "door=2,1,3") == ["hello"]
    assert json.loads(Path("out/lines.json").read_text())["lines"]["no.glb"]["text"] == "Oh yes."


def test_a_changed_character_redoes_its_own_lines(kinesic):
    Path("l.csv").write_text(SHEET.replace("no,Mara", "no,hero.glb"))
    Path("hero.glb").write_bytes(character().to_bytes())
    written(kinesic)
    Path("hero.glb").write_bytes(character(legs=0.8).to_bytes())
    assert written(kinesic) == ["no"]


def test_a_line_that_fails_does_not_stop_the_rest(kinesic):
    Path("l.csv").write_text(SHEET.replace("hello,Mara", "hello,missing.glb"))
    status, _, errors = kinesic("perform", "--lines", "l.csv", "-o", "out")
    assert (status, "line 2" in errors, Path("out/no.glb").exists()) == (1, True, True)


def test_an_id_cannot_leave_the_folder(kinesic):
    Path("l.csv").write_text("id,text\n../../up,Hello.\n")
    written(kinesic)
    assert [path.parent.name for path in Path().rglob("*.glb")] == ["out"]


def test_a_bad_sheet_is_refused_before_anything_is_written(kinesic):
    Path("l.csv").write_text("id,text\na,Hello\nA,Goodbye\n")
    status, _, errors = kinesic("perform", "--lines", "l.csv", "-o", "out")
    assert (status, "Lines 2 and 3" in errors, Path("out").exists()) == (1, True, False)


@pytest.mark.parametrize("record", ['{"version": 2, "lines": {}}', '["mine"]'])
def test_a_record_that_is_newer_or_not_ours_is_left(kinesic, record):
    Path("l.csv").write_text(SHEET)
    Path("out").mkdir()
    Path("out/lines.json").write_text(record)
    assert kinesic("perform", "--lines", "l.csv", "-o", "out")[0] == 1
    assert Path("out/lines.json").read_text() == record


def test_mood_style_seed_and_listening_each_change_the_file(kinesic):
    def made(*options):
        assert not kinesic("perform", "The mill has stopped.", "-o", "a.bvh", *options)[0]
        return Path("a.bvh").read_text()

    Path("mine.json").write_text('{"like": "gruff"}')
    options = ["--seed=0", "--seed=1", "--mood=sad", "--style=mine.json"]
    files = [made(option) for option in options]
    assert len(set(files)) == len(options) and made() == files[0]
    spoken = load("a.bvh").clip().duration
    made("--listen=2")
    assert load("a.bvh").clip().duration == pytest.approx(spoken + 2, abs=0.05)


@pytest.mark.parametrize(
    "command", ["perform Hello. -o a.glb", "score a.json", "view a.json -o a.html"]
)
def test_a_doubtful_bone_map_is_never_used_in_silence(kinesic, monkeypatch, command):
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    rigging = Rigging()
    rigging.names |= {"leftLowerArm": "Tail.001", "rightLowerArm": "Tail.002"}
    Path("hero.glb").write_bytes(rigging.glb())
    Path("a.json").write_text(json.dumps(NOD))
    status, output, errors = kinesic(*command.split(), "--character=hero.glb")
    assert (status, "against the names" in output + errors) == (0, True)
