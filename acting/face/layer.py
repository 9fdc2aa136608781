"""One face, from its mood, its blinks, its speech and whatever face a gesture makes."""

from collections.abc import Iterable

import numpy as np

from ...motion.arrays import Floats, Indices
from ...motion.body.face import FACE_CURVES, SHAPES, Curves
from ...motion.clip.curve_table import CurveTable
from ..plan import Plan
from ..pulses import Pulse
from .expressions import expressions
from .eyes import blinks, lids
from .lips import visemes


def _rows(*beginnings: str) -> Indices:
    return np.flatnonzero([name.startswith(beginnings) for name in FACE_CURVES])


_ROW = {name: row for row, name in enumerate(FACE_CURVES)}
_EYES, _SHUT, _WIDE = _rows("eye"), _rows("eyeBlink"), _rows("eyeWide")
_REGIONS = (_rows("brow"), _EYES, _rows("mouth", "jaw", "cheek", "nose", "tongue"))
_LIPS_SHUT, _O, _U = (_ROW[f"viseme_{name}"] - len(SHAPES) for name in ("PP", "O", "U"))
_HEAVIEST_LID = 0.45
"""Some faces have only open eyes and shut ones, and take a half for shut."""
# fmt: off
_UNDER_SPEECH = {
    "jawOpen": (0.75, 1.0, 0.0), "mouthFunnel": (0.8, 1.0, 0.0), "mouthPucker": (0.8, 0.0, 0.0),
    "mouthUpperUp": (0.0, 1.0, 0.5), "mouthLowerDown": (0.0, 1.0, 0.5),
    "mouthPress": (1.0, 0.0, 0.0), "mouthShrugLower": (0.8, 0.0, 0.0),
    "mouthSmile": (0.15, 0.4, 0.5), "mouthStretch": (0.3, 0.7, 0.7), "mouthFrown": (0.2, 0.0, 0.3),
}
# fmt: on
"""How much of a shape gives way to any speech, to lips that shut, and to lips that round."""
_YIELDING = _rows(*_UNDER_SPEECH)
_YIELDS = np.array(
    [_UNDER_SPEECH[FACE_CURVES[r].removesuffix("Left").removesuffix("Right")] for r in _YIELDING]
).T[..., None]


def face_of(
    plan: Plan, pulses: Iterable[Pulse], made: Curves, eyes_down: Floats, times: Floats
) -> Curves:
    """Return the curves of a performance, with those that its gestures have `made`.

    `pulses` are the body's, and `eyes_down` is in radians.
    """
    face, (closed, wide) = expressions(plan, times), lids(eyes_down)
    face[_SHUT] = np.minimum(face[_SHUT] + closed, _HEAVIEST_LID)
    face[_WIDE] += wide
    face = _under(face, made) if made else face
    # A lid that is shut and squints as well would go through the other.
    shut = blinks(plan, pulses, times)
    face[_EYES] *= 1 - shut
    face[_SHUT] += shut
    if phones := [phone for phrase in plan.phrases_near(times) for phone in phrase.phones]:
        face = _speaking(face, visemes(phones, times))
    face[: len(SHAPES)] = face[: len(SHAPES)].clip(0.0, 1.0)
    shown = np.flatnonzero(face.any(axis=1))
    curves = CurveTable(tuple(FACE_CURVES[row] for row in shown.tolist()), face[shown])
    return curves if made.keys() <= set(curves.names) else {**made, **curves}


def _under(face: Floats, made: Curves) -> Floats:
    """Return a face that gives way to one that is `made`, in each region where that shows."""
    face, over = face.copy(), np.zeros_like(face)
    for name in made.keys() & _ROW:
        over[_ROW[name]] = made[name]
    for region in _REGIONS:
        face[region] *= 1 - np.minimum(2 * over[region].max(axis=0), 1.0)
    return face + over


def _speaking(face: Floats, speech: Floats) -> Floats:
    talks = np.minimum(1.5 * speech.sum(axis=0), 1.0)
    needs = np.array([talks, speech[_LIPS_SHUT], speech[_O] + speech[_U]])
    face = face.copy()
    face[_YIELDING] *= (1 - _YIELDS * needs[:, None]).prod(axis=0)
    face[len(SHAPES) :] += speech
    return face
