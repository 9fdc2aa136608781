"""Which frames to cut out of which files: those that the user lists, or evenly spaced ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ...motion import Clip, KinesicError, load
from ...motion.disk import read_text
from ...motion.errors import quote
from ...motion.files.imported import import_clip, open_animated
from ...motion.files.kinds import has_reader, split_animation
from ...motion.spreadsheet import records
from ..config_files import count_of, within
from .experiment import FPS, MARGIN, Gap, even_gaps, frame_count

LONGEST_GAP = 10 * FPS
_MOST_BYTES = 2**20
_HEADER = ("movement", "file", "start", "end")
_DECORATION = re.compile(r"[.,]0{1,2}$|(?<=\d)[., ](?=\d{3}\b)")
"""What a spreadsheet adds to a whole number: empty decimals, and marks between thousands."""
_TOTAL = re.compile(r"totals?|sum|averages?|mean", re.IGNORECASE)
_SHAPE = f"Write CSV with the columns {', '.join(_HEADER)}."


@dataclass(frozen=True, eq=False)
class Movement:
    name: str
    clip: Clip
    gaps: list[Gap]


@dataclass(frozen=True)
class Listed:
    """A row of the user's list. Frames are the file's own, from 0, and both ends are cut out."""

    name: str
    file: str
    start: int
    end: int

    def is_in(self, path: str) -> bool:
        """Return whether this names a file: by its last folders and name, or by its stem."""
        wanted, given = (PureWindowsPath(name.lower()) for name in (self.file, path))
        tail = given.parts[-len(wanted.parts) :]
        return tail == wanted.parts or str(wanted) == given.stem


def evenly_spaced(path: str, lengths: Sequence[int], count: int) -> Movement:
    """Return a file as one movement, with `count` gaps of each length that fits."""
    clip = _read_clip(path)
    gaps = [gap for frames in lengths for gap in even_gaps(clip, frames, count)]
    if not gaps:
        raise KinesicError(
            f"The clip has {frame_count(clip)} frames at {FPS} a second, and a gap of "
            f"{min(lengths)} needs {min(lengths) + 2 * MARGIN}. Use a longer clip or shorter gaps."
        )
    return Movement(Path(path).stem, clip, gaps)


def as_listed(path: str, rows: Sequence[Listed]) -> list[Movement]:
    clip = _read_clip(path)
    # The reader leaves out an opening T-pose, which the user's frame numbers count.
    is_bvh = Path(path).suffix.lower() == ".bvh"
    skipped = open_animated(path).source.take(0).frames - clip.frames if is_bvh else 0
    movements = []
    for row in rows:
        first, last = (round((frame - skipped) / clip.fps * FPS) for frame in (row.start, row.end))
        if first < MARGIN or last >= frame_count(clip) - MARGIN:
            spare = int(MARGIN / FPS * clip.fps + 0.99)
            raise KinesicError(
                f"{quote(row.name)} leaves no frames to blend from or to. Keep it within "
                f"{skipped + spare}..{skipped + clip.frames - 2 - spare}."
            )
        if last - first >= LONGEST_GAP:
            raise KinesicError(f"{quote(row.name)} lasts over {LONGEST_GAP // FPS} s. Split it up.")
        movements.append(Movement(row.name, clip, [Gap(first, last - first + 1)]))
    return movements


def read_list(path: str) -> list[Listed]:
    """Read a table of movements. Any title above its header and any other columns are ignored."""
    text = read_text(path, _MOST_BYTES)
    with within(path):
        listed = []
        for line, cells in _records(text):
            with within(f"line {line}"):
                name, file, *ends = (cells.get(column, "") for column in _HEADER)
                if not (name and file):
                    raise KinesicError("a movement needs a name and a file. Fill in both.")
                start, end = (
                    count_of(column, _DECORATION.sub("", cell), 0, 10**7)
                    for column, cell in zip(_HEADER[2:], ends, strict=True)
                )
                if end < start:
                    raise KinesicError(f"it ends at {end}, before its start at {start}. Swap them.")
                listed.append(Listed(name, file, start, end))
        if not listed:
            raise KinesicError("there is no movement below the header. Add a row for each.")
        return listed


def _records(text: str) -> list[tuple[int, dict[str, str]]]:
    if (rows := records(text, _HEADER)) is None:
        raise KinesicError(f"there is no header row. {_SHAPE}")
    return [(line, cells) for line, cells in rows if not _is_remark(cells)]


def _is_remark(cells: dict[str, str]) -> bool:
    """Return whether a row is no movement: a blank, a note, units or a total."""
    has_frames = re.search(r"\d", cells.get("start", ""))
    return not cells.get("file") and (
        not has_frames or bool(_TOTAL.match(cells.get("movement", "")))
    )


def _read_clip(path: str) -> Clip:
    """Return a clip on its own skeleton, at its real size."""
    file, animation = split_animation(path)
    if has_reader(file):
        return import_clip(file, animation, own_rig=True).motion
    return load(path).clip()
