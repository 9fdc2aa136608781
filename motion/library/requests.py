"""Reading one request, such as "wave twice, slowly, with the left hand", as a library gesture.

Every word must be accounted for. A request with a word left over gets no gesture, not a near one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil

from ..body.bones import OTHER_SIDE
from ..document import Document
from ..intent.measures import Measures
from .gesture import Gesture
from .words import PLURALS, content, split

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"once": 1, "twice": 2, "thrice": 3, "repeatedly": 4, "few": 3, "several": 4, "couple": 2}
_COUNTS |= {word: index + 1 for index, word in enumerate(_NUMBERS.split())}
_COUNT = re.compile(
    rf"\b(?:(once|twice|thrice|repeatedly)|(\d{{1,6}}|{'|'.join(_COUNTS)})(?: of)?"
    r"(?: times?| ?x|(?= (?!degrees)\w+s\b)))\b"
)

# Each word's size and speed.
_MANNERS = {
    word: manner
    for words, manner in {
        "slow slowly lazily wearily tiredly": (1.0, 0.65),
        "quick quickly fast rapidly briskly hastily briefly hurriedly": (1.0, 1.4),
        "slight slightly small little bit subtle subtly barely tiny": (0.7, 1.0),
        "gentle gently softly calmly shyly timidly politely": (0.8, 0.85),
        "big large wide widely broadly deep deeply exaggerated": (1.25, 1.0),
        "enthusiastic enthusiastically excitedly energetically vigorously eagerly wildly "
        "emphatically": (1.2, 1.25),
        "friendly warmly happily cheerfully casually": (1.0, 1.0),
    }.items()
    for word in words.split()
}
_STRONGER = ("very", "really", "extremely")
_LIMBS = (*PLURALS.values(), "finger", "index")
_SIDE_WORDS = frozenset({"left", "right", "both"})


@dataclass(frozen=True)
class Choice:
    gesture: Gesture
    side: str | None = None
    count: int | None = None
    size: float = 1.0
    speed: float = 1.0

    def perform(self) -> Document:
        return self.gesture.perform(
            side=self.side, count=self.count, size=self.size, speed=self.speed
        )

    def expectations(self) -> list[str]:
        return self.gesture.expectations(side=self.side, count=self.count)


def choose(request: str, gestures: Iterable[Gesture]) -> Choice | None:
    """Return the gesture that a request asks for, and how, if there is just such a gesture."""
    text = re.sub(rf"\btwo (?={'|'.join(PLURALS)})", "both ", " ".join(split(request)))
    counts = list(_COUNT.finditer(text))
    if len(counts) > 1:
        return None
    words = split(_COUNT.sub(" ", text))
    fits = [
        fit
        for gesture in gestures
        for phrase, allowed in _phrases(gesture)
        if (fit := _explain(words, phrase, allowed, gesture))
    ]
    choice = max(fits, key=lambda fit: fit[0])[1] if fits else None
    if not (choice and counts):
        return choice
    number = counts[0][1] or counts[0][2]
    count = _COUNTS.get(number) or int(number)
    if choice.gesture.cycle and text[counts[0].end() :].startswith((" steps", " paces")):
        count = _cycles_for(count, choice.gesture)
    return replace(choice, count=count) if count else None


def left_over(request: str, gesture: Gesture) -> list[str]:
    """Return the words that keep a request from being a gesture that it names."""
    if not content(gesture.name) <= content(request):
        return []
    allowed = _phrases(gesture)[0][1]
    known = {*_MANNERS, *_STRONGER, *(_SIDE_WORDS if gesture.side else ())}
    words = split(_COUNT.sub(" ", " ".join(split(request))))
    return [word for word in words if word not in known and not content(word) <= allowed]


def _cycles_for(steps: int, gesture: Gesture) -> int:
    """Return the repeats that make so many steps and at most a closing one, or 0 if none do."""
    once, twice = (len(Measures(gesture.perform(count=n).clip()).steps()) for n in (1, 2))
    return 0 if steps < once - 1 else 1 + ceil((steps - once) / max(twice - once, 1))


def _explain(
    words: list[str], phrase: frozenset[str], allowed: frozenset[str], gesture: Gesture
) -> tuple[tuple[int, int], Choice] | None:
    """Return how well a phrase fits, and the side, size and speed that the other words ask for."""
    size = speed = power = 1.0
    said, sides, spare = set(), set(), 0
    for word, following in zip(words, [*words[1:], ""], strict=False):
        stem, singular = content(word), content(PLURALS.get(word, word))
        said |= stem
        if stem <= phrase:
            continue
        if word in _SIDE_WORDS:
            sides.add(word)
            if word in OTHER_SIDE and following not in _LIMBS:
                said |= content("side")  # "Point left" is a direction; "left hand" is not.
        elif word in _STRONGER:
            power = 1.5
        elif word in _MANNERS:
            size, speed = size * _MANNERS[word][0] ** power, speed * _MANNERS[word][1] ** power
            power = 1.0
        elif stem <= allowed:
            spare += 1
        elif gesture.both and singular <= allowed:
            sides.add("both")
            said |= singular
        else:
            return None
    side = next(iter(sides), None)
    possible = (
        (side == "both" or side is None)
        if gesture.side is None
        else (side != "both" or gesture.both)
    )
    if len(sides) > 1 or not possible or not phrase <= said:
        return None
    choice = Choice(gesture, side, None, min(max(size, 0.4), 1.5), min(max(speed, 0.3), 2.0))
    return (len(phrase), -spare), choice


@lru_cache(maxsize=4096)
def _phrases(gesture: Gesture) -> list[tuple[frozenset[str], frozenset[str]]]:
    """Return each phrase's stems, with all the stems that may stand beside it.

    Words in brackets are optional, as in "wave (hello) (hand)".
    """
    texts = [gesture.name, *gesture.phrases]
    allowed = content(" ".join(texts)) - _SIDE_WORDS
    required = (content(re.sub(r"\(.*?\)", " ", text)) for text in texts)
    return [(phrase, allowed) for phrase in required if phrase]
