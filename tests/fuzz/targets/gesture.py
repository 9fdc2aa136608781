import json

import numpy as np

from kinesic.motion.library import Library
from support.clips import NOD

EXAMPLES = 80


def seeds():
    about = {"phrases": ["agree (warmly)"], "expect": ["head.bend oscillates {count} times"]}
    repeats = {"cycle": [0.4, 1.2], "count": 2, "side": "right", "both": True, "tags": ["yes"]}
    return [json.dumps(gesture).encode() for gesture in (about | repeats | {"clip": NOD}, NOD)]


def read(data, folder):
    (folder / "mine.json").write_bytes(data)
    gesture = Library([folder])["mine"]
    if gesture.written["duration"] < 10:
        assert np.isfinite(gesture.perform(count=3, size=1.2).clip().rotations).all()
