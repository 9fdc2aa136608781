"""`Recording`: a gesture that is the user's own motion, kept frame by frame and not as keys."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from .. import rotations as rot
from ..arrays import Floats
from ..blending import PARTS, crossfade
from ..body.bones import OTHER_SIDE, SIDES
from ..body.channels import CHANNELS
from ..body.posing import bones_moved_by, measure, pose
from ..clip import Clip
from ..document import Document, Imported, convert, parse
from ..errors import KinesicError
from ..formats.problems import Json
from ..rigs.limits import MAX_SECONDS
from . import gait, loops
from .carriage import added_by_bearing
from .gesture import Gesture, UnusableGesture

LOOPING_ROLES = ("idle", "talk", "listen")
_USUAL_STEPS = 6
_MEANT_TURN = np.radians(45.0)
"""A motion that starts turned by less than this was posed so; a capture may face anywhere."""
_ARMS = bones_moved_by(name for name in CHANNELS if "shoulder" in name or "elbow" in name)
_SCALED = np.array(
    [
        channel.unit == "degrees" and not (bones_moved_by([name]) & PARTS["legs"]).any()
        for name, channel in CHANNELS.items()
    ]
)


class Origin(NamedTuple):
    path: str
    animation: int
    stamp: tuple[int, ...]
    """The sizes and times of the file and its mapping, which tell when either has changed."""


@dataclass(frozen=True, eq=False)
class Recording(Gesture):
    """Its file is read when it is first played. A gait that is `written` as JSON has no file."""

    written: Json = field(default_factory=dict)
    origin: Origin | None = None
    steps: int | None = None
    """How many a gait is to take, if not as many as usual."""

    def _to_loop(self) -> Clip:
        return self._stride() or self._motion()

    def for_steps(self, steps: int) -> tuple[Gesture, int]:
        return (replace(self, steps=steps), 1) if self._stride() else (self, 0)

    def count_for_seconds(self, seconds: float) -> int:
        return max(1, round(seconds / self._played(1).duration))

    def _made(
        self, side: str | None, count: int, size: float, speed: float, bearing: Floats | None
    ) -> Document:
        if self.written and not self._takes_steps():
            return super()._made(side, count, size, speed, bearing)
        clip = replace(self._played(count), name=self.name)
        if self.side and side == OTHER_SIDE[_busier_arm(clip)]:
            clip = clip.mirrored()
        if size != 1 or bearing is not None:
            clip = _restyled(clip, size, bearing)
        clip = replace(clip, duration=clip.duration / speed)
        return convert(clip, "anatomical") if self.written else Imported.of("anatomical", clip)

    def _played(self, count: int) -> Clip:
        """Return the motion as it was made, `count` times over."""
        if self._takes_steps() and (stride := self._stride()):
            steps = (self.steps or _USUAL_STEPS) * count
            self._require_short(steps * stride.duration / 2)
            return gait.stepping(stride, steps)
        clip = self.loop() if self.name in LOOPING_ROLES else _from_the_origin(self._motion())
        if count == 1:
            return clip
        self._require_short(count * clip.duration)
        if loops.is_loop(clip):
            return loops.tiled(loops.closed(clip), count)
        return reduce(crossfade, [clip] * count)

    def _takes_steps(self) -> bool:
        """Say whether it is played as steps. A capture that goes somewhere is played as it is."""
        if not self._stride():
            return False
        motion = self._motion()
        is_cycle = not self.written and gait.is_cycle(motion)
        return bool(self.steps or is_cycle or gait.is_on_the_spot(motion))

    def _stride(self) -> Clip | None:
        return _stride(self._motion()) if gait.names_a_gait(self.name) else None

    def _motion(self) -> Clip:
        return _read(self.origin) if self.origin else _solved(self)

    def _require_short(self, seconds: float) -> None:
        if seconds > MAX_SECONDS:
            raise KinesicError(
                f'"{self.name}" would last over {MAX_SECONDS:g} s. Ask for less of it.'
            )


@lru_cache(maxsize=64)
def _read(origin: Origin) -> Clip:
    from ..files.imported import import_animation, open_animated

    try:
        return import_animation(open_animated(origin.path), origin.animation).clip()
    except KinesicError as error:
        raise UnusableGesture(origin.path, error) from None


@lru_cache(maxsize=8)
def _solved(recording: Recording) -> Clip:
    return parse(recording.written, "anatomical").clip()


@lru_cache(maxsize=16)
def _stride(motion: Clip) -> Clip | None:
    return gait.stride_of(motion)


def _from_the_origin(clip: Clip) -> Clip:
    first = slice(0, 1)
    return loops.placed(clip, first, 0.0 if abs(loops.heading(clip, first)) < _MEANT_TURN else None)


def _busier_arm(clip: Clip) -> str:
    turned = rot.angle_between(clip.rotations[1:], clip.rotations[:-1]).sum(axis=0)
    return max(SIDES, key=lambda side: turned @ (PARTS[f"{side}_arm"] & _ARMS))


def _restyled(clip: Clip, size: float, bearing: Floats | None) -> Clip:
    """Scale the upper body's motion about its middle, and add a bearing."""
    values = measure(clip.rotations)
    changed = values + (size - 1) * (values - np.median(values, axis=0)) * _SCALED
    if bearing is not None:
        changed += added_by_bearing(changed, clip.times, bearing, loop=clip.loop)
    # The channels do not hold all of a capture, so only the change in them is applied.
    change = rot.multiply(pose(changed), rot.inverse(pose(values)))
    return replace(clip, rotations=rot.multiply(change, clip.rotations))
