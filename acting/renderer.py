"""`Renderer`: puts a plan's frames on a track, so that each stretch carries on from the last."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..motion import Clip
from ..motion.clip import FPS, Poses, frame_at
from ..motion.clip.span import Span
from .base import Base
from .footing import Footing
from .frames import perform
from .plan import Plan
from .seams import arriving, leaving
from .track import Track

FAR_OFF = 10**10
"""A frame after all that can be planned. The loop is cut from the life that goes on there."""
_INTO_LOOP, _LOOP = frame_at(1.5), frame_at(12.0)
_SHORT = frame_at(6.0)
_CONTEXT, _LEAST_CONTEXT = frame_at(1.5), frame_at(0.25)
"""An arm goes round the body in one smooth way, which depends on the frames to each side.

They would double the cost of a short stretch, so that has few, and a seam takes up the difference.
"""


@dataclass(frozen=True, eq=False)
class Update:
    """Poses that replace all motion from `start` on. When they run out, `rest` loops."""

    start: int
    poses: Poses
    rest: Poses | None
    """None if the loop stays what it was."""
    spans: tuple[Span, ...]
    """The goals that the poses meet and the props that they hold, timed from `start`."""

    def at(self, footing: Footing) -> "Update":
        """Return it in the scene, for a base that is at a footing there."""
        if footing == Footing():
            return self
        spans = tuple(span.moved(footing.turn, footing.place) for span in self.spans)
        rest = self.rest and footing.put_poses(self.rest)
        return Update(self.start, footing.put_poses(self.poses), rest, spans)


class Renderer:
    """A `Stage` says which frames to render, and when."""

    def __init__(self, plan: Plan, base: Base) -> None:
        self.plan, self.base = plan, base
        self.track = Track(base.track.poses(0, 1))
        self.stale: int | None = 0
        """The frame from which `track` is out of date."""
        self.true = range(0)
        """The frames of `track` that are the plan's own: not a seam, nor the loop."""
        self.began: int | None = None
        """The first frame that was rendered. Nothing comes before it to carry on from."""
        self.aimed_from = base.footing
        """Where the base is taken to be in the scene."""
        self.is_detailed = True
        self.is_deferred = False
        """Whether `track` lacks planned frames until they are asked for. Then it is kept small."""
        self._rest: tuple[Hashable, Poses, Poses] | None = None

    def begin_at(self, frame: int) -> None:
        """Have the next stretch begin at a frame, with no regard for what was playing."""
        self.stale, self.true, self.began = frame, range(0), None

    def forget_loop(self) -> None:
        self._rest = None

    def carry_on_from(self, playing: Poses, now: int) -> None:
        """Have the next stretch leave two frames that were playing elsewhere, up to `now`."""
        self.track = Track(playing[1:])
        self.track.put(now - 1, playing, None)
        self.began = now - 1

    def up_to(self, first: int, stop: int, *, loops: bool) -> Update:
        """Render the frames before `stop`. Then the plan's loop plays, or else the last is held."""
        poses, spans, begins = self._carrying_on(first, stop)
        self.true, self.stale = range(begins, stop), stop - 1
        if loops:
            return self._put(first, poses, self._loop()[1], spans)
        self.forget_loop()
        # A slice would keep all of these frames alive, beside the copy that is stowed.
        return self._put(first, poses, poses[np.array([-1])], spans)

    def into_loop(self, first: int, settled: int) -> Update:
        """Render up to a frame by which all is over, and on into the loop that then plays."""
        poses, spans, begins = self._carrying_on(first, settled + _INTO_LOOP)
        lead_in, rest = self._loop()
        self.true, self.stale = range(begins, settled), None
        return self._put(first, arriving(poses, lead_in), rest, spans)

    def _carrying_on(self, first: int, stop: int) -> tuple[Poses, tuple[Span, ...], int]:
        """Return frames that leave the track's, their spans, and where the plan's own begin."""
        clip = self._frames(first - 1, stop)
        poses, seam = clip.poses, 0
        self.began = first if self.began is None else self.began
        if first > self.began:
            poses, seam = leaving(self.track.poses(first - 1, first + 1), poses)
        spans = tuple(
            s.delayed(-1 / FPS) for span in clip.spans for s in span.within(1 / FPS, clip.duration)
        )
        begins = self.true.start if first in self.true and not seam else first + seam
        return poses[1:-1], spans, begins

    def _put(self, first: int, poses: Poses, rest: Poses, spans: tuple[Span, ...]) -> Update:
        is_new = rest is not self.track.rest_at(first - 1)
        # Frames that wait to be asked for are most of a crowd's memory.
        self.track.put(first, poses.stowed() if self.is_deferred else poses, rest, spans)
        return Update(first, poses, rest if is_new else None, spans)

    def _frames(self, first: int, last: int) -> Clip:
        """Return the plan's own frames from `first` to `last`."""
        context = _CONTEXT if last - first > _SHORT else _LEAST_CONTEXT
        before, after = (
            context if self.is_detailed and self.plan.is_acting(end) else 1 for end in (first, last)
        )
        frames = first - before, last + after
        clip = perform(self.plan, self.base, self.aimed_from, *frames, detailed=self.is_detailed)
        return clip.cut(before / FPS, (before + last - first) / FPS)

    def _loop(self) -> tuple[Poses, Poses]:
        """Return the frames that lead into the loop in which the plan ends, and that loop."""
        under = self.base.track.rest_at(FAR_OFF)
        state = (
            under,
            self.plan.lasting,
            self.plan.is_aiming and self.aimed_from,
            self.is_detailed,
        )
        if not self._rest or self._rest[0] != state:
            length = max(round(_LOOP / len(under)), 1) * len(under)
            poses = self._frames(FAR_OFF - _INTO_LOOP, FAR_OFF + length - 1).poses
            lead_in = poses[:_INTO_LOOP]
            self._rest = state, lead_in, arriving(poses[_INTO_LOOP:], lead_in)
        return self._rest[1:]
