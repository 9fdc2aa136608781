"""What the study's formats have in common: keys on its rig, and the motion that they make."""

from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, Mask, Quats, dot, mapped
from ...body.bones import BODY_BONES, BONES
from ...body.hands import with_fingers
from ...body.rig import STANDARD_RIG
from ...clip import Clip, frame_times
from ...clip.draft import Draft
from ...curves import interpolate, interpolate_all, thin
from . import rig

_POSE_SECONDS = 0.2
"""How long a clip lasts whose only keys are at 0."""
_UNITY_AXES = np.array([-1.0, 1.0, 1.0])


class Track(NamedTuple):
    """One joint's keys, in Unity's space."""

    times: Floats
    rotations: Quats


class Keys(NamedTuple):
    name: str
    tracks: dict[str, Track]
    position: dict[int, tuple[Floats, Floats]]
    """The hips' times and metres along each of Unity's axes that the clip gives."""


def sample(tracks: Collection[Track], times: Floats) -> Quats:
    """Return one or more tracks at the same times: (tracks, times, 4)."""
    keys = np.concatenate([track.rotations for track in tracks])
    flips = dot(keys[1:], keys[:-1]) < 0
    flips[[end - 1 for end in accumulate(len(track.times) for track in tracks)][:-1]] = False
    if flips.any():  # It is rare, and quicker to rule out for all the tracks at once.
        tracks = [Track(track.times, rot.continuous(track.rotations)) for track in tracks]
    curves = [(track.times, track.rotations, False) for track in tracks]
    return rot.normalise(interpolate_all(curves, times))


def to_draft(keys: Keys) -> Draft:
    """Sample keys into motion. A joint that is left out stays in the T-pose."""
    ends = [track.times[-1] for track in keys.tracks.values()]
    ends += [key_times[-1] for key_times, _ in keys.position.values()]
    duration = float(max(ends, default=0.0))
    times = frame_times(duration if duration >= 0.01 else _POSE_SECONDS)

    body, animated = rot.identity(len(times), BODY_BONES), np.zeros(len(BONES), dtype=bool)
    if len(joints := np.array([rig.JOINT[joint] for joint in keys.tracks])):
        unity = sample(keys.tracks.values(), times).swapaxes(0, 1)
        body[:, rig.JOINT_BONES[joints]] = rig.from_unity(unity, joints)
        animated[rig.JOINT_BONES[joints]] = True

    path = {
        axis: _UNITY_AXES[axis] * interpolate(key_times, metres[:, None], times)[:, 0]
        for axis, (key_times, metres) in keys.position.items()
    }
    root = np.zeros((len(times), 3))
    pose = Clip(keys.name, float(times[-1]), with_fingers(body), root, animated)
    return Draft(pose, left=path.get(0), height=path.get(1), forward=path.get(2))


def joints_to_write(clip: Clip) -> Mask:
    """Return which of the rig's joints cannot be left out, because they leave the T-pose."""
    squares = clip.rotations[:, :BODY_BONES] ** 2
    sines = mapped(squares, np.array([1.0, 1.0, 1.0, 0.0])).max(axis=0)
    return sines[rig.JOINT_BONES] > np.sin(np.radians(0.05) / 2) ** 2


def from_clip(clip: Clip, tolerance: float) -> Keys:
    """Choose keys for a clip, with the hips' path if they leave their rest position."""
    moved = np.abs(clip.root - STANDARD_RIG.positions[0]).max() > 0.002
    path = dict(enumerate(clip.root.T)) if moved else {}
    wanted = joints_to_write(clip)
    wanted[0] |= not wanted.any()  # Some track has to say how long the clip lasts.
    keys = choose_keys(clip, wanted, path, tolerance)
    held = [
        name for name, track in keys.tracks.items() if np.ptp(track.rotations, axis=0).max() < 1e-6
    ]
    for name in held[len(held) == len(keys.tracks) :]:
        track = keys.tracks[name]
        keys.tracks[name] = Track(track.times[:1], track.rotations[:1])
    return keys


def choose_keys(clip: Clip, joints: Mask, path: dict[int, Floats], tolerance: float) -> Keys:
    """Choose keys for some of the rig's `joints`, and for the hips' `path` along some axes."""
    # Keys are chosen among the very times that will be written, which have two decimals.
    times = np.unique(np.round(clip.times, 2))
    unity = rot.continuous(rig.to_unity(clip.sample(times)[0][:, rig.JOINT_BONES]))
    tracks = {}
    for index in np.flatnonzero(joints):
        # Two unit quaternions are about half as far apart as the angle between them.
        kept = thin(times, unity[:, index], np.radians(tolerance) / 2)
        kept = _without_long_turns(kept, unity[:, index])
        tracks[rig.JOINTS[index]] = Track(times[kept], unity[kept, index])
    position = {}
    if path:
        metres = np.stack([np.interp(times, clip.times, values) for values in path.values()], -1)
        kept = thin(times, metres, tolerance / 250)
        for column, axis in enumerate(path):
            position[axis] = times[kept], _UNITY_AXES[axis] * metres[kept, column]
    return Keys(clip.name, tracks, position)


def _without_long_turns(kept: np.ndarray, rotations: Quats) -> np.ndarray:
    """Keep every frame of a step so wide that a reader would take it the other way round."""
    wide = (rotations[kept[:-1]] * rotations[kept[1:]]).sum(axis=-1) < 0.1
    between = [np.arange(kept[i], kept[i + 1]) for i in np.flatnonzero(wide)]
    return np.unique(np.concatenate([kept, *between]))
