"""Reading one request, such as "wave twice, sadly, with the left hand", as a library gesture.

Every word must be accounted for, or be part of an aside that leaves the motion as it is. A request
with any other word gets no gesture, not a near one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from ..body.bones import OTHER_SIDE
from .asides import asides, objects
from .catalogue import Library
from .choice import Choice
from .gesture import Gesture
from .manners import DEGREES, Manner, manner_named
from .phrases import phrases_of, vocabulary_of
from .words import LIMBS, NUMBERS, PLURALS, SIDE_WORDS, content, split

_COUNT = re.compile(
    rf"\b(?:(once|twice|thrice|repeatedly)|(?:for (?:a )?)?(\d{{1,6}}|{'|'.join(NUMBERS)})(?: of)?"
    r"(?: (seconds?|secs?)| times?| ?x|(?= (?!degrees)\w+(?: up)?s\b)))\b"
)
_BEFORE_MANNER = re.compile(
    r"\b(?:(?:as if|as though|while|whilst) (?:looking |feeling |being )?|(?:out|full) of |"
    r"(?:looking|feeling|being|but|yet|in|with) )(?:an? )?$"
)
_AFTER_MANNER = ("look", "face", "expression", "way", "manner", "fashion", "air", "mood", "heart")
_SLIGHTLY = ("slightly", "little", "bit")
_MOST_ASIDES, _MOST_WORDS = 7, 40
_SOMETHING = content("something")


def choose(request: str, library: Library) -> Choice | None:
    """Return the gesture that a request asks for, and how, if there is just such a gesture."""
    words = split(re.sub(r"(?i)\bhalf[ -]hearted", "halfhearted", request))
    said = content(" ".join([*words, *(PLURALS.get(word, "") for word in words), "side"]))
    # A file can have any name, even one made of words that say nothing, or of a count.
    if (exact := library.get(request)) and not exact.built_in:
        return Choice(exact)
    named = library.mentioned(said)
    choice = _read(words, named)
    if choice or not named or len(words) > _MOST_WORDS:
        return choice

    def is_action(word: str) -> bool:
        return bool(content(word) & library.actions) and not word.endswith("'s")

    things = set(objects(words, is_action))
    anywhere = set(asides(words, is_action))
    taking = [gesture for gesture in named if vocabulary_of(gesture) >= _SOMETHING]
    for left_out in _selections(anywhere | (things if taking else set())):
        kept = [word for at, word in enumerate(words) if not any(at in span for span in left_out)]
        if choice := _read(kept, named if anywhere.issuperset(left_out) else taking):
            passed_over = tuple(" ".join(words[span.start : span.stop]) for span in left_out)
            choice = replace(choice, passed_over=passed_over)
            return None if choice.target and _picks_a_side(choice) else choice
    return None


def left_over(request: str, gesture: Gesture) -> list[str]:
    """Return the words that keep a request from being a gesture that it names."""
    if not content(gesture.name) <= content(request):
        return []
    known = {*DEGREES, *(SIDE_WORDS if gesture.side else ())}
    words = split(_COUNT.sub(" ", " ".join(split(request))))
    return [
        word
        for word in words
        if not (word in known or manner_named(word) or content(word) <= vocabulary_of(gesture))
    ]


def _picks_a_side(choice: Choice) -> bool:
    """Say whether it goes right for want of a side, which "turn to the player" does not ask for."""
    gesture = choice.gesture
    sideways = "direction" in gesture.tags and content("side") <= vocabulary_of(gesture)
    return sideways and choice.side is None


def _selections(spans: set[range]) -> Iterator[Sequence[range]]:
    """Yield each way to take some stretches that do not overlap, the fewest first."""
    ordered = sorted(spans, key=lambda span: (span.start, -len(span)))[:_MOST_ASIDES]
    for count in range(1, len(ordered) + 1):
        for taken in combinations(ordered, count):
            if all(first.stop <= second.start for first, second in pairwise(taken)):
                yield taken


def _read(words: list[str], gestures: list[Gesture]) -> Choice | None:
    """Return the gesture, side, count and manner that account for all of some words."""
    text = re.sub(rf"\btwo (?={'|'.join(PLURALS)})", "both ", " ".join(words))
    counts = list(_COUNT.finditer(text))
    if len(counts) > 1:
        return None
    words = split(_COUNT.sub(" ", text))
    framing = _framing_words(words)
    fits = [
        fit
        for gesture in gestures
        for phrase in phrases_of(gesture)
        if (fit := _explain(words, framing, phrase, gesture))
    ]
    choice = max(fits, key=lambda fit: fit[0])[1] if fits else None
    if not (choice and counts):
        return choice
    number = counts[0][1] or counts[0][2]
    count = NUMBERS.get(number) or int(number)
    if counts[0][3]:
        count = choice.gesture.count_for_seconds(count * choice.speed)
    elif text[counts[0].end() :].startswith((" steps", " paces")):
        gesture, count = choice.gesture.for_steps(count)
        choice = replace(choice, gesture=gesture)
    return replace(choice, count=count) if count else None


def _framing_words(words: list[str]) -> set[int]:
    """Return where the words are that only frame a manner, as in "with a sad look"."""
    framing = set()
    for at, word in enumerate(words):
        if not (manner_named(word) or word in DEGREES):
            continue
        if before := _BEFORE_MANNER.search(" ".join([*words[max(at - 4, 0) : at], ""])):
            framing |= set(range(at - len(before[0].split()), at))
            rest = range(at, len(words))
            after = next((i for i in rest if not _is_of_manner(words[i])), at)
            framing |= {after} if words[after] in _AFTER_MANNER else set()
    for at in range(len(words) if framing else 0):
        if words[at] in ("on", "in") and words[at + 2 : at + 3] in (["face"], ["eyes"]):
            framing |= {at, at + 2}
    return framing


def _is_of_manner(word: str) -> bool:
    return bool(manner_named(word)) or word in DEGREES or word == "and"


def _explain(
    words: list[str], framing: set[int], phrase: frozenset[str], gesture: Gesture
) -> tuple[tuple[int, int, int], Choice] | None:
    """Return how well a phrase fits, and the side and the manner that the other words ask for."""
    manner, degree, allowed = Manner(), 1.0, vocabulary_of(gesture)
    said, sides, spare, of_manner = set(), set(), 0, 0
    for at, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
        stem, singular = content(word), content(PLURALS.get(word, word))
        said |= stem
        if stem <= phrase:
            of_manner += bool(manner_named(word))
        elif word in SIDE_WORDS:
            sides.add(word)
            if word in OTHER_SIDE and following not in LIMBS:
                said |= content("side")  # "Point left" is a direction; "left hand" is not.
        elif word in DEGREES:
            degree = DEGREES[word]
        elif word in _SLIGHTLY and manner_named(following) and following not in _SLIGHTLY:
            degree = 0.6
        elif named := manner_named(word):
            manner, degree = manner.and_also(named.by(degree)), 1.0
        elif at in framing:
            continue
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
    # "A happy jump" is a jump, although "happy" alone asks for a cheer.
    return (len(phrase), -of_manner, -spare), Choice(gesture, side, None, manner)
