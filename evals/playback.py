"""Samples' clips as the web player takes them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from ..motion import Clip, KinesicError, parse
from .records import Sample

MOST_SAMPLES = 500
"""How many a report plays."""
_MOST_FRAMES = 600
"""A clip too long for this many plays at a lower rate."""

Playable = dict[str, Any]
Playables = Mapping[tuple[str | None, str], Playable | None]
"""By a clip's text and format."""


def playable(clip: Clip) -> Playable:
    from ..viewer.web import pack_clip

    return pack_clip(clip, min(clip.fps, _MOST_FRAMES / clip.duration))


def packed(
    samples: Sequence[Sample], executor: Executor | None = None, known: Playables | None = None
) -> list[Playable | None]:
    """Return each sample's clip, or None where it has none. No clip is solved twice."""
    wanted, clips = (
        [(sample.clip, sample.condition.format) for sample in samples],
        {**(known or {})},
    )
    new = [key for key in dict.fromkeys(wanted) if key not in clips]
    clips.update(zip(new, (executor.map if executor else map)(_pack, new), strict=True))
    return [clips[key] for key in wanted]


def _pack(written: tuple[str | None, str]) -> Playable | None:
    text, format = written
    if text is None:
        return None
    try:
        return playable(parse(text, format).clip())
    except KinesicError as error:
        raise KinesicError(
            f"A stored clip is not valid in this version of kinesic. Run `evals rescore`. {error}"
        ) from None
