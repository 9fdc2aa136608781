"""The mixer: layers over a base, each with a weight on each part of the body at each frame.

A layer's pose counts as its joints' angles from the rest pose, so mixing is a weighted sum:

    (base + the layers that add) * (1 - all cover) + the layers that cover

When one gesture hands an arm to the next, the two weights cross, and the hand goes straight on
from one stroke to the other without dropping to the side.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import UP, Floats
from ..motion.blending import PARTS
from ..motion.blending.coordinates import difference, displaced
from ..motion.body.bones import BODY_BONES, BONES
from ..motion.body.limits import clamp
from ..motion.clip import Poses
from .base import standing

COLUMN = {part: index for index, part in enumerate(PARTS)}
"""Each part's place in a layer's weights."""

_PART_OF_ROW = np.append(np.argmax(list(PARTS.values()), axis=0), COLUMN["legs"])
_IN_THE_WORLD = [0, len(BONES)]
"""The rows of a `difference` that are in the world's space: the hips' turn and their place."""
_UPPER_BODY = [bone for bone in range(BODY_BONES) if not PARTS["legs"][bone]]
_OFFSETS = WeakKeyDictionary[Clip, Floats]()
_NO_BONES = np.zeros(len(BONES), dtype=bool)


@dataclass(frozen=True, eq=False)
class Layer:
    """A clip that was made standing at the origin, to be played from frame `start` of a base."""

    clip: Clip
    start: int
    weight: Floats
    """(frames, parts): how much of it plays. A part that is masked out has 0."""
    cover: Floats
    """(frames, parts): how much it replaces of what is under it. Where this is 0, it adds."""

    def overlap(self, frames: int) -> tuple[slice, slice]:
        """Return the frames in which it meets a base of some length: the base's, and its own."""
        first = min(max(self.start, 0), frames)
        stop = max(min(self.start + self.clip.frames, frames), first)
        return slice(first, stop), slice(first - self.start, stop - self.start)


@dataclass(frozen=True, eq=False)
class Underlay:
    """Motion that lasts as long as a base, and lies between it and the layers."""

    offsets: Floats
    """(frames, bones + 1, 3): a `difference` from standing, with its weight already in it."""
    cover: Floats


def mix(base: Clip, layers: Sequence[Layer], underlays: Sequence[Underlay] = ()) -> Clip:
    """Return a base with layers over it, within the joints' limits. Goals are not seen to."""
    if not layers and not underlays:
        return base
    poses = base.poses
    adding, covering = np.zeros((2, base.frames, len(_PART_OF_ROW), 3))
    beneath = difference(poses, standing(base.rig).poses[:1])
    for underlay in underlays:
        adding += underlay.offsets - (beneath + adding) * underlay.cover[:, _PART_OF_ROW, None]
    for layer in layers:
        frames, own = layer.overlap(base.frames)
        offsets = _offsets(layer.clip)[own] * layer.weight[own, _PART_OF_ROW, None]
        covers = layer.cover.max(axis=0)[_PART_OF_ROW, None] > 0
        covering[frames] += offsets * covers
        adding[frames] += offsets * ~covers
        if layer.clip.poses.curves:
            over = poses[frames].blend(layer.clip.poses[own], layer.weight[own].max(1), _NO_BONES)
            poses = Poses.join([poses[: frames.start], over, poses[frames.stop :]])

    facing = rot.about(UP, rot.twist_angle(base.rotations[:, :1], UP))
    adding[:, _IN_THE_WORLD] = rot.rotate(facing, adding[:, _IN_THE_WORLD])
    hidden = np.minimum(total_cover(layers, base.frames), 1.0)[:, _PART_OF_ROW, None]
    body = displaced(poses, adding - (beneath + adding) * hidden + covering)
    body.rotations[:, _UPPER_BODY] = clamp(body.rotations[:, _UPPER_BODY], _UPPER_BODY)
    return base.with_poses(poses.with_body(body))


def looped(loop: Clip, frames: Floats, weights: Floats) -> Underlay:
    """Return a loop that replaces each part by `weights` (frames, parts), but adds to the legs."""
    offsets = _offsets(loop)[frames.astype(int) % (loop.frames - 1)]
    cover = weights * (np.arange(len(PARTS)) != COLUMN["legs"])
    return Underlay(offsets * weights[:, _PART_OF_ROW, None], cover)


def total_cover(layers: Sequence[Layer], frames: int) -> Floats:
    """Return how much of a base the layers replace: (frames, parts)."""
    cover = np.zeros((frames, len(PARTS)))
    for layer in layers:
        met, own = layer.overlap(frames)
        cover[met] += layer.cover[own]
    return cover


def _offsets(clip: Clip) -> Floats:
    if clip not in _OFFSETS:
        _OFFSETS[clip] = difference(clip.poses, standing(clip.rig).poses[:1])
    return _OFFSETS[clip]
