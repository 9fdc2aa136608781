"""Where the solver puts the body in known clips, as recorded when each was last judged by eye.

`python -m support.recorded NAME...`, run in tests/, records those cases again, or with no name the
ones that are new. Look at a case's preview before you record it.
"""

import json
import sys
from functools import partial
from pathlib import Path

import numpy as np

from kinesic.motion import load
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.library import Library
from support.clips import document, goal

FOLDER = Path(__file__).parents[1] / "motion" / "solver" / "recorded"
RECORD = FOLDER / "positions.jsonl"
SECONDS_APART = 0.2
# A fingertip shows how the hand is turned, and an elbow or a knee which way its limb is bent.
BONES = ["head"] + [
    side + bone
    for side in ("left", "right")
    for bone in ("LowerArm", "Hand", "IndexDistal", "LowerLeg", "Foot")
]
STOCKY = Rig(STANDARD_RIG.positions * (0.95, 0.8, 1.0))

_OTHER_GOALS = {
    "look": [goal("head", point=[2, 0.4, -0.5])],
    "aim": [goal("left_arm", point=[1, 2.5, 2])],
    "far reach": [goal("right_hand", point=[-0.2, 1.1, 0.75], palm="down")],
    "foot": [goal("left_foot", point=[0.15, 0.25, 0.4])],
    "watch a hand": [goal("head", target="left_hand"), goal("left_hand", point=[0.2, 1.3, 0.4])],
}


def _cases():
    for gesture in Library([]):
        yield gesture.name, lambda g=gesture: g.perform().clip()
        if gesture.written.get("goals"):
            yield f"{gesture.name}, stocky", lambda g=gesture: g.perform().clip(STOCKY)
    for path in sorted((FOLDER / "formats").iterdir()):
        yield f"format {path.stem}", lambda path=path: load(path, path.stem).clip()
    for name, goals in _OTHER_GOALS.items():
        yield f"goal: {name}", document(goals=goals).clip
        yield f"goal: {name}, polished", partial(document(goals=goals).clip, polish=True)


CASES = dict(_cases())


def positions(name):
    """Return millimetres: (moments, `BONES`, 3)."""
    clip = CASES[name]()
    frames = np.rint(np.arange(0, clip.duration, SECONDS_APART) * clip.fps).astype(int)
    return 1000 * clip.world.positions[frames][:, [BONE[bone] for bone in BONES]]


def recorded():
    return dict(map(json.loads, RECORD.read_text("utf-8").splitlines()))


if __name__ == "__main__":
    known = recorded()
    for name in sys.argv[1:] or CASES.keys() - known.keys():
        known[name] = np.rint(positions(name)).astype(int).tolist()
    lines = (json.dumps([name, known[name]], separators=(",", ":")) for name in CASES)
    RECORD.write_text("\n".join(lines) + "\n", "utf-8")
