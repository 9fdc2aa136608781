"""Several gestures as one clip: some at once, and some after others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import ceil

from ..blending import crossfade, hold, layer, parts_of
from ..clip import Clip
from ..clip.travel import travel
from .choice import Choice
from .gesture import MOST_REPEATS, UnknownGesture
from .traits import is_lowered, leading_parts, moves_legs


def combined(steps: Sequence[list[Choice]]) -> Clip:
    """Return steps played in order, each with its gestures made at once."""
    return reduce(_followed_by, steps[1:], _together(steps[0]))


def _together(choices: list[Choice]) -> Clip:
    """Layer gestures, the first named on top, over whichever of them has the legs."""
    clips = [choice.perform().clip() for choice in choices]
    if len(clips) == 1:
        return clips[0]
    legs = [i for i, clip in enumerate(clips) if moves_legs(clip)]
    if len(legs) > 1:
        # A captured wave sways on its legs, and does not need them.
        legs = [i for i in legs if choices[i].gesture.built_in or _goes(clips[i])] or legs
    lowest = legs[0] if legs else len(clips) - 1
    base, choice, layers = clips.pop(lowest), choices[lowest], clips
    leading = [leading_parts(clip) for clip in layers] + [set() if legs else leading_parts(base)]
    if len(legs) > 1 or sum(map(len, leading)) > len(set().union(*leading)):
        names = " and ".join(choice.gesture.name for choice in choices)
        raise UnknownGesture(f'{names} need the same part of the body. Join them with "then".')

    longest, start = max(clip.duration for clip in layers), 0.0
    if _changes_posture(base):
        start = base.duration
    elif choice.count is None and (choice.gesture.cycle or base.loop) and longest > base.duration:
        begins, ends = choice.gesture.cycle or (0.0, base.duration / choice.gesture.count)
        more = ceil((longest - base.duration) * choice.speed / (ends - begins))
        base = (
            replace(choice, count=min(choice.gesture.count + more, MOST_REPEATS)).perform().clip()
        )
    spoken_for = set().union(*leading)
    for clip in layers[::-1]:
        parts = (set(parts_of(clip)) - spoken_for) | leading_parts(clip)
        base = layer(base, clip, sorted(parts), start)
    return base


def _followed_by(done: Clip, choices: list[Choice]) -> Clip:
    clip = _together(choices)
    if is_lowered(done, -1) and not is_lowered(clip, 0):
        if moves_legs(clip):
            names = " and ".join(choice.gesture.name for choice in choices)
            raise UnknownGesture(f'{names} starts from standing. Put "stand up" before it.')
        clip = replace(layer(hold(done, clip.duration), clip), name=clip.name)
    return crossfade(done, clip, 0.15)


def _goes(clip: Clip) -> bool:
    return bool(travel(clip).any()) or is_lowered(clip, 0) or is_lowered(clip, -1)


def _changes_posture(clip: Clip) -> bool:
    return is_lowered(clip, 0) != is_lowered(clip, -1)
