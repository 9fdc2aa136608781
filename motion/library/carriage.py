"""Giving a motion a bearing, without taking away what makes it that motion."""

import numpy as np

from ..arrays import Floats
from ..body.channels import CHANNELS, COLUMN
from ..curves import rise

_EASE_SECONDS = 0.5
_OWN_DEGREES = (10.0, 25.0)
"""A channel that a motion takes this far is its own, and a bearing does not pull against it."""
_OFF_UPRIGHT = (25.0, 55.0)
"""The degrees of the pelvis's tilt over which a bearing goes, as when a body lies down."""
_LOW, _HIGH = np.array([[channel.low, channel.high] for channel in CHANNELS.values()]).T


def added_by_bearing(values: Floats, times: Floats, bearing: Floats, *, loop: bool) -> Floats:
    """Return what a `bearing` adds to a motion's channels: (frames, channels).

    Unless the motion loops, it comes and goes, so that the first and last poses stay.
    """
    against = np.maximum(-np.sign(bearing) * values, 0.0).max(axis=0)
    added = bearing * (1 - rise(against, _OWN_DEGREES))
    # The arms hang or point as they did, and do not tip with the chest.
    for side, outward in (("left", 1), ("right", -1)):
        added[COLUMN[f"{side}_shoulder.flexion"]] += added[COLUMN["spine.bend"]]
        lean = outward * added[COLUMN["spine.side_bend"]]
        added[COLUMN[f"{side}_shoulder.abduction"]] += max(lean, 0.0)
    room = np.minimum(_LOW - values.min(axis=0), 0.0), np.maximum(_HIGH - values.max(axis=0), 0.0)

    weights = 1 - rise(np.abs(values[:, COLUMN["pelvis.bend"]]), _OFF_UPRIGHT)
    if not loop:
        ease = min(_EASE_SECONDS, times[-1] / 3)
        weights *= rise(np.minimum(times, times[-1] - times), (0.0, ease))
    return np.outer(weights, np.clip(added, *room))
