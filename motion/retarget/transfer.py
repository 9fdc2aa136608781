"""Moving a clip to a body of other proportions: feet planted, goals met, arms kept clear."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from .. import rotations as rot
from ..arrays import UP, Mask
from ..body.collision import depths
from ..body.skeleton import SIDES, Rig, arm_bones
from ..clip import FPS, Clip
from ..curves import smooth, smoothstep
from ..document import Document
from ..solver import feet
from ..solver.clearance import TOUCHING, arm_line, clear_arm
from ..solver.goals import meet_goals
from ..solver.polish import polish as add_polish
from ..solver.support import Underside
from ..solver.targets import holds

_SURE_SLIP = 0.03
"""In motion that has its own path, a foot that slips farther than these metres was meant to."""
_NEAR_FLOOR = 0.08


def on_rig(source: Document | Clip, rig: Rig, *, polish: bool = False) -> Clip:
    """Return the motion as it plays on a rig."""
    if isinstance(source, Clip):
        source = add_polish(source) if polish else source
        return source if source.rig is rig else _moved(source, rig)
    draft, original = source.draft, source.clip(polish=polish)
    if original.rig is rig:
        return original
    # A path that is written out suits only the legs for which it was written.
    if draft.height is None and draft.left is None and draft.forward is None:
        clip = source.clip(rig, polish=polish)
        if not _hovers(clip, original):
            return _clear_arms(clip, original)
    return on_rig(original, rig)


@lru_cache(maxsize=1)  # A clip that is written for a character is usually scored on it next.
def _moved(source: Clip, rig: Rig) -> Clip:
    clip = _transfer(source, rig)
    if clip.fps < 1.5 * FPS:
        return _clear_arms(clip, source)
    # An arm's way round the body is smooth, so it need not be sought in every frame of a capture.
    before = clip.resample(FPS)
    after = _clear_arms(before, source.resample(FPS))
    if after is before:
        return clip
    turns = rot.multiply(after.rotations, rot.inverse(before.rotations))
    turns, _ = replace(before, rotations=turns).sample(clip.times)
    return replace(clip, rotations=rot.multiply(turns, clip.rotations))


def _hovers(clip: Clip, original: Clip) -> bool:
    """Say whether the same angles lift a planted foot, as when a big shoe props up a kneel."""
    heights = Underside.of(clip.rig, feet.body_posture(clip)).foot_heights
    lifted = heights > 2 * feet.ON_FLOOR * clip.rig.scale
    return original.contacts is not None and bool((lifted & original.contacts).any())


def _transfer(source: Clip, rig: Rig) -> Clip:
    """Scale the hips' path by the legs' length, and put the feet where the source has them."""
    ratio = rig.stride / source.rig.stride
    before = Underside.of(source.rig, feet.body_posture(source))
    contacts = source.contacts
    if contacts is None:
        contacts = feet.find_contacts(source, before, longest_slip=_SURE_SLIP)

    clip = replace(source, rig=rig, root=source.root * ratio, contacts=contacts)
    after = Underside.of(rig, feet.body_posture(clip))
    rise = ratio * before.bearing.min(axis=1) - after.bearing.min(axis=1)
    clip = replace(clip, root=clip.root + smooth(rise, 0.03 * clip.fps)[:, None] * UP)

    posture = feet.body_posture(clip)
    wanted = ratio * before.foot_heights
    low = 1 - smoothstep(before.foot_heights / source.rig.scale / _NEAR_FLOOR)
    settle = (Underside.of(rig, posture).foot_heights - wanted) * low
    return meet_goals(feet.plant_feet(clip, posture, contacts, settle))


def _clear_arms(clip: Clip, original: Clip) -> Clip:
    """Take the arms out of a thicker trunk or a bigger head. The original's own faults stay."""
    for side in SIDES:
        holding = np.zeros(clip.frames, dtype=bool)
        for hold in holds(clip, f"{side}_arm"):
            holding[hold.first : hold.last + 1] = True
        clip = clear_arm(clip, side, _is_clear(original, side) & ~holding, holding)
    return clip


def _is_clear(clip: Clip, side: str) -> Mask:
    points = arm_line(clip.rig, clip.posture, side, clip.rotations[:, arm_bones(side)])[0]
    return depths(clip.rig, clip.posture, points).max(axis=(1, 2)) < 3 * TOUCHING * clip.rig.scale
