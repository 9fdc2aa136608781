"""The poses in which skin is tried: a standard set of extreme ones, and random ones."""

from functools import cache

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import Floats, Quats
from ..motion.body.bones import BODY_BONES, SIDES
from ..motion.body.channels import CHANNELS, COLUMN
from ..motion.body.posing import pose
from ..motion.clip import Clip

# Anatomical channels; those of the limbs apply to both sides. Arms that a pose is not about are
# held clear of the body.
_EXTREMES: dict[str, dict[str, float]] = {
    "arms down": {"shoulder.abduction": 12, "fingers.curl": 1, "index.curl": 1, "thumb.curl": 1},
    "arms up": {"shoulder.abduction": 160, "clavicle.elevation": 30, "head.bend": -40},
    "reach": {"shoulder.flexion": 90, "clavicle.protraction": 20, "wrist.flexion": -65},
    "curl": {"shoulder.abduction": 80, "shoulder.rotation": 80, "elbow.flexion": 130},
    "wring": {"shoulder.abduction": 70, "shoulder.rotation": -60, "elbow.pronation": 85},
    "squat": {
        "hip.flexion": 105,
        "hip.abduction": 20,
        "knee.flexion": 125,
        "ankle.dorsiflexion": 30,
        "spine.bend": 15,
        "shoulder.flexion": 100,
    },
    "straddle": {"hip.abduction": 45, "hip.rotation": 40, "ankle.dorsiflexion": -45},
    "bow": {"spine.bend": 65, "head.bend": 35, "wrist.flexion": 70},
    "twist": {"spine.turn": 50, "head.turn": 70, "hip.flexion": -20, "knee.flexion": 90},
    "lean": {"spine.side_bend": 35, "spine.bend": -20, "head.side_bend": 30},
}
EXTREME_NAMES = tuple(_EXTREMES)
_MOST_KEY_POSES = 6


@cache
def extreme_poses() -> Quats:
    """Return the standard poses: (poses, bones, 4)."""
    values = np.zeros((len(_EXTREMES), len(CHANNELS)))
    for row, angles in zip(values, _EXTREMES.values(), strict=True):
        clear = {} if "shoulder.flexion" in angles else {"shoulder.abduction": 60}
        for name, value in (clear | angles).items():
            names = [name] if name in COLUMN else [f"{side}_{name}" for side in SIDES]
            row[[COLUMN[each] for each in names]] = value
    return pose(values)


def random_poses(count: int, random: np.random.Generator) -> Quats:
    """Return poses with every channel somewhere in its range: (count, bones, 4)."""
    low, high = np.array([(channel.low, channel.high) for channel in CHANNELS.values()]).T
    # Each channel visits every part of its range once, however few the poses.
    strata = random.permuted(np.tile(np.arange(count), (len(CHANNELS), 1)), axis=1).T
    values = 0.8 * (low + (high - low) * (strata + random.random(strata.shape)) / count)
    values[:, [name.startswith(("pelvis", "root")) for name in CHANNELS]] = 0
    return pose(values)


def key_poses(clip: Clip) -> list[int]:
    """Return the frames of a clip that are least like the T-pose and one another, in order."""
    body = clip.rotations[:, 1:BODY_BONES]

    def unlike(other: Quats) -> Floats:
        return (rot.angle_between(body, other) ** 2).sum(axis=1)

    chosen = [int(unlike(rot.identity()).argmax())]
    gaps = unlike(body[chosen[0]])
    while len(chosen) < _MOST_KEY_POSES and gaps.max() > 0.01:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, unlike(body[chosen[-1]]))
    return sorted(chosen)
