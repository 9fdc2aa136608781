"""`Stage`: one character's plan, and which of its frames are rendered when."""

from collections.abc import Hashable
from copy import copy
from dataclasses import replace
from math import inf

from ..motion import Clip
from ..motion.body.flesh import PLACES
from ..motion.clip import FPS, Poses, frame_at
from ..motion.clip.span import Point
from .base import Base
from .grips import props_of
from .plan import Plan
from .renderer import FAR_OFF, Renderer, Update
from .things import as_point
from .track import frames_between

_REACH_BACK = frame_at(4.0)
"""No change to the plan is felt longer before its time: a hand waits for its next stroke."""
_HERALDED = frame_at(0.5)
"""None is seen much longer before its time."""
_SETTLE = frame_at(1.2)
_BLOCK = frame_at(20.0)
"""The most that is rendered at once, so that a long line holds up no one else."""
_LEAST, _NEAR = frame_at(1.5), frame_at(6.0)
"""On demand: the least that is rendered or skipped, and the most that is filled in unasked."""
_LINGERS = frame_at(30.0)
"""On demand, one who has nothing to do for so long is worth a loop, which then costs nothing."""
_REMEMBERED = frame_at(15.0)


class Stage:
    """Whoever changes the `plan` says so with `changed`, and the `renderer` plays it out.

    `render` plays out all of it. Or `defer` leaves that to `on_demand`, which makes only the
    frames that someone asks for. It keeps `history` frames of what has been played. Only what
    reads the renderer's track, or the base's, is safe among threads.
    """

    def __init__(self, plan: Plan, base: Base, history: int) -> None:
        self.plan, self.base, self.rig = plan, base, base.rig
        self.renderer = Renderer(plan, base)
        self.changed_at: int | None = 0
        """The first frame of the changes that have been neither rendered nor deferred."""
        self.revisions = 0
        """How often frames that had been rendered were taken back."""
        self._history = history
        self._skipped_to = -inf
        """Some frames before this one were never rendered, as no one asked for them."""
        self._eyes: tuple[Hashable, Point] | None = None

    @property
    def is_blank(self) -> bool:
        """Whether its first frames have yet to be rendered or deferred."""
        return self.renderer.began is None and self.changed_at is not None

    def changed(self, frame: float, now: int) -> None:
        """Take note that the plan is different from about a frame on. The past stays as it was."""
        renderer = self.renderer
        first = int(min(frame - _REACH_BACK, renderer.true.stop - 1))
        first = first if first > max(now, renderer.true.start) else now
        if (stale := renderer.stale) is not None:
            if renderer.is_deferred and now < stale < frame - _HERALDED:
                first = stale  # A seam makes up for what little it shows in the frames so far.
            # What no one has asked for in so long need never be rendered.
            if stale < now - _BLOCK:
                self._skip_to(now)
                stale, self.changed_at = now, None
        if stale is None or first < stale:
            self.revisions += 1
            renderer.stale = first
        self.changed_at = first if self.changed_at is None else min(first, self.changed_at)

    def forget(self, now: int) -> None:
        """Free the distant past."""
        self.base.follow(self.plan.stances)
        self.renderer.track.forget(now - self._history)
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
        self.renderer.begin_at(now)
        self.renderer.forget_loop()
        self.changed_at, self._skipped_to = now, -inf
        self.revisions += 1

    def carry_on_from(self, playing: Poses, now: int) -> None:
        """Have the next frames leave two that were playing elsewhere, up to the frame `now`."""
        self.cut_to(now)
        self.renderer.carry_on_from(playing, now)

    def render(self) -> Update | None:
        """Return the next block of the motion that is out of date."""
        if self.changed_at is None:
            return None
        renderer = self.renderer
        first = self.changed_at if renderer.stale is None else min(renderer.stale, self.changed_at)
        self._take_in_changes(is_deferred=False)
        settled = max(self._settled, first) + _SETTLE
        if settled <= first + _BLOCK + _SETTLE:
            return renderer.into_loop(first, settled)
        update = renderer.up_to(first, first + _BLOCK, loops=True)
        self.changed_at = renderer.stale
        return update

    def defer(self) -> None:
        """Take in the changes, with no frame rendered."""
        self._take_in_changes(is_deferred=True)

    def on_demand(self, first: int, last: int, now: int) -> Clip:
        """Return the frames from `first` to `last` in the base's space, rendering any it lacks."""
        self.base.follow(self.plan.stances)
        renderer = self.renderer
        if renderer.stale is not None and renderer.stale < min(first, now) - _LEAST:
            self._skip_to(min(first, now))
        is_apart = renderer.stale is not None and first > max(renderer.stale, now) + _NEAR
        if is_apart or last < self._skipped_to:
            return self._aside(first).on_demand(first, last, first)
        if first < self._skipped_to:
            # All who ask must get the same frames from where the track begins again.
            aside, resumes = self._aside(first), int(self._skipped_to)
            aside.on_demand(first, resumes, first)
            kept = self.on_demand(resumes, last + 1, now)
            aside.renderer.track.put(resumes, kept.poses, None, kept.spans)
            return aside.renderer.track.clip(first, last, self.rig)
        while (stale := renderer.stale) is not None and stale < last:
            if stale > self._settled + _LINGERS:
                renderer.into_loop(stale, stale + _SETTLE)
            else:
                stop = min(max(last + 1, stale + _LEAST * (last - first > 1)), stale + _BLOCK)
                renderer.up_to(stale, stop, loops=False)
            renderer.track.forget(min(first, now - self._history))
        return renderer.track.clip(first, last, self.rig)

    def excerpt(self, start: float, end: float, now: int | None = None) -> Clip:
        """Return the motion between two times, in the scene, with the things that it handles.

        Given the frame that is playing `now`, it is rendered on demand.
        """
        first, last = frames_between(start, end)
        if now is None:
            clip = self.base.footing.put(self.renderer.track.clip(first, last, self.rig))
        else:
            clip = self.base.footing.put(self.on_demand(first, last, now))
        props = props_of(self.plan.carries, self.rig)
        shown = [p for prop in props for p in prop.delayed(-first / FPS).within(0.0, clip.duration)]
        return replace(clip, props=(*clip.props, *shown)) if shown else clip

    def understudy(self) -> "Stage":
        """Return a stage that keeps the plan as it now is, and can play it in full at any time."""
        base = copy(self.base)
        base.track = copy(base.track)
        stage = Stage(copy(self.plan), base, self._history)
        stage.renderer.stale, stage._skipped_to = None, inf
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
        return self.base.track.settled_at(FAR_OFF)

    @property
    def _settled(self) -> int:
        return max(self.plan.settled, self.legs_settled)

    def _take_in_changes(self, *, is_deferred: bool) -> None:
        self.base.follow(self.plan.stances)
        self.changed_at = None
        self.renderer.aimed_from, self.renderer.is_deferred = self.base.footing, is_deferred

    def _skip_to(self, frame: int) -> None:
        self.renderer.begin_at(frame)
        self._skipped_to = frame

    def _aside(self, first: int) -> "Stage":
        """Return a stage for frames that this one's track has passed over, or is far from."""
        aside = Stage(self.plan, self.base, history=0)
        aside.renderer.is_detailed, aside.renderer.stale = self.renderer.is_detailed, first
        return aside
