"""What a character cannot show of a clip, or may show wrongly."""

import re

import numpy as np

from .. import rotations as rot
from ..body.bones import BONE, BONES, subtree
from ..clip import Clip
from .character import Character

_NOTICEABLE = np.radians(3.0)
_FINGER = re.compile("Thumb|Index|Middle|Ring|Little")


def doubts_about(character: Character) -> list[str]:
    """Return what speaks against the way in which a character's bones were mapped."""
    return [f"{character.name}: {note}" for note in character.bone_map.notes]


def left_out(character: Character, clip: Clip) -> list[str]:
    """Return any doubts of a character's bone map, and a note if a clip moves bones it lacks."""
    doubts = doubts_about(character)
    moving = rot.angle_between(clip.rotations, clip.rotations[0]).max(axis=0) > _NOTICEABLE
    played = set(character.drivers.values())
    # A performance always moves the eyes, and few characters have bones for them.
    moving[[BONE["leftEye"], BONE["rightEye"]]] = False
    lost = [n for bone, n in enumerate(BONES) if moving[bone] and played.isdisjoint(subtree(bone))]
    fingers = {match[0].lower(): None for bone in lost if (match := _FINGER.search(bone))}
    parts = [bone for bone in lost if not _FINGER.search(bone)]
    if fingers:
        parts.append("the fingers" if len(fingers) == 5 else f"some fingers ({', '.join(fingers)})")
    if not parts:
        return doubts
    return [
        *doubts,
        f"{character.name} has no bones for {', '.join(parts)}, so that motion is left out.",
    ]
