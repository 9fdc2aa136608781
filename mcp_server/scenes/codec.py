"""The binary messages: frames and sound."""

import struct
import zlib
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...agents.npc import Sound
from ...motion.arrays import Floats, Indices, Quats, Vectors
from ...motion.body.bones import BODY_BONES, PARENTS

Channels: TypeAlias = NDArray[np.int32]
"""(frames, channels), each in whole numbers of its unit."""

_FRAMES, _SOUND = 1, 2
_IN_A_METRE, _IN_A_RADIAN, _IN_A_CURVE = 1000, 400, 100
_NEXT = np.array([1, 2, 0])
_EFFORT = 4
"""zlib's best saves another 5% of the bytes, in eight times as long."""


def _levels() -> Iterator[Indices]:
    bones = np.array([-1])
    while len(bones := np.flatnonzero(np.isin(PARENTS[:BODY_BONES], bones))):
        yield bones


_LEVELS = [(bones, PARENTS[bones]) for bones in _levels()]


def quantised(root: Vectors, rotations: Quats, curves: Floats) -> Channels:
    """(frames, 3), (frames, bones, 4) and (frames, curves) -> their channels."""
    turns = _turns(rotations).reshape(-1, len(root))
    rows = np.rint(root.T * _IN_A_METRE), np.rint(turns), np.rint(curves.T * _IN_A_CURVE)
    return np.concatenate(rows, dtype=np.int32, casting="unsafe").T


def _turns(rotations: Quats) -> Floats:
    """Return rotation vectors in their unit: (frames, bones, 4) -> (bones, 3, frames).

    Each bone of the body is rounded so that it makes up for its parent's rounding. Errors would
    else add up to over half a degree at a fingertip. The fingers themselves do not make up, since
    they would then never be still, which costs bytes.
    """
    # Single precision is ample for what is rounded, and rows of frames are what NumPy is quick on.
    rows = rotations.transpose(1, 2, 0).astype(np.float32, order="C")
    rows *= np.copysign(np.float32(1), rows[:, 3:])
    sine, cosine = np.maximum(np.sqrt(_dot(rows[:, :3], rows[:, :3])), 1e-9), rows[:, 3:]
    axis, half = rows[:, :3] / sine, np.arctan2(sine, cosine)
    turns, stretch = axis * (half * (2 * _IN_A_RADIAN)), half / sine
    # From each bone's rounded rotation in the world to its true one. The last is the world's own.
    owed = np.zeros((BODY_BONES + 1, 3, len(rotations)), np.float32)
    for bones, parents in _LEVELS:
        about, widened = axis[bones], stretch[bones]
        turn = about, cosine[bones], sine[bones]
        wanted = turns[bones] + _half_undone(owed[parents], *turn, widened)
        turns[bones] = sent = np.rint(wanted)
        owed[bones] = _half_undone(wanted - sent, *turn, 1 / widened)
    return turns


def _half_undone(small: Floats, axis: Floats, cosine: Floats, sine: Floats, gain: Floats) -> Floats:
    """Turn vectors back by half of a rotation, and scale their part that is across its axis.

    With the `gain` of angle over sine, that takes a parent's small turn to the change in a rotation
    vector. With its inverse, it takes such a change to the child's small turn.
    """
    along = axis * _dot(axis, small)
    crossed = (axis * small[:, _NEXT] - axis[:, _NEXT] * small)[:, _NEXT]
    return along + gain * (cosine * (small - along) - sine * crossed)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("bif,bif->bf", a, b)[:, None]


def frames_header(number: int, first: int, count: int) -> bytes:
    return struct.pack("<BHIH", _FRAMES, number, first, count)


def packed(channels: Channels) -> bytes:
    """Return what follows the header in a message of frames."""
    first, moves = channels[0].astype(np.int64), (channels != channels[0]).any(axis=0)
    steps = np.diff(channels.T[moves].astype(np.int64))
    steps[:, 1:] -= steps[:, :-1].copy()
    # Each channel has its first value and, if it moves, the changes in its steps.
    places = (moves.cumsum() - moves) * steps.shape[1]
    numbers = np.insert(_zigzag(steps).ravel(), places, 2 * _zigzag(first) + moves)
    return zlib.compress(_leb128(numbers), _EFFORT, wbits=-zlib.MAX_WBITS)


def sound_message(number: int, sound: Sound) -> bytes:
    return struct.pack("<BHd", _SOUND, number, sound.start) + sound.audio.wav()


def _zigzag(values: NDArray[np.int64]) -> NDArray[np.int64]:
    return (values << 1) ^ (values >> 63)


def _leb128(numbers: NDArray[np.int64]) -> bytes:
    """Nearly all take one byte, so the others' further bytes are put in afterwards."""
    long = np.flatnonzero(numbers > 0x7F)
    left = numbers[long, None] >> np.arange(7, int(numbers.max()).bit_length(), 7)
    lowest = numbers.astype(np.uint8)
    lowest[long] |= 0x80
    further = ((left & 0x7F) | ((left > 0x7F) << 7))[left > 0]
    return np.insert(lowest, np.repeat(long + 1, (left > 0).sum(axis=1)), further).tobytes()
