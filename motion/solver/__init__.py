"""From a clip as it was written to the motion that plays."""

from ..body.skeleton import STANDARD_RIG, Rig
from ..clip import Clip
from .draft import Draft
from .goals import meet_goals
from .ground import ground
from .polish import polish as add_polish

__all__ = ["Draft", "solve"]


def solve(draft: Draft, rig: Rig = STANDARD_RIG, *, polish: bool = False) -> Clip:
    """Stand a draft on the floor with its feet planted, and meet its goals on this rig."""
    clip = ground(draft, rig)
    return meet_goals(add_polish(clip) if polish else clip)
