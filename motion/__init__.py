"""Skeleton, clips, formats, scoring and solving. Nothing here knows a model or a terminal."""

from typing import TYPE_CHECKING

from .clip import Clip
from .document import Document, convert, parse
from .errors import KinesicError
from .intent import describe
from .loading import load
from .scoring import Finding, Score, score

if TYPE_CHECKING:
    from .files.export import save
else:

    def __getattr__(name: str) -> object:
        # Other tools' files and rigs take as long to import as the rest, so they load when used.
        if name != "save":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .files.export import save

        return save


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
