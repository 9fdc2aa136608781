"""What goes round: a prop's tip, a fingertip, a hand, a foot, the head or the hips."""

import numpy as np

from ..arrays import Mask, Vectors, length
from ..body.bones import SIDES
from .circling import Circling, circling
from .hand_shapes import nearest_shapes
from .measures import Measures
from .patterns import corners, eights, meetings
from .remark import RARE, Remark, times_in_words, usual
from .whereabouts import roughly

_NARROWEST, _NARROWEST_OF_TOES = 0.05, 0.025
_ROUND_ONCE, _ROUND = 0.78, 0.65
"""The roundness that makes a circle. One lap needs more, as a way out and back may enclose some."""
_USUAL_WIDTH, _SHORTEST_EIGHT = 0.15, 0.1
_ROUND_POLYGON = 0.58
"""A triangle of equal sides has a roundness of 0.6, and a stroke with its way back has less."""
_POLYGONS = {3: "a triangle", 4: "a four-sided figure"}


def describe_circles(body: Measures, borne: Mask) -> dict[str, Remark]:
    """Return what circles, under the name of the part that carries it."""
    stepping = {side for start, stop, side in body.steps() if borne[start:stop].mean() < 0.5}
    found = {f"{side}_hand": _arm(body, side) for side in SIDES}
    found["hips"] = _circles(body, "hips", "the hips", plural=True)
    # Seen from the hips, the head goes round when they do, and so does a foot in every stride.
    if not found["hips"] and len(stepping) < 2:
        found["head"] = _circles(body, "top_of_head", "the head")
        for side in SIDES if borne.any() else stepping:
            foot = _circles(body, f"{side}_toes", f"the {side} foot")
            if foot and (side in stepping or borne[foot.frames].all()):
                found[f"{side}_foot"] = foot
    return {part: remark for part, remark in found.items() if remark}


def going_round(circles: dict[str, Remark], part: str, frames: int) -> Mask:
    """Return the frames in which a part circles."""
    during = np.zeros(frames, dtype=bool)
    if part in circles:
        during[circles[part].frames] = True
    return during


def _arm(body: Measures, side: str) -> Remark | None:
    led = [prop for prop in body.clip.props if prop.side == side]
    if led and (tip := _circles(body, f"{side}_prop_tip", "{}")):
        time = body.clip.times[(tip.first + tip.last) // 2]
        name = min(led, key=lambda prop: float(prop.seconds_from_hand(time))).name
        subject = f"the tip of the {name}"
        return tip._replace(text=tip.text.format(subject), gist=tip.gist.format(subject))
    finger = _circles(body, f"{side}_index", f"the {side} index finger")
    shapes = nearest_shapes(body.fingers(side))
    if finger and usual(shapes[finger.frames]) == "point":
        return finger
    return _circles(body, f"{side}_hand", f"the {side} hand")


def _circles(body: Measures, part: str, subject: str, *, plural: bool = False) -> Remark | None:
    path, s = body.swing(part), "" if plural else "s"
    draws = part.endswith(("hand", "index", "tip"))
    if eight := eights(path, _SHORTEST_EIGHT):
        first, last, count = eight
        does, width = f"draw{s} a figure of eight", np.ptp(path[first : last + 1], axis=0).max()
    else:
        made = circling(path, _NARROWEST_OF_TOES if "toes" in part else _NARROWEST)
        if not made:
            return None
        polygon, made = (draws and _polygon(path, made)) or ("", made)
        first, last, count, width = made.first, made.last, len(made.ends), made.width
        if not polygon and made.roundness < (_ROUND if count > 1 else _ROUND_ONCE):
            return None
        does = f"traces {polygon}" if polygon else f"circle{s}"
    gist = f"{subject} {does} {times_in_words(count)}"
    if draws:
        gist += f" {roughly(body, part, slice(first, last + 1))}"
    text, size = f"{gist}, {100 * width:.0f} cm wide", max(width / _USUAL_WIDTH, 1)
    return Remark(first, last, text, RARE, size, count, gist)


def _polygon(path: Vectors, made: Circling) -> tuple[str, Circling] | None:
    """Return the name of the figure with corners that a path repeats, and its laps."""
    # A sharp corner leaves the ring on which laps are counted, so count the passes of a side.
    sides = path[[(made.first + made.ends[0]) // 2, made.ends[0]]]
    passes = min(
        (meetings(length(path - on), made.width / 5, made.width / 2) for on in sides), key=len
    )
    # Any hand that goes to two places and comes back has made one triangle.
    if len(passes) < 2 or made.width < _USUAL_WIDTH:
        return None
    period = passes[1] - passes[0]
    last = min(made.first + len(passes) * period, len(path) - 1)
    laps = path[made.first : last + 1]
    alike = length(laps[period:] - laps[:-period]) < made.width / 5
    if made.roundness < _ROUND_POLYGON or alike.sum() < 0.7 * max(len(alike), period):
        return None
    name = _POLYGONS.get(corners(path[passes[0] : passes[1] + 1]))
    return (name, made._replace(ends=passes, last=last)) if name else None
