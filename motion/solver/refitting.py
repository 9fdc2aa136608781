"""Moving a clip to a body of other proportions: feet planted, goals met, arms kept clear."""

from dataclasses import replace
from functools import lru_cache

from .. import rotations as rot
from ..arrays import UP, Mask
from ..body.bones import SIDES
from ..body.rig import Rig
from ..clip import FPS, Clip
from ..clip.contacts import SURE_SLIP, find_contacts
from ..clip.easing import holding
from ..curves import smooth, smoothstep
from . import feet
from .clearance import TOUCHING, clear_arm
from .furniture import clear_of_furniture
from .goals import meet_goals
from .supports import rest_on_supports

_NEAR_FLOOR = 0.08
"""Below these metres a foot is held to its height in the source."""
_HEIGHT_SECONDS = 0.03
_CAPTURE_FPS = 1.5 * FPS
_ALREADY_INSIDE = 3 * TOUCHING
"""An arm that is these metres inside the source's own body is the source's fault, and stays."""


@lru_cache(maxsize=1)  # A clip that is written for a character is usually scored on it next.
def transfer(source: Clip, rig: Rig) -> Clip:
    """Return a solved clip on a rig of other proportions."""
    clip = _on_other_legs(source, rig)
    if clip.fps < _CAPTURE_FPS:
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
    before = source.underside
    contacts = source.contacts
    if contacts is None:
        contacts = find_contacts(source, SURE_SLIP)

    clip = replace(source, rig=rig, root=source.root * ratio)
    rise = ratio * before.bearing.min(axis=1) - clip.underside.bearing.min(axis=1)
    clip = clip.shifted(smooth(rise, _HEIGHT_SECONDS * clip.fps)[:, None] * UP)

    wanted = ratio * before.foot_heights
    low = 1 - smoothstep(before.foot_heights / source.rig.scale / _NEAR_FLOOR)
    settle = (clip.underside.foot_heights - wanted) * low
    return clear_of_furniture(meet_goals(rest_on_supports(feet.hold_still(clip, contacts, settle))))


def clear_arms(clip: Clip, original: Clip) -> Clip:
    """Take the arms out of a thicker trunk or a bigger head. The original's own faults stay."""
    for side in SIDES:
        held = holding(clip, f"{side}_arm")
        clip = clear_arm(clip, side, _is_clear(original, side) & ~held, held)
    return clip


def _is_clear(clip: Clip, side: str) -> Mask:
    return clip.arms_inside[:, SIDES.index(side)] < _ALREADY_INSIDE * clip.rig.scale
