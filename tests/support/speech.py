"""Measuring a mouth against the sounds that it should make, and a voice server on loopback."""

import io
import json
import os
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile

from kinesic.agents.voices import Audio, load_voice
from kinesic.motion.arrays import runs
from kinesic.motion.body.face import VISEME_SHAPES, as_shapes

PIPER = "piper:en_US-john-medium"
SHUT, OPEN, A_PAUSE = 0.04, 0.25, 0.35
"""The most `jawOpen` of a mouth that is shut, and the least of one that is open; seconds."""
WIDE = {"\N{MODIFIER LETTER VERTICAL LINE}" + vowel for vowel in "aɑæɒɔ"}  # noqa: RUF001


@cache
def piper(name=PIPER):
    if not find_spec("piper"):
        stop = pytest.fail if os.environ.get("KINESIC_REQUIRE_CHECKERS") else pytest.skip
        stop('Piper is not installed. Run: pip install ".[voice]"')
    return load_voice(name)


def opening(clip, start=0.0, end=np.inf):
    """Return how far a clip's jaw is open in each frame between two times."""
    jaw = as_shapes(clip.poses.curves).get("jawOpen", np.zeros(clip.frames))
    return jaw[(start <= clip.times) & (clip.times <= end)]


def pressed(clip):
    """Return the frames in which the lips are pressed together, with visemes or without."""
    whole = VISEME_SHAPES["viseme_PP"]["mouthRollUpper"]
    return (as_shapes(clip.poses.curves).get("mouthRollUpper", 0) > 0.9 * whole) & (
        opening(clip) < SHUT
    )


def closures(clip):
    return np.array([clip.times[start:stop].mean() for start, stop in runs(pressed(clip))])


def lip_marks(clip, sounds, slack=0.04):
    """Say of each p, b and m, each wide vowel and each pause whether a clip's mouth shows it.

    `sounds` are (seconds, phoneme) in the IPA, as Piper gives them.
    """
    marks = {"shut": [], "open": [], "pause": []}
    for (start, name), (end, _) in zip(sounds, [*sounds[1:], (clip.duration, "")], strict=True):
        near = (start - slack <= clip.times) & (clip.times <= end + slack)
        if name in ("p", "b", "m"):
            marks["shut"].append(pressed(clip)[near].any())
        elif name in WIDE:
            marks["open"].append(opening(clip)[near].max() > OPEN)
        elif name == "sil" and end - start > A_PAUSE:
            marks["pause"].append(opening(clip, start + 0.15, end - 0.15).max() < SHUT)
    return marks


def blink_times(clip):
    return np.array([clip.times[a] for a, _ in runs(clip.poses.curves["eyeBlinkLeft"] > 0.8)])


def hum(*spans, seconds, rate=16_000):
    """Return a sound that is a buzz in some (start, end) spans, and silent between them."""
    times = np.arange(round(seconds * rate)) / rate
    sounding = np.any([times < 0, *((a <= times) & (times < b) for a, b in spans)], axis=0)
    return Audio((0.5 * np.sin(2 * np.pi * 180 * times) * sounding).astype("f4"), rate)


def saved(audio, subtype, kind="WAV", channels=1):
    """Return a sound as a file's bytes."""
    samples = np.tile(audio.samples.reshape(len(audio.samples), -1), channels)
    soundfile.write(content := io.BytesIO(), samples, audio.rate, subtype, format=kind)
    return content.getvalue()


@contextmanager
def voice_server(answer):
    """Serve OpenAI's speech route, and give its address and the requests that it has had.

    `answer` takes a request's JSON, and returns a status and a body.
    """
    asked = []

    class Route(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            asked.append(request | {"path": self.path, "key": self.headers["authorization"]})
            status, body = answer(request)
            self.wfile.write(b"HTTP/1.0 %d -\r\ncontent-type: audio/wav\r\n\r\n%b" % (status, body))

    with ThreadingHTTPServer(("127.0.0.1", 0), Route) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", asked
        finally:
            server.shutdown()
