import asyncio
import json
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest

from kinesic.agents import Workspace
from kinesic.agents.npc import (
    Actor,
    Done,
    Gesture,
    Interrupted,
    Motion,
    Note,
    Sound,
    Speech,
    narration,
)
from kinesic.agents.voices import Utterance, load_voice, read_audio
from kinesic.agents.voices.aligner import align
from kinesic.agents.voices.decoding import decode_audio
from kinesic.agents.voices.loudness import Loudness
from kinesic.mcp_server.engine import engine_app
from kinesic.mcp_server.roster import Roster
from kinesic.motion import KinesicError, load
from support.acting import Clock, gather, of
from support.npc_events import events_in
from support.servers import in_this_loop
from support.speech import OPEN, PIPER, SHUT, hum, lip_marks, opening, piper, pressed, voice_server
from support.sweeps import sweep, thorough

BAD_KEY = b'{"error": {"message": "bad key a-long-secret"}}'
WAV = hum((0.2, 0.8), seconds=1).wav()


class Drawl:
    """A voice that takes a second over each word, and `delay` on the `clock` to answer."""

    name = "drawl"

    def __init__(self, clock=None, delay=0.0, fails=()):
        self.clock, self.delay, self.fails, self.heard = clock or Clock(), delay, dict(fails), []

    async def speak(self, sentence):
        self.heard.append(sentence)
        self.clock.time += self.delay
        if failure := self.fails.get(len(self.heard)):
            await failure()
        count = len(sentence.split())
        shapes = [
            (word + at, name) for word in range(count) for at, name in ((0, "aa"), (0.5, "sil"))
        ]
        return Utterance(hum(seconds=count), range(count), visemes=shapes)


def turn(line, voice, **options):
    return asyncio.run(gather(Actor(voice=voice, clock=voice.clock).perform(line, **options)))


def test_each_sentence_is_spoken_as_it_ends_and_the_body_keeps_to_the_sound():
    voice, heard_by_then = Drawl(delay=0.5), []

    async def stream():
        for chunk in ("*Ask* Dr. ", "Mo 🙂. [gesture: wave] Good", "bye [gesture: nod] now", "!"):
            heard_by_then.append(len(voice.heard))
            yield chunk

    events = turn(stream(), voice)
    assert heard_by_then == [0, 0, 1, 1]
    assert [" ".join(sentence.split()) for sentence in voice.heard] == [
        "Ask Dr. Mo .",
        "Goodbye now!",
    ]
    assert [sound.start for sound in of(Sound, events)] == [0.6, 4.6]
    (done,) = of(Done, events)
    assert done.word_times == (0.6, 1.6, 2.6, 3.6, 4.6, 5.6) and done.end >= 6.6
    assert "".join(speech.text for speech in of(Speech, events)) == done.text
    assert [t for speech in of(Speech, events) for _, t in speech.words] == list(done.word_times)
    strokes = [gesture.stroke for gesture in of(Gesture, events) if gesture.cue]
    assert strokes == pytest.approx([4.6, 5.6], abs=0.04)


def test_a_voice_that_is_slower_than_speech_makes_the_body_wait():
    events = turn("One. Two. Three.", Drawl(delay=3))
    assert of(Done, events)[0].word_times == (3.1, 6.1, 9.1)
    assert [sound.start for sound in of(Sound, events)] == [3.1, 6.1, 9.1]


def test_the_chunks_make_no_difference():
    line = "你好。[gesture: nod]再见！ So, then. [gesture: wave] Bye. [gesture: bow]"  # noqa: RUF001
    whole, by_letter = (
        Actor(voice=Drawl(), clock=float).perform_line(x) for x in (line, list(line))
    )
    assert (whole.text, whole.word_times) == (by_letter.text, by_letter.word_times)
    assert whole.gestures == by_letter.gestures and len(whole.gestures) == 3


def test_a_sentence_without_end_is_spoken_in_parts():
    turn("and so on " * 30, voice := Drawl())
    assert [len(sentence.split()) for sentence in voice.heard] == [60, 30]


def test_word_times_are_the_callers_own_voice():
    assert not of(Sound, turn("Hello there.", Drawl(), word_times=[0, 1]))


def test_a_voice_that_fails_costs_that_sentences_sound():
    async def crash():
        raise ZeroDivisionError

    line = Actor(voice=Drawl(fails={2: crash}), clock=float).perform_line("One. Ah ha. Three.")
    assert line.text == "One. Ah ha. Three." and len(line.notes) == 1
    one, ah, ha, three = line.word_times
    assert one + 1 <= ah < ha < three and opening(line.clip, ah, three).max() > OPEN


def test_a_voice_that_hangs_is_waited_for_once(monkeypatch):
    monkeypatch.setattr(narration, "PATIENCE", 0.0)
    voice = Drawl(fails={1: asyncio.Event().wait})
    events = turn("Oh. Two. Three.", voice)
    assert len(voice.heard) == 1 and not of(Sound, events) and of(Done, events)
    assert ["in time" in note.message for note in of(Note, events)] == [True]


def test_an_interruption_stops_the_voice_and_the_mouth_together():
    async def cut_off():
        voice, events = Drawl(fails={2: asyncio.Event().wait}), []
        actor = Actor(voice=voice, clock=voice.clock)
        speaking = actor.perform("One two three. Four. Five.")
        async for event in speaking:
            events.append(event)
            if isinstance(event, Motion) and opening(actor.clip(0, 4), 2).max() > OPEN:
                break
        voice.clock.time = 1.3
        return actor, await actor.interrupt(), events + await gather(speaking)

    actor, cut, events = asyncio.run(cut_off())
    assert [(e.time, e.spoken) for e in of(Interrupted, cut)] == [(1.3, "One two")]
    assert len(of(Sound, events)) == 1 and opening(actor.clip(0, 4), 1.45).max() < SHUT


def test_any_server_with_openais_route_speaks(kinesic, monkeypatch):
    monkeypatch.setenv("KINESIC_API_KEY", "a-long-secret")
    with voice_server(lambda _: (200, WAV)) as (url, asked):
        voice = "--voice", "openai:org/tts/nova", "--voice-url", f"{url}?v=1&beta="
        status, output, _ = kinesic("perform", "Да. Нет!", *voice, "-o", "a.glb", "--json")
    assert status == 0 and json.loads(output)["audio"] == "a.wav"
    first = {"model": "org/tts", "voice": "nova", "input": "Да.", "response_format": "wav"}
    assert asked[0] == first | {"path": "/v1/audio/speech?v=1&beta=", "key": "Bearer a-long-secret"}
    audio, clip = read_audio("a.wav"), load("a.glb").clip()
    assert audio.duration == pytest.approx(clip.duration, abs=0.04)
    sounding = Loudness.of(audio).speaking[
        np.minimum(100 * clip.times, 99 * audio.duration).astype(int)
    ]
    assert np.mean((opening(clip) > 0.15) == sounding) > 0.85


@pytest.mark.parametrize(
    ("answer", "cause"),
    sweep([((401, BAD_KEY), "bad key [key]"), ((200, b"<html>"), "no WAV")], 1),
)
def test_a_servers_failure_is_a_note_and_the_line_is_tried_again(
    kinesic, monkeypatch, answer, cause
):
    monkeypatch.setenv("KINESIC_API_KEY", "a-long-secret")
    Path("l.csv").write_text("id,text,voice\na,Hi. Bye.,openai:tts/nova\n")
    answers = [answer]
    with voice_server(lambda _: answers[-1]) as (url, _):

        def run():
            return json.loads(
                kinesic("perform", "--lines=l.csv", "-o=.", "--voice-url", url, "--json")[1]
            )

        assert [cause in note for note in run()["notes"]] == [True] and not Path("a.wav").exists()
        answers.append((200, WAV))
        assert [run()["written"], run()["written"]] == [True, False]
        Path("a.wav").unlink()
        assert run()["written"] and Path("a.wav").exists()


@pytest.mark.parametrize(
    ("name", "advice"),
    [("alloy", "piper:NAME"), ("openai:alloy", "a model and a voice"), ("openai:a/b", "API key")],
)
def test_a_wrong_name_says_what_a_right_one_is(name, advice):
    with pytest.raises(KinesicError, match=advice):
        load_voice(name)


def test_the_routes_send_sound_and_take_an_engines_times(tmp_path):
    async def talk():
        roster = Roster(workspace := Workspace(tmp_path), voices=[Drawl()])
        async with in_this_loop(engine_app(workspace, roster)) as client:

            async def say(npc, **body):
                return events_in((await client.post(f"/npcs/{npc['id']}/turns", json=body)).text)

            made = [
                (await client.post("/npcs", json=b)).json()
                for b in ({}, {"voice": ""}, {"voice": "x"})
            ]
            assert [npc.get("voice") for npc in made] == ["drawl", None, None]
            assert "--voice" in made[2]["error"]
            shapes = [[1, "PP"], [1.1, 2]]
            return await say(made[0], line="Oh no."), await say(made[1], line="Ma", visemes=shapes)

    voiced, timed = asyncio.run(talk())
    sound, speech = (e for e in voiced if e["type"] in ("sound", "speech"))
    assert decode_audio(b64decode(sound["wav"]), "It").duration == sound["duration"] == 2
    assert speech["time"] == sound["start"]
    assert timed[-1]["word_times"][0] - timed[-1]["start"] == pytest.approx(1, abs=0.002)
    motion = [event for event in timed if event["type"] == "motion"][-1]
    assert max(motion["frames"]["curves"]["viseme_PP"]) == 1


LINE = "My map of Quorbemaph cost 25 marks, Bob. [gesture: nod] Perhaps a spare one is at the farm."


def test_piper_speaks_and_its_times_are_those_that_an_aligner_hears(kinesic):
    piper()
    status, output, _ = kinesic("perform", LINE, "--voice", PIPER, "-o", "a.glb", "--json")
    report, audio = json.loads(output), read_audio("a.wav")
    assert (status, report["notes"]) == (0, [])
    words = align(audio, report["text"].split(), Loudness.of(audio))
    # Piper never says a line the same way twice.
    assert (
        np.median(
            np.abs([w[0].start - t for w, t in zip(words, report["word_times"], strict=True)])
        )
        < 0.05
    )
    clip = load("a.glb").clip()
    shut = clip.times[pressed(clip)]
    heard = [(p.start + p.end) / 2 for word in words for p in word if p.viseme == "PP"]
    assert np.mean([np.abs(shut - moment).min() < 0.08 for moment in heard]) > 0.75


@thorough
def test_pipers_sound_alone_gives_the_lips_that_its_phonemes_would():
    text = LINE.replace("[gesture: nod] ", "") + " But maybe, papa, the problem is my bad memory."
    truth = asyncio.run(piper().speak(text))
    line = Actor(clock=float).perform_line(text, utterance=Utterance(truth.audio))
    marks = lip_marks(line.clip, truth.visemes)
    assert not line.notes and np.mean(marks["shut"]) > 0.8 and np.mean(marks["open"]) > 0.7


def test_a_piper_voice_that_cannot_be_had_says_why(tmp_path):
    piper()
    for name, advice in (("john", "such as en_US"), (tmp_path / "a.onnx", ".onnx.json beside")):
        with pytest.raises(KinesicError, match=advice):
            load_voice(f"piper:{name}")
