"""What a goal means on one clip: where its target is, and how far off it ends."""

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, Vectors, dot, length, unit
from ..body.bones import BONE, OTHER_SIDE
from ..body.flesh import BALLS, FINGERTIPS, PLACES, Place
from ..body.kinematics import WorldPose
from .carrying import fist_of, on_shaft, point_on, prop_of
from .clip import Clip
from .goal import Goal

_TOUCHING = 0.1
"""A palm within these metres of a place on the body turns to face it."""
WAYS = {"up": UP, "down": -UP, "forward": FORWARD, "back": -FORWARD, "left": LEFT, "right": -LEFT}


def direction(word: str, side: str) -> Vectors:
    """Return a named direction, where "out" is toward a `side` and "in" away from it."""
    return WAYS[{"out": side, "in": OTHER_SIDE.get(side, "")}.get(word, word)]


def tip_of(goal: Goal) -> Place:
    """Return the point on the body that a goal moves. For a prop it is the palm."""
    side, kind = goal.effector.side, goal.effector.kind
    if kind == "head":
        return PLACES["eyes"]
    if kind == "foot":
        return BALLS[side]
    return FINGERTIPS[side] if kind in ("index", "arm") else PLACES[f"{side}_hand"]


def effector_path(goal: Goal, clip: Clip, frames: slice) -> Vectors:
    """Return where the point that a goal moves is in the world: (frames, 3)."""
    side, kind = goal.effector.side, goal.effector.kind
    if kind.startswith("prop") and (prop := prop_of(clip, side, goal)):
        return point_on(prop, kind, clip)[frames]
    if goal.is_second_grip:
        prop = prop_of(clip, OTHER_SIDE[side], goal)
        if prop and not prop.between_palms:
            return clip.body[frames].locate(BONE[side + "Hand"], fist_of(prop, side, clip.rig))
    return clip.body[frames].locate(*tip_of(goal).on_body(clip.rig, clip.rotations[frames]))


def target_of(goal: Goal, clip: Clip, frames: slice, world: WorldPose | None = None) -> Vectors:
    """Return where a goal's target is in the world: (frames, 3).

    `world` is the body in those frames, if the caller has it, or has it posed otherwise.
    """
    world = world or clip.body[frames]
    if goal.path or any(goal.offset):
        moves = goal.path.offsets(clip.times[frames]) if goal.path else 0.0
        offset = rot.rotate(world.facing, (np.array(goal.offset) + moves) * clip.rig.scale)
    else:
        offset = np.zeros((len(world.positions), 3))
    if not isinstance(goal.target, str):
        return np.array(goal.target) + offset
    side, _, point = goal.target.partition("_")
    if not goal.place and (prop := prop_of(clip, side, goal)):
        return point_on(prop, point, clip)[frames] + offset
    place = PLACES[goal.place or f"{side}_hand"]
    if goal.effector.kind.startswith("prop"):
        offset = offset + world.direct(place.bone, place.normal) * _thickness(goal, clip)
    return place.path(clip.rig, world) + offset


def _thickness(goal: Goal, clip: Clip) -> float:
    """Return the metres from a prop's middle line to the skin that it is put against."""
    prop = prop_of(clip, goal.effector.side, goal)
    return prop.size[2 if prop.between_palms else 0] / 2 * clip.rig.scale if prop else 0.0


def palm_of(goal: Goal, world: WorldPose) -> Vectors | None:
    """Return which way the palm should face in the world, if the goal cares: (frames, 3)."""
    if goal.palm:
        return rot.rotate(world.facing, direction(goal.palm, goal.effector.side))
    if goal.effector.kind == "hand" and goal.place and length(np.array(goal.offset)) < _TOUCHING:
        place = PLACES[goal.place]
        return -world.direct(place.bone, place.normal)
    return None


def joins_hands(goal: Goal, goals: tuple[Goal, ...]) -> bool:
    """Say whether a goal is one of two that send each hand to the other."""
    other = f"{OTHER_SIDE.get(goal.effector.side)}_hand"
    return (goal.effector.kind, goal.target) == ("hand", other) and any(
        (g.effector, g.target) == (other, goal.effector)
        and g.start <= goal.end
        and goal.start <= g.end
        for g in goals
    )


def miss(goal: Goal, clip: Clip, frames: slice) -> Floats:
    """Return how far a goal is from met: (frames,), in degrees if it aims and otherwise metres."""
    world = clip.body[frames]
    target, tip = target_of(goal, clip, frames, world), effector_path(goal, clip, frames)
    if goal.effector.kind == "head":
        origin, way = tip, world.direct(BONE["head"], FORWARD)
    elif goal.effector.kind == "arm":
        origin = world.positions[:, BONE[goal.effector.side + "UpperArm"]]
        way = unit(tip - origin)
    elif goal.is_second_grip and (prop := prop_of(clip, OTHER_SIDE[goal.effector.side], goal)):
        return length(tip - (target if prop.between_palms else on_shaft(prop, clip, tip, frames)))
    else:
        return length(tip - target)
    return np.degrees(np.arccos(np.clip(dot(way, unit(target - origin)), -1.0, 1.0)))
