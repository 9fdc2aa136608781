"""Ranking gestures by how much they have to do with some words."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from .gesture import Gesture
from .words import content

_LONGEST_QUERY = 500


class SearchIndex:
    """The gestures that have each stem, and how much it counts in each."""

    def __init__(self, gestures: Iterable[Gesture]) -> None:
        self._gestures = list(gestures)
        self._weights: dict[str, dict[Gesture, float]] = {}
        for gesture in self._gestures:
            for weight, texts in (
                (1.0, [gesture.description]),
                (2.0, gesture.phrases),
                (3.0, gesture.tags),
                (4.0, [gesture.name]),
            ):
                for stem in content(" ".join(texts)):
                    self._weights.setdefault(stem, {})[gesture] = weight
        self._stems = frozenset(self._weights)

    def ranked(self, query: str) -> list[Gesture]:
        """Return the gestures that share a word with a query, even misspelt: the best first."""
        scores = dict.fromkeys(self._gestures, 0.0)
        for stem in sorted(content(query[:_LONGEST_QUERY])):
            weights = self._weights.get(_respelt(stem, self._stems), {})
            for gesture, weight in weights.items():
                # A word that few gestures have says more than one that many do.
                scores[gesture] += weight * len(weights) ** -0.5
        found = (gesture for gesture, score in scores.items() if score)
        return sorted(found, key=lambda gesture: (-scores[gesture], len(gesture.name)))


@lru_cache(maxsize=4096)
def _respelt(stem: str, known: frozenset[str]) -> str:
    """Return the known stem that is spelt most like one, or the same if none is near."""
    return stem if stem in known else next(iter(get_close_matches(stem, known, 1, 0.75)), stem)
