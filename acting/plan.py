"""`Plan`: what is done when, and what gives way to what. It holds no frames."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable
from copy import copy
from dataclasses import replace
from math import inf

import numpy as np

from ..motion.arrays import Floats
from ..motion.blending import PARTS
from ..motion.body.bones import OTHER_SIDE, Side
from ..motion.clip import FPS, frame_at
from ..motion.library import Library
from .acts import Act, Stance
from .attention import Attention
from .gaze import Focus
from .grips import Carry
from .holds import Hold
from .moves import ARMS, Move, required_move
from .placed import Placed
from .postures import Posture, route
from .styles import Temper
from .talk.forms import PLAIN
from .talk.hands import span
from .talk.phrases import Phrase, Stroke
from .timeline import Timeline

_LONGEST_LEAD = frame_at(1.6)
"""The most that a move sets off before its word, for its stroke to meet it."""
_SHORTEST_HOLD = frame_at(0.25)
"""How long a stroke is left to be seen before another move may take its parts."""
_SAME_WORD = frame_at(0.07)
_ROOM_FOR_A_GESTURE = frame_at(0.1), frame_at(0.5)
"""Talk has no stroke from the first before a gesture starts to the second after it retracts."""
_FELT = frame_at(2.0)
_FELT_SECONDS = 5.0
"""No act, and no phrase, bears on a frame that is farther from it."""


class Plan:
    """Moves of the legs play whole, one after another. The others are layers over them.

    Moves that lead with different parts play together. On the same part the newer takes over,
    once the older has made its stroke.
    """

    def __init__(
        self, library: Library, seed: int, temper: Temper, focus: Focus, own_legs: bool = True
    ) -> None:
        self.seed, self.own_legs = seed, own_legs
        self.stances = [Stance(0, Posture.STANDING)]
        self.gestures: list[Act] = []
        self.holds: list[Hold] = []
        self.carries: list[Carry] = []
        self.phrases: list[Phrase] = []
        self.tempers = Timeline(temper)
        self.attention = Timeline(Attention.IDLE)
        self.foci = Timeline(focus)
        self.fresh_until = 0
        """No movement is repeated before this frame."""
        self.as_ready: Callable[[Move], Move] = lambda move: move
        """Gives the move to play for one that is asked for, which may not have been solved yet."""
        self._library = library
        self._has_own_talk = any(gesture.name == Attention.TALKING for gesture in library)

    def __copy__(self) -> "Plan":
        """Return a plan that later changes to this one leave as it is."""
        twin = object.__new__(Plan)
        for name, part in vars(self).items():
            setattr(twin, name, copy(part) if isinstance(part, list | Timeline) else part)
        return twin

    @property
    def end(self) -> int:
        """When the body is next free. It does not wait for what was cut off to die away."""
        return max([self.gestures_end, *(s.end for s in self.stances if s.is_errand)])

    @property
    def gestures_end(self) -> int:
        """As `end`, but for errands, which go on beside the next line."""
        ends = [s.end for s in self.stances if not (s.follows_gaze or s.is_errand)]
        ends += [int(hold.start) + hold.ramp for hold in self.holds if hold.start > -inf]
        return max([0, *ends, *(act.cut or act.end for act in self.gestures)])

    @property
    def settled(self) -> int:
        """When all that is planned is over, and only what is `lasting` goes on."""
        times = [timeline.last_change for timeline in (self.tempers, self.attention, self.foci)]
        times += self.foci.last.times[-1:]
        frames = [self.end, self.fresh_until, self.hands_down, *(time * FPS for time in times)]
        return round(max([*frames, *(h.end + h.ramp for h in self.holds if h.end < inf)]))

    @property
    def lasting(self) -> Hashable:
        """All that decides how the character stays, once the plan is `settled`."""
        held = tuple(hold.move for hold in self.holds if hold.end == inf)
        held += tuple(carry for carry in self.carries if carry.end == inf)
        return self.tempers.last, self.attention.last, self.foci.last.points[-1:], held

    @property
    def is_aiming(self) -> bool:
        """Whether the way that it stays depends on where in the scene it is."""
        return bool(self.foci.last.points) or any(h.move.aim for h in self.holds if h.end == inf)

    def is_acting(self, frame: int) -> bool:
        """Say whether the body does more than stand and talk within a second of some frame."""
        first, last = near = np.array([frame - FPS, frame + FPS])
        return (
            self.stance_at(frame).posture is not Posture.STANDING
            or any(act.start < last and act.end > first for act in self.acts)
            or bool(self.holds_near(near) or self.rests_near(near))
        )

    @property
    def acts(self) -> list[Act]:
        """Every act, in order."""
        on_legs = [stance.act for stance in self.stances if stance.act]
        return sorted([*on_legs, *self.gestures], key=lambda act: act.start)

    @property
    def hands_down(self) -> int:
        """When the hands are back from the last stroke of talk."""
        strokes = self.strokes(np.array([self.phrases[-1].end])) if self.phrases else []
        return max((frame_at(span(stroke)[1]) for stroke in strokes), default=0)

    def acts_near(self, frames: Floats) -> list[Act]:
        first, last = float(frames[0]) - _FELT, float(frames[-1]) + _FELT
        return [act for act in self.acts if act.start < last and act.end > first]

    def phrases_near(self, times: Floats) -> list[Phrase]:
        first = bisect_left(self.phrases, times[0] - _FELT_SECONDS, key=lambda p: p.end)
        stop = bisect_left(self.phrases, times[-1] + _FELT_SECONDS, key=lambda p: p.start)
        return self.phrases[first:stop]

    def strokes(self, times: Floats) -> list[Stroke]:
        """Return the strokes of talk around some times, but for those that have no hands free."""
        if not (phrases := self.phrases_near(times)):
            return []
        (before, after), busy = _ROOM_FOR_A_GESTURE, list[tuple[float, float]]()
        for act in self.acts_near(np.array([phrases[0].start, phrases[-1].end]) * FPS):
            if act.needs_whole_body:
                busy.append((act.start - before, act.end + after))
            elif act.move.leads & {*ARMS, "trunk"}:
                retracts = min(act.start + act.move.phases.retraction, act.end)
                busy.append((act.start - before, retracts + after))
        busy += [(h.start, h.end + h.ramp) for h in self.holds if h.move.leads >= ARMS]
        return [
            made
            for phrase in phrases
            for stroke in phrase.strokes
            # The user's own talk has its own beats.
            if not (self._has_own_talk and stroke.form in PLAIN)
            and not any(start <= stroke.time * FPS <= end for start, end in busy)
            and (made := self._with_free_hands(stroke)).hands
        ]

    def full_hands(self, first: float, last: float) -> set[Side]:
        """Return those that carry anything between two frames."""
        carries = (c for c in self.carries if c.start <= last and c.end >= first)
        return {side for carry in carries for side in carry.grasp.sides}

    def holds_near(self, frames: Floats) -> list[Hold]:
        return [h for h in self.holds if h.start < frames[-1] and h.end + h.ramp > frames[0]]

    def rests_near(self, frames: Floats) -> list[Hold]:
        """Return the poses in which the tempers around some frames rest their arms."""
        rests: list[Hold] = []
        for start, end, temper in self.tempers.spans(frames / FPS):
            move = required_move(temper.rest, self._library) if temper.rest else None
            if move and rests and rests[-1].move is move and rests[-1].end == start * FPS:
                rests[-1].end = end * FPS
            elif move:
                rests.append(Hold(move, start * FPS, end * FPS, bearing=0.0))
        return rests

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
        if move.needs_legs:  # It is not late for having waited its turn after errands.
            wanted = max([wanted, *(stance.end for stance in self.stances if stance.is_errand)])
        if self._first_free(moves[0], wanted, word, waits) - wanted > patience:
            return []
        acts = []
        for each in map(self.as_ready, moves):
            acts.append(act := Act(each, self._first_free(each, wanted, word, waits), word))
            if each.needs_legs:
                self.stances.append(Stance(act.start, each.postures[1], act))
            else:
                self.gestures.append(act)
        self._hand_over()
        return acts

    def set_stances(self, stances: list[Stance]) -> None:
        self.stances = stances
        self._hand_over()

    def way_to(self, posture: Posture) -> list[Move]:
        """Return the moves that take the body from its last posture to another."""
        moves = [required_move(n, self._library) for n in route(self.stances[-1].posture, posture)]
        if moves and self.stances[-1].posture is Posture.SEATED:
            moves[0] = self._way_up() or moves[0]
        return moves

    def hold(self, move: Move, word: int, now: int) -> Hold:
        """Take up a move's pose for its `word`, in place of any that holds the same parts."""
        hold = Hold(move, 0)
        hold.start = max(word - hold.pose_frame, now)
        self.release(hold.start, move.leads)
        self.holds.append(hold)
        return hold

    def release(self, frame: float, parts: Iterable[str]) -> bool:
        """Let go of what is held with some parts. Say whether anything was."""
        held = [h for h in self.holds if h.end > frame and h.move.leads & set(parts)]
        for hold in held:
            hold.end = max(frame, hold.start)
        return bool(held)

    def cut(self, frame: int) -> int:
        """End all that goes on at a frame, but for holds, and return when the legs are free.

        A move of the legs is let finish, since no one stops half-way into a chair. Errands stay.
        """
        time = frame / FPS
        self.gestures = [act for act in self.gestures if act.start < frame]
        for act in self.gestures:
            act.cut = frame if act.cut is None and act.end > frame else act.cut
        last = max([frame, *(stance.start for stance in self.stances if stance.is_errand)])
        self.stances = [s for s in self.stances if s.start <= last] or self.stances[:1]
        self.holds = [hold for hold in self.holds if hold.start <= frame]
        self.phrases = [phrase.until(time) for phrase in self.phrases if phrase.start < time]
        self.tempers.set(time, self.tempers.at(time))
        self.fresh_until = frame
        self._hand_over()
        return max(frame, self.stances[-1].end)

    def forget(self, before: int) -> None:
        self.gestures = [act for act in self.gestures if act.end >= before]
        first = self.stances.index(self.stance_at(before))
        while (
            first
            and self.stances[first - 1].posture is self.stances[first].posture is Posture.SEATED
        ):
            first -= 1  # The way up from a seat is kept with the way down.
        self.stances = self.stances[first:]
        self.holds = [hold for hold in self.holds if hold.end + hold.ramp >= before]
        self.phrases = [phrase for phrase in self.phrases if phrase.end * FPS >= before]
        for timeline in (self.tempers, self.attention, self.foci):
            timeline.forget(before / FPS)

    def forget_carries(self, before: int) -> None:
        """Keep the last of each thing, which says where it was left."""
        last = {carry.name: carry for carry in self.carries}
        self.carries = [c for c in self.carries if c.end >= before or last[c.name] is c]

    def start_again(self, now: int) -> None:
        """Keep only what is `lasting`, and the posture, as if they had always been."""
        self.stances = [Stance(0, self.stances[-1].posture)]
        self.holds = [Hold(hold.move, -inf) for hold in self.holds if hold.end == inf]
        self.carries = [replace(carry, start=now) for carry in self.carries if carry.end == inf]
        self.gestures, self.phrases, self.fresh_until = [], [], 0
        self.tempers, self.attention = Timeline(self.tempers.last), Timeline(Attention.IDLE)
        self.foci = Timeline(Focus.on(next(reversed(self.foci.last.points), None)))

    def _with_changes_of_posture(self, move: Move) -> list[Move]:
        now, (begins, ends) = self.stances[-1].posture, move.postures
        # Whichever way up is asked for, the body takes the one that starts where it is.
        only_arrives = now is not begins and begins is not ends and ends in (now, Posture.STANDING)
        return self.way_to(ends if only_arrives else begins) + [move] * (not only_arrives)

    def _way_up(self) -> Move | None:
        """Return the way up from the seat that an errand has put the body on, if one has."""
        moves = (stance.act.move for stance in reversed(self.stances) if stance.act)
        down = next((move for move in moves if move.postures[0] is not Posture.SEATED), None)
        return down.way_up if isinstance(down, Placed) else None

    def _with_free_hands(self, stroke: Stroke) -> Stroke:
        """Return a stroke that leaves a full hand's part to the other."""
        if not (self.carries and (full := self.full_hands(*np.multiply(span(stroke), FPS)))):
            return stroke
        hands = {OTHER_SIDE[side]: hand for side, hand in stroke.hands.items()} | stroke.hands
        return replace(stroke, hands={s: hand for s, hand in hands.items() if s not in full})

    def _first_free(self, move: Move, start: int, word: int, waits: bool) -> int:
        start = max(start, self.stances[-1].end) if move.needs_legs else start
        for other in self.acts:
            if other.cut is None and other.move.leads & move.leads:
                free = other.stroke + _SHORTEST_HOLD
                if waits or isinstance(other.move, Placed) or abs(word - other.word) <= _SAME_WORD:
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
