"""Compiled twins of the routines that scoring calls most. They need the `fast` extra.

On a clip's small arrays NumPy's time goes by the call, and a twin makes one where its routine
makes dozens. To import this takes a second and 120 MiB, and several seconds when Numba has yet to
compile it, so only a busy server does.
"""

from pathlib import Path
from typing import Any

from filelock import FileLock
from numba import njit


def _cache_folder() -> Path:
    """Return where Numba keeps what it compiles from the files of this folder."""
    any_function: Any = njit(cache=True)(lambda: None)
    return Path(any_function.stats.cache_path)


# Numba caches each kernel as two files. If two processes write one each, whoever loads the pair
# crashes, then and ever after: https://github.com/numba/numba/issues/10128
with FileLock(_cache_folder() / "kernels.lock"):
    from .adapters import TWINS

__all__ = ["TWINS"]
