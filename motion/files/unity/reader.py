"""Reading a Unity text .anim, which names its bones but holds no skeleton."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ... import rotations as rot
from ...arrays import UP
from ...disk import read_text
from ...errors import KinesicError, quote
from ...rigs.bone_map import BoneMap
from ...rigs.limits import MAX_DEPTH, require_few_nodes
from ...rigs.skeleton import Skeleton, Take
from ...rigs.templates import assume_skeleton
from ..keyed import frame_grid
from ..source import Source
from .curves import AnimClip, Curve, parse_anim

MAX_BYTES = 128 * 2**20
# Unity mirrors X when it imports a model.
_MIRROR_ROTATION, _MIRROR_POSITION = np.array([1, -1, -1, 1]), np.array([-1, 1, 1])


def read_anim(path: Path) -> Source:
    """Read a clip on the skeleton that its own curves suggest."""
    skeleton, take = _own_nodes(parse_anim(read_text(path, MAX_BYTES)))
    skeleton, notes = assume_skeleton(skeleton, take)
    return Source("anim", skeleton, (take.name,), lambda _: take, notes)


def read_anim_on(path: Path, bone_map: BoneMap, *, vrm0: bool = False) -> Source:
    """Read a clip on the character that it was made for. UniVRM mirrors Z, not X, for `vrm0`."""
    own, take = _own_nodes(parse_anim(read_text(path, MAX_BYTES)))
    skeleton = bone_map.skeleton
    by_name: dict[str, int] = {}
    for node in [*bone_map.bones.values(), *skeleton.order]:
        by_name.setdefault(_plain(skeleton.names[node] or f"node {node}"), node)
    nodes = {
        n: by_name[key] for n, name in enumerate(own.names) if (key := _plain(name)) in by_name
    }
    if not {nodes.get(node) for node in take.rotations} & set(bone_map.bones.values()):
        example = quote(own.names[max(take.rotations, default=0)])
        raise KinesicError(
            f"The skeleton has none of the bones that the clip turns, such as {example}. Give the "
            "character that the clip was made for."
        )
    half_turn = rot.about(UP, np.pi if vrm0 else 0.0)
    metres = skeleton.unit or bone_map.scale
    rotations = {
        nodes[node]: rot.multiply(rot.multiply(half_turn, track), rot.inverse(half_turn))
        for node, track in take.rotations.items()
        if node in nodes
    }
    translations = {
        nodes[node]: rot.rotate(half_turn, track) / metres
        for node, track in take.translations.items()
        if node in nodes
    }
    take = replace(take, rotations=rotations, translations=translations)
    return Source("anim", skeleton, (take.name,), lambda _: take)


def _own_nodes(clip: AnimClip) -> tuple[Skeleton, Take]:
    """Return the tree that the curves' paths spell out, and the take on it, both right-handed."""
    nodes: dict[tuple[int, str], int] = {(-1, ""): 0}
    curves: dict[tuple[int, bool], Curve] = {}
    for curve in clip.curves:
        node = 0
        for name in filter(None, curve.path.split("/", MAX_DEPTH)):
            node = nodes.setdefault((node, name), len(nodes))
        require_few_nodes(len(nodes))
        curves[node, curve.kind == "position"] = curve
    times = frame_grid((curve.times for curve in curves.values()), len(nodes), clip.rate)
    rotations, translations = {}, {}
    for (node, places), curve in curves.items():
        if places:
            translations[node] = curve.sample(times) * _MIRROR_POSITION
        else:
            rotations[node] = curve.sample(times) * _MIRROR_ROTATION
    offsets = np.zeros((len(nodes), 3))
    for node, track in translations.items():
        offsets[node] = track[0]
    skeleton = Skeleton(
        tuple(name for _, name in nodes),
        np.array([parent for parent, _ in nodes]),
        offsets,
        rot.identity(len(nodes)),
        np.ones((len(nodes), 3)),
        np.full(len(nodes), True),
        unit=1.0,
    )
    duration = float(times[-1] - times[0])
    return skeleton, Take(clip.name, duration, len(times), rotations, translations, loop=clip.loop)


def _plain(name: str) -> str:
    """Importers drop or replace a name's namespace and punctuation."""
    return "".join(filter(str.isalnum, name.rpartition(":")[2].lower())).removeprefix("mixamorig")
