"""The mixer: layers over a base, each with a weight on each part of the body at each frame.

A layer's pose counts as its joints' angles from the rest pose, so mixing is a weighted sum:

    (base + the layers that add) * (1 - all cover) + the layers that cover

When one gesture hands an arm to the next, the two weights cross, and the hand goes straight on
from one stroke to the other without dropping to the side.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion import Clip
from ..motion import rotations as rot
from ..motion.arrays import Floats, Quats
from ..motion.blending import PARTS
from ..motion.body.bones import BODY_BONES, BONES
from ..motion.body.joints import FROM_T_POSE
from ..motion.body.limits import clamp
from ..motion.clip import Poses
from ..motion.clip.goal import Goal
from . import offsets
from .base_pose import BasePose
from .strain import past_limits

COLUMN = {part: index for index, part in enumerate(PARTS)}
"""Each part's place in a layer's weights."""

_PART_OF_ROW = np.append(np.argmax(list(PARTS.values()), axis=0), COLUMN["legs"])
_SPREAD = np.eye(len(PARTS))[:, _PART_OF_ROW.repeat(3)]
"""Takes a weight for each part to one for each column of the offsets."""
_IN_THE_WORLD = np.s_[:, :: len(BONES)]
"""The rows of the offsets that are in the world's space: the hips' turn and their place."""


@dataclass(frozen=True, eq=False)
class Layer:
    """A clip that was made standing at the origin, to be played from frame `start` of a base."""

    clip: Clip
    start: int
    weight: Floats
    """(frames, parts): how much of it plays. A part that is masked out has 0."""
    cover: Floats
    """(frames, parts): how much it replaces of what is under it. Where this is 0, it adds, as it
    always does to the legs."""

    @property
    def timing(self) -> Clip:
        """A clip of the layer's length, with its goals and props at the times when they play."""
        return self.clip

    def as_solved(self, goal: Goal) -> Goal:
        """Return a goal of `timing` at its time in `clip`."""
        return goal

    def played(self, values: Floats, own: slice) -> Floats:
        """Return what has a row for each frame of `clip`, in some of the layer's `own` frames."""
        return values[own]

    def turned(self, rotations: Quats, own: slice) -> Quats:
        """As `played`, for rotations."""
        return rotations[own]

    def overlap(self, frames: int) -> tuple[slice, slice]:
        """Return the frames in which it meets a base of some length: the base's, and its own."""
        first = min(max(self.start, 0), frames)
        stop = max(min(self.start + len(self.weight), frames), first)
        return slice(first, stop), slice(first - self.start, stop - self.start)


@dataclass(frozen=True, eq=False)
class Underlay:
    """Motion that lasts as long as a base, and lies between it and the layers."""

    offsets: Floats
    """With its weight already in them."""
    cover: Floats


def mix(
    base: Clip,
    pose: BasePose,
    layers: Sequence[Layer],
    underlays: Sequence[Underlay] = (),
    *,
    detailed: bool = True,
) -> Clip:
    """Return a base with layers over it, within the joints' limits. Goals are not seen to.

    Unless it is `detailed`, it has the base's fingers, and no curves.
    """
    hidden = np.minimum(total_cover(layers, base.frames), 1.0)
    total, showing = np.zeros((base.frames, 3 * offsets.ROWS)), 1 - hidden
    for underlay in reversed(underlays):
        total += underlay.offsets if showing.min() == 1 else underlay.offsets * (showing @ _SPREAD)
        showing = showing * (1 - underlay.cover)
    if not pose.is_at_rest and showing.min() < 1:
        total -= pose.offsets * ((1 - showing) @ _SPREAD)
    for layer in layers:
        frames, own = layer.overlap(base.frames)
        weight = layer.weight[own] * (1 - hidden[frames] * ~layer.cover.any(axis=0))
        total[frames] += layer.played(offsets.of_clip(layer.clip), own) * (weight @ _SPREAD)

    total = total.reshape(base.frames, -1, 3)
    total[_IN_THE_WORLD] = total[_IN_THE_WORLD] @ pose.facing
    rotations, root = _displaced(base, pose, total, detailed), base.root + total[:, -1]
    curves = _curves(base, layers) if detailed else {}
    return base.with_poses(Poses(rotations, root, base.poses.contacts, curves))


def _displaced(base: Clip, pose: BasePose, total: Floats, detailed: bool) -> Quats:
    """As `blending.displaced`, within the limits, and with no work on fingers that do not move."""
    rotations, angles = base.rotations.copy(), pose.angles + np.degrees(total[:, :BODY_BONES])
    rotations[:, :BODY_BONES] = FROM_T_POSE.join(angles)
    if strained := past_limits(angles):
        rotations[:, strained] = clamp(rotations[:, strained], strained)
    moves = np.any(total, axis=0)[BODY_BONES:-1] if detailed else np.zeros((0, 3))
    bones = np.append(0, BODY_BONES + np.flatnonzero(moves.any(axis=1)))
    turns = rot.from_rotvec(total.take(bones, axis=1))
    rotations[:, bones] = rot.multiply(turns, pose.poses.rotations.take(bones, axis=1))
    return rotations


def _curves(base: Clip, layers: Sequence[Layer]) -> dict[str, Floats]:
    curves = {name: values.copy() for name, values in base.poses.curves.items()}
    for layer in (layer for layer in layers if layer.clip.poses.curves):
        frames, own = layer.overlap(base.frames)
        weight = layer.weight[own].max(axis=1)
        for name, values in layer.clip.poses.curves.items():
            under = curves.setdefault(name, np.zeros(base.frames))[frames]
            under += (layer.played(values, own) - under) * weight
    return curves


def looped(loop: Clip, frames: Floats, weights: Floats) -> Underlay:
    """Return a loop that replaces each part by `weights` (frames, parts), but adds to the legs."""
    played = offsets.of_clip(loop)[frames.astype(int) % (loop.frames - 1)]
    cover = weights * (np.arange(len(PARTS)) != COLUMN["legs"])
    return Underlay(played * (weights @ _SPREAD), cover)


def total_cover(layers: Sequence[Layer], frames: int) -> Floats:
    """Return how much of a base the layers replace: (frames, parts)."""
    cover = np.zeros((frames, len(PARTS)))
    for layer in layers:
        met, own = layer.overlap(frames)
        cover[met] += layer.cover[own]
    return cover
