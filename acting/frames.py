"""From a plan to its frames: every layer, from the bottom up.

The frames are a function of the plan and the frame's number alone. So a line comes out the same
in whatever pieces it is rendered.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from ..motion import Clip
from ..motion.arrays import Floats
from ..motion.body.bones import FEET
from ..motion.body.kinematics import WorldPose
from ..motion.body.rig import Rig
from ..motion.clip import FPS
from ..motion.clip.span import Point
from ..motion.curves import rise
from . import gaze, handling, shares, underlays
from .acts import Act
from .base import Base
from .base_pose import BasePose
from .face.layer import face_of
from .footing import Footing
from .gestures import clear_of_body, gesture_layers, with_goals_met, with_props
from .holds import Hold, hold_layers
from .legs import KNEES_OUT, on_its_feet, with_legs_of
from .mixer import COLUMN, Layer, mix, total_cover
from .moves import Move
from .placed import Placed
from .plan import Plan
from .pulses import columns
from .solving import stand_in

_EYES = columns("eyes")
_LIFTS_A_HEEL = 0.005
"""A gesture that moves an ankle by these metres does so in a line too."""


def perform(
    plan: Plan, base: Base, footing: Footing, first: int, last: int, *, detailed: bool = True
) -> Clip:
    """Return the frames from `first` to `last` of a base, with all of a plan's layers over it.

    They are in the base's own space, which is at `footing` in the scene. Unless they are
    `detailed`, they are for a body that is far away: its face, eyes and fingers are still, and
    an arm may miss its goal or brush the body by a hand's length.
    """
    (under, pose), frames = base.stretch(first, last, footing), np.arange(first, last + 1.0)
    times, standing = frames / FPS, shares.standing_still(plan.stances, frames)
    heading = pose.heading - base.askew * standing
    # The user's own idle has its own way to stand.
    stance = shares.feet_flat(plan.stances, frames) * (base.idle is None)

    loops = list(underlays.own_loops(plan, base, frames))
    own = sum((loop.cover[:, COLUMN["trunk"]] for loop in loops), np.zeros(len(frames)))
    own = np.maximum(own, standing) if base.idle else own
    pulses = underlays.pulses_near(plan, times, detailed)
    watching = gaze.turned_to(plan.foci, pose, heading, times)
    values = underlays.unasked(plan, pulses, base.rig, frames, watching, own, standing, detailed)
    beneath = [*loops, underlays.as_underlay(values + stance[:, None] * KNEES_OUT)]
    covered = 1 - reduce(np.multiply, [1 - underlay.cover for underlay in beneath])

    build = base.rig if detailed else stand_in(base.rig)
    gestures = gesture_layers(plan, frames, build, base.polish)
    moves = [*_holds(plan, frames, covered, build, base.polish), *gestures]
    layers = [layer for _, layer in moves]
    feet = _under_steps(under, pose, [layer for _, layer in gestures if _moves_a_foot(layer)])
    # A leg at the end of a stride has no length to spare for a wider stance, so the hips give.
    walks = [act for act in plan.acts_near(frames) if isinstance(act.move, Placed) and act.is_walk]
    gives = np.maximum(standing, shares.during(walks, frames))
    clip = mix(under, pose, layers, beneath, detailed=detailed)
    if plan.own_legs:
        clip = on_its_feet(clip, feet, plan.seed, stance, gives)
    else:
        clip = with_legs_of(under, clip)

    clip = with_props(handling.with_trunk_at_work(clip, plan, frames), layers)
    clip = with_goals_met(clip, under, moves, covered) if detailed else replace(clip, goals=())
    clip = handling.with_arms_at_work(clip, under, plan, frames, gestures)
    if detailed:
        has_lap = (shares.on_foot(plan.stances, frames) < 1) | handling.on_an_errand(plan, frames)
        clip = clear_of_body(clip, layers, has_lap)
        partner, away = gaze.partner_of(pose, heading), values[:, _EYES].T
        eyes = gaze.eye_angles(clip, partner, times, plan.foci, away, _glances(plan, frames))
        face = face_of(plan, pulses, clip.poses.curves, eyes[1], times)
        poses = replace(clip.poses, rotations=gaze.with_eyes(clip.rotations, eyes), curves=face)
        clip = clip.with_poses(poses)
    return footing.undone.put(clip)


def _under_steps(base: Clip, pose: BasePose, layers: list[Layer]) -> WorldPose:
    """Return a base with only those layers that move its feet. Only their frames are posed."""
    if not layers:
        return pose.world
    if len(pose.poses) > 1:
        return mix(base, pose, layers, detailed=False).body
    first = max(min(layer.start for layer in layers) - 1, 0)
    stop = min(max(layer.start + len(layer.weight) for layer in layers) + 1, base.frames)
    count = max(stop - first, 2)
    still = Clip.of("", pose.poses[np.zeros(count, int)], rig=base.rig)
    played = [replace(layer, start=layer.start - first) for layer in layers]
    body = mix(still, pose, played, detailed=False).body
    return body[(np.arange(base.frames) - first).clip(0, count - 1)]


def _moves_a_foot(layer: Layer) -> bool:
    return np.ptp(layer.clip.body.positions[:, FEET], axis=0).max() > _LIFTS_A_HEEL


def _holds(
    plan: Plan, frames: Floats, talking: Floats, rig: Rig, polish: bool
) -> list[tuple[Move, Layer]]:
    """Return the poses that were asked for, and those in which the arms rest when they are free."""
    holds, rests = plan.holds_near(frames), plan.rests_near(frames)
    if not (holds or rests):
        return []
    acts, carrying = plan.acts_near(frames), handling.arms_full(plan, frames)

    def played(hold: Hold, room: Floats, over: list[Act]) -> list[tuple[Move, Layer]]:
        """`room` is (frames, parts). The hold also gives way to any act that needs its parts."""
        free = {}
        for part in hold.move.leads:
            taking = [act for act in acts if part in act.move.leads or act in over]
            taken = shares.during(taking, frames, 0.6 * hold.ramp, hold.ramp)
            free[part] = room[:, COLUMN[part]] * (1 - taken) * (1 - carrying.get(part, 0.0))
        layers = hold_layers(hold, hold.presence(frames), free, rig, polish)
        return [(hold.move, layer) for layer in layers]

    whole = [act for act in acts if act.needs_whole_body]
    asked = [each for h in holds for each in played(h, np.ones_like(talking), whole)]
    if not rests:
        return asked
    held = np.minimum(total_cover([layer for _, layer in asked], len(frames)), 1.0)
    room = (1 - talking) * (1 - held) * shares.on_foot(plan.stances, frames)[:, None]
    on_legs = [act for act in acts if act.move.needs_legs]
    return asked + [each for rest in rests for each in played(rest, room, on_legs)]


def _glances(plan: Plan, frames: Floats) -> Iterator[tuple[Point, Floats]]:
    """Yield each place that a gesture aims at, and when the eyes are on it: before the head is."""
    yield from ((point, eyes) for point, _, eyes in handling.looks(plan, frames))
    for act in plan.gestures:
        if act.move.aim:
            leaves = min(act.start + act.move.phases.retraction, act.end)
            yield act.move.aim, rise(frames - act.start, (1, 4)) * rise(frames - leaves, (3, 0))
    for hold in plan.holds_near(frames):
        if hold.move.aim:
            yield hold.move.aim, hold.presence(frames)
