"""Which named shape a hand makes, by its fingers, and the words for it."""

import numpy as np

from ..arrays import Floats, Mask
from ..body.hands import DIGITS, HAND, SHAPES

_LESSER = {"thumb.curl": 0.35, "fingers.spread": 0.25, "thumb.opposition": 0.25}
"""What writers often leave out counts for less than a finger does."""
_WEIGHTS = np.array([_LESSER.get(name, 1.0) for name in HAND])
_RELAXED = (0.0,) * len(HAND)
_UNLIKE = 0.36
"""A hand this far from every shape makes none."""
_OUT, _CLOSED = -0.35, 0.45
"""The curls past which a finger is held out, and closed."""
_IN_WORDS = {
    "fist": "in a fist",
    "flat": "flat",
    "spread": "with its fingers spread",
    "claw": "in a claw",
    "grip": "in a grip",
    "cup": "cupped",
    "point": "with its index finger pointing",
    "v": "in a V sign",
    "thumb_up": "with its thumb pointing",
    "pinch": "in a pinch",
    "ok": "in an OK sign",
}
PLAIN_SHAPES = ("", "flat", "cupped", "in a grip", "in a claw")
"""The phrases of shapes that are no sign."""


def unlikeness(fingers: Floats, shape: str) -> tuple[Floats, Floats]:
    """Return how far a hand (frames, `HAND`) is from a shape, and how far it may be to make it."""
    distances, own = _distances(fingers), list(SHAPES).index(shape)
    return distances[:, own], np.delete(distances, own, axis=1).min(axis=1).clip(max=_UNLIKE)


def nearest_shapes(fingers: Floats) -> np.ndarray:
    """Return one of `SHAPES` for each frame, or "" where the hand is relaxed or makes none."""
    distances = _distances(fingers)
    names = np.array([*SHAPES, ""], dtype=object)[distances.argmin(axis=1)]
    return np.where(distances.min(axis=1) <= _UNLIKE, names, "")


def _distances(fingers: Floats) -> Floats:
    """Return the mean difference in curl from each shape, and last from the relaxed hand."""
    apart = fingers.clip(-1, 1)[:, None] - np.array([*SHAPES.values(), _RELAXED])
    return np.sqrt(apart**2 @ _WEIGHTS / _WEIGHTS.sum())


def shapes_in_words(fingers: Floats) -> np.ndarray:
    """Return a phrase for a hand's shape in each frame, and "" while it has none to speak of."""
    curls, named = fingers[:, : len(DIGITS)], nearest_shapes(fingers)
    sets, which = np.unique(curls < _OUT, axis=0, return_inverse=True)
    out = np.array([_fingers_out(each) for each in sets], dtype=object)[which.ravel()]
    counting = ((curls < _OUT) | (curls > _CLOSED))[:, 1:].all(axis=1)
    counting &= (curls > _CLOSED).any(axis=1)
    phrases = np.array([_IN_WORDS.get(name, "") for name in named], dtype=object)
    # Two fingers and the thumb are three, however like a V they are.
    more = np.isin(named, ("point", "v")) & (curls[:, 0] < 2 * _OUT)
    return np.where(counting & ((named == "") | more), out, phrases)


def _fingers_out(out: Mask) -> str:
    names = [digit for digit, is_out in zip(DIGITS, out, strict=True) if is_out]
    fingers = "finger" if len(names) == 1 else "fingers"
    return f"with {len(names)} {fingers} out ({', '.join(names)})" if names else ""
