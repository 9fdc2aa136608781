"""`Stage`: one character's plan, and the frames that it comes to."""

from dataclasses import dataclass

import numpy as np

from ..motion import Clip
from ..motion.blending.coordinates import difference, displaced
from ..motion.body.rig import Rig
from ..motion.clip import Poses, frame_at
from ..motion.clip.goal import Goal
from ..motion.curves import rise
from ..motion.library import Library
from .aiming import aimed_from
from .base import Base, standing
from .gestures import with_gestures
from .moves import Move
from .plan import Act, Plan
from .track import Track

_EASE = frame_at(0.4)
"""The frames over which new motion leaves the loop that was playing, and goes back into it."""


@dataclass(frozen=True, eq=False)
class Update:
    """Poses that replace all motion from `start` on. When they run out, `rest` loops."""

    start: int
    poses: Poses
    rest: Poses | None
    """None if the loop stays what it was."""
    goals: tuple[Goal, ...]
    """Those that the poses meet, timed from `start`."""


class Stage:
    """`add` and `cut` change the plan, and `render` plays out what changed onto `track`.

    It keeps `history` frames of what has been played. Only `track` is safe among threads.
    """

    def __init__(self, library: Library, rig: Rig, *, polish: bool, history: int) -> None:
        self.rig, self.plan, self.track = rig, Plan(library), Track(standing(rig).poses[:1])
        self._base, self._polish, self._history = Base(library, rig, polish), polish, history
        self._changed: int | None = 0
        """The frame from which `track` is out of date."""

    @property
    def is_rendered(self) -> bool:
        return self._changed is None

    def add(self, move: Move, word: int, now: int, patience: int, *, waits: bool) -> list[Act]:
        """As `Plan.add`. A move that aims is first turned to where its thing will be."""
        if move.aim:
            self._base.follow(self.plan.stances)
            move = aimed_from(move, self._base.track.clip(word, word + 1, self.rig))
        if acts := self.plan.add(move, word, now, patience, waits=waits):
            self._change(acts[0].start)
        return acts

    def cut(self, frame: int, rest: str) -> int:
        """End all that goes on at a frame, and return when the gesture `rest` starts to loop."""
        if (start := self.plan.cut(frame, rest)) is None:
            return frame
        self._change(frame)
        return start

    def resume(self, frame: int) -> None:
        """Begin a line: forget the distant past, and stop listening if the body was."""
        self._base.follow(self.plan.stances)
        for memory in (self.plan, self.track, self._base.track):
            memory.forget(frame - self._history)
        if self.plan.stances[-1].rest != "idle":
            self.cut(max(frame, self.plan.end), "idle")

    def render(self) -> list[Update]:
        """Return the motion of all that has changed, as one update for each busy stretch."""
        if self._changed is None:
            return []
        self._base.follow(self.plan.stances)
        updates = [self._render(*span) for span in self._busy_spans(self._changed)]
        self._changed = None
        return updates

    def _change(self, frame: int) -> None:
        self._changed = frame if self._changed is None else min(frame, self._changed)

    def _busy_spans(self, changed: int) -> list[tuple[int, int]]:
        """Return the stretches after a frame in which the body does more than loop."""
        busy = [(act.start, act.end + _EASE) for act in self.plan.gestures]
        busy += [(s.start, self._base.track.settled_at(s.start)) for s in self.plan.stances]
        spans = [(changed, changed + _EASE)]
        for start, end in sorted(busy):
            if start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(spans[-1][1], end)
            else:
                spans.append((start, max(end, start + _EASE)))
        return spans

    def _render(self, first: int, last: int) -> Update:
        base, rest = self._base.track.clip(first, last, self.rig), self._base.track.rest_at(last)
        clip = with_gestures(base, first, self.plan, self._polish)
        poses = _between(self.track.poses(first, first + 1), clip, rest[:1])[:-1]
        is_new = rest is not self.track.rest_at(first - 1)
        self.track.put(first, poses, rest, clip.goals)
        return Update(first, poses, rest if is_new else None, clip.goals)


def _between(before: Poses, clip: Clip, after: Poses) -> Poses:
    """Return a clip's poses, eased at its ends so that they run from one pose to another."""
    frames, last = np.arange(clip.frames), clip.frames - 1
    eased = np.flatnonzero((frames < _EASE) | (frames > last - _EASE))
    gaps = difference(Poses.join([before, after]), clip.poses[np.array([0, last])])
    weights = np.stack([rise(eased, (_EASE, 0)), rise(eased, (last - _EASE, last))], axis=1)
    ends = clip.poses[eased]
    ends = ends.with_body(displaced(ends, np.tensordot(weights, gaps, 1)))
    return Poses.join([ends[:_EASE], clip.poses[_EASE : last - _EASE + 1], ends[_EASE:]])
