"""Putting clips together: one after another, one breaking into another, and one over another."""

from .arranging import blend
from .joining import crossfade, inertialize, join
from .layers import PARTS, layer, parts_of
from .methods import DEFAULT, METHODS
from .placing import follow_on
from .timeline import hold

__all__ = [
    "DEFAULT",
    "METHODS",
    "PARTS",
    "blend",
    "crossfade",
    "follow_on",
    "hold",
    "inertialize",
    "join",
    "layer",
    "parts_of",
]
