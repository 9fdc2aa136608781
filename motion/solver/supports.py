"""A body that rests on its supports: each part stays on its spot, and the feet where they stand."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import FLAT, FORWARD, UP, Floats, Mask, Vectors, accumulate, length, runs
from ..body.bones import BONE, FEET, SHINS, SIDES
from ..body.joints import JOINT_OF
from ..body.kinematics import WorldPose
from ..body.limits import joint_angles
from ..body.pads import PADS, Pad
from ..clip import Clip
from ..clip.draft import Draft
from ..clip.easing import influence
from ..clip.resting import Rest, rests
from ..clip.support import TRUNK, Support
from ..curves import envelope
from .feet import Footing
from .whole_body import Misses, Stiffness, along, least_change, pressure

_CARRIERS = ("hand", "elbow", "toes", "foot", "knee", "chest", "belly", "back", "hips")
"""Of the parts that rest at one time, the trunk or else the first to arrive places the body."""
_STIFFNESS = {
    "root": (4.0, 4.0, 4.0),
    "pelvis": (30.0, 30.0, 0.0),
    "spine": (25.0, 0.0, 0.0),
    "head": (3.0, 0.0, 0.0),
    "shoulder": (1.0, 1.0, 1.0),
    "elbow": (3.0, 0.0, 0.2),
    "wrist": (0.05, 0.3, 0.0),
    "hip": (3.0, 6.0, 6.0),
    "knee": (2.0, 0.0, 0.0),
    "ankle": (0.5, 1.0, 0.0),
}
_LOOSE_PELVIS = (1.5, 10.0, 0.0)
"""Its stiffness when the trunk lies or leans on something, and so has to tip to fit."""

_WRITTEN_ELBOW, _FOREARMS = (25.0, 0.0, 0.2), [BONE[side + "LowerArm"] for side in SIDES]

_STANDING, _NEARLY_STANDING = 0.02, 0.13
"""The metres below which a foot is on the floor, and below which a still one is put there."""
_STILL, _SLOW, _BRIEFEST_STAND = 0.12, 0.45, 0.2
"""Metres a second for a foot at each of those heights, and the seconds that it must stay."""
_LONGEST_SLIP, _ALMOST_FLAT = 0.15, 0.07
"""A foot that moves farther was meant to. One whose heel and ball differ by less is laid flat."""
_LYING_FLAT = 0.12
"""How much it counts that a heel or the fingers are down, which a joint's limit may prevent."""
_LETTING_GO, _STRAIGHT_KNEE = 0.35, 30.0

_SEATED, _TOUCHING, _SETTLING = 0.17, 0.03, 0.15
"""Hips that stay below the first metres are meant to sit, once slower than the last a second."""
_FROM_THE_FEET, _BRIEFEST_SIT, _AMISS = 0.2, 0.8, 0.05
_HELD_UP = 0.1
"""Hips that rise more than these metres off the floor are held up on purpose."""
_BELOW_THE_WAIST = ("root", "pelvis", "hip", "knee", "ankle")

_PARTS = [part for part in PADS if part not in ("chest", "belly") and not part.endswith("toes")]
_BALLS = Pad(
    *(np.concatenate([getattr(PADS[p], f) for p in _PARTS]) for f in ("bones", "offsets", "radii"))
)
_FIRST = dict(
    zip(_PARTS, accumulate(np.array([len(PADS[p].bones) for p in _PARTS])).tolist(), strict=False)
)
_FIRST |= {"chest": _FIRST["back"], "belly": _FIRST["hips"]}
_FIRST |= {f"{side}_toes": _FIRST[f"{side}_foot"] for side in SIDES}


def seat_on_floor(draft: Draft, footing: Footing, clip: Clip) -> Clip:
    """Rest the hips on the floor if they come down to it, and then hover or are dragged."""
    given = clip.supports or any(axis is not None for axis in draft.path)
    if given or not footing.legs.all() or clip.root[:, 1].min() > 2 * _SEATED * clip.rig.scale:
        return clip
    world, scale = clip.body, clip.rig.scale
    hips, back, *hands = (
        (PADS[part].centres(clip.rig, world)[:, 0, 1] - PADS[part].flesh(clip.rig)[0]) / scale
        for part in ("hips", "back", "left_hand", "right_hand")
    )
    # Low hips hang in a squat, a bridge or a push-up, where something else holds them up.
    to_feet = length((world.positions[:, FEET].mean(axis=1) - clip.root) * FLAT) / scale
    hanging = (to_feet < _FROM_THE_FEET) | (np.min([back, *hands], axis=0) < 2 * _TOUCHING)
    for start, stop in runs(hanging & (hips >= _TOUCHING)):
        hanging[start:stop] = hips[start:stop].max() > _HELD_UP
    hanging |= world.direct(0, FORWARD)[:, 1] < -0.5
    low = (hips < _TOUCHING) | ((hips < 1.5 * _SEATED) & ~hanging)
    slow = np.abs(np.gradient(hips)) * clip.fps < _SETTLING
    settled = low & ((hips < _TOUCHING) | (slow & (hips < _SEATED)))
    stays = [clip.times[start + np.flatnonzero(settled[start:stop])] for start, stop in runs(low)]
    supports = tuple(
        Support(part="hips", on="floor", start=float(times[0]), end=float(times[-1]))
        for times in stays
        if len(times) and np.ptp(times) > _BRIEFEST_SIT
    )
    seated = replace(clip, supports=supports)
    if all(rest.miss(seated).max() < _AMISS * scale for rest in rests(seated)):
        return clip
    return _rest(seated, {kind: _STIFFNESS[kind] for kind in _BELOW_THE_WAIST})


def rest_on_supports(clip: Clip) -> Clip:
    """Return the clip with each supported part on its surface, as nearly as its joints allow."""
    if not clip.supports:
        return clip
    leans = ("back", "chest", "belly", "hand", "elbow")
    tips = any(s.part.endswith(leans) and s.on != "bar" for s in clip.supports)
    stiffness = _STIFFNESS | ({"pelvis": _LOOSE_PELVIS} if tips else {})
    if clip.animated[_FOREARMS].any():
        stiffness |= {"elbow": _WRITTEN_ELBOW}
    return _rest(clip, stiffness)


def _rest(clip: Clip, stiffness: Stiffness) -> Clip:
    clip = clip.shifted(_against_drift(clip) + _onto_bars(clip)[:, None] * UP)
    resting = rests(clip)
    targets = _BALLS.centres(clip.rig, clip.body)
    axes = np.zeros((*targets.shape, 3))
    standing = _standing(clip, resting)
    for foot, side in enumerate(SIDES):
        soles = slice(_FIRST[f"{side}_foot"], _FIRST[f"{side}_foot"] + 2)
        targets[:, soles], axes[:, soles] = _planted(clip, foot, standing[:, foot])
    for rest in resting:
        first, upright = _FIRST[rest.support.part], np.outer(rest.normal, rest.normal)
        balls = slice(first, first + len(rest.anchored))
        targets[rest.frames, balls] = rest.spot + rest.pad.flesh(clip.rig)[:, None] * rest.normal
        axes[rest.frames, balls] = np.where(
            rest.anchored[:, None, None], np.eye(3), _LYING_FLAT * upright
        )

    movable = np.array(
        ["shoulder" in stiffness or "arm" not in JOINT_OF[b].chain for b in _BALLS.bones]
    )

    def wants(world: WorldPose) -> Iterator[Misses]:
        points, floor = _BALLS.centres(clip.rig, world), _BALLS.flesh(clip.rig)
        pressed = along(UP, movable * pressure(floor - points[..., 1]) * (axes[..., 1, 1] < 1))
        yield Misses(_BALLS.bones, points, targets, axes)
        yield Misses(_BALLS.bones, points, np.maximum(points, floor[:, None]), pressed)

    return replace(least_change(clip, wants, stiffness), contacts=standing)


def _against_drift(clip: Clip) -> Vectors:
    """Return the shift along the floor that holds still whatever carries the body: (frames, 3)."""

    def precedence(rest: Rest) -> tuple[bool, int, int]:
        rank = _CARRIERS.index(rest.support.part.rpartition("_")[2])
        return rank >= _CARRIERS.index("chest"), -rest.frames.start, rank

    steps = np.zeros((clip.frames - 1, 3))
    for rest in sorted(filter(_carries, rests(clip)), key=precedence):
        path = rest.pad.centres(clip.rig, clip.body[rest.frames])[:, 0]
        steps[rest.frames.start : rest.frames.stop - 1] = -np.diff(path, axis=0) * FLAT
    return accumulate(steps)


def _carries(rest: Rest) -> bool:
    part, on = rest.support.part, rest.support.on
    if part.endswith(("hand", "elbow")):
        return on in ("floor", "bar")
    return on != "wall" and part.endswith(_CARRIERS)


def _onto_bars(clip: Clip) -> Floats:
    """Return how far the body rises for its hands to be on the bars that it hangs from."""
    heights = np.zeros(clip.frames)
    for rest in rests(clip):
        if rest.support.on == "bar":
            heights[rest.frames] = -rest.gaps(clip)[:, 0, 1]
    return np.where(heights > 0, heights, envelope(heights, _LETTING_GO * clip.fps))


def _standing(clip: Clip, resting: list[Rest]) -> Mask:
    """Return when each foot stands on the floor without having been told to: (frames, 2)."""
    underside, scale = clip.underside, clip.rig.scale
    raised, supported = np.zeros(clip.frames), np.zeros(clip.frames, dtype=bool)
    lying = np.abs(clip.body.direct(0, UP)[:, 1]) < 0.3
    busy = np.stack([influence(clip, f"{side}_leg") > 0 for side in SIDES], axis=1)
    for rest in resting:
        side, _, part = rest.support.part.rpartition("_")
        supported[rest.frames] = True
        if rest.support.on == "bar":
            raised[rest.frames] = np.inf
        elif part in TRUNK and rest.support.on != "wall":
            raised[rest.frames] = -rest.gaps(clip)[:, 0, 1]
        elif part in ("foot", "toes"):
            busy[rest.frames, SIDES.index(side)] = True
    heights = (underside.foot_heights + np.maximum(raised, 0.0)[:, None]) / scale
    slips = length(underside.slips()) * clip.fps / scale
    speeds = np.maximum(
        np.concatenate([slips[:1], slips]),
        np.abs(np.gradient(underside.foot_heights, axis=0)) * clip.fps / scale,
    )
    standing = (heights < _STANDING) & (speeds < _SLOW)
    # A straight leg of one who lies stands on nothing, and stays as high as it is held.
    straight = joint_angles(clip.rotations[:, SHINS], SHINS)[..., 0] < _STRAIGHT_KNEE
    may_stand = supported[:, None] & ~(straight & lying[:, None])
    standing |= (heights < _NEARLY_STANDING) & (speeds < _STILL) & may_stand
    for foot in range(2):
        # Two holds of one foot that met would make it jump from the one to the other.
        away = busy[:, foot] | (raised > _NEARLY_STANDING * scale)
        standing[:, foot] &= envelope(away.astype(float), _LETTING_GO * clip.fps) == 0
        for start, stop in runs(standing[:, foot]):
            standing[start:stop, foot] = stop - start > _BRIEFEST_STAND * clip.fps
    return standing


def _planted(clip: Clip, foot: int, standing: Mask) -> tuple[Vectors, Floats]:
    """Return the targets and axes of a foot's ball and heel, as `Misses` has them."""
    soles, scale = clip.underside.soles[:, foot, ::-1], clip.rig.scale
    path = accumulate(clip.underside.slips()[:, foot])
    targets, axes = soles * FLAT, np.zeros((clip.frames, 2, 3, 3))
    pitch = (soles[:, 1, 1] - soles[:, 0, 1]) / scale
    for start, stop in runs(standing):
        drift, frames = path[start:stop] - path[start], np.arange(start, stop)
        stays = length(drift).max() < _LONGEST_SLIP * scale
        targets[frames] -= drift[:, None] * stays
        steady = (
            np.ptp(pitch[frames]) < _ALMOST_FLAT / 2 and np.abs(pitch[frames]).max() < _ALMOST_FLAT
        )
        axes[frames] = _LYING_FLAT * np.outer(UP, UP) * (steady and stays)
        lowest = (
            np.zeros(len(frames), int) if steady and stays else (pitch[frames] < -1e-3).astype(int)
        )
        axes[frames, lowest] = np.eye(3) if stays else np.outer(UP, UP)
    return targets, axes
