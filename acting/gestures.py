"""A plan's gestures as layers: their weights over time, and their goals in the mixed motion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..motion import Clip
from ..motion.arrays import Floats, Mask, runs
from ..motion.blending import PARTS
from ..motion.blending.layers import carried_by_body
from ..motion.body.bones import SIDES
from ..motion.clip import FPS
from ..motion.clip.goal import Goal
from ..motion.clip.targets import timed_goals
from ..motion.curves import rise
from ..motion.solver import clear_arm
from .following import MixedGoal, follow
from .mixer import COLUMN, Layer, mix, total_cover
from .moves import ARMS
from .plan import Act, Plan
from .postures import Posture

_QUICKEST_RAMP = 5
"""The frames over which even a gesture that starts and ends at rest comes and goes."""
_WHOLLY = 0.98


def with_gestures(base: Clip, first: int, plan: Plan, polish: bool) -> Clip:
    """Return a base, which starts at frame `first`, with a plan's gestures over it."""
    last = first + base.frames - 1
    acts = [act for act in plan.gestures if act.start < last and act.end > first]
    if not acts:
        return base
    layers = [_layer(act, act.move.clip(base.rig, polish), first, plan) for act in acts]
    followed, goals = list[MixedGoal](), list[Goal]()

    showing = 1 - np.minimum(total_cover(layers, base.frames), 1.0)
    sources = [(None, Layer(base, 0, showing, showing)), *zip(acts, layers, strict=True)]
    for act, layer in sources:
        for goal, weights in _goal_weights(layer):
            aim = act and act.move.aim
            wanted = replace(goal, target=aim) if aim else goal
            if act and not aim and not goal.place:
                wanted = carried_by_body(goal, layer.clip)
            followed.append(MixedGoal(wanted, goal, layer, weights))
            goals += _still_met(wanted, layer, base.duration)
    clip = follow(mix(base, layers), followed)
    clip = replace(clip, goals=tuple(sorted(goals, key=lambda goal: goal.start)))
    return _with_arms_clear(clip, _crowded(base.frames, first, acts, plan))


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
        kept[:, [COLUMN[part] for part in {"legs", *ARMS} - act.move.leads]] = 0.0

    coming, going = (max(added, _QUICKEST_RAMP) for added in phases.added)
    weight = rise(frames, (act.start, act.start + coming)) * rise(frames, (end, end - going))
    retraction = min(act.start + phases.retraction, end - going)
    cover = rise(frames, act.entry) * rise(frames, (end, retraction))
    covering = np.isin(list(PARTS), list(act.move.leads & ARMS))
    return Layer(clip, act.start - first, kept * weight[:, None], kept * np.outer(cover, covering))


def _goal_weights(layer: Layer) -> Iterator[tuple[Goal, Floats]]:
    """Yield each goal of the head and the arms, and how much it counts in each frame of a layer."""
    clip = layer.clip
    for chain in sorted({goal.effector.chain for goal in clip.goals} & COLUMN.keys()):
        left = layer.weight[:, COLUMN[chain]]
        # Where one goal hands over to the next, the two share the limb.
        for timed in reversed(timed_goals(clip, chain)):
            weights = np.zeros(clip.frames)
            weights[timed.frames(clip)] = timed.weights(clip)
            yield timed.goal, weights * left
            left = left * (1 - weights)


def _still_met(goal: Goal, layer: Layer, duration: float) -> list[Goal]:
    """Return the stretches of a goal in which its layer has the limb, timed on the base."""
    whole = layer.weight[:, COLUMN[goal.effector.chain]] > _WHOLLY
    return [
        piece
        for start, stop in runs(whole)
        for held in goal.within(start / FPS, stop / FPS)
        for piece in held.delayed(layer.start / FPS).within(0.0, duration)
    ]


def _crowded(count: int, first: int, acts: Sequence[Act], plan: Plan) -> Mask:
    """Return the frames in which a gesture does not play just as it was made."""
    frames = first + np.arange(count)
    playing = np.sum([(act.start < frames) & (frames < act.end) for act in acts], axis=0)
    fading = np.any([frames > (act.cut or np.inf) for act in acts], axis=0)
    busy = [
        (stance := plan.stance_at(frame)).posture is not Posture.STANDING or stance.end > frame
        for frame in frames.tolist()
    ]
    return (playing > 1) | ((playing > 0) & (fading | busy))


def _with_arms_clear(clip: Clip, frames: Mask) -> Clip:
    """Take the arms round the body in some frames, but for those in which they hold a goal."""
    for side in SIDES if frames.any() else ():
        holding = np.zeros(clip.frames, dtype=bool)
        for timed in timed_goals(clip, f"{side}_arm"):
            holding[timed.first : timed.last + 1] = True
        clip = clear_arm(clip, side, frames & ~holding, holding)
    return clip
