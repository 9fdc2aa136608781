"""What a motion does: measured once, then held to expectations or put into words."""

from .description import Event, describe
from .expectations import Expectation, Verdict, check_expectations, parse_expectations

__all__ = [
    "Event",
    "Expectation",
    "Verdict",
    "check_expectations",
    "describe",
    "parse_expectations",
]
