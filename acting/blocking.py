"""`Blocking`: all that can be asked of a character, and where its feet must go for that."""

from collections.abc import Iterable
from functools import lru_cache
from math import inf

import numpy as np

from ..motion import Clip
from ..motion.arrays import Floats, Vectors, dot, unit
from ..motion.body.bones import BONE
from ..motion.clip import FPS, frame_at
from ..motion.library import Library
from .acts import Act, Stance
from .aiming import aimed_from
from .attention import Attention
from .gaze import Focus, bearing
from .grips import Carry
from .holds import Hold
from .making_do import upper_part, with_free_hands
from .moves import Move
from .postures import Posture
from .stage import Stage
from .styles import Temper
from .talk.phrases import Phrase

_TOO_FAR_TO_WATCH, _TOO_FAR_TO_GLANCE, _LEFT_TO_THE_TRUNK = 80.0, 105.0, 45.0
"""Degrees off the way that the body faces."""
_LOOK_AHEAD = frame_at(0.25)
_SET_BACK = frame_at(2.0)
"""A clock that has gone back farther than this was reset, and is not merely late."""
_THINKS = 0.1, 5.0
"""The seconds into a turn between which a character that has no words yet looks away."""
_UNNOTICED = np.radians(6.0)
_BUILT_IN = Library([])


class Blocking:
    """Times are in frames, and `now` is the one that is playing."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.plan = stage, stage.plan
        self.partner, self._latest = self.plan.foci.last, 0

    def begin_line(self, now: int, partner: Focus, *, thinks: bool) -> None:
        """Turn to the one who is spoken to, and think until there is a phrase to `say`."""
        self._arrive_at(now)
        self.stage.forget(now)
        time, attention = now / FPS, self.plan.attention
        self.plan.fresh_until = now
        if thinks:
            attention.set(time + _THINKS[0], Attention.THINKING)
        attention.set(time + _THINKS[1] * thinks, Attention.IDLE)
        is_on_partner, self.partner = self.plan.foci.last == self.partner, partner
        self.look(None if is_on_partner else self.plan.foci.last, now)
        self.stage.changed(now, now)

    def attend(self, partner: Focus, now: int) -> None:
        """Have another partner, and look there unless the gaze is kept on something else."""
        is_on_partner, self.partner = self.plan.foci.last == self.partner, partner
        if is_on_partner:
            self.look(None, now)

    def set_clock(self, now: int) -> None:
        """Take a frame for the present, however long ago it is."""
        self._latest = now

    def speak_from(self, word: int, now: int) -> None:
        """Stop thinking, as the line's first word has come."""
        self.plan.attention.set(word / FPS, Attention.IDLE)
        self.stage.changed(word, now)

    def say(self, phrase: Phrase, now: int) -> None:
        self.plan.phrases.append(phrase)
        self.plan.attention.set(phrase.start, Attention.TALKING)
        self.plan.attention.set(phrase.end + 0.6, Attention.IDLE)
        self.stage.changed(phrase.start * FPS, now)

    def feel(self, temper: Temper, frame: int, now: int) -> None:
        if self.plan.tempers.set(max(frame, now) / FPS, temper):
            self.stage.changed(frame, now)

    def suited(self, move: Move, word: int, *, lasts: bool = False) -> Move:
        """Return a move as the body can make it at its word, or raise `CannotDo`."""
        move = upper_part(move) if move.needs_legs and not self.plan.own_legs else move
        start = max(word - move.phases.stroke, self.plan.stances[-1].end * move.needs_legs)
        full = self.plan.full_hands(start, inf if lasts else start + move.phases.end)
        return with_free_hands(move, frozenset(f"{side}_arm" for side in full)) if full else move

    def is_off_target(self, now: int) -> bool:
        """Say whether the game has moved the body so far that its gaze or its aim is off."""
        plan, stage = self.plan, self.stage
        moves = [act.move for act in plan.gestures if act.end > now]
        moves += [hold.move for hold in plan.holds if hold.end > now]
        points = [*plan.foci.last.points[-1:], *(move.aim for move in moves if move.aim)]
        footings = stage.renderer.aimed_from, stage.base.footing
        old, new = (footing.seen(np.reshape(points, (-1, 3))) for footing in footings)
        eyes = stage.rig.positions[BONE["head"]]
        return bool((dot(unit(old - eyes), unit(new - eyes)) < np.cos(_UNNOTICED)).any())

    def take_up(self, carry: Carry) -> None:
        """Have a thing in a hand at once, in place of whatever was there."""
        sides = set(carry.grasp.sides)
        self.plan.carries = [
            *(
                c
                for c in self.plan.carries
                if c.name != carry.name and (c.end < carry.start or not sides & {*c.grasp.sides})
            ),
            carry,
        ]
        self.stage.changed(carry.start, carry.start)

    def add(self, move: Move, word: int, now: int, patience: int, *, waits: bool) -> list[Act]:
        """As `Plan.add`. For a move that aims too far round, the feet step there and back."""
        if move.needs_legs or move.aim:
            self.drop_steps(now)
        acts, turn = list[Act](), 0.0
        if move.aim:
            turn = float(self._turns_to(np.array([move.aim]), word)[0])
            if abs(turn) > _TOO_FAR_TO_GLANCE and self._can_step(word):
                turn -= np.copysign(_LEFT_TO_THE_TRUNK, turn)
                acts = self.plan.add(_turn(turn), word - frame_at(1.0), now, patience, waits=waits)
            word = max([word, *(act.end for act in acts)])
            move = self._aimed(move, word)
        own = self.plan.add(move, word, now, patience, waits=waits)
        if acts:
            back = max(act.end for act in [*acts, *own]) - frame_at(0.4)
            own += self.plan.add(_turn(-turn), back, back, patience, waits=True)
        if acts := acts + own:
            self.stage.changed(acts[0].start, now)
        if move.needs_legs or move.aim:
            self._step_round(self.plan.end, now, once=False)
        return acts

    def hold(self, move: Move, word: int, now: int) -> Hold:
        hold = self.plan.hold(self._aimed(move, word) if move.aim else move, word, now)
        self.stage.changed(hold.start, now)
        return hold

    def release(self, frame: int, now: int, parts: Iterable[str]) -> bool:
        """Let go of what some parts hold, the head's gaze included. Say if there was anything."""
        frame, parts = max(frame, now), set(parts)
        if held := self.plan.release(frame, parts):
            self.stage.changed(frame, now)
        if looking := "head" in parts and self.plan.foci.last != self.partner:
            self.look(None, now, frame)
        return held or looking

    def look(self, focus: Focus | None, now: int, frame: int = 0) -> None:
        """Look at something from a frame on, or with None at the partner again."""
        frame = max(frame, now)
        if self.plan.foci.set(frame / FPS, focus or self.partner):
            self.stage.changed(frame, now)
        self.drop_steps(now)
        self._step_round(frame, now, once=True)

    def cut(self, now: int) -> int:
        """End all that goes on but for holds, and return when the legs are free."""
        self._arrive_at(now)
        free = self.plan.cut(now)
        self.plan.attention.set(now / FPS, Attention.IDLE)
        self._step_round(free, now, once=False)
        self.stage.changed(now, now)
        return free

    def listen(self, now: int, until: int) -> None:
        """Listen from now on. No movement is repeated before frame `until`."""
        self._arrive_at(now)
        self.stage.forget(now)
        begins = self.plan.attention.set(now / FPS, Attention.LISTENING)
        if begins or until > max(self.plan.fresh_until, now):
            self.stage.changed(now if begins else until, now)
            self.plan.fresh_until = until

    def _arrive_at(self, now: int) -> None:
        if now < self._latest - _SET_BACK:
            self.stage.start_again(now)
        self._latest = now

    def _aimed(self, move: Move, frame: int) -> Move:
        return aimed_from(move, self._body_at(frame))

    def _body_at(self, frame: int) -> Clip:
        self.stage.base.follow(self.plan.stances)
        base = self.stage.base
        return base.footing.put(base.track.clip(frame, frame + 1, base.rig))

    def _turns_to(self, points: Vectors, frame: int) -> Floats:
        """Return the degrees by which points are left of the way that the body faces at a frame."""
        base = self.stage.base
        base.follow(self.plan.stances)
        pose = base.stretch(frame, frame + 1, base.footing)[1]
        return bearing(points - pose.viewpoint[0], pose.heading[0] - base.askew)[0]

    def _can_step(self, frame: int) -> bool:
        last = self.plan.stances[-1]
        return self.plan.own_legs and last.posture is Posture.STANDING and last.end <= frame

    def _step_round(self, frame: int, now: int, *, once: bool) -> None:
        """Plan the steps that keep a moving focus in view; with `once`, a still one too."""
        focus = self.plan.foci.last
        if not (focus.points and self._can_step(self.plan.stances[-1].end)):
            return
        frame = max(frame, now, self.plan.stances[-1].end)
        last = max(frame_at(focus.times[-1]), frame - (not once))
        while frame <= last:
            frames = np.arange(frame, last + 1, _LOOK_AHEAD)
            turns = self._turns_to(focus.at((frames + _LOOK_AHEAD) / FPS), frame)
            if not (too_far := np.flatnonzero(np.abs(turns) > _TOO_FAR_TO_WATCH)).size:
                return
            start = int(frames[too_far[0]]) + _LOOK_AHEAD
            act = Act(self.plan.as_ready(_turn(float(turns[too_far[0]]))), start, start)
            self.plan.stances.append(Stance(start, Posture.STANDING, act, follows_gaze=True))
            self.stage.changed(start, now)
            frame = act.end

    def drop_steps(self, now: int) -> None:
        """Take back the steps that were planned for a focus, and have not begun."""
        stances, dropped = self.plan.stances, None
        while stances[-1].follows_gaze and stances[-1].start > now and len(stances) > 1:
            dropped = stances.pop().start
        if dropped is not None:
            self.stage.changed(dropped, now)


def _turn(degrees: float) -> Move:
    """Return the steps that turn the body about so far to its left."""
    return _turn_by(10 * round(degrees / 10))


@lru_cache(maxsize=64)
def _turn_by(degrees: int) -> Move:
    name, whole = ("turn", 90) if abs(degrees) <= 90 else ("turn-around", 180)
    side = "left" if degrees > 0 else "right"
    return Move(f"turn {side}", _BUILT_IN[name].perform(side=side, size=abs(degrees) / whole))
