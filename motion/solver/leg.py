"""A foot that reaches for something."""

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Quats, Vectors, across, length, unit
from ..body import ik
from ..body.bones import limb_bones
from ..body.limits import blend_within, clamp, excess
from ..clip import Clip
from ..clip.easing import TimedGoal
from ..clip.targets import direction, target_of, tip_of
from ..curves import rise

_KNEE_OUT = 0.15
"""A reaching leg's knee points this far out to the side for each metre forward."""
_TOO_HIGH, _FRONTWARD = (0.45, 0.95), 1.5
"""A target whose direction from the hip is this far up is sought from in front."""
_MISSED, _NEAR, _SWIVELS = 0.03, 0.15, np.arange(-60.0, 91.0, 7.5).tolist()
"""A foot that is the first metres off a place on the body tries these ways for its knee, and takes
one that comes within the second."""
_HOPELESS = (10.0, 50.0)
"""The degrees past the hip's range over which a leg gives up on the target itself."""


def reach_with_foot(clip: Clip, timed: TimedGoal) -> Quats:
    """Return the rotations in a goal's frames, with the foot on its target, or nearest to it."""
    goal, rig, frames = timed.goal, clip.rig, timed.frames(clip)
    rotations, world = clip.rotations[frames].copy(), clip.body[frames]
    bones = list(limb_bones(goal.effector.side, "leg"))
    to_pelvis = rot.inverse(world.rotations[:, 0])
    way = target_of(goal, clip, frames, world) - world.positions[:, bones[0]]
    target = _from_the_front(rot.rotate(to_pelvis, way))
    out = direction("out", goal.effector.side)
    turned_out = rot.about(UP, rot.twist_angle(rotations[:, bones[0]], UP))
    pole = rot.rotate(rot.multiply(rot.arc(-UP, target), turned_out), FORWARD + _KNEE_OUT * out)
    level = rot.multiply(to_pelvis, world.facing)

    def leg(swivel: float, *, flat: bool) -> tuple[Quats, Vectors]:
        """Return the leg's rotations, with its knee some degrees out, and the sole's offset."""
        knee = rot.rotate(rot.about(unit(target), -np.radians(swivel) * out[0]), pole)
        thigh, shin, foot = rotations[:, bones].swapaxes(0, 1)
        tip = rig.offsets[bones[2]]
        for last in (False, False, False, True):
            tip = rig.offsets[bones[2]] + rot.rotate(foot, tip_of(goal).offset(rig))
            thigh, shin = ik.reach(thigh, shin, rig.offsets[bones[1]], tip, LEFT, target)
            thigh = ik.swivel(thigh, LEFT, target, knee)
            if flat and not (last or clip.animated[bones[2]]):
                foot = rot.multiply(rot.inverse(rot.multiply(thigh, shin)), level)
                foot = clamp(foot[:, None], bones[2:])[:, 0]
        return np.stack([thigh, shin, foot], axis=1), tip

    def miss(joints: Quats) -> float:
        thigh, shin, foot = joints.swapaxes(0, 1)
        tip = rig.offsets[bones[2]] + rot.rotate(foot, tip_of(goal).offset(rig))
        off = length(rot.rotate(thigh, rig.offsets[bones[1]] + rot.rotate(shin, tip)) - target)
        return float(off[timed.first - frames.start : timed.last + 1 - frames.start].mean())

    best, tip = leg(0.0, flat=True)
    best[:, 0], best[:, 1] = _as_far_as_it_goes(clip, bones, best[:, 0], best[:, 1], target, tip)
    best = clamp(best, bones)
    if goal.place and miss(best) > _MISSED * rig.scale:
        # A foot gets onto the other knee only if it hangs, and its own knee falls out to the side.
        other = min((clamp(leg(swivel, flat=False)[0], bones) for swivel in _SWIVELS), key=miss)
        best = other if miss(other) < min(miss(best), _NEAR * rig.scale) else best
    rotations[:, bones] = best
    return rotations


def _as_far_as_it_goes(
    clip: Clip, bones: list[int], thigh: Quats, shin: Quats, target: Vectors, tip: Vectors
) -> tuple[Quats, Quats]:
    """Where the hip cannot do what the target needs, point the thigh at it, and then the shin."""
    beyond = rise(excess(thigh[:, None], bones[:1])[:, 0], _HOPELESS)
    if not beyond.any():
        return thigh, shin
    nearest, pointing = (clamp(q[:, None], bones[:1]) for q in (thigh, rot.arc(-UP, target)))
    thigh = blend_within(nearest, pointing, beyond[:, None], bones[:1])[:, 0]
    from_knee = rot.rotate(rot.inverse(thigh), target) - clip.rig.offsets[bones[1]]
    bend = ik.signed_angle(across(tip, LEFT), across(from_knee, LEFT), LEFT)
    return thigh, rot.slerp(shin, rot.about(LEFT, np.maximum(bend, 0.0)), beyond)


def _from_the_front(target: Vectors) -> Vectors:
    """Move a target away from straight above the hip, where no way round is better than another."""
    above = rise(unit(target)[:, 1], _TOO_HIGH)[:, None]
    return unit(unit(target) + _FRONTWARD * above * FORWARD) * length(target)[:, None]
