"""`Ledger`: the record of which lines a folder already has, and of what each was made from."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import __version__
from ..agents.voices.decoding import MAX_BYTES as MAX_AUDIO_BYTES
from ..motion import KinesicError
from ..motion.disk import read_bytes, read_text, write_whole
from ..motion.files.kinds import mapping_beside
from ..motion.library import Library
from ..motion.rigs.character import Character
from .lines import Line

VERSION, MAX_BYTES = 1, 256 * 2**20
_NAME = "lines.json"


class Ledger:
    """A folder's `lines.json`: each file's timings, and the fingerprint that it was made from."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _NAME
        self._lines: dict[str, dict[str, Any]] = {}
        if not self._path.exists():
            return
        try:
            stored = json.loads(read_text(self._path, MAX_BYTES))
            if stored["version"] > VERSION:
                raise KinesicError(f"{self._path} is from a newer kinesic. Upgrade to add to it.")
            self._lines = {name: dict(entry) for name, entry in stored["lines"].items()}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise KinesicError(
                f"{self._path} is no record of performed lines. Move it, or use another folder."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        write_whole(self._path, json.dumps({"version": VERSION, "lines": self._lines}, indent=1))

    def current(self, path: Path, made_from: str) -> dict[str, Any] | None:
        """Return what was recorded of a file, if it is there and nothing has changed."""
        entry = dict(self._lines.get(path.name, ()))
        files = [path, *[path.with_suffix(".wav")] * bool(entry.get("audio"))]
        is_whole = _has_timings(entry) and all(map(os.path.isfile, files))
        return entry if is_whole and entry.pop("made_from", None) == made_from else None

    def record(self, path: Path, made_from: str, played: dict[str, Any]) -> None:
        self._lines[path.name] = played | {"made_from": made_from}

    def others(self, paths: Iterable[Path]) -> list[str]:
        """Return the names of files that an earlier run wrote, and that are not among these."""
        names = self._lines.keys() - {path.name for path in paths}
        return sorted(n for n in names if os.path.isfile(self._path.parent / n))  # noqa: PTH113


def _has_timings(entry: dict[str, Any]) -> bool:
    try:
        times = [entry["duration"], *entry["word_times"]]
        times += [each[name] for each in entry["gestures"] for name in ("start", "stroke", "end")]
        return all(abs(time) < 1e9 for time in times) and {"text", "notes"} <= entry.keys()
    except (LookupError, TypeError):
        return False


def fingerprint(line: Line, character: Character | None, library: Library, options: object) -> str:
    """Return a digest of a line, and of all else that its file is made from."""
    body = character and _of_character(character, line.character)
    sound = line.audio
    if line.is_recorded:
        sound = hashlib.sha256(read_bytes(line.audio, MAX_AUDIO_BYTES)).hexdigest()
    return _digest([__version__, line.text, sound, body, _of_library(library), options])


@lru_cache(maxsize=64)
def _of_character(character: Character, path: str) -> str:
    with Path(path).open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    # These stand for the files beside it: its mapping, and a glTF's buffers.
    rig, mapping = character.rig, mapping_beside(Path(path))
    found = character.bone_map.bones, rig.positions, rig.build.stretch
    return _digest([content, *found, mapping and read_text(mapping)])


@lru_cache(maxsize=1)
def _of_library(library: Library) -> str:
    return _digest([vars(gesture) for gesture in library])


def _digest(value: object) -> str:
    def plain(other: Any) -> object:
        return other.round(5).tolist() if isinstance(other, np.ndarray) else asdict(other)

    return hashlib.sha256(json.dumps(value, default=plain).encode()).hexdigest()[:24]
