"""What a face's table takes in: our curves, and six more that follow from them.

`eyeBlink` is what both lids do together. The five emotions are for faces that have one shape for
a whole expression, as VRM's do.
"""

from collections.abc import Container

import numpy as np

from ...arrays import Floats, Mask
from ...body.face import FACE_CURVES, VISEMES, Curves, both_sides
from ...clip.curve_table import CurveTable

BLINK = "eyeBlink"
EMOTIONS = {
    "happy": both_sides({"mouthSmile": 1.0}),
    "relaxed": both_sides({"mouthSmile": 1.0}),
    "sad": both_sides({"mouthFrown": 1.0, "browInnerUp": 1.0}),
    "angry": both_sides({"browDown": 1.0}),
    "surprised": both_sides({"eyeWide": 1.0, "browOuterUp": 1.0, "browInnerUp": 0.6}),
}
"""Each as our shapes. The first is the one that stands for it."""
SIGNALS = (*FACE_CURVES, BLINK, *EMOTIONS)

_LIDS = ("eyeBlinkLeft", "eyeBlinkRight")
_PARTING = both_sides(
    dict.fromkeys(("jawOpen", "mouthFunnel", "mouthLowerDown", "mouthUpperUp", "tongueOut"), 1.0)
)
_SLIGHT = 0.25
"""Brows and lids move this far in plain talk, which is no emotion."""
_PHRASE = 0.3
"""The seconds of silence that still count as speech."""


def signals(
    curves: Curves, wanted: Container[str], frames: int, fps: float, steady: Container[str]
) -> dict[str, Floats]:
    """Return every one of `SIGNALS`, for a table that has rows for those that are `wanted`.

    Emotions that are `steady` do not give way to p, b and m.
    """
    zeros: Floats = np.zeros(frames)
    rows = CurveTable.of(curves, frames).rows_of(FACE_CURVES).clip(0.0, 1.0)
    given: dict[str, Floats] = dict(zip(FACE_CURVES, rows, strict=True))
    # Whatever else the mouth does, the lips meet for p, b and m.
    apart = 1 - given["viseme_PP"]
    given |= {name: given[name] * apart for name in _PARTING}
    given[BLINK] = np.minimum(*(given[lid] for lid in _LIDS)) * (BLINK in wanted)
    given |= {lid: given[lid] - given[BLINK] for lid in _LIDS}

    if not any(emotion in wanted for emotion in EMOTIONS):
        return {**given, **dict.fromkeys(EMOTIONS, zeros)}

    signs = ("mouthSmile", "mouthFrown", "browDown", "eyeWide")
    both = np.array([given[name + "Left"] + given[name + "Right"] for name in signs]) / 2
    smile, frown, scowl, stare = _without_dips(both, round(_PHRASE * fps))
    # `happy` and `surprised` mostly part the lips, and `relaxed` does not.
    happy = _beyond_slight(smile) if "relaxed" in wanted else smile
    happy = happy * ("happy" in wanted) * (1.0 if "happy" in steady else apart)
    if "relaxed" in wanted:
        happy = happy * (1 - 0.6 * speaking(curves, frames, fps))
    return given | {
        "happy": happy,
        "relaxed": smile - happy,
        "sad": np.maximum(frown - scowl, 0.0),
        "angry": _beyond_slight(scowl),
        "surprised": _beyond_slight(stare) * (1.0 if "surprised" in steady else apart),
    }


def as_curves(levels: Curves) -> dict[str, Floats]:
    """Undo `signals`, as far as that can be done."""
    curves = {name: values for name, values in levels.items() if name in FACE_CURVES}
    for name, shapes in {BLINK: dict.fromkeys(_LIDS, 1.0), **EMOTIONS}.items():
        if (level := levels.get(name)) is None:
            continue
        if name in ("angry", "surprised"):
            level = np.minimum(_SLIGHT + level * (1 - _SLIGHT), 4 * level)
        curves |= {shape: curves.get(shape, 0.0) + level * w for shape, w in shapes.items()}
    return {name: np.clip(values, 0.0, 1.0) for name, values in curves.items()}


def speaking(curves: Curves, frames: int, fps: float) -> Floats:
    """Return 1 throughout each phrase, easing to 0 around it."""
    lips = CurveTable.of(curves, frames).rows_of(VISEMES[1:]).sum(axis=0)
    return around(lips > 0.05, round(_PHRASE * fps / 2))


def around(marked: Mask, reach: int) -> Floats:
    """Return 1 within `reach` frames of a marked one, and 0 from twice as far again."""
    reach = min(reach, len(marked))
    wide, window = np.pad(marked, 3 * reach), np.ones(2 * reach + 1)
    near = np.convolve(np.convolve(wide, window, "valid"), window, "valid") > 0
    return np.convolve(near, window, "valid") / len(window)


def _without_dips(values: Floats, reach: int) -> Floats:
    """A smile gives way to each rounded vowel, but a whole face must not flutter with it."""
    frames = values.shape[1]
    reach = min(reach, frames)
    window = np.arange(2 * reach + 1)[:, None]
    nearby = (window + np.arange(-2 * reach, frames)).clip(0, frames - 1)
    return values[:, nearby].max(axis=1)[:, window + np.arange(frames)].min(axis=1)


def _beyond_slight(values: Floats) -> Floats:
    return np.maximum(values - _SLIGHT, 0.0) / (1 - _SLIGHT)
