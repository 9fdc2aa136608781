import struct
import zlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from kinesic.mcp_server.scenes.codec import frames_header, packed, quantised
from kinesic.motion import Clip
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONES
from support.wire_client import read_frames, split

# A place may be a thousand kilometres off, in millimetres.
NUMBERS = st.integers(-3, 3) | st.integers(-(10**9), 10**9)


def frames_message(number, first, channels):
    return frames_header(number, first, len(channels)) + packed(channels)


@given(arrays(np.int32, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=NUMBERS))
def test_any_whole_numbers_come_back_as_they_were(channels):
    number, first, read = read_frames(frames_message(7, 3 * 10**9, channels), channels.shape[1])
    assert (number, first, read.tolist()) == (7, 3 * 10**9, channels.tolist())


def test_the_bytes_are_as_the_page_has_them():
    message = frames_message(1, 2, np.array([[-1, 100], [-1, 103], [-1, 104]]))
    assert struct.unpack_from("<BHIH", message) == (1, 1, 2, 3)
    assert list(zlib.decompress(message[9:], -15)) == [2, 0x91, 3, 6, 3]


def test_a_rotation_is_kept_to_half_a_degree_in_the_world_even_at_half_a_turn():
    random = np.random.default_rng(0)
    rotations = rot.normalise(random.normal(size=(200, len(BONES), 4)))
    rotations[:3, 0] = [0, 1, 0, 0], [0, -1, 0, 0], [0, 0, 0, -1]
    root, curves = random.normal(size=(200, 3)), random.uniform(size=(200, 2))
    hips, turns, face = split(quantised(root, rotations, curves), len(BONES))
    assert np.degrees(rot.angle_between(turns, rotations).max()) < 0.25
    ours, theirs = (Clip("", 1.0, each, root).world.rotations for each in (rotations, turns))
    assert np.degrees(rot.angle_between(ours, theirs).max()) < 0.5
    assert np.abs(hips - root).max() <= 0.0005
    assert np.abs(face - curves).max() <= 0.005
