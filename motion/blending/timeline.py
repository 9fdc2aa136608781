"""Moving a clip's pose, goals and contacts about in time."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..body.support import Underside
from ..clip import Clip, frame_times
from ..clip.contacts import find_contacts
from ..clip.goal import Goal
from ..document import Document, as_clip


def hold(clip: Clip | Document, seconds: float) -> Clip:
    """Return a clip that stays in another's last pose."""
    clip = as_clip(clip)
    last = np.full(len(frame_times(seconds, clip.fps)), -1)
    lasting = [
        replace(g, start=0.0, end=seconds) for g in clip.goals if g.end >= clip.duration - 1e-3
    ]
    return replace(
        clip,
        duration=seconds,
        rotations=clip.rotations[last],
        root=clip.root[last],
        contacts=None if clip.contacts is None else clip.contacts[last],
        goals=tuple(lasting),
        loop=False,
    )


def delayed(goal: Goal, seconds: float) -> Goal:
    return replace(goal, start=goal.start + seconds, end=goal.end + seconds)


def outside(goal: Goal, start: float, end: float) -> list[Goal]:
    """Return what is left of a goal before `start` and after `end`."""
    pieces = replace(goal, end=min(goal.end, start)), replace(goal, start=max(goal.start, end))
    return [piece for piece in pieces if piece.end - piece.start > 0.05]


def contacts_at(clip: Clip, times: Floats) -> Mask:
    """Return which feet are planted, as the clip says or else as they move: (times, 2)."""
    contacts = clip.contacts
    if contacts is None:
        contacts = find_contacts(clip, Underside.of(clip.rig, clip.body))
    return contacts[np.clip(np.rint(times * clip.fps).astype(int), 0, clip.frames - 1)]


def moment(clip: Clip, start: float, seconds: float) -> Clip:
    """Return two frames of a clip: at `start`, and `seconds` later."""
    rotations, root = clip.sample(np.array([start, start + seconds]))
    return Clip(clip.name, seconds, rotations, root, rig=clip.rig)


def until(clip: Clip, seconds: float) -> Clip:
    """Return a clip up to the frame nearest `seconds`, and no less than its first two frames."""
    frames = min(max(round(seconds * clip.fps), 1) + 1, clip.frames)
    end = float(clip.times[frames - 1])
    return replace(
        clip,
        duration=end,
        rotations=clip.rotations[:frames],
        root=clip.root[:frames],
        contacts=None if clip.contacts is None else clip.contacts[:frames],
        goals=ended(clip.goals, end),
        loop=False,
    )


def ended(goals: tuple[Goal, ...], seconds: float) -> tuple[Goal, ...]:
    """Return what there is of some goals before a moment."""
    return tuple(replace(g, end=min(g.end, seconds)) for g in goals if g.start < seconds)
