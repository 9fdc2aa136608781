import asyncio

import numpy as np
import pytest

from kinesic.acting.face.lips import visemes
from kinesic.acting.moods import MOODS
from kinesic.acting.talk.phones import Phone, spread
from kinesic.acting.talk.spelling import pronounce, spoken_words
from kinesic.agents.npc import Actor, Playback
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, runs
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.face import FACE_CURVES, VISEMES
from support.acting import Clock, gather, performed
from support.speech import OPEN, SHUT, blink_times, opening

TALK = "The bridge went down in the flood, and nobody has had the money to build it again. " * 10


def at(clip, name, seconds):
    return clip.poses.curves.get(name, np.zeros(clip.frames))[clip.frame_at(seconds)]


@pytest.mark.parametrize(
    ("word", "closures"),
    [
        *{
            "Maybe": 2,
            "phone": 0,
            "comb": 1,
            "psalm": 1,
            "doubt": 0,
            "hammer": 1,
            "1,000,000": 1,
        }.items(),
        *{"мама": 2, "パン": 1, "朋友": 1, "नमस्ते": 1, "밥": 2, "🙂": 0, "—": 0}.items(),
    ],
    ids=ascii,
)
def test_spelling_shuts_the_lips_where_speech_does(word, closures):
    assert [p.viseme for p in spread(pronounce(word), 0, 1)].count("PP") == closures


def mouth_of(phones, times):
    return dict(zip(VISEMES, visemes(phones, times), strict=True))


def test_numbers_are_said_in_words():
    assert " ".join(spoken_words("2,041-Gun")) == "two thousand forty one gun"


@pytest.mark.parametrize("start", np.linspace(0.5, 0.533, 5))
def test_the_briefest_closure_is_whole_in_some_frame(start):
    phones = [Phone("aa", 0.3, start), Phone("PP", start, start + 0.01)]
    mouth = mouth_of([*phones, Phone("aa", start + 0.01, 0.8)], np.arange(30) / 30)
    assert mouth["viseme_aa"][mouth["viseme_PP"].argmax()] == 0
    assert mouth["viseme_PP"].max() == 1 >= sum(mouth.values()).max()


def test_lips_round_ahead_of_the_vowel_and_shut_in_a_pause():
    phones = [Phone("DD", 0.5, 0.58), Phone("U", 0.58, 0.8), Phone("aa", 1.2, 1.4)]
    mouth = mouth_of(phones, np.array([0.3, 0.52, 1.0, 1.12]))
    before, in_the_t, in_the_pause, ahead = sum(mouth.values())
    assert max(before, in_the_pause) < 0.02 < 0.5 < min(in_the_t, ahead)
    assert mouth["viseme_U"][1] > mouth["viseme_DD"][1]


def test_text_alone_moves_the_mouth_at_its_words():
    clip = Actor(clock=float).perform_line("Ah, papa.", word_times=[0.5, 2.0]).clip
    assert set(clip.poses.curves) <= set(FACE_CURVES)
    assert opening(clip, 0, 0.3).max() < SHUT > opening(clip, 1.0, 1.8).max()
    assert opening(clip, 0.5, 0.7).max() > OPEN
    closures = [clip.times[start] for start, _ in runs(clip.poses.curves["viseme_PP"] > 0.95)]
    assert closures == pytest.approx([2.0, 2.17], abs=0.06)


@pytest.mark.parametrize(("seed", "mood"), list(enumerate(["neutral", "afraid", "tired"])))
def test_blinks_come_unevenly_and_more_often_in_talk(seed, mood):
    actor = Actor(seed=seed, mood=mood, clock=float)
    talk, listening = actor.perform_line(TALK).clip, actor.perform_listening(60)
    for clip in (talk, listening):
        gaps = np.diff(blink_times(clip))
        assert 10 <= 60 / gaps.mean() <= 35 and gaps.std() > 0.3 * gaps.mean()
    assert len(blink_times(talk)) / talk.duration > len(blink_times(listening)) / 60


def test_the_loop_of_rest_blinks_too():
    actor = Actor(clock=float)
    asyncio.run(actor.begin())
    assert 10 <= len(blink_times(actor.clip(100, 160))) <= 35


def test_lids_follow_the_gaze():
    clip = Actor(style={"gaze": 0.2}, clock=float).perform_listening(40)
    up = rot.rotate(clip.rotations[:, BONE["leftEye"]], FORWARD)[:, 1]
    lid = clip.poses.curves["eyeWideLeft"] - clip.poses.curves["eyeBlinkLeft"]
    assert np.median(lid[up < -0.12]) < -0.1 and np.median(lid[up > 0.12]) > 0.1


def test_eyes_that_keep_contact_still_make_small_jumps():
    clip = Actor(style={"gaze": 3}, clock=float).perform_listening(10)
    gaze = rot.rotate(clip.world.rotations[:, BONE["leftEye"]], FORWARD)
    jumps = np.degrees(np.linalg.norm(np.diff(gaze, axis=0), axis=1))
    assert len(runs((jumps > 0.8) & (jumps < 4))) >= 5


def test_brows_rise_on_a_question_and_on_emphasis_but_knit_in_anger():
    def brows(text, name="browOuterUpLeft", **options):
        line = performed(text, **options)
        return at(line.clip, name, line.word_times[-2] + 0.1), at(
            line.clip, name, line.word_times[-1] + 0.3
        )

    assert brows("So it is in it?")[1] > 0.5 > brows("So it is in it.")[1]
    assert brows("So it *is* in.")[0] > 0.4 > brows("So it is in it.")[0]
    assert brows("So it *is* in.", mood="angry")[0] == 0
    assert brows("So it *is* in.", "browDownLeft", mood="angry")[0] > 0.95


def test_each_mood_has_a_face_of_its_own_from_its_cue_on():
    faces = []
    for mood in MOODS:
        clip = performed(f"So it is, and so it is, [mood: {mood}] and so it is in it, so.").clip
        assert at(clip, "mouthSmileLeft", 0.5) == at(clip, "mouthFrownLeft", 0.5) == 0
        shapes = [name for name in FACE_CURVES if name.startswith(("brow", "mouth"))]
        faces.append([at(clip, name, clip.duration) for name in shapes])
    apart = np.abs(np.array(faces)[:, None] - faces).sum(axis=2) + 9 * np.eye(len(MOODS))
    assert apart.min() > 0.4


def test_a_gestures_face_wins_over_the_mood_and_gives_way_to_the_lips():
    line = performed("So it is [gesture: laugh] papa, mama, papa, mama, papa.", mood="sad")
    curves, laugh = line.clip.poses.curves, line.gestures[0]
    peak = curves["mouthSmileLeft"].argmax()
    assert laugh.start < line.clip.times[peak] < laugh.end
    assert curves["mouthSmileLeft"][peak] > 0.5 > 0.05 > curves["mouthFrownLeft"][peak]
    assert opening(line.clip)[curves["viseme_PP"] > 0.98].max() < SHUT


def test_a_gesture_that_is_only_a_face_is_on_its_word_and_leaves_the_head_free():
    text = "Nobody has ever had enough {}money to build that bridge again."
    plain, smiling = performed(text.format("")), performed(text.format("[gesture: smile] "))
    assert at(smiling.clip, "mouthSmileLeft", smiling.word_times[5] + 0.25) > 0.3
    heads = [each.clip.rotations[45:80, BONE["head"]] for each in (plain, smiling)]
    assert np.degrees(rot.angle_between(*heads)).max() < 8


def test_an_interruption_shuts_the_mouth_at_once():
    async def cut_off():
        clock = Clock()
        actor = Actor(clock=clock)
        events = await gather(actor.perform("Aha aha aha aha aha aha aha aha."))
        clock.time = 1.1
        return events + await actor.interrupt()

    playback = Playback()
    for event in asyncio.run(cut_off()):
        playback.add(event)
    clip = playback.clip(0, 3)
    assert opening(clip, 0.9, 1.1).max() > OPEN > SHUT > opening(clip, 1.23).max()
