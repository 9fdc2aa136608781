"""The ways to bind a surface to a skeleton."""

from pathlib import Path

from ...motion.errors import KinesicError, unknown
from ..figure import Figure, strongest
from ..parameters import load_parameters
from ..skeleton import FittedSkeleton
from ..surface import Surface
from .distance import geodesic, nearest
from .heat import heat
from .network import learned

_UNTRAINED = {"nearest": nearest, "heat": heat, "geodesic": geodesic}
METHODS = (*_UNTRAINED, "learned")
DEFAULT_METHOD = "learned"


def bind(
    surface: Surface,
    skeleton: FittedSkeleton,
    method: str = DEFAULT_METHOD,
    networks: Path | None = None,
) -> Figure:
    """Give every vertex at most four weights that sum to 1. `networks` is skin-train's folder."""
    if method == "learned":
        weights = learned(surface, skeleton, load_parameters("weights", networks))
    elif method in _UNTRAINED:
        weights = _UNTRAINED[method](surface, skeleton)
    else:
        raise KinesicError(f"There is {unknown('method', method, METHODS)}")
    return Figure(surface, skeleton, strongest(weights))
