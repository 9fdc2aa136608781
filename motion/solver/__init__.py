"""From a clip as it was written to the motion that plays."""

from ..body.rig import STANDARD_RIG, Rig
from ..clip import Clip
from ..clip.draft import Draft
from .clearance import clear_arm
from .goals import meet_goals
from .ground import ground
from .polish import polish
from .polish import polish as add_polish
from .transfer import clear_arms, transfer

__all__ = ["clear_arm", "clear_arms", "meet_goals", "polish", "solve", "transfer"]


def solve(draft: Draft, rig: Rig = STANDARD_RIG, *, polish: bool = False) -> Clip:
    """Stand a draft on the floor with its feet planted, and meet its goals on this rig."""
    clip = ground(draft, rig)
    return meet_goals(add_polish(clip) if polish else clip)
