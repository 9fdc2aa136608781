"""The contact sheet: a clip's telling moments side by side, for a person or a model to read."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from ..motion.clip import Clip
from ..motion.document import Document, as_clip
from ..motion.errors import KinesicError
from .camera import frame, poses
from .lettering import FAINT, INK, PAPER, text_width, wrap, write
from .marks import Mark, draw_labels, labels_height, showing
from .moments import telling_times
from .panel import EXTRA_HEIGHT, draw_panel

MOST_COLUMNS = 12

_WIDTH = 1200
_WIDEST_COLUMN, _TALLEST_FIGURE = 400, 400
_GAP = 4
_TITLE, _HEADING, _TIME = 34, 22, 24
_ROWS = {
    "front": "FRONT view. L and R are the character's own sides.",
    "side": "SIDE view. The arrow is the way that the hips face.",
}


def contact_sheet(
    clip: Clip | Document, marks: Sequence[Mark] = (), *, columns: int = 6, at: Sequence[float] = ()
) -> bytes:
    """Return a PNG, at most 1200 pixels wide, of a clip from the front and from the side.

    The columns are its extreme poses and the times of the first `marks`, which come worst first;
    or else the seconds in `at`. Every figure is drawn at one scale.
    """
    clip, columns = as_clip(clip), len(at) or columns
    if not all(0 <= time <= clip.duration for time in at):
        raise KinesicError(
            f"The clip runs from 0 to {clip.duration:g} s. Choose times within that."
        )
    if not 1 <= columns <= MOST_COLUMNS:
        raise KinesicError(f"A contact sheet has 1 to {MOST_COLUMNS} columns; got {columns}.")
    times = np.sort(at) if at else telling_times(clip, columns, [mark.time for mark in marks])
    shown = poses(clip, times)
    faults = [showing(marks, time) for time in times.tolist()]
    framings = [frame(shown, view) for view in _ROWS]

    pitch = min((_WIDTH - _GAP) // columns, _WIDEST_COLUMN)
    width, label_width = pitch - _GAP, pitch - 3 * _GAP
    scale = min(min(width / f.width, _TALLEST_FIGURE / f.height) for f in framings)
    height = round(scale * framings[0].height) + EXTRA_HEIGHT
    footer = _TIME + max(labels_height(fault, label_width) for fault in faults) + _GAP
    size = (_GAP + pitch * columns, _TITLE + len(_ROWS) * (_HEADING + height) + footer)
    sheet = Image.new("RGB", size, PAPER)

    _draw_title(sheet, clip)
    lefts = range(_GAP, sheet.width, pitch)
    top = _TITLE
    for framing in framings:
        write(sheet, (2 * _GAP, top + 4), _ROWS[framing.view], 13, FAINT)
        top += _HEADING
        for index, left in enumerate(lefts):
            panel = draw_panel(shown[index], framing, index, scale, (width, height), faults[index])
            sheet.paste(panel, (left, top))
        top += height
    digits = 2 if clip.duration >= 0.5 else 3
    for left, time, fault in zip(lefts, times, faults, strict=True):
        write(sheet, (left + width / 2, top + 3), f"{time:.{digits}f} s", 16, INK, "ma")
        draw_labels(sheet, (left + _GAP, top + _TIME), label_width, fault)

    file = BytesIO()
    sheet.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _draw_title(sheet: Image.Image, clip: Clip) -> None:
    facts = f"{clip.duration:.4g} s" + (", loops" if clip.loop else "")
    room = sheet.width - round(text_width(facts, 16)) - 8 * _GAP
    write(sheet, (2 * _GAP, 26), wrap(clip.name, 20, room)[0], 20, INK, "ls")
    write(sheet, (sheet.width - 2 * _GAP, 26), facts, 16, INK, "rs")
