"""Sound from files, and times from a user's own speech engine."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from kinesic.agents.npc import Actor
from kinesic.agents.voices import Audio, Utterance, aligner, read_audio
from kinesic.agents.voices.decoding import decode_audio
from kinesic.agents.voices.times_file import read_times
from kinesic.motion import KinesicError, load
from support.data import DATA, needs_data
from support.speech import OPEN, SHUT, closures, hum, opening, saved

BURSTS = hum((0.5, 0.8), (1.6, 1.9), seconds=2.5)


def said(text, **known):
    return Actor(clock=float).perform_line(text, utterance=Utterance(**known))


@pytest.mark.parametrize(
    ("rate", "subtype", "kind", "channels"),
    [
        (8000, "PCM_U8", "WAV", 1),
        (8000, "ULAW", "WAV", 1),
        (44_100, "PCM_24", "WAVEX", 6),
        (96_000, "FLOAT", "WAV", 2),
        (48_000, "PCM_16", "FLAC", 2),
        (22_050, "VORBIS", "OGG", 1),
        (44_100, "MPEG_LAYER_III", "MP3", 2),
    ],
)
def test_audio_of_any_usual_kind_is_the_same_sound(rate, subtype, kind, channels):
    audio = decode_audio(saved(BURSTS.resample(rate), subtype, kind, channels), "It")
    assert np.abs(audio.resample(16_000).samples - BURSTS.samples).mean() < 0.01


WAV = BURSTS.wav()
FLAC, MP3 = saved(BURSTS, "PCM_16", "FLAC"), saved(BURSTS, "MPEG_LAYER_III", "MP3")
ID3 = b"ID3\4\0\0\0\0\1\0" + bytes(128)


def stating(length):
    riff, data = (min(size, 2**32 - 1).to_bytes(4, "little") for size in (length + 36, length))
    return WAV[:4] + riff + WAV[8:40] + data + WAV[44:]


def opposed():
    return saved(Audio(BURSTS.samples[:, None] * [1, -1], BURSTS.rate), "PCM_16")


AS_SAVED = {
    "streamed, of endless length": stating(2**32 - 1),
    "streamed, of no length": stating(0),
    "streamed, with its first piece's length": stating(4096),
    "tags before": WAV[:36] + b"iXML\x0a\0\0\0<metadata>" + WAV[36:],
    "tags after": WAV + b"LIST\x04\0\0\0INFO",
    "opposite channels": opposed(),
    "streamed FLAC": FLAC[:22] + bytes(4) + FLAC[26:],
    "tagged FLAC": ID3 + FLAC + b"TAG" + bytes(125),
    "tagged MP3": ID3 + MP3 + b"TAG" + bytes(125),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_audio_as_people_save_it_is_the_same_sound_whatever_its_extension(way, tmp_path):
    (tmp_path / "a.ogg").write_bytes(AS_SAVED[way])
    audio = read_audio(tmp_path / "a.ogg")
    assert audio.duration == 2.5 and np.abs(audio.samples - BURSTS.samples).mean() < 0.01


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"\0\0\0\x20ftypM4A " + bytes(99), "ffmpeg -i"),
        (b"", "ffmpeg -i"),
        (hum(seconds=0).wav(), "no sound"),
        (hum(seconds=1, rate=100).wav(), "100 Hz"),
        (saved(hum(seconds=601, rate=4000), "PCM_16", "FLAC"), "Split it up"),
        (MP3 * 5, "goes on after the 2.5 s"),
        (FLAC[:-2000], "is damaged"),
    ],
    ids=["m4a", "empty", "no samples", "rate", "long", "joined", "cut off"],
)
def test_other_audio_is_told_what_to_do(content, advice):
    with pytest.raises(KinesicError, match=advice):
        decode_audio(content, "It")


@pytest.mark.parametrize("text", ["こんにちは", "Wo wohnt der König jetzt?", "Да, конечно."])
def test_another_language_follows_the_loudness_and_says_so(text):
    line = said(text, audio=BURSTS)
    assert ["loudness: only English" in note for note in line.notes] == [True]
    assert opening(line.clip, 0.55, 0.75).min() > OPEN < opening(line.clip, 1.65, 1.85).min()
    assert opening(line.clip, 1.0, 1.4).max() < SHUT > opening(line.clip, 2.1).max()
    assert line.word_times[0] == pytest.approx(0.5, abs=0.05) and line.clip.duration >= 2.5


def test_without_the_aligner_the_note_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    monkeypatch.setattr(aligner, "_decoder", aligner._decoder.__wrapped__)
    assert ".[lips]" in said("Hello there.", audio=BURSTS).notes[0]


def test_silence_and_a_text_that_cannot_fit_are_noted():
    line = said("Hello there.", audio=hum(seconds=1))
    assert "silent" in line.notes[0] and opening(line.clip).max() == 0
    assert "does not fit" in said("Nobody has had the money. " * 20, audio=BURSTS).notes[0]


@needs_data
def test_a_real_recording_is_aligned_though_a_name_is_in_no_dictionary():
    audio = read_audio(DATA / "speech" / "librivox_0870.wav")
    text = (DATA / "speech" / "librivox_0870.txt").read_text("utf-8").strip()
    plain, named = said(text, audio=audio), said(text.replace("dashwood", "Dashwudde"), audio=audio)
    assert plain.notes == named.notes == ()
    assert named.word_times == pytest.approx(plain.word_times, abs=0.04)
    assert len(closures(plain.clip)) == sum(map(text.count, "pbm"))


def test_an_engines_visemes_are_taken_as_they_are_in_any_alphabet():
    times = [0.5, 0.6, 0.9, 1.5, 1.6, 1.9]
    alphabets = (
        ["PP", "aa", "sil", "viseme_pp", "ou", "sil"],
        [21, 2, 0, 21, 7, 0],
        ["M", "AA1", "SIL", "B", "UW0", "SIL"],
        ["p", "a", "sil", "p", "u", "sil"],
    )
    for names in alphabets:
        line = said("Ma, [gesture: nod] boo!", visemes=list(zip(times, names, strict=True)))
        assert closures(line.clip) == pytest.approx([0.52, 1.52], abs=0.03)
        assert (
            opening(line.clip, 0.65, 0.85).min() > OPEN > SHUT > opening(line.clip, 1.1, 1.3).max()
        )
        assert line.word_times == (0.5, 1.5)
        assert line.gestures[0].stroke == pytest.approx(1.5, abs=0.04)


def test_letters_time_the_sounds_within_a_word():
    line = said("[mood: sad] Ah, amen", letter_times=[0.2, 0.3, 0.4, 0.5, 1.0, 1.9, 2.0, 2.1])
    assert line.word_times == (0.2, 1.0)
    assert closures(line.clip) == pytest.approx([1.93], abs=0.06)


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"visemes": [(0, "grin")]}, 'no viseme "grin"'),
        ({"visemes": [(0.5, "PP"), (0.1, "aa")]}, "in order"),
        ({"letter_times": [0, 750]}, "must be seconds"),
    ],
)
def test_wrong_times_are_refused(known, message):
    with pytest.raises(KinesicError, match=message):
        Utterance(**known)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"characters": ["M"], "character_start_times_seconds": [0]}', 'no field "characters"'),
        ('{"word_times": null}', "has none"),
        ('{"visemes": [["PP", 0.1]]}', r"visemes\.0\.0"),
        (json.dumps({"word_times": [0] * 20_001}), "20,000 at most"),
        (" " * 2**22 + "{}", "4 MiB"),
    ],
    ids=["an engine's own", "empty", "swapped", "many", "large"],
)
def test_a_wrong_file_of_times_is_refused(text, message, tmp_path):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(KinesicError, match=message):
        read_times(tmp_path / "t.json")


def test_the_command_takes_a_recording_or_times(kinesic):
    Path("a.wav").write_bytes(content := saved(BURSTS, "PCM_24"))
    status, output, _ = kinesic("perform", "Привет", "--audio", "a.wav", "-o", "a.glb", "--json")
    assert status == 0 and json.loads(output)["duration"] >= 2.5
    assert opening(load("a.glb").clip(), 1.65, 1.85).min() > OPEN
    assert Path("a.wav").read_bytes() == content

    Path("t.json").write_text('{"visemes": [[1, "PP"], [1.1, "aa"]]}')
    assert kinesic("perform", "Ma", "--times", "t.json", "-o", "b.json")[0] == 0
    assert closures(load("b.json").clip()) == pytest.approx([1.02], abs=0.03)
    Path("t.json").write_text('{"words": [1]}')
    assert "word_times" in kinesic("perform", "Ma", "--times", "t.json", "-o", "b.json")[2]
    assert "Give the words" in kinesic("perform", "--listen=1", "--audio=a.wav", "-o=c.glb")[2]


def test_a_sheets_lines_follow_their_recordings(kinesic):
    def run():
        status, output, errors = kinesic("perform", "--lines", "l.csv", "-o", "out", "--json")
        assert status == 0, errors
        return [json.loads(line) for line in output.splitlines()]

    Path("vo").mkdir()
    Path("vo/a.wav").write_bytes(BURSTS.wav())
    Path("l.csv").write_text("id,text,Audio\na,Да,vo\\a.wav\nb,Да,vo/b.wav\nc,Да,to do\n", "utf-8")
    a, b, c = run()
    assert a["duration"] >= 2.5 > c["duration"] and not c["notes"]
    assert "no recording" in b["notes"][0]
    Path("vo/b.wav").write_bytes(BURSTS.wav())
    assert [report["written"] for report in run()] == [False, True, False]
