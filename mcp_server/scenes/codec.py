"""The binary messages: frames and sound."""

import struct
import zlib
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...agents.npc import Sound
from ...motion import rotations as rot
from ...motion.arrays import Floats, Indices, Quats, Vectors
from ...motion.body.bones import BODY_BONES, PARENTS

Channels: TypeAlias = NDArray[np.int32]
"""(frames, channels), each in whole numbers of its unit."""

_FRAMES, _SOUND = 1, 2
_IN_A_METRE, _IN_A_RADIAN, _IN_A_CURVE = 1000, 400, 100
_EFFORT = 4
"""zlib's best saves another 5% of the bytes, in eight times as long."""


def _levels() -> Iterator[Indices]:
    bones = np.array([-1])
    while len(bones := np.flatnonzero(np.isin(PARENTS[:BODY_BONES], bones))):
        yield bones


_LEVELS = list(_levels())


def quantised(root: Vectors, rotations: Quats, curves: Floats) -> Channels:
    """(frames, 3), (frames, bones, 4) and (frames, curves) -> their channels."""
    turns = _turns(rotations).reshape(len(root), -1)
    return np.rint(np.hstack([root * _IN_A_METRE, turns, curves * _IN_A_CURVE])).astype(np.int32)


def _turns(rotations: Quats) -> Floats:
    """Round each bone of the body so that it makes up for its parent's rounding.

    Errors would else add up to over half a degree at a fingertip. The fingers themselves do not
    make up, since they would then never be still, which costs bytes.
    """
    turns = np.rint(rot.to_rotvec(rotations) * _IN_A_RADIAN)
    # From each bone's rounded rotation in the world to its true one. The last is the world's own.
    owed = rot.identity(len(rotations), BODY_BONES + 1)
    for bones in _LEVELS:
        wanted = rot.multiply(owed[:, PARENTS[bones]], rotations[:, bones])
        turns[:, bones] = np.rint(rot.to_rotvec(wanted) * _IN_A_RADIAN)
        sent = rot.from_rotvec(turns[:, bones] / _IN_A_RADIAN)
        owed[:, bones] = rot.multiply(rot.inverse(sent), wanted)
    return turns


def frames_header(number: int, first: int, count: int) -> bytes:
    return struct.pack("<BHIH", _FRAMES, number, first, count)


def packed(channels: Channels) -> bytes:
    """Return what follows the header in a message of frames."""
    values = channels.T.astype(np.int64)
    steps = np.diff(values, prepend=values[:, :1])
    moves = np.count_nonzero(steps, axis=1) > 0
    numbers = np.column_stack([2 * _zigzag(values[:, 0]) + moves, _zigzag(np.diff(steps))])
    kept = moves[:, None] | (np.arange(len(channels)) == 0)
    return zlib.compress(_leb128(numbers[kept]), _EFFORT, wbits=-zlib.MAX_WBITS)


def sound_message(number: int, sound: Sound) -> bytes:
    return struct.pack("<BHd", _SOUND, number, sound.start) + sound.audio.wav()


def _zigzag(values: NDArray[np.int64]) -> NDArray[np.int64]:
    return (values << 1) ^ (values >> 63)


def _leb128(numbers: NDArray[np.int64]) -> bytes:
    shifts = np.arange(0, max(int(numbers.max()).bit_length(), 1), 7)
    left = numbers[:, None] >> shifts
    groups = (left & 0x7F) | ((left > 0x7F) << 7)
    return groups[(left > 0) | (shifts == 0)].astype(np.uint8).tobytes()
