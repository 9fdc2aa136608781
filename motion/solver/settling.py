"""Arms that depend on each other or on the trunk: folded, on one prop, or reaching far with one.

Each has been solved alone. Where that leaves a hand off its place, or one arm through the other,
all are moved together.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from .. import rotations as rot
from ..arrays import UP, Floats, Vectors, across, dot, length, runs, unit
from ..body.bones import BONE, SIDES, limb_bones
from ..body.collision import arm_lines, depths, nearest_points
from ..body.flesh import PLACES
from ..body.kinematics import WorldPose
from ..clip import Clip
from ..clip.carrying import held_prop, path_of
from ..clip.easing import TimedGoal, influence, timed_goals
from ..clip.targets import effector_path, joins_hands, miss, target_of
from ..curves import smooth
from .clearance import TOUCHING
from .whole_body import Misses, Wants, along, least_change, pressure

_STIFFNESS = {
    "clavicle": (8.0, 8.0, 0.0),
    "shoulder": (1.0, 1.0, 0.7),
    "elbow": (1.0, 0.0, 1.5),
    "wrist": (2.0, 2.0, 0.0),
}
_SPINE = (12.0, 40.0, 12.0)
"""Its stiffness, when it leans to help."""
_MET, _HOPELESS = 0.012, 0.25
"""The metres of a miss that needs no help, and of one that is past it."""
_THROUGH, _APART = 0.035, 0.058
"""The metres between two forearms' middle lines that need mending, and that they are given."""
_GRIP, _GOAL, _CLEAR, _SQUARE, _SLIDE = 1.0, 0.3, 0.3, 0.06, 0.012
"""How much each miss counts: a hand may slide along a stick, but not leave it."""
_STEADY_SECONDS = 0.04
_FIST, _AIM = 0.04, 0.2
"""The metres along a stick at which a second point keeps a fist square to it, or it aimed."""
_WAYS = unit(np.array([(0, y, z) for y, z in product((-1.0, 0.0, 1.0), repeat=2) if y or z]))
"""Which way, in the chest's space, the left forearm may pass the right."""
_CHEST, _ARMS = BONE["upperChest"], [limb_bones(side, "arm") for side in SIDES]


def settle_arms(clip: Clip) -> Clip:
    """Return the clip with the goals that join the arms met, and the forearms clear of each other.

    The trunk leans to help a prop to a point that is a little too far for the arm.
    """
    goals = [
        t for side in SIDES for t in timed_goals(clip, f"{side}_arm") if not t.goal.effector.aims
    ]
    joined = len({timed.goal.chain for timed in goals}) == 2
    leans = any(_needs_the_trunk(clip, timed) for timed in goals)
    if not (joined or leans):
        return clip
    passing = _passing(clip)
    if not (leans or passing.any() or any(_is_left_short(clip, timed) for timed in goals)):
        return clip
    # A wish holds one goal at a time. A goal overlaps only the next, so alternate ones share one.
    groups: dict[tuple[str, int, int], list[TimedGoal]] = {}
    for index, timed in enumerate(goals):
        carrier = -1 if timed.goal.carrier is None else timed.goal.carrier
        groups.setdefault((timed.goal.effector.side, carrier, index % 2), []).append(timed)
    wishes = [_keeping(clip, side, carrier, own) for (side, carrier, _), own in groups.items()]
    wishes += [_apart(clip, passing), _out_of_the_body(clip)]
    if any(timed.goal.is_second_grip for timed in goals):
        clip = _steadied(clip)
    stiffness = _STIFFNESS | ({"spine": _SPINE} if leans else {})
    return least_change(clip, lambda world: (m for wish in wishes for m in wish(world)), stiffness)


def _steadied(clip: Clip) -> Clip:
    """Blur the arms, in which a hand that could not get to its grip has hunted for a way."""
    rotations, bones = clip.rotations.copy(), [*_ARMS[0], *_ARMS[1]]
    blurred = rot.normalise(smooth(rot.continuous(rotations[:, bones]), _STEADY_SECONDS * clip.fps))
    rotations[1:-1, bones] = blurred[1:-1]
    return replace(clip, rotations=rotations)


def _is_left_short(clip: Clip, timed: TimedGoal) -> bool:
    """Say whether a hand is off its place on the other arm, or on that arm's prop."""
    goal = timed.goal
    on_arm = goal.seeks_an_arm and not joins_hands(goal, clip.goals)
    return on_arm and miss(goal, clip, timed.held).max() > _MET * clip.rig.scale


def _needs_the_trunk(clip: Clip, timed: TimedGoal) -> bool:
    goal = timed.goal
    if goal.carrier is not None or not held_prop(clip, goal):
        return False
    return bool(_MET < miss(goal, clip, timed.held).max() / clip.rig.scale < _HOPELESS)


def _on_bone(world: WorldPose, bone: int, points: Vectors) -> Vectors:
    """Return points (frames, n, 3) in a bone's own space."""
    return rot.rotate(
        rot.inverse(world.rotations[:, bone, None]), points - world.positions[:, bone, None]
    )


def _off_bone(world: WorldPose, bone: int, offsets: Vectors) -> Vectors:
    return world.positions[:, bone, None] + rot.rotate(world.rotations[:, bone, None], offsets)


def _course(clip: Clip, timed: TimedGoal, *, eased: bool) -> tuple[slice, Floats, Vectors, Vectors]:
    """Return a goal's frames, and in each how much it counts, its effector and where that belongs.

    If `eased`, they include the ways in and out. A prop that was kept only while its goal is held
    would be pulled aside by the second hand until the frame before.
    """
    goal, held = timed.goal, timed.held
    point, target = effector_path(goal, clip, held), target_of(goal, clip, held)
    if not eased or goal.is_second_grip:
        return held, np.ones(len(point)), point, target
    frames = timed.frames(clip)
    shares = timed._replace(hands_over=False).weights(clip)
    margins = (held.start - frames.start, frames.stop - held.stop), (0, 0)
    lacking, point = np.pad(target - point, margins, "edge"), effector_path(goal, clip, frames)
    return frames, shares, point, point + lacking * shares[:, None]


def _keeping(clip: Clip, side: str, carrier: int, goals: list[TimedGoal]) -> Wants:
    """Wish a hand on its targets, all of which move with one `carrier`."""
    points, targets = np.zeros((2, clip.frames, 2, 3))
    axes, between = np.zeros((clip.frames, 2, 3, 3)), np.zeros((clip.frames, 1, 3))
    for timed in goals:
        goal, prop = timed.goal, held_prop(clip, timed.goal)
        frames, shares, point, target = _course(clip, timed, eased=bool(prop and prop.both))
        # What is far out of reach would pull the other hand off its grip.
        hopeless = length(target - point).max() > _HOPELESS * clip.rig.scale
        if (hopeless and not goal.is_second_grip) or joins_hands(goal, clip.goals):
            target = point
        if prop and prop.between_palms and not goal.is_second_grip:
            palm = PLACES[f"{side}_hand"].path(clip.rig, clip.body[frames])
            point, target = palm, palm + target - point
        points[frames], targets[frames] = point[:, None], target[:, None]
        axes[frames, 0] = np.eye(3) * (_GRIP if goal.is_second_grip else _GOAL)
        if prop and prop.between_palms and goal.is_second_grip:
            # It does not turn with the leading hand, so the hands only keep their distance.
            between[frames, 0] = target - PLACES[f"{prop.side}_hand"].path(
                clip.rig, clip.body[frames]
            )
        elif prop and not prop.between_palms:
            shaft = rot.rotate(path_of(prop, clip)[1][frames], UP)
            ahead = (_FIST if goal.is_second_grip else _AIM) * shaft
            points[frames, 1] += ahead
            targets[frames, 1] += ahead
            sliding = along(shaft, np.ones(len(shaft)))
            axes[frames, 0] += (_SLIDE - _GRIP) * sliding * goal.is_second_grip
            axes[frames, 1] = _SQUARE * (np.eye(3) - sliding)
        axes[frames] *= shares[:, None, None, None]
    hand = BONE[side + "Hand"]
    points = _on_bone(clip.body, hand, points)
    targets = _on_bone(clip.body, carrier, targets - between) if carrier >= 0 else targets
    turned = clip.body.rotations[:, carrier]

    def wants(world: WorldPose) -> Iterator[Misses]:
        own, weights, wanted = _off_bone(world, hand, points), axes, targets
        if carrier >= 0:
            turn = rot.to_matrix(rot.multiply(world.rotations[:, carrier], rot.inverse(turned)))[
                :, None
            ]
            weights, wanted = turn @ axes @ turn.swapaxes(2, 3), _off_bone(world, carrier, targets)
        yield Misses(np.array([hand, hand]), own - between, wanted, weights, carrier)

    return wants


def _forearms(world: WorldPose) -> tuple[Vectors, Vectors]:
    """Return the nearest points of the left and the right forearm's middle lines."""
    return nearest_points(*(world.positions[:, arm[1:]] for arm in _ARMS))


def _passing(clip: Clip) -> Vectors:
    """Return the way in which the left forearm is to clear the right, or 0 where it need not."""
    left, right = _forearms(clip.body)
    gaps, ways = (left - right) / clip.rig.scale, np.zeros((clip.frames, 3))
    led = np.maximum(*(influence(clip, f"{side}_arm") for side in SIDES)) > 0
    # Wrists that come together, as in a clap, are not on their way past each other.
    wrists = clip.body.positions[:, [arm[2] for arm in _ARMS]]
    led &= length(wrists[:, 0] - wrists[:, 1]) > _APART * clip.rig.scale
    seen = rot.rotate(rot.inverse(clip.body.rotations[:, _CHEST]), gaps)
    for start, stop in runs((length(gaps) < 2 * _APART) & led):
        if length(gaps[start:stop]).min() < _THROUGH:
            ways[start:stop] = _WAYS[(seen[start:stop] @ _WAYS.T).sum(axis=0).argmax()]
    return rot.rotate(clip.body.rotations[:, _CHEST], ways)


def _apart(clip: Clip, ways: Vectors) -> Wants:
    def wants(world: WorldPose) -> Iterator[Misses]:
        left, right = _forearms(world)
        beside = length(across(left - right, ways))
        needed = np.sqrt(np.maximum((_APART * clip.rig.scale) ** 2 - beside**2, 0.0))
        lacking = needed - dot(left - right, ways)
        axes = along(ways, _CLEAR * pressure(lacking) * (needed > 0))[:, None]
        targets = right + ways * np.maximum(needed, needed - lacking)[:, None]
        yield Misses(np.array(_ARMS[0][1:2]), left[:, None], targets[:, None], axes, _ARMS[1][1])

    return wants


def _out_of_the_body(clip: Clip) -> Wants:
    """Wish each arm no deeper in the body than it is, or than flesh gives."""
    rig = clip.rig
    bones = np.array([arm[i] for arm in _ARMS for i in (0, 0, 1, 1, 1, 1, 2, 2)])

    def points_of(world: WorldPose) -> Vectors:
        return arm_lines(rig, world, *SIDES)

    def depth(world: WorldPose, points: Vectors) -> Floats:
        return depths(rig, world, points).max(axis=1)

    allowed = np.maximum(depth(clip.body, points_of(clip.body)), TOUCHING / 2 * rig.scale)

    def wants(world: WorldPose) -> Iterator[Misses]:
        points = points_of(world)
        deep = depth(world, points)
        inside = pressure(deep - allowed)
        if inside.any():
            out = unit(
                np.stack([deep - depth(world, points + 1e-3 * a) for a in np.eye(3)], axis=-1)
            )
            targets = points + out * np.maximum(deep - allowed, 0.0)[..., None]
            yield Misses(bones, points, targets, along(out, _CLEAR * inside))

    return wants
