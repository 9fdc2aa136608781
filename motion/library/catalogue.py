"""`Library`: every gesture by name, and searching among them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

from ..errors import KinesicError, unknown
from .folders import read_folder
from .gesture import Gesture, read_gesture, usual_name
from .words import content

FOLDERS_VARIABLE = "KINESIC_GESTURES"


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
        try:
            return self._gestures[usual_name(name)]
        except KeyError:
            raise KinesicError(f"There is {unknown('gesture', name, self._gestures)}") from None

    def search(self, query: str) -> list[Gesture]:
        """Return the gestures that have to do with a query, the best first; all, if it is empty."""
        if not query.strip():
            return list(self._gestures.values())
        vocabulary = {word for weights in self._weights.values() for word in weights}
        words = [
            match
            for word in sorted(content(query[:500]))
            for match in (
                [word] if word in vocabulary else get_close_matches(word, vocabulary, 1, 0.75)
            )
        ]
        # A word that few gestures have says more than one that many do.
        rarity = {w: sum(w in weights for weights in self._weights.values()) ** -0.5 for w in words}
        scores = {
            name: sum(weights.get(word, 0) * rarity[word] for word in words)
            for name, weights in self._weights.items()
        }
        ranked = sorted(scores, key=lambda name: (-scores[name], len(name)))
        return [self._gestures[name] for name in ranked if scores[name] > 0]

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
    def _weights(self) -> dict[str, dict[str, float]]:
        return {
            gesture.name: {
                word: weight
                for weight, texts in (
                    (1.0, [gesture.description]),
                    (2.0, gesture.phrases),
                    (3.0, gesture.tags),
                    (4.0, [gesture.name]),
                )
                for word in content(" ".join(texts))
            }
            for gesture in self
        }


@cache
def _built_in() -> dict[str, Gesture]:
    paths = sorted((Path(__file__).parent / "gestures").glob("[!.]*.json"), key=lambda p: p.stem)
    return {path.stem: replace(read_gesture(path), built_in=True) for path in paths}


def _read_folder(folder: Path) -> list[Gesture]:
    if not folder.is_dir():
        raise KinesicError(
            f"There is no gesture folder {folder}. Check --gestures and {FOLDERS_VARIABLE}."
        )
    return read_folder(folder, _built_in())
