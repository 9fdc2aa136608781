"""A sample's clip as the web player takes it."""

from functools import lru_cache
from typing import Any

from ..motion import parse
from ..viewer.web import pack_clip
from .records import Sample

_MOST_FRAMES = 600
"""A clip too long for this many plays at a lower rate."""


def packed(sample: Sample) -> dict[str, Any] | None:
    return None if sample.clip is None else _packed(sample.clip, sample.condition.format)


@lru_cache(maxsize=64)
def _packed(text: str, format: str) -> dict[str, Any]:
    clip = parse(text, format).clip()
    return pack_clip(clip, min(clip.fps, _MOST_FRAMES / clip.duration))
