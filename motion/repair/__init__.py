"""Mending, without a model, the faults that have one plain cure."""

from .procedure import Change, Repair, repair

__all__ = ["Change", "Repair", "repair"]
