"""From a character's file to a `Character`, whose rig moves exactly as the character will."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from ..arrays import FLAT, Vectors
from ..body.bones import BONE, SIDES, subtree
from ..body.build import Build
from ..body.rig import Rig
from ..errors import KinesicError, quote
from ..rigs.bone_map import BoneMap
from ..rigs.character import Character
from ..rigs.physique import Surface, hand_size, measure
from .gltf.document import MAX_BYTES
from .gltf.kept import GltfCharacter, gltf_of
from .gltf.surface import surface_of
from .gltf.swinging import left_to_swing
from .kinds import mapping_beside
from .rigged import read_rigged

_BACK = ("spine", "chest", "upperChest")
_IN_USE = WeakValueDictionary[tuple[str, ...], Character]()


def as_character(character: Character | str | os.PathLike[str]) -> Character:
    """Return a character that is given either loaded or as a file."""
    return character if isinstance(character, Character) else load_character(character)


def load_character(
    path: str | os.PathLike[str], mapping: str | os.PathLike[str] | None = None
) -> Character:
    """Read a character from a GLB, glTF, VRM, FBX or BVH. `mapping` is as `kinesic rig` writes.

    While a character is in use, the same files give the same one, so that actors share what has
    been solved for it.
    """
    key = _identity(Path(path), mapping)
    if key and (character := _IN_USE.get(key)):
        return character
    character = _read(path, mapping)
    # Buffers and images in other files could change while this one does not.
    if key and not ((gltf := gltf_of(character)) and gltf.has_external_files):
        return _IN_USE.setdefault(key, character)
    return character


def _identity(path: Path, mapping: str | os.PathLike[str] | None) -> tuple[str, ...] | None:
    """Return a file's name, and digests of it and its mapping; None if they cannot be had."""
    digests = []
    try:
        for file in filter(
            None, (path, mapping_beside(path) if mapping is None else Path(mapping))
        ):
            if not file.is_file() or file.stat().st_size > MAX_BYTES:
                return None
            with file.open("rb") as content:
                digests.append(hashlib.file_digest(content, "sha256").hexdigest())
    except (OSError, ValueError):
        return None
    return path.name, *digests


def _read(path: str | os.PathLike[str], mapping: str | os.PathLike[str] | None) -> Character:
    try:
        rigged = read_rigged(path, mapping)
        gltf = gltf_of(rigged.source)
        swinging = left_to_swing(gltf) if gltf else {}
    except KinesicError as error:
        raise KinesicError(f"Cannot use the character {quote(Path(path).name)}. {error}") from None
    bone_map, rig = rigged.bone_map, rigged.bone_map.rig
    if surface := gltf and surface_of(gltf, bone_map):
        rig = _with_hands(rig, bone_map, surface)
        rig = Rig(rig.positions, measure(rig, surface))
    positions, drivers = _without_missing_bones(rig.positions, bone_map)
    # The flesh stays where it is when the joint that carries it moves.
    build = Build(rig.build.stretch, rig.build.shift + rig.positions - positions)
    bone_map = replace(bone_map, rig=Rig(positions, build))

    # A skeleton that rests with its hips at the origin leaves it to its motion to stand it up.
    hips_at_origin = bone_map.shift[1] > 0.8 * positions[0, 1]
    if hips_at_origin or rigged.source.format == "bvh":
        bone_map = replace(bone_map, shift=bone_map.shift * FLAT)
    if gltf:
        return GltfCharacter(
            rigged.path.name, bone_map, drivers, gltf, found_face=rigged.face, swinging=swinging
        )
    return Character(rigged.path.name, bone_map, drivers, found_face=rigged.face)


def _with_hands(rig: Rig, bone_map: BoneMap, surface: Surface) -> Rig:
    """Size the stand-ins for missing fingers by the mesh's hand."""
    positions = rig.positions.copy()
    for side in SIDES:
        hand, *fingers = subtree(BONE[side + "Hand"])
        if (bone_map.nodes[fingers] < 0).all():
            grown = hand_size(rig, surface, hand) / rig.build.stretch[hand, 0]
            positions[fingers] = positions[hand] + (positions[fingers] - positions[hand]) * grown
    return Rig(positions)


def _without_missing_bones(places: Vectors, bone_map: BoneMap) -> tuple[Vectors, dict[int, int]]:
    """Return joints' places, and the bone that each node follows.

    Two joints in one place act as one. So each joint that the character lacks is moved onto a
    neighbour, whose node then makes both turns, and what the solver finds holds on the character.
    """
    places, nodes = np.array(places), bone_map.bones
    drivers = {node: BONE[bone] for bone, node in nodes.items()}
    present = [bone for bone in _BACK if bone in nodes]
    for bone in _BACK if present else ():
        if bone not in nodes:
            below = [other for other in present if BONE[other] < BONE[bone]]
            places[BONE[bone]] = places[BONE[below[-1] if below else present[0]]]
            if below:
                drivers[nodes[below[-1]]] = BONE[bone]
    for bone, child in [("neck", "head"), *((s + "Shoulder", s + "UpperArm") for s in SIDES)]:
        if bone not in nodes:
            places[BONE[bone]] = places[BONE[child]]
    return places, drivers
