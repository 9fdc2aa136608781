"""What is taken, held and let go, which way it points, and where its tip goes."""

from collections.abc import Iterator

import numpy as np

from ..arrays import FLAT, Floats, Mask, distances_along, length, runs
from ..body.flesh import PLACES
from ..clip.prop import ENDS, Prop
from ..clip.scenery import Piece
from .contact import rests_on
from .description_of_circles import going_round
from .description_of_swings import swings_of
from .measures import Measures
from .remark import MARKED, RARE, Remark, stretches
from .whereabouts import gaps_to, nearest_way, place_at, roughly

_FLIES = 0.3
"""A prop that goes these metres over the floor after it is let go was thrown."""
_AT_REST, _DWELL_SECONDS = 0.35, 0.2
"""A tip that is slower than these metres a second for so long has stopped somewhere."""
_USUAL_SWEEP, _BLOW = 0.7, 1.6
_TOUCH = 0.11
_ON_THE_HEAD = [name for name, place in PLACES.items() if place.bone == PLACES["nose"].bone]
_HIGH_PLACES = [*_ON_THE_HEAD, "back_of_neck", "left_shoulder", "right_shoulder"]
"""Where a prop is only if it was put there. One that is just carried is often by a hip."""


def describe_props(body: Measures, circles: dict[str, Remark]) -> Iterator[Remark]:
    for piece in body.scenery:
        if prop := piece.prop:
            yield from _handling(body, piece, prop)
            yield from _use(body, prop, circles)


def _holder(prop: Prop, verb: str) -> str:
    return f"both hands {verb}" if prop.both else f"the {prop.side} hand {verb}s"


def _handling(body: Measures, piece: Piece, prop: Prop) -> Iterator[Remark]:
    clip, name = body.clip, f"the {prop.name}"
    first, last = clip.frame_at(prop.taken), clip.frame_at(prop.released)
    heights = 100 * piece.middles[:, 1]
    source, home = _worn_at(body, prop, first), _worn_at(body, prop, last)
    source, home = source if first > 0 else "", home if last < clip.frames - 1 else ""
    if first > 0:
        where = f" from the {source}" if source else f", {heights[first]:.0f} cm above the floor"
        yield Remark(first, first, f"{_holder(prop, 'take')} {name}{where}")
    flight = length((piece.middles[-1] - piece.middles[last]) * FLAT)
    if flight > _FLIES and heights[-1] < heights[last] - 10:
        way = nearest_way(body.as_hips_face(piece.middles[-1] - piece.middles)[last] * FLAT)
        text = f"{_holder(prop, 'throw')} {name} {flight:.1f} m {way}"
        yield Remark(max(last - round(clip.fps / 2), first), last, text, RARE, np.inf)
    elif last < clip.frames - 1:
        where = f"at the {home}" if home else f"down, {heights[last]:.0f} cm above the floor"
        yield Remark(last, last, f"{_holder(prop, 'put')} {name} {where}")
    rise = heights[first : last + 1].max() - heights[first]
    lifts = first > 0 and rise > 40 and prop.shape != "stick"
    text = f"{_holder(prop, 'hold')} {name}"
    gist = f"{_holder(prop, 'lift')} {name} by {rise:.0f} cm" if lifts else text
    if last < clip.frames - 1 and heights[first] - heights[last] > 40 and prop.shape != "stick":
        gist = f"{_holder(prop, 'put')} {name} down"
    if source:
        gist = f"{_holder(prop, 'take')} {name} from the {source}"
        gist += f", and put{'' if prop.both else 's'} it back" if home == source else ""
    elif home:
        gist = f"{_holder(prop, 'put')} {name} at the {home}"
    yield Remark(first, last, text, MARKED, 1 if gist == text else 2, gist=gist)


def _worn_at(body: Measures, prop: Prop, frame: int) -> str:
    """Return the place on the head or a shoulder at which a prop is in a frame, or ""."""
    parts = [f"{prop.side}_{end}" for end in ENDS]
    return place_at(body, parts, slice(frame, frame + 1), _TOUCH, _HIGH_PLACES)


def _use(body: Measures, prop: Prop, circles: dict[str, Remark]) -> Iterator[Remark]:
    clip, tip, name = body.clip, f"{prop.side}_prop_tip", f"the {prop.name}"
    frames = np.arange(clip.frames)
    untold = (clip.frame_at(prop.taken) <= frames) & (frames <= clip.frame_at(prop.released))
    untold &= ~going_round(circles, f"{prop.side}_hand", clip.frames)
    touches = list(_touches(body, prop, untold))
    for swing, does, width in swings_of(body, tip, untold):
        untold[swing.frames] = False
        gist = f"{_holder(prop, 'swing')} {name} {does}"
        at = _worked_on(body, prop, swing.frames)
        for touch, place in [each for each in touches if each[0].accompanies(swing)]:
            touches.remove((touch, place))
            # An end that only passes the head in each stroke is not used there.
            if touch.last - touch.first > 0.6 * (swing.last - swing.first):
                at, swing = f" at the {place}", swing._replace(size=touch.size)
        gist += at
        text = f"{gist}, its tip by {100 * width:.0f} cm"
        yield swing._replace(text=text, rarity=RARE, size=max(swing.size, 1), gist=gist)
    for touch, _ in touches:
        untold[touch.frames] = False
        yield touch

    speed = body.swing_speed(tip)
    said = ""
    for first, last, _ in stretches(untold & (speed < _AT_REST), _DWELL_SECONDS * clip.fps):
        where = roughly(body, tip, slice(first, last + 1))
        text = _pose(body, prop, slice(first, last + 1), "tip", where)
        if text != said:
            yield Remark(first, last, text, MARKED, gist=f"{_holder(prop, 'hold')} {name} {where}")
        said = text
    if prop.shape == "stick":
        yield from _sweeps(body, prop, untold, speed)


def _worked_on(body: Measures, prop: Prop, frames: slice) -> str:
    """Return the surface that a prop stays at in some frames, to follow other words, or ""."""
    for surface in ("table", "wall", "floor"):
        if rests_on(body, f"{prop.side}_prop_tip", surface)[frames].mean() > 0.6:
            return f" on the {surface}"
    by_head = body.distance(f"{prop.side}_hand", "head") < _TOUCH
    return " at the head" if by_head[frames].mean() > 0.6 else ""


def _pose(body: Measures, prop: Prop, frames: slice, end: str, where: str) -> str:
    """Return a sentence for which way a prop points, and where one end of it is."""
    way = body.as_hips_face(body.line(f"{prop.side}_prop"))[frames].mean(axis=0)
    if prop.shape in ("stick", "cup"):
        return f"the {prop.name} points {nearest_way(way)}, its {end} {where}"
    return f"the {prop.name} is {where}"


def _touches(body: Measures, prop: Prop, held: Mask) -> Iterator[tuple[Remark, str]]:
    """Yield each stay of a prop's end or middle at the head or a shoulder, with the place."""
    parts = [f"{prop.side}_{end}" for end in ENDS]
    gaps = np.array([gaps_to(body, part, _HIGH_PLACES).min(axis=1) for part in parts])
    there = held & (gaps.min(axis=0) < _TOUCH)
    for first, last, _ in stretches(there, 2 * _DWELL_SECONDS * body.clip.fps):
        during = slice(first, last + 1)
        part = parts[gaps[:, during].mean(axis=1).argmin()]
        place = place_at(body, [part], during, _TOUCH, _ON_THE_HEAD)
        place = place or place_at(body, [part], during, np.inf, _HIGH_PLACES)
        end = part.rpartition("_")[2].replace("prop", "middle")
        text = _pose(body, prop, during, end, f"at the {place}")
        gist = f"{_holder(prop, 'hold')} the {prop.name} at the {place}"
        seconds = (last - first) / body.clip.fps
        yield Remark(first, last, text, RARE, min(2 * seconds, 1.4), gist=gist), place


def _sweeps(body: Measures, prop: Prop, untold: Mask, speed: Floats) -> Iterator[Remark]:
    """Yield each long stroke of a stick, but for the way from its rest and the way back."""
    tip, name = f"{prop.side}_prop_tip", f"the {prop.name}"
    path = body.swing(tip)
    # The slow start of the way from the rest, and the slow end of the way back, belong to the rest.
    gone = distances_along(path)
    near_rest = length(path - path[0]) < _USUAL_SWEEP / 3
    at_rest = near_rest & (np.minimum(gone, gone[-1] - gone) < _USUAL_SWEEP / 3)
    strokes = []
    for start, stop in runs(untold & (speed >= _AT_REST)):
        sweep = path[start:stop]
        stroke = sweep[-1] - sweep[length(sweep - sweep[-1]).argmax()]
        # An arc goes the way from its start to its end, however far out it passes.
        if length(sweep[-1] - sweep[0]) > max(length(stroke) / 2, _USUAL_SWEEP):
            stroke = sweep[-1] - sweep[0]
        if length(stroke) > _USUAL_SWEEP / 2:
            strokes.append((slice(start, stop), stroke))
    # With no time for anything between them, the way out and the way back are the action.
    between = strokes[-1][0].start - strokes[0][0].stop if strokes else 0
    ways = len(strokes) != 2 or between > _DWELL_SECONDS * body.clip.fps
    for number, (during, stroke) in enumerate(strokes):
        leaves = number == 0 and at_rest[during.start]
        returns = number == len(strokes) - 1 and at_rest[during.stop - 1]
        pace, metres = speed[during].max(), float(length(stroke))
        # A blow may start or end at the rest, but it is the fastest thing that the stick does.
        if ways and (leaves or returns) and pace < _BLOW * np.delete(speed, during).max(initial=0):
            continue
        text = f"the tip of {name} goes {100 * metres:.0f} cm {nearest_way(stroke)}"
        gist = f"{_holder(prop, 'swing')} {name} {nearest_way(stroke)}"
        size = max(metres / _USUAL_SWEEP * min(pace / 6, 1), 0.9)
        yield Remark(during.start, during.stop - 1, text, RARE, size, gist=gist)
