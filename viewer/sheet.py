"""The contact sheet: a clip's telling moments side by side, for a person or a model to read."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..motion.arrays import Floats
from ..motion.clip import Clip
from ..motion.document import Document
from ..motion.errors import KinesicError
from .camera import action_side, axes_on
from .closeups import draw_face, draw_from_above, draw_hand, face_times, hand_shapes, level_circle
from .framing import Line, lay_out
from .lettering import FAINT, INK, PAPER, text_width, wrap, write
from .marks import Mark, Numbered, draw_labels, labels_height, showing
from .moments import telling_times
from .overhead import best_seen
from .panel import EXTRA_HEIGHT, draw_panel
from .pose import DrawnBody, Pose, on_body, poses
from .trails import trails

if TYPE_CHECKING:
    from ..motion.rigs.character import Character

MOST_COLUMNS = 12

_WIDTH = 1200
_WIDEST_COLUMN = 400
_GAP = 4
_TITLE, _NOTE, _TIME = 34, 18, 22
_CLOSE_UP = 148


def contact_sheet(
    clip: Clip | Document,
    marks: Sequence[Mark] = (),
    *,
    columns: int = 6,
    at: Sequence[float] = (),
    character: DrawnBody = None,
) -> bytes:
    """Return a PNG, at most 1200 pixels wide, of a clip from the front and from its busier side.

    The columns are its held and extreme poses and the times of the first `marks`, which come worst
    first; or else the seconds in `at`. A `character` plays it in place of the mannequin.
    """
    (clip, character), columns = on_body(clip, character), len(at) or columns
    if not all(0 <= time <= clip.duration for time in at):
        raise KinesicError(
            f"The clip runs from 0 to {clip.duration:g} s. Choose times within that."
        )
    if not 1 <= columns <= MOST_COLUMNS:
        raise KinesicError(f"A contact sheet has 1 to {MOST_COLUMNS} columns; got {columns}.")
    times = np.sort(at) if at else telling_times(clip, columns, [mark.time for mark in marks])
    shown = [
        replace(pose, trails=ways)
        for pose, ways in zip(poses(clip, times, character), trails(clip, times), strict=True)
    ]
    width = min(_WIDTH, _GAP + _WIDEST_COLUMN * columns)
    stamps = [_stamp(clip, time) for time in times.tolist()]
    faults = [showing(marks, time) for time in times.tolist()]

    headings = {
        "front": "FRONT view. L and R are the character's own sides.",
        "side": f"SIDE view, from the character's {action_side(clip).upper()}. "
        "The arrow at the top is forward for the hips.",
    }
    strips = [_title(clip, width), *_note(_legend(clip, shown, character), width)]
    for view, heading in headings.items():
        strips += _note(heading, width)
        axes = axes_on(clip, view)
        seen = [best_seen(pose, axes) for pose in shown]
        for line in lay_out(seen, axes, width - _GAP):
            strips.append(_figures(line, seen, stamps, faults, labelled=view == "side"))
    strips += _close_ups(clip, character, shown, times, width, others=not at)
    return _stacked(strips, width)


def _stamp(clip: Clip, time: float) -> str:
    return f"{time:.{2 if clip.duration >= 0.5 else 3}f} s"


def _title(clip: Clip, width: int) -> Image.Image:
    strip = Image.new("RGB", (width, _TITLE), PAPER)
    facts = f"{clip.duration:.4g} s" + (", loops" if clip.loop else "")
    room = width - round(text_width(facts, 16)) - 8 * _GAP
    write(strip, (2 * _GAP, 26), wrap(clip.name, 20, room)[0], 20, INK, "ls")
    write(strip, (width - 2 * _GAP, 26), facts, 16, INK, "rs")
    return strip


def _legend(clip: Clip, shown: Sequence[Pose], character: "Character | None") -> str:
    """Say who is drawn, and what the colours mean that the sheet has."""
    notes = []
    if character:
        from .likeness import has_mesh

        stand_in = "" if has_mesh(character) else ", drawn as the mannequin for want of a mesh"
        notes.append(f"On {character.name}{stand_in}.")
    if props := dict.fromkeys(prop.name for prop in clip.props):
        tipped = any(prop.shape in ("stick", "cup") for prop in clip.props)
        notes.append(f"Violet: {', '.join(props)}{', green at the tip' * tipped}.")
    if supports := dict.fromkeys(s.on for s in clip.supports if s.on != "floor"):
        notes.append(f"Grey: {', '.join(supports)}.")
    if any(pose.trails for pose in shown):
        notes.append("Blue line: the path that led to the pose.")
    return " ".join(notes)


def _note(text: str, width: int) -> list[Image.Image]:
    """Return a strip for each line of some text."""
    strips = []
    for line in wrap(text, 13, width - 4 * _GAP, 3) if text else ():
        strips.append(Image.new("RGB", (width, _NOTE), PAPER))
        write(strips[-1], (2 * _GAP, 1), line, 13, FAINT)
    return strips


def _figures(
    line: Line,
    shown: Sequence[Pose],
    stamps: Sequence[str],
    faults: Sequence[Numbered],
    *,
    labelled: bool,
) -> Image.Image:
    """Draw a line of panels, each over its time, and over its faults if it is `labelled`."""
    widths = [right - left - _GAP for left, right in pairwise(line.edges)]
    panels = list(zip(line.columns, line.edges, widths, strict=False))
    height = round(line.scale * line.framing.height) + EXTRA_HEIGHT
    labels = max(labels_height(faults[column], width - _GAP) for column, _, width in panels)
    strip = Image.new("RGB", (line.edges[-1] + _GAP, height + _TIME + labels * labelled), PAPER)
    for index, (column, left, width) in enumerate(panels):
        size, fault = (width, height), faults[column]
        panel = draw_panel(shown[column], line.framing, index, line.scale, size, fault)
        strip.paste(panel, (_GAP + left, 0))
        write(strip, (_GAP + left + width / 2, height + 1), stamps[column], 16, INK, "ma")
        if labelled:
            draw_labels(strip, (2 * _GAP + left, height + _TIME), width - _GAP, fault)
    return strip


def _close_ups(
    clip: Clip,
    character: "Character | None",
    shown: Sequence[Pose],
    times: Floats,
    width: int,
    *,
    others: bool,
) -> list[Image.Image]:
    """Return a heading and a row of close-ups, or nothing if none is called for."""
    pictures, heading, size = [], "CLOSE-UPS.", _CLOSE_UP - _GAP
    circle = level_circle(shown)
    room = (width - _GAP) // _CLOSE_UP - bool(circle)
    faces = face_times(clip, times, room // 2, others=others) if _has_face(character) else []
    hands = hand_shapes(clip, times, room - len(faces), others=others)
    if faces:
        heading += " The face is seen from straight ahead, wherever it is turned."
        for time, pose in zip(faces, poses(clip, np.array(faces), character), strict=True):
            pictures.append((draw_face(pose, clip.rig, size), "face", time))
    if hands:
        heading += " A hand is seen from its palm or thumb, wherever those face."
        posed = poses(clip, np.array([time for time, _, _ in hands]), character)
        for (time, side, pinches), pose in zip(hands, posed, strict=True):
            pictures.append((draw_hand(pose, side, size, pinches=pinches), f"{side} hand", time))
    if circle:
        index, trail = circle
        pictures.append((draw_from_above(shown[index], trail, size), "from above", times[index]))
    strip = Image.new("RGB", (width, size + _TIME), PAPER)
    for index, (picture, what, time) in enumerate(pictures):
        left = _GAP + index * _CLOSE_UP
        strip.paste(picture, (left, 0))
        write(strip, (left + size / 2, size + 2), f"{what}, {_stamp(clip, time)}", 14, INK, "ma")
    return [*_note(heading, width), strip] if pictures else []


def _has_face(character: "Character | None") -> bool:
    if character is None or character.face.table:
        return True
    from .likeness import has_mesh

    return not has_mesh(character)


def _stacked(strips: Sequence[Image.Image], width: int) -> bytes:
    tops = np.cumsum([0, *(strip.height for strip in strips)]).tolist()
    sheet, file = Image.new("RGB", (width, tops[-1] + _GAP), PAPER), BytesIO()
    for strip, top in zip(strips, tops, strict=False):
        sheet.paste(strip, (0, top))
    sheet.save(file, "PNG", compress_level=3)
    return file.getvalue()
