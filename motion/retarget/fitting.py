"""From a character's file to a `Performer`, whose rig moves exactly as the character will."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import UP, Vectors
from ..body.build import Build
from ..body.skeleton import BONE, SIDES, Rig, subtree
from ..errors import KinesicError, quote
from ..files.character import read_character
from ..rigs.humanoid import Humanoid
from .performer import Performer
from .physique import Surface, hand_size, measure
from .surface import surface_of

_BACK = ("spine", "chest", "upperChest")


def as_performer(character: Performer | str | os.PathLike[str]) -> Performer:
    """Return a character that is given either loaded or as a file."""
    return character if isinstance(character, Performer) else load_performer(character)


def load_performer(
    path: str | os.PathLike[str], mapping: str | os.PathLike[str] | None = None
) -> Performer:
    """Read a character from a GLB, glTF, VRM, FBX or BVH. `mapping` is as `kinesic rig` writes."""
    try:
        character = read_character(path, mapping)
    except KinesicError as error:
        raise KinesicError(f"Cannot use the character {quote(Path(path).name)}. {error}") from None
    humanoid, gltf = character.humanoid, character.source.gltf
    rig = humanoid.rig
    if surface := gltf and surface_of(gltf, humanoid):
        rig = _with_hands(rig, humanoid, surface)
        rig = Rig(rig.positions, measure(rig, surface))
    positions, drivers = _without_missing_bones(rig.positions, humanoid)
    # The flesh stays where it is when the joint that carries it moves.
    build = Build(rig.build.stretch, rig.build.shift + rig.positions - positions)
    humanoid = replace(humanoid, rig=Rig(positions, build))

    # A skeleton that rests with its hips at the origin leaves it to its motion to stand it up.
    hips_at_origin = humanoid.shift[1] > 0.8 * positions[0, 1]
    if hips_at_origin or character.source.format == "bvh":
        humanoid = replace(humanoid, shift=humanoid.shift * (1 - UP))
    return Performer(character.path.name, humanoid, drivers, gltf)


def _with_hands(rig: Rig, humanoid: Humanoid, surface: Surface) -> Rig:
    """Size the stand-ins for missing fingers by the mesh's hand."""
    positions = rig.positions.copy()
    for side in SIDES:
        hand, *fingers = subtree(BONE[side + "Hand"])
        if (humanoid.nodes[fingers] < 0).all():
            grown = hand_size(rig, surface, hand) / rig.build.stretch[hand, 0]
            positions[fingers] = positions[hand] + (positions[fingers] - positions[hand]) * grown
    return Rig(positions)


def _without_missing_bones(places: Vectors, humanoid: Humanoid) -> tuple[Vectors, dict[int, int]]:
    """Return joints' places, and the bone that each node follows.

    Two joints in one place act as one. So each joint that the character lacks is moved onto a
    neighbour, whose node then makes both turns, and what the solver finds holds on the character.
    """
    places, nodes = np.array(places), humanoid.bones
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
