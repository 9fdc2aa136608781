"""`Library`: every gesture by name, and searching among them."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from ..errors import KinesicError, unknown
from .folders import read_folder
from .gesture import Gesture, gesture_of, usual_name
from .phrases import phrases_of
from .search import SearchIndex
from .words import content

FOLDERS_VARIABLE = "KINESIC_GESTURES"
BUILT_IN_FOLDER = Path(__file__).parent / "gestures"


class Library:
    """The built-in gestures, and those in the user's folders, which win where names are the same.

    Without `folders`, they are those in the variable KINESIC_GESTURES. Files are read on first use.
    """

    def __init__(self, folders: Iterable[str | os.PathLike[str]] | None = None) -> None:
        if folders is None:
            folders = filter(None, os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep))
        self._folders = [Path(folder) for folder in folders]

    def __iter__(self) -> Iterator[Gesture]:
        """Yield the user's gestures first."""
        return iter(self._gestures.values())

    def __getitem__(self, name: str) -> Gesture:
        if gesture := self.get(name):
            return gesture
        raise KinesicError(f"There is {unknown('gesture', name, self._gestures)}")

    def get(self, name: str) -> Gesture | None:
        return self._gestures.get(usual_name(name))

    def search(self, query: str) -> list[Gesture]:
        """Return the gestures that have to do with a query, the best first; all, if it is empty."""
        return self._index.ranked(query) if query.strip() else list(self)

    def mentioned(self, stems: frozenset[str]) -> list[Gesture]:
        """Return the gestures that have a whole phrase among some stems."""
        return list(dict.fromkeys(gesture for phrase, gesture in self._phrases if phrase <= stems))

    @cached_property
    def actions(self) -> frozenset[str]:
        """The stems with which the gestures' names begin."""
        return frozenset(stem for name in self._gestures for stem in content(name.split("-")[0]))

    @cached_property
    def _gestures(self) -> dict[str, Gesture]:
        gestures: dict[str, Gesture] = {}
        for gesture in [
            *(g for folder in self._folders for g in _read_folder(folder)),
            *_built_in().values(),
        ]:
            gestures.setdefault(gesture.name, gesture)
        return gestures

    @cached_property
    def _phrases(self) -> list[tuple[frozenset[str], Gesture]]:
        return [(phrase, gesture) for gesture in self for phrase in phrases_of(gesture)]

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self)


@cache
def _built_in() -> dict[str, Gesture]:
    """Return our own gestures. The tests validate them, which would slow every start."""
    paths = sorted(BUILT_IN_FOLDER.glob("[!.]*.json"), key=lambda path: path.stem)
    return {
        path.stem: gesture_of(path.stem, **json.loads(path.read_bytes()), built_in=True)
        for path in paths
    }


def _read_folder(folder: Path) -> list[Gesture]:
    if not folder.is_dir():
        raise KinesicError(
            f"There is no gesture folder {folder}. Check --gestures and {FOLDERS_VARIABLE}."
        )
    return read_folder(folder, _built_in())
