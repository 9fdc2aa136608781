"""A plan's gestures as layers: their weights over time, and their goals in the mixed motion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..motion import Clip
from ..motion.arrays import Floats, Mask, runs
from ..motion.blending import PARTS
from ..motion.blending.layers import carried_by_body
from ..motion.body.bones import SIDES, THIGHS
from ..motion.body.rig import Rig
from ..motion.clip import FPS, Poses, frame_at
from ..motion.clip.easing import holding, timed_goals
from ..motion.clip.goal import Goal
from ..motion.curves import rise
from ..motion.solver import clear_arm
from .acts import Act
from .following import MixedGoal, follow
from .mixer import COLUMN, Layer, total_cover
from .moves import ARMS, Move
from .offsets import standing
from .plan import Plan
from .postures import Posture

_QUICKEST_RAMP = 5
"""The frames over which even a gesture that starts and ends at rest comes and goes."""
_SHOWING, _WHOLLY = 0.5, 0.98
_LET_GO = 0.012
_GOES_ROUND = frame_at(0.6)
"""No arm leaves its way earlier than this before it would meet the body."""

_carried_by_body = lru_cache(maxsize=32)(carried_by_body)


def gesture_layers(plan: Plan, frames: Floats, rig: Rig, polish: bool) -> list[tuple[Move, Layer]]:
    """Return the gestures that play in some frames."""
    first, last = int(frames[0]), int(frames[-1])
    return [
        (act.move, _layer(act, act.move.clip(rig, polish), first, plan))
        for act in plan.gestures
        if act.start <= last and act.end > first
    ]


def with_goals_met(
    mixed: Clip, base: Clip, layers: Sequence[tuple[Move, Layer]], talking: Floats
) -> Clip:
    """Return a mix that meets the goals of its layers, and of what `talking` leaves of its base."""
    if not (base.goals or any(layer.clip.goals for _, layer in layers)):
        return mixed
    followed = list[MixedGoal]()
    cover = total_cover([layer for _, layer in layers], base.frames)
    showing = (1 - np.minimum(cover, 1.0)) * (1 - talking)
    for move, layer in [(None, Layer(base, 0, showing, showing)), *layers]:
        for goal, weights in _goal_weights(layer):
            solved = layer.as_solved(goal)
            if move and move.aim:
                goal = replace(goal, target=move.aim)
            elif move and goal.carrier is None:
                goal = replace(_carried_by_body(solved, layer.clip), start=goal.start, end=goal.end)
            followed.append(MixedGoal(goal.delayed(layer.start / FPS), solved, layer, weights))
    clip = follow(mixed, followed)
    goals = [piece for goal in followed for piece in _still_met(goal, clip)]
    return replace(clip, goals=tuple(sorted(goals, key=lambda goal: goal.start)))


def with_props(mixed: Clip, layers: Sequence[Layer]) -> Clip:
    """Return a mix that holds the props of its layers, for as long as those have the arm."""
    props = [
        piece
        for layer in layers
        if layer.clip.props
        for prop in layer.timing.props
        for start, stop in runs(layer.cover[:, COLUMN[prop.chain]] > _SHOWING)
        for shown in prop.within(start / FPS, (stop - 1) / FPS)
        for piece in shown.delayed(layer.start / FPS).within(0.0, mixed.duration)
    ]
    return replace(mixed, props=(*mixed.props, *props)) if props else mixed


def _layer(act: Act, clip: Clip, first: int, plan: Plan) -> Layer:
    """The arms that a gesture leads with replace what is under them, and all else of it adds."""
    phases, frames = act.move.phases, act.start + np.arange(clip.frames)
    end = act.start + phases.end
    kept = np.ones((clip.frames, len(PARTS)))
    for part, band in act.yields.items():
        kept[:, COLUMN[part]] = 1 - rise(frames, band)
    if act.fade:
        kept *= 1 - rise(frames, act.fade)[:, None]
    stance = plan.stance_at(act.start)
    if stance.posture is not Posture.STANDING or stance.end > act.start:
        # Legs and arms that are at work or propped somewhere do not go along with it.
        kept[:, COLUMN["legs"]] = 0.0
        clip = _with_arms_at_rest(clip, ARMS - act.move.leads)

    coming, going = (max(added, _QUICKEST_RAMP) for added in phases.added)
    weight = rise(frames, (act.start, act.start + coming)) * rise(frames, (end, end - going))
    retraction = min(act.start + phases.retraction, end - going)
    cover = rise(frames, act.entry) * rise(frames, (end, retraction))
    covering = [part in act.move.leads & ARMS for part in PARTS]
    return Layer(clip, act.start - first, kept * weight[:, None], kept * np.outer(cover, covering))


@lru_cache(maxsize=32)
def _with_arms_at_rest(clip: Clip, arms: frozenset[str]) -> Clip:
    """Return a clip in which some arms do nothing from the shoulder joint down."""
    bones = [bone for arm in arms for bone in np.flatnonzero(PARTS[arm])[1:]]
    rotations = clip.rotations.copy()
    rotations[:, bones] = standing(clip.rig).rotations[0, bones]
    return replace(clip, rotations=rotations)


def _goal_weights(layer: Layer) -> Iterator[tuple[Goal, Floats]]:
    """Yield each goal of the head and the arms, and how much it counts in each frame of a layer."""
    clip = layer.timing
    for chain in sorted({goal.effector.chain for goal in clip.goals} & COLUMN.keys()):
        left = layer.weight[:, COLUMN[chain]]
        # Where one goal hands over to the next, the two share the limb.
        for timed in reversed(timed_goals(clip, chain)):
            weights = np.zeros(clip.frames)
            weights[timed.frames(clip)] = timed.weights(clip)
            # A hand that is still on its way from talk is not yet on the other's prop.
            arrived = layer.cover[:, COLUMN[chain]] if timed.goal.is_second_grip else 1.0
            yield timed.goal, weights * left * arrived
            left = left * (1 - weights)


def _still_met(mixed: MixedGoal, clip: Clip) -> list[Goal]:
    """Return the stretches of a goal in which its layer has the limb, timed on the mix."""
    goal, layer = mixed.goal, mixed.layer
    whole = layer.weight[:, COLUMN[goal.effector.chain]] > _WHOLLY
    if goal.is_second_grip:
        whole &= layer.cover[:, COLUMN[goal.chain]] > _WHOLLY
    if mixed.is_on(THIGHS):
        # A hand that rests on a leg leaves its spot when the trunk leans out of reach of it.
        frames, own = layer.overlap(clip.frames)
        whole[own] &= mixed.behind(clip, frames, own) < _LET_GO * clip.rig.scale
    return [
        piece
        for start, stop in runs(whole)
        for held in goal.within((layer.start + start) / FPS, (layer.start + stop - 1) / FPS)
        for piece in held.within(0.0, clip.duration)
    ]


def clear_of_body(clip: Clip, layers: Sequence[Layer], has_lap: Mask) -> Clip:
    """Take the arms round the body where layers move them, or the thighs have come up to them.

    An arm that holds a goal stays.
    """
    if not (layers or has_lap.any()):
        return clip
    cover = total_cover(layers, clip.frames)
    held = {side: holding(clip, f"{side}_arm") for side in SIDES}
    free = {s: (has_lap | (cover[:, COLUMN[f"{s}_arm"]] > 0)) & ~held[s] for s in SIDES}
    if not len(judged := np.flatnonzero(free["left"] | free["right"])):
        return clip
    # Only the frames in which an arm may have to go round are posed.
    near = slice(max(judged[0] - _GOES_ROUND, 0), judged[-1] + _GOES_ROUND)
    cleared = part = Clip.of("", Poses(clip.rotations[near], clip.root[near]), rig=clip.rig)
    for side in (side for side in SIDES if free[side].any()):
        cleared = clear_arm(cleared, side, free[side][near], held[side][near])
    if cleared is part:
        return clip
    rotations = clip.rotations.copy()
    rotations[near] = cleared.rotations
    return replace(clip, rotations=rotations)
