"""A clip's frames inside JSON, for motion that was never written as keys."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
    packed = {"name": clip.name, "duration": clip.duration, "loop": clip.loop} | arrays
    curves = {name: _text(values, "<f4") for name, values in clip.poses.curves.items()}
    return packed | ({"curves": curves} if curves else {})


def unpack(packed: dict[str, Any]) -> Clip:
    """Undo `pack`. Damaged data raises ValueError, KeyError or TypeError."""
    arrays = {
        name: _array(packed[name], kind).reshape(shape)
        for name, (kind, shape) in _ARRAYS.items()
        if name in packed
    }
    clip = Clip(packed["name"], packed["duration"], loop=packed["loop"], **arrays)  # pyright: ignore[reportArgumentType]
    curves = {name: _array(text, "<f4") for name, text in dict(packed.get("curves", {})).items()}
    return clip.with_curves(curves) if curves else clip


def _array(text: str, kind: str) -> NDArray:
    values = np.frombuffer(base64.b64decode(text), kind)
    if not np.isfinite(values).all():
        raise ValueError("a number is not finite")
    return values.astype(bool if kind == "?" else float)


def _text(values: ArrayLike, kind: str) -> str:
    return base64.b64encode(np.asarray(values).astype(kind).tobytes()).decode()
