"""Ready-made gestures: ours, and any in the user's own folders."""

from .catalogue import Library
from .compose import UnknownGesture, compose
from .gesture import Gesture

__all__ = ["Gesture", "Library", "UnknownGesture", "compose"]
