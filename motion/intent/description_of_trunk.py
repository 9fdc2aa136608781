"""How the head, the trunk and the shoulders bend, turn and rock."""

from collections.abc import Iterator

import numpy as np

from ..arrays import dot, runs, unit
from ..body.bones import SIDES
from .contact import rests_on
from .description_of_circles import going_round
from .description_of_supports import Supports
from .measures import POINTS, Measures
from .patterns import turning_points
from .remark import COMMON, MARKED, Remark, bouts, times_in_words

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
_USUAL = 2.2
"""A bend is usually this many times as large as the least that is worth a mention."""
_BOWING, _DEEP = ("pelvis.bend", "spine.bend"), 45
_IN_SIGHT = np.cos(np.radians(40))
_BRISK_SECONDS = 0.7
"""A single swing that takes longer each way is told as the poses at its ends."""


def describe_trunk(
    body: Measures, circles: dict[str, Remark], supports: Supports
) -> Iterator[Remark]:
    bows, looks = list(_bows(body, supports)), list(_looks(body))
    yield from (*bows, *looks)
    for channel in _ANGLES:
        joint, _, angle = channel.partition(".")
        if joint == "head" and _keeps_facing(body, angle):
            continue
        carriers = ("hips", "head") if joint != "pelvis" else ("hips",)
        told = np.any([going_round(circles, part, body.clip.frames) for part in carriers], axis=0)
        told |= supports.level & (joint == "pelvis")
        if channel == "head.bend":
            told |= rests_on(body, "head", "floor")
        for look in looks if joint == "head" else ():
            told[look.frames] = True
        yield from _bends(body, channel, told, bows if channel in _BOWING else [])


def _looks(body: Measures) -> Iterator[Remark]:
    """Yield each time that the head keeps to a hand or a prop, which is no nod or shake."""
    clip = body.clip
    for goal in clip.goals:
        if goal.chain != "head" or not isinstance(goal.target, str) or goal.target not in POINTS:
            continue
        side, _, part = goal.target.partition("_")
        name = goal.target.replace("_", " ")
        if part.startswith("prop"):
            props = [prop for prop in clip.props if prop.both or prop.side == side]
            if not props:
                continue
            name = min(props, key=lambda p: float(p.seconds_from_hand(goal.start))).name
        look = Remark(clip.frame_at(goal.start), clip.frame_at(goal.end), "")
        way = unit(body.point(goal.target) - body.origin("head"))[look.frames]
        if np.median(dot(way, body.line("head")[look.frames])) > _IN_SIGHT:
            does = "follows" if np.ptp(way, axis=0).max() > 0.15 else "faces"
            yield look._replace(text=f"the head {does} the {name}")


def _bows(body: Measures, supports: Supports) -> Iterator[Remark]:
    """Yield each deep bend that the pelvis and the spine share, which is one movement."""
    pelvis, spine = (body.angle(channel) for channel in _BOWING)
    for start, stop in runs((pelvis + spine > _DEEP / 2) & ~supports.level):
        deepest = start + (pelvis + spine)[start:stop].argmax()
        most = pelvis[deepest] + spine[deepest]
        steady = len(turning_points((pelvis + spine)[start:stop], 10)) <= 3
        if most > _DEEP and steady and min(pelvis[deepest], spine[deepest]) > 10:
            text = f"the body bends forward by {most:.0f}°"
            yield Remark(start, stop - 1, text, MARKED, most / _DEEP, setting=True)


def _bends(body: Measures, channel: str, told: np.ndarray, bows: list[Remark]) -> Iterator[Remark]:
    subject, least, positive, negative, repeated = _ANGLES[channel]
    values, fps = body.angle(channel), body.clip.fps
    for turns, ends, width in bouts(values[:, None], values, least * 0.75, fps):
        moving = np.flatnonzero(np.abs(values - values[0]) > 0.1 * width)
        frames = np.diff(turns) if len(turns) > 1 else np.array([len(moving) / 2])
        stroke = int(np.median(frames))
        first, last = int(max(turns[0] - stroke, 0)), int(min(turns[-1] + stroke, len(values) - 1))
        # Only a nod is a swing with one turn, and looking up is no nod.
        nods = len(turns) > 1 or (channel == "head.bend" and values[turns[0]] > values[0])
        brisk = nods and frames.max() < _BRISK_SECONDS * fps
        if (len(ends) > 1 or brisk) and told[first : last + 1].mean() < 0.5:
            told[first : last + 1] = True
            text = f"{subject} {repeated} {times_in_words(len(ends))}, by {width:.0f}°"
            # Swings that keep no beat mostly serve a limb's movement.
            strokes = np.abs(np.diff(values[turns]))
            even = len(ends) > 1 and max(np.ptp(x) / x.max() for x in (frames, strokes)) < 0.5
            rarity, size = MARKED if even else COMMON, np.sqrt(width / least / _USUAL)
            yield Remark(first, last, text, rarity, size, len(ends) if even else 1)
    for bow in bows:
        told[bow.frames] = True
    for sign, verb in ((1, positive), (-1, negative)):
        # A bend that wavers about the least is one bend.
        for start, stop in runs(sign * values > 0.8 * least):
            most = (sign * values[start:stop]).max()
            if most > least and told[start:stop].mean() < 0.5:
                text = f"{subject} {verb} by {most:.0f}°"
                # The head follows whatever else is done, and a shoulder seldom moves unasked.
                rarity = 1.5 * MARKED if "clavicle" in channel and _hangs(body, channel) else COMMON
                size = most / least / _USUAL
                size = np.sqrt(size) if channel.startswith("head") else size
                yield Remark(start, stop - 1, text, rarity, size)


def _hangs(body: Measures, channel: str) -> bool:
    """Say whether the upper arm on a channel's side stays down, and so lifts no shoulder."""
    return bool(body.line(f"{channel.partition('_')[0]}_upper_arm")[:, 1].max() < -0.7)


def _keeps_facing(body: Measures, angle: str) -> bool:
    """Say whether the head moves only against the trunk, as a walker's does."""
    gaze = sum(body.angle(f"{joint}.{angle}") for joint in ("pelvis", "spine", "head"))
    return bool(np.ptp(gaze) < 0.5 * np.ptp(body.angle(f"head.{angle}")))
