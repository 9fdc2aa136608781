"""The face's few channels in plain words: the curves that each moves, and reading them back."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from .bones import SIDES
from .channels import Channel
from .face import PAIRED, Curves, as_shapes, both_sides

FACE_CHANNELS: dict[str, Channel] = {
    name: Channel(name, low, 1, positive, negative, "share")
    for name, low, positive, negative in [
        ("face.smile", -1, "smiles", "a sad mouth"),
        ("face.brows", -1, "raised", "a scowl"),
        ("face.worry", 0, "sad or afraid brows", "at rest"),
        ("face.sneer", 0, "disgust", "at rest"),
        ("face.mouth_open", 0, "a gape", "at rest"),
        ("face.pucker", 0, "a kiss", "at rest"),
        *((f"{side}_eye.close", -1, "shuts", "wide") for side in SIDES),
    ]
}

# Each channel's shapes at 1, and at -1. The first of each is the one by which it is measured.
_MIXES: dict[str, tuple[dict[str, float], dict[str, float]]] = {
    "face.smile": (
        {"mouthSmile": 1.0, "cheekSquint": 0.5, "eyeSquint": 0.3},
        {"mouthFrown": 1.0, "mouthShrugLower": 0.35},
    ),
    "face.brows": ({"browOuterUp": 0.85, "browInnerUp": 0.85}, {"browDown": 1.0, "eyeSquint": 0.3}),
    "face.worry": ({"browInnerUp": 1.0}, {}),
    "face.sneer": ({"noseSneer": 1.0, "mouthUpperUp": 0.6, "eyeSquint": 0.4}, {}),
    "face.mouth_open": ({"jawOpen": 1.0}, {}),
    "face.pucker": ({"mouthPucker": 1.0}, {}),
} | {
    f"{side}_eye.close": ({f"eyeBlink{side.title()}": 1.0}, {f"eyeWide{side.title()}": 1.0})
    for side in SIDES
}
_LEAST_ROOM = 0.15


def face_curves(channels: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the curves of some of `FACE_CHANNELS`, each (frames,).

    A channel gives all of its curves, even those that stay 0, so that as a layer a smile takes
    away a frown.
    """
    curves: dict[str, Floats] = {}
    for name, values in channels.items():
        for sign, mix in zip((1, -1), _MIXES[name], strict=True):
            amounts = (sign * values).clip(0.0, 1.0)
            for shape, weight in both_sides(mix).items():
                own = weight * amounts
                curves[shape] = stacked(curves[shape], own) if shape in curves else own
    return curves


def stacked(under: Floats | float, over: Floats) -> Floats:
    """Return two values of one curve together: the second takes its share of the room left."""
    return under + over * (1 - under)


def measure_face(curves: Curves, frames: int) -> dict[str, Floats]:
    """Return every one of `FACE_CHANNELS` in any face, speech and all. It undoes `face_curves`."""
    shapes, rest = as_shapes(curves), np.zeros(frames)

    def amount(shape: str) -> Floats:
        names = [shape + "Left", shape + "Right"] if shape in PAIRED else [shape]
        return np.mean([shapes.get(name, rest) for name in names], axis=0)

    def first(mix: dict[str, float]) -> Floats:
        return next((amount(shape) / weight for shape, weight in mix.items()), rest)

    values = {name: first(up) - first(down) for name, (up, down) in _MIXES.items()}
    # Brows that rise whole are not worried, and lips can stay shut over an open jaw.
    outer = amount("browOuterUp")
    values["face.worry"] = (values["face.worry"] - outer) / np.maximum(1 - outer, _LEAST_ROOM)
    values["face.mouth_open"] -= amount("mouthClose")
    return {name: np.clip(values[name], c.low, c.high) for name, c in FACE_CHANNELS.items()}
