"""What the scripts that record the manual's pictures share."""

from io import BytesIO

import numpy as np
from PIL import Image


def as_gif(frames: list[Image.Image], milliseconds: int, colours: int) -> bytes:
    # One palette for all frames, so that nothing flickers and only what moves is stored.
    sheet = Image.fromarray(np.vstack(frames[:: max(1, len(frames) // 8)]))
    palette = sheet.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    file = BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=milliseconds,
        loop=0,
        optimize=True,
    )
    return file.getvalue()
