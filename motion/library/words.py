"""English as far as matching a request to a gesture needs it."""

import re
from functools import lru_cache

_FILLING = """
    a an the your you his her their its my own one's please just now with using to at toward
    towards of and do does doing make makes making give gives giving perform performs some someone
    somebody him them me us it he she they is are character npc person gesture motion animation
    movement animate can could would
"""
_FILLERS = frozenset(_FILLING.split())

PLURALS = {"feet": "foot"} | {
    f"{one}s": one for one in ("arm", "hand", "leg", "knee", "thumb", "fist", "palm")
}
"""Limbs whose plural asks for another gesture than their singular, or for both sides."""
LIMBS = frozenset({*PLURALS, *PLURALS.values(), "finger", "index"})
SIDE_WORDS = frozenset({"left", "right", "both"})

_COUNTING = "one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {"once": 1, "twice": 2, "thrice": 3, "repeatedly": 4, "few": 3, "several": 4, "couple": 2}
NUMBERS |= {word: index + 1 for index, word in enumerate(_COUNTING.split())}

_SAME = {"backward": "back", "backwards": "back", "forwards": "forward", "ahead": "forward"}
_SAME |= dict.fromkeys(("yourself", "himself", "herself", "myself", "themselves"), "self")


def split(text: str) -> list[str]:
    """Return a text's words in lower case."""
    plain = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return re.findall(r"[^\W_]+(?:'[^\W_]+)?", plain)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Return what the forms of a word share: "waves", "waving" and "wave" all give "wav"."""
    if word in PLURALS:
        return word
    base = re.sub(r"(?<=[^s])s$", "", _SAME.get(word, word))
    shorter = re.sub(r"(?:ing|ed|e)$", "", base)
    base = shorter if re.search("[aeiouy]", shorter) and len(shorter) > 2 else base
    return re.sub(r"(.)\1$", r"\1", base)


@lru_cache(maxsize=8192)
def content(text: str) -> frozenset[str]:
    """Return the stems of the words that carry meaning."""
    return frozenset(stem(word) for word in split(text) if word not in _FILLERS)
