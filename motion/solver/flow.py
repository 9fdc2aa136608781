"""A limb's way between goals: on through those that are only passed, and straight with a prop."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import rotations as rot
from ..arrays import LEFT, UP, Vectors, dot, length, unit
from ..body.bones import limb_bones
from ..body.ik import shift_limb
from ..body.kinematics import WorldPose
from ..clip import Clip
from ..clip.carrying import held_prop, path_of
from ..clip.easing import TimedGoal
from ..curves import rise, smoothstep
from .whole_body import Misses, least_change

_ONWARD = (-0.35, 0.3)
"""The cosine of the turn at a waypoint: the limb stops for a sharp one, but not a gentle one."""
_NOWHERE = 0.02
_A_SWING, _WANDERING = np.radians(100.0), np.radians(8.0)
"""A prop that turns farther from one aim to the next is swung, and one that strays is steered."""
_AIMING = {"shoulder": (1.0, 1.0, 0.7), "elbow": (1.0, 0.0, 0.5), "wrist": (0.7, 0.7, 0.0)}
_ALONG_PROP, _STEERING = np.array([[0.0], [0.25]]), 0.08


def flow_through_waypoints(clip: Clip, goals: list[TimedGoal]) -> Clip:
    """Return a clip in which one limb passes its goals of no length at speed, on the same spots."""
    end = clip.frames - 1
    knots = {
        t.first: (max(t.rise, 0), min(t.fall, end))
        for t in goals
        if t.goal.start == t.goal.end and max(t.rise, 0) < t.first < min(t.fall, end)
    }
    if not knots:
        return clip
    side, _, limb = goals[0].goal.chain.partition("_")
    bones = limb_bones(side, limb)
    path = clip.body.positions[:, bones[-1]]
    paces, onward = np.gradient(path, axis=0), np.zeros(clip.frames)
    wanted = paces.copy()
    for at, (before, after) in knots.items():
        pace, onward[at] = _pace(path, before, at, after)
        wanted[at] += onward[at] * (pace - paces[at])

    shifts, between_goals = np.zeros_like(path), {(t.last, t.fall) for t in goals if t.hands_over}
    for first, last in {pair for at, (a, b) in knots.items() for pair in pairwise((a, at, b))}:
        ends, frames = [first, last], slice(first, last + 1)
        shifts[frames] = _cubic(0 * path[ends], (wanted - paces)[ends], last - first)
        # From one goal to the next, nothing else has a say in the way, so it is one smooth curve.
        if (first, last) in between_goals:
            smoothest = _cubic(path[ends], paces[ends], last - first)
            shifts[frames] += onward[ends].max() * (smoothest - path[frames])
    shifts[length(shifts) < 1e-6] = 0.0
    return replace(clip, rotations=shift_limb(clip.rig, clip.rotations, clip.body, bones, shifts))


def _pace(path: Vectors, before: int, at: int, after: int) -> tuple[Vectors, float]:
    """Return the step a frame that carries a path through a waypoint, and how far it should."""
    coming, going = path[at] - path[before], path[after] - path[at]
    if min(length(coming), length(going)) < _NOWHERE:
        return np.zeros(3), 0.0
    # The harmonic mean of the two speeds never overshoots, as in `curves.interpolate`.
    speed = 2 / ((at - before) / length(coming) + (after - at) / length(going))
    ways = unit(coming), unit(going)
    return unit(ways[0] + ways[1]) * speed, float(rise(dot(*ways), _ONWARD))


def _cubic(places: Vectors, paces: Vectors, steps: int) -> Vectors:
    """Return the curve between two places (2, 3) that has two paces there: (steps + 1, 3)."""
    t = np.linspace(0.0, 1.0, steps + 1)[:, None]
    eased = places[0] + (places[1] - places[0]) * t * t * (3 - 2 * t)
    return eased + steps * t * (1 - t) * ((1 - t) * paces[0] - t * paces[1])


def straighten(clip: Clip, goals: list[TimedGoal]) -> Clip:
    """Keep a hand that holds a prop from swerving sideways on its way to a goal or from it."""
    held, bones = np.zeros(clip.frames, dtype=bool), limb_bones(goals[0].goal.effector.side, "arm")
    for prop in clip.props:
        if prop.chain == goals[0].goal.chain:
            held[clip.frames_between(prop.taken, prop.released)] = True
    if not held.any():
        return clip
    sideways = rot.rotate(clip.body.facing, LEFT)
    out, shifts = (
        dot(clip.body.positions[:, bones[-1]] - clip.root, sideways),
        np.zeros(clip.frames),
    )
    for first, last in {way for t in goals for way in ((t.rise, t.first), (t.last, t.fall))}:
        onward = any(t.hands_over and t.last == first for t in goals)
        if 0 <= first < last < clip.frames and held[first] and (held[last] or onward):
            eased = smoothstep(np.linspace(0, 1, last - first + 1))
            shifts[first : last + 1] = (
                out[first] + (out[last] - out[first]) * eased - out[first : last + 1]
            )
    by = sideways * shifts[:, None]
    return replace(clip, rotations=shift_limb(clip.rig, clip.rotations, clip.body, bones, by))


def keep_aim(clip: Clip, goals: list[TimedGoal]) -> Clip:
    """Turn a stick the short way from one goal's aim to the next, whatever the arm does."""
    arm = list(limb_bones(goals[0].goal.effector.side, "arm"))
    hand, kept = arm[2], np.zeros(clip.frames)
    had, wanted = np.zeros((2, clip.frames, 3))
    for timed, following in pairwise(goals):
        prop, way = held_prop(clip, timed.goal), slice(timed.last, timed.fall + 1)
        aimed = timed.hands_over and timed.goal.aim and following.goal.aim
        if not (aimed and prop and prop.shape == "stick" and prop.released >= following.goal.start):
            continue
        had[way] = rot.rotate(path_of(prop, clip)[1][way], UP)
        turn = rot.to_rotvec(rot.arc(had[way][0], had[way][-1]))
        eased = smoothstep(np.linspace(0, 1, len(had[way])))[:, None]
        short_way = rot.rotate(rot.from_rotvec(eased * turn), had[way][0])
        wanted[way], kept[way] = short_way if length(turn) < _A_SWING else had[way], 1.0
    if not (length(wanted - had) > _WANDERING).any():
        return clip
    wrist, turned = clip.body.positions[:, hand], clip.body.rotations[:, hand]
    own = rot.rotate(rot.inverse(turned), had)[:, None] * _ALONG_PROP
    targets = wrist[:, None] + wanted[:, None] * _ALONG_PROP
    # Outside those ways the hand is held as it is, so that the goals stay met.
    own[kept == 0] = UP * _ALONG_PROP
    targets[kept == 0] = (wrist[:, None] + rot.rotate(turned[:, None], own))[kept == 0]
    axes = np.broadcast_to(_STEERING * np.eye(3), (clip.frames, 2, 3, 3))

    def wants(world: WorldPose) -> Iterator[Misses]:
        points = world.positions[:, hand, None] + rot.rotate(world.rotations[:, hand, None], own)
        yield Misses(np.array([hand, hand]), points, targets, axes)

    rotations = clip.rotations.copy()
    rotations[:, arm] = least_change(clip, wants, _AIMING).rotations[:, arm]
    return replace(clip, rotations=rotations)
