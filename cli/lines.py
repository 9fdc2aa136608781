"""A writer's sheet of lines."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from ..motion import KinesicError
from ..motion.disk import read_text, slug
from ..motion.errors import quote
from ..motion.files.export import EXTENSIONS
from ..motion.spreadsheet import records

Cells: TypeAlias = dict[str, str]

MOST_LINES, MOST_ROWS = 20_000, 200_000
_TEXT_COLUMNS, _NAME_COLUMNS = ("text", "dialogue", "line"), ("id", "key", "file")
_AUDIO_COLUMNS = ("audio", "recording", "wav")
_CHARACTER_FILES = (".glb", ".gltf", ".vrm", ".fbx", ".bvh")
_AUDIO_FILES = (".wav", ".flac", ".ogg", ".mp3", ".aiff")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_ANY_EXTENSION = re.compile(r"\.[a-z]\w{1,3}\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    row: int
    name: str
    """Its file's name, without the extension."""
    text: str
    character: str | None
    """A character's file."""
    mood: str = ""
    audio: str = ""
    """Its recording's file."""
    voice: str = ""

    @property
    def is_recorded(self) -> bool:
        return os.path.isfile(self.audio)  # noqa: PTH113


def read_lines(path: str, character: str | None) -> list[Line]:
    """Return a sheet's rows that have text. `character` plays those that name no file for one."""
    if path.lower().endswith(_WORKBOOKS):
        raise KinesicError(f"{path} is a workbook. Save its sheet of lines as CSV, in UTF-8.")
    sheet = read_text(path)
    try:
        rows = _spoken_rows(sheet)
    except KinesicError as error:
        raise KinesicError(f"Cannot use the sheet {path}: {error}") from None
    named: dict[str, Line] = {}
    for row, cells in rows:
        line = _line(row, cells, Path(path).parent, character)
        # Many file systems take names that differ only in case for the same.
        first = named.setdefault(line.name.lower(), line)
        if replace(first, row=line.row, name=line.name) != line:
            raise KinesicError(
                f"Lines {first.row} and {line.row} of {path} would both be written as "
                f"{quote(line.name)}. Give each an id of its own."
            )
    return list(named.values())


def _spoken_rows(sheet: str) -> list[tuple[int, Cells]]:
    """Return the rows that have speech, with that under "text"."""
    # A spreadsheet may save a million empty rows under the last line.
    filled = len(sheet.rstrip(",;|\t\r\n "))
    sheet = sheet[:filled] + sheet[filled:].partition("\n")[0]
    if max(map(sheet.count, "\r\n")) > MOST_ROWS:
        raise KinesicError(f"it has over {MOST_ROWS:,} rows. Split it up.")
    lower = sheet.lower()
    for column in _TEXT_COLUMNS:
        if column in lower and (rows := records(sheet, [column], strict=True)) is not None:
            break
    else:
        raise KinesicError('no column is headed "text". Put that above the speech.')
    rows = [(n, c | {"text": c[column]}) for n, c in rows if c.get(column) and not _is_header(c)]
    if not 0 < len(rows) <= MOST_LINES:
        raise KinesicError(f"it has {len(rows):,} lines of speech. Give 1 to {MOST_LINES:,}.")
    if column == "line" and all(cells["text"].isdecimal() for _, cells in rows):
        raise KinesicError('its column "line" has only numbers. Put "text" above the speech.')
    return rows


def _is_header(cells: Cells) -> bool:
    """Sheets that were pasted together have theirs again."""
    return len(cells) > 1 and all(cell.lower() == column for column, cell in cells.items())


def _line(row: int, cells: Cells, folder: Path, character: str | None) -> Line:
    text, speaker, voice = _composed(cells["text"]), cells.get("character", ""), cells.get("voice")
    # In most sheets these two columns say who speaks, and name no file or engine.
    if (body := _path(speaker, folder)).lower().endswith(_CHARACTER_FILES):
        character = body
    voice = voice if voice and voice.lower().startswith(("piper:", "openai:")) else ""
    name = _given_name(_filled(cells, _NAME_COLUMNS)) or _made_name(_composed(speaker), text)
    audio = _recording(_filled(cells, _AUDIO_COLUMNS), folder)
    return Line(row, name, text, character, cells.get("mood", ""), audio, voice)


def _filled(cells: Cells, columns: Iterable[str]) -> list[str]:
    return [cells[column] for column in columns if cells.get(column)]


def _given_name(given: list[str]) -> str:
    name = _composed(given[0]) if given else ""
    is_file = name.lower().endswith((*EXTENSIONS, *_AUDIO_FILES))
    return slug(name.rpartition(".")[0] if is_file else name)


def _made_name(speaker: str, text: str) -> str:
    digest = hashlib.sha256(json.dumps([speaker, text]).encode()).hexdigest()
    return f"{slug(text.lower(), 40) or 'line'}-{digest[:6]}"


def _recording(given: list[str], folder: Path) -> str:
    """A cell with no extension may be a file's name, or say that the line is yet to be recorded."""
    paths = [_path(cell, folder) for cell in given]
    meant = (path + extension for path in paths for extension in _AUDIO_FILES)
    return next(filter(_ANY_EXTENSION.search, paths), "") or next(filter(os.path.isfile, meant), "")


def _path(cell: str, folder: Path) -> str:
    """Windows copies a path with backslashes, and in quotes."""
    return str(folder / cell.strip('"').replace("\\", "/")) if cell else ""


def _composed(text: str) -> str:
    """macOS keeps an accent apart from its letter, which must not change a file's name."""
    return unicodedata.normalize("NFC", text)
