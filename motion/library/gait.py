"""Someone's own walk or run, made to take any number of steps from standing to standing."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, UP, Vectors, length, runs
from ..body.bones import BODY_BONES, FEET, SIDES, TOES
from ..body.ik import place_foot
from ..body.posing import STANDING
from ..clip import FPS, Clip, Poses
from ..clip.contacts import find_contacts, with_contacts
from ..curves import smooth, smoothstep
from ..solver import transfer
from .loops import closed, gain, is_loop, placed, tiled
from .words import content

_GAITS = content("walk run jog sprint sneak strafe stroll limp")
_SHORTEST_SWING, _SWING_BLUR_SECONDS = 0.15, 0.04
_DOWN = 0.025
"""A foot that is within these metres of the floor, or of its own lowest, bears the body."""
_ON_THE_SPOT = 0.3
"""A gait whose hips keep up less than this share of its feet's pace was made on the spot."""
_STRAIGHT_ON = np.radians(15.0)
"""A gait that goes this near to where it faces is taken to go straight ahead."""
_SETTING_OFF, _EASED_SHARE = 0.5, 0.27
"""The seconds that it takes to set off and to stop, and the share of a step that they cover."""


def names_a_gait(name: str) -> bool:
    return bool(content(name) & _GAITS)


def stride_of(clip: Clip) -> Clip | None:
    """Return a gait's cycle, closed and travelling forward from the origin; None if it has none."""
    clip = clip.resample(FPS)
    if not is_loop(clip):
        swings = _swings(clip)
        # The first and the last may be cut short, or be the small steps of a start and a stop.
        inner = swings[1:-1] if len(swings) > 4 else swings
        if not (pairs := list(zip(inner, inner[2:], strict=False))):
            return None
        body = clip.rotations[:, :BODY_BONES]
        first, last = min(pairs, key=lambda p: rot.angle_between(body[p[0]], body[p[1]]).sum())
        clip = clip.cut(float(clip.times[first]), float(clip.times[last]))
    clip = closed(clip)
    if is_on_the_spot(clip):
        clip = replace(clip, root=clip.root + np.outer(clip.times, _pace(clip)))
    clip = placed(clip, slice(None))
    left, _, forward = gain(clip)
    if abs(slant := float(np.arctan2(left, forward))) < _STRAIGHT_ON:
        clip = placed(clip, slice(None), -slant)
    return clip if len(_swings(tiled(clip, 3))) > 3 else None


def is_cycle(clip: Clip) -> bool:
    """Say whether a gait is a loop that is under way from its first frame."""
    setting_off = length((clip.root[1] - clip.root[0]) * FLAT) * clip.fps
    return is_loop(clip) and bool(setting_off > 0.5 * length(gain(clip)) / clip.duration)


def is_on_the_spot(clip: Clip) -> bool:
    """Say whether the feet slide away under hips that go nowhere, as in a game's walk cycle."""
    return bool(length(gain(clip)) / clip.duration < _ON_THE_SPOT * length(_pace(clip)))


def stepping(stride: Clip, steps: int) -> Clip:
    """Return so many steps of a stride. The last brings the feet together, so two is the least."""
    steps = max(steps, 2)
    going = tiled(stride, steps // 2 + 3)
    swings = _swings(going)[1:]
    going = transfer(replace(going, contacts=find_contacts(going)), going.rig)
    first, last = swings[0], swings[steps - 1]
    eased = max(1, round(_EASED_SHARE * (swings[2] - first) / 2))
    poses = Poses.join(
        [
            _setting_off(going, first, eased),
            going.poses[first + eased + 1 : last - eased],
            _setting_off(going, last, -eased)[::-1],
        ]
    )
    whole = with_contacts(Clip.of(stride.name, replace(poses, contacts={})))
    return placed(whole, slice(0, 1), 0.0)


def _setting_off(going: Clip, passing: int, frames: int) -> Poses:
    """Return the way from standing into a gait, over the foot that is down while the other passes.

    It meets the gait so many `frames` on. If they are below 0, it is the way out played backward.
    """
    count = round(_SETTING_OFF * FPS)
    progress = np.linspace(0.0, 1.0, count + 1)
    # With this power the gait starts from rest, and arrives at its own speed.
    slowed = going.poses.at(passing + frames * progress ** (count / abs(frames)))
    standing = Poses(np.broadcast_to(STANDING, slowed.rotations.shape), slowed.root)
    shares = smoothstep(progress)
    mixed, own = (Clip.of("", poses) for poses in (standing.blend(slowed, shares), slowed))
    down = int(own.underside.foot_heights[0].argmin())
    short = shares[:, None] * own.underside.foot_heights - mixed.underside.foot_heights
    shift = own.body.positions[:, TOES[down]] - mixed.body.positions[:, TOES[down]]
    shift[:, 1] = short[:, down]
    # Half-way between the two poses, the lifted foot's toes would scrape the floor.
    lift = np.maximum(short[:, 1 - down] - short[:, down], 0.0)
    world, foot = mixed.body, FEET[1 - down]
    ankle, turned = world.positions[:, foot] + lift[:, None] * UP, world.rotations[:, foot]
    rotations = place_foot(mixed.rig, mixed.rotations, world, SIDES[1 - down], ankle, turned)
    return replace(mixed.poses, rotations=rotations, root=mixed.root + shift)


def _pace(clip: Clip) -> Vectors:
    """Return the velocity that the hips lack for the foot that is down to stay where it is."""
    heights = clip.underside.foot_heights
    down = heights < np.maximum(heights.min(axis=0), 0.0) + _DOWN
    slips = clip.underside.slips()[down[1:] & down[:-1]]
    return -np.median(slips, axis=0) * FLAT * clip.fps if len(slips) else np.zeros(3)


def _swings(clip: Clip) -> list[int]:
    """Return the frames in which a foot is half-way through a step."""
    left, right = clip.body.positions[:, FEET].swapaxes(0, 1)
    apart = (left - right) * FLAT
    apart -= apart.mean(axis=0)
    way = np.linalg.svd(apart, full_matrices=False)[2][0]
    ahead = smooth(apart @ way, _SWING_BLUR_SECONDS * clip.fps)
    wide = sorted([*runs(ahead > _SHORTEST_SWING / 2), *runs(ahead < -_SHORTEST_SWING / 2)])
    return [
        stop - 1 + int(np.abs(ahead[stop - 1 : start + 1]).argmin())
        for (_, stop), (start, _) in pairwise(wide)
        if ahead[stop - 1] * ahead[start] < 0
    ]
