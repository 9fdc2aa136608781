import numpy as np
import pytest

from kinesic.motion.formats.registry import FORMATS
from support.recorded import BONES, CASES, SECONDS_APART, positions, recorded
from support.sweeps import sweep

RECORDED = recorded()


def test_every_gesture_and_format_is_recorded():
    assert RECORDED.keys() == CASES.keys() >= {f"format {name}" for name in FORMATS}


@pytest.mark.parametrize("name", sweep(CASES, 24))
def test_the_body_is_within_a_centimetre_of_where_it_was_recorded(name):
    off = np.linalg.norm(positions(name) - RECORDED[name], axis=-1)
    moment, bone = np.unravel_index(off.argmax(), off.shape)
    assert off.max() <= 10, f"{BONES[bone]} at {moment * SECONDS_APART:.1f} s"
