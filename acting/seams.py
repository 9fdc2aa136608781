"""Seams: how new frames leave what was playing, and how they give way to a loop."""

import numpy as np

from ..motion.arrays import Floats, length
from ..motion.blending.coordinates import difference, displaced
from ..motion.body.bones import BODY_BONES
from ..motion.clip import Poses, frame_at
from ..motion.clip.curve_table import aligned
from .pulses import ease

_SHORTEST, _LONGEST, _A_RADIAN = 0.45, 1.0, 0.45
"""The seconds that a seam takes, and how many more for each radian by which a joint is out."""
_UNSEEN = 1e-7
_FACE_SEAM, _FACE_SWAP = 3, 8
"""Frames."""


def leaving(playing: Poses, new: Poses) -> tuple[Poses, int]:
    """Return new poses, bent at first to carry on from two that are playing, and for how long.

    Both start at the same frame. Place and speed are kept, and the gap dies away.
    """
    new, face = _face_leaving(playing, new)
    moved = playing.rotations - new.rotations[:2], playing.root - new.root[:2]
    if max(np.abs(each).max() for each in moved) < _UNSEEN:
        return new, face
    gaps = difference(playing, new[:2])
    widest = length(gaps[1, :BODY_BONES]).max()
    count = min(frame_at(min(_SHORTEST + _A_RADIAN * widest, _LONGEST)), len(new) - 2)
    steps = np.arange(-1.0, count)
    left = 1 - ease(steps / count)
    carried = steps * np.clip(1 - steps / count, 0, 1) ** 4
    offsets = left[:, None, None] * gaps[1] + carried[:, None, None] * (gaps[1] - gaps[0])
    return Poses.join([_moved(new[: count + 1], offsets), new[count + 1 :]]), count


def arriving(poses: Poses, before_loop: Poses) -> Poses:
    """Return poses whose end turns into `before_loop`, the frames that lead up to a loop."""
    count = len(before_loop)
    share = ease(np.arange(1, count + 1) / count)
    end = poses[len(poses) - count :]
    end = _moved(end, difference(before_loop, end) * share[:, None, None])
    # Half of one blink and half of another would be no blink, so the faces swap where most alike.
    apart = np.convolve(_apart(end, before_loop), np.ones(_FACE_SWAP), "valid")
    swapped = ease((np.arange(1, count + 1) - apart.argmin()) / _FACE_SWAP)
    return Poses.join([poses[:-count], end.blend(before_loop, swapped).with_body(end)])


def _face_leaving(playing: Poses, new: Poses) -> tuple[Poses, int]:
    """A mouth cannot lag its sound, so a face changes over far sooner than a body."""
    if _apart(playing[1:], new[1:2])[0] < _UNSEEN:
        return new, 0
    first = new[: _FACE_SEAM + 1]
    held = playing[np.ones(len(first), int)]
    first = first.blend(held, 1 - ease(np.arange(len(first)) / _FACE_SEAM)).with_body(first)
    return Poses.join([first, new[_FACE_SEAM + 1 :]]), _FACE_SEAM


def _apart(one: Poses, other: Poses) -> Floats:
    """Return how much two runs of poses differ in their curves: (frames,)."""
    ours, theirs = aligned([one.table, other.table])[1]
    return np.abs(ours - theirs).sum(axis=0)


def _moved(poses: Poses, offsets: Floats) -> Poses:
    return poses.with_body(displaced(poses, offsets))
