"""From an arm's goal to its task: which point of the hand goes where, and turned which way."""

from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, UP, Indices, Quats, Vectors, length, unit, without_repeats
from ..body.bones import BODY_BONES, BONE, OTHER_SIDE, SIDES, arm_bones, limb_bones
from ..body.channels import CHANNELS
from ..body.flesh import PLACES
from ..body.hands import DIGITS, HAND_BONES, SHAPES, with_fingers
from ..body.joints import JOINT_OF
from ..body.kinematics import WorldPose
from ..body.posing import STANDING, pose
from ..clip import Clip
from ..clip.carrying import along, axis_in_hand, fist_of, held_prop, path_of, upright
from ..clip.easing import TimedGoal, influence
from ..clip.goal import Goal
from ..clip.prop import POLE, Prop
from ..clip.targets import direction, joins_hands, palm_of, target_of, tip_of
from ..curves import rise, smoothstep
from .arm import Reach, easiest, solve_arm
from .wrist import Wishes

_CLASP = np.array([0.0, -0.12, 0.3])
"""Where two hands meet if the tracks do not bring them forward, in the upper chest's space."""
_CLEAR_AHEAD, _CLEAR_ABOVE, _CLEAR_BY = 0.14, 0.45, 0.08
"""The metres from the upper chest past which hands may meet where the tracks have them."""
_POINTING_REACH, _NEAREST_POINTED = 0.985, 0.1
"""A pointing arm stretches to this share of its length, or stops these metres short."""

_POINTING = with_fingers(rot.identity(1, BODY_BONES), np.array([SHAPES["point"] * 2]))[0]
_AT_REST = (0.25, 0.0)
"""Radians. A finger that its track leaves this near to relaxed is free to point."""
_JUDGED_SECONDS, _MOST_JUDGED = 0.13, 200
_HOME = np.array([0.13, -0.17, 0.3])
"""Where a left hand works most easily, from the upper chest."""
_SWUNG = (0.1, 0.9)
_SECOND_TILTS = (15.0, 50.0, 130.0, 165.0)
_FOLDS = {
    "shoulder.flexion": (30, 52),
    "shoulder.abduction": (-20, -25),
    "shoulder.rotation": (-75, -70),
    "elbow.flexion": (100, 100),
}
_FOLDED = pose(np.array([_FOLDS.get(name.partition("_")[2], (0, 0)) for name in CHANNELS], float).T)
"""(2, bones, 4): a pose with both arms folded as the inner one is, and one as the outer is."""


def reach(clip: Clip, timed: TimedGoal, written: Clip, before: Clip | None = None) -> Quats:
    """Return the rotations in a goal's frames, with its arm at the target.

    An elbow that the other hand seeks stays near where it was `before`.
    """
    rotations, tasks = tasks_of(clip, timed, written)
    if before and tasks[0].crosses:
        elbow = before.body.positions[timed.frames(clip), tasks[0].bones[2]]
        tasks = [replace(task, sought=elbow) for task in tasks]
    task, swivel, _ = easiest(tasks, judged_frames(clip, timed), wanders=_wanders(timed.goal))
    rotations[:, task.bones] = solve_arm(task, swivel)
    return rotations


def judged_frames(clip: Clip, timed: TimedGoal) -> Indices:
    """Return the few of a goal's frames by which the ways of meeting it are compared."""
    frames = timed.last - timed.first
    count = (
        min(2 + round(frames / clip.fps / _JUDGED_SECONDS), _MOST_JUDGED)
        if _wanders(timed.goal)
        else 3
    )
    evenly = np.linspace(timed.first, timed.last, count).astype(int).tolist()
    return np.array(sorted(set(evenly))) - timed.frames(clip).start


def _wanders(goal: Goal) -> bool:
    return goal.is_second_grip or goal.path is not None


def tasks_of(clip: Clip, timed: TimedGoal, written: Clip) -> tuple[Quats, list[Reach]]:
    """Return a goal's frames with its fingers posed, and each way that its arm could meet it."""
    goal, rig, frames = timed.goal, clip.rig, timed.frames(clip)
    rotations, world, side = clip.rotations[frames].copy(), clip.body[frames], goal.effector.side
    upper, lower, hand = limb_bones(side, "arm")
    prop = held_prop(clip, goal)
    if goal.effector.kind in ("index", "arm"):
        _point_finger(rotations, side)
    tip = np.broadcast_to(tip_of(goal).on_body(rig, rotations)[1], (len(rotations), 3))

    target, palm = target_of(goal, clip, frames, world), palm_of(goal, world)
    if joins_hands(goal, clip.goals):
        offset = target - PLACES[goal.place or ""].path(rig, world)
        target = _meeting_place(written, world, frames) + offset / 2
        palm = palm_of(replace(goal, palm=goal.palm or "in"), world)
    elif goal.effector.kind == "arm":
        way = target - world.positions[:, upper]
        arm = _POINTING_REACH * length(rig.offsets[lower] + rig.offsets[hand] + tip)
        target = (
            target
            - unit(way) * np.maximum(length(way) - arm, _NEAREST_POINTED * rig.scale)[:, None]
        )

    def facing(word: str | None) -> Vectors | None:
        return rot.rotate(world.facing, direction(word, side)) if word else None

    fingers = facing(goal.fingers)
    if goal.aim and prop is None:
        fingers = rot.rotate(world.facing, unit(np.array(goal.aim)))
    task = Reach(
        rig,
        side,
        world,
        rotations[:, arm_bones(side)],
        tip,
        target,
        Wishes(palm, fingers),
        follow_elbow=bool(written.animated[upper]) and not goal.elbow,
        elbow=facing(goal.elbow),
        crosses=_crosses(goal),
    )
    if prop is None:
        return rotations, [task]
    if prop.between_palms:
        return rotations, [_by_its_side(task, goal, prop, clip, frames)]
    if prop.side == side:
        return rotations, [_in_the_fist(task, goal, prop, clip, frames)]
    shaft = rot.rotate(path_of(prop, clip)[1][frames], UP)
    fist = np.broadcast_to(fist_of(prop, side, rig), tip.shape)
    ways = [Wishes(palm, aim=shaft, axis=axis_in_hand(tilt, side)) for tilt in _SECOND_TILTS]
    return rotations, [replace(task, effector=fist, wishes=wishes) for wishes in ways]


def _by_its_side(task: Reach, goal: Goal, prop: Prop, clip: Clip, frames: slice) -> Reach:
    turned, kind = upright(prop, clip)[frames], goal.effector.kind
    inward = rot.rotate(turned, direction("in", task.side))
    target = task.target
    if kind.startswith("prop"):
        to_point = rot.rotate(turned, (along(prop, kind) - along(prop, "prop")) * UP)
        target = target - (to_point + inward * prop.size[0] / 2) * clip.rig.scale
    palm = task.wishes.palm if goal.palm else inward
    return replace(task, target=target, wishes=replace(task.wishes, palm=palm))


def _in_the_fist(task: Reach, goal: Goal, prop: Prop, clip: Clip, frames: slice) -> Reach:
    kind, wishes = goal.effector.kind, task.wishes
    aim = _aim(task, goal, prop, clip, frames)
    if kind == "prop" and prop.shape == "box" and goal.place and not goal.palm:
        wishes = replace(
            wishes, palm=palm_of(replace(goal, effector=goal.effector.hand), task.world)
        )
    elif aim is not None and not goal.palm:
        wishes = replace(wishes, palm=None)
    if aim is not None or kind.startswith("prop"):
        wishes = replace(wishes, aim=aim, axis=axis_in_hand(prop.tilt, task.side))
    if not kind.startswith("prop"):
        return replace(task, wishes=wishes)
    fist = np.broadcast_to(fist_of(prop, task.side, clip.rig), task.effector.shape)
    return replace(task, effector=fist, wishes=wishes, lever=along(prop, kind) * clip.rig.scale)


def _aim(task: Reach, goal: Goal, prop: Prop, clip: Clip, frames: slice) -> Vectors | None:
    """Return which way a prop in the fist should point: as its goal says, or else as is natural."""
    world, kind = task.world, goal.effector.kind
    if goal.aim:
        return rot.rotate(world.facing, unit(np.array(goal.aim)))
    if goal.fingers or (goal.palm and kind not in ("prop_tip", "prop_base")):
        return None
    if prop.shape == "cup":
        place = PLACES[goal.place] if goal.place and kind == "prop_tip" else None
        return unit(UP - (world.direct(place.bone, place.normal) if place else 0 * task.target))
    if kind in ("prop_tip", "prop_base"):
        home = _HOME * clip.rig.scale * (task.out[0] * (not prop.both), 1, 1)
        centre = target_of(replace(goal, path=None), clip, frames, world)
        # A short tool is carried along a path, and a long one swung from the hand.
        centre = centre + (task.target - centre) * rise(abs(along(prop, kind)), _SWUNG)
        way = unit(centre - world.locate(BONE["upperChest"], home))
        return way if kind == "prop_tip" else -way
    if prop.both:
        return rot.rotate(world.facing, unit(UP + FORWARD - task.out * (prop.size[1] > POLE)))
    return rot.rotate(world.facing, UP) if kind == "prop" else None


def _crosses(goal: Goal) -> bool:
    """Say whether a goal is on the far side of the body, which a hand gets to from in front."""
    joint = JOINT_OF[PLACES[goal.place].bone] if goal.place else None
    return bool(
        joint
        and joint.side == OTHER_SIDE[goal.effector.side]
        and joint.kind in ("shoulder", "elbow", "clavicle")
    )


def folded(clip: Clip, outer: str) -> Clip:
    """Return a clip in which arms that seek each other start in front, with one the `outer`."""
    rotations = clip.rotations.copy()
    own = replace(clip, goals=tuple(goal for goal in clip.goals if _crosses(goal)))
    for side in SIDES:
        bones, amounts = arm_bones(side)[1:3], influence(own, f"{side}_arm")[:, None]
        fold = _FOLDED[int(side == outer), bones]
        rotations[:, bones] = rot.slerp(rotations[:, bones], fold, amounts)
    return replace(clip, rotations=rotations)


def _point_finger(rotations: Quats, side: str) -> None:
    """Straighten the index finger and close the others, as far as the tracks leave each alone."""
    bones = np.array([HAND_BONES[f"{side}_{digit}.curl"] for digit in DIGITS])
    own, frames = without_repeats(rotations[:, bones])
    free = rise(rot.angle_between(own, STANDING[bones]).max(axis=2, keepdims=True), _AT_REST)
    rotations[:, bones] = rot.slerp(own, _POINTING[bones], free)[frames]


def _meeting_place(written: Clip, world: WorldPose, frames: slice) -> Vectors:
    """Return where two hands that seek each other meet: between them, if that is in front."""
    chest, rig, before = BONE["upperChest"], written.rig, written.body[frames]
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
