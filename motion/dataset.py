"""One file's animations in several formats: the unit of work in making a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .document import Document, convert
from .errors import KinesicError
from .files.imported import import_animation, open_animated
from .files.kinds import has_reader
from .loading import load
from .loss import conversion_loss


@dataclass(frozen=True)
class Converted:
    """One animation, or the reason that there is none."""

    animation: str | None
    """Its name or number in the file, if that has several."""
    name: str = ""
    duration: float = 0.0
    texts: tuple[str, ...] = ()
    """Its JSON in each format that was asked for."""
    notes: tuple[str, ...] = ()
    error: str | None = None


def convert_file(
    path: Path, formats: Sequence[str], tolerance: float, skeleton: str | None = None
) -> list[Converted]:
    """Convert every animation in a file, thinning keys to `tolerance` degrees."""
    if not has_reader(path):
        return [_convert(None, partial(load, path), formats, tolerance)]
    try:
        rigged = open_animated(path, skeleton=skeleton)
    except KinesicError as error:
        return [Converted(None, error=str(error))]
    names = rigged.source.animations
    return [
        _convert(
            (name or str(index + 1)) if len(names) > 1 else None,
            partial(import_animation, rigged, index),
            formats,
            tolerance,
        )
        for index, name in enumerate(names)
    ]


def _convert(
    animation: str | None, read: Callable[[], Document], formats: Sequence[str], tolerance: float
) -> Converted:
    try:
        document = read()
        clip = document.clip()
        results = [_smallest(document, format, tolerance) for format in formats]
        texts = tuple(result.text() for result in results)
        notes = [str(problem) for problem in document.problems]
        notes += [note for result in results for note in conversion_loss(document, result)]
    except KinesicError as error:
        return Converted(animation, error=str(error))
    return Converted(animation, clip.name, clip.duration, texts, tuple(dict.fromkeys(notes)))


def _smallest(document: Document, format: str, tolerance: float) -> Document:
    """Thin a clip's keys, unless its author's own are fewer."""
    thinned = convert(document.clip(), format, tolerance)
    if document.written is None:
        return thinned
    return min(convert(document, format, tolerance), thinned, key=lambda d: len(d.text()))
