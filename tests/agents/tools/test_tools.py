import json
import os

import pytest
from jsonschema import Draft202012Validator

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion import KinesicError, convert, load, parse
from kinesic.motion.formats.registry import FORMATS
from support.clips import BACKWARD_KNEE, NOD, anatomical
from support.loose_rigs import Rigging

MENDED = {"tracks": [{"channel": "right_knee.flexion", "keys": [[0, 0], [1, 60], [2, 0]]}]}


@pytest.fixture
def call(tmp_path):
    workspace = Workspace(tmp_path / "inside")

    def call(name, **arguments):
        result = TOOLS[name].call(workspace, arguments)
        Draft202012Validator(TOOLS[name].output_schema).validate(result.to_json())
        return result

    return call


def test_a_clip_is_an_object_or_text_or_an_id(call):
    clip_id = call("validate_clip", clip=NOD).clip_id
    for clip in (
        json.dumps(NOD),
        f"```json\n{json.dumps(NOD)}\n```",
        clip_id,
        {"clip_id": clip_id},
    ):
        scored = call("score_clip", clip=clip)
        assert (scored.clip_id, scored.plausible) == (clip_id, True)


@pytest.mark.parametrize("format", FORMATS)
def test_a_call_leaves_the_callers_clip_as_it_was(call, format):
    text = convert(parse(BACKWARD_KNEE), format).text()
    clip = json.loads(text)
    for tool in ("score_clip", "repair_clip"):
        call(tool, clip=clip, changes=convert(parse(NOD), format).data)
        call(tool, clip=clip)
    assert clip == json.loads(text)


def test_a_correction_sends_only_the_changed_track(call):
    first = call("score_clip", clip=BACKWARD_KNEE)
    assert first.clip_id in first.text
    assert first.findings[0].message in first.text
    second = call("score_clip", clip=first.clip_id, changes=MENDED)
    assert second.plausible
    assert second.clip_id == call("score_clip", clip={"clip_id": first.clip_id} | MENDED).clip_id
    assert not call("score_clip", clip=first.clip_id).plausible


def test_an_invalid_clip_is_a_result_with_an_id_to_correct(call):
    result = call("score_clip", clip={"tracks": NOD["tracks"]})
    assert (result.valid, result.plausible, result.range_error) == (False, False, None)
    assert "duration: this field is missing" in result.text
    assert call("validate_clip", clip=result.clip_id, changes={"duration": 2}).valid
    assert call("validate_clip", clip="no clip here").clip_id is None
    with pytest.raises(KinesicError, match=result.clip_id):
        call("describe_clip", clip=result.clip_id)


def test_one_unreadable_expectation_does_not_cost_the_others(call):
    result = call("score_clip", clip=NOD, expect=["head.bend oscillates twice", "looks keen"])
    assert ([verdict.met for verdict in result.expectations], result.intent_met) == (
        [True, False],
        False,
    )
    assert "not checked" in result.text


@pytest.mark.parametrize("format", FORMATS)
def test_ranges_have_rest_values_and_meanings_for_the_format_asked(call, format):
    knee = next(
        r for r in call("get_joint_ranges", format=format).ranges if "knee" in r.joint.lower()
    )
    assert {knee.positive, knee.negative} == {"bends", "bends backward"}
    assert (knee.positive == "bends") == (knee.max == 150)
    assert knee.joint in [joint.name for joint in call("get_body_structure", format=format).joints]


def test_a_thighs_rest_is_not_zero_in_the_studys_formats(call):
    result = call("get_joint_ranges", format="compressed-deg")
    assert result.rest_values["LeftLegHipJoint"] == [4, 0, 180]
    assert "LeftLegHipJoint [4, 0, 180]" in result.text


def test_repair_and_preview_work_from_an_id(call):
    clip_id = call("validate_clip", clip=BACKWARD_KNEE).clip_id
    preview = call("preview_clip", clip=clip_id, times=[0, 1])
    assert preview.png.startswith(b"\x89PNG")
    assert "right_knee" in preview.text
    repaired = call("repair_clip", clip=clip_id)
    assert [change.joint for change in repaired.changes] == ["right_knee"]
    assert call("repair_clip", clip=repaired.clip_id).clip_id == repaired.clip_id


def test_a_listed_gesture_can_be_requested_and_exported(call, tmp_path):
    name = call("list_gestures", query="greeting").gestures[0].name
    made = call("request_animation", text=name)
    assert (made.model, made.plausible) == ("offline", True)
    assert "gesture library" in made.text
    saved = call("export_clip", clip=made.clip_id, path="out/hi.json", to="tokens")
    assert load(tmp_path / "inside" / "out" / "hi.json").format == "tokens"
    assert call("validate_clip", clip="out/hi.json").valid
    assert saved.path in saved.text
    assert (
        "no fingers"
        in call(
            "export_clip",
            clip=call("request_animation", text="point").clip_id,
            path="p.json",
            to="full",
        ).text
    )
    assert call("export_clip", clip=made.clip_id).clip["name"] == name


def test_the_tools_answer_in_a_folder_that_cannot_be_written(call, tmp_path):
    (tmp_path / "inside").write_text("A file is in the folder's way.")
    made = call("request_animation", text="nod")
    assert call("export_clip", clip=made.clip_id).clip["name"] == "nod"
    with pytest.raises(KinesicError, match="writable folder"):
        call("export_clip", clip=made.clip_id, path="nod.json")


def test_an_export_replaces_nothing_unasked(call):
    call("export_clip", clip=NOD, path="a.json")
    with pytest.raises(KinesicError, match="already there"):
        call("export_clip", clip=anatomical(head__turn=9), path="a.json")
    assert call("export_clip", clip=anatomical(head__turn=9), path="a.json", overwrite=True).path


@pytest.mark.parametrize(
    "name",
    ["../x.json", "a/../../x.json", "..\\x.json", ".clips/x.json", "link/x.json", "ABSOLUTE"],
)
def test_no_tool_reads_or_writes_outside_the_folder(call, tmp_path, name):
    (tmp_path / "inside").mkdir()
    try:
        (tmp_path / "inside" / "link").symlink_to(tmp_path, target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")
    outside = tmp_path / "x.json"
    outside.write_text(json.dumps(BACKWARD_KNEE))
    name = name.replace("ABSOLUTE", str(outside))
    with pytest.raises(KinesicError, match="outside the folder"):
        call("score_clip", clip=name)
    with pytest.raises(KinesicError, match="outside the folder"):
        call("export_clip", clip=NOD, path=name, overwrite=True)
    assert load(outside).data == BACKWARD_KNEE


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"clip": NOD, "fromat": "full"}, 'Did you mean "format"'),
        ({}, "clip: this argument is missing"),
        ({"clip": 7}, "clip: Input should be"),
        ({"clip": "clip_123"}, "not a whole clip_id"),
        ({"clip": NOD, "expect": ["head moves"] * 101}, "at most 100 items"),
        ({"clip": NOD, "character": "é" * 200 + ".glb"}, "too long for a file's name"),
        ({"clip": NOD, "\ud800": 1}, "has no argument"),
        (dict.fromkeys(map(str, range(99))), "99 arguments. score_clip takes clip, format"),
    ],
)
def test_bad_arguments_are_named(call, arguments, words):
    with pytest.raises(KinesicError, match=words):
        call("score_clip", **arguments)


@pytest.mark.parametrize(
    ("tool", "plain", "as_text"),
    [
        ("score_clip", {"clip": NOD}, {"expect": ["head moves", "head.bend oscillates twice"]}),
        ("repair_clip", {"clip": NOD}, {"expect": ["head moves"], "changes": None}),
        ("request_animation", {"text": "nod"}, {"expect": []}),
        ("score_clip", {"clip": NOD}, {"expect": None, "character": None, "format": None}),
        ("preview_clip", {"clip": NOD}, {"times": [0, 0.5], "columns": 2}),
        ("blend_clips", {}, {"clips": [NOD, NOD], "layer": True, "parts": ["head"], "at": None}),
        (
            "perform_line",
            {"line": "[gesture: point at door] Out."},
            {"things": {"door": [2, 1, 3]}, "word_times": [0.8]},
        ),
    ],
)
def test_an_argument_that_is_sent_as_json_text_means_the_same(call, tool, plain, as_text):
    sent = {name: json.dumps(value) for name, value in as_text.items()}
    assert call(tool, **plain, **sent) == call(tool, **plain, **as_text)


def test_a_score_on_a_doubtful_bone_map_says_so(call, tmp_path):
    rigging = Rigging()
    rigging.names |= {"leftLowerArm": "Tail.001", "rightLowerArm": "Tail.002"}
    (tmp_path / "inside").mkdir(exist_ok=True)
    (tmp_path / "inside" / "hero.glb").write_bytes(rigging.glb())
    assert "against the names" in call("score_clip", clip=NOD, character="hero.glb").text
    assert "against the names" in call("perform_line", line="Hello.", character="hero.glb").text


def test_text_that_looks_like_json_stays_text(call):
    assert call("perform_line", line="[1, 2]").speech == "[1, 2]"
    assert call("score_clip", clip=NOD, expect="head.bend oscillates twice").intent_met
    assert call("score_clip", clip=NOD, expect="[\ud800").intent_met is False


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_a_named_pipe_is_refused_and_not_waited_for(call, tmp_path):
    clip_id = call("validate_clip", clip=NOD).clip_id
    (tmp_path / "inside" / ".clips" / f"{clip_id}.json").unlink()
    for name in ("a.json", "a.glb", "a.bvh", f".clips/{clip_id}.json"):
        os.mkfifo(tmp_path / "inside" / name)
    for tool, arguments in [
        ("score_clip", {"clip": "a.json"}),
        ("score_clip", {"clip": "a.glb#Walk"}),
        ("score_clip", {"clip": NOD, "character": "a.bvh"}),
        ("export_clip", {"clip": NOD, "path": "a.glb"}),
    ]:
        with pytest.raises(KinesicError, match="is a pipe"):
            call(tool, **arguments)
    with pytest.raises(KinesicError, match="has expired"):
        call("score_clip", clip=clip_id)
