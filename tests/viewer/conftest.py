import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE, BONES
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.clip import Clip, frame_times


@pytest.fixture
def make_clip():
    """Make a clip of a figure whose arms hang.

    Each bone's rotation vector in degrees, and the hips' `shift` in metres, is a triple or a
    function from time to one.
    """

    def make(duration=2.0, *, name="test", shift=(0, 0, 0), **turns):
        times = frame_times(duration)

        def sampled(value):
            return np.array([value(t) if callable(value) else value for t in times], dtype=float)

        rotations = rot.identity(len(times), len(BONES))
        hanging = {"leftUpperArm": (0, 0, -80), "rightUpperArm": (0, 0, 80)}
        for bone, turn in (hanging | turns).items():
            rotations[:, BONE[bone]] = rot.from_rotvec(np.radians(sampled(turn)))
        return Clip(name, duration, rotations, STANDARD_RIG.positions[0] + sampled(shift))

    return make


@pytest.fixture
def wave(make_clip):
    """Five waves in two seconds: six evenly spaced times would all show the same pose."""
    return make_clip(
        rightUpperArm=(0, 0, 0), rightLowerArm=lambda t: (0, 0, -80 + 30 * np.sin(5 * np.pi * t))
    )
