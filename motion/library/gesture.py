"""`Gesture`: a named clip, the words that ask for it, and what it must be seen to do."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any

from ...schemas import inlined_schema
from ..arrays import Floats
from ..body.bones import OTHER_SIDE, swap_sides
from ..clip import Clip
from ..disk import read_text
from ..document import Document, convert, parse
from ..errors import KinesicError
from ..formats.problems import Json, list_problems
from ..formats.validation import validate
from ..intent import parse_expectations
from ..intent.measures import Measures
from ..json_text import read_object, require_shallow
from . import edits
from .loops import as_loop

MOST_REPEATS = 50

# The clip itself is held to its own format's schema.
_FIELDS = {**inlined_schema("gesture"), "required": []}


class UnknownGesture(KinesicError):
    """The library has nothing that is what was asked for."""


class UnusableGesture(KinesicError):
    """A file in a gesture folder cannot be read."""

    def __init__(self, path: object, cause: object = None) -> None:
        # A copy, as one sent between processes is, is made from the finished message alone.
        super().__init__(f"The gesture file {path} cannot be used. {cause}" if cause else path)


@dataclass(frozen=True, eq=False)
class Gesture:
    name: str
    written: Json
    """A valid `anatomical` clip, with its `cycle` written once."""
    description: str = ""
    tags: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    """Requests that mean this gesture, besides its name."""
    expect: tuple[str, ...] = ()
    """Expectations, in which `{count}` stands for the number of repeats."""
    side: str | None = None
    """The side or direction that it is written for, if it has a mirror image."""
    both: bool = False
    """Whether it can be made on both sides at once."""
    cycle: tuple[float, float] | None = None
    """The seconds that repeat. Without one, the whole clip does."""
    count: int = 1
    built_in: bool = False
    """Whether it is one of ours, and not from the user's folders."""

    def perform(
        self,
        *,
        side: str | None = None,
        count: int | None = None,
        size: float = 1.0,
        speed: float = 1.0,
        bearing: Floats | None = None,
    ) -> Document:
        """Return the gesture as a clip. `side` is "left", "right" or "both".

        A `bearing`, such as one of `BEARINGS`, is how the body is carried meanwhile.
        """
        count = self.count if count is None else count
        if not (1 <= count <= MOST_REPEATS and 0.2 <= size <= 2 and 0.2 <= speed <= 4):
            raise KinesicError(
                f"A gesture takes a count within 1..{MOST_REPEATS}, a size within 0.2..2 and a "
                f"speed within 0.2..4; got {count}, {size:g} and {speed:g}."
            )
        self._require_side(side)
        carried = bearing if bearing is not None and bearing.any() else None
        return self._made(side, count, size, speed, carried)

    @lru_cache(maxsize=32)  # noqa: B019 - a gesture lives as long as its library anyway
    def loop(self) -> Clip:
        """Return it as a loop with no seam, which stays at the origin and faces forward.

        The clip is on the standard rig at 30 frames a second, and its last frame is its first.
        """
        return replace(as_loop(self._to_loop()), name=self.name)

    def expectations(self, *, side: str | None = None, count: int | None = None) -> list[str]:
        """Return what `perform` with the same side and count must be seen to do."""
        lines = [line.replace("{count}", str(count or self.count)) for line in self.expect]
        if self._is_mirrored(side):
            return [swap_sides(line) for line in lines]
        if side == "both" and self.side:
            return list(dict.fromkeys([*lines, *map(swap_sides, lines)]))
        return lines

    def for_steps(self, steps: int) -> "tuple[Gesture, int]":
        """Return what makes so many steps and at most a closing one, and its count: 0 if none."""
        if not self.cycle:
            return self, steps
        once, twice = (len(Measures(self.perform(count=n).clip()).steps()) for n in (1, 2))
        return self, 0 if steps < once - 1 else 1 + ceil((steps - once) / max(twice - once, 1))

    def count_for_seconds(self, seconds: float) -> int:
        """Return the repeats that last most nearly so long, or 0 if it is not made to go on."""
        if not (self.cycle or self.written.get("loop")):
            return 0
        start, end = self.cycle or (0.0, self.written["duration"])
        return max(1, 1 + round((seconds - self.written["duration"]) / (end - start)))

    def _to_loop(self) -> Clip:
        if not self.cycle:
            return self.perform(count=1).clip()
        # The middle one of three is shaped by neither the way in nor the way out.
        start, end = self.cycle
        return self.perform(count=3).clip().cut(end, 2 * end - start)

    def _made(
        self, side: str | None, count: int, size: float, speed: float, bearing: Floats | None
    ) -> Document:
        clip = self.written | {"name": self.name}
        if size != 1:
            clip = edits.scaled(clip, size, self.cycle)
        clip = edits.repeated(clip, count, self.cycle)
        if speed != 1:
            clip = edits.retimed(clip, speed)
        if self._is_mirrored(side):
            clip = edits.mirrored(clip)
        elif side == "both" and self.side:
            clip = edits.on_both_sides(clip)
        if bearing is not None:
            clip = edits.with_bearing(clip, bearing)
        document = parse(clip, "anatomical")
        document.require_valid()
        return document

    def _is_mirrored(self, side: str | None) -> bool:
        self._require_side(side)
        return side == OTHER_SIDE[self.side or "right"]

    def _require_side(self, side: str | None) -> None:
        if side not in (None, "left", "right", "both"):
            raise KinesicError(f'A side is "left", "right" or "both"; got {side!r}.')
        if side == "both" and self.side and not self.both:
            raise KinesicError(
                f'"{self.name}" is made on one side at a time. Choose left or right.'
            )


def usual_name(name: str) -> str:
    """Return a gesture's name as the library has it: "Thumbs_Up" is "thumbs-up"."""
    return name.strip().lower().replace("_", "-").replace(" ", "-")


def gesture_of(name: str, clip: Json, count: float = 1, **fields: Any) -> Gesture:
    """Return the gesture that a valid file's fields describe."""
    fields.update({key: tuple(value) for key, value in fields.items() if isinstance(value, list)})
    return Gesture(name, clip, count=int(count), **fields)


def read_gesture(path: Path) -> Gesture:
    """Read a gesture file, or a bare clip in any format, which then takes the file's name."""
    try:
        data, _ = read_object(read_text(path))
        require_shallow(data)
        fields = dict(data) if isinstance(data.get("clip"), dict) else {"clip": data}
        clip = convert(parse(fields.pop("clip")), "anatomical").data
        fields, problems = validate(fields, _FIELDS, guess=lambda _: None)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise KinesicError("\n".join(list_problems(errors)))
        gesture = gesture_of(usual_name(path.stem), clip, **fields)
        if gesture.cycle and not gesture.cycle[0] + 0.05 <= gesture.cycle[1] <= clip["duration"]:
            raise KinesicError("cycle: give [start, end] in seconds, in order and within the clip.")
        parse_expectations(gesture.expectations())
    except KinesicError as error:
        raise UnusableGesture(path, error) from None
    return gesture
