"""Reading one request, such as "wave twice, slowly, with the left hand", as a library gesture.

Every word must be accounted for. A request with a word left over gets no gesture, not a near one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from ..body.skeleton import OTHER_SIDE
from ..document import Document
from .gesture import Gesture
from .words import content, split

_NUMBERS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_COUNTS = {"once": 1, "twice": 2, "thrice": 3, "repeatedly": 4, "few": 3, "several": 4, "couple": 2}
_COUNTS |= {word: index + 1 for index, word in enumerate(_NUMBERS)}
_COUNT = re.compile(
    rf"\b(?:(once|twice|thrice|repeatedly)|(\d{{1,6}}|{'|'.join(_COUNTS)})(?: of)?(?: times?| ?x|(?= steps| paces)))\b"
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
    text = " ".join(split(request))
    counts = [found[1] or found[2] for found in _COUNT.finditer(text)]
    if len(counts) > 1:
        return None
    count = (_COUNTS.get(counts[0]) or int(counts[0])) if counts else None
    words = split(_COUNT.sub(" ", text))

    best: tuple[tuple[int, int], Choice] | None = None
    for gesture in gestures:
        for phrase, allowed in _phrases(gesture):
            found = _explain(words, phrase, allowed, gesture)
            if found and (best is None or found[0] > best[0]):
                side, size, speed = found[1]
                best = found[0], Choice(gesture, side, count, size, speed)
    return best[1] if best else None


def _explain(
    words: list[str], phrase: frozenset[str], allowed: frozenset[str], gesture: Gesture
) -> tuple[tuple[int, int], tuple[str | None, float, float]] | None:
    """Return how well a phrase fits, and the side, size and speed that the other words ask for."""
    stems = [content(word) for word in words]
    if not phrase <= frozenset().union(*stems):
        return None
    size = speed = power = 1.0
    sides, spare = set(), 0
    for word, stem in zip(words, stems, strict=True):
        if stem <= phrase:
            continue
        if word in _SIDE_WORDS:
            sides.add(word)
        elif word in _STRONGER:
            power = 1.5
        elif word in _MANNERS:
            size, speed = size * _MANNERS[word][0] ** power, speed * _MANNERS[word][1] ** power
            power = 1.0
        elif stem <= allowed:
            spare += 1
        elif gesture.both and content(word.removesuffix("s")) <= allowed | phrase:
            sides.add("both")
        else:
            return None
    side = next(iter(sides), None)
    one_sided = gesture.side is not None
    if (
        len(sides) > 1
        or (side in OTHER_SIDE and not one_sided)
        or (side == "both" and one_sided and not gesture.both)
    ):
        return None
    manner = side, min(max(size, 0.4), 1.5), min(max(speed, 0.3), 2.0)
    return (len(phrase), -spare), manner


@lru_cache(maxsize=4096)
def _phrases(gesture: Gesture) -> list[tuple[frozenset[str], frozenset[str]]]:
    """Return each phrase's stems, with all the stems that may stand beside it.

    Words in brackets are optional, as in "wave (hello) (hand)".
    """
    texts = [gesture.name, *gesture.phrases]
    allowed = content(" ".join(texts)) - _SIDE_WORDS
    required = (content(re.sub(r"\(.*?\)", " ", text)) for text in texts)
    return [(phrase, allowed) for phrase in required if phrase]
