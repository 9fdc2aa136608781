"""The commonest transition: from rest into a gesture that starts at rest, on the same spot."""

from dataclasses import replace

import numpy as np

from ...motion import Clip
from ...motion import rotations as rot
from ...motion.blending.methods import METHODS, Seam
from ...motion.body.bones import FEET, TOES

_SECONDS = 0.2
_WIDEST_TURN, _FARTHEST_FOOT = np.radians(12.0), 0.002
_SOLES = [*FEET, *TOES]


def ease_in(before: Clip, placed: Clip) -> Clip | None:
    """Return a clip as it plays after another, if it already starts almost where that ends.

    With no foot to move and no joint near its limit, this is `inertialize` at a fifth of the cost.
    """
    if rot.angle_between(before.rotations[-1], placed.rotations[0]).max() > _WIDEST_TURN:
        return None
    apart = before.world.positions[-1, _SOLES] - placed.cut(0, 0).world.positions[0, _SOLES]
    if np.abs(apart).max() > _FARTHEST_FOOT or placed.duration < _SECONDS:
        return None
    during = placed.times < _SECONDS
    seam = Seam(before, before.duration, placed, _SECONDS, _SECONDS)
    rotations, root = placed.rotations.copy(), placed.root.copy()
    p = METHODS["inertialize"].poses(seam, placed.times[during])
    rotations[during], root[during] = p.rotations, p.root
    return replace(placed, rotations=rotations, root=root)
