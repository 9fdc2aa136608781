import json

import numpy as np

from kinesic.motion import convert, parse, score
from kinesic.motion.disk import decode
from kinesic.motion.formats.registry import FORMATS
from support.clips import NOD, anatomical, goal


def seeds():
    reach = anatomical(1.5, [goal("right_hand", target="chin")], left_knee__flexion=30)
    formats = [convert(parse(NOD), name, tolerance=5).text() for name in FORMATS]
    return [text.encode() for text in (*formats, json.dumps(reach))]


def read(data, folder):
    document = parse(decode(data, "The input"))
    assert document.valid or document.problems[0].message
    if document.valid and document.draft.pose.duration < 20:
        json.dumps(score(document).to_json(), allow_nan=False)
        clip = document.clip()
        assert np.isfinite(clip.rotations).all() and np.isfinite(clip.root).all()
