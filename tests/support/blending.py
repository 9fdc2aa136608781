"""Clips to blend, and ways to judge the result."""

from dataclasses import replace
from functools import cache

import numpy as np

from kinesic.motion import Clip, score
from kinesic.motion.blending import hold
from kinesic.motion.library import Library


@cache
def gesture(name):
    if name == "still":
        return hold(gesture("nod"), 1.5)
    return Library([])[name].perform().clip()


def part(clip, start, stop):
    """Return some of a clip's frames, with no goals."""
    frames = slice(start, stop)
    return replace(
        clip,
        duration=(stop - start - 1) / clip.fps,
        rotations=clip.rotations[frames],
        root=clip.root[frames],
        contacts=clip.contacts[frames],
        goals=(),
        loop=False,
    )


def spliced(before, frame, after):
    """Return what is seen when `after` takes over at a frame of `before`."""
    return Clip(
        "spliced",
        before.times[frame] + after.duration,
        np.concatenate([before.rotations[:frame], after.rotations]),
        np.concatenate([before.root[:frame], after.root]),
    )


def faults(clip):
    kinds = ("pop", "speed", "foot_slide", "joint_limit", "floor", "unreachable")
    return [finding.message for finding in score(clip).findings if finding.kind in kinds]
