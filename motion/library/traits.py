"""What a motion asks of the body, which decides what it can be joined to or laid over.

All of these read the pose alone, so they work on a draft as well as on a solved clip.
"""

import numpy as np

from .. import rotations as rot
from ..blending import PARTS, parts_of
from ..body.bones import BODY_BONES, BONES, FEET
from ..body.posing import STANDING
from ..clip import Clip

_BODY = np.arange(len(BONES)) < BODY_BONES


def leading_parts(clip: Clip) -> set[str]:
    """Return the parts that make a gesture what it is, without those that only go along."""
    reach = {}
    for part in set(parts_of(clip)) - {"legs"}:
        bones = PARTS[part] & _BODY
        reach[part] = rot.angle_between(clip.rotations[:, bones], STANDING[bones]).sum(axis=1).max()
    return {part for part, turned in reach.items() if turned >= 0.5 * max(reach.values())}


def moves_legs(clip: Clip) -> bool:
    """Say whether a motion needs the legs for more than a sway."""
    if "legs" not in parts_of(clip) and not np.ptp(clip.root, axis=0).any():
        return False
    positions = clip.body.positions
    feet = np.ptp(positions[:, FEET] - positions[:, :1], axis=0).max()
    turned = rot.angle_between(clip.rotations[:, 0], clip.rotations[0, 0]).max()
    return bool(max(feet, np.ptp(clip.root, axis=0).max()) > 0.08 * clip.rig.scale or turned > 0.3)


def is_lowered(clip: Clip, frame: int) -> bool:
    """Say whether the body sits, kneels or crouches in one frame."""
    positions = clip.world.positions[frame]
    standing = clip.rig.positions[0, 1] - clip.rig.positions[FEET[0], 1]
    return bool(positions[0, 1] - positions[FEET, 1].min() < 0.8 * standing)
