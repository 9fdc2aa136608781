"""`Stage`: one character's plan, and the frames that it comes to."""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from ..motion import Clip
from ..motion.body.flesh import PLACES
from ..motion.clip import FPS, Poses, frame_at
from ..motion.clip.span import Point, Span
from .base import Base
from .footing import Footing
from .frames import perform
from .grips import props_of
from .plan import Plan
from .seams import arriving, leaving
from .things import as_point
from .track import Track, frames_between

_REACH_BACK = frame_at(4.0)
"""No change to the plan is felt longer before its time: a hand waits for its next stroke."""
_HERALDED = frame_at(0.5)
"""None is seen much longer before its time."""
_SETTLE, _INTO_LOOP, _LOOP = frame_at(1.2), frame_at(1.5), frame_at(12.0)
_FAR_OFF = 10**10
"""A frame after all that can be planned. The loop is cut from the life that goes on there."""
_BLOCK = frame_at(20.0)
"""The most that is rendered at once, so that a long line holds up no one else."""
_LEAST, _NEAR = frame_at(1.5), frame_at(6.0)
"""On demand: the least that is rendered or skipped, and the most that is filled in unasked."""
_LINGERS = frame_at(30.0)
"""On demand, one who has nothing to do for so long is worth a loop, which then costs nothing."""
_CONTEXT, _LEAST_CONTEXT = frame_at(1.5), frame_at(0.25)
"""An arm goes round the body in one smooth way, which depends on the frames to each side.

They would double the cost of a short block, so that has few, and a seam takes up the difference.
"""
_REMEMBERED = frame_at(15.0)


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


class Stage:
    """Whoever changes the `plan` says so with `changed`, and it is played out onto `track`.

    `render` plays out all of it. Or `defer` leaves that to `on_demand`, which makes only the
    frames that someone asks for. It keeps `history` frames of what has been played. Only what
    reads `track`, or the base's, is safe among threads.
    """

    def __init__(self, plan: Plan, base: Base, history: int) -> None:
        self.plan, self.base, self.rig = plan, base, base.rig
        self.track = Track(base.track.poses(0, 1))
        self.aimed_from = base.footing
        """Where the base was in the scene when frames were last rendered."""
        self.is_detailed = True
        self.changed_at: int | None = 0
        """The first frame of the changes that have been neither rendered nor deferred."""
        self.revisions = 0
        """How often frames that had been rendered were taken back."""
        self.is_deferred = False
        """Whether `track` may lack frames that are planned, unless they are read `on_demand`."""
        self._history = history
        self._stale: int | None = 0
        """The frame from which `track` is out of date."""
        self._true = range(0)
        """The frames of `track` that are the plan's own: not a seam, nor the loop."""
        self._began: int | None = None
        """The first frame that was rendered. Nothing comes before it to carry on from."""
        self._skipped_to = -inf
        """Some frames before this one were never rendered, as no one asked for them."""
        self._rest: tuple[Hashable, Poses, Poses] | None = None
        self._eyes: tuple[Hashable, Point] | None = None

    @property
    def is_blank(self) -> bool:
        """Whether its first frames have yet to be rendered or deferred."""
        return self._began is None and self.changed_at is not None

    def changed(self, frame: float, now: int) -> None:
        """Take note that the plan is different from about a frame on. The past stays as it was."""
        first = int(min(frame - _REACH_BACK, self._true.stop - 1))
        first = first if first > max(now, self._true.start) else now
        if self.is_deferred and self._stale is not None and now < self._stale < frame - _HERALDED:
            first = self._stale  # A seam makes up for what little it shows in the frames so far.
        # What no one has asked for in so long need never be rendered.
        if self._stale is not None and self._stale < now - _BLOCK:
            self._skip_to(now)
            self.changed_at = None
        self.revisions += self._stale is None or first < self._stale
        self._stale = first if self._stale is None else min(first, self._stale)
        self.changed_at = first if self.changed_at is None else min(first, self.changed_at)

    def forget(self, now: int) -> None:
        """Free the distant past."""
        self.base.follow(self.plan.stances)
        self.track.forget(now - self._history)
        self.plan.forget_carries(now - self._history)
        for memory in (self.plan, self.base.track):
            memory.forget(now - _REMEMBERED)

    def start_again(self, now: int) -> None:
        """Drop all that was planned or played, and carry on from its end at an earlier frame."""
        self.base.follow(self.plan.stances)
        self.plan.start_again(now)
        self.base.start_again(self.plan.stances[0])
        self.cut_to(now)

    def cut_to(self, now: int) -> None:
        """Have all rendered anew from a frame on, with no regard for what was playing."""
        self._stale = self.changed_at = now
        self.revisions += 1
        self._true, self._began, self._rest, self._skipped_to = range(0), None, None, -inf

    def carry_on_from(self, playing: Poses, now: int) -> None:
        """Have the next frames leave two that were playing elsewhere, up to the frame `now`."""
        self.track = Track(playing[1:])
        self.track.put(now - 1, playing, None)
        self.cut_to(now)
        self._began = now - 1

    def render(self) -> Update | None:
        """Return the next block of the motion that is out of date."""
        if self.changed_at is None:
            return None
        first = self.changed_at if self._stale is None else min(self._stale, self.changed_at)
        self._take_in_changes()
        self.is_deferred = False
        settled = max(self._settled, first) + _SETTLE
        if settled <= first + _BLOCK + _SETTLE:
            return self._render_into_loop(first, settled)
        update = self._render_up_to(first, first + _BLOCK, self._loop()[1])
        self.changed_at = self._stale
        return update

    def defer(self) -> None:
        """Take in the changes, with no frame rendered."""
        self._take_in_changes()
        self.is_deferred = True

    def on_demand(self, first: int, last: int, now: int) -> Clip:
        """Return the frames from `first` to `last` in the base's space, rendering any it lacks."""
        self.base.follow(self.plan.stances)
        if self._stale is not None and self._stale < min(first, now) - _LEAST:
            self._skip_to(min(first, now))
        is_apart = self._stale is not None and first > max(self._stale, now) + _NEAR
        if is_apart or first < self._skipped_to:
            aside = Stage(self.plan, self.base, history=0)
            aside.is_detailed, aside._stale = self.is_detailed, first
            if is_apart or last < self._skipped_to:
                return aside.on_demand(first, last, first)
            # All who ask must get the same frames from where the track begins again.
            aside.on_demand(first, resumes := int(self._skipped_to), first)
            kept = self.on_demand(resumes, last + 1, now)
            aside.track.put(resumes, kept.poses, None, kept.spans)
            return aside.track.clip(first, last, self.rig)
        while (stale := self._stale) is not None and stale < last:
            if stale > self._settled + _LINGERS:
                self._render_into_loop(stale, stale + _SETTLE)
            else:
                stop = min(max(last + 1, stale + _LEAST * (last - first > 1)), stale + _BLOCK)
                self._render_up_to(stale, stop, None)
                self._rest = None
            self.track.forget(min(first, now - self._history))
        return self.track.clip(first, last, self.rig)

    def excerpt(self, start: float, end: float, now: int | None = None) -> Clip:
        """Return the motion between two times, in the scene, with the things that it handles.

        Given the frame that is playing `now`, it is rendered on demand.
        """
        first, last = frames_between(start, end)
        if now is None:
            clip = self.base.footing.put(self.track.clip(first, last, self.rig))
        else:
            clip = self.base.footing.put(self.on_demand(first, last, now))
        props = props_of(self.plan.carries, self.rig)
        shown = [p for prop in props for p in prop.delayed(-first / FPS).within(0.0, clip.duration)]
        return replace(clip, props=(*clip.props, *shown)) if shown else clip

    def understudy(self) -> "Stage":
        """Return a stage that keeps the plan as it now is, and can play it in full at any time."""
        plan, base = copy(self.plan), copy(self.base)
        vars(plan).update({name: copy(part) for name, part in vars(plan).items()})
        base.track = copy(base.track)
        stage = Stage(plan, base, self._history)
        stage._stale, stage._skipped_to = None, inf
        return stage

    def outline(self, first: int, last: int) -> Clip:
        """Return the base alone, in the scene: where the body is, and in what posture."""
        return self.base.footing.put(self.base.track.clip(first, last, self.rig))

    def eyes(self, frame: int) -> Point:
        """Return about where the eyes are in the scene, with no frame rendered."""
        under = self.base.track
        state = min(frame, under.settled_at(frame)), under.rest_at(frame), self.base.footing
        if not (known := self._eyes) or known[0] != state:
            place = PLACES["eyes"].path(self.rig, self.outline(frame, frame + 1).body)[0]
            known = self._eyes = state, as_point(place)
        return known[1]

    @property
    def legs_settled(self) -> int:
        """When the last move of the legs is over."""
        return self.base.track.settled_at(_FAR_OFF)

    @property
    def _settled(self) -> int:
        return max(self.plan.settled, self.legs_settled)

    def _take_in_changes(self) -> None:
        self.base.follow(self.plan.stances)
        self.changed_at, self.aimed_from = None, self.base.footing

    def _skip_to(self, frame: int) -> None:
        self._stale = self._skipped_to = frame
        self._true, self._began = range(0), None

    def _render_up_to(self, first: int, stop: int, rest: Poses | None) -> Update:
        """Render the frames before `stop`. Without a `rest`, the last is held."""
        poses, spans, begins = self._carrying_on(first, stop)
        self._true, self._stale = range(begins, stop), stop - 1
        # A slice would keep all of these frames alive, beside the copy that is stowed.
        return self._put(first, poses, rest or poses[np.array([-1])], spans)

    def _render_into_loop(self, first: int, settled: int) -> Update:
        poses, spans, begins = self._carrying_on(first, settled + _INTO_LOOP)
        lead_in, rest = self._loop()
        self._true, self._stale = range(begins, settled), None
        return self._put(first, arriving(poses, lead_in), rest, spans)

    def _carrying_on(self, first: int, stop: int) -> tuple[Poses, tuple[Span, ...], int]:
        """Return frames that leave the track's, their spans, and where the plan's own begin."""
        clip = self._frames(first - 1, stop)
        poses, seam = clip.poses, 0
        self._began = first if self._began is None else self._began
        if first > self._began:
            poses, seam = leaving(self.track.poses(first - 1, first + 1), poses)
        spans = tuple(
            s.delayed(-1 / FPS) for span in clip.spans for s in span.within(1 / FPS, clip.duration)
        )
        begins = self._true.start if first in self._true and not seam else first + seam
        return poses[1:-1], spans, begins

    def _put(self, first: int, poses: Poses, rest: Poses, spans: tuple[Span, ...]) -> Update:
        is_new = rest is not self.track.rest_at(first - 1)
        # Frames that wait to be asked for are most of a crowd's memory.
        self.track.put(first, poses.stowed() if self.is_deferred else poses, rest, spans)
        return Update(first, poses, rest if is_new else None, spans)

    def _frames(self, first: int, last: int) -> Clip:
        """Return the plan's own frames from `first` to `last`."""
        context = _CONTEXT if last - first > _NEAR else _LEAST_CONTEXT
        before, after = (
            context if self.is_detailed and self.plan.is_acting(end) else 1 for end in (first, last)
        )
        frames = first - before, last + after
        clip = perform(self.plan, self.base, self.aimed_from, *frames, detailed=self.is_detailed)
        return clip.cut(before / FPS, (before + last - first) / FPS)

    def _loop(self) -> tuple[Poses, Poses]:
        """Return the frames that lead into the loop in which the plan ends, and that loop."""
        under = self.base.track.rest_at(_FAR_OFF)
        state = under, self.plan.lasting, self.plan.is_aiming and self.aimed_from, self.is_detailed
        if not self._rest or self._rest[0] != state:
            length = max(round(_LOOP / len(under)), 1) * len(under)
            poses = self._frames(_FAR_OFF - _INTO_LOOP, _FAR_OFF + length - 1).poses
            lead_in = poses[:_INTO_LOOP]
            self._rest = state, lead_in, arriving(poses[_INTO_LOOP:], lead_in)
        return self._rest[1:]
