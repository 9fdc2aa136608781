"""The poses of a talking arm. They are model-written, to the measures of captured speakers.

Those keep a hand 5-25 cm out, 15-30 cm above the hips and 20-25 cm forward between strokes.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...motion.arrays import Floats
from ...motion.body.bones import SIDES, arm_bones
from ...motion.body.collision import depths
from ...motion.body.joints import FROM_T_POSE
from ...motion.body.kinematics import WorldPose
from ...motion.body.rig import Rig
from ...motion.solver import arm_line
from .. import offsets
from ..pulses import ACTORS_KEPT, CONTROL, controls

ARM = (
    *("shoulder.flexion", "shoulder.abduction", "shoulder.rotation"),
    *("elbow.flexion", "elbow.pronation", "wrist.flexion", "wrist.deviation"),
    *("thumb.curl", "index.curl", "fingers.curl"),
)
"""The channels of an arm's pose, in the order of the tables below."""
ARM_COLUMNS = {side: np.array([CONTROL[f"{side}_{name}"] for name in ARM]) for side in SIDES}

WAITING = np.array([3, 9, -18, 79, -16, -4, -5, 0.1, -0.1, 0.15])
VARIATION = np.array([4, 2.5, 7, 7, 10, 6, 4, 0.12, 0.15, 0.18])
"""How much a pose differs from one time to the next."""


@dataclass(frozen=True, eq=False)
class Form:
    """A stroke goes from `pose + windup` to `pose`."""

    name: str
    pose: Floats
    windup: Floats
    both: float
    """How likely both hands are to make it, if both are up. At 1 they always do."""


# fmt: off
FORMS = {
    name: Form(name, np.array(pose_), np.array(windup), both)
    for name, both, pose_, windup in [
        ("beat", 0.35,
         (6, 11, -2, 74, -28, -8, -11, -.2, -.55, -.05), (3, 0, -7, 24, 8, -4, 20, .1, .15, .15)),
        ("present", 0.4,
         (12, 9, 12, 70, -66, -16, -4, -.45, -.7, -.2), (-5, 2, -32, 22, 42, 24, 6, .4, .5, .55)),
        ("sweep", 0.5,
         (4, 17, 32, 76, -48, -16, -4, -.4, -.75, -.3), (6, -6, -48, 14, 28, 30, 4, .4, .4, .5)),
        ("chop", 0.45,
         (14, 10, -7, 68, -6, -8, -15, -.1, -.8, -.5), (4, 0, 4, 32, 0, -4, 28, 0, .1, .1)),
        ("press", 0.6,
         (12, 16, -12, 68, 56, -22, 0, -.3, -.6, -.35), (1, 2, -2, 22, -12, 24, 0, .2, .3, .3)),
        ("frame", 0.95,
         (14, 14, -12, 82, -4, -20, -8, -.3, -.2, .05), (-3, 2, 12, 20, -9, 4, 14, 0, -.3, -.3)),
        ("pinch", 0.0,
         (14, 12, -16, 90, -14, -20, -6, .5, .4, .05), (0, 0, -2, 22, -6, -4, 16, -.3, -.3, 0)),
        ("jab", 0.0,
         (34, 8, -12, 58, 22, -6, -14, .5, -2.7, .9), (-18, 4, 2, 52, -14, -6, 22, 0, 0, 0)),
        ("list", 0.0,
         (10, 11, -8, 74, -34, -6, -14, -.4, -.9, -.1), (2, -1, -14, 26, 14, 2, 22, .2, .1, .3)),
        ("open-hands", 1.0,
         (4, 12, 26, 78, -72, -18, -2, -.8, -.9, -.7), (3, -2, -40, 10, 46, 26, 2, .5, .6, .6)),
        ("self", 0.0,
         (16, 20, -54, 116, -14, 20, 0, -.5, -.5, -.25), (0, -4, 26, -22, -8, -24, 0, 0, 0, 0)),
        ("you", 0.0,
         (28, 5, -4, 54, -54, -8, -8, -.7, -.95, -.5), (-16, 3, -12, 38, 26, 14, 12, .3, .4, .4)),
        ("big", 1.0,
         (20, 30, 36, 72, -14, -22, 0, -.9, -1, -.9), (0, -16, -52, 18, 0, 30, 0, .5, .6, .6)),
        ("small", 0.0,
         (22, 10, -22, 104, -6, -24, -2, .3, .35, .7), (-2, 0, 4, 16, 0, 0, 8, -.7, -.7, -.2)),
        ("up", 0.0,
         (48, 16, 4, 88, -10, -14, 0, -.7, -1, -.6), (-28, -4, -12, 6, 0, 22, -8, .3, .4, .4)),
        ("down", 0.3,
         (14, 15, -8, 50, 66, -28, 0, -.7, -.9, -.8), (-2, 1, -4, 38, -14, 30, 0, .2, .3, .3)),
        ("refuse", 0.6,
         (14, 18, 20, 72, 52, -32, -10, -.8, -1, -.9), (4, -4, -52, 16, 0, 26, 16, .3, .3, .3)),
    ]
}
# fmt: on
PLAIN = ("beat", "present", "sweep", "chop", "press", "frame", "pinch")
"""The forms that say nothing, and so suit any words."""

_OUTWARD, _STEPS = np.array([5, 4, 5, -2, 0, 0, 0, 0, 0, 0]), np.arange(9)
_HIGHEST_FOREARM, _MOST_ACROSS = 112.0, -24.0
"""Degrees: up from hanging, and of the shoulder's rotation."""
_HANGING_CLOSE = controls({"shoulder.abduction": -7, "shoulder.rotation": -14, "elbow.flexion": 14})
_LEFT_ARM = arm_bones("left")
_LEFT_ANGLES = FROM_T_POSE.only(_LEFT_ARM)
_MARGIN = 0.02
"""The metres by which an arm's centre line is kept out of the body."""


def in_gesture_space(arm: Floats) -> Floats:
    """Return a pose whose hand is under the shoulder's height, and not across the body."""
    flexion, _, rotation, elbow = arm[:4]
    over = max(flexion + elbow - _HIGHEST_FOREARM, 0.0)
    back = -0.3 * over, 0, max(_MOST_ACROSS - rotation, 0), -0.7 * over
    return np.concatenate([arm[:4] + back, arm[4:]])


def on_arm(side: str, arm: Floats) -> Floats:
    """Return poses of one arm as controls: (..., ARM) -> (..., controls)."""
    values = np.zeros((*arm.shape[:-1], len(CONTROL)))
    values[..., ARM_COLUMNS[side]] = arm
    return values


def _inside(values: Floats, rig: Rig, margin: float) -> Floats:
    """Return the metres by which the left arm is within a `margin` of the body, for each pose."""
    world, at_rest = _standing_arm(rig)
    turns = offsets.of_controls(values).reshape(len(values), -1, 3)[:, _LEFT_ARM]
    points = arm_line(rig, world, "left", _LEFT_ANGLES.join(at_rest + np.degrees(turns)))[0]
    inside = depths(rig, world, points.reshape(1, -1, 3))[0].max(axis=0) / rig.scale
    return np.maximum(inside.reshape(len(values), -1).max(axis=1) + margin, 0.0)


@lru_cache(maxsize=ACTORS_KEPT)
def _standing_arm(rig: Rig) -> tuple[WorldPose, Floats]:
    """Return a rig at rest, and the angles of its left arm."""
    rest = offsets.standing(rig)
    return rest.body[:1], _LEFT_ANGLES.split(rest.rotations[:1, _LEFT_ARM])


@lru_cache(maxsize=ACTORS_KEPT)
def room_to_hang(rig: Rig) -> Floats:
    """Return the controls that hang a rig's arms far enough out to clear its swaying hips."""
    outward = np.outer(np.arange(16), controls({"shoulder.abduction": 1.0}))
    return outward[_inside(outward + _HANGING_CLOSE, rig, 0.0).argmin()].copy()


def clear_of_body(arms: Floats, rig: Rig) -> Floats:
    """Return poses (n, ARM), each taken outward as far as a rig's build needs."""
    inside = _inside(on_arm("left", arms), rig, _MARGIN) > 0
    if not inside.any():
        return arms
    tried = arms[inside, None] + _STEPS[:, None] * _OUTWARD
    left = _inside(on_arm("left", tried.reshape(-1, len(ARM))), rig, _MARGIN)
    arms = arms.copy()
    arms[inside] += left.reshape(len(tried), -1).argmin(axis=1)[:, None] * _OUTWARD
    return arms
