"""A clip's frames inside JSON, for motion that was never written as keys."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..body.bones import BONES
from .clip import Clip

_ARRAYS = {
    "rotations": ("<f4", (-1, len(BONES), 4)),
    "root": ("<f4", (-1, 3)),
    "animated": ("?", (-1,)),
    "contacts": ("?", (-1, 2)),
}


def pack(clip: Clip) -> dict[str, Any]:
    """Return a clip on the standard rig, without goals, at the precision of glTF's floats."""
    arrays = {
        name: _text(values, kind)
        for name, (kind, _) in _ARRAYS.items()
        if (values := getattr(clip, name)) is not None
    }
    return {"name": clip.name, "duration": clip.duration, "loop": clip.loop} | arrays


def unpack(packed: dict[str, Any]) -> Clip:
    """Undo `pack`. Damaged data raises ValueError, KeyError or TypeError."""
    arrays = {
        name: np.frombuffer(base64.b64decode(packed[name]), kind)
        .reshape(shape)
        .astype(bool if kind == "?" else float)
        for name, (kind, shape) in _ARRAYS.items()
        if name in packed
    }
    return Clip(packed["name"], packed["duration"], loop=packed["loop"], **arrays)  # pyright: ignore[reportArgumentType]


def _text(values: ArrayLike, kind: str) -> str:
    return base64.b64encode(np.asarray(values).astype(kind).tobytes()).decode()
