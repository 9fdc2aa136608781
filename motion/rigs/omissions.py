"""What a character cannot show of a clip, or may show wrongly."""

import re

import numpy as np

from .. import rotations as rot
from ..body.bones import BONE, BONES, subtree
from ..clip import Clip
from .character import Character
from .faces.abilities import asked_for, lacks, means
from .names import FINGERS

_NOTICEABLE = np.radians(3.0)
_FACEFUL = 3
"""Fewer morphs than this, if their names say nothing, are hardly a face."""
_FINGER = re.compile("|".join(FINGERS))


def doubts_about(character: Character) -> list[str]:
    """Return what speaks against the way in which a character's bones were mapped."""
    return [f"{character.name}: {note}" for note in character.bone_map.notes]


def face_notes(character: Character, clip: Clip) -> list[str]:
    """Return a note if a clip asks more of a face than it can do. It is the same for any clip.

    A character with no face is known to have none, so speech and blinks alone get no note.
    """
    face, asked = character.face, asked_for(clip)
    if not asked or all(means(face)[ability] not in (None, "textures") for ability in asked):
        return []
    if face.table:
        return [f"The face of {character.name} {lacks(face)}."]
    if len(face.controls.binds) >= _FACEFUL and not face.own and asked != {"look"}:
        return [
            f"None of the morph targets of {character.name} has a name that is known for a face. "
            "`kinesic rig` lists them, and a mapping file can say what they are."
        ]
    if "speak" in asked or asked <= {"blink", "look"}:
        return []
    return [f"{character.name} has no face to move, so that is left out."]


def left_out(character: Character, clip: Clip) -> list[str]:
    """Return `doubts_about` a character, its `face_notes`, and a note on bones that it lacks."""
    doubts = [*doubts_about(character), *face_notes(character, clip)]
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
