"""Poses as the mixer sums them: their `blending.difference` from standing, one row a frame."""

from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from ..motion import Clip, parse
from ..motion import rotations as rot
from ..motion.arrays import Floats
from ..motion.blending.coordinates import difference
from ..motion.body.bones import BODY_BONES, BONE, BONES, SIDES
from ..motion.body.channels import CHANNELS
from ..motion.body.joints import FROM_T_POSE
from ..motion.body.posing import hips_and_arms, pose
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.clip import FPS, Poses
from ..motion.rigs.retargeting import on_rig
from .pulses import ACTORS_KEPT, CONTROL

ROWS = len(BONES) + 1
"""Offsets are (frames, `ROWS` * 3): radians for each bone, and then the root's metres."""

_OF_CLIP = WeakKeyDictionary[Clip, Floats]()


@lru_cache(maxsize=ACTORS_KEPT)
def standing(rig: Rig) -> Clip:
    """Return two frames of a rig at rest at the origin."""
    return on_rig(parse({"name": "standing", "duration": 1 / FPS, "tracks": []}), rig)


def of_poses(poses: Poses, rig: Rig) -> Floats:
    return difference(poses, standing(rig).poses[:1]).reshape(len(poses), -1)


def of_clip(clip: Clip) -> Floats:
    """As `of_poses`, and kept for as long as the clip is."""
    if (offsets := _OF_CLIP.get(clip)) is None:
        offsets = _OF_CLIP[clip] = of_poses(clip.poses, clip.rig)
    return offsets


def _posed(values: Floats) -> Floats:
    """What `of_controls` returns, the long way: by posing every bone."""
    root = values[:, [CONTROL[f"root.{way}"] for way in ("left", "lift", "forward")]]
    poses = Poses(pose(values[:, : len(CHANNELS)]), root)
    return difference(poses, Poses(_AT_REST, np.zeros((1, 3)))).reshape(len(values), -1)


# Most bones turn in proportion to their controls, so one pose for each control gives them all.
# A finger has one proportion as it closes, and another as it opens.
_AT_REST = standing(STANDARD_RIG).rotations[:1]
_AT_ZERO = _posed(np.zeros((1, len(CONTROL))))
_CURLS = np.array([CONTROL[f"{s}_{d}.curl"] for s in SIDES for d in ("thumb", "index", "fingers")])
_EACH = _posed(np.eye(len(CONTROL))) - _AT_ZERO
_OPENING = _posed(-np.eye(len(CONTROL))[_CURLS]) - _AT_ZERO
_EACH[:, 3 * BODY_BONES : -3] *= np.isin(range(len(CONTROL)), _CURLS)[:, None]
_SHARES = np.vstack([_EACH, _OPENING, _AT_ZERO]).round(14)
_ARMS = [BONE[side + bone] for bone in ("UpperArm", "LowerArm") for side in SIDES]
_ARMS_AT_REST = FROM_T_POSE.only(_ARMS).split(_AT_REST[:, _ARMS])
_HIPS_UNDONE = rot.inverse(_AT_REST[0, 0])


def of_controls(values: Floats) -> Floats:
    """Return what some controls add to a standing body: (frames, controls) -> offsets."""
    curls = values[:, _CURLS].clip(-1.0, 1.0)
    amounts = np.concatenate([values, np.maximum(-curls, 0.0), np.ones((len(values), 1))], axis=1)
    amounts[:, _CURLS] = np.maximum(curls, 0.0)
    offsets = (amounts @ _SHARES).reshape(len(values), ROWS, 3)
    hips, arms = hips_and_arms(values[:, : len(CHANNELS)])
    offsets[:, 0] = rot.to_rotvec(rot.multiply(hips, _HIPS_UNDONE))
    offsets[:, _ARMS] = np.radians(arms - _ARMS_AT_REST)
    return offsets.reshape(len(values), -1)
