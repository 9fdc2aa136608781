"""A run's results for reading: a table for the terminal, and a page with CSV and JSON beside it."""

from .files import write_report
from .terminal import summary

__all__ = ["summary", "write_report"]
