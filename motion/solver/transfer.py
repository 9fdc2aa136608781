"""Moving a clip to a body of other proportions: feet planted, goals met, arms kept clear."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from .. import rotations as rot
from ..arrays import UP, Mask
from ..body.bones import SIDES, arm_bones
from ..body.collision import depths
from ..body.rig import Rig
from ..body.support import Underside
from ..clip import FPS, Clip
from ..clip.contacts import find_contacts
from ..clip.targets import timed_goals
from ..curves import smooth, smoothstep
from . import feet
from .clearance import TOUCHING, arm_line, clear_arm
from .goals import meet_goals

_SURE_SLIP = 0.03
"""In motion that has its own path, a foot that slips farther than these metres was meant to."""
_NEAR_FLOOR = 0.08


@lru_cache(maxsize=1)  # A clip that is written for a character is usually scored on it next.
def transfer(source: Clip, rig: Rig) -> Clip:
    """Return a solved clip on a rig of other proportions."""
    clip = _on_other_legs(source, rig)
    if clip.fps < 1.5 * FPS:
        return clear_arms(clip, source)
    # An arm's way round the body is smooth, so it need not be sought in every frame of a capture.
    before = clip.resample(FPS)
    after = clear_arms(before, source.resample(FPS))
    if after is before:
        return clip
    turns = rot.multiply(after.rotations, rot.inverse(before.rotations))
    turns, _ = replace(before, rotations=turns).sample(clip.times)
    return replace(clip, rotations=rot.multiply(turns, clip.rotations))


def _on_other_legs(source: Clip, rig: Rig) -> Clip:
    """Scale the hips' path by the legs' length, and put the feet where the source has them."""
    ratio = rig.stride / source.rig.stride
    before = Underside.of(source.rig, source.body)
    contacts = source.contacts
    if contacts is None:
        contacts = find_contacts(source, before, longest_slip=_SURE_SLIP)

    clip = replace(source, rig=rig, root=source.root * ratio, contacts=contacts)
    after = Underside.of(rig, clip.body)
    rise = ratio * before.bearing.min(axis=1) - after.bearing.min(axis=1)
    clip = replace(clip, root=clip.root + smooth(rise, 0.03 * clip.fps)[:, None] * UP)

    world = clip.body
    wanted = ratio * before.foot_heights
    low = 1 - smoothstep(before.foot_heights / source.rig.scale / _NEAR_FLOOR)
    settle = (Underside.of(rig, world).foot_heights - wanted) * low
    return meet_goals(feet.plant_feet(clip, world, contacts, settle))


def clear_arms(clip: Clip, original: Clip) -> Clip:
    """Take the arms out of a thicker trunk or a bigger head. The original's own faults stay."""
    for side in SIDES:
        holding = np.zeros(clip.frames, dtype=bool)
        for hold in timed_goals(clip, f"{side}_arm"):
            holding[hold.first : hold.last + 1] = True
        clip = clear_arm(clip, side, _is_clear(original, side) & ~holding, holding)
    return clip


def _is_clear(clip: Clip, side: str) -> Mask:
    points = arm_line(clip.rig, clip.world, side, clip.rotations[:, arm_bones(side)])[0]
    return depths(clip.rig, clip.world, points).max(axis=(1, 2)) < 3 * TOUCHING * clip.rig.scale
