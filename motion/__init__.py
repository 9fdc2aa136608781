"""Skeleton, clips, formats, scoring and solving. Nothing here knows a model or a terminal."""

from typing import TYPE_CHECKING

from .clip import Clip
from .document import Document, convert, parse
from .errors import KinesicError
from .lazy import on_first_use
from .loading import load
from .scoring import Finding, Score, score

if TYPE_CHECKING:
    from .files.export import save
    from .intent import describe
else:
    # Scoring a clip needs neither, and each takes longer to import than a clip takes to score.
    __getattr__ = on_first_use(__name__, save=".files.export", describe=".intent")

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
