"""Comparing groups that were measured on the same tasks. The task is the unit of analysis."""

from .analysis import Analysis, Group, Pair, analyse
from .intervals import Interval
from .table import Table
from .verdict import verdict

__all__ = ["Analysis", "Group", "Interval", "Pair", "Table", "analyse", "verdict"]
