import numpy as np

from kinesic.agents.voices import read_audio
from kinesic.agents.voices.loudness import Loudness
from support.speech import hum, saved


def seeds():
    """Each is brief, so that much of the damage is to its header."""
    sound = hum((0.002, 0.008), seconds=0.01, rate=8000)
    kinds = ("PCM_16", "WAV"), ("FLOAT", "WAVEX"), ("IMA_ADPCM", "WAV"), ("PCM_24", "AIFF")
    kinds += ("PCM_16", "FLAC"), ("VORBIS", "OGG"), ("MPEG_LAYER_III", "MP3")
    return [saved(sound, *kind, channels=1 + number % 2) for number, kind in enumerate(kinds)]


def read(data, folder):
    (folder / "a.wav").write_bytes(data)
    audio = read_audio(folder / "a.wav")
    assert np.abs(audio.samples).max() <= 1
    loudness, words = Loudness.of(audio), ["Ma", "boo"]
    phones = loudness.phones(words, loudness.word_starts(words))
    assert np.isfinite([(phone.start, phone.end, phone.strength) for phone in phones]).all()
