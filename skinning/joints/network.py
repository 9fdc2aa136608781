"""The network for joints: a small U-Net on depth pictures, each cell of which votes for each joint.

Pictures do not care how a mesh is cut up, wound or filled inside, which graphs over vertices do.
The forward pass is written once, for numpy arrays and PyTorch tensors alike.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

from ...motion.arrays import Floats, Vectors
from ...motion.body.bones import BODY_BONES
from ..parameters import Parameters

PIXELS, CELLS, CHANNELS = 64, 16, 7


class Layer(NamedTuple):
    """A convolution. All but the last are followed by a rectifier."""

    inputs: int
    outputs: int
    kernel: int = 3
    stride: int = 1
    enlarge: bool = False
    """Whether each cell of its output becomes four."""


LAYERS = {
    "in32": Layer(CHANNELS, 24, stride=2),
    "in16": Layer(24, 48, stride=2),
    "at16": Layer(48, 48),
    "in8": Layer(48, 64, stride=2),
    "at8": Layer(64, 64),
    "in4": Layer(64, 96, stride=2),
    "at4": Layer(96, 96),
    "again4": Layer(96, 96),
    "up8": Layer(96, 64, kernel=1, enlarge=True),
    "out8": Layer(64, 64),
    "up16": Layer(64, 48, kernel=1, enlarge=True),
    "out16": Layer(48, 64),
    "votes": Layer(64, 4 * BODY_BONES + 1, kernel=1),
}

_MIDDLES = (np.arange(CELLS, dtype=np.float32) + 0.5) / CELLS * 2 - 1
CELL_CENTRES = np.stack([_MIDDLES.repeat(CELLS), np.tile(_MIDDLES, CELLS), np.zeros(CELLS**2, "f")])
"""(3, cells)"""
_PLACES = np.indices((PIXELS, PIXELS), np.float32) / (PIXELS / 2) - 1


def forward(pictures: Any, layer: Callable[[str, Any], Any]) -> tuple[Any, Any, Any]:
    """Run pictures (n, CHANNELS, PIXELS, PIXELS) through the layers.

    Return the logit of each cell's say in each joint (n, joints, 1, cells), its offset to it
    (n, joints, 3, cells), and a verdict (n,): the logit that this is an upright humanoid, which is
    higher still for its front than for its back.
    """
    fine = layer("in16", layer("in32", pictures))
    fine = fine + layer("at16", fine)
    middle = layer("in8", fine)
    middle = middle + layer("at8", middle)
    coarse = layer("in4", middle)
    coarse = coarse + layer("again4", layer("at4", coarse))
    middle = layer("out8", middle + layer("up8", coarse))
    out = layer("votes", layer("out16", fine + layer("up16", middle)))
    votes = out[:, 1:].reshape(len(out), BODY_BONES, 4, -1)
    return 3 * votes[:, :, :1], 0.1 * votes[:, :, 1:], 4 * out[:, 0].mean((1, 2))


def predict(pictures: Floats, parameters: Parameters) -> tuple[Vectors, Floats]:
    """Return the joints in each picture's space (n, joints, 3), and the verdicts (n,)."""
    kernels = {
        name: parameters[f"{name}.weight"].transpose(2, 3, 1, 0).reshape(-1, shape.outputs)
        for name, shape in LAYERS.items()
    }

    def layer(name: str, x: Floats) -> Floats:
        inputs, _, kernel, stride, enlarge = LAYERS[name]
        # With the channels last, each window is a few long runs, and is far quicker to copy.
        size, edge = x.shape[-1], kernel // 2
        padded = np.zeros((len(x), size + 2 * edge, size + 2 * edge, inputs), x.dtype)
        padded[:, edge : edge + size, edge : edge + size] = x.transpose(0, 2, 3, 1)
        windows = sliding_window_view(padded, (kernel, kernel, inputs), axis=(1, 2, 3))
        windows = windows[:, ::stride, ::stride]
        x = windows.reshape(-1, len(kernels[name])) @ kernels[name]
        x += parameters[f"{name}.bias"]
        x = (x if name == "votes" else np.maximum(x, 0, out=x)).reshape(*windows.shape[:3], -1)
        return (x.repeat(2, axis=1).repeat(2, axis=2) if enlarge else x).transpose(0, 3, 1, 2)

    says, offsets, verdicts = forward(pictures, layer)
    return (softmax(says, axis=-1) * (CELL_CENTRES + offsets)).sum(axis=-1), verdicts


def framing(points: Vectors, fill: float) -> tuple[Vectors, float]:
    """Return the centre and the half-width of a square picture of which points `fill` a share."""
    x, y, z = np.ascontiguousarray(points.T)
    centre = np.array([(x.min() + x.max()) / 2, (y.min() + y.max()) / 2, z.mean()])
    return centre, max(float(np.ptp(x)), float(np.ptp(y)), 1e-9) / 2 / fill


def picture(points: Vectors) -> Floats:
    """Draw points within -1..1 as seen along Z: (n, 3) -> (CHANNELS, PIXELS, PIXELS), by x and y.

    The channels are cover, the front and back depths, where in each pixel its points lie, and
    where the pixel is.
    """
    x, y, z = np.ascontiguousarray(points.T, dtype=np.float32)
    x, y = ((axis + 1) * (PIXELS / 2) for axis in (x, y))
    column, row = (axis.astype(np.intp).clip(0, PIXELS - 1) for axis in (x, y))
    pixel = column * PIXELS + row
    counts = np.bincount(pixel, minlength=PIXELS**2)
    depths = np.full((2, PIXELS**2), -1, np.float32)
    np.maximum.at(depths[0], pixel, z)
    np.maximum.at(depths[1], pixel, -z)
    within = [np.bincount(pixel, part - 0.5, PIXELS**2) for part in (x - column, y - row)]
    seen = counts > 0, 6 * depths * (counts > 0), np.divide(within, counts.clip(1) / 3)
    return np.vstack([np.vstack(seen, dtype=np.float32).reshape(-1, PIXELS, PIXELS), _PLACES])


def turned(drawn: Floats, turn: Floats) -> Floats:
    """Return `picture(points @ turn.T)` from `picture(points)`, in a fraction of the time.

    `turn` (3, 3) may swap X and Y, and reverse any axis.
    """
    if turn[0, 0] == 0:
        drawn = drawn[[0, 1, 2, 4, 3]].swapaxes(1, 2)
    x, y, z = turn.sum(axis=1).astype(int)
    cover, *depths, aside, above = drawn[:5, ::x, ::y]
    return np.array([cover, *depths[::z], x * aside, y * above, *_PLACES], np.float32)
