"""What a node's name says, in any tool's dialect: a side, a part of the body, or a helper."""

import re
from functools import lru_cache
from typing import NamedTuple

_WORDS = {
    "hips": "hips pelvis",
    "spine": "spine back abdomen waist torso chest",
    "neck": "neck",
    "head": "head",
    "eye": "eye",
    "jaw": "jaw",
    "collar": "clavicle clav collar collarbone scapula",
    "shoulder": "shoulder shldr",
    "arm": "arm",
    "upperarm": "upperarm uparm armupper humerus bicep",
    "forearm": "forearm lowerarm lowarm loarm armlower elbow radius",
    "hand": "hand wrist",
    "hip": "hip",
    "thigh": "thigh upperleg upleg legupper femur",
    "leg": "leg",
    "shin": "shin calf knee lowerleg lowleg loleg leglower tibia",
    "foot": "foot ankle",
    "toes": "toe toes toebase ball",
    "Thumb": "thumb",
    "Index": "index",
    "Middle": "middle mid",
    "Ring": "ring",
    "Little": "little pinky pinkie",
}
_PARTS = {word: part for part, words in _WORDS.items() for word in words.split()}
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")

_SIDES = {"l": "left", "left": "left", "lf": "left", "r": "right", "right": "right", "rt": "right"}
_HELPER_WORDS = (
    "ik fk twist roll pole target ctrl control mch tweak helper share slot socket assimp end nub "
    "tip leaf site top lid brow lash"
)
_HELPERS = frozenset(_HELPER_WORDS.split())
_OTHER_WORDS = (
    "mixamorig upper lower finger metacarpal proximal intermediate distal base bend joint in"
)
_VOCABULARY = frozenset([*_PARTS, *_SIDES, *_HELPERS, *_OTHER_WORDS.split()])
_LONGEST_WORD = max(map(len, _VOCABULARY))
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_BIPED_FINGER = re.compile(r"finger[ _]?([0-4])\d?$", re.IGNORECASE)


class Meaning(NamedTuple):
    side: str | None
    part: str | None
    """A key of `_WORDS`."""
    helper: bool
    """Whether it is a control, a twist bone or a tip, rather than the part itself."""


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    """Read a name such as "mixamorig:LeftForeArm", "DEF-shin.R", "Bip01 L Calf" or "lfemur"."""
    name = re.split(r"[:|]", name[-200:])[-1]
    tokens = [token.lower() for token in _TOKEN.findall(name)]
    tokens = [word for token in tokens for word in _unglue(token) or [token]]
    side = next((_SIDES[token] for token in reversed(tokens) if token in _SIDES), None)
    words = [token for token in tokens if token not in _SIDES]
    helper = name.startswith("__") or not _HELPERS.isdisjoint(words)

    pairs = [_PARTS.get(a + b) for a, b in zip(words, words[1:], strict=False)]  # noqa: RUF007
    # The last word is the most exact: "LeftHandIndex1", "torso_head".
    parts = [part for part in [*map(_PARTS.get, words), *pairs] if part]
    part = next((p for p in parts if p in FINGERS), parts[-1] if parts else None)
    if part in FINGERS and "toes" in parts:
        part = None
    if part in (None, "hand") and (numbered := _BIPED_FINGER.search(name)):
        part = FINGERS[int(numbered[1])]
    return Meaning(side, "hips" if part == "hip" and not side else part, helper)


@lru_cache(maxsize=4096)
def _unglue(token: str) -> tuple[str, ...]:
    """Split what was written without a break, as "lfemur" or "lefthandindex", into known words."""
    if token in _VOCABULARY:
        return (token,)
    for size in range(min(len(token) - 1, _LONGEST_WORD), 0, -1):
        if token[:size] in _VOCABULARY and (rest := _unglue(token[size:])):
            return (token[:size], *rest)
    return ()
