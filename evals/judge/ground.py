"""Does the floor, or something on it, bear the body?"""

import numpy as np

from ...motion.arrays import Floats, Mask, runs
from ...motion.clip import Clip
from ...motion.clip.resting import clearance, rests
from ...motion.intent import Verdict
from ...motion.intent.measures import Measures
from ..suites import Task
from .wording import CLIMBING, FLYING, calls_for

ALOFT, SUNK = 0.08, 0.12
"""The metres above the floor at which a body has left it, and below it at which it is in it."""
LONGEST_FLIGHT, HIGHEST_FLIGHT = 1.2, 1.1
"""Seconds, and metres."""
_DIP, CHANGING_OVER = 0.3, 0.4
"""The seconds for which a part may dip into the floor, and take to get to a support or off it."""
_FURNITURE = 0.5
"""The metres up to which a seat or a step needs no asking for."""
_REQUIREMENT = "stays on the ground, or on what bears it, but for jumps"


def ground(body: Measures, task: Task) -> Verdict:
    clip = body.clip
    lowest = clip.underside.bearing.min(axis=1) / clip.rig.scale
    for start, stop in runs(lowest < -SUNK):
        if stop - start > min(_DIP * clip.fps, clip.frames / 2):
            return _miss(clip, start, stop, f"{-100 * lowest[start:stop].min():.0f} cm under")
    if may_fly(task):
        return Verdict(_REQUIREMENT, True, "the task lets it leave the ground")

    heights = clearance(clip)
    flights = [] if _climbs(body, heights, task) else runs((heights > ALOFT) & ~_borne(clip, task))
    hips = (clip.root[:, 1] - clip.rig.positions[0, 1]) / clip.rig.scale
    for start, stop in flights:
        height = heights[start:stop].max()
        around = heights[[max(start - 1, 0), min(stop, clip.frames - 1)]]
        # Legs that are drawn up clear more of the floor than the body has risen.
        risen = min(height, hips[start:stop].max()) - around.min()
        if stop - start > min(LONGEST_FLIGHT * clip.fps, clip.frames - 1) or risen > HIGHEST_FLIGHT:
            return _miss(clip, start, stop, f"up to {100 * height:.0f} cm above")
    longest = max((stop - start for start, stop in flights), default=0) / clip.fps
    detail = f"it is in the air for {longest:.1f} s at a time" if flights else "it is always borne"
    return Verdict(_REQUIREMENT, True, detail)


def may_fly(task: Task) -> bool:
    # A fly is swatted, and a feather floats: only the body's own flying counts.
    return task.airborne or calls_for(task, FLYING, as_order=True)


def _climbs(body: Measures, heights: Floats, task: Task) -> bool:
    """Say whether a clip could be the climb that is asked for. Most formats cannot say up what."""
    if body.clip.supports or not calls_for(task, CLIMBING):
        return False
    highest = _FURNITURE * max(len(body.steps()), 1)
    return bool(heights[[0, -1]].min() < ALOFT and heights.max() < highest)


def _borne(clip: Clip, task: Task) -> Mask:
    """Return the frames in which something above the floor does bear the body, or is about to."""
    asked = calls_for(task, f"{CLIMBING} sit hang bar box table stool") or any(
        " rest" in line.lower() for line in (*task.expect, *task.may)
    )
    found, margin = np.zeros(clip.frames, dtype=bool), round(CHANGING_OVER * clip.fps)
    for rest in rests(clip):
        level = rest.support.level(clip.rig) / clip.rig.scale
        there = np.median(np.abs(rest.gaps(clip)[..., 1]).min(axis=1)) < ALOFT * clip.rig.scale
        if rest.support.on not in ("floor", "wall") and there and (asked or level <= _FURNITURE):
            found[max(rest.frames.start - margin, 0) : rest.frames.stop + margin] = True
    return found


def _miss(clip: Clip, start: int, stop: int, where: str) -> Verdict:
    when = f"from {clip.times[start]:.1f} to {clip.times[stop - 1]:.1f} s"
    return Verdict(_REQUIREMENT, False, f"the body is {where} the floor {when}")
