"""The phrases that ask for a gesture, as the stems of their words."""

import re
from functools import lru_cache

from .gesture import Gesture
from .words import SIDE_WORDS, content


@lru_cache(maxsize=8192)
def phrases_of(gesture: Gesture) -> tuple[frozenset[str], ...]:
    """Return the stems that each phrase needs, without those in brackets, as in "wave (hand)"."""
    texts = (re.sub(r"\(.*?\)", " ", text) for text in (gesture.name, *gesture.phrases))
    return tuple(filter(None, map(content, texts)))


@lru_cache(maxsize=8192)
def vocabulary_of(gesture: Gesture) -> frozenset[str]:
    """Return all the stems that may stand beside one of a gesture's phrases."""
    return content(" ".join([gesture.name, *gesture.phrases])) - SIDE_WORDS
