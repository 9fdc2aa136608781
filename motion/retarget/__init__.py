"""Playing clips on a user's own character."""

from .fitting import as_performer, load_performer
from .omissions import left_out
from .performer import MANNEQUIN, Performer
from .transfer import on_rig

__all__ = ["MANNEQUIN", "Performer", "as_performer", "left_out", "load_performer", "on_rig"]
