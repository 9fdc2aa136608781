"""Feet on the floor: level, bent at the toes, and still while they are planted."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, LEFT, UP, Floats, Mask, Quats, Vectors, accumulate, length, runs, unit
from ..body.bones import FEET, SHINS, SIDES, THIGHS, TOES
from ..body.ik import place_foot
from ..body.kinematics import WorldPose
from ..body.limits import EXTREME, clamp, excess, joint_angles
from ..body.support import ON_FLOOR, Underside
from ..clip import Clip
from ..curves import envelope, interpolate, smooth, smoothstep

_WIDEST_TURN = np.radians(20.0)
_RELEASE_SECONDS = 0.25
_BLUR_SECONDS = 0.05
_CLEARANCE, _SWING_SPEED, _SWING_EASE_SECONDS = 0.025, 2.0, 0.15


def sound_legs(rotations: Quats) -> Mask:
    """Return which legs the solver may adjust. It must not hide a fault that it should report."""
    bones = [*THIGHS, *SHINS, *FEET]
    possible = (excess(rotations[:, bones], bones, EXTREME) <= 0).all(axis=0).reshape(3, 2)
    knees_forward = (joint_angles(rotations[:, SHINS], SHINS)[..., 0] > -12).all(axis=0)
    return np.asarray(possible.all(axis=0) & knees_forward)


def level_feet(clip: Clip, world: WorldPose, grounded: Floats, legs: Mask) -> Quats:
    """Turn the ankles so that soles near the floor lie flat on it.

    An ankle that the author wrote is only eased the last few degrees, so tiptoes and taps stay.
    """
    tilt = rot.to_rotvec(rot.arc(world.direct(np.array(FEET), UP), UP))
    degrees = np.maximum(np.degrees(length(tilt)), 1e-6)
    shin = np.degrees(np.arccos(np.clip(world.direct(np.array(SHINS), UP)[..., 1], -1, 1)))
    written = (1 - smoothstep((degrees - 8) / 12)) * np.minimum(1.0, shin / degrees)
    unwritten = (1 - smoothstep((degrees - 50) / 30)) * np.minimum(1.0, 38 / degrees)

    heights = world.positions[:, FEET, 1] / clip.rig.scale
    low = 1 - smoothstep((heights - heights.min(axis=1, keepdims=True) - 0.03) / 0.1)
    amount = np.where(clip.animated[FEET], written, unwritten) * low * grounded[:, None] * legs
    amount = smooth(amount, _BLUR_SECONDS * clip.fps)
    feet = rot.multiply(rot.from_rotvec(tilt * amount[..., None]), world.rotations[:, FEET])
    rotations = clip.rotations.copy()
    ankles = rot.multiply(rot.inverse(world.rotations[:, SHINS]), feet)
    rotations[:, FEET] = np.where(clip.animated[FEET, None], ankles, clamp(ankles, FEET))
    return rotations


def clear_swings(
    clip: Clip, world: WorldPose, underside: Underside, grounded: Floats, legs: Mask
) -> Clip:
    """Keep a foot that the author lifted for a step off the floor until the step is over.

    A foot that never leaves the floor is left to slide, and to be reported.
    """
    heights, scale = underside.foot_heights, clip.rig.scale
    above = (heights - heights[:, ::-1]) / scale
    if above.max() <= ON_FLOOR:
        return clip
    on_feet = heights.min(axis=1) <= underside.bearing.min(axis=1)
    clearance = _CLEARANCE * smoothstep(underside.parting_speeds(clip.fps) / scale / _SWING_SPEED)
    swinging = ~underside.stance(clip.fps, scale)
    for foot in np.flatnonzero(legs):
        short = np.zeros(clip.frames)
        for start, stop in runs(swinging[:, foot] & on_feet):
            if above[start:stop, foot].max() > ON_FLOOR:
                short[start:stop] = np.maximum(clearance - above[:, foot], 0.0)[start:stop]
        if short.max() > 1e-3:
            rise = envelope(short * grounded * scale, _SWING_EASE_SECONDS * clip.fps)
            ankle = world.positions[:, FEET[foot]] + rise[:, None] * UP
            turned = world.rotations[:, FEET[foot]]
            clip = replace(
                clip,
                rotations=place_foot(clip.rig, clip.rotations, world, SIDES[foot], ankle, turned),
            )
    return clip


def bend_toes(clip: Clip, world: WorldPose) -> Clip:
    """Keep the toes out of the floor when a heel lifts."""
    # The rows of a rotation's matrix are the world's axes as the bone sees them.
    up = rot.to_matrix(world.rotations[:, FEET])[..., 1, :]
    pitch = np.arctan2(-up[..., 2], up[..., 1])
    low = 1 - smoothstep((world.positions[:, TOES, 1] / clip.rig.scale - 0.025) / 0.06)
    bend = np.clip(pitch, 0.0, 1.0) * low * smoothstep((2.0 - pitch) / 0.5) * ~clip.animated[TOES]
    if bend.max() < 1e-3:
        return clip
    rotations = clip.rotations.copy()
    rotations[:, TOES] = rot.multiply(rot.about(-LEFT, bend), rotations[:, TOES])
    return replace(clip, rotations=rotations)


def plant_feet(clip: Clip, world: WorldPose, contacts: Mask, settle: Floats) -> Clip:
    """Hold each foot where it is through each of its contacts, and lower it by `settle` metres.

    `contacts` and `settle` are (frames, 2). The hips sink if a leg would not otherwise reach.
    """
    sideways = world.direct(np.array(FEET), LEFT)
    headings = np.unwrap(np.arctan2(-sideways[..., 2], sideways[..., 0]), axis=0)
    turns = _undo_drift(clip, headings[..., None], contacts, _WIDEST_TURN)[..., 0]
    turned = world.rotations.copy()
    turned[:, FEET] = rot.multiply(rot.about(UP, turns), turned[:, FEET])

    paths = accumulate(Underside.of(clip.rig, WorldPose(world.positions, turned)).slips())
    shifts = _undo_drift(clip, paths, contacts, np.inf) - settle[..., None] * UP
    if np.abs(shifts).max() < 5e-4 and np.abs(turns).max() < 2e-3:
        return clip
    moved = (np.abs(shifts).max(axis=(0, 2)) > 0) | (np.abs(turns).max(axis=0) > 0)
    ankles = world.positions[:, FEET] + shifts
    longest = _longest_legs(clip)
    sink = _hips_sink(clip, world.positions[:, THIGHS] - ankles, longest, contacts)
    legs = ankles + sink[:, None, None] * UP - world.positions[:, THIGHS]
    ankles = world.positions[:, THIGHS] + unit(legs) * np.minimum(length(legs), longest)[..., None]
    rotations = clip.rotations
    for foot in np.flatnonzero(moved | (contacts.any(axis=0) & (sink.max() > 0))):
        target = ankles[:, foot]
        rotations = place_foot(
            clip.rig, rotations, world, SIDES[foot], target, turned[:, FEET[foot]]
        )
    return replace(clip, rotations=rotations, root=clip.root - sink[:, None] * UP)


def _undo_drift(clip: Clip, values: Floats, contacts: Mask, most: float) -> Floats:
    """Return what holds (frames, 2, d) values still in each contact, and fades out after it."""
    offsets = np.zeros_like(values)
    release = max(1, round(_RELEASE_SECONDS * clip.fps))
    for foot in range(2):
        held = np.zeros(clip.frames, dtype=bool)
        near = held.copy()
        for start, stop in runs(contacts[:, foot]):
            stretch = values[start:stop, foot]
            if np.ptp(stretch, axis=0).max() <= most:
                anchor = 0 if start == 0 else -1 if stop == clip.frames else len(stretch) // 2
                offsets[start:stop, foot] = stretch[anchor] - stretch
                held[start:stop] = near[max(0, start - release) : stop + release] = True
        known = held | ~near
        if not known.all():
            offsets[:, foot] = interpolate(clip.times[known], offsets[known, foot], clip.times)
    return offsets


def _longest_legs(clip: Clip) -> Floats:
    """Return how far each hip may be from its ankle: (frames, 2).

    The last millimetres of a leg's reach take many degrees at the knee, which would snap straight.
    So a knee gives up no more than half of its bend.
    """
    knees = rot.slerp(clip.rotations[:, SHINS], rot.identity(clip.frames, 2), np.array(0.5))
    return length(clip.rig.offsets[SHINS] + rot.rotate(knees, clip.rig.offsets[FEET]))


def _hips_sink(clip: Clip, to_hips: Vectors, longest: Floats, contacts: Mask) -> Floats:
    """Return how far the hips must come down for the planted feet to be in reach: (frames,)."""
    highest = np.sqrt(np.maximum(longest**2 - length(to_hips * FLAT) ** 2, 0.0))
    needed = np.clip(to_hips[..., 1] - highest, 0.0, 0.08 * clip.rig.scale) * contacts
    needed = (needed * smoothstep((to_hips[..., 1] / longest - 0.5) / 0.2)).max(axis=1)
    return envelope(needed, _RELEASE_SECONDS * clip.fps)
