"""The phrases that count: swings, steps, meetings and circles."""

import re
from dataclasses import replace

import numpy as np

from .. import rotations as rot
from ..arrays import FORWARD, LEFT, UP, Floats, cross, length, unit
from ..body.bones import BONE
from .circling import circling
from .conditions import Outcome, Words, amount, centimetres, usual_stroke
from .measures import ANGLES, Measures
from .patterns import main_axis, meetings
from .swinging import swings

_AXES = ("sideways", "vertically", "forward")
_SENSES = {
    "clockwise": np.array([-UP, FORWARD]),
    "anticlockwise": np.array([UP, -FORWARD]),
    "forward": np.array([LEFT]),
    "back": np.array([-LEFT]),
    "level": np.array([UP, -UP]),
    "upright": np.array([FORWARD, -FORWARD]),
}
"""The axes about which each kind of circle may turn, by the right-hand rule."""
SENSES = tuple(_SENSES)
_ON_AN_ARM = ("hand", "index", "wrist", "prop", "prop_tip")
_ALIGNED = 0.6
_CLOSING = 0.1
"""The metres by which a last step brings the feet nearer each other, if it only closes a walk."""


def _counted(words: Words, ends: list[int], says: str, first: int | None = None) -> Outcome:
    """Judge a phrase's count, from the frame at which each repeat ends and the `first` begins."""
    fewest = int(words.get("count", 1))
    most = int(words.get("most", fewest)) if "count" in words and "or_more" not in words else np.inf
    # What may be done 0 times, and never is, is over from the start.
    done = (ends or [0])[max(fewest, 1) - 1] if fewest <= len(ends) <= most else None
    during = ((ends[0] if first is None else first, ends[-1]),) if ends else ()
    return Outcome(done, says, len(ends), during)


def oscillates(body: Measures, words: Words, frames: slice) -> Outcome:
    name, axis = words.get("angle") or words["part"], words.get("axis")
    if "angle" in words:
        path, units = body.angle(name)[:, None], ""
    else:
        # A foot goes up and down on the floor, whatever the hips do.
        stamps = axis == "vertically" and name.endswith("foot")
        path, units = 100 * (body.point if stamps else body.swing)(name), " cm"
    values = path[:, _AXES.index(axis)] if axis and units else path @ main_axis(path[frames])
    least = amount(words, usual_stroke(words))
    made = swings(path, values, least, frames, _arm_of(body, name))
    ends, size = (made.ends, f"about {made.width:.3g}") if made else ([], f"{least:g} or more")
    says = f"{name} goes to and fro {len(ends)} times, in strokes of {size}{units}"
    outcome = _counted(words, [end - frames.start for end in ends], says)
    if made and ends:
        first, last = int(made.turns[0]), int(made.turns[-1])
        return replace(outcome, during=((first - frames.start, last - frames.start),))
    return outcome


def _arm_of(body: Measures, name: str) -> Floats | None:
    """Return all the angles of the arm that a channel is in, if it is in one."""
    side = name.partition("_")[0]
    arm = [channel for channel in ANGLES if re.match(rf"{side}_(shoulder|elbow|wrist)\.", channel)]
    return np.column_stack([body.angle(channel) for channel in arm]) if name in arm else None


def steps(body: Measures, words: Words, frames: slice) -> Outcome:
    lifts = [
        (start - frames.start, stop - 1 - frames.start)
        for start, stop, _ in body.steps()
        if frames.start <= start and stop <= frames.stop
    ]
    ends, first = [end for _, end in lifts], lifts[0][0] if lifts else 0
    outcome = _counted(words, ends, f"the feet take {len(ends)} steps", first)
    if outcome.done_at is None and len(ends) > 1:
        # People count the step that brings the feet together, or do not.
        apart = length(body.point("left_foot") - body.point("right_foot"))[frames]
        if apart[ends[-2]] - apart[ends[-1]] > _CLOSING:
            says = f"the feet take {len(ends) - 1} steps, and close"
            return _counted(words, ends[:-1], says, first)
    return outcome


def meets(body: Measures, words: Words, frames: slice) -> Outcome:
    distance = centimetres(body, words)[frames]
    met = meetings(distance, amount(words, 10), apart=5)
    says = f"{words['part']} meets {words['other']} {len(met)} times"
    return _counted(words, met, f"{says}, and comes within {distance.min():.0f} cm")


def circles(body: Measures, words: Words, frames: slice) -> Outcome:
    part, least = words["part"], amount(words, 5) / 100
    path = body.swing(part)[frames]
    made = circling(path, least)
    if made and part.endswith(_ON_AN_ARM):
        # A trunk that rocks meanwhile blurs the laps, but not as its shoulder or chest sees them.
        reach = body.between(part, f"{part.partition('_')[0]}_shoulder")
        to_chest = rot.inverse(body.clip.world.rotations[:, BONE["upperChest"]])
        for seen in (reach[frames], rot.rotate(to_chest, reach)[frames]):
            if (other := circling(seen, least)) and len(other.ends) > len(made.ends) + 1:
                path, made = seen, other
    says = f"{words['part']} makes {len(made.ends) if made else 0} circles"
    if made is None:
        return _counted(words, [], says)
    loop = path[made.first : made.last + 1] - path[made.first : made.last + 1].mean(axis=0)
    axis = unit(cross(loop[:-1], loop[1:]).sum(axis=0))
    if "sense" in words and (_SENSES[words["sense"]] @ axis).max() < _ALIGNED:
        sense = max(
            ("clockwise", "anticlockwise", "forward", "back"),
            key=lambda name: (_SENSES[name] @ axis).max(),
        )
        says = f"{says}, {sense}, but not {words['sense']}"
        return replace(_counted(words, [], says), progress=0.5)
    return replace(_counted(words, made.ends, says), during=((made.first, made.last),))
