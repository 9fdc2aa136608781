"""Ready-made gestures: ours, and any in the user's own folders."""

from .catalogue import Library
from .compose import compose
from .gesture import Gesture, UnknownGesture

__all__ = ["Gesture", "Library", "UnknownGesture", "compose"]
