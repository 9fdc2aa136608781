"""From strokes to the movement of the arms: preparation, stroke, hold and retraction.

When another stroke follows soon, the retraction is dropped and the hand waits in front of the body.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...motion.arrays import Floats, length
from ...motion.body.bones import SIDES, Side
from ...motion.body.rig import Rig
from ..pulses import CONTROL, Pulse, controls, flick
from .forms import ARM_COLUMNS, clear_of_body, on_arm
from .phrases import Stroke

LONGEST_WAIT = 2.6
"""The seconds between two strokes over which a hand goes back to rest."""
_PREPARATION, _FROM_REST, _STROKE, _RETRACTION = 0.55, 1.0, 0.3, 1.1
_LANDS = 0.04
"""A stroke ends this long after its syllable begins, so that it is fastest just before it."""
_WRIST_DRAG = 0.045
"""The seconds by which a loose hand trails its forearm."""

_WRIST_TRAVEL = np.array([(0, 1.0, 0.9), (1.0, 0.3, 0), (1.0, 0, 0), (0, 1.0, 0)])
"""About how far out, up and forward a waiting wrist goes with the first channels of an arm."""

_Key = tuple[float, float, Floats]
"""When the arm sets off for a pose, the seconds that it takes, and the pose."""


def span(stroke: Stroke) -> tuple[float, float]:
    """Return when a stroke that stood alone would begin and end."""
    start = max(_swing(stroke)[0] - _FROM_REST / stroke.tempo + 0.1, stroke.earliest)
    return start, stroke.time + stroke.hold + _RETRACTION / stroke.tempo


def _swing(stroke: Stroke) -> tuple[float, float]:
    seconds = min(_STROKE / stroke.tempo, 0.38)
    return stroke.time + _LANDS - seconds, seconds


def arm_pulses(strokes: Sequence[Stroke], rig: Rig) -> Iterator[Pulse]:
    """Yield what both arms do for some strokes, which are in order."""
    bouts: list[tuple[Side, list[Stroke], list[_Key]]] = [
        (side, bout, _keys(bout, side)) for side in SIDES for bout in _bouts(strokes, side)
    ]
    if not bouts:
        return
    poses = iter(clear_of_body(np.array([key[2] for *_, keys in bouts for key in keys]), rig))
    for side, (*_, last), keys in bouts:
        drops, seconds = last.time + last.hold - 3 * last.hands[side].lag, _RETRACTION / last.tempo
        for (start, rise), (end, fall) in pairwise([*(key[:2] for key in keys), (drops, seconds)]):
            values = on_arm(side, next(poses))
            values[CONTROL[f"{side}_arm.cover"]] = 1.0
            yield Pulse(values, start, rise, end, fall)
        # An arm that has dropped swings a little past where it hangs.
        yield flick(controls({f"{side}_shoulder.flexion": -2.5}), drops + 0.9 * seconds, 0.5, 0.6)


def _bouts(strokes: Sequence[Stroke], side: Side) -> list[list[Stroke]]:
    """Group one hand's strokes into those between which it stays up."""
    bouts: list[list[Stroke]] = []
    for stroke in (stroke for stroke in strokes if side in stroke.hands):
        if not bouts or stroke.time - bouts[-1][-1].time > LONGEST_WAIT:
            bouts.append([])
        bouts[-1].append(stroke)
    return bouts


def _keys(strokes: list[Stroke], side: Side) -> list[_Key]:
    """Return the poses through which a hand comes up and makes a bout of strokes."""
    keys = list[_Key]()
    for before, stroke, after in zip([None, *strokes], strokes, [*strokes[1:], None], strict=False):
        hand, (swing, seconds) = stroke.hands[side], _swing(stroke)
        pose, waiting = hand.pose, hand.waiting
        if before:
            start = max(before.time + 0.14, swing - _PREPARATION / stroke.tempo)
            taken = swing - start + 0.1
            ready = 0.35 * keys[-1][2] + 0.65 * pose + 0.85 * hand.windup
            keys.append((start, taken, _unhurried(keys[-1][2], ready, pose, taken / seconds)))
        elif (taken := swing - (start := span(stroke)[0])) > _FROM_REST * 0.65:
            keys.append((start, taken + 0.06, 0.3 * waiting + 0.7 * pose + 0.85 * hand.windup))
        else:
            # With no time to prepare, the way up is itself the stroke.
            swing, seconds = max(stroke.time - 0.44, start), 0.66
        keys.append((swing + hand.lag, seconds, pose))
        rebound = pose + 0.12 * hand.windup
        if not after or after.time - stroke.time > 0.95:
            keys.append((stroke.time + hand.lag + 0.06, 0.3, rebound))
        if after and after.time - stroke.time > 1.25:
            keys.append((stroke.time + 0.7 * stroke.hold, 0.75, 0.35 * rebound + 0.65 * waiting))
    return keys


def _unhurried(last: Floats, ready: Floats, pose: Floats, longer: float) -> Floats:
    """Return as much of a preparation as stays slower than its stroke, for being `longer` in time.

    An eye takes the quickest movement for the accent.
    """
    ways = last + np.linspace(1.0, 0.0, 11)[:, None] * (ready - last)
    preparing, striking = (length((ways - end)[:, :4] @ _WRIST_TRAVEL) for end in (last, pose))
    return ways[np.argmax(preparing <= 0.72 * longer * striking)]


def with_loose_wrists(values: Floats, fps: float) -> Floats:
    """Return controls (frames, controls) in which each hand trails its forearm."""
    values = values.copy()
    for side in SIDES:
        flexion, _, rotation, elbow, pronation, wrist, deviation, *_ = ARM_COLUMNS[side]
        paths = np.stack([values[:, flexion] + values[:, elbow], values[:, rotation]])
        rising, outward = np.gradient(paths, axis=1) * fps * _WRIST_DRAG
        palm_down = np.radians(values[:, pronation])
        values[:, wrist] += rising * np.sin(palm_down) + outward * np.cos(palm_down)
        values[:, deviation] -= 0.6 * rising * np.cos(palm_down)
    return values
