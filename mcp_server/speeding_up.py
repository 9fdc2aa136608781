"""A server that proves busy loads the compiled twins, if the `fast` extra is installed."""

import gc
import logging
import threading
from importlib.util import find_spec

from ..motion.twins import IN_USE

BUSY_AFTER = 20
"""The calls of its tools. A chat that makes fewer would not win back the time or the memory."""
_LOG = logging.getLogger(__name__)


def speed_up(calls: int) -> None:
    """Hear how many calls there have been. Those that come during the loading use NumPy."""
    if calls == BUSY_AFTER and find_spec("numba"):
        threading.Thread(target=_load, name="kinesic-compile").start()


def _load() -> None:
    try:
        from ..motion.compiled import TWINS
    except Exception as error:  # As when Numba is older than NumPy, or has nowhere for its cache.
        _LOG.warning("The fast extra did not load, so the tools keep to NumPy: %s", error)
    else:
        IN_USE.update(TWINS)
        gc.freeze()  # Numba's objects last as long as the process, and need not be scanned.
