"""Motion as data: poses over time, with the goals that they serve."""

from .clip import FPS, Clip, frame_at, frame_times
from .poses import Poses

__all__ = ["FPS", "Clip", "Poses", "frame_at", "frame_times"]
