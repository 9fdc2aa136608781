"""Skeleton, clips, formats, scoring and solving. Nothing here knows a model or a terminal."""

from .clip import Clip
from .document import Document, convert, load, parse
from .errors import KinesicError

__all__ = ["Clip", "Document", "KinesicError", "convert", "load", "parse"]
