"""Comparing groups that were measured on the same tasks. The task is the unit of analysis."""

from .analysis import Analysis, Group, Pair, analyse
from .intervals import Interval
from .measurements import Measurements
from .verdict import verdict

__all__ = ["Analysis", "Group", "Interval", "Measurements", "Pair", "analyse", "verdict"]
