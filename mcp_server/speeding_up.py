"""A server that proves busy loads the compiled twins, if the `fast` extra is installed."""

import logging
from concurrent.futures import Future
from functools import cache
from importlib.util import find_spec

from ..agents.cores import GivingWay
from ..motion.twins import IN_USE

BUSY_AFTER = 20
"""The calls of its tools. A chat that makes fewer would not win back the time or the memory."""
_LOG = logging.getLogger(__name__)


def speed_up_if_busy(calls: int) -> None:
    if calls == BUSY_AFTER:
        speed_up()


@cache
def speed_up() -> Future[None] | None:
    """Begin the loading, once. Until it is over, all goes on with NumPy."""
    return GivingWay("kinesic-compile", 16).submit(_load) if find_spec("numba") else None


def _load() -> None:
    try:
        from ..motion.compiled import TWINS
    except Exception as error:  # As when Numba is older than NumPy, or has nowhere for its cache.
        _LOG.warning("The fast extra did not load, so the server keeps to NumPy: %s", error)
    else:
        IN_USE.update(TWINS)
