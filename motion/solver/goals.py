"""Meeting a clip's goals, each blended in and out over what its tracks do."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from .. import rotations as rot
from ..arrays import Floats, Quats
from ..body.bones import BODY_BONES, SIDES, arm_bones, limb_bones, subtree
from ..body.joints import JOINT_OF, JOINTS
from ..body.limits import blend_within, spread
from ..clip import Clip
from ..clip.easing import TimedGoal, holding, timed_goals
from ..clip.goal import Effector, Goal
from ..clip.targets import joins_hands
from ..curves import rise, sudden
from . import grips
from .clearance import clear_arm
from .flow import flow_through_waypoints, keep_aim, straighten
from .leg import reach_with_foot
from .looking import look
from .looping import round_the_loop
from .reaching import folded, reach
from .settling import settle_arms

_TURNS_EACH = 3
_UNMOVED = 1e-3
"""The radians by which a goal may turn a bone without taking it over."""
_FLIP, _SNAP = 500.0, 2000.0
"""The degrees a second that are a jump between still frames, and between any."""
_LONG_MOVE = (np.radians(29.0), np.radians(86.0))


def meet_goals(clip: Clip) -> Clip:
    """Return the clip with each goal met as nearly as its rig and its joints allow."""
    if not (clip.goals or clip.props):
        return clip
    if implied := _answering_goals(clip) + grips.second_hands(clip):
        clip = replace(clip, goals=clip.goals + implied)
    return round_the_loop(_meet, clip)


def _meet(clip: Clip) -> Clip:
    written = clip
    clip = _apply(clip, clip, "head", _look_about)
    for side in SIDES:
        clip = _apply(clip, clip, f"{side}_leg", reach_with_foot)
    if clip.props:
        clip = _carrying(grips.choose_tilts(clip))
        written = replace(written, rotations=clip.rotations)

    # An arm that touches the other goes second. If each touches the other, they take turns.
    sides = dict.fromkeys(
        [*(goal.effector.side for goal in clip.goals if goal.effector.side), *SIDES]
    )
    touching = [side for side in sides if _touches_other_arm(clip, f"{side}_arm")]
    order = [side for side in SIDES if side not in touching]
    if len(touching) == 2:
        clip, touching = folded(clip, touching[0]), touching * _TURNS_EACH
    for side in order + touching:
        before = clip if len(touching) > 1 else None
        clip = _apply(clip, written, f"{side}_arm", partial(reach, written=written, before=before))
        for prop in (prop for prop in clip.props if prop.between_palms and prop.side == side):
            clip = grips.carry_clear(clip, prop)
    # A head that watches a hand has to look again, now that the hand has moved.
    if _touches_other_arm(clip, "head"):
        clip = _apply(clip, written, "head", look)
    settled = settle_arms(clip)
    return settled if settled is clip else _apply(settled, settled, "head", look)


def _look_about(clip: Clip, timed: TimedGoal) -> Quats:
    """As `look`, but leave for later a hand or a prop, which is not yet where it will be."""
    return clip.rotations[timed.frames(clip)] if timed.goal.seeks_an_arm else look(clip, timed)


def _carrying(clip: Clip) -> Clip:
    """Have arms with no tracks carry their props, as a base that their goals start from."""
    carrying = replace(clip, goals=grips.carrying_goals(clip))
    for side in SIDES:
        carrying = _apply(carrying, carrying, f"{side}_arm", partial(reach, written=clip))
    return replace(carrying, goals=clip.goals)


def _answering_goals(clip: Clip) -> tuple[Goal, ...]:
    """Have a hand that is sought, and has nothing else to do, come half-way."""
    busy = {goal.effector.chain for goal in clip.goals}
    idle = [
        s for s in SIDES if f"{s}_arm" not in busy and not clip.animated[arm_bones(s)[1:3]].any()
    ]
    return tuple(
        replace(
            goal,
            effector=Effector(f"{side}_hand"),
            target=goal.effector.value,
            offset=(-x, -y, -z),
            palm=None,
            fingers=None,
            elbow=None,
            path=None,
        )
        for side in idle
        for goal in clip.goals
        if goal.effector.kind == "hand" and goal.target == f"{side}_hand"
        for x, y, z in [goal.offset]
    )


def _touches_other_arm(clip: Clip, chain: str) -> bool:
    return any(
        JOINT_OF[goal.carrier].chain in {"left_arm", "right_arm"} - {chain}
        for goal in clip.goals
        if goal.effector.chain == chain and goal.carrier and not joins_hands(goal, clip.goals)
    )


def _apply(
    clip: Clip, written: Clip, chain: str, solver: Callable[[Clip, TimedGoal], Quats]
) -> Clip:
    """Solve one chain's goals, starting from that chain as it is `written`."""
    goals = timed_goals(clip, chain)
    if not goals:
        return clip
    rotations, animated, own = clip.rotations.copy(), clip.animated.copy(), _bones_of(chain)
    rotations[:, own] = written.rotations[:, own]
    start = clip
    if clip is not written:
        as_written = clip.rotations if np.array_equal(rotations, clip.rotations) else rotations
        start = replace(clip, rotations=as_written, animated=written.animated)
    contacts = None if clip.contacts is None else clip.contacts.copy()
    affected, body = np.zeros(clip.frames, dtype=bool), [b for b in own if b < BODY_BONES]
    for timed in goals:
        frames, weights = timed.frames(clip), timed.weights(clip)
        solved = solver(start, timed)[:, own]
        rotations[frames, own] = _blend(rotations[frames, own], solved, weights, own)
        affected[frames] = True
        if len(idle := (~animated[own]).nonzero()[0]):
            turned = rot.angle_between(solved[:, idle], start.rotations[frames, np.take(own, idle)])
            animated[np.take(own, idle)] = turned.max(axis=0) > _UNMOVED
        if contacts is not None and chain.endswith("leg"):
            contacts[frames, SIDES.index(timed.goal.effector.side)] &= weights == 0
    rotations[:, body] = _without_flips(rotations[:, body], start, body)
    clip = clip.with_rotations(rotations, animated=animated, contacts=contacts)
    if chain == "head":
        return clip
    side, _, limb = chain.partition("_")
    flowing = flow_through_waypoints(straighten(clip, goals) if clip.props else clip, goals)
    if flowing is not clip:
        rotations = flowing.rotations.copy()
        rotations[:, body] = _without_flips(rotations[:, body], clip, body)
        clip = replace(flowing, rotations=rotations)
    clip = keep_aim(clip, goals) if clip.props and limb == "arm" else clip
    return clear_arm(clip, side, affected, holding(clip, chain)) if limb == "arm" else clip


def _without_flips(solved: Quats, written: Clip, bones: list[int]) -> Quats:
    """Spread out any jump that the tracks do not have, as where a limb changes its way round."""
    speeds = np.degrees(rot.angle_between(solved[1:], solved[:-1])) * written.fps
    if speeds.max() <= _FLIP:
        return solved
    tracks = written.rotations[:, bones]
    own = np.degrees(rot.angle_between(tracks[1:], tracks[:-1])) * written.fps
    flips = (sudden(speeds, _FLIP) | (speeds > _SNAP)) & (speeds > 2 * own)
    return spread(solved, bones, flips.max(axis=1), written.fps)


def _blend(start: Quats, end: Quats, weights: Floats, bones: list[int]) -> Quats:
    body = [bone for bone in bones if bone < BODY_BONES]
    # In a long move the elbow leads on the way in and trails on the way out: a smaller arc.
    amounts = weights[:, None].repeat(len(body), axis=1)
    for elbow in (i for i, bone in enumerate(body) if JOINT_OF[bone].kind == "elbow"):
        leads = rise(rot.angle_between(start[:, elbow], end[:, elbow]), _LONG_MOVE)
        amounts[:, elbow] *= 1 + leads * (1 - weights)
    joints = blend_within(start[:, : len(body)], end[:, : len(body)], amounts, body)
    fingers, wanted = start[:, len(body) :], end[:, len(body) :]
    if not np.array_equal(fingers, wanted):
        fingers = rot.slerp(fingers, wanted, weights[:, None])
    return np.concatenate([joints, fingers], axis=1)


@cache
def _bones_of(chain: str) -> list[int]:
    side, _, limb = chain.partition("_")
    if chain == "head":
        return [*JOINTS["spine"].bones, *JOINTS["head"].bones]
    if limb == "leg":
        return list(limb_bones(side, limb))
    return arm_bones(side) + subtree(arm_bones(side)[3])[1:]
