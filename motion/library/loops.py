"""Making any motion into a loop that has no seam, stays in place and faces forward."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, LEFT, UP, Floats, Vectors, length
from ..blending import PARTS
from ..blending.coordinates import difference, displaced
from ..blending.placing import moved_onto
from ..body.bones import BODY_BONES, BONE, FEET
from ..clip import FPS, Clip, Poses
from ..curves import smoothstep

_FACING = np.array([0, BONE["upperChest"], BONE["head"]])
_CLOSED = np.radians(5.0)
"""A clip whose joints end this near to where they began was made as a loop."""
_MOST_TRIMMED, _LONGEST_TRIM = 0.25, 8.0
"""The share of a capture, and the seconds, that each end may lose for a better seam."""
_AHEAD_SECONDS, _FEET_WEIGHT = 0.2, 4.0
_MENDING_SECONDS, _TURNING_SECONDS = 1.2, 0.3


def as_loop(clip: Clip) -> Clip:
    """Return a clip at `FPS` whose last frame is its first, with its feet round the origin."""
    clip = clip.resample(FPS)
    clip = closed(clip if is_loop(clip) else _best_stretch(clip))
    clip = replace(clip, root=clip.root - np.outer(clip.times / clip.duration, gain(clip)))
    clip = placed(clip, slice(None))
    return replace(clip, duration=(clip.frames - 1) / FPS, loop=True)


def is_loop(clip: Clip) -> bool:
    """Say whether the last frame is the first, or the one that would come before it."""
    gap, step = _gap_and_step(clip)
    return bool(gap < max(_CLOSED, 1.5 * step))


def gain(clip: Clip) -> Vectors:
    """Return how far a clip takes the hips over the floor."""
    return (clip.root[-1] - clip.root[0]) * FLAT


def heading(clip: Clip, frames: slice) -> float:
    """Return the radians by which hips, chest and head together are turned left in some frames.

    The hips alone would mislead: a soldier at ease has them at 45° to whoever he faces.
    """
    sideways = clip.body.direct(_FACING, LEFT)[frames].sum(axis=(0, 1))
    return float(np.arctan2(-sideways[2], sideways[0]))


def placed(clip: Clip, frames: slice, turn: float | None = None) -> Clip:
    """Put a clip where a standing body is, and turn it to face forward, going by some frames."""
    turned = rot.about(UP, np.array(-heading(clip, frames) if turn is None else turn))
    feet = clip.body.positions[frames][:, FEET].mean(axis=(0, 1))
    return moved_onto(clip, turned, feet, clip.rig.positions[FEET].mean(axis=0))


def closed(clip: Clip) -> Clip:
    """Return a clip that ends in its first pose, and moving as it does there. Its travel stays."""
    gap, step = _gap_and_step(clip)
    if 0.5 * step < gap < 1.5 * step:
        # Many tools leave out the frame that would repeat the first.
        first = clip.poses[:1]
        again = replace(first, root=first.root + gain(clip) * clip.frames / (clip.frames - 1))
        clip = clip.with_poses(Poses.join([clip.poses, again]), clip.frames / clip.fps)
    poses, left = clip.poses, clip.duration - clip.times
    apart = difference(poses[:1], poses[-1:])[0]
    apart[-1] *= UP
    faster = (difference(poses[1:2], poses[:1]) - difference(poses[-1:], poses[-2:-1]))[0]
    # A step's change at the seam that is no more than those beside it is the motion's own.
    faster *= clip.fps * (gap > 0.5 * _CLOSED)

    late = 1 - smoothstep(left / min(_MENDING_SECONDS, clip.duration))
    # Legs that were mended as quickly as the arms would be seen to slide.
    slowly = np.append(PARTS["legs"], True)
    shares = np.where(slowly, (clip.times / clip.duration)[:, None], late[:, None])
    turning = -left * np.maximum(1 - left / min(_TURNING_SECONDS, clip.duration / 2), 0.0) ** 2
    offsets = apart * shares[..., None] + faster * turning[:, None, None]
    curves = {name: v + (v[0] - v[-1]) * late for name, v in poses.curves.items()}
    # The mending takes no curve beyond where it has been, which for a face is within 0..1.
    curves = {n: curves[n].clip(v.min(), v.max()) for n, v in poses.curves.items()}
    return clip.with_poses(replace(poses.with_body(displaced(poses, offsets)), curves=curves))


def tiled(clip: Clip, count: int) -> Clip:
    """Play a closed clip `count` times, each from where the last one got to."""
    laps = [replace(clip.poses, root=clip.root + lap * gain(clip)) for lap in range(count)]
    poses = Poses.join([*(lap[:-1] for lap in laps), laps[-1][-1:]])
    spans = [span.delayed(lap * clip.duration) for lap in range(count) for span in clip.spans]
    return clip.with_poses(poses, count * clip.duration).with_spans(spans)


def _gap_and_step(clip: Clip) -> tuple[float, float]:
    """Return the most that a joint turns from the last frame to the first, and in those beside."""
    body = clip.rotations[:, :BODY_BONES]
    turns = rot.angle_between(body[[-1, 0, -2]], body[[0, 1, -1]]).max(axis=1)
    return float(turns[0]), float(turns[1:].mean())


def _best_stretch(clip: Clip) -> Clip:
    """Return most of a clip: the part whose ends are most alike, and go on most alike."""
    trim = int(min(_MOST_TRIMMED * clip.duration, _LONGEST_TRIM) * clip.fps) + 1
    starts, ends = np.arange(trim), np.arange(clip.frames - trim, clip.frames)
    unlike = length(_likeness(clip, starts)[:, None] - _likeness(clip, ends))
    start, end = np.unravel_index(unlike.argmin(), unlike.shape)
    return clip.cut(float(clip.times[starts[start]]), float(clip.times[ends[end]]))


def _likeness(clip: Clip, frames: np.ndarray) -> Floats:
    """Return, for each of some frames, numbers that are near for frames that can be joined."""
    positions = clip.body.positions
    joints = positions - positions[:, FEET].mean(axis=1, keepdims=True) * FLAT
    joints[:, FEET] = _FEET_WEIGHT * positions[:, FEET]
    moving = np.gradient(joints, axis=0) * clip.fps * _AHEAD_SECONDS
    return np.concatenate([joints[frames], moving[frames]], axis=1).reshape(len(frames), -1)
