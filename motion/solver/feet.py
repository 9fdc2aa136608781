"""Feet on the floor: level, bent at the toes, and still while they are planted."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from .. import rotations as rot
from ..arrays import (
    FLAT,
    LEFT,
    UP,
    Floats,
    Mask,
    Vectors,
    accumulate,
    cross,
    length,
    runs,
    unwrapped,
)
from ..body.bones import FEET, SHINS, SIDES, THIGHS, TOES
from ..body.ik import bend_legs
from ..body.joints import FROM_T_POSE
from ..body.kinematics import WorldPose
from ..body.limits import EXTREME, clamp, joint_angles, overshoot
from ..body.support import ON_FLOOR, SOLE_PARTS, slips_of, soles_of, toe_tips
from ..clip import Clip
from ..clip.contacts import find_contacts
from ..clip.draft import Draft
from ..clip.resting import supported
from ..curves import envelope, interpolate_all, rise, smooth, smoothstep
from .bearing import led_by_goals, lift_feet

_THIGHS, _SHINS, _FEET, _TOES = np.array([THIGHS, SHINS, FEET, TOES])

# A pair is a band: the effect is whole at its second number and absent at its first.
_GROUNDED_LIFT = (0.1, 0.0)
_BACKWARD_KNEE = -12.0
"""Degrees. A leg that is bent back farther is a fault to report, and is left as written."""

_EASED_TILT = (20.0, 8.0)
"""Degrees of tilt at which a sole whose ankle the author wrote is laid flat."""
_LEVELLED_TILT, _MOST_LEVELLING = (80.0, 50.0), 38.0
"""The same for an unwritten ankle, and the most that it turns for that."""
_LOW_FOOT = (0.13, 0.03)
"""Metres above the lower foot at which the other is levelled too."""
_LEVELLING_SECONDS = 0.05

_CLEARANCE, _SWING_SPEED, _SWING_EASE_SECONDS = 0.025, 2.0, 0.15
"""A swinging foot clears the floor by these metres once it moves at these metres a second."""

_LOW_TOES = (0.085, 0.025)
_MOST_TOE_BEND, _UPTURNED_FOOT = np.radians(57.0), (np.radians(115.0), np.radians(86.0))
"""Toes bend no farther than this, and not at all on a foot that has tipped right over."""

_TOES_GIVE, _LEVEL_SHIN = 0.018, (0.15, 0.3)
"""The metres by which toes may press into the floor, and must be behind a knee for it to help."""

_HOVER, _HOVER_SECONDS = (0.03, 0.012), 0.08
"""Metres at which a foot is off the floor only because the angles do not quite add up."""
_WIDEST_TURN = np.radians(20.0)
"""A planted foot that turns farther than this was meant to pivot."""
_RELEASE_SECONDS = 0.25
_STILL_METRES, _STILL_RADIANS, _NO_DRIFT = 5e-4, 2e-3, 1e-12
_DEEPEST_SINK, _UPRIGHT_LEG = 0.08, (0.5, 0.7)
"""The most that the hips come down, for a leg whose height is this share of its length."""


class Footing(NamedTuple):
    """When and on which legs the solver may work on a draft's feet."""

    grounded: Floats
    """(frames,): 1 on the floor, and 0 in the air."""
    legs: Mask
    """(2,): the sound ones. The solver must not hide a fault that it should report."""

    @classmethod
    def of(cls, draft: Draft) -> Self:
        bones = [*THIGHS, *SHINS, *FEET]
        angles = joint_angles(draft.pose.rotations[:, bones], bones)
        worst = overshoot(angles, bones, EXTREME).max(axis=0).reshape(3, 2, -1).max(axis=(0, 2))
        sound = (worst <= 0) & (angles[:, 2:4, 0].min(axis=0) > _BACKWARD_KNEE)
        grounded = np.ones(len(angles)) if draft.lift is None else rise(draft.lift, _GROUNDED_LIFT)
        return cls(grounded, sound)


def level(footing: Footing, clip: Clip) -> Clip:
    """Turn the ankles so that soles near the floor lie flat on it.

    An ankle that the author wrote is only eased the last few degrees, so tiptoes and taps stay.
    """
    world, written = clip.body, clip.animated[_FEET]
    ups = world.direct(np.concatenate([_FEET, _SHINS]), UP)
    sines = np.hypot(ups[..., 0], ups[..., 2])
    tilts = np.degrees(np.arctan2(sines, ups[..., 1]))
    degrees, shin = tilts[:, :2], tilts[:, 2:]
    eased = rise(degrees, _EASED_TILT) * np.minimum(1.0, shin / np.maximum(degrees, 1e-6))
    unwritten = rise(degrees, _LEVELLED_TILT) / np.maximum(1.0, degrees / _MOST_LEVELLING)

    heights = world.positions[:, _FEET, 1] / clip.rig.scale
    low = np.maximum(rise(heights - heights[:, ::-1], _LOW_FOOT), led_by_goals(clip)[:, ::-1])
    amount = np.where(written, eased, unwritten) * low * footing.grounded[:, None] * footing.legs
    amount = smooth(amount, _LEVELLING_SECONDS * clip.fps)
    turn = amount * np.radians(degrees) / np.maximum(sines[:, :2], 1e-12)
    levelling = rot.from_rotvec(cross(ups[:, :2], UP) * turn[..., None])
    feet = rot.multiply(levelling, world.rotations[:, _FEET])
    ankles = rot.multiply(rot.inverse(world.rotations[:, _SHINS]), feet)
    if not written.all():
        ankles = np.where(written[:, None], ankles, clamp(ankles, FEET))
    return clip.with_feet(ankles=ankles)


def clear_swings(footing: Footing, clip: Clip) -> Clip:
    """Keep a foot that the author lifted for a step off the floor until the step is over.

    A foot that never leaves the floor is left to slide, and to be reported.
    """
    underside = clip.underside
    heights, scale = underside.foot_heights, clip.rig.scale
    above = (heights - heights[:, ::-1]) / scale
    if above.max() <= ON_FLOOR:
        return clip
    on_feet = heights.min(axis=1) <= underside.bearing.min(axis=1)
    clearance = _CLEARANCE * smoothstep(underside.parting_speeds(clip.fps) / scale / _SWING_SPEED)
    swinging = ~underside.stance(clip.fps, scale)
    lifts = np.zeros((clip.frames, 2))
    for foot in np.flatnonzero(footing.legs):
        short, lacking = np.zeros(clip.frames), np.maximum(clearance - above[:, foot], 0.0)
        for start, stop in runs(swinging[:, foot] & on_feet):
            if above[start:stop, foot].max() > ON_FLOOR:
                short[start:stop] = lacking[start:stop]
        if short.max() > 1e-3:
            short *= footing.grounded * scale
            lifts[:, foot] = envelope(short, _SWING_EASE_SECONDS * clip.fps)
    return lift_feet(clip, lifts)


def bend_toes(clip: Clip) -> Clip:
    """Keep the toes out of the floor when a heel lifts."""
    world = clip.body
    # The way up as each foot sees it.
    x, y, z, w = world.rotations[:, _FEET].T
    pitch = np.arctan2(2 * (x * w - y * z), 1 - 2 * (x * x + z * z)).T
    if pitch.max() < 1e-3:
        return clip
    low = rise(world.positions[:, _TOES, 1] / clip.rig.scale, _LOW_TOES) * ~clip.animated[_TOES]
    bend = pitch.clip(0.0, _MOST_TOE_BEND) * low * rise(pitch, _UPTURNED_FOOT)
    if bend.max() < 1e-3:
        return clip
    toes = rot.multiply(rot.about(-LEFT, bend), clip.rotations[:, _TOES])
    return clip.with_feet(toes=toes)


def lift_toes(clip: Clip) -> Clip:
    """Bend the knees of one who kneels or lies, by as much as keeps the toes out of the floor."""
    if not clip.supports:
        return clip
    world, rotations = clip.body, clip.rotations.copy()
    tips, hinge = toe_tips(clip.rig, world), FROM_T_POSE.axes[_SHINS, 0]
    turning = rot.rotate(world.rotations[:, THIGHS], hinge)
    lever = cross(turning, tips - world.positions[:, _SHINS])[..., 1]
    sunk = np.maximum(-tips[..., 1] - _TOES_GIVE * clip.rig.scale, 0.0)
    bend = sunk * rise(lever / clip.rig.scale, _LEVEL_SHIN) / np.maximum(lever, 1e-3)
    if not bend.any():
        return clip
    for foot, side in enumerate(SIDES):
        rests = supported(clip, parts=(f"{side}_toes", f"{side}_foot")) * 1.0
        needed, held = (envelope(v, _SWING_EASE_SECONDS * clip.fps) for v in (bend[:, foot], rests))
        bend[:, foot] = needed * (1 - held)
    rotations[:, _SHINS] = rot.multiply(rot.about(hinge, bend), rotations[:, _SHINS])
    return replace(clip, rotations=rotations)


def plant(footing: Footing, clip: Clip) -> Clip:
    """Find when each foot is planted, and hold it still then. A hovering foot comes down."""
    soles = clip.underside.points[:, :SOLE_PARTS]
    if np.abs(soles - soles[0] * FLAT).max() < _STILL_METRES / 4:
        return replace(clip, contacts=np.tile(footing.legs, (clip.frames, 1)))
    heights = clip.underside.foot_heights - clip.underside.bearing.min(axis=1, keepdims=True)
    hover = heights * rise(heights / clip.rig.scale, _HOVER)
    # A foot on its way up or down passes these heights too, and must not be snatched at.
    settle = np.minimum(heights, smooth(hover, _HOVER_SECONDS * clip.fps))
    return hold_still(clip, find_contacts(clip) & footing.legs, settle * footing.legs)


def hold_still(clip: Clip, contacts: Mask, settle: Floats) -> Clip:
    """Hold each foot where it is through each of its contacts, and lower it by `settle` metres.

    `contacts` and `settle` are (frames, 2). The hips sink if a leg would not otherwise reach.
    """
    world, clip = clip.body, replace(clip, contacts=contacts)
    turns = _undo_drift(clip, unwrapped(world.foot_headings)[..., None], _WIDEST_TURN)[..., 0]
    feet = world.rotations[:, _FEET]
    if turns.any():
        turned = world.rotations.copy(order="K")
        turned[:, _FEET] = feet = rot.multiply(rot.about(UP, turns), feet)
        slips = slips_of(soles_of(clip.rig, WorldPose(world.positions, turned)))
    else:
        slips = clip.underside.slips()

    shifts = _undo_drift(clip, accumulate(slips))
    shifts[..., 1] -= settle
    if np.abs(shifts).max() < _STILL_METRES and np.abs(turns).max() < _STILL_RADIANS:
        return clip
    legs = world.positions[:, _FEET] + shifts - world.positions[:, _THIGHS]
    longest = _longest_legs(clip)
    sink = _hips_sink(clip, -legs, longest, contacts)
    legs[..., 1] += sink[:, None]
    legs *= np.minimum(longest / np.maximum(length(legs), 1e-12), 1.0)[..., None]
    moved = (length(shifts) + np.abs(turns) + contacts * sink.max()).max(axis=0) > 0
    rotations = bend_legs(clip.rig, clip.rotations, legs, feet, moved)
    return clip.with_rotations(rotations, root=clip.root - sink[:, None] * UP)


def _undo_drift(clip: Clip, values: Floats, most: float | None = None) -> Floats:
    """Return what holds (frames, 2, d) values still in each contact, and fades out after it.

    A contact over which they range by more than `most` is left alone.
    """
    offsets, fading = np.zeros(values.shape), {}
    release = max(1, round(_RELEASE_SECONDS * clip.fps))
    for foot, contacts in enumerate(np.asarray(clip.contacts).T):
        held, far = np.zeros(clip.frames, dtype=bool), np.ones(clip.frames, dtype=bool)
        for start, stop in runs(contacts):
            stretch = values[start:stop, foot]
            if most is None or stretch.max() - stretch.min() <= most:
                anchor = 0 if start == 0 else -1 if stop == clip.frames else len(stretch) // 2
                offsets[start:stop, foot] = stretch[anchor] - stretch
                held[start:stop], far[max(0, start - release) : stop + release] = True, False
        if np.abs(offsets[:, foot]).max() < _NO_DRIFT:
            offsets[:, foot] = 0.0
        elif not (known := held | far).all():
            fading[foot] = clip.times[known], offsets[known, foot], False
    if fading:
        offsets[:, list(fading)] = interpolate_all([*fading.values()], clip.times).swapaxes(0, 1)
    return offsets


def _longest_legs(clip: Clip) -> Floats:
    """Return how far each hip may be from its ankle: (frames, 2).

    The last millimetres of a leg's reach take many degrees at the knee, which would snap straight.
    So a knee gives up no more than half of its bend.
    """
    halfway = rot.normalise(rot.canonical(clip.rotations[:, _SHINS]) + rot.IDENTITY)
    return length(clip.rig.offsets[_SHINS] + rot.rotate(halfway, clip.rig.offsets[_FEET]))


def _hips_sink(clip: Clip, to_hips: Vectors, longest: Floats, contacts: Mask) -> Floats:
    """Return how far the hips must come down for the planted feet to be in reach: (frames,)."""
    x, y, z = to_hips.transpose(2, 0, 1)
    highest = np.sqrt(np.maximum(longest * longest - x * x - z * z, 0.0))
    needed = (y - highest).clip(0.0, _DEEPEST_SINK * clip.rig.scale) * contacts
    needed = np.maximum(*(needed * rise(y / longest, _UPRIGHT_LEG)).T)
    return envelope(needed, _RELEASE_SECONDS * clip.fps)
