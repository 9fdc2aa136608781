"""From strokes to the movement of the arms: preparation, stroke, hold and retraction.

When another stroke follows soon, the retraction is dropped and the hand waits in front of the body.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ...motion.arrays import Floats, length, paces
from ...motion.body.bones import SIDES, Side
from ...motion.body.rig import Rig
from ..pulses import Pulse, controls, flick, on_both_sides, playing
from .forms import clear_of_body, on_arm
from .phrases import Stroke

LONGEST_WAIT = 2.6
"""The seconds between two strokes over which a hand goes back to rest."""
_PREPARATION, _FROM_REST, _STROKE, _RETRACTION = 0.55, 1.0, 0.3, 1.1
_LANDS = 0.04
"""A stroke ends this long after its syllable begins, so that it is fastest just before it."""
_LANDED = 0.5
"""The seconds from its syllable within which a stroke arrives at its pose."""
_WRIST_DRAG = 0.045
"""The seconds by which a loose hand trails its forearm."""

_WRIST_TRAVEL = np.array([(0, 1.0, 0.9), (1.0, 0.3, 0), (1.0, 0, 0), (0, 1.0, 0)])
"""About how far out, up and forward a waiting wrist goes with the first channels of an arm."""

_SHORTER = np.linspace(1.0, 0.0, 11)[:, None]
_SWING = {side: controls({f"{side}_shoulder.flexion": -2.5}) for side in SIDES}
_COVERED = {side: controls({f"{side}_arm.cover": 1.0}) for side in SIDES}
_FOREARMS = np.transpose(
    [
        controls({f"{side}_{name}": 1.0 for name in names})
        for names in (("shoulder.flexion", "elbow.flexion"), ("shoulder.rotation",))
        for side in SIDES
    ]
)
"""From the controls to how far each forearm is raised, and then how far each is swung out."""
_PRONATION, _WRIST, _DEVIATION = map(
    on_both_sides, ("elbow.pronation", "wrist.flexion", "wrist.deviation")
)

_Key = tuple[float, float, Floats]
"""When the arm sets off for a pose, the seconds that it takes, and the pose."""


def span(stroke: Stroke) -> tuple[float, float]:
    """Return when a stroke that stood alone would begin and end."""
    start = max(_swing(stroke)[0] - _FROM_REST / stroke.tempo + 0.1, stroke.earliest)
    return start, stroke.time + stroke.hold + _RETRACTION / stroke.tempo


def _swing(stroke: Stroke) -> tuple[float, float]:
    seconds = min(_STROKE / stroke.tempo, 0.38)
    return stroke.time + _LANDS - seconds, seconds


def arm_pulses(strokes: Sequence[Stroke], times: Floats, rig: Rig | None) -> list[Pulse]:
    """Return what both arms do at some `times`, for strokes that are in order.

    With a `rig`, they keep clear of its body.
    """
    held, swings = list[tuple[Side, Pulse]](), list[Pulse]()
    for side in SIDES:
        for bout in _bouts(_around([s for s in strokes if side in s.hands], times)):
            last, keys = bout[-1], _keys(bout, side)
            drops = last.time + last.hold - 3 * last.hands[side].lag, _RETRACTION / last.tempo
            ends = [*(key[:2] for key in keys[1:]), drops]
            own = (Pulse(key[2], *key[:2], *end) for key, end in zip(keys, ends, strict=True))
            held += [(side, pulse) for pulse in playing(own, times)]
            # An arm that has dropped swings a little past where it hangs.
            swings.append(flick(_SWING[side], drops[0] + 0.9 * drops[1], 0.5, 0.6))
    if held:
        poses = np.array([pulse.values for _, pulse in held])
        poses = clear_of_body(poses, rig) if rig else poses
        on = {side: on_arm(side, poses) + _COVERED[side] for side in SIDES}
        swings += [
            Pulse(on[side][i], p.start, p.rise, p.end, p.fall) for i, (side, p) in enumerate(held)
        ]
    return playing(swings, times)


def _around(strokes: list[Stroke], times: Floats) -> list[Stroke]:
    """Return one hand's strokes from the last that has landed before some times to the next."""
    first = bisect_left(strokes, times[0] - _LANDED, key=lambda stroke: stroke.time)
    last = bisect_left(strokes, times[-1] + _LANDED, key=lambda stroke: stroke.time)
    return strokes[max(first - 1, 0) : last + 1]


def _bouts(strokes: Sequence[Stroke]) -> list[list[Stroke]]:
    """Group one hand's strokes into those between which it stays up."""
    bouts: list[list[Stroke]] = []
    for stroke in strokes:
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
    ways = last + _SHORTER * (ready - last)
    preparing, striking = (length((ways - end)[:, :4] @ _WRIST_TRAVEL) for end in (last, pose))
    return ways[np.argmax(preparing <= 0.72 * longer * striking)]


def with_loose_wrists(values: Floats, fps: float) -> Floats:
    """Return controls (frames, controls) in which each hand trails its forearm."""
    speeds = paces(values @ _FOREARMS) * (fps * _WRIST_DRAG)
    rising, outward, palm_down = speeds[:, :2], speeds[:, 2:], np.radians(values[:, _PRONATION])
    values, level = values.copy(), np.cos(palm_down)
    values[:, _WRIST] += rising * np.sin(palm_down) + outward * level
    values[:, _DEVIATION] -= 0.6 * rising * level
    return values
