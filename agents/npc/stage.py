"""`Stage`: giving each move its time, and making one continuous motion of them all."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from ...motion import Clip, parse
from ...motion import rotations as rot
from ...motion.blending import follow_on, hold, inertialize, layer, parts_of
from ...motion.clip import FPS
from ...motion.library import Library
from ...motion.library.traits import is_lowered, leading_parts
from ...motion.solver import polish as breathe
from .easing import ease_in
from .events import Frames, Motion
from .moves import Move, required_move
from .playback import Playback, frame_at

_SETTLE_SECONDS = 0.8


@dataclass(eq=False)
class Booking:
    """A stretch of the timeline: a move or, with none, a return to rest."""

    start: int
    move: Move | None
    lowered: bool
    """Whether it leaves the body seated or kneeling."""
    rest: str
    """The gesture that loops after it."""
    world: Clip | None = None
    """What it leaves the body holding; None until it is rendered."""

    @property
    def end(self) -> int:
        return self.start + (self.move.frames if self.move else 0)


class Stage:
    """Moves play whole, one after another. `book` and `cut` change the plan; `render` plays it out.

    It keeps `history` seconds of what has been played. It is not safe among threads.
    """

    def __init__(self, library: Library, *, polish: bool, history: float) -> None:
        self.playback = Playback()
        self._library, self._polish, self._history = library, polish, history
        self._bookings = [Booking(0, None, lowered=False, rest="idle")]

    @property
    def end(self) -> float:
        return self._bookings[-1].end / FPS

    @property
    def lowered(self) -> bool:
        return self._bookings[-1].lowered

    @property
    def is_rendered(self) -> bool:
        return self._bookings[-1].world is not None

    def book(self, move: Move, at: float, patience: float) -> list[Booking]:
        """Give a move the first free time from `at`, unless that is over `patience` seconds late.

        A seated body stands up first if it has to. Nothing is booked for a change of posture that
        has been made already.
        """
        wanted, bookings = frame_at(at), self._bookings
        moves = [move]
        if move.needs_legs and move.lowered[0] != self.lowered:
            if move.lowered[0] or move.lowered[1]:
                return []
            moves.insert(0, required_move("stand up", self._library))

        # A move that leaves the legs alone may take a gap; any other changes all that follows.
        def fits_before(index: int) -> bool:
            start = max(wanted, bookings[index - 1].end)
            return not move.needs_legs and start + move.frames <= bookings[index].start

        index = next((i for i in range(1, len(bookings)) if fits_before(i)), len(bookings))
        if bookings[index - 1].end - wanted > patience * FPS:
            return []
        booked = []
        for each in moves:
            before = bookings[index - 1]
            lowered = each.lowered[1] if each.needs_legs else before.lowered
            booked.append(Booking(max(wanted, before.end), each, lowered, "idle"))
            bookings.insert(index, booked[-1])
            index += 1
        for later in bookings[index:]:
            later.world = None
        return booked

    def cut(self, at: float, rest: str) -> float:
        """Drop what has not begun by `at`, and go to `rest`. Returns when that starts.

        A move of the legs is let finish, since no one stops half-way into a chair.
        """
        frame, planned = frame_at(at), self._bookings[-1]
        self._bookings = [b for b in self._bookings if b.start <= frame] or self._bookings[:1]
        last = self._bookings[-1]
        if rest == last.rest == "listen" and last is planned:
            return at
        start = max(frame, last.end if last.move and last.move.needs_legs else last.start)
        if (
            start == last.start
            and len(self._bookings) > 1
            and not (last.move and last.move.needs_legs)
        ):
            self._bookings.pop()
        self._bookings.append(Booking(start, None, self._bookings[-1].lowered, rest))
        return start / FPS

    def resume(self, at: float) -> None:
        """Begin a turn: forget the distant past, and stop listening if the body was."""
        long_ago = at - self._history
        self.playback.forget(long_ago)
        past = sum(booking.end < frame_at(long_ago) for booking in self._bookings)
        del self._bookings[: max(past - 1, 0)]
        if self._bookings[-1].rest != "idle":
            self.cut(max(at, self.end), "idle")

    def render(self) -> list[Motion]:
        """Return the motion of every booking that is new, or that follows one that is."""
        motions, world = [], _standing()
        for booking in self._bookings:
            if booking.world is None:
                motions.append(self._render(booking, world))
                self.playback.add(motions[-1])
            world = booking.world or world
        return motions

    def _render(self, booking: Booking, world: Clip) -> Motion:
        start, move = booking.start / FPS, booking.move
        before = self.playback.clip(start - 3 / FPS, start)
        clip = hold(world, _SETTLE_SECONDS)
        if move:
            clip = move.clip(world, self._polish)
            if is_lowered(world, -1) and not move.needs_legs:
                # An aim was worked out from the pelvis, so it needs all that lies between.
                parts = leading_parts(clip) | (set(parts_of(clip)) & {"head"})
                parts |= {"trunk", *parts_of(clip)} if move.aim else set()
                clip = layer(hold(world, clip.duration), clip, sorted(parts))
        played = None if move and move.needs_legs else ease_in(before, follow_on(world, clip))
        played = played or inertialize(before, before.duration, clip)

        ending = hold(played, 1 / FPS)
        if move and move.needs_legs and booking.lowered:
            world = ending
        elif not _same_pose(
            moved := follow_on(ending, world if booking.lowered else _standing()), world
        ):
            world = moved
        booking.world = world
        frames = Frames.of(played)
        if not _same_pose(played, world):
            settling = Frames.of(inertialize(played, played.duration, hold(world, _SETTLE_SECONDS)))
            frames = Frames(
                np.concatenate([frames.rotations, settling.rotations]),
                np.concatenate([frames.root, settling.root]),
            )

        rest = _resting(world, required_move(booking.rest, self._library), self._polish)
        return Motion(start, frames, None if rest is self.playback.rest_before(start) else rest)


@cache
def _standing() -> Clip:
    return parse({"name": "standing", "duration": 1 / FPS, "tracks": []}).clip()


def _same_pose(a: Clip, b: Clip) -> bool:
    """Say whether two clips end so alike that no one would see a cut from one to the other."""
    turned = rot.angle_between(a.rotations[-1], b.rotations[-1]).max()
    return bool(turned < np.radians(0.5) and np.abs(a.root[-1] - b.root[-1]).max() < 0.002)


@lru_cache(maxsize=256)
def _resting(world: Clip, move: Move, polish: bool) -> Frames:
    """Return a loop that starts and ends in a posture."""
    loop = move.clip(world, polish)
    if not is_lowered(world, -1):
        return Frames.of(follow_on(world, loop))
    seated = layer(replace(hold(world, loop.duration), goals=()), loop, ["head"])
    return Frames.of(breathe(seated) if polish else seated)
