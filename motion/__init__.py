"""Skeleton, clips, formats, scoring and solving. Nothing here knows a model or a terminal."""

from .clip import Clip
from .document import Document, convert, parse
from .errors import KinesicError
from .files.export import save
from .intent import describe
from .loading import load
from .scoring import Finding, Score, score

__all__ = [
    "Clip",
    "Document",
    "Finding",
    "KinesicError",
    "Score",
    "convert",
    "describe",
    "load",
    "parse",
    "save",
    "score",
]
