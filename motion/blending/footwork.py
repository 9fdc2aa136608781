"""Feet through a transition: one that is down stays where it is, or else it takes a step."""

from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, UP, Floats, Mask, Quats, Vectors, length, runs, unit, wrapped
from ..body.bones import FEET, SHINS, SIDES, THIGHS, TOES
from ..body.ik import place_foot
from ..body.kinematics import WorldPose
from ..body.support import ON_FLOOR, Underside
from ..clip import Clip
from ..curves import envelope, smoothstep

# Distances are metres on the standard rig.
_FARTHEST_HELD, _WIDEST_HELD = 0.04, np.radians(12.0)
_STEP_SECONDS, _QUICKEST_STEP, _STEP_HEIGHT = 0.36, 0.16, 0.045
_SOON = 0.4
"""A foot that the new clip lifts within these seconds waits for that, and takes no extra step."""
_DEEPEST_SINK, _SINK_SECONDS = 0.12, 0.2
_KNEE_SPEED = np.radians(330.0)


@dataclass(frozen=True)
class _Feet:
    """Both feet in the world. Each array starts with (frames, 2)."""

    toes: Vectors
    """Where the toes' joint is over the floor."""
    height: Floats
    """Of the lowest part of the sole."""
    heading: Floats
    tilt: Quats
    """The foot's rotation without its heading."""

    @classmethod
    def of(cls, clip: Clip, world: WorldPose) -> "_Feet":
        heading = world.foot_headings
        tilt = rot.multiply(rot.about(UP, -heading), world.rotations[:, FEET])
        height = Underside.of(clip.rig, world).foot_heights
        return cls(world.positions[:, TOES] * FLAT, height, heading, tilt)


def keep_footing(blended: Clip, incoming: Clip, seconds: float) -> Clip:
    """Rework the legs of a clip that starts with a transition of `seconds` into `incoming`.

    The two have the same frames, and `incoming` has contacts. The first frame stays as it is.
    """
    world, times, scale = blended.body, blended.times, blended.rig.scale
    free, own = _Feet.of(blended, world), _Feet.of(incoming, incoming.body)
    down = free.height[0] < ON_FLOOR * scale
    own_down = own.height < ON_FLOOR * scale
    standing = down & own_down[0]

    # A foot that stands in both clips follows the new one's, off by what it has yet to make up.
    apart, turned = free.toes[0] - own.toes[0], wrapped(free.heading[0] - own.heading[0])
    misfit = np.maximum(length(apart) / scale / _FARTHEST_HELD, np.abs(turned) / _WIDEST_HELD)
    progress, lift = _steps(times, seconds, misfit, standing, own_down)
    left = 1 - progress
    fading = 1 - smoothstep(times / seconds)[:, None]
    held = _Feet(
        own.toes + apart * left[..., None],
        own.height + (free.height[0] - own.height[0]) * fading + lift * scale,
        own.heading + turned * left,
        rot.slerp(own.tilt, free.tilt[:1], fading),
    )
    swung = _swung(free, own, down, times / seconds, scale)
    feet = _Feet(
        np.where(standing[:, None], held.toes, swung.toes),
        np.where(standing, held.height, swung.height),
        np.where(standing, held.heading, swung.heading),
        np.where(standing[:, None], held.tilt, swung.tilt),
    )
    assert incoming.contacts is not None
    contacts = incoming.contacts & (lift == 0) & (standing | (times >= seconds)[:, None])
    return replace(_stand_on(blended, world, feet), contacts=contacts)


def _steps(
    times: Floats, seconds: float, misfit: Floats, standing: Mask, own_down: Mask
) -> tuple[Floats, Floats]:
    """Return how far each foot has gone to its new place, and its extra height: (frames, 2).

    A `misfit` above 1 is too much to hold. One foot moves at a time, the worse placed first.
    """
    progress, lift = np.zeros((2, len(times), 2))
    start = 0.0 if standing.all() else 0.8 * seconds
    for foot in np.argsort(-misfit):
        if not standing[foot]:
            continue
        swings = [
            (times[first], times[stop - 1])
            for first, stop in runs(~own_down[:, foot])
            if times[stop - 1] - times[first] > 0.1
        ]
        span = min(_STEP_SECONDS, times[-1] - start)
        if misfit[foot] > 1 and span >= _QUICKEST_STEP and not (swings and swings[0][0] < _SOON):
            phase = np.clip((times - start) / span, 0.0, 1.0)
            progress[:, foot] = smoothstep((phase - 0.1) / 0.8)
            lift[:, foot] = _STEP_HEIGHT * _arch(phase)
            start += span
        elif swings:
            rises, lands = swings[0]
            progress[:, foot] = smoothstep((times - rises) / (lands - rises))
    return progress, lift


def _swung(free: _Feet, own: _Feet, down: Mask, phase: Floats, scale: float) -> _Feet:
    """Return feet that go where the blend takes them, but clear of the floor while they travel."""
    phase = np.minimum(phase, 1.0)[:, None]
    released = np.where(down, smoothstep(phase / 0.6), 1.0)
    toes = free.toes[0] + (free.toes - free.toes[0]) * released[..., None]
    travel = length(np.diff(toes[: np.count_nonzero(phase < 1) + 1], axis=0)).sum(axis=0)
    clearance = np.minimum(_STEP_HEIGHT * scale, travel / 2) * _arch(phase)
    floor = np.minimum(0.0, np.minimum(own.height, free.height[0]))
    return replace(free, toes=toes, height=np.maximum(free.height, floor + clearance))


def _stand_on(clip: Clip, world: WorldPose, feet: _Feet) -> Clip:
    """Bend the legs to put the feet there. The hips sink if a leg would not otherwise reach."""
    rig = clip.rig
    turned = rot.multiply(rot.about(UP, feet.heading), feet.tilt)
    positions, rotations = world.positions.copy(), world.rotations.copy()
    rotations[:, FEET], rotations[:, TOES] = turned, rot.multiply(turned, clip.rotations[:, TOES])
    positions[:, TOES] = feet.toes
    positions[:, FEET] = feet.toes - rot.rotate(turned, rig.offsets[TOES])
    rise = feet.height - Underside.of(rig, WorldPose(positions, rotations)).foot_heights
    ankles = positions[:, FEET] + rise[..., None] * UP
    moved = length(ankles - world.positions[:, FEET]) > 1e-4
    if not (moved | (rot.angle_between(turned, world.rotations[:, FEET]) > 1e-3)).any():
        return clip

    # A knee keeps half its bend: the last millimetres of reach would snap it straight.
    knees = rot.slerp(clip.rotations[:, SHINS], rot.IDENTITY, np.array(0.5))
    longest = length(rig.offsets[SHINS] + rot.rotate(knees, rig.offsets[FEET]))
    legs = ankles - world.positions[:, THIGHS]
    highest = np.sqrt(np.maximum(longest**2 - length(legs * FLAT) ** 2, 0.0))
    needed = np.clip((-legs[..., 1] - highest).max(axis=1), 0.0, _DEEPEST_SINK * rig.scale)
    eased = envelope(needed, _SINK_SECONDS * clip.fps) * smoothstep(clip.times / _SINK_SECONDS)
    sink = np.maximum(needed, eased)[:, None] * UP
    legs = legs + sink[:, None]
    spans = _without_snaps(clip, world, np.minimum(length(legs), longest))
    legs = unit(legs) * spans[..., None]
    for foot, side in enumerate(SIDES):
        ankle = world.positions[:, THIGHS[foot]] + legs[:, foot]
        clip = replace(
            clip,
            rotations=place_foot(clip.rig, clip.rotations, world, side, ankle, turned[:, foot]),
        )
    return replace(clip, root=clip.root - sink)


def _without_snaps(clip: Clip, world: WorldPose, spans: Floats) -> Floats:
    """Shorten (frames, 2) distances from hip to ankle where a knee would bend all at once.

    Lifting the foot of a straight leg by a centimetre takes 18° at the knee, so it starts sooner.
    """
    straight = length(clip.rig.offsets[SHINS]) + length(clip.rig.offsets[FEET])
    blended = length(world.positions[:, FEET] - world.positions[:, THIGHS])
    wanted, own = 2 * np.arccos(np.minimum(np.array([spans, blended]) / straight, 1.0))
    extra, ramp = wanted - own, _KNEE_SPEED * clip.times[:, None]
    after = np.maximum.accumulate(extra + ramp) - ramp
    before = np.maximum.accumulate((extra - ramp)[::-1])[::-1] + ramp
    eased = np.maximum(extra, np.minimum(np.maximum(before, after), ramp))
    return straight * np.cos((own + eased) / 2)


def _arch(phase: Floats) -> Floats:
    """Rise from 0 to 1 and come back as `phase` goes from 0 to 1, starting and ending at rest."""
    return (4 * phase * (1 - phase)) ** 2
