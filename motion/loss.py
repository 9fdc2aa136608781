"""What a conversion could not carry over."""

import numpy as np

from . import rotations as rot
from .arrays import length
from .body.bones import BODY_BONES, BONE, BONES, SIDES
from .body.face import FACE_CURVES
from .body.kinematics import forward_kinematics
from .clip import Clip
from .document import Document

_NOTICEABLE = 0.03
_EYES = [BONE[side + "Eye"] for side in SIDES]
_FINGERS = [bone for bone in range(BODY_BONES, len(BONES)) if bone not in (*_EYES, BONE["jaw"])]


def conversion_loss(before: Document, after: Document) -> list[str]:
    """Return a sentence for each way in which `after` plays noticeably unlike `before`."""
    old, new = before.clip(), after.clip()
    rotations, root = new.sample(old.times)
    notes = []
    posed = forward_kinematics(old.rig, rotations[:, :BODY_BONES], old.root).positions
    off = length(posed - old.body.positions)
    if off.max() > _NOTICEABLE:
        frame, bone = np.unravel_index(off.argmax(), off.shape)
        notes.append(
            f"{after.format} cannot hold all of this motion: {BONES[bone]} is "
            f"{100 * off.max():.0f} cm off at {old.times[frame]:.1f} s."
        )
    if (astray := length(root - root[0] - old.root + old.root[0]).max()) > _NOTICEABLE:
        notes.append(f"The hips' path differs by up to {100 * astray:.0f} cm.")
    turned = rot.angle_between(rotations, old.rotations)
    if turned[:, _FINGERS].max() > 0.2:
        notes.append(f"{after.format} has no fingers, so they stay relaxed.")
    if _has_face(old) and not _has_face(new):
        notes.append(f"{after.format} has no face, so it stays blank.")
    elif turned[:, _EYES].max() > 0.2:
        notes.append(f"{after.format} cannot hold where the eyes look.")
    if old.goals and not new.goals:
        notes.append("Goals are now plain angles, so a touch may miss on other characters.")
    if old.props and not new.props:
        notes.append(f"{after.format} has no props, so the hands are empty.")
    if old.supports and not new.supports:
        notes.append(
            "Supports are now plain angles, so the body may hover or sink on other characters."
        )
    return notes


def _has_face(clip: Clip) -> bool:
    curves = clip.poses.curves
    return any(curves[name].max() > _NOTICEABLE for name in FACE_CURVES if name in curves)
