"""Writing BVH, on a character's own hierarchy and in its file's own axes and units."""

import io
import re
from collections.abc import Iterator

import numpy as np

from ... import rotations as rot
from ...arrays import FORWARD, Floats, Quats, Vectors, length
from ...body.bones import BONES
from ...clip import Clip
from ...errors import KinesicError
from ...rigs.character import MANNEQUIN, Character
from ..naming import unused

_TURNS, _SHIFTS = "Zrotation Xrotation Yrotation", "Xposition Yposition Zposition"


def write_bvh(clip: Clip, character: Character = MANNEQUIN) -> str:
    """Return a BVH whose zero pose is the character's rest pose.

    The root's offset is zero, because some readers add it to the root's positions and some do not.
    """
    skeleton, take, nodes = character.skeleton, character.take(clip), _joints(character)
    column_of = {node: column for column, node in enumerate(nodes)}
    parents = [column_of[int(skeleton.parents[node])] for node in nodes[1:]]
    rest, pose = skeleton.rest, skeleton.play(take, nodes)

    # BVH has no rest rotations: each joint starts out with the world's axes.
    turns = rot.multiply(pose.rotations, rot.inverse(rest.rotations[nodes]))
    places, undo = pose.positions, rot.inverse(turns[:, parents])
    turns[:, 1:] = rot.multiply(undo, turns[:, 1:])
    places[:, 1:] = rot.rotate(undo, places[:, 1:] - places[:, parents])
    angles = np.degrees(_euler_zxy(turns))

    columns: list[Floats] = []
    names: set[str] = set()

    def joint(node: int, offset: Vectors) -> Iterator[str]:
        index = column_of[node]
        own = re.sub(r"[\s{}]+", "_", skeleton.names[node].strip())
        fallback = BONES[character.drivers[node]] if node in character.drivers else f"node{node}"
        name = own or fallback
        names.add(name := unused(f"{name}_{node}" if name in names else name, names, "_"))
        shifts = node in take.translations or index == 0
        columns.extend([places[:, index], angles[:, index]] if shifts else [angles[:, index]])
        yield from (f"{'JOINT' if index else 'ROOT'} {name}", "{")
        inside = [_offset(offset), f"CHANNELS {f'6 {_SHIFTS}' if shifts else 3} {_TURNS}"]
        children = [child for child in skeleton.children[node] if child in column_of]
        for child in children:
            inside += joint(child, rest.positions[child] - rest.positions[node])
        if not children:
            inside += ["End Site", "{", "\t" + _offset(_tip(character, node, offset)), "}"]
        yield from ("\t" + line for line in inside)
        yield "}"

    text = io.StringIO()
    header = ["MOTION", f"Frames: {take.frames}", f"Frame Time: {1 / clip.fps:.8f}"]
    print("HIERARCHY", *joint(nodes[0], np.zeros(3)), *header, sep="\n", file=text)
    np.savetxt(text, np.hstack(columns).round(5) + 0.0, fmt="%.5f")
    return text.getvalue()


def _joints(character: Character) -> list[int]:
    """Return the nodes to write, parents first: the bones, and whatever joins them."""
    skeleton = character.skeleton
    shared = set.intersection(*(set(skeleton.lineage(node)) for node in character.drivers))
    if not shared:
        raise KinesicError(
            f"The bones of {character.name} hang from no single root, as BVH needs. Write .glb."
        )
    line = [node for node in character.moved if node in shared]
    below = skeleton.subtree(next((node for node in line if skeleton.joints[node]), line[-1]))
    bones = [node for node in below if skeleton.joints[node] or node in character.drivers]
    needed = set(skeleton.with_ancestors(bones))
    return [node for node in below if node in needed]


def _tip(character: Character, node: int, offset: Vectors) -> Vectors:
    """Return where a last bone ends: as its file says, or a little farther the same way."""
    skeleton, bone_map = character.skeleton, character.bone_map
    for child in skeleton.children[node]:
        if length(step := skeleton.rest.positions[child] - skeleton.rest.positions[node]) > 0:
            return step
    # A foot that went on downward would end under the floor.
    on_foot = node in character.drivers and BONES[character.drivers[node]].endswith(
        ("Foot", "Toes")
    )
    if on_foot or length(offset) == 0:
        ahead = rot.rotate(rot.inverse(bone_map.turn), FORWARD)
        return 0.06 * character.rig.scale / bone_map.scale * ahead
    return 0.5 * offset


def _offset(offset: Vectors) -> str:
    return "OFFSET " + " ".join(f"{value:.6f}" for value in offset.round(6) + 0.0)


def _euler_zxy(rotations: Quats) -> Vectors:
    """Return radians about z, x and y, with no jump between frames: (frames, n, 4) -> (.., 3)."""
    # With y and z swapped, which is a reflection, this order is Unity's.
    mirrored = rotations[..., [0, 2, 1, 3]] * (-1, -1, -1, 1)
    angles = -rot.to_euler_yxz(mirrored)[..., [1, 0, 2]]
    # Each rotation has a second set of angles, which is the nearer one after passing a pole.
    others = angles * (1, -1, 1) + np.pi
    near, far = (np.abs(np.sin((a[1:] - angles[:-1]) / 2)).sum(axis=-1) for a in (angles, others))
    swapped = np.cumsum(np.concatenate([np.zeros_like(near[:1]), far < near]), axis=0) % 2
    return np.unwrap(np.where(swapped[..., None] > 0, others, angles), axis=0)
