"""English as far as matching a request to a gesture needs it."""

import re

FILLERS = frozenset(
    [
        "a",
        "an",
        "the",
        "your",
        "you",
        "his",
        "her",
        "their",
        "its",
        "my",
        "own",
        "one's",
        "yourself",
        "himself",
        "herself",
        "themselves",
        "please",
        "just",
        "now",
        "with",
        "using",
        "to",
        "at",
        "toward",
        "towards",
        "of",
        "and",
        "do",
        "does",
        "doing",
        "make",
        "makes",
        "making",
        "give",
        "gives",
        "giving",
        "perform",
        "performs",
        "some",
        "someone",
        "somebody",
        "him",
        "them",
        "me",
        "us",
        "it",
        "he",
        "she",
        "they",
        "is",
        "are",
        "character",
        "npc",
        "person",
        "gesture",
        "motion",
        "animation",
        "movement",
        "animate",
        "can",
        "could",
        "would",
    ]
)

_IRREGULAR = {"backward": "back", "backwards": "back", "forwards": "forward", "ahead": "forward"}


def split(text: str) -> list[str]:
    return re.findall(
        r"[^\W_]+(?:'[^\W_]+)?", text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )


def stem(word: str) -> str:
    """Return what the forms of a word share: "waves", "waving" and "wave" all give "wav".

    "arm" and "arms" stay apart, as do other limbs, because they ask for different gestures.
    """
    if word in _PAIRS:
        return word
    word = _IRREGULAR.get(word, word)
    base = re.sub(r"(?<=[^s])s$", "", word)
    shorter = re.sub(r"(?:ing|ed|e)$", "", base)
    base = shorter if re.search("[aeiouy]", shorter) and len(shorter) > 2 else base
    return re.sub(r"(.)\1$", r"\1", base)


_PAIRS = ("arms", "hands", "legs", "feet", "knees", "thumbs", "fists", "palms")


def content(text: str) -> frozenset[str]:
    """Return the stems of the words that carry meaning."""
    return frozenset(stem(word) for word in split(text) if word not in FILLERS)
