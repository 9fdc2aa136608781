"""A character's own meshes, morphed and skinned as an engine would."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..motion import rotations as rot
from ..motion.arrays import Floats, Indices, Vectors, unit
from ..motion.body.bones import BONE, SIDES, subtree
from ..motion.clip import Clip
from ..motion.errors import KinesicError
from ..motion.files.gltf.document import Gltf, well_formed
from ..motion.files.gltf.faces import resting_weights
from ..motion.files.gltf.kept import gltf_of
from ..motion.files.gltf.skins import Skinning, skinning_of
from ..motion.files.gltf.surface import MAX_PRIMITIVES, is_small, is_stored, triangles_of
from ..motion.rigs.character import Character
from ..motion.rigs.faces.controls import Morph
from ..motion.rigs.skeleton import Take, world_matrices
from .materials import Materials, few_colours
from .shell import Shell

_IN_HAND = [bone for side in SIDES for bone in subtree(BONE[side + "Hand"])]
_ARMS = [bone for side in SIDES for bone in subtree(BONE[side + "UpperArm"])]
_FARTHEST = 50.0
"""Metres from the origin. A mesh that reaches beyond this is damaged, or is not a body."""


@dataclass(frozen=True, eq=False)
class _Part:
    """One primitive as it was bound."""

    positions: Vectors
    normals: Vectors
    triangles: Indices
    skinning: Skinning
    shapes: Mapping[Morph, tuple[Indices, Vectors]]
    """The vertices that each of the face's morphs moves, and how far."""

    def deform(self, matrices: Floats, face: Mapping[Morph, float]) -> tuple[Vectors, Vectors]:
        """Return positions and normals, from every node's world matrix (nodes, 3, 4)."""
        shaped, normals, skinning = self.positions, self.normals, self.skinning
        if shown := [morph for morph in self.shapes if face.get(morph)]:
            shaped = shaped.copy()
            for morph in shown:
                moved, offsets = self.shapes[morph]
                shaped[moved] += face[morph] * offsets
            normals = _normals(shaped, self.triangles)
        moves = (matrices[skinning.nodes] @ skinning.unbind).reshape(-1, 12)
        blend = (skinning.weights[:, None] @ moves[skinning.slots]).reshape(-1, 3, 4)
        positions = np.einsum("vij,vj->vi", blend[..., :3], shaped) + blend[..., 3]
        return positions, unit(np.einsum("vij,vj->vi", blend[..., :3], normals))


def has_mesh(character: Character) -> bool:
    """Say whether a character can be drawn as itself."""
    return _bound(character) is not None


def own_bodies(
    clip: Clip, character: Character, weights: Mapping[Morph, Floats]
) -> list[Shell] | None:
    """Return a character in each frame of a clip, or None if it has no mesh that can be read.

    `weights` are those of its face's morphs, each (frames,).
    """
    if not (bound := _bound(character)):
        return None
    (parts, shell), take = bound, character.take(clip)
    faces = [{m: values[at] for m, values in weights.items()} for at in range(clip.frames)]
    return [
        _posed(shell, parts, _matrices(character, take, at), face) for at, face in enumerate(faces)
    ]


def _posed(
    shell: Shell, parts: list[_Part], matrices: Floats, face: Mapping[Morph, float]
) -> Shell:
    deformed = (part.deform(matrices, face) for part in parts)
    vertices, normals = map(np.concatenate, zip(*deformed, strict=True))
    return replace(shell, vertices=vertices, normals=normals)


def _matrices(character: Character, take: Take | None = None, frame: int = 0) -> Floats:
    """Return what takes each node's space to ours (nodes, 3, 4), at rest or in a take."""
    skeleton, bone_map = character.skeleton, character.bone_map
    rotations, translations = skeleton.rotations.copy(), skeleton.translations.copy()
    if take:
        for values, tracks in ((rotations, take.rotations), (translations, take.translations)):
            values[list(tracks)] = [track[frame] for track in tracks.values()]
    to_ours = np.column_stack([rot.to_matrix(bone_map.turn) * bone_map.scale, bone_map.shift])
    return to_ours @ world_matrices(replace(skeleton, translations=translations), rotations)


@lru_cache(maxsize=2)
def _bound(character: Character) -> tuple[list[_Part], Shell] | None:
    """Return a character's parts, and all of them at rest."""
    if not (gltf := gltf_of(character)):
        return None
    try:
        with well_formed("mesh"), np.errstate(all="ignore"):
            placed = _worn(gltf, character.bone_map.carriers)
            if not (0 < len(placed) <= MAX_PRIMITIVES and is_small(gltf, placed)):
                return None
            materials, morphs = Materials(gltf), character.face.morphs
            painted = (_part(gltf, *row, materials, morphs) for row in placed)
            parts, colours = zip(*painted, strict=True)
            shell = _joined(list(parts), np.concatenate(colours), character)
    except KinesicError:
        return None
    return (list(parts), shell) if _is_a_body(shell) else None


def _is_a_body(shell: Shell) -> bool:
    has_arms = np.isin(shell.bones[shell.triangles], _ARMS).any()
    return bool(has_arms and (np.abs(shell.vertices) < _FARTHEST).all())


def _worn(gltf: Gltf, carriers: Indices) -> list[tuple[int, dict[str, Any]]]:
    """Return the primitives of the body and what it wears, each with its node."""
    nodes = {n: node for n in gltf.shown() if "mesh" in (node := gltf.item("nodes", n))}
    # Beside a skinned body, what is fixed to a hand is a whole armoury that a game picks from.
    unworn = [-1, *_IN_HAND] if any("skin" in node for node in nodes.values()) else [-1]
    return [
        (index, primitive)
        for index, node in nodes.items()
        if "skin" in node or carriers[index] not in unworn
        for primitive in gltf.item("meshes", node["mesh"])["primitives"]
        if is_stored(gltf, primitive)
    ]


def _part(
    gltf: Gltf, index: int, primitive: dict[str, Any], materials: Materials, morphs: list[Morph]
) -> tuple[_Part, Floats]:
    """Return a primitive without its clear triangles, and the colours of the others."""
    attributes = primitive["attributes"]
    positions = gltf.accessor(attributes["POSITION"]).astype(float)
    triangles = triangles_of(gltf, primitive, len(positions)).astype(np.intp)
    ours = {morph.slot: morph for morph in morphs if morph.node == index}
    shapes, targets = {}, primitive.get("targets", [])
    for slot, (target, resting) in enumerate(
        zip(targets, resting_weights(gltf, index), strict=False)
    ):
        if "POSITION" in target and (slot in ours or resting):
            offsets = gltf.accessor(target["POSITION"]).reshape(positions.shape)
            if slot in ours:
                shapes[ours[slot]] = (moved := np.flatnonzero(offsets.any(axis=1))), offsets[moved]
            else:
                positions += resting * offsets
    normals = _normals(positions, triangles)
    skinning = skinning_of(gltf, index, attributes, len(positions))
    colours, opaque = materials.colours(primitive, triangles)
    return _Part(positions, normals, triangles[opaque], skinning, shapes), colours[opaque]


def _normals(positions: Vectors, triangles: Indices) -> Vectors:
    a, b, c = positions[triangles].swapaxes(0, 1)
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return unit(normals)


def _joined(parts: list[_Part], colours: Floats, character: Character) -> Shell:
    firsts = np.cumsum([0, *(len(part.positions) for part in parts[:-1])])
    triangles = np.concatenate(
        [p.triangles + first for p, first in zip(parts, firsts, strict=True)]
    )
    movers = np.concatenate([part.skinning.movers for part in parts])
    bones, unposed = character.bone_map.carriers[movers], np.zeros((0, 3))
    shell = Shell(unposed, unposed, triangles, *few_colours(colours), bones, two_sided=True)
    return _posed(shell, parts, _matrices(character), {})
