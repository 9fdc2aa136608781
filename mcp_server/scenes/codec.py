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
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).transpose(2, 1, 0)
"""Times a vector, the matrix of the cross product with it."""


def quantised(root: Vectors, rotations: Quats, curves: Floats) -> Channels:
    """(frames, 3), (frames, bones, 4) and (frames, curves) -> their channels."""
    turns = _turns(rotations).reshape(len(root), -1)
    return np.rint(np.hstack([root * _IN_A_METRE, turns, curves * _IN_A_CURVE])).astype(np.int32)


def _turns(rotations: Quats) -> Floats:
    """Round each bone of the body so that it makes up for its parent's rounding.

    Errors would else add up to over half a degree at a fingertip. The fingers themselves do not
    make up, since they would then never be still, which costs bytes.
    """
    turns = rot.to_rotvec(rotations) * _IN_A_RADIAN
    body = np.ascontiguousarray(turns[:, :BODY_BONES].T)
    to_own, to_child = _jacobians(body / _IN_A_RADIAN)
    # From each bone's rounded rotation in the world to its true one. The last is the world's own.
    owed = np.zeros((3, BODY_BONES + 1, len(rotations)))
    for bones in _LEVELS:
        wanted = body[:, bones] + (to_own[:, :, bones] * owed[:, PARENTS[bones]]).sum(axis=1)
        body[:, bones] = sent = np.rint(wanted)
        owed[:, bones] = (to_child[:, :, bones] * (wanted - sent)).sum(axis=1)
    turns[:, :BODY_BONES] = body.T
    return turns


def _jacobians(vectors: Floats) -> tuple[Floats, Floats]:
    """Return rotation vectors' inverse left Jacobians, and their right: (3, ...) -> (3, 3, ...).

    The first gives a vector's change for a small turn of the parent, and the second the small turn
    of the child for a vector's change.
    """
    half = np.maximum(np.sqrt((vectors * vectors).sum(axis=0)), 1e-9) / 2
    axis, sine, cosine = vectors / (2 * half), np.sin(half), np.cos(half)
    along, across = axis[:, None] * axis, np.tensordot(_CROSS, axis, 1)
    beside = np.eye(3)[..., None, None] - along
    shared = cosine * beside - sine * across
    return along + half / sine * shared, along + sine / half * shared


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
    """Nearly all take one byte, so the others' further bytes are put in afterwards."""
    long = np.flatnonzero(numbers > 0x7F)
    left = numbers[long, None] >> np.arange(7, int(numbers.max()).bit_length(), 7)
    lowest = numbers.astype(np.uint8)
    lowest[long] |= 0x80
    further = ((left & 0x7F) | ((left > 0x7F) << 7))[left > 0]
    return np.insert(lowest, np.repeat(long + 1, (left > 0).sum(axis=1)), further).tobytes()
