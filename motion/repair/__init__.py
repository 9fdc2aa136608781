"""Mending, without a model, the faults that have one plain cure."""

from .procedure import Repair, repair
from .search import Change

__all__ = ["Change", "Repair", "repair"]
