"""How the body is carried in each mood: degrees, or curl, that are added to the channels."""

import numpy as np

from ..arrays import Floats
from ..body.bones import SIDES
from ..body.channels import CHANNELS, COLUMN


def channel_values(named: dict[str, float]) -> Floats:
    """Return some values by name as (channels,). A limb's channel with no side is on both."""
    values = np.zeros(len(CHANNELS))
    for name, value in named.items():
        for channel in [name] if name in CHANNELS else [f"{side}_{name}" for side in SIDES]:
            values[COLUMN[channel]] = value
    return values


# fmt: off
BEARINGS: dict[str, Floats] = {
    mood: channel_values(named)
    for mood, named in {
        "neutral": {},
        "happy": {
            "spine.bend": -4, "head.bend": -3, "head.side_bend": 6,
            "clavicle.elevation": 3, "clavicle.protraction": -4,
        },
        "sad": {
            "spine.bend": 11, "head.bend": 17,
            "clavicle.elevation": -5, "clavicle.protraction": 11,
        },
        "angry": {
            "spine.bend": 9, "head.bend": -1, "clavicle.elevation": 6, "clavicle.protraction": 4,
        },
        "afraid": {
            "spine.bend": 3, "spine.turn": 9, "head.bend": 4, "head.turn": -7,
            "clavicle.elevation": 15, "clavicle.protraction": 10,
        },
        "tired": {
            "spine.bend": 9, "spine.side_bend": 4, "head.bend": -3, "head.side_bend": 11,
            "clavicle.elevation": -8, "clavicle.protraction": 7,
        },
        "proud": {"spine.bend": -8, "head.bend": -5, "clavicle.protraction": -11},
        "shy": {
            "spine.bend": 3, "spine.turn": -7, "head.bend": 10, "head.side_bend": -9,
            "clavicle.elevation": 7, "clavicle.protraction": 9,
        },
    }.items()
}
# fmt: on
