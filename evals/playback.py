"""Samples' clips as the web player takes them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from ..motion import Clip, KinesicError, parse
from .records import Sample
from .staging import Staging

MOST_PLAYED = 500
"""How many samples a report plays, unless it has more failures."""
_MOST_FRAMES = 600
"""A clip too long for this many plays at a lower rate."""

Playable = dict[str, Any]
Showing = tuple[str | None, str, Staging]
"""A clip's text and format, and how it was played to be scored."""
Playables = Mapping[Showing, Playable | None]


def showing(sample: Sample) -> Showing:
    return sample.clip, sample.condition.format, Staging(sample.condition.polish, sample.rig)


def playable(clip: Clip) -> Playable:
    from ..viewer.web import pack_clip

    return pack_clip(clip, min(clip.fps, _MOST_FRAMES / clip.duration))


def packed(
    samples: Sequence[Sample], executor: Executor | None = None, known: Playables | None = None
) -> list[Playable | None]:
    """Return each sample's clip, or None where it has none. No clip is solved twice."""
    wanted, clips = [showing(sample) for sample in samples], {**(known or {})}
    new = [key for key in dict.fromkeys(wanted) if key not in clips]
    clips.update(zip(new, (executor.map if executor else map)(_pack, new), strict=True))
    return [clips[key] for key in wanted]


def _pack(shown: Showing) -> Playable | None:
    text, format, staging = shown
    if text is None:
        return None
    try:
        return playable(staging.play(parse(text, format)))
    except KinesicError as error:
        raise KinesicError(
            f"A stored clip is not valid in this version of kinesic. Run `evals rescore`. {error}"
        ) from None
