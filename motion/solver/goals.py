"""Meeting a clip's goals, each blended in and out over what its tracks do."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, Quats, Vectors, length, unit
from ..body import ik
from ..body.bones import BODY_BONES, BONE, SIDES, arm_bones, limb_bones
from ..body.channels import CHANNELS
from ..body.flesh import PLACES
from ..body.hands import CURL_BONES, CURLS, with_fingers
from ..body.joints import FROM_T_POSE, JOINT_OF, JOINTS
from ..body.kinematics import WorldPose, forward_kinematics
from ..body.limits import blend_within, clamp
from ..clip import Clip
from ..clip.goal import Effector, Goal
from ..clip.targets import TimedGoal, joins_hands, palm_of, target_of, timed_goals, tip_of
from ..curves import rise, smoothstep
from .arm import Reach, solve_arm
from .clearance import clear_arm

_POINTING_CURLS = {"thumb": 0.7, "index": -1.0, "fingers": 0.9}
_CLASP = np.array([0.0, -0.12, 0.3])
"""Where two hands meet if the tracks do not bring them forward, in the upper chest's space."""
_CLEAR_AHEAD, _CLEAR_ABOVE, _CLEAR_BY = 0.14, 0.45, 0.08
"""The metres from the upper chest past which hands may meet where the tracks have them."""
_TURNS_EACH = 3
_LONG_MOVE = (np.radians(29.0), np.radians(86.0))
_POINTING_REACH, _NEAREST_POINTED = 0.985, 0.1
"""A pointing arm stretches to this share of its length, or stops these metres short."""

_EASY_LOOK = (-40, 0, -60), (45, 0, 60)
"""The degrees of bend and turn past which the back helps the neck."""
_MOST_HELP = 50.0
_HEAD = [CHANNELS[f"head.{angle}"] for angle in ("bend", "side_bend", "turn")]
_HEAD_RANGE = [channel.low for channel in _HEAD], [channel.high for channel in _HEAD]
_LOOK_ROUNDS, _LOOK_GAIN = 4, 0.8

_KNEE_OUT = 0.15
"""A reaching leg's knee points this far out to the side for each metre forward."""


def meet_goals(clip: Clip) -> Clip:
    """Return the clip with each goal met as nearly as its rig and its joints allow."""
    if not clip.goals:
        return clip
    clip = written = replace(clip, goals=clip.goals + _answering_goals(clip))
    for chain, solver in (("head", _look), ("left_leg", _step), ("right_leg", _step)):
        clip = _apply(clip, clip, chain, solver)

    # An arm that touches the other goes second. If each touches the other, they take turns.
    touching = [
        side
        for side in SIDES
        if any(_touches_other_arm(timed, clip) for timed in timed_goals(clip, f"{side}_arm"))
    ]
    order = [side for side in SIDES if side not in touching]
    for side in order + touching * (_TURNS_EACH if len(touching) == 2 else 1):
        clip = _apply(clip, written, f"{side}_arm", _reach)
    # A head that watches a hand has to look again, now that the hand has moved.
    if any(_touches_other_arm(timed, clip) for timed in timed_goals(clip, "head")):
        clip = _apply(clip, written, "head", _look)
    return clip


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
        )
        for side in idle
        for goal in clip.goals
        if goal.effector.kind == "hand" and goal.target == f"{side}_hand"
        for x, y, z in [goal.offset]
    )


def _touches_other_arm(timed: TimedGoal, clip: Clip) -> bool:
    goal = timed.goal
    chain = JOINT_OF[PLACES[goal.place].bone].chain if goal.place else ""
    return (
        chain.endswith("arm") and chain != goal.effector.chain and not joins_hands(goal, clip.goals)
    )


def _apply(
    clip: Clip, written: Clip, chain: str, solver: Callable[[Clip, TimedGoal, Clip], Quats]
) -> Clip:
    """Solve one chain's goals, starting from that chain as it is `written`."""
    goals = timed_goals(clip, chain)
    if not goals:
        return clip
    rotations, animated = clip.rotations.copy(), clip.animated.copy()
    own = _bones_of(chain)
    rotations[:, own] = written.rotations[:, own]
    start = replace(clip, rotations=rotations, animated=written.animated)
    contacts = None if clip.contacts is None else clip.contacts.copy()
    affected, holding = np.zeros((2, clip.frames), dtype=bool)
    for timed in goals:
        frames, weights = timed.frames(clip), timed.weights(clip)
        solved = solver(start, timed, written)[:, own]
        rotations[frames, own] = _blend(rotations[frames, own], solved, weights, own)
        affected[frames] = True
        holding[timed.first : timed.last + 1] = True
        animated[own] |= (rot.angle_between(solved, start.rotations[frames, own]) > 1e-3).any(
            axis=0
        )
        if contacts is not None and chain.endswith("leg"):
            contacts[frames, SIDES.index(timed.goal.effector.side)] &= weights == 0
    clip = replace(clip, rotations=rotations, animated=animated, contacts=contacts)
    side, _, limb = chain.partition("_")
    return clear_arm(clip, side, affected, holding) if limb == "arm" else clip


def _blend(start: Quats, end: Quats, weights: Floats, bones: list[int]) -> Quats:
    body = [bone for bone in bones if bone < BODY_BONES]
    # In a long move the elbow leads on the way in and trails on the way out: a smaller arc.
    leads = np.array([JOINT_OF[bone].kind == "elbow" for bone in body])
    leads = leads * rise(rot.angle_between(start[:, : len(body)], end[:, : len(body)]), _LONG_MOVE)
    amounts = weights[:, None] * (1 + leads * (1 - weights[:, None]))
    joints = blend_within(start[:, : len(body)], end[:, : len(body)], amounts, body)
    fingers = rot.slerp(start[:, len(body) :], end[:, len(body) :], weights[:, None])
    return np.concatenate([joints, fingers], axis=1)


def _bones_of(chain: str) -> list[int]:
    side, _, limb = chain.partition("_")
    if chain == "head":
        return [*JOINTS["spine"].bones, *JOINTS["head"].bones]
    if limb == "leg":
        return list(limb_bones(side, limb))
    fingers = [bone for name in CURLS if name.startswith(side) for bone in CURL_BONES[name]]
    return arm_bones(side) + fingers


def _reach(clip: Clip, timed: TimedGoal, written: Clip) -> Quats:
    goal, rig, frames = timed.goal, clip.rig, timed.frames(clip)
    rotations, world = clip.rotations[frames].copy(), clip.world[frames]
    upper, lower, hand = limb_bones(goal.effector.side, "arm")
    bones = arm_bones(goal.effector.side)
    if goal.effector.kind != "hand":
        _point_finger(rotations, clip, goal.effector.side)
        world = forward_kinematics(rig, rotations, clip.root[frames])
    tip = tip_of(goal).path(rig, world) - world.positions[:, hand]
    tip = rot.rotate(rot.inverse(world.rotations[:, hand]), tip)

    target, palm = target_of(goal, rig, world), palm_of(goal, world)
    if joins_hands(goal, clip.goals):
        offset = rot.rotate(world.facing, np.array(goal.offset) * rig.scale)
        target = _meeting_place(written, world, frames) + offset / 2
        palm = palm_of(replace(goal, palm=goal.palm or "in"), world)
    elif goal.effector.kind == "arm":
        way = target - world.positions[:, upper]
        arm = _POINTING_REACH * length(rig.offsets[lower] + rig.offsets[hand] + tip)
        target = (
            target
            - unit(way) * np.maximum(length(way) - arm, _NEAREST_POINTED * rig.scale)[:, None]
        )

    task = Reach(
        rig,
        goal.effector.side,
        world,
        rotations[:, bones],
        tip,
        target,
        palm,
        bool(clip.animated[upper]),
    )
    judged = np.unique([timed.first, (timed.first + timed.last) // 2, timed.last]) - frames.start
    rotations[:, bones] = solve_arm(task, judged)
    return rotations


def _point_finger(rotations: Quats, clip: Clip, side: str) -> None:
    """Straighten the index finger, and close whichever others the tracks leave alone."""
    curls = np.array(
        [[_POINTING_CURLS[name.split("_")[1].removesuffix(".curl")] for name in CURLS]]
    )
    pointing = with_fingers(rot.identity(1, BODY_BONES), curls)[0]
    for digit in _POINTING_CURLS:
        bones = CURL_BONES[f"{side}_{digit}.curl"]
        if digit == "index" or not clip.animated[bones].any():
            rotations[:, bones] = pointing[bones]


def _meeting_place(written: Clip, world: WorldPose, frames: slice) -> Vectors:
    """Return where two hands that seek each other meet: between them, if that is in front."""
    chest, rig, before = BONE["upperChest"], written.rig, written.world[frames]
    between = sum(PLACES[f"{side}_hand"].path(rig, before) for side in SIDES) / 2
    local = rot.rotate(
        rot.inverse(before.rotations[:, chest]), between - before.positions[:, chest]
    )
    clear = np.maximum(
        local[:, 2] / rig.scale - _CLEAR_AHEAD, local[:, 1] / rig.scale - _CLEAR_ABOVE
    )
    amount = smoothstep(clear / _CLEAR_BY)[:, None]
    bulge = max(0.0, (PLACES["chest"].offset(rig) - PLACES["chest"].standard_offset * rig.scale)[2])
    return world.locate(chest, amount * local + (1 - amount) * _CLASP * rig.scale + bulge * FORWARD)


def _look(clip: Clip, timed: TimedGoal, _written: Clip) -> Quats:
    frames, rig = timed.frames(clip), clip.rig
    rotations, world = clip.rotations[frames].copy(), clip.world[frames]
    spine, head = (list(JOINTS[name].bones) for name in ("spine", "head"))
    tilt = FROM_T_POSE.only(head).split(rotations[:, head])[..., 1].sum(axis=1)

    def bearing(world: WorldPose, bone: int) -> Vectors:
        """Return the bend and turn, in degrees, that would take a bone's gaze to the target."""
        way = target_of(timed.goal, rig, world) - PLACES["eyes"].path(rig, world)
        x, y, z = unit(rot.rotate(rot.inverse(world.rotations[:, bone]), way)).T
        turn = np.unwrap(np.arctan2(x, z))
        turn -= 2 * np.pi * np.round(turn[timed.first - frames.start] / (2 * np.pi))
        return np.degrees(np.stack([-np.arcsin(np.clip(y, -1, 1)), 0 * x, turn], axis=-1))

    def spread(name: str, angles: Vectors) -> Quats:
        bones, shares = list(JOINTS[name].bones), np.array(JOINTS[name].shares)[:, None]
        return FROM_T_POSE.only(bones).join(angles[:, None] * shares)

    # The back takes what would strain the neck.
    wanted = bearing(world, spine[-1])
    beyond = np.clip(wanted - np.clip(wanted, *_EASY_LOOK), -_MOST_HELP, _MOST_HELP)
    rotations[:, spine] = clamp(rot.multiply(rotations[:, spine], spread("spine", beyond)), spine)
    angles = wanted - beyond + tilt[:, None] * (0, 1, 0)
    for _ in range(_LOOK_ROUNDS):
        angles = np.clip(angles, *_HEAD_RANGE)
        rotations[:, head] = spread("head", angles)
        world = forward_kinematics(rig, rotations, clip.root[frames])
        angles += _LOOK_GAIN * bearing(world, head[-1])
    return rotations


def _step(clip: Clip, timed: TimedGoal, _written: Clip) -> Quats:
    goal, rig, frames = timed.goal, clip.rig, timed.frames(clip)
    rotations, world = clip.rotations[frames].copy(), clip.world[frames]
    bones = list(limb_bones(goal.effector.side, "leg"))
    to_pelvis = rot.inverse(world.rotations[:, 0])
    target = rot.rotate(to_pelvis, target_of(goal, rig, world) - world.positions[:, bones[0]])
    out = LEFT if goal.effector.side == "left" else -LEFT
    pole = rot.rotate(rot.arc(-UP, target), FORWARD + _KNEE_OUT * out)
    level = rot.multiply(to_pelvis, world.facing)

    thigh, shin, foot = rotations[:, bones].swapaxes(0, 1)
    for last in (False, False, False, True):
        tip = rig.offsets[bones[2]] + rot.rotate(foot, tip_of(goal).offset(rig))
        thigh, shin = ik.reach(thigh, shin, rig.offsets[bones[1]], tip, LEFT, target)
        thigh = ik.swivel(thigh, LEFT, target, pole)
        if not (last or clip.animated[bones[2]]):
            foot = rot.multiply(rot.inverse(rot.multiply(thigh, shin)), level)
            foot = clamp(foot[:, None], bones[2:])[:, 0]
    rotations[:, bones] = clamp(np.stack([thigh, shin, foot], axis=1), bones)
    return rotations
