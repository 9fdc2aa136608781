"""`Plan`: which move is made when, and which gives way to which. It holds no frames."""

from dataclasses import dataclass, field

from ..motion.blending import PARTS
from ..motion.clip import frame_at
from ..motion.library import Library
from .moves import ARMS, Move, required_move
from .postures import Posture, route

_LONGEST_LEAD = frame_at(1.6)
"""The most that a move sets off before its word, for its stroke to meet it."""
_SHORTEST_HOLD = frame_at(0.25)
"""How long a stroke is left to be seen before another move may take its parts."""
_HANDOVER = frame_at(0.35), frame_at(0.9)
_FADE = frame_at(0.7)
"""How long a gesture that is cut off takes to die away."""
_SAME_WORD = frame_at(0.07)


@dataclass(eq=False)
class Act:
    """A move at its time."""

    move: Move
    start: int
    word: int
    """When its stroke was wanted."""
    cut: int | None = None
    """When it was interrupted."""
    yields: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each part that it gives up early, the frames between which it does so."""

    @property
    def stroke(self) -> int:
        return self.start + self.move.phases.stroke

    @property
    def entry(self) -> tuple[int, int]:
        """The frames between which it takes its parts from whatever had them."""
        frames = min(max(self.move.phases.stroke, _HANDOVER[0]), _HANDOVER[1])
        return self.start, self.start + frames

    @property
    def fade(self) -> tuple[int, int] | None:
        return None if self.cut is None else (self.cut, self.cut + _FADE)

    @property
    def end(self) -> int:
        """When the last of it is gone."""
        ends = [self.start + self.move.phases.end, *(self.fade or ())[1:]]
        if len(self.yields) == len(PARTS):
            ends.append(max(last for _, last in self.yields.values()))
        return min(ends)


@dataclass(frozen=True, eq=False)
class Stance:
    """What the whole body does from `start` on: perhaps a move of the legs, and then a loop."""

    start: int
    posture: Posture
    """The one in which it leaves the body."""
    rest: str
    """The gesture that loops."""
    act: Act | None = None

    @property
    def end(self) -> int:
        return self.act.end if self.act else self.start


class Plan:
    """Moves of the legs play whole, one after another. The others are layers over them.

    Moves that lead with different parts play together. On the same part the newer takes over,
    once the older has made its stroke.
    """

    def __init__(self, library: Library) -> None:
        self.stances = [Stance(0, Posture.STANDING, "idle")]
        self.gestures: list[Act] = []
        self._library = library

    @property
    def end(self) -> int:
        """When the body is next free. It does not wait for what was cut off to die away."""
        return max([self.stances[-1].end, *(act.cut or act.end for act in self.gestures)])

    @property
    def acts(self) -> list[Act]:
        """Every act, in order."""
        on_legs = [stance.act for stance in self.stances if stance.act]
        return sorted([*on_legs, *self.gestures], key=lambda act: act.start)

    def stance_at(self, frame: int) -> Stance:
        return next((s for s in reversed(self.stances) if s.start <= frame), self.stances[0])

    def add(self, move: Move, word: int, now: int, patience: int, *, waits: bool) -> list[Act]:
        """Time a move's stroke to its `word`, and return its act, after any change of posture.

        Nothing is added if it would be over `patience` frames late, or only leads to the posture
        that the body has. One that `waits` lets other moves finish before it takes their parts.
        """
        moves = self._with_changes_of_posture(move) if move.needs_legs else [move]
        if not moves:
            return []
        lead = min(moves[-1].phases.stroke, _LONGEST_LEAD) + sum(m.phases.end for m in moves[:-1])
        wanted = max(word - lead, now)
        if self._first_free(moves[0], wanted, word, waits) - wanted > patience:
            return []
        acts = []
        for each in moves:
            acts.append(act := Act(each, self._first_free(each, wanted, word, waits), word))
            if each.needs_legs:
                self.stances.append(Stance(act.start, each.postures[1], "idle", act))
            else:
                self.gestures.append(act)
        self._hand_over()
        return acts

    def cut(self, frame: int, rest: str) -> int | None:
        """End all that goes on at a frame, and return when `rest` starts; None if it has already.

        A move of the legs is let finish, since no one stops half-way into a chair.
        """
        if rest == self.stances[-1].rest == "listen" and self.end <= frame:
            return None
        self.gestures = [act for act in self.gestures if act.start < frame]
        for act in self.gestures:
            act.cut = frame if act.cut is None and act.end > frame else act.cut
        self.stances = [s for s in self.stances if s.start <= frame] or self.stances[:1]
        last = self.stances[-1]
        self.stances.append(Stance(max(frame, last.end), last.posture, rest))
        self._hand_over()
        return self.stances[-1].start

    def forget(self, before: int) -> None:
        self.gestures = [act for act in self.gestures if act.end >= before]
        self.stances = self.stances[self.stances.index(self.stance_at(before)) :]

    def _with_changes_of_posture(self, move: Move) -> list[Move]:
        now, (begins, ends) = self.stances[-1].posture, move.postures
        # Whichever way up is asked for, the body takes the one that starts where it is.
        only_arrives = now is not begins and begins is not ends and ends in (now, Posture.STANDING)
        way = route(now, ends if only_arrives else begins)
        return [required_move(name, self._library) for name in way] + [move] * (not only_arrives)

    def _first_free(self, move: Move, start: int, word: int, waits: bool) -> int:
        start = max(start, self.stances[-1].end) if move.needs_legs else start
        for other in self.acts:
            if other.cut is None and other.move.leads & move.leads:
                free = other.stroke + _SHORTEST_HOLD
                if waits or abs(word - other.word) <= _SAME_WORD:
                    free = max(free, other.start + other.move.phases.retraction)
                if other.start - move.phases.stroke - _SHORTEST_HOLD < start < free:
                    start = free
        return start

    def _hand_over(self) -> None:
        """Work out anew which parts each gesture gives up, and when."""
        acts = self.acts
        for act in self.gestures:
            move, yields = act.move, dict[str, tuple[int, int]]()
            for other in acts:
                if not act.start <= other.start < act.start + move.phases.end or other is act:
                    continue
                taken = other.move.leads & (set(PARTS) if other.move.needs_legs else move.leads)
                taken |= ARMS if move.joins_arms and taken & ARMS else set()
                if other.start > act.start or other.move.needs_legs:
                    taken = PARTS if move.leads <= {*yields, *taken} else taken
                    yields = dict.fromkeys(taken, other.entry) | yields
            act.yields = yields
