"""One picture of the mannequin: shaded, outlined and standing on a floor."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from ..motion.arrays import Floats, Vectors, unit
from ..motion.mannequin import COLOURS, Paint, mannequin
from .camera import Camera, Pose, view_axes
from .lettering import FAINT, PAPER, write
from .raster import rasterise

FLOOR = (226, 224, 218)
FLOOR_ROOM = 16
"""The pixels that a picture needs below the figure for the floor's numbers."""

_SAMPLES = 2
"""Samples along each side of a pixel."""
_DEPTH_STEPS = 4000
"""Steps of nearness a metre."""
_OUTLINE_GAP = 0.035
"""A surface this many metres in front of its neighbour gets a dark edge."""
_KEY_LIGHT = unit(np.array([-0.45, 0.6, 0.66]))
_TICK = 0.25


def shades(levels: Floats) -> Floats:
    """Return each paint under light levels within 0..1, as sRGB: (n,) -> (paints, n, 3)."""
    colours = np.array([COLOURS[paint] for paint in Paint], dtype=float)
    return np.minimum(colours[:, None] * (0.25 + 0.87 * levels)[:, None], 255.0)


def _colour_table() -> NDArray[np.uint32]:
    """Return RGBA, packed in one number, for `256 * (paint + 1) + level`; below that, clear."""
    table = np.zeros((len(Paint) + 1, 256, 4), dtype=np.uint8)
    table[1:, :, :3], table[1:, :, 3] = shades(np.linspace(0, 1, 256)), 255
    return table.view(np.uint32).ravel()


_COLOUR_TABLE = _colour_table()


def draw_figure(pose: Pose, camera: Camera) -> Image.Image:
    """Return an RGB picture of the camera's size."""
    picture = Image.new("RGB", camera.size, PAPER)
    points = camera.project(pose.vertices)
    _draw_floor(picture, pose, camera, points[:, 0])

    low = np.maximum(np.floor(points[:, :2].min(axis=0)) - 1, 0).astype(int)
    high = np.minimum(np.ceil(points[:, :2].max(axis=0)) + 1, camera.size).astype(int)
    if (high > low).all():
        width, height = (high - low).tolist()
        body = _body(points - (*low, 0), pose.normals @ view_axes(camera.view), (width, height))
        picture.paste(body, (int(low[0]), int(low[1])), body)
    return picture


def _body(points: Floats, normals: Vectors, size: tuple[int, int]) -> Image.Image:
    """Return the body alone as RGBA, from projected points and normals in the view's axes."""
    mesh = mannequin()
    key = np.clip((normals @ _KEY_LIGHT + 0.35) / 1.35, 0, 1)
    light = 0.3 + 0.54 * key + 0.15 * np.clip(normals[:, 2], 0, 1)
    scaled = (points - (0, 0, points[:, 2].min() - 1)) * (_SAMPLES, _SAMPLES, _DEPTH_STEPS)
    fine = (size[0] * _SAMPLES, size[1] * _SAMPLES)
    nearness, colour = rasterise(scaled, 255 * light, mesh.triangles, mesh.paints + 1, fine)

    # Without an edge, an arm in front of the other arm or a leg in front of a leg is lost.
    gap = int(_OUTLINE_GAP * _DEPTH_STEPS)
    down, right = np.diff(nearness, axis=0), np.diff(nearness, axis=1)
    edge = np.zeros(nearness.shape, dtype=bool)
    edge[1:] |= down > gap
    edge[:-1] |= down < -gap
    edge[:, 1:] |= right > gap
    edge[:, :-1] |= right < -gap
    colour[edge] = colour[edge] & 0xFF00 | 40

    image = Image.frombytes("RGBa", fine, _COLOUR_TABLE.take(colour).tobytes())
    return image.reduce(_SAMPLES).convert("RGBA")


def _draw_floor(picture: Image.Image, pose: Pose, camera: Camera, columns: Floats) -> None:
    """Draw the floor with ticks that are fixed to the world, so that travel shows."""
    width, height = camera.size
    draw = ImageDraw.Draw(picture)
    level = height / 2 + (pose.hips[1] + camera.centre[1]) * camera.scale
    if not 0 <= level < height:
        write(picture, (4, height - 16), f"hips at {pose.hips[1]:.3g} m height", 11, FAINT)
        return
    floor = round(level)
    draw.rectangle((0, floor, width, height), FLOOR)
    _draw_shadow(picture, floor, columns, pose.vertices[:, 1] + pose.hips[1], camera.scale)
    draw.line((0, floor, width, floor), FAINT)

    middle = float(pose.hips @ view_axes(camera.view)[:, 0] + camera.centre[0])
    nearest, reach = round(middle / _TICK), math.ceil(width / 2 / camera.scale / _TICK)
    for tick in range(nearest - reach, nearest + reach + 1):
        x = round(width / 2 + (tick * _TICK - middle) * camera.scale)
        if 0 <= x < width:
            draw.line((x, floor, x, floor + (3 if tick % 2 else 6)), FAINT)
        numbered = tick % (2 if camera.scale > 90 else 4) == 0
        if numbered and 16 <= x < width - 16:
            write(picture, (x, floor + 7), f"{tick * _TICK:g} m", 10, FAINT, "ma")


def _draw_shadow(
    picture: Image.Image, floor: int, columns: Floats, heights: Floats, scale: float
) -> None:
    """Darken the floor under the body, most where it is nearest, so that a jump shows."""
    width, depth = picture.width, max(3, round(0.05 * scale))
    darkness = np.zeros(width)
    closeness = 0.25 + 0.75 * np.exp(-np.abs(heights) / 0.12)
    spread = np.clip(columns[:, None] + scale * np.linspace(-0.02, 0.02, 5), 0, width - 1)
    np.maximum.at(darkness, spread.astype(int).ravel(), closeness.repeat(5))
    fade = np.linspace(1, 0, depth)[:, None]
    mask = Image.fromarray((150 * darkness * fade).astype(np.uint8))
    picture.paste((60, 60, 66), (0, floor), mask.filter(ImageFilter.GaussianBlur((scale / 50, 0))))
