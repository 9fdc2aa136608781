"""The ways to get from one clip to the next, in the table that every caller shares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..clip import Clip, Poses
from ..curves import smoothstep
from ..errors import KinesicError, unknown
from .coordinates import difference, displaced
from .inbetween import inbetween

_MOMENTUM_SECONDS = 0.06
"""How long an interrupted movement carries on."""
_CONTEXT_FRAMES, _CONTEXT_FPS = 5, 60.0


@dataclass(frozen=True)
class Seam:
    """A transition of `seconds`, from `leave` seconds into `first` to `arrive` into `second`."""

    first: Clip
    leave: float
    second: Clip
    arrive: float
    seconds: float

    def outgoing(self, times: Floats) -> Poses:
        """Return `first` at times from the transition's start. Past its end it holds still."""
        return self.first.poses_at(self.leave + times)

    def incoming(self, times: Floats) -> Poses:
        """Return `second` at times from the transition's start. Before its own it holds still."""
        return self.second.poses_at(self.arrive - self.seconds + times)


def _crossfade(seam: Seam, times: Floats) -> Poses:
    return seam.outgoing(times).blend(seam.incoming(times), times / seam.seconds)


def _inertialize(seam: Seam, times: Floats) -> Poses:
    now, back, on = np.zeros(1), 1 / seam.first.fps, 1 / seam.second.fps
    old, new = seam.outgoing(now), seam.incoming(now)
    velocity = (
        difference(old, seam.outgoing(now - back)) / back
        - difference(seam.incoming(now + on), new) / on
    )
    coasted = _MOMENTUM_SECONDS * -np.expm1(-times / _MOMENTUM_SECONDS)
    offsets = difference(old, new) + velocity * coasted[:, None, None]
    left = 1 - smoothstep(times / seam.seconds)
    return displaced(seam.incoming(times), offsets * left[:, None, None])


def _fill(seam: Seam, times: Floats) -> Poses:
    before = -_context(seam.first, seam.leave)[::-1]
    after = seam.seconds + _context(seam.second, seam.second.duration - seam.arrive)
    origin = seam.outgoing(np.zeros(1))
    known = [difference(poses, origin) for poses in (seam.outgoing(before), seam.incoming(after))]
    offsets = inbetween(np.concatenate([before, after]), np.concatenate(known), times)
    return displaced(origin, offsets)


def _context(clip: Clip, available: float) -> Floats:
    """Return the seconds from a gap's edge to the frames that the fill goes by."""
    seconds = np.arange(_CONTEXT_FRAMES) / min(clip.fps, _CONTEXT_FPS)
    return seconds[seconds <= available + 1e-6]


@dataclass(frozen=True)
class Method:
    name: str
    poses: Callable[[Seam, Floats], Poses]
    """The body at times from the transition's start, before the feet are seen to."""
    overlaps_first: bool
    """Whether the first clip's end plays during the transition, rather than before it."""
    overlaps_second: bool


METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        Method("crossfade", _crossfade, overlaps_first=True, overlaps_second=True),
        Method("inertialize", _inertialize, overlaps_first=False, overlaps_second=True),
        Method("fill", _fill, overlaps_first=False, overlaps_second=False),
    )
}
DEFAULT = "fill"


def get_method(name: str) -> Method:
    try:
        return METHODS[name.strip().lower()]
    except KeyError:
        raise KinesicError(f"There is {unknown('blending method', name, METHODS)}") from None
