"""A clip as a looping GIF that plays at its real speed."""

from collections.abc import Iterator, Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from ..motion.arrays import Floats
from ..motion.clip import Clip
from ..motion.document import Document
from ..motion.errors import KinesicError, quote
from .camera import axes_on
from .figure import FLOOR
from .framing import frame
from .lettering import INK, PAPER, wrap, write
from .marks import AMBER, RED, Mark, draw_labels, labels_height, showing
from .panel import EXTRA_HEIGHT, draw_panel
from .pose import DrawnBody, Pose, on_body, poses
from .shading import shades

MOST_FRAMES = 150
"""A longer clip keeps its speed and gets fewer frames a second."""

_LONGEST = 600.0
"""Seconds. A still clip becomes one frame, and GIF cannot hold a frame for much longer."""
_SHORTEST_FRAME = 2
"""Hundredths of a second. Browsers slow shorter frames down to a tenth."""
_MOST_SHADES = 230
"""What a GIF's 256 colours leave beside the paper and the inks."""
_TITLE, _CLOCK, _GAP = 22, 64, 4


def animated_gif(
    clip: Clip | Document,
    marks: Sequence[Mark] = (),
    *,
    views: Sequence[str] = ("front", "side"),
    height: int = 320,
    fps: float = 15,
    character: DrawnBody = None,
) -> bytes:
    """Return a GIF, `height` pixels high, with one to three of `VIEWS` side by side.

    `marks` come worst first. `fps` is an upper bound: GIF allows 50, and long clips get fewer.
    A `character` plays the clip in place of the mannequin.
    """
    clip, character = on_body(clip, character)
    _check(clip, views, height, fps)
    hundredths = max(round(100 * clip.duration), _SHORTEST_FRAME)
    count = max(1, round(min(clip.duration * fps, MOST_FRAMES, hundredths // _SHORTEST_FRAME)))
    # Rounding each frame's start, and not its length, keeps the errors from adding up.
    starts = np.arange(count + 1) * hundredths // count
    shown = poses(clip, starts[:-1] / 100, character)
    palette = _palette(shown)
    first, *others = (
        picture.quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in _pictures(clip, shown, marks, views, height, starts / 100)
    )
    file = BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=(10 * np.diff(starts)).tolist(),
        loop=0,
        palette=bytes(palette.getpalette() or ()),
        optimize=True,
    )
    return file.getvalue()


def _check(clip: Clip, views: Sequence[str], height: int, fps: float) -> None:
    if isinstance(views, str) or not 1 <= len(views) <= 3:
        raise KinesicError('A GIF takes a list of one to three views, such as ["front", "side"].')
    if not 120 <= height <= 1080:
        raise KinesicError(f"A GIF's height must be within 120..1080 pixels; got {height}.")
    if not fps > 0:
        raise KinesicError(f"A GIF's frame rate must be above 0; got {fps}.")
    if clip.duration > _LONGEST:
        raise KinesicError(
            f"{quote(clip.name)} lasts {clip.duration:g} s, and a GIF at most {_LONGEST:g} s. "
            "Make a contact sheet, or cut the clip."
        )


def _pictures(
    clip: Clip,
    shown: Sequence[Pose],
    marks: Sequence[Mark],
    views: Sequence[str],
    height: int,
    starts: Floats,
) -> Iterator[Image.Image]:
    """Draw a frame for each of `starts`, in seconds, but the last, which is when the GIF ends."""
    times = starts[:-1].tolist()
    framings = [frame(shown, axes_on(clip, view)) for view in views]
    # A fault shows in the frame during which it happens, however brief it is.
    halves = (np.diff(starts) / 2).tolist()
    faults = [showing(marks, t + half, half + 0.005) for t, half in zip(times, halves, strict=True)]

    panel_height = height - _TITLE
    scale = (panel_height - EXTRA_HEIGHT) / framings[0].height
    width = round(max(0.6 * height, scale * max(framing.width for framing in framings)))
    whole = width * len(views) + _GAP * (len(views) - 1)
    footer = min(max(labels_height(fault, whole - 2 * _GAP) for fault in faults), height // 4)
    scale *= 1 - footer / (panel_height - EXTRA_HEIGHT)
    size = (width, panel_height - footer)

    blank = Image.new("RGB", (whole, height), PAPER)
    write(blank, (_GAP, 3), wrap(clip.name, 14, max(whole - _CLOCK, 16))[0], 14)
    for index, (time, pose, fault) in enumerate(zip(times, shown, faults, strict=True)):
        picture = blank.copy()
        write(picture, (whole - _GAP, 3), f"{time:.1f} s", 14, INK, "ra")
        for column, framing in enumerate(framings):
            panel = draw_panel(pose, framing, index, scale, size, fault)
            picture.paste(panel, (column * (width + _GAP), _TITLE))
        draw_labels(picture, (_GAP, height - footer), whole - 2 * _GAP, fault)
        yield picture


def _palette(shown: Sequence[Pose]) -> Image.Image:
    """Return one palette for all frames, so that nothing flickers."""
    used = {id(s.colours): s.colours for pose in shown for s in pose.shells}
    paints = np.concatenate(list(used.values()))
    edges = (shades(paints, np.array([0.3])) + np.array(PAPER)) / 2
    lit = np.hstack([shades(paints, np.linspace(0.16, 1.0, 16)), edges]).reshape(1, -1, 3)
    fewer = Image.fromarray(lit.round().astype(np.uint8)).quantize(_MOST_SHADES)
    body = np.asarray(fewer.convert("RGB"))[0]
    inks = [np.linspace(ink, PAPER, 4, endpoint=False) for ink in (RED, AMBER)]
    greys = np.linspace(INK, FLOOR, 14)
    colours = np.concatenate([[PAPER], body, *inks, greys]).round().astype(np.uint8)
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.unique(colours, axis=0).tobytes())
    return palette
