"""`Track`: one endless motion, of which the end can be replaced."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..motion import Clip, KinesicError
from ..motion.body.rig import Rig
from ..motion.clip import FPS, Poses, frame_at
from ..motion.clip.span import Span

_LONGEST_EXCERPT = 3600.0
_SPARE = frame_at(1.0)


@dataclass(frozen=True, eq=False)
class _Segment:
    start: int
    poses: Poses
    rest: Poses
    spans: tuple[Span, ...] = ()
    """Timed from frame 0 of the track."""

    def pieces(self, first: int, stop: int) -> Iterator[Poses]:
        first, stop, count = first - self.start, stop - self.start, len(self.poses)
        if first < 0:
            yield self.poses[np.zeros(min(stop, 0) - first, int)]
        if max(first, 0) < min(stop, count):
            yield self.poses[max(first, 0) : stop]
        if stop > count:
            yield self.rest[(np.arange(max(first, count), stop) - count) % len(self.rest)]


class Track:
    """One thread may change it while others read it."""

    def __init__(self, still: Poses) -> None:
        self._segments = [_Segment(-1, still, still)]

    def put(self, start: int, poses: Poses, rest: Poses | None, spans: Iterable[Span] = ()) -> None:
        """Replace all from `start` on with `poses`, and then a loop of `rest`.

        Without one, the loop stays what it was. `spans` are timed from `start`, and one that lasts
        to the end of the poses lasts through the loop.
        """
        kept = [s for s in self._segments if s.start < start] or self._segments[:1]
        # What is replaced is freed, or a line that streams would keep each of its drafts.
        if 0 < (played := start - kept[-1].start) < len(kept[-1].poses) - _SPARE:
            kept[-1] = replace(kept[-1], poses=kept[-1].poses[np.arange(played)])
        lasting = [span.lasting() if span.end * FPS > len(poses) - 1 else span for span in spans]
        timed = tuple(span.delayed(start / FPS) for span in lasting)
        self._segments = [*kept, _Segment(start, poses, rest or kept[-1].rest, timed)]

    def take_back(self, start: int) -> None:
        """Drop what was put at a frame or after it, so that what was before plays on."""
        self._segments = [s for s in self._segments if s.start < start] or self._segments[:1]

    def poses(self, first: int, stop: int) -> Poses:
        """Return the frames from `first` up to, and without, `stop`."""
        pieces = [p for segment, a, b in self._stretches(first, stop) for p in segment.pieces(a, b)]
        return Poses.join(pieces).unstowed()

    def clip(self, first: int, last: int, rig: Rig, name: str = "performance") -> Clip:
        """Return the frames from `first` to `last`, with their goals and props."""
        spans = tuple(
            piece.delayed(-first / FPS)
            for segment, a, b in self._stretches(first, last)
            for span in segment.spans
            for piece in span.within(a / FPS, b / FPS)
        )
        return Clip.of(name, self.poses(first, last + 1), rig=rig).with_spans(spans)

    def excerpt(self, start: float, end: float, rig: Rig, name: str = "performance") -> Clip:
        """As `clip`, between two times in seconds that a caller gives."""
        return self.clip(*frames_between(start, end), rig, name)

    def rest_at(self, frame: int) -> Poses:
        """Return the loop that plays at a frame, or that would follow what does."""
        return self._stretches(frame, frame + 1)[0][0].rest

    def settled_at(self, frame: int) -> int:
        """Return where the poses that were put at or before a frame give way to their loop."""
        segment = self._stretches(frame, frame + 1)[0][0]
        return segment.start + len(segment.poses)

    def forget(self, before: int) -> None:
        """Free what has finished playing by some frame."""
        self._segments = self._segments[_playing(self._segments, before) :]

    def _stretches(self, first: int, stop: int) -> list[tuple[_Segment, int, int]]:
        segments = self._segments
        playing = segments[_playing(segments, first) : _playing(segments, stop - 1) + 1]
        bounds = [first, *(segment.start for segment in playing[1:]), stop]
        return list(zip(playing, bounds, bounds[1:], strict=False))


def frames_between(start: float, end: float) -> tuple[int, int]:
    """Return the first and last frames of a clip that a caller asks for by its times."""
    if not 0 <= end - start <= _LONGEST_EXCERPT:
        raise KinesicError(
            f"A clip runs forward, for at most {_LONGEST_EXCERPT:g} s. Check its times."
        )
    return frame_at(start), max(frame_at(end), frame_at(start) + 1)


def _playing(segments: list[_Segment], frame: int) -> int:
    return max(bisect_right(segments, frame, key=lambda segment: segment.start) - 1, 0)
