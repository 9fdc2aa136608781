"""Motion as data: poses over time, with the goals that they serve."""

from .clip import FPS, Clip, frame_times

__all__ = ["FPS", "Clip", "frame_times"]
