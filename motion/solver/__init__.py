"""From a clip as it was written to the motion that plays. Other code uses only these names.

`passes.py` lists the steps. Each file's tuning stands at its top, in metres on the standard rig,
degrees and seconds.
"""

from .clearance import arm_line, clear_arm
from .goals import meet_goals
from .passes import polish, solve
from .planting import plant_feet
from .refitting import clear_arms, transfer

__all__ = [
    "arm_line",
    "clear_arm",
    "clear_arms",
    "meet_goals",
    "plant_feet",
    "polish",
    "solve",
    "transfer",
]
