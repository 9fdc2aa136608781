import json

import numpy as np

from kinesic.agents.npc import Actor
from kinesic.agents.voices.times_file import read_times

EXAMPLES = 60
_LONGEST_PLAYED = 10
"""Seconds. Later times are read, but would take too long to perform."""


def seeds():
    shapes = [[0.1, "PP"], [0.2, "AA1"], [0.3, 0], [0.5, "b"], [0.6, "ou"], [0.8, "sil"]]
    files = (
        {"word_times": [0.1, 0.5]},
        {"letter_times": [0, 0.1, 0.2, 0.25, 0.5, 0.6, 0.7, 0.8]},
        {"visemes": shapes},
        {"word_times": [0, 0.5], "visemes": shapes[:3]},
    )
    return [json.dumps(file).encode() for file in files]


def read(data, folder):
    (folder / "times.json").write_bytes(data)
    given = read_times(folder / "times.json")
    times = [*given.word_times, *given.letter_times, *(time for time, _ in given.visemes)]
    if max(times) < _LONGEST_PLAYED:
        line = Actor(clock=float).perform_line("Ma, boo!", utterance=given)
        assert np.isfinite(line.clip.rotations).all() and np.isfinite(line.word_times).all()
        assert all(np.isfinite(curve).all() for curve in line.clip.poses.curves.values())
