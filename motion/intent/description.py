"""What a body does, in timed plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import FLAT, Floats, length, runs
from ..body.bones import SIDES
from ..clip import Clip
from ..document import Document, as_clip
from .description_of_hands import Span, describe_hands, times_in_words, to_and_fro
from .measures import Measures

_MOST_EVENTS = 60

# Each channel's subject, the degrees worth a mention, and its verbs: up, down, and to and fro.
_ANGLES = {
    "head.bend": ("the head", 8, "bows", "tips back", "nods"),
    "head.turn": ("the head", 10, "turns left", "turns right", "shakes"),
    "head.side_bend": ("the head", 8, "tilts left", "tilts right", "rocks from side to side"),
    "spine.bend": ("the trunk", 10, "bends forward", "leans back", "rocks forward and back"),
    "spine.turn": ("the chest", 14, "turns left", "turns right", "twists to and fro"),
    "spine.side_bend": ("the trunk", 8, "leans left", "leans right", "sways"),
    "pelvis.bend": ("the pelvis", 15, "tips forward", "tips back", "rocks"),
    "pelvis.side_bend": ("the pelvis", 15, "tips left", "tips right", "sways"),
} | {
    f"{side}_clavicle.elevation": (f"the {side} shoulder", 14, "rises", "drops", "shrugs")
    for side in SIDES
}


@dataclass(frozen=True)
class Event:
    start: float
    end: float
    text: str

    def __str__(self) -> str:
        when = f"{self.start:g}-{self.end:g}" if self.end > self.start else f"{self.start:g}"
        return f"{when} s: {self.text}"


def describe(clip: Clip | Document) -> list[Event]:
    """Return what happens, in order. Left and right are the character's own."""
    clip = as_clip(clip)
    body = Measures(clip)
    spans = [*describe_hands(body), *_trunk(body), *_hips(body), *_feet(body)]
    if not spans:
        moved = np.ptp(clip.world.positions, axis=0).max()
        how = f"no part moves more than {100 * moved:.0f} cm" if moved > 0.005 else "nothing moves"
        spans = [(0, clip.frames - 1, f"the body stands with its arms hanging, and {how}")]
    spans = sorted(_with_sides_joined(spans))
    if len(spans) > _MOST_EVENTS:
        rest = spans[_MOST_EVENTS:]
        spans[_MOST_EVENTS:] = [(rest[0][0], clip.frames - 1, f"{len(rest)} more movements follow")]
    times = np.round(clip.times, 1).tolist()
    return [Event(times[first], times[last], text) for first, last, text in spans]


def _with_sides_joined(spans: list[Span]) -> list[Span]:
    """Say "each hand" where both do the same at the same time."""
    joined = list(spans)
    for first, last, text in spans:
        mirrored = text.replace("left", "\0").replace("right", "left").replace("\0", "right")
        twin = next(
            (s for s in joined if s[2] == mirrored and abs(s[0] - first) + abs(s[1] - last) < 5),
            None,
        )
        if text.startswith("the left ") and twin:
            joined.remove(twin)
            each = (
                text.replace("the left ", "each ", 1)
                .replace("the left ", "its own ")
                .replace("the right ", "the opposite ")
            )
            joined[joined.index((first, last, text))] = first, last, each
    return joined


def _trunk(body: Measures) -> Iterator[Span]:
    for channel, (subject, least, positive, negative, repeated) in _ANGLES.items():
        values = body.angle(channel)
        if channel.startswith("head.") and _keeps_facing(body, channel.partition(".")[2]):
            continue
        told = np.zeros(len(values), dtype=bool)
        for first, last, strokes, width in to_and_fro(
            values[:, None], 0, least * 0.75, body.clip.fps
        ):
            told[first : last + 1] = True
            yield (
                first,
                last,
                f"{subject} {repeated} {times_in_words(strokes // 2)}, by {width:.0f}°",
            )
        for sign, verb in ((1, positive), (-1, negative)):
            for start, stop in runs(sign * values > least):
                if not told[start:stop].all():
                    most = (sign * values[start:stop]).max()
                    yield start, stop - 1, f"{subject} {verb} by {most:.0f}°"


def _keeps_facing(body: Measures, angle: str) -> bool:
    """Say whether the head moves only against the trunk, as a walker's does."""
    gaze = sum(body.angle(f"{joint}.{angle}") for joint in ("pelvis", "spine", "head"))
    return bool(np.ptp(gaze) < 0.5 * np.ptp(body.angle(f"head.{angle}")))


def _moving(values: Floats, fraction: float = 0.03) -> tuple[int, int]:
    """Return the frames between which all but the first and last of a change takes place."""
    done = np.concatenate([[0.0], np.cumsum(values)]) / values.sum()
    return int((done > fraction).argmax()) - 1, int((done >= 1 - fraction).argmax())


def _hips(body: Measures) -> Iterator[Span]:
    clip, hips = body.clip, body.point("hips")
    lowered = clip.rig.positions[0, 1] / clip.rig.scale - hips[:, 1]
    for start, stop in runs(lowered > 0.1):
        lowest = start + int(lowered[start:stop].argmax())
        how = _lowered_how(body, lowest)
        yield start, stop - 1, f"the hips are lowered, by up to {100 * lowered[lowest]:.0f} cm{how}"

    travel = (hips - hips[0]) * FLAT
    farthest = travel[length(travel).argmax()]
    if length(farthest) > 0.2:
        ways = [
            f"{abs(metres):.2f} m {ahead if metres > 0 else behind}"
            for metres, ahead, behind in (
                (farthest[2], "forward", "back"),
                (farthest[0], "left", "right"),
            )
            if abs(metres) > 0.1
        ]
        again = ", and come back" if length(travel[-1]) < length(farthest) / 2 else ""
        first, last = _moving(length(np.diff(travel, axis=0)))
        yield first, last, f"the hips travel {' and '.join(ways)}{again}"

    turn = body.angle("pelvis.turn") - body.angle("pelvis.turn")[0]
    most = turn[np.abs(turn).argmax()]
    if abs(most) > 25:
        again = ", and back" if abs(turn[-1]) < abs(most) / 2 else ""
        first, last = _moving(np.abs(np.diff(turn)))
        yield (
            first,
            last,
            f"the body turns {abs(most):.0f}° {'left' if most > 0 else 'right'}{again}",
        )


def _lowered_how(body: Measures, frame: int) -> str:
    if body.point("head")[frame, 1] < 0.5:
        return ", lying down"
    if body.point("hips")[frame, 1] < 0.25:
        return ", sitting on the floor"
    if min(body.point(f"{side}_knee")[frame, 1] for side in SIDES) < 0.15:
        return ", kneeling"
    feet_ahead = min(body.between(f"{side}_foot", "head")[frame, 2] for side in SIDES)
    return ", as if seated" if feet_ahead > 0.2 else ""


def _feet(body: Measures) -> Iterator[Span]:
    heights = {side: body.point(f"{side}_foot")[:, 1] for side in SIDES}
    lower = np.minimum(*heights.values())
    upright = body.point("hips")[:, 1] - lower > 0.3
    for start, stop in runs((lower > 0.04) & upright):
        yield (
            start,
            stop - 1,
            f"both feet are off the floor, by up to {100 * lower[start:stop].max():.0f} cm",
        )

    lifts = body.steps()
    if len(lifts) >= 3 and len({side for _, _, side in lifts}) == 2:
        highest = max((heights[side] - lower).max() for side in SIDES)
        text = f"the feet take {len(lifts)} steps, lifting up to {100 * highest:.0f} cm"
        yield lifts[0][0], lifts[-1][1] - 1, text
        return
    for start, stop, side in lifts:
        top = start + int(heights[side][start:stop].argmax())
        left, _, forward = 100 * body.between(f"{side}_foot", "hips")[top]
        out = (left if side == "left" else -left) - 9
        where = [
            f", {abs(cm):.0f} cm {positive if cm > 0 else negative}"
            for cm, positive, negative in ((forward, "forward", "back"), (out, "out", "across"))
            if abs(cm) > 15
        ]
        foot = body.point(f"{side}_foot")
        stride = 100 * length((foot[min(stop, len(foot) - 1)] - foot[start]) * FLAT)
        lands = f", and ends {stride:.0f} cm from where it was" if stride > 10 else ""
        yield (
            start,
            stop - 1,
            f"the {side} foot lifts {100 * heights[side][top]:.0f} cm{''.join(where)}{lands}",
        )
