"""Steps: each foot swings to its next place, and hips, legs and idle arms go along."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import (
    FLAT,
    LEFT,
    UP,
    Floats,
    Mask,
    Quats,
    Vectors,
    dot,
    length,
    paces,
    runs,
    unwrapped,
)
from ..body import ik
from ..body.bones import BONE, FEET, SHINS, SIDES, THIGHS, arm_bones
from ..body.flesh import BALLS
from ..body.joints import FROM_T_POSE
from ..body.limits import clamp
from ..clip import Clip
from ..clip.draft import Draft, Step
from ..clip.support import Support
from ..curves import envelope, rise, smooth, smooth_path, smoothstep
from .footfalls import HELD_UP, Footfalls, footfalls

_THIGHS, _SHINS, _FEET = np.array([THIGHS, SHINS, FEET])
_FULL_JUMP = 0.4
"""The seconds of flight that need a full crouch."""
_DOWN = 0.02
_ONLY_A_TWIST = np.radians(60.0)
"""A pelvis that turns by less than this twists over the feet, and by more leads them."""
_BLUR_SECONDS, _SWAY, _ONTO_THE_NEW_FOOT = 0.13, 0.55, 0.07
_HEEL_UP, _TRAILING = np.radians(42.0), (0.14, 0.55)
"""The most that a heel lifts, and the metres behind the hips over which it does."""
_TOES_UP, _LEADING = np.radians(14.0), (0.1, 0.35)
_STRAIGHTEST, _SINK_SECONDS = 0.989, 0.3
_LUNGE, _WIDE = 0.13, (0.7, 1.0)
"""The metres by which the hips sink over feet that stay so far apart."""
_GRAVITY, _CROUCH, _CROUCH_SECONDS = 9.81, 0.17, 0.22
_CROUCH_LEAN = np.radians(150.0)
"""How far the pelvis tips forward for each metre of a crouch."""
_ARM_SWING, _HIP_SWING = np.radians(30.0), np.radians(9.0)
"""How far each swings for each metre by which one foot leads."""
_RUNNING, _RUNNING_ELBOW = (1.8, 2.8), np.radians(75.0)
"""The metres a second over which a walk becomes a run, and how far the elbows then bend."""


def facing_forward(draft: Draft, clip: Clip) -> Clip:
    """Take the pelvis's turn out of a clip that has steps, so that it does not drag the feet."""
    if not (draft.steps and (turn := _written_turn(draft)).any()):
        return clip
    rotations = clip.rotations.copy()
    rotations[:, 0] = rot.multiply(rot.about(UP, -turn), rotations[:, 0])
    return clip.with_rotations(rotations)


def _written_turn(draft: Draft) -> Floats:
    return unwrapped(rot.twist_angle(draft.pose.rotations[:, 0], UP))


def take_steps(draft: Draft, clip: Clip) -> Clip:
    """Carry a clip, which stands at the origin, along its steps. What its legs do is added."""
    if not draft.steps:
        return clip
    world, rig, fps, heading = clip.body, clip.rig, clip.fps, _written_turn(draft)
    feet = footfalls(draft.steps, clip, heading)
    if any(step.turn is not None for step in draft.steps) and np.ptp(heading) < _ONLY_A_TWIST:
        heading = heading - heading[0] + smooth(feet.headings.mean(axis=1), _BLUR_SECONDS * fps)
    facing = rot.about(UP, heading)
    middle, flight, crouch = _hips_path(feet, clip)
    lead = dot(feet.places[:, 0] - feet.places[:, 1], _ahead(heading)) / rig.stride
    speed = np.hypot(*paces(middle).T[::2]) * (fps / rig.stride)
    runs_at_all = speed.max() > _RUNNING[0] and not crouch.any()
    running = smooth(rise(speed, _RUNNING), 2 * _BLUR_SECONDS * fps) if runs_at_all else 0 * speed

    hover = _hovering(clip)
    down = clip.underside.foot_heights - hover < _DOWN * rig.scale
    strays = _strays(clip, down)
    root = middle + rot.rotate(facing, clip.root - (strays[:, 0] + strays[:, 1]) / 2)
    root[:, 1] += flight - crouch
    turns = rot.about(UP, feet.headings)
    own = world.positions[:, _FEET] - strays - rig.positions[_FEET] * LEFT
    ankles = feet.places + rot.rotate(turns, own)
    ankles[..., 1] += feet.lifts + flight[:, None] - hover
    soles = rot.multiply(turns, world.rotations[:, _FEET])
    if not clip.animated[_FEET].all():
        ankles, soles = _rolled(clip, ankles, soles, root, feet)

    lead = smooth(lead, 0.05 * fps) * rise(speed, (0.1, 0.5))
    rotations = _going_along(clip, facing, lead, running, crouch)
    clip = clip.with_rotations(rotations, root=root, contacts=(feet.swings == 0) & down)
    return _on_feet(clip, ankles, soles, feet.headings - heading[:, None])


def _ahead(headings: Floats) -> Vectors:
    """Return the level direction of each heading."""
    ahead = np.zeros((*headings.shape, 3))
    ahead[..., 0], ahead[..., 2] = np.sin(headings), np.cos(headings)
    return ahead


def _hovering(clip: Clip) -> Floats:
    """Return the heights of feet that uneven tracks leave just off the floor: (frames, 2)."""
    heights = clip.underside.foot_heights
    hover = np.zeros_like(heights)
    for foot in range(2) if not clip.supports else ():
        for start, stop in runs(heights[:, foot] > 1e-3):
            if heights[start:stop, foot].max() < HELD_UP * clip.rig.scale:
                hover[start:stop, foot] = heights[start:stop, foot]
    return hover


def _strays(clip: Clip, down: Mask) -> Vectors:
    """Return how far the tracks alone move each foot over the floor: (frames, 2, 3)."""
    strays = np.zeros((clip.frames, 2, 3))
    if clip.supports:  # A foot that goes back to kneel is meant to.
        return strays
    for foot in range(2):
        frames = down[:, foot].nonzero()[0]
        for axis in (0, 2) if len(frames) else ():
            ball = clip.underside.soles[frames, foot, 1, axis]
            strays[:, foot, axis] = np.interp(np.arange(clip.frames), frames, ball - ball[0])
    return strays


def support_raised_feet(steps: Sequence[Step], clip: Clip) -> Clip:
    """Return the clip with a support for each time that a foot stands above the floor."""
    supports = [
        Support(
            part=f"{step.foot}_toes",
            on="step",
            height=step.point[1],
            start=step.time,
            end=float(clip.times[stop - 1]),
        )
        for step in steps
        if step.point[1] > 0.02 and clip.contacts is not None
        for start, stop in runs(clip.contacts[:, SIDES.index(step.foot)])
        if start <= clip.frame_at(step.time) + 1 < stop
    ]
    return replace(clip, supports=(*clip.supports, *supports)) if supports else clip


def _hips_path(feet: Footfalls, clip: Clip) -> tuple[Vectors, Floats, Floats]:
    """Return the point under the hips, their height in flight, and their dip around a jump."""
    fps, swinging = clip.fps, feet.swings > 0
    left, right = feet.places.swapaxes(0, 1)
    apart, blur = (left - right) * FLAT, _BLUR_SECONDS * fps
    sideways = _ahead(feet.headings.dot((0.5, 0.5)) + np.pi / 2)
    onto_left = smooth(swinging.dot((-0.5, 0.5)), blur)
    sway = sideways * (_SWAY * onto_left * dot(apart, sideways).clip(-0.3, 0.3))[:, None]
    middle = (left + right) / 2 + apart * (_ONTO_THE_NEW_FOOT * feet.newest)[:, None]
    middle = smooth_path(middle, blur) + sway
    if (width := length(apart) / clip.rig.stride).max() > _WIDE[0]:
        wide = smooth(rise(width, _WIDE) * ~swinging.any(axis=1), 1.5 * blur)
        middle[:, 1] -= _LUNGE * clip.rig.stride * wide

    flight, dips = np.zeros((2, clip.frames))
    for start, stop in runs(swinging[:, 0] & swinging[:, 1]):
        seconds = np.arange(1, stop - start + 1) / fps
        flight[start:stop] = _GRAVITY / 2 * seconds * (seconds[-1] + 1 / fps - seconds)
        if np.ptp(feet.swings[start]) < 0.3 and not clip.animated[SHINS].all():
            for at in (clip.times[start] - _CROUCH_SECONDS, clip.times[stop - 1] + _CROUCH_SECONDS):
                width = (
                    np.where((clip.times < at) == (at < clip.times[start]), 2.0, 1.0)
                    * _CROUCH_SECONDS
                )
                depth = min(seconds[-1] / _FULL_JUMP, 1.0) ** 2
                dips = np.maximum(dips, depth * smoothstep(1 - np.abs(clip.times - at) / width))
    return middle, flight, _CROUCH * clip.rig.stride * dips


def _rolled(
    clip: Clip, ankles: Vectors, soles: Quats, root: Vectors, feet: Footfalls
) -> tuple[Vectors, Quats]:
    """Lift the heel of a foot that trails, and the toes of one that is about to land in front."""
    forward = _ahead(feet.headings)
    ahead = dot(ankles - root[:, None], forward) / clip.rig.stride
    if ahead.min() >= -_TRAILING[0] and ahead.max() <= _LEADING[0]:
        return ankles, soles
    landing = smooth((feet.swings > 0.5).astype(float), 0.03 * clip.fps) * (feet.swings > 0)
    toes_up = _TOES_UP * rise(ahead, _LEADING) * landing * (1 - feet.swings**4)
    pitch = (_HEEL_UP * rise(-ahead, _TRAILING) - toes_up) * ~clip.animated[_FEET]
    roll = rot.about(forward[..., ::-1] * (1, 0, -1), pitch)
    to_ball = rot.rotate(soles, np.array([BALLS[side].offset(clip.rig) for side in SIDES]))
    onto_ball = (to_ball - rot.rotate(roll, to_ball)) * (pitch > 0)[..., None]
    return ankles + onto_ball, rot.multiply(roll, soles)


def _going_along(clip: Clip, turn: Quats, lead: Floats, running: Floats, crouch: Floats) -> Quats:
    """Return the rotations with the body turned, and with pelvis and idle arms in the stride."""
    rotations, spine = clip.rotations.copy(), BONE["spine"]
    swung = rot.about(UP, -_HIP_SWING * lead)
    if (lean := _CROUCH_LEAN / clip.rig.stride * crouch + np.radians(8.0) * running).any():
        swung = rot.multiply(swung, rot.about(LEFT, lean))
    rotations[:, 0] = rot.multiply(rot.multiply(turn, rotations[:, 0]), swung)
    rotations[:, spine] = rot.multiply(rot.about(UP, 1.5 * _HIP_SWING * lead), rotations[:, spine])
    for sign, side in zip((1, -1), SIDES, strict=True):
        upper, lower = arm_bones(side)[1:3]
        if not (clip.animated[upper] or clip.animated[lower]):
            back = sign * _ARM_SWING * lead
            bend = _RUNNING_ELBOW * running + 0.7 * np.maximum(-back, 0.0)
            rotations[:, upper] = rot.multiply(rot.about(LEFT, back), rotations[:, upper])
            rotations[:, lower] = rot.multiply(
                rot.about(FROM_T_POSE.axes[lower, 0], bend), rotations[:, lower]
            )
    return rotations


def _on_feet(clip: Clip, ankles: Vectors, soles: Quats, toes_out: Floats) -> Clip:
    """Lower the hips until both ankles are in reach, and bend the legs to them."""
    offsets, swinging, ease = clip.rig.offsets, ~np.asarray(clip.contacts), _SINK_SECONDS * clip.fps
    legs = ankles - clip.root[:, None] - rot.rotate(clip.rotations[:, :1], offsets[_THIGHS])
    # These are (feet, frames), on which NumPy finds the greater of two feet more quickly.
    x, below, z = legs.T
    aside, longest = x * x + z * z, length(offsets[_SHINS] + offsets[_FEET])[:, None]

    def sinking(share: Floats | float) -> Floats:
        reach = (longest * share) ** 2
        lacking = -below - np.sqrt(np.maximum(reach - aside, reach / 9))
        return envelope(lacking.max(axis=0, initial=0.0), ease)

    # A knee that is quite straight would snap as its foot lifts.
    moving = ((aside > (0.08 * clip.rig.stride) ** 2) | swinging.T).any(axis=0)
    soft = np.minimum(envelope(moving * 2.0, ease), 1.0)
    sink = sinking(1 - (1 - _STRAIGHTEST) * soft)
    if not clip.loop:
        within = clip.fade(_BLUR_SECONDS)
        sink = sinking(1.0) * (1 - within) + sink * within
    legs[..., 1] += sink[:, None]
    rotations = clip.rotations.copy()
    rotations[:, _THIGHS] = rot.multiply(rot.about(UP, toes_out), rotations[:, _THIGHS])
    rotations = ik.bend_legs(clip.rig, rotations, legs, soles)
    ends = rotations[:, _FEET]
    rotations[:, _FEET] = np.where(swinging[..., None], clamp(ends, FEET), ends)
    animated = clip.animated.copy()
    animated[[0, *THIGHS, *SHINS]] = True
    return clip.with_rotations(rotations, root=clip.root - sink[:, None] * UP, animated=animated)
