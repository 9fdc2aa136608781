"""How each phrase of an expectation is measured.

A state is true or false in each frame. An event is looked for in a stretch of frames.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Mask, dot, length, runs, unit
from ..body.channels import CHANNELS
from ..body.face_channels import FACE_CHANNELS
from .measures import Measures, direction
from .patterns import turning_points

Words: TypeAlias = dict[str, str]
"""What a phrase's pattern captured, with every part's side filled in."""
_FACE_STROKE = 0.15


@dataclass(frozen=True, eq=False)
class State:
    value: Floats
    """(frames,)"""
    low: float
    high: float | Floats
    says: str
    """A sentence with {} for a value."""

    @property
    def margin(self) -> Floats:
        """How far inside its bounds the value is; negative outside."""
        return np.minimum(self.value - self.low, self.high - self.value)

    @property
    def holds(self) -> Mask:
        return self.margin >= 0


@dataclass(frozen=True, eq=False)
class Opposite(State):
    """A state that holds where its value is out of bounds."""

    @property
    def margin(self) -> Floats:
        return -np.nextafter(super().margin, np.inf)


@dataclass(frozen=True)
class Outcome:
    done_at: int | None
    """The frame, within the stretch, by which the event has happened."""
    says: str
    progress: float = 0.0
    """Larger for the attempt that is more worth reporting."""
    during: tuple[tuple[int, int], ...] = ()
    """The first and the last frame, within the stretch, of each time that it goes on."""


StateTest: TypeAlias = Callable[[Measures, Words], State]
EventTest: TypeAlias = Callable[[Measures, Words, slice], Outcome]


def amount(words: Words, default: float) -> float:
    """Return a phrase's number, in centimetres if it is a length."""
    if "amount" not in words:
        return default
    return float(words["amount"]) * (100 if words.get("unit") == "m" else 1)


def target_of(body: Measures, words: Words) -> tuple[str, Floats]:
    """Return the name and the place of a phrase's other part, or of its point in the world."""
    if "other" in words:
        return words["other"], body.point(words["other"])
    return f"[{', '.join(words['spot'].split())}]", np.array(words["spot"].split(), float)


def centimetres(body: Measures, words: Words) -> Floats:
    if "spot" in words:
        return 100 * length(body.point(words["part"]) - target_of(body, words)[1])
    return 100 * body.distance(words["part"], words["other"])


def near(body: Measures, words: Words) -> State:
    says = f"{words['part']} is {{:.1f}} cm from {words.get('other') or target_of(body, words)[0]}"
    if words["verb"] == "far from":
        return State(centimetres(body, words), amount(words, 40), np.inf, says)
    return State(
        centimetres(body, words),
        -np.inf,
        amount(words, 7 if "touch" in words["verb"] else 15),
        says,
    )


RELATIONS = {
    "above": "up",
    "below": "down",
    "in front of": "forward",
    "behind": "back",
    "left of": "left",
    "right of": "right",
    "outside": "out",
    "inside": "in",
}


def beside(body: Measures, words: Words) -> State:
    part, other, relation = words["part"], words["other"], words["verb"]
    value = 100 * dot(body.between(part, other), direction(RELATIONS[relation], part))
    return State(value, amount(words, 0), np.inf, f"{part} is {{:.0f}} cm {relation} {other}")


def level(body: Measures, words: Words) -> State:
    part, other, within = words["part"], words["other"], amount(words, 12)
    return State(
        100 * body.between(part, other)[:, 1],
        -within,
        within,
        f"{part} is {{:.0f}} cm above {other}",
    )


def points(body: Measures, words: Words) -> State:
    cosine = dot(body.line(words["line"]), direction(words["way"], words["line"]))
    says = f"{words['line']} points {{:.0f}}° away from {words['way']}"
    return State(np.degrees(np.arccos(np.clip(cosine, -1, 1))), -np.inf, amount(words, 30), says)


def points_at(body: Measures, words: Words) -> State:
    name, target = target_of(body, words)
    cosine = dot(body.line(words["line"]), unit(target - body.origin(words["line"])))
    says = f"{words['line']} points {{:.0f}}° away from {name}"
    return State(np.degrees(np.arccos(np.clip(cosine, -1, 1))), -np.inf, amount(words, 20), says)


def angle(body: Measures, words: Words) -> State:
    bound = float(words["amount"])
    low, high = (bound, np.inf) if words["verb"] == "above" else (-np.inf, bound)
    return State(body.angle(words["angle"]), low, high, f"{words['angle']} is {{:.3g}}")


def speed(body: Measures, words: Words) -> State:
    if "angle" in words:
        name, path, units = words["angle"], body.angle(words["angle"])[:, None], ""
    else:
        name, path, units = words["part"], 100 * body.track(words["part"]), " cm"
    bound = amount(words, 0)
    low, high = (bound, np.inf) if words["verb"] == "faster" else (-np.inf, bound)
    speeds = length(np.gradient(path, axis=0)) * body.clip.fps
    return State(speeds, low, high, f"{name} moves at {{:.0f}}{units} a second")


def _rises(values: Floats, least: float) -> tuple[tuple[int, int], ...]:
    """Return the first and last frame of each rise of at least `least`, without pauses around."""
    found = []
    for low, high in pairwise(turning_points(values, least)):
        if values[high] > values[low]:
            made = (values[low : high + 1] - values[low]) / (values[high] - values[low])
            found.append((low + runs(made < 0.05)[-1][1], low + int((made > 0.95).argmax())))
    return tuple((min(span), max(span)) for span in found)


def _figure(value: float) -> str:
    """Return three digits or so, and never an exponent."""
    return f"{value:.0f}" if value >= 100 else f"{round(value, 2):.3g}"


def _first(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def moves(body: Measures, words: Words, frames: slice) -> Outcome:
    part, way = words["part"], words.get("way")
    path = 100 * body.track(part)[frames]
    if way is None or way == "sideways":
        gone = length(path - path[0]) if way is None else np.abs(path[:, 0] - path[0, 0])
        along = gone
    else:
        along = dot(path, direction(way, part))
        gone = along - np.minimum.accumulate(along)
    says = f"{part} moves {gone.max():.0f} cm {way or ''}".strip()
    least = amount(words, 10)
    return Outcome(_first(gone >= least), says, gone.max(), _rises(along, least))


def changes(body: Measures, words: Words, frames: slice) -> Outcome:
    values = body.angle(words["angle"])[frames] * (1 if words["verb"].startswith("rise") else -1)
    gone = values - np.minimum.accumulate(values)
    says = f"{words['angle']} {words['verb']} by {_figure(gone.max())}"
    least = amount(words, usual_stroke(words) * 2)
    return Outcome(_first(gone >= least), says, gone.max(), _rises(values, least))


def usual_stroke(words: Words) -> float:
    if words.get("angle") in FACE_CHANNELS:
        return _FACE_STROKE
    return 0.3 if "angle" in words and CHANNELS[words["angle"]].unit == "curl" else 6.0


def _leeway(words: Words, usual: float) -> float:
    return amount(words, _FACE_STROKE if words.get("angle") in FACE_CHANNELS else usual)


def _strays(body: Measures, words: Words, frames: slice) -> tuple[str, Floats, str]:
    if "angle" in words:
        values = body.angle(words["angle"])[frames]
        return words["angle"], np.abs(values - values[0]), ""
    path = 100 * body.track(words["part"])[frames]
    return words["part"], length(path - path[0]), " cm"


def stays(body: Measures, words: Words, frames: slice) -> Outcome:
    name, away, units = _strays(body, words, frames)
    done = 0 if away.max() <= _leeway(words, 8) else None
    return Outcome(done, f"{name} strays by {_figure(away.max())}{units}", -away.max())


def returns(body: Measures, words: Words, _frames: slice) -> Outcome:
    name, away, units = _strays(body, words, slice(None))
    done = 0 if away[-1] <= _leeway(words, 12) else None
    return Outcome(done, f"{name} ends {_figure(away[-1])}{units} from where it began")
