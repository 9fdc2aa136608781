"""What a motion does: measured once, then held to expectations or put into words."""

from typing import TYPE_CHECKING

from ..lazy import on_first_use
from .asking import check_expectations, parse_expectations
from .verdict import Expectation, Verdict

if TYPE_CHECKING:
    from .description import Event, describe
else:
    __getattr__ = on_first_use(__name__, Event=".description", describe=".description")

__all__ = [
    "Event",
    "Expectation",
    "Verdict",
    "check_expectations",
    "describe",
    "parse_expectations",
]
