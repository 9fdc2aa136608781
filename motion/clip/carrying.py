"""Where a prop is on one clip: in the hand, and where it lies before and after."""

from functools import lru_cache

import numpy as np

from .. import rotations as rot
from ..arrays import FLAT, FORWARD, LEFT, UP, Quats, Vectors, across, cross, dot, length, unit
from ..body.bones import BONE, OTHER_SIDE, OUTWARD
from ..body.collision import OBSTACLES, depths
from ..body.flesh import PLACES
from ..body.rig import Rig
from .clip import Clip
from .easing import timed_goals
from .goal import Goal
from .prop import ENDS, SECOND_GRIP, Prop
from .span import Span

_TOWARD_KNUCKLES = 0.012
"""The metres from the middle of the palm to where a fist closes."""
_WORN = 0.16
"""A hand within these metres of the trunk takes a prop from the body, as from a belt."""
_THROWN, _GRAVITY = 0.8, 9.81
"""A prop that is let go at these metres a second flies."""
_ROLLING = 1.0
"""The seconds in which a ball on the floor loses most of its speed."""
_FLING = 0.3
"""Seconds. A hand that eases into its goal still throws, the way that it has come in this time."""


def prop_of(clip: Clip, side: str, span: Span) -> Prop | None:
    """Return the prop that a hand leads during a span, or else nearest to it in time."""
    middle = (span.start + span.end) / 2
    own = [prop for prop in clip.props if prop.side == side]
    return min(own, key=lambda p: float(p.seconds_from_hand(middle)), default=None)


def held_prop(clip: Clip, goal: Goal) -> Prop | None:
    """Return the prop that a goal's hand has, or is about to have, during it."""
    side = goal.effector.side
    if goal.is_second_grip:
        return prop_of(clip, OTHER_SIDE[side], goal)
    prop = prop_of(clip, side, goal)
    named = goal.effector.kind.startswith("prop") or goal.aim
    return (
        prop
        if prop and (named or (prop.taken <= goal.end and goal.start <= prop.released))
        else None
    )


def fist_of(prop: Prop, side: str, rig: Rig) -> Vectors:
    """Return the point of a prop's middle line that a hand holds, in that hand's space."""
    clear = _TOWARD_KNUCKLES * OUTWARD[side] - prop.size[0] / 2 * UP
    return PLACES[f"{side}_hand"].offset(rig) + clear * rig.scale


def axis_in_hand(tilt: float, side: str) -> Vectors:
    """Return which way a prop points in a hand's space, at a `Prop.tilt`."""
    return np.cos(np.radians(tilt)) * FORWARD + np.sin(np.radians(tilt)) * OUTWARD[side]


def in_hand(prop: Prop, rig: Rig) -> tuple[Vectors, Quats]:
    """Return a prop's middle and its rotation, in the space of the hand that leads it."""
    if prop.lies:
        return np.array(prop.lies[:3]) * rig.scale, np.array(prop.lies[3:])
    axis, sideways = axis_in_hand(prop.tilt, prop.side), UP if prop.side == "left" else -UP
    middle = fist_of(prop, prop.side, rig) + axis * along(prop, "prop") * rig.scale
    return middle, _frame(sideways, axis)


def along(prop: Prop, point: str) -> float:
    """Return the metres toward the tip from the leading hand to one of a prop's points."""
    from_base = prop.grips[1] if point == SECOND_GRIP else (ENDS[point] + 0.5) * prop.size[1]
    return from_base - prop.grips[0]


@lru_cache(maxsize=2)  # Each of its goals asks.
def upright(prop: Prop, clip: Clip) -> Quats:
    """Return the rotation of a prop between the palms: level with the chest, but as it is aimed."""
    world, aim = clip.body, np.tile(UP, (clip.frames, 1))
    for timed in timed_goals(clip, f"{prop.side}_arm"):
        frames, wanted = timed.frames(clip), unit(np.array(timed.goal.aim or UP))
        aim[frames] += (wanted - aim[frames]) * timed.weights(clip)[:, None]
    return _frame(world.direct(BONE["upperChest"], LEFT), rot.rotate(world.facing, aim))


@lru_cache(maxsize=2)
def path_of(prop: Prop, clip: Clip) -> tuple[Vectors, Quats]:
    """Return a prop's middle (frames, 3) and rotation (frames, 4) in the world."""
    middle, turned = _held(prop, clip)
    first, last = clip.frame_at(prop.taken), clip.frame_at(prop.released)
    velocity = _parting_velocity(middle[max(last - round(_FLING * clip.fps), 0) : last + 1], clip)
    for frame, frames in ((first, slice(first)), (last, slice(last + 1, None))):
        middle[frames], turned[frames] = _out_of_hand(
            prop, clip, middle[frame], turned[frame], frame, frames
        )
    if length(velocity) > _THROWN * clip.rig.scale and not prop.lies:
        middle[last:], turned[last:] = (
            _thrown(prop, clip, middle[last], turned[last], velocity, last),
            turned[last],
        )
    return middle, turned


def _parting_velocity(path: Vectors, clip: Clip) -> Vectors:
    """Return how fast a prop leaves the hand at a path's end. A fling keeps its best speed."""
    velocities = np.diff(path, axis=0, prepend=path[:1]) * clip.fps
    speeds, way = length(velocities), unit(path[-1] - path[0])
    flung = speeds[len(speeds) // 2 :].max() > max(_THROWN * clip.rig.scale, 1.5 * speeds[-1])
    return speeds.max() * way if flung and way[1] > 0 else velocities[-1]


def point_on(prop: Prop, point: str, clip: Clip) -> Vectors:
    """Return one of `ENDS` in the world, or where the second hand's palm goes: (frames, 3)."""
    (middle, turned), scale = path_of(prop, clip), clip.rig.scale
    offset = (along(prop, point) - along(prop, "prop")) * UP
    if point == SECOND_GRIP and prop.between_palms:
        offset = prop.size[0] / 2 * -OUTWARD[prop.side]
    return middle + rot.rotate(turned, offset * scale)


def on_shaft(prop: Prop, clip: Clip, points: Vectors, frames: slice) -> Vectors:
    """Return the places on a prop's middle line that are nearest to a point in each frame."""
    base, tip = (point_on(prop, end, clip)[frames] for end in ("prop_base", "prop_tip"))
    shares = dot(points - base, tip - base) / dot(tip - base, tip - base)
    return base + (tip - base) * shares.clip(0.0, 1.0)[:, None]


def _held(prop: Prop, clip: Clip) -> tuple[Vectors, Quats]:
    rig, world, hand = clip.rig, clip.body, BONE[prop.side + "Hand"]
    if prop.between_palms and not prop.lies:
        turned, inward = upright(prop, clip), -OUTWARD[prop.side]
        palm = PLACES[f"{prop.side}_hand"].path(rig, world)
        return palm + rot.rotate(turned, inward * prop.size[0] / 2 * rig.scale), turned
    middle, turn = in_hand(prop, rig)
    return world.locate(hand, middle), rot.multiply(world.rotations[:, hand], turn)


def is_worn(prop: Prop, clip: Clip, frame: int) -> bool:
    """Say whether a prop that is taken or left in a frame is on the body, and goes with it."""
    return _wearer(prop, clip, path_of(prop, clip)[0][frame], frame) is not None


def _wearer(prop: Prop, clip: Clip, middle: Vectors, frame: int) -> int | None:
    if prop.lies:
        return None
    rig, world = clip.rig, clip.body[frame : frame + 1]
    palm = PLACES[f"{prop.side}_hand"].path(rig, world)
    near = depths(rig, world, palm[:, None])[0, :, 0]
    if middle[1] < PLACES["eyes"].path(rig, world)[0, 1]:
        near[0] = -np.inf  # The head wears a hat, but not a cup that is at the lips.
    if prop.both or near.max() < -_WORN * rig.scale or middle[1] < rig.positions[0, 1] / 2:
        return None
    return OBSTACLES[int(near.argmax())].centre.bone


def _out_of_hand(
    prop: Prop, clip: Clip, middle: Vectors, turned: Quats, frame: int, frames: slice
) -> tuple[Vectors, Quats]:
    """Return where a prop is in `frames`, if the hand takes it or leaves it in `frame`."""
    if (bone := _wearer(prop, clip, middle, frame)) is None:
        return middle, turned
    world = clip.body[frame : frame + 1]
    undone = rot.inverse(world.rotations[0, bone])
    offset, wearer = rot.rotate(undone, middle - world.positions[0, bone]), clip.body[frames]
    turn = rot.multiply(undone, turned)
    return wearer.locate(bone, offset), rot.multiply(wearer.rotations[:, bone], turn)


def _thrown(
    prop: Prop, clip: Clip, start: Vectors, turned: Quats, velocity: Vectors, frame: int
) -> Vectors:
    """Return a prop's way to the floor, where a ball rolls on."""
    upward = np.abs(rot.to_matrix(turned)[1]) if prop.shape != "ball" else UP
    drop = max(start[1] - upward @ prop.size * clip.rig.scale / 2, 0.0)
    landing = (velocity[1] + np.sqrt(velocity[1] ** 2 + 2 * _GRAVITY * drop)) / _GRAVITY
    since = clip.times[frame:, None] - clip.times[frame]
    flown = np.minimum(since, landing)
    rolled = _ROLLING * -np.expm1((flown - since) / _ROLLING) * (prop.shape == "ball")
    return start + velocity * (flown + rolled * FLAT) - _GRAVITY / 2 * flown**2 * UP


def _frame(x: Vectors, y: Vectors) -> Quats:
    """Return the rotation that takes x to a unit vector, and y as near to another as it can."""
    y = unit(across(y, x))
    return rot.from_matrix(np.stack([x, y, cross(x, y)], axis=-1))
