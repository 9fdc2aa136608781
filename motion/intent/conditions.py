"""The vocabulary of expectations: each phrase, and how it is measured.

A state is true or false in each frame. An event is looked for in a stretch of frames.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Mask, dot, length
from ..body.channels import CHANNELS
from .measures import Body, direction
from .patterns import laps, main_axis, meetings, turning_points

Words: TypeAlias = dict[str, str]
"""What a phrase's pattern captured, with every part's side filled in."""


@dataclass(frozen=True, eq=False)
class State:
    value: Floats
    """(frames,)"""
    low: float
    high: float
    says: str
    """A sentence with {} for a value."""

    @property
    def margin(self) -> Floats:
        """How far inside its bounds the value is; negative outside."""
        return np.minimum(self.value - self.low, self.high - self.value)

    @property
    def holds(self) -> Mask:
        return self.margin >= 0


@dataclass(frozen=True)
class Outcome:
    done_at: int | None
    """The frame, within the stretch, by which the event has happened."""
    says: str
    progress: float = 0.0
    """Larger for the attempt that is more worth reporting."""


StateTest: TypeAlias = Callable[[Body, Words], State]
EventTest: TypeAlias = Callable[[Body, Words, slice], Outcome]


def _amount(words: Words, default: float) -> float:
    if "amount" not in words:
        return default
    return float(words["amount"]) * (100 if words.get("unit") == "m" else 1)


def _distance(body: Body, words: Words) -> Floats:
    return 100 * length(body.between(words["part"], words["other"]))


def _near(body: Body, words: Words) -> State:
    says = f"{words['part']} is {{:.0f}} cm from {words['other']}"
    if words["verb"] == "far from":
        return State(_distance(body, words), _amount(words, 40), np.inf, says)
    return State(
        _distance(body, words), -np.inf, _amount(words, 7 if "touch" in words["verb"] else 15), says
    )


_RELATIONS = {
    "above": "up",
    "below": "down",
    "in front of": "forward",
    "behind": "back",
    "left of": "left",
    "right of": "right",
    "outside": "out",
    "inside": "in",
}


def _beside(body: Body, words: Words) -> State:
    part, other, relation = words["part"], words["other"], words["verb"]
    value = 100 * dot(body.between(part, other), direction(_RELATIONS[relation], part))
    return State(value, _amount(words, 0), np.inf, f"{part} is {{:.0f}} cm {relation} {other}")


def _level(body: Body, words: Words) -> State:
    part, other, within = words["part"], words["other"], _amount(words, 12)
    return State(
        100 * body.between(part, other)[:, 1],
        -within,
        within,
        f"{part} is {{:.0f}} cm above {other}",
    )


def _points(body: Body, words: Words) -> State:
    cosine = dot(body.line(words["line"]), direction(words["way"], words["line"]))
    says = f"{words['line']} points {{:.0f}}° away from {words['way']}"
    return State(np.degrees(np.arccos(np.clip(cosine, -1, 1))), -np.inf, _amount(words, 30), says)


def _angle(body: Body, words: Words) -> State:
    bound = float(words["amount"])
    low, high = (bound, np.inf) if words["verb"] == "above" else (-np.inf, bound)
    return State(body.angle(words["angle"]), low, high, f"{words['angle']} is {{:.3g}}")


def _first(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def _moves(body: Body, words: Words, frames: slice) -> Outcome:
    part, way = words["part"], words.get("way")
    path = 100 * body.track(part)[frames]
    if way is None or way == "sideways":
        gone = length(path - path[0]) if way is None else np.abs(path[:, 0] - path[0, 0])
    else:
        along = dot(path, direction(way, part))
        gone = along - np.minimum.accumulate(along)
    says = f"{part} moves {gone.max():.0f} cm {way or ''}".strip()
    return Outcome(_first(gone >= _amount(words, 10)), says, gone.max())


def _changes(body: Body, words: Words, frames: slice) -> Outcome:
    values = body.angle(words["angle"])[frames] * (1 if words["verb"].startswith("rise") else -1)
    gone = values - np.minimum.accumulate(values)
    says = f"{words['angle']} {words['verb']} by {gone.max():.3g}"
    return Outcome(_first(gone >= _amount(words, _usual_stroke(words) * 2)), says, gone.max())


def _usual_stroke(words: Words) -> float:
    return 0.3 if "angle" in words and CHANNELS[words["angle"]].unit == "curl" else 6.0


def _count(words: Words) -> tuple[int, float]:
    """Return the fewest and the most times that a phrase allows."""
    if "count" not in words:
        return 1, np.inf
    fewest = int(words["count"])
    return fewest, np.inf if "or_more" in words else int(words.get("most", fewest))


def _oscillates(body: Body, words: Words, frames: slice) -> Outcome:
    name, axis = words.get("angle") or words["part"], words.get("axis")
    if "angle" in words:
        values, unit = body.angle(name)[frames], ""
    else:
        path, unit = 100 * body.swing(name)[frames], " cm"
        values = (
            path[:, ("sideways", "vertically", "forward").index(axis)] if axis else main_axis(path)
        )
    least = _amount(words, _usual_stroke(words))
    turns = turning_points(values, least)
    strokes, (fewest, most) = max(len(turns) - 1, 0), _count(words)
    # Whether the way into the first swing is part of it is a matter of taste, so allow a stroke.
    needed = max(2, 2 * fewest - 1)
    says = f"{name} goes to and fro {strokes / 2:g} times by {least:g}{unit} or more"
    return Outcome(turns[needed] if needed <= strokes <= 2 * most + 1 else None, says, strokes)


def _meets(body: Body, words: Words, frames: slice) -> Outcome:
    distance, (fewest, most) = _distance(body, words)[frames], _count(words)
    met = meetings(distance, _amount(words, 10), apart=5)
    says = f"{words['part']} meets {words['other']} {len(met)} times, and comes within {distance.min():.0f} cm"
    return Outcome(
        met[max(fewest, 1) - 1] if met and fewest <= len(met) <= most else None, says, len(met)
    )


def _circles(body: Body, words: Words, frames: slice) -> Outcome:
    made = laps(100 * body.swing(words["part"])[frames], _amount(words, 5))
    fewest, most = _count(words)
    done = _first(made >= fewest - 0.3) if made[-1] <= most + 0.6 else None
    return Outcome(done, f"{words['part']} makes {made[-1]:.1f} circles", made[-1])


def _strays(body: Body, words: Words, frames: slice) -> tuple[str, Floats, str]:
    if "angle" in words:
        values = body.angle(words["angle"])[frames]
        return words["angle"], np.abs(values - values[0]), ""
    path = 100 * body.track(words["part"])[frames]
    return words["part"], length(path - path[0]), " cm"


def _stays(body: Body, words: Words, frames: slice) -> Outcome:
    name, away, unit = _strays(body, words, frames)
    done = 0 if away.max() <= _amount(words, 8) else None
    return Outcome(done, f"{name} strays by {away.max():.3g}{unit}", -away.max())


def _returns(body: Body, words: Words, _frames: slice) -> Outcome:
    name, away, unit = _strays(body, words, slice(None))
    done = 0 if away[-1] <= _amount(words, 12) else None
    return Outcome(done, f"{name} ends {away[-1]:.3g}{unit} from where it began")


_PART, _OTHER, _LINE, _ANGLE = (
    r"(?P<part>\w+)",
    r"(?P<other>\w+)",
    r"(?P<line>\w+)",
    r"(?P<angle>\w+\.\w+)",
)
_EITHER = f"(?:{_ANGLE}|{_PART})"
_NUMBER = r"(?P<amount>-?\d{1,6}(?:\.\d+)?)(?: ?(?P<unit>cm|m|deg))?"
_BY, _WITHIN = f"(?: by {_NUMBER})?", f"(?: within {_NUMBER})?"
_ONE_WAY = "(?:up|down|forward|back|left|right|out|in)"
_WAY = f"{_ONE_WAY}(?: and {_ONE_WAY})?"
_TIMES = r"(?: (?P<count>\d{1,3})(?:(?P<or_more>\+)|-(?P<most>\d{1,3}))? times?)?"


@dataclass(frozen=True)
class Phrase:
    form: str
    """How the phrase is written, for people and models."""
    means: str
    pattern: str
    state: StateTest | None = None
    event: EventTest | None = None

    def match(self, text: str) -> Words | None:
        found = re.fullmatch(self.pattern, text)
        return found and {name: word for name, word in found.groupdict().items() if word}


PHRASES: tuple[Phrase, ...] = (
    Phrase(
        "PART near|touches PART [within N cm]",
        "within 15 cm, or 7 cm for a touch",
        f"{_PART} (?P<verb>near|touch(?:es)?) {_OTHER}{_WITHIN}",
        state=_near,
    ),
    Phrase(
        "PART far from PART [by N cm]",
        "at least 40 cm apart",
        f"{_PART} (?P<verb>far from) {_OTHER}{_BY}",
        state=_near,
    ),
    Phrase(
        f"PART {'|'.join(_RELATIONS)} PART [by N cm]",
        "as the hips face; outside is farther out on the part's own side",
        f"{_PART} (?P<verb>{'|'.join(_RELATIONS)}) {_OTHER}{_BY}",
        state=_beside,
    ),
    Phrase(
        "PART level with PART [within N cm]",
        "heights within 12 cm",
        f"{_PART} level with {_OTHER}{_WITHIN}",
        state=_level,
    ),
    Phrase(
        "LINE points WAY [within N deg]",
        "within 30°, as the character faces at rest",
        f"{_LINE} (?:points?|faces?) (?P<way>{_WAY}){_WITHIN}",
        state=_points,
    ),
    Phrase(
        "CHANNEL above|below N",
        "an anatomical channel's value, whatever the clip's format",
        f"{_ANGLE} (?P<verb>above|below) {_NUMBER}",
        state=_angle,
    ),
    Phrase(
        "PART moves [WAY|sideways] [by N cm]",
        "10 cm; hips and feet over the floor, other parts around the hips",
        f"{_PART} moves?(?: (?P<way>{_WAY}|sideways))?{_BY}",
        event=_moves,
    ),
    Phrase(
        "CHANNEL rises|falls [by N]",
        "by 12°",
        f"{_ANGLE} (?P<verb>rises?|falls?){_BY}",
        event=_changes,
    ),
    Phrase(
        "PART|CHANNEL oscillates [sideways|vertically|forward] [COUNT times] [by N]",
        "to and fro, each stroke 6 cm or 6°",
        f"{_EITHER} oscillates?(?: (?P<axis>sideways|vertically|forward))?{_TIMES}{_BY}",
        event=_oscillates,
    ),
    Phrase(
        "PART meets PART [COUNT times] [within N cm]",
        "comes within 10 cm, parting by 5 cm in between",
        f"{_PART} meets? {_OTHER}{_TIMES}{_WITHIN}",
        event=_meets,
    ),
    Phrase(
        "PART circles [COUNT times] [by N cm]",
        "a loop at least 5 cm across",
        f"{_PART} circles?{_TIMES}{_BY}",
        event=_circles,
    ),
    Phrase(
        "PART|CHANNEL stays still [within N]",
        "within 8 cm or 8°",
        f"{_EITHER} stays? still{_WITHIN}",
        event=_stays,
    ),
    Phrase(
        "PART|CHANNEL returns [within N]",
        "ends within 12 cm or 12° of where it began",
        f"{_EITHER} returns?(?: to start)?{_WITHIN}",
        event=_returns,
    ),
)
