"""Trails as thin lines that fade toward their start, and end in an arrow."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from ..motion.arrays import Floats, distances_along, length, unit
from .camera import Camera
from .lettering import PAPER, Colour, write
from .trails import Trail

BLUE: Colour = (10, 70, 255)

_FINE = 2
"""Lines are drawn this many times too large and shrunk, since Pillow's have jagged edges."""
_LINE, _HALO, _ARROW = 2, 4, 9
"""Pixels."""
_BADGE = 15, 9
"""Half the pixels across and down that a count takes."""
_COVERING = 400
"""A count goes up to these pixels from its trail rather than wholly cover something."""
_FADED, _HIDDEN = 0.5, 0.45
"""How strong a line is at its start, and where something is in front of it."""
_INSIDE = 0.09
"""A trail runs within its part, so only what is these metres in front of it hides it."""


def draw_trails(
    picture: Image.Image,
    trails: Sequence[Trail],
    camera: Camera,
    depth: NDArray[np.float32] | None = None,
) -> None:
    """Draw trails over a picture, faintly where its `depth` says that they are hidden."""
    counts = []
    for trail in trails:
        points = camera.project(trail.points)
        # A line that left the picture and came back would look like two.
        outside = length(points[:, :2] - points[:, :2].clip(0, np.subtract(picture.size, 1))) > 0
        stop = np.flatnonzero(~outside).max(initial=0) + 1
        points = points[np.flatnonzero(outside[:stop]).max(initial=-1) + 1 : stop]
        along = distances_along(points[:, :2])
        if along.max(initial=0) < 1.5 * _ARROW:
            continue
        strength = _FADED + (1 - _FADED) * along / along[-1]
        if depth is not None:
            x, y = points[:, :2].astype(int).T
            strength *= np.where(depth[y, x] > points[:, 2] + _INSIDE, _HIDDEN, 1.0)
        _stroke(picture, points[:, :2], along, strength)
        if trail.count:
            counts.append((trail.count, points[:, :2].mean(axis=0)))
    for count, middle in counts:
        place = _clearing(picture, middle)
        box = [*(place - _BADGE).tolist(), *(place + _BADGE).tolist()]
        ImageDraw.Draw(picture).rounded_rectangle(box, 4, PAPER)
        write(picture, (place[0], place[1]), count, 16, BLUE, "mm")


def _clearing(picture: Image.Image, near: Floats) -> Floats:
    """Return the pixel, as `near` as may be, at which a count hides nothing that is drawn."""
    drawn = Image.fromarray((np.asarray(picture) != PAPER).any(axis=-1).astype(np.uint8) * 255)
    covered = np.asarray(drawn.filter(ImageFilter.BoxBlur(_BADGE))) / 255
    y, x = np.indices(covered.shape)
    cost = np.hypot(x - near[0], y - near[1]) + _COVERING * np.sqrt(covered)
    # The top of a panel is for its signs.
    across, down = _BADGE
    inside = (x > across) & (x < picture.width - across) & (y > 3 * down) & (y < y.max() - down)
    best = np.where(inside, cost, np.inf).argmin()
    return np.array([x.flat[best], y.flat[best]], dtype=float)


def _stroke(picture: Image.Image, points: Floats, along: Floats, strength: Floats) -> None:
    corner = (points.min(axis=0) - _ARROW).clip(0, picture.size).astype(int)
    size = (points.max(axis=0) + _ARROW).clip(0, picture.size).astype(int) + 1 - corner
    fine = (points - corner) * _FINE
    way = unit(fine[-1] - fine[np.searchsorted(along, along[-1] - _ARROW) - 1]) * _ARROW * _FINE
    wing = 0.45 * way[::-1] * (1, -1)
    arrow = (fine[-1] + [0.3 * way, wing - 0.7 * way, -wing - 0.7 * way]).ravel().tolist()
    steps = np.hstack([fine[:-1], fine[1:]]).tolist()
    for colour, width, most in ((PAPER, _HALO, 150), (BLUE, _LINE, 255)):
        mask = Image.new("L", tuple((size * _FINE).tolist()))
        draw = ImageDraw.Draw(mask)
        for step, level in zip(steps, (most * strength[1:]).astype(int).tolist(), strict=True):
            draw.line(step, level, width * _FINE)
        draw.polygon(arrow, int(most * strength[-1]))
        picture.paste(colour, tuple(corner.tolist()), mask.reduce(_FINE))
