import json

import numpy as np

from support.acting import performed

EXAMPLES = 60


def seeds():
    habits = {"amount": 1.5, "size": 0.5, "tempo": 1.2, "both_hands": 1, "sway": 0.4, "gaze": 2}
    words = {"version": 1, "like": "gruff", "hand": "left", "rest": "hips", "description": "Mine."}
    return [json.dumps(style).encode() for style in (habits, words)]


def read(data, folder):
    (path := folder / "style.json").write_bytes(data)
    assert np.isfinite(performed("The mill has stopped.", style=path).clip.rotations).all()
