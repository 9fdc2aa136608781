"""Text in pictures, in Pillow's built-in font so that it looks the same on every machine."""

import unicodedata
from functools import cache, lru_cache
from typing import TypeAlias

from PIL import Image, ImageDraw, ImageFont

Colour: TypeAlias = tuple[int, int, int]

PAPER: Colour = (250, 249, 246)
INK: Colour = (34, 36, 42)
FAINT: Colour = (120, 120, 124)

_LONGEST = 200
_EXTRA = "°±…"
"""What the font has beyond ASCII that labels are likely to use."""
_PLAIN = str.maketrans("\u2010\u2013\u2014\u2212\u2018\u2019\u201c\u201d", "----''\"\"")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def legible(text: str) -> str:
    """Return anyone's text on one line, of bounded length, in characters that the font has."""
    letters = []
    for character in " ".join(text[:_LONGEST].translate(_PLAIN).split()):
        base = character if character in _EXTRA else unicodedata.normalize("NFD", character)[0]
        if not unicodedata.combining(base):
            letters.append(base if " " <= base <= "~" or base in _EXTRA else "?")
    return "".join(letters)


def text_width(text: str, size: int) -> float:
    """Return the pixels that a line of legible text takes."""
    return _font(size).getlength(text)


@lru_cache(maxsize=256)
def wrap(text: str, size: int, width: int, lines: int = 1) -> tuple[str, ...]:
    """Make text legible and break it into at most `lines` that fit `width` pixels."""
    text = legible(text)
    if text_width(text, size) <= width:
        return (text,)
    fits = 0
    while text_width(text[: fits + 1] + "…", size) <= width:
        fits += 1
    if lines == 1:
        return (text[:fits].rstrip() + "…",)
    cut = space if (space := text.rfind(" ", 0, fits + 1)) > 2 else fits
    return (text[:cut], *wrap(text[cut:], size, width, lines - 1))


def write(
    picture: Image.Image,
    place: tuple[float, float],
    text: str,
    size: int,
    colour: Colour = INK,
    anchor: str = "la",
) -> None:
    """Draw one line of legible text. `anchor` is Pillow's; the default is the top left."""
    ImageDraw.Draw(picture).text(place, text, colour, _font(size), anchor)
