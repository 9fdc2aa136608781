"""The signs of an action, each a number for every frame that is 0 in a body that only stands."""

from collections.abc import Iterator

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FLAT, FORWARD, UP, Floats, Vectors, accumulate, dot, length, runs, unit
from ...motion.body.bones import BONE, SIDES
from ...motion.clip.resting import clearance, supported
from ...motion.curves import smooth
from ...motion.intent.measures import Measures
from ...motion.intent.patterns import meetings, turning_points
from .account import standing
from .ground import CHANGING_OVER

_BEAT = 1.2
"""Repeats that are more seconds apart are not one action."""
_STRAIGHT = 44.0
"""A palm's centimetres from its shoulder, if the arm is straight."""
_HAND_STROKE, _HEAD_STROKE = 10.0, 30.0
_LYING = 70.0
_STROLL, _TURNING = 12.0, 15.0
"""Centimetres and degrees a second."""


def crouch(body: Measures) -> Floats:
    seated_throughout = supported(body.clip, parts=("hips",)).all() and lean(body).max() < 45
    lowered = standing().point("hips")[0, 1] - body.point("hips")[:, 1]
    return 100 * lowered * (not seated_throughout)


def jump(body: Measures) -> Floats:
    heights = clearance(body.clip)
    return 100 * (heights - max(heights.min(), 0.0)) * ~supported(body.clip, margin=CHANGING_OVER)


def foot_lift(body: Measures) -> Floats:
    return 100 * np.abs(body.between("left_foot", "right_foot")[:, 1])


def travel(body: Measures) -> Floats:
    """Return, for each stretch in which the hips are on their way, the centimetres they go."""
    return _covered(body, 100 * body.point("hips") * FLAT, _STROLL)


def steps(body: Measures) -> Floats:
    return _tally(body, [(start + stop) // 2 for start, stop, _ in body.steps()])


def turn(body: Measures) -> Floats:
    """Return, for each stretch in which the hips turn one way, the degrees by which they do."""
    ahead = rot.rotate(body.clip.world.facing, FORWARD)
    heading = np.degrees(np.unwrap(np.arctan2(ahead[:, :1], ahead[:, 2:]), axis=0))
    # One who lies only rolls.
    upright = np.diff(heading, axis=0) * (lean(body) < _LYING)[1:, None]
    return _covered(body, accumulate(upright), _TURNING)


def lean(body: Measures) -> Floats:
    return _degrees(body.line("trunk"), UP)


def twist(body: Measures) -> Floats:
    return np.abs(body.angle("spine.turn"))


def head_away(body: Measures) -> Floats:
    """Return the degrees by which the head has stayed turned from the chest: a glance has few."""
    return smooth(_degrees(body.line("head"), body.line("chest")), 0.3 * body.clip.fps)


def head_swings(body: Measures) -> Floats:
    angles = (body.angle(f"head.{way}") for way in ("bend", "turn", "side_bend"))
    return np.max([_tally(body, turning_points(a, _HEAD_STROKE)[1:]) for a in angles], axis=0)


def claps(body: Measures) -> Floats:
    return _tally(body, meetings(body.distance(*(f"{side}_hand" for side in SIDES)), 0.1))


def arm_away(body: Measures, side: str) -> Floats:
    """Return the centimetres from a hand to where it hangs, or else to where it began."""
    hanging = hand_path(standing(), side)[0]
    return np.min([length(h - home) for h in _hand(body, side) for home in (hanging, h[0])], axis=0)


def hand_up(body: Measures, side: str) -> Floats:
    return np.min([hand[:, 1] for hand in _hand(body, side)], axis=0)


def arm_out(body: Measures, side: str) -> Floats:
    """Return the degrees by which a straight arm is raised, unless it is only left in a T-pose."""
    hands = list(_hand(body, side))
    if _degrees(hands[0] * (np.sign(hands[0][:, :1])), np.array([1.0, 0.0, 0.0])).max() < 25:
        return np.zeros(body.clip.frames)
    return np.min([_degrees(hand, -UP) for hand in hands], axis=0) * (length(hands[0]) > _STRAIGHT)


def hand_swings(body: Measures, side: str, above: float) -> Floats:
    """Return the strokes that a hand makes in a row, some centimetres `above` its shoulder."""
    raised = hand_up(body, side) > above
    turns = (turning_points(axis, _HAND_STROKE)[1:-1] for axis in hand_path(body, side).T)
    return np.max([_tally(body, [f for f in each if raised[f]]) for each in turns], axis=0)


def hand_path(body: Measures, side: str) -> Vectors:
    """Return a palm's centimetres from its shoulder, as the chest faces: (frames, 3)."""
    return next(_hand(body, side))


def _hand(body: Measures, side: str) -> Iterator[Vectors]:
    """Yield the way from a shoulder to its palm in the chest's space, then upright, in cm.

    An arm that goes with the chest is at rest in one, and one that dangles in the other.
    """
    reach = 100 * (body.point(f"{side}_hand") - body.origin(f"{side}_arm"))
    yield rot.rotate(rot.inverse(body.clip.world.rotations[:, BONE["upperChest"]]), reach)
    yield body.as_hips_face(reach)


def _covered(body: Measures, path: Floats, slowest: float) -> Floats:
    """Return, all through each stretch in which a path (frames, n) goes on, how far it gets."""
    speeds = length(np.gradient(smooth(path, 0.25 * body.clip.fps), axis=0)) * body.clip.fps
    gone = np.zeros(len(path))
    for start, stop in runs(speeds > slowest):
        gone[start:stop] = length(np.ptp(path[start:stop], axis=0))
    return gone


def _tally(body: Measures, frames: list[int]) -> Floats:
    """Return, from the first to the last of each series of some frames, how many it has."""
    counts, breaks = np.zeros(body.clip.frames), np.diff(frames) > _BEAT * body.clip.fps
    for series in np.split(np.array(frames, dtype=int), np.flatnonzero(breaks) + 1):
        if len(series):
            counts[series[0] : series[-1] + 1] = len(series)
    return counts


def _degrees(one: Vectors, other: Vectors) -> Floats:
    return np.degrees(np.arccos(np.clip(dot(unit(one), other), -1, 1)))
