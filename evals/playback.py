"""Samples' clips as the web player takes them."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from ..motion import KinesicError, parse
from ..viewer.web import pack_clip
from .records import Sample

_MOST_FRAMES = 600
"""A clip too long for this many plays at a lower rate."""


def packed(
    samples: Sequence[Sample], executor: Executor | None = None
) -> list[dict[str, Any] | None]:
    """Return each sample's clip, or None where it has none. Equal clips are solved once."""
    wanted = [(sample.clip, sample.condition.format) for sample in samples]
    distinct = list(dict.fromkeys(wanted))
    clips = dict(zip(distinct, (executor.map if executor else map)(_pack, distinct), strict=True))
    return [clips[key] for key in wanted]


def _pack(written: tuple[str | None, str]) -> dict[str, Any] | None:
    text, format = written
    if text is None:
        return None
    try:
        clip = parse(text, format).clip()
    except KinesicError as error:
        raise KinesicError(
            f"A stored clip is not valid in this version of kinesic. Run `evals rescore`. {error}"
        ) from None
    return pack_clip(clip, min(clip.fps, _MOST_FRAMES / clip.duration))
