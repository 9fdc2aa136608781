import numpy as np
import pytest

from kinesic.motion import parse
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BODY_BONES, BONE
from kinesic.motion.body.hands import with_fingers
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.clip import Clip, frame_times


@pytest.fixture(scope="session")
def make_clip():
    """Make a clip of a figure whose arms hang.

    Each bone's rotation vector in degrees, and the hips' `shift` in metres, is a triple or a
    function from time to one.
    """

    def make(duration=2.0, *, name="test", shift=(0, 0, 0), **turns):
        times = frame_times(duration)

        def sampled(value):
            return np.array([value(t) if callable(value) else value for t in times], dtype=float)

        rotations = with_fingers(rot.identity(len(times), BODY_BONES))
        hanging = {"leftUpperArm": (0, 0, -80), "rightUpperArm": (0, 0, 80)}
        for bone, turn in (hanging | turns).items():
            rotations[:, BONE[bone]] = rot.from_rotvec(np.radians(sampled(turn)))
        return Clip(name, duration, rotations, STANDARD_RIG.positions[0] + sampled(shift))

    return make


@pytest.fixture(scope="session")
def written():
    """Solve a clip of four seconds that has some fields of `anatomical`."""
    return lambda **fields: parse({"name": "test", "duration": 4, **fields}, "anatomical").clip()


@pytest.fixture(scope="session")
def stir(written):
    path = {"shape": "circle", "radius": 0.1, "times": 3}
    goal = {"part": "right_prop_tip", "point": [0, 0.95, 0.4], "aim": [0, -1, 0.2], "path": path}
    return written(
        props=[{"name": "spoon", "shape": "stick", "size": [0.3], "hand": "right"}],
        goals=[goal | {"start": 0.8, "end": 3.2}],
    )


@pytest.fixture(scope="session")
def counting(written):
    """Three shapes of the left hand, held from 0.5, 1.5 and 2.5 s for half a second each."""
    return written(
        shapes=[
            {"hand": "left", "shape": shape, "start": n + 0.5, "end": n + 1}
            for n, shape in enumerate(["point", "v", "ok"])
        ]
    )


@pytest.fixture(scope="session")
def wave(make_clip):
    """Five waves in two seconds: six evenly spaced times would all show the same pose."""
    return make_clip(
        rightUpperArm=(0, 0, 0), rightLowerArm=lambda t: (0, 0, -80 + 30 * np.sin(5 * np.pi * t))
    )
