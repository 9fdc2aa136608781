"""The small things that make sparse keys look alive. They change no goal and no foot."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, cross, length, unit
from ..body.bones import BONE, SIDES, limb_bones, subtree
from ..body.joints import JOINTS
from ..body.limits import clamp
from ..clip import Clip
from ..clip.targets import target_of, timed_goals
from ..curves import smoothstep

_BREATH_SECONDS = 3.6
_LAG_SECONDS = {"LowerArm": 0.035, "Hand": 0.07}


def polish(clip: Clip) -> Clip:
    """Add breathing, a little overlap down each arm, and a trunk that helps a long reach."""
    return _lean_into_reach(_breathe(_overlap(clip)))


def _fade(clip: Clip, seconds: float) -> Floats:
    """Return a weight that is 0 at both ends, so that the first and last pose stay as written."""
    return smoothstep(np.minimum(clip.times, clip.duration - clip.times) / seconds)


def _overlap(clip: Clip) -> Clip:
    """Let each part of an arm, and the head, follow a moment after the part that carries it."""
    rotations = clip.rotations.copy()
    lags = [([BONE["head"]], 0.04)]
    for side in SIDES:
        lags.append(([BONE[side + "LowerArm"]], _LAG_SECONDS["LowerArm"]))
        lags.append((subtree(BONE[side + "Hand"]), _LAG_SECONDS["Hand"]))
    for bones, lag in lags:
        rotations[:, bones] = clip.sample(clip.times - lag * _fade(clip, 0.3))[0][:, bones]
    return replace(clip, rotations=rotations)


def _breathe(clip: Clip) -> Clip:
    # Whole breaths only, so that loops close; a clip too short for one takes a shallow one.
    breaths = max(1, round(clip.duration / _BREATH_SECONDS))
    depth = min(1.0, clip.duration / _BREATH_SECONDS)
    inhaled = np.radians(depth * (1 - np.cos(2 * np.pi * breaths * clip.times / clip.duration)) / 2)
    rotations = clip.rotations.copy()
    for bone, axis in {
        "upperChest": -1.4 * LEFT,
        "neck": 1.2 * LEFT,
        "leftShoulder": 1.5 * FORWARD,
        "rightShoulder": -1.5 * FORWARD,
        "leftUpperArm": -1.0 * FORWARD,
        "rightUpperArm": 1.0 * FORWARD,
    }.items():
        swell = rot.from_rotvec(inhaled[:, None] * axis)
        rotations[:, BONE[bone]] = rot.multiply(swell, rotations[:, BONE[bone]])
    return replace(clip, rotations=rotations)


def _lean_into_reach(clip: Clip) -> Clip:
    spine, rig = list(JOINTS["spine"].bones), clip.rig
    lean = np.zeros((clip.frames, 3))
    for side in SIDES:
        upper, lower, hand = limb_bones(side, "arm")
        arm = length(rig.offsets[lower] + rig.offsets[hand])
        own = np.zeros_like(lean)
        for hold in timed_goals(clip, f"{side}_arm"):
            if hold.goal.point is None or hold.goal.kind == "arm":
                continue
            frames, world = hold.frames(clip), clip.world
            way = target_of(hold.goal, rig, world) - world.positions[:, upper]
            need = np.clip(length(way) - arm, 0.0, 0.3 * rig.scale) / rig.scale
            way = rot.rotate(rot.inverse(world.rotations[:, 0]), unit(way))
            # Bend toward the target, and bring the reaching shoulder round to it.
            turn = 1.8 * cross(UP, way) - 1.2 * UP * (way[:, 2:] * np.sign(rig.offsets[upper, 0]))
            own[frames] += ((turn * need[:, None])[frames] - own[frames]) * hold.weights(clip)[
                :, None
            ]
        lean += own
    if not lean.any():
        return clip
    lean *= np.minimum(1.0, 0.7 / np.maximum(length(lean), 1e-9))[:, None]
    turns = rot.from_rotvec(lean[:, None] * np.array(JOINTS["spine"].shares)[:, None])
    rotations = clip.rotations.copy()
    rotations[:, spine] = clamp(rot.multiply(turns, rotations[:, spine]), spine)
    return replace(clip, rotations=rotations)
