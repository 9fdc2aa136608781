"""A face as tracks and as stored curves, through all that can be done to a clip."""

import base64
import json
import zlib
from dataclasses import replace

import numpy as np
import pytest

from kinesic.agents.models.strict import strict_schema
from kinesic.motion import convert, parse, score
from kinesic.motion import rotations as rot
from kinesic.motion.blending import blend
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.face import FACE_CURVES
from kinesic.motion.body.face_channels import FACE_CHANNELS, face_curves, measure_face
from kinesic.motion.clip.packing import pack, unpack
from kinesic.motion.document import Imported
from kinesic.motion.formats.anatomical.face import write_face
from kinesic.motion.library import edits, loops
from kinesic.motion.loss import conversion_loss
from kinesic.motion.repair import repair
from kinesic.motion.solver import transfer
from kinesic.prompts.fine_tuning import chat_example
from kinesic.schemas import load_schema
from support.clips import anatomical, document, goal, step, support, written
from support.recorded import STOCKY
from support.sweeps import thorough

FACE = {"face__smile": 0.8, "left_eye__close": 1}
WINK = document(**FACE)


def spoken(seconds=2.0):
    """Return a nod whose lips shut for two frames in every nine, with its eyes to the left."""
    clip = document(seconds, head__bend=15).clip()
    shut = np.arange(clip.frames) % 9 < 2
    rotations = clip.rotations.copy()
    rotations[:, [BONE["leftEye"], BONE["rightEye"]]] = rot.from_rotvec(np.array([0.1, 0.3, 0.0]))
    curves = {"viseme_PP": shut, "viseme_aa": 0.7 * ~shut, "mouthLeft": clip.times / seconds}
    return replace(clip, rotations=rotations).with_curves(curves)


def peak(clip, name):
    return pytest.approx(clip.poses.curves[name].max(), abs=0.02)


def test_every_mix_of_channels_is_measured_as_it_was_written():
    random = np.random.default_rng(0)
    values = {name: random.uniform(c.low, c.high, 200) for name, c in FACE_CHANNELS.items()}
    curves = face_curves(values)
    assert curves.keys() <= set(FACE_CURVES)
    assert all(0 <= curve.min() <= curve.max() <= 1 for curve in curves.values())
    for name, measured in measure_face(curves, 200).items():
        np.testing.assert_allclose(measured, values[name], atol=1e-9)


def test_a_face_alone_is_motion_and_a_body_alone_has_no_face():
    assert score(WINK).findings == ()
    assert [f.kind for f in score(document(face__smile=[[0, 1]])).findings] == ["still"]
    nod = document(head__bend=20)
    assert not nod.clip().poses.curves
    assert "curves" not in convert(nod.clip(), "anatomical").data | pack(nod.clip())


@pytest.mark.parametrize(
    "more",
    [
        {"goals": [goal("right_hand", target="chin")]},
        {"steps": [step("left", 0.4, 0.8), step("right", 0.4, 1.5)]},
        pytest.param({"supports": [support("hips", "seat", 1.2, 2)]}, marks=thorough),
        {"loop": True},
    ],
    ids=lambda more: next(iter(more)),
)
def test_a_face_comes_through_the_solver_and_leaves_the_body_alone(more):
    body = {"right_hip__flexion": 20, "right_knee__flexion": 40}
    plain, faced = written(2, body, **more), written(2, body | FACE, **more)
    np.testing.assert_array_equal(faced.clip().rotations, plain.clip().rotations)
    assert score(faced).details() == score(plain).details()
    for clip in (faced.clip(STOCKY, polish=True), transfer(faced.clip(), STOCKY)):
        assert peak(clip, "mouthSmileLeft") == 0.8


@pytest.mark.parametrize("method", ["fill", "inertialize", "crossfade"])
def test_a_join_keeps_both_faces(method):
    clip = blend([WINK.clip(), document(face__brows=-1).clip()], method)
    assert (peak(clip, "eyeBlinkLeft"), peak(clip, "browDownLeft")) == (1, 1)


def test_a_face_plays_as_a_layer_and_takes_away_its_opposite():
    base = document(head__bend=20, face__smile=[[0, -1]], face__worry=[[0, 1]]).clip()
    clip = blend([base, WINK.clip()], layered=True)
    middle = measure_face(clip.poses[30:31].curves, 1)
    assert [middle["face.smile"][0], middle["face.worry"][0]] == pytest.approx([0.8, 1])
    np.testing.assert_allclose(clip.rotations, base.rotations, atol=1e-9)


def test_a_loop_closes_its_face():
    curve = loops.as_loop(spoken()).poses.curves["mouthLeft"]
    assert curve[0] == pytest.approx(curve[-1]) and curve.max() > 0.3


def test_a_repair_keeps_the_face():
    broken = document(right_hip__flexion=50, right_knee__flexion=-40, **FACE)
    for source in (broken, Imported.of("glb", broken.clip())):
        mended = repair(source).document
        assert score(mended).findings != score(source).findings
        assert peak(mended.clip(), "mouthSmileLeft") == 0.8


def test_edits_reach_the_faces_tracks():
    def played(data):
        return parse(data).clip()

    assert peak(played(edits.mirrored(WINK.data)), "eyeBlinkRight") == 1
    assert played(edits.retimed(WINK.data, 2)).poses.curves["eyeBlinkLeft"].argmax() == 15
    small = played(edits.scaled(WINK.data, 0.5, None))
    assert (peak(small, "mouthSmileLeft"), peak(small, "eyeBlinkLeft")) == (0.4, 1)


def test_edits_reach_stored_curves():
    clip = spoken()
    data = convert(clip, "anatomical").data
    image = parse(edits.mirrored(data)).clip()
    assert peak(image, "mouthRight") == 1
    assert rot.angle_between(image.rotations, clip.mirrored().rotations).max() < 0.02
    for edited, frames in (
        (edits.retimed(data, 0.5), slice(0, None, 2)),
        (edits.repeated(data, 3, None), slice(120, None)),
        (edits.scaled(data, 0.5, None), slice(None)),
    ):
        lips = parse(edited).clip().poses.curves["viseme_PP"][frames]
        np.testing.assert_allclose(lips, clip.poses.curves["viseme_PP"], atol=0.01)


def test_a_packed_clip_keeps_its_face():
    curves = unpack(json.loads(json.dumps(pack(spoken())))).poses.curves
    for name, values in spoken().poses.curves.items():
        np.testing.assert_allclose(curves[name], values, atol=1e-6)


def test_a_face_that_channels_can_say_is_written_as_tracks():
    data = convert(WINK.clip(), "anatomical").data
    assert [track["channel"] for track in data["tracks"]] == ["face.smile", "left_eye.close"]
    assert "curves" not in data


@pytest.mark.parametrize("fps", [24, 30, 60])
def test_speech_and_gaze_survive_a_conversion_with_each_closure_whole(fps):
    clip = spoken(2.0334).resample(fps)
    shut = np.arange(clip.frames) % 9 < 2
    source = Imported.of("glb", clip.with_curves({"viseme_PP": shut}))
    stored = parse(convert(source, "anatomical").text())
    assert stored.problems == () and conversion_loss(source, stored) == []
    played = stored.clip()
    whole = played.poses.curves["viseme_PP"] > 0.99
    assert np.count_nonzero(np.diff(whole, prepend=False) & whole) == -(-clip.frames // 9)
    assert rot.angle_between(played.rotations[0], clip.rotations[0]).max() < 0.01


def test_ten_minutes_of_every_curve_fit():
    clip = document(600).draft.pose
    noise = np.random.default_rng(0).random((len(FACE_CURVES), clip.frames))
    _, curves = write_face(clip.with_curves(dict(zip(FACE_CURVES, noise, strict=True))), 600, 0.25)
    text = json.dumps(anatomical(600) | {"curves": curves})
    assert len(text) < 2**21
    read = parse(text).draft.pose.poses.curves
    assert np.abs(np.array([read[name] for name in FACE_CURVES]) - noise).max() < 0.002


def test_the_studys_formats_say_that_they_lose_the_face():
    assert conversion_loss(WINK, convert(WINK, "full")) == ["full has no face, so it stays blank."]


def test_models_are_not_shown_stored_curves():
    for dialect in ("openai", "anthropic"):
        strict = json.dumps(strict_schema(load_schema("anatomical"), dialect))
        assert "face.smile" in strict and "curves" not in strict
    example = chat_example("talk", convert(spoken(), "anatomical").text(), "anatomical", "minimal")
    assert "viseme" not in example


def packed(stored):
    return base64.b64encode(zlib.compress(stored)).decode()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"name": "jawopn"}, 'Did you mean "jawOpen"?'),
        ({"end": 0}, "out of range"),
        ({"values": [0, 1]}, "text in quotes"),
        *(
            ({"values": text}, "Convert the clip again")
            for text in ("", "é", "AAAA", packed(b""), packed(b"ab")[:-4], packed(bytes(10**6)))
        ),
    ],
    ids=range(9),
)
def test_a_damaged_curve_is_an_error_with_a_fix(change, said):
    curve = {"name": "jawOpen", "end": 2, "values": packed(b"ab")} | change
    (problem,) = parse(anatomical() | {"curves": [curve]}).problems
    assert problem.severity == "error" and said in problem.message


@pytest.mark.parametrize(
    ("name", "meant", "trap"),
    [
        ("smile", "face.smile", ""),
        ("jawOpen", "face.mouth_open", ""),
        ("mouth.smile", "face.smile", ""),
        ("eyebrows.raise", "face.brows", ""),
        ("eyeBlinkLeft", "left_eye.close", ""),
        ("face.disgust", "face.sneer", ""),
        ("face.frown", "face.smile", "below 0"),
        ("brows.frown", "face.brows", "below 0"),
        ("left_eye.open", "left_eye.close", "below 0"),
        ("face.blink", "right_eye.close", "Each eye"),
    ],
)
def test_a_slip_names_the_channel_and_any_trap(name, meant, trap):
    error, *warnings = parse(anatomical(**{name: 1})).problems
    assert f'Did you mean "{meant}"?' in error.message
    assert [trap in warning.message for warning in warnings] == [True] * bool(trap)


@pytest.mark.parametrize(("value", "severity"), [(30, "error"), (-0.5, "warning")])
def test_a_value_out_of_range_is_told_its_range(value, severity):
    (problem,) = parse(anatomical(face__mouth_open=value)).problems
    assert problem.severity == severity and "0..1" in problem.message
