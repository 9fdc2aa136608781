"""A heat map of where the skin is faulty: at rest, and in the worst poses."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...motion import rotations as rot
from ...motion.arrays import UP, Floats, Indices, Quats, Vectors
from ...viewer.lettering import FAINT, PAPER, wrap, write
from ...viewer.raster import rasterise
from ..deform import Blend
from ..figure import Figure
from ..surface import Surface
from .score import Quality

_PANEL, _HEADER, _COLUMNS = 360, 34, 3
_RAMP = np.array([(208, 214, 222), (250, 214, 90), (240, 130, 40), (200, 24, 40)])
_HOTTEST = 6.0
"""Red is where the loss is so dense that a whole body like it would lose this much of Q."""


def heat_map(
    figure: Figure, score: Quality, poses: Quats, names: Sequence[str], blend: Blend
) -> bytes:
    """Return a PNG: the front and the back at rest, with each vertex's worst, then four poses."""
    surface = figure.surface
    density = score.losses * len(poses) * surface.areas.sum() / surface.areas / _HOTTEST
    worst = density.max(axis=0)
    panels = [("front", surface.vertices, worst, 0.0), ("back", surface.vertices, worst, 180.0)]
    for pose in map(int, np.argsort(-score.losses.sum(axis=1))[:4]):
        matrices = figure.skeleton.pose(poses[pose, None])[0]
        posed = blend(surface.vertices, figure.weights, matrices)
        panels.append((names[pose], posed, density[pose], 35.0))
    rows = -(-len(panels) // _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * _PANEL, _HEADER + rows * _PANEL), PAPER)
    for index, (name, vertices, heat, turn) in enumerate(panels):
        left, top = index % _COLUMNS * _PANEL, _HEADER + index // _COLUMNS * _PANEL
        turned = rot.rotate(rot.about(UP, np.radians(turn)), vertices)
        sheet.paste(_panel(turned, surface.triangles, heat), (left, top))
        write(sheet, (left + 10, top + 4), wrap(name, 14, _PANEL - 20)[0], 14, FAINT)
    write(sheet, (10, 8), f"Q {score.q:.3f}. Grey skin is sound, yellow strained, red faulty.", 16)
    content = io.BytesIO()
    sheet.save(content, "PNG")
    return content.getvalue()


def _panel(vertices: Vectors, triangles: Indices, heat: Floats) -> Image.Image:
    """Draw both sides of every triangle at twice the size, and shrink that to smooth the edges."""
    size, low, high = 2 * _PANEL, vertices.min(axis=0), vertices.max(axis=0)
    scale = 0.9 * size / max(1.9, *(high - low)[:2])
    depth = 30_000 / max((high - low)[2], 1.0)
    points = (vertices - (low + high) / 2) * (scale, -scale, depth) + (size / 2, size / 2, 16_000)
    both = np.vstack([triangles, triangles[:, ::-1]])
    light = 0.45 + 0.55 * np.abs(Surface(vertices, triangles).normals @ (0.3, 0.4, 0.866))
    (nearness, shades), (_, heats) = (
        rasterise(points, 1 + 253 * values.clip(0, 1), both, np.zeros(len(both), int), (size, size))
        for values in (light, heat)
    )
    stops = np.linspace(0, 255, len(_RAMP))
    colours = np.dstack([np.interp(heats, stops, channel) for channel in _RAMP.T])
    pixels = np.where(nearness[..., None] > 0, colours * shades[..., None] / 255, PAPER)
    return Image.fromarray(pixels.astype(np.uint8)).reduce(2)
