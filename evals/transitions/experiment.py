"""One gap: what a method puts in it, and how far that is from what the body really did."""

from dataclasses import dataclass

import numpy as np

from ...motion import Clip
from ...motion import rotations as rot
from ...motion.arrays import Floats, Quats, length
from ...motion.blending.methods import Method, Seam
from ...motion.body.bones import BODY_BONES, BONE, BONES, SIDES, subtree
from ...motion.body.kinematics import WorldPose, forward_kinematics
from ...motion.body.rig import Rig
from ...motion.clip import Poses

FPS = 60
MARGIN = 5
"""The frames that are kept on each side of a gap."""
INSIDE = slice(MARGIN, -MARGIN)

COLUMNS: dict[str, list[int]] = {name: [BONE[name]] for name in BONES[:BODY_BONES]} | {
    f"{side}Fingers": subtree(BONE[side + "Hand"])[1:] for side in SIDES
}
"""What is measured. The face is left out, and each hand's fingers are averaged into one."""
_AVERAGING = np.array(
    [np.isin(np.arange(len(BONES)), bones) / len(bones) for bones in COLUMNS.values()]
).T


@dataclass(frozen=True)
class Gap:
    """Frames to cut out of a clip, counted at `FPS`."""

    start: int
    frames: int


def frame_count(clip: Clip) -> int:
    return int(clip.duration * FPS + 0.01) + 1


def even_gaps(clip: Clip, frames: int, count: int) -> list[Gap]:
    """Return a gap in the middle of each of `count` equal stretches; none if the clip is short."""
    room = frame_count(clip) - frames - 2 * MARGIN
    if room < 0:
        return []
    starts = np.unique(np.rint((np.arange(count) + 0.5) / count * room).astype(int))
    return [Gap(MARGIN + start, frames) for start in starts.tolist()]


def excerpt(clip: Clip, gap: Gap) -> Clip:
    """Return a gap's frames with its margins, at `FPS`."""
    frames = np.arange(gap.start - MARGIN, gap.start + gap.frames + MARGIN)
    return clip.with_poses(clip.poses_at(frames / FPS), (len(frames) - 1) / FPS, goals=())


def refill(real: Clip, method: Method) -> Clip:
    """Return an `excerpt` with its gap filled. The method is handed the two margins alone."""
    before, after = (
        real.with_poses(real.poses[side], (MARGIN - 1) / FPS)
        for side in (slice(None, MARGIN), slice(-MARGIN, None))
    )
    times = np.arange(1, real.frames - 2 * MARGIN + 1) / FPS
    seam = Seam(before, before.duration, after, 0.0, (len(times) + 1) / FPS)
    return real.with_poses(Poses.join([before.poses, method.poses(seam, times), after.poses]))


def errors(real: Clip, filled: list[Clip]) -> Floats:
    """Return centimetres and degrees, with the roots aligned: (2, filled, frames, columns)."""
    truth = _from_root(real.rig, real.rotations)
    made = [_from_root(real.rig, clip.rotations) for clip in filled]
    distances = [100 * length(world.positions - truth.positions) for world in made]
    angles = [np.degrees(rot.angle_between(world.rotations, truth.rotations)) for world in made]
    return np.array([distances, angles]) @ _AVERAGING


def _from_root(rig: Rig, rotations: Quats) -> WorldPose:
    rotations = rotations.copy()
    rotations[:, 0] = rot.IDENTITY
    return forward_kinematics(rig, rotations, np.zeros((len(rotations), 3)))
