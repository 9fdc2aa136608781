"""Compiled twins of the routines that scoring calls most. They need the `fast` extra.

On a clip's small arrays NumPy's time goes by the call, and a twin makes one where its routine
makes dozens. To import this takes a second and 120 MiB, and several seconds when Numba has yet to
compile it, so only a busy server does.
"""

from .adapters import TWINS

__all__ = ["TWINS"]
