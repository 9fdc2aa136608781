"""From a phrase of speech to its strokes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random

import numpy as np

from ...motion.arrays import Floats
from ...motion.body.bones import OTHER_SIDE, Side
from ...motion.lazy import cached_property
from ..pulses import ACTORS_KEPT, Pulse, controls, flick
from ..styles import Temper
from . import head, meanings
from .forms import ARM, FORMS, PLAIN, VARIATION, WAITING, in_gesture_space
from .phones import Phone
from .stress import STRESSED, Word, prominence

_LONGEST_PHRASE = 2.4
_SOONEST_STROKE = 0.45
"""The seconds into a line before which a hand could not be there."""
_STROKE_GAP = 0.64
_BREATHER, _LONGEST_BOUT = 1.9, 7.0
"""Hands that have worked for the latter let the first seconds of a sentence go by."""
_REGISTER = np.array([18, 6, 5, 17, 0, -6, 0, 0, 0, 0])
_REACH = np.array([11, 2, 3, -9, 0, 0, 0, 0, 0, 0])
"""Each phrase is gestured at its own height, up to the shoulder's, and its own distance."""
_TRAILS, _TOO_LATE = 1.0, 0.25


@dataclass(frozen=True, eq=False)
class Hand:
    """One hand's share of a stroke, in the channels of `forms.ARM`."""

    form: str
    pose: Floats
    windup: Floats
    waiting: Floats
    lag: float
    """The seconds by which it is behind the stroke. Two hands never land quite together."""


@dataclass(frozen=True, eq=False)
class Stroke:
    form: str
    word: int
    time: float
    """When its syllable is spoken."""
    earliest: float
    """When its line begins."""
    tempo: float
    hold: float
    hands: dict[Side, Hand]
    body: tuple[Pulse, ...]
    """What the trunk and the knees give to it."""


@dataclass(frozen=True, eq=False)
class Phrase:
    start: float
    end: float
    strokes: tuple[Stroke, ...]
    pulses: tuple[Pulse, ...]
    words: tuple[Word, ...]
    brows: tuple[tuple[float, float, float], ...]
    """The start, the end and the strength of each of their movements."""

    @cached_property
    def phones(self) -> list[Phone]:
        """What the mouth makes of it, as far as it is spoken."""
        begun = (phone for word in self.words for phone in word.phones if phone.start < self.end)
        return [p if p.end <= self.end else replace(p, end=self.end) for p in begun]

    def after(self, time: float) -> "Phrase":
        """Return it without the strokes for which its words have come too late."""
        timely = (stroke for stroke in self.strokes if stroke.time - time > _TOO_LATE)
        return replace(self, strokes=tuple(timely))

    def until(self, time: float) -> "Phrase":
        """Return what is left if the speech stops. A stroke that is under way is finished."""
        if self.end + _TRAILS < time:
            return self
        strokes = tuple(stroke for stroke in self.strokes if stroke.time < time + 0.3)
        begun = (pulse for pulse in self.pulses if pulse.start < time)
        pulses = tuple(replace(p, end=min(p.end, max(time, p.start + p.rise))) for p in begun)
        return replace(self, end=min(self.end, time), strokes=strokes, pulses=pulses)


def is_whole(words: Sequence[Word]) -> bool:
    """Say whether some words make a phrase: a clause, or as much of one as a breath holds."""
    last = words[-1]
    return last.ends_clause or last.end - words[0].start > _LONGEST_PHRASE * (1 + last.is_small)


@dataclass
class Speaker:
    """Plans the phrases of one line, which begins at `start`, in order."""

    seed: int
    start: float
    sentence: list[Word] = field(default_factory=list[Word])
    """The words of this sentence that have been planned."""
    _last_stroke: float = -np.inf
    _bout: float = 0.0
    """When the hands last came up."""
    _quiet_until: float = 0.0
    _form: str = ""
    _lead: Side = "right"
    _both_up: bool = False
    _items: int = 0
    _height: float = 0.3

    def phrase(self, words: Sequence[Word], temper: Temper) -> Phrase:
        dice = Random(f"{self.seed} {words[0].number} {[word.text for word in words]}")
        if not self.sentence:
            self._begin_sentence(words[0].start, temper, dice)
        elif meanings.is_contrast(words) and temper.style.both_hands:
            self._lead = OTHER_SIDE[self._lead]
        self._items = (self._items + 1) * meanings.is_list_item(words, self.sentence)
        sentence = [*self.sentence, *words]
        meant, stresses = [meanings.form_of(word, sentence) for word in words], prominence(words)
        weights = [
            weight + dice.gauss(0, 0.05) + _pull(form, dice)
            for weight, form in zip(stresses, meant, strict=True)
        ]
        form, strokes = self._phrase_form(words, temper, dice), list[Stroke]()
        shapes = {side: VARIATION * _normal(dice) for side in OTHER_SIDE}
        self._height = 0.5 * (self._height + min(dice.expovariate(2.2), 1.2))
        register = _REGISTER * self._height + _REACH * dice.uniform(-0.3, 1.0)
        shapes = {side: shape + register * temper.size**2 for side, shape in shapes.items()}
        together = dice.random()
        for i in self._stroked(words, weights, temper, dice):
            # Within a phrase the hand keeps its shape, and only beats again.
            own = meant[i] or form
            again = bool(strokes) and strokes[-1].form == own
            strength = min(weights[i], 1.2) * dice.uniform(0.85, 1.2) + 0.15
            hands = self._hands(own, again, strength, together, shapes, temper, dice)
            strokes.append(self._stroke(own, words[i], strength, hands, temper, dice))
        pulses = (
            *head.poses(words, self.start, self._lead, temper, dice),
            *head.accents(words, weights, meant, temper, dice),
            *head.glances(words, not self.sentence, temper, dice),
        )
        self.sentence = [] if words[-1].ends_sentence else sentence[-40:]
        start, end = words[0].start, words[-1].end
        brows = head.brows(words, stresses, Random(f"{self.seed} brows {start}"))
        return Phrase(start, end, tuple(strokes), pulses, tuple(words), tuple(brows))

    def _begin_sentence(self, time: float, temper: Temper, dice: Random) -> None:
        style = temper.style
        self._both_up = dice.random() < style.both_hands
        swaps = style.both_hands and dice.random() < 0.2
        self._lead = OTHER_SIDE[style.hand] if swaps else style.hand
        if time - self._last_stroke > _BREATHER:
            self._bout = time
        elif time - self._bout > _LONGEST_BOUT * temper.amount * dice.uniform(0.7, 1.6):
            self._bout = self._quiet_until = time + _BREATHER

    def _phrase_form(self, words: Sequence[Word], temper: Temper, dice: Random) -> str:
        if self._items:
            return "list"
        if meanings.is_question(words) and temper.style.both_hands:
            return "open-hands"
        # Everyone has a few forms that they come back to.
        habit = Random(f"{self.seed} forms")
        liking = {form: habit.uniform(0.3, 1.7) * (2 if form in PLAIN[:2] else 1) for form in PLAIN}
        liking |= dict.fromkeys(temper.mood.forms, 9.0)
        liking[self._form] = liking.get(self._form, 0.0) * 0.25
        self._form = dice.choices(list(liking), list(liking.values()))[0]
        return self._form

    def _stroked(
        self, words: Sequence[Word], weights: list[float], temper: Temper, dice: Random
    ) -> list[int]:
        """Return the most stressed words that leave the hands time between them, in order."""
        if not temper.amount or dice.random() > 0.15 + 1.3 * temper.amount:
            return []
        gap = _STROKE_GAP / temper.tempo**0.5 / min(temper.amount, 1.3) ** 0.6
        soonest = max(self.start + _SOONEST_STROKE, self._last_stroke + gap, self._quiet_until)
        chosen: list[int] = []
        for i in sorted(range(len(words)), key=lambda i: -weights[i]):
            time = words[i].stressed_at
            free = time >= soonest and all(abs(time - words[j].stressed_at) >= gap for j in chosen)
            if free and weights[i] > STRESSED - 0.1 * (not chosen):
                chosen.append(i)
        return sorted(chosen)

    def _hands(
        self,
        name: str,
        again: bool,
        strength: float,
        together: float,
        shapes: Mapping[str, Floats],
        temper: Temper,
        dice: Random,
    ) -> dict[Side, Hand]:
        form, beat, other = FORMS[name], FORMS["beat"].windup, OTHER_SIDE[self._lead]
        mood = np.array([temper.mood.hands.get(channel, 0.0) for channel in ARM])
        # A size changes where the hand goes, and not its shape, nor a touch of the chest.
        size = np.where(np.arange(len(ARM)) < 4, temper.size, min(temper.size**0.3, 1.0))
        fixed = name in ("self", "small", "up")

        def hand(side: Side, share: float, force: float) -> Hand:
            waiting = _waiting(self.seed, side) + mood
            pose = waiting + (form.pose - WAITING) * size * share + shapes[side] * share
            pose += VARIATION * _normal(dice) * 0.4
            pose[2] += 13 * (min(self._items, 3) - 1) * (name == "list") * share
            windup = beat * 0.75 + form.windup * 0.2 if again or share < 0.5 else form.windup
            pose = in_gesture_space(pose)
            if fixed and share > 0.5:
                pose = form.pose + VARIATION * _normal(dice) * 0.3
            lag = 0.0 if side == self._lead else dice.uniform(0.02, 0.07)
            made = name if share > 0.5 else "waiting"
            return Hand(made, pose, windup * size * min(force, 1.25), waiting, lag)

        hands: dict[Side, Hand] = {self._lead: hand(self._lead, 1.0, strength)}
        if temper.style.both_hands and together < form.both * (self._both_up or form.both == 1):
            hands[other] = hand(other, dice.uniform(0.8, 1.0), strength * dice.uniform(0.7, 1.0))
        elif self._both_up:
            hands[other] = hand(other, 0.15, 0.22 * strength)
        return hands

    def _stroke(
        self,
        form: str,
        word: Word,
        strength: float,
        hands: dict[Side, Hand],
        temper: Temper,
        dice: Random,
    ) -> Stroke:
        time = self._last_stroke = word.stressed_at
        tempo, force = temper.tempo * dice.uniform(0.9, 1.1), strength * temper.mood.bounce
        working = [side for side, hand in hands.items() if hand.form != "waiting"]
        toward = sum(1 if side == "right" else -1 for side in working)
        push = {"spine.bend": 2.4, "spine.turn": 2.8 * toward, "head.turn": -2.6 * toward}
        push |= {"pelvis.turn": 1.0 * toward, "knee.flexion": 3.0, "root.forward": 0.004}
        # An arm that hangs is not left out.
        push |= {f"{side}_elbow.flexion": 7.0 for side in OTHER_SIDE if side not in hands}
        lift = controls({f"{side}_clavicle.elevation": 2.2 * strength for side in working})
        body = [
            flick(controls(push) * force, time + 0.04, 0.33 / tempo, 0.6),
            flick(lift, time - 0.25, 0.4, 0.35),
        ]
        hold = dice.uniform(0.35, 0.65) + 0.4 * (form == "open-hands")
        if form == "open-hands":
            body.append(Pulse(lift * 2.5, time - 0.3, 0.35, time + 0.3, 0.6))
        return Stroke(form, word.number, time, self.start, tempo, hold, hands, tuple(body))


def _pull(form: str | None, dice: Random) -> float:
    """Return how much more a word draws a stroke for having a form. "I" and "you" seldom do."""
    if form in ("self", "you"):
        return 0.75 * (dice.random() < 0.4)
    return 0.3 if form else 0.0


@lru_cache(maxsize=2 * ACTORS_KEPT)
def _waiting(seed: int, side: Side) -> Floats:
    """Return where one speaker's hand waits between strokes."""
    return WAITING + VARIATION * _normal(Random(f"{seed} {side} waits")) * 0.8


def _normal(dice: Random) -> Floats:
    return np.array([dice.gauss(0, 1) for _ in ARM]).clip(-1.5, 1.5)
