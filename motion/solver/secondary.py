"""Secondary motion: the small things that make sparse keys look alive."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, cross, length, unit
from ..body.bones import BONE, SIDES, limb_bones, subtree
from ..body.joints import JOINTS
from ..body.limits import clamp
from ..clip import Clip, Poses
from ..clip.easing import timed_goals
from ..clip.targets import target_of

_BREATH_SECONDS = 3.6
_INHALED = {
    "upperChest": -1.4 * LEFT,
    "neck": 1.2 * LEFT,
    "leftShoulder": 1.5 * FORWARD,
    "rightShoulder": -1.5 * FORWARD,
    "leftUpperArm": -1.0 * FORWARD,
    "rightUpperArm": 1.0 * FORWARD,
}
"""Degrees about each axis, at the top of a breath."""
_LAGS = {
    0.04: [BONE["head"]],
    0.035: [BONE[side + "LowerArm"] for side in SIDES],
    0.07: [bone for side in SIDES for bone in subtree(BONE[side + "Hand"])],
}
"""The bones that follow by each number of seconds."""
_LAG_FADE_SECONDS = 0.3
"""The lag comes and goes in these, so that the first and last pose stay as written."""
_FARTHEST_HELPED = 0.3
"""The metres past the arm's length for which the trunk still leans more."""
_BEND, _TURN, _MOST_LEAN = np.radians([103.0, 69.0, 40.0])
"""The trunk's degrees for each of those metres, and its most in all."""


def overlap(clip: Clip) -> Clip:
    """Let each part of an arm, and the head, follow a moment after the part that carries it."""
    rotations, fade = clip.rotations.copy(), clip.fade(_LAG_FADE_SECONDS)
    for seconds, bones in _LAGS.items():
        own = Poses(clip.rotations[:, bones], clip.root)
        rotations[:, bones] = own.at((clip.times - seconds * fade) * clip.fps).rotations
    return clip.with_rotations(rotations)


def breathe(clip: Clip) -> Clip:
    """Let the chest and shoulders rise and fall."""
    # Whole breaths only, so that loops close; a clip too short for one takes a shallow one.
    breaths = max(1, round(clip.duration / _BREATH_SECONDS))
    depth = min(1.0, clip.duration / _BREATH_SECONDS)
    inhaled = np.radians(depth * (1 - np.cos(2 * np.pi * breaths * clip.times / clip.duration)) / 2)
    rotations = clip.rotations.copy()
    for bone, axis in _INHALED.items():
        swell = rot.from_rotvec(inhaled[:, None] * axis)
        rotations[:, BONE[bone]] = rot.multiply(swell, rotations[:, BONE[bone]])
    return replace(clip, rotations=rotations)


def lean_into_reach(clip: Clip) -> Clip:
    """Bend and turn the trunk toward a point that the arm alone cannot reach."""
    spine, rig = list(JOINTS["spine"].bones), clip.rig
    lean = np.zeros((clip.frames, 3))
    for side in SIDES:
        upper, lower, hand = limb_bones(side, "arm")
        arm = length(rig.offsets[lower] + rig.offsets[hand])
        own = np.zeros_like(lean)
        for timed in timed_goals(clip, f"{side}_arm"):
            if timed.goal.carrier is not None or timed.goal.effector.kind not in ("hand", "index"):
                continue
            frames = timed.frames(clip)
            world = clip.body[frames]
            way = target_of(timed.goal, clip, frames, world) - world.positions[:, upper]
            need = np.clip(length(way) - arm, 0.0, _FARTHEST_HELPED * rig.scale) / rig.scale
            way = rot.rotate(rot.inverse(world.rotations[:, 0]), unit(way))
            # Bend toward the target, and bring the reaching shoulder round to it.
            ahead = way[:, 2:] * np.sign(rig.offsets[upper, 0])
            turn = (_BEND * cross(UP, way) - _TURN * UP * ahead) * need[:, None]
            own[frames] += (turn - own[frames]) * timed.weights(clip)[:, None]
        lean += own
    if not lean.any():
        return clip
    lean *= np.minimum(1.0, _MOST_LEAN / np.maximum(length(lean), 1e-9))[:, None]
    turns = rot.from_rotvec(lean[:, None] * np.array(JOINTS["spine"].shares)[:, None])
    rotations = clip.rotations.copy()
    rotations[:, spine] = clamp(rot.multiply(turns, rotations[:, spine]), spine)
    return replace(clip, rotations=rotations)
