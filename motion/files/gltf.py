"""Writing clips as glTF animations on the built-in mannequin."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from .. import rotations as rot
from ..arrays import Floats
from ..body.skeleton import BONES, PARENTS, STANDARD_RIG
from ..clip import Clip
from ..errors import KinesicError, quote
from ..mannequin import COLOURS, mannequin, on_mannequin
from .glb import INDICES, VERTICES, GlbBuilder

_STILL = 1e-6
"""A track whose numbers all stay this near to their first is constant."""
_LARGEST = float(np.finfo(np.float32).max)


class Track(NamedTuple):
    """One property of one node, at every frame."""

    node: int
    path: Literal["rotation", "translation"]
    values: Floats


def write_glb(clips: Sequence[Clip]) -> bytes:
    """Return a GLB of the skinned mannequin, with one animation for each clip, in order.

    Nodes are named as in `BONES`. Every animation sets every bone, so that none keeps the pose of
    the one played before it. The same clips always give the same bytes.
    """
    builder = GlbBuilder()
    _add_mannequin(builder)
    for clip in map(on_mannequin, clips):
        rotations = rot.continuous(rot.normalise(clip.rotations))
        tracks = [Track(bone, "rotation", rotations[:, bone]) for bone in range(len(BONES))]
        add_animation(builder, clip.name, clip.times, [Track(0, "translation", clip.root), *tracks])
    return builder.to_bytes()


def add_animation(builder: GlbBuilder, name: str, times: Floats, tracks: Iterable[Track]) -> None:
    """Append an animation with linear keys at `times`, in seconds. Constant tracks get two keys.

    Engines find animations by name, so a name that is taken gets a number.
    """
    if not (times[-1] < _LARGEST and (np.diff(times.astype(np.float32)) > 0).all()):
        raise KinesicError(
            f"glTF cannot store the frame times of {quote(name)}, which lasts {times[-1]:g} s. "
            "Give its duration in seconds."
        )
    samplers, channels = [], []
    for node, path, values in tracks:
        if not (np.abs(values) < _LARGEST).all():
            raise KinesicError(
                f"{quote(name)} has a {path} that is not a finite number. Correct that key."
            )
        constant = np.abs(values - values[0]).max() <= _STILL
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append(
            {
                "input": builder.accessor(times[[0, -1]] if constant else times, bounds=True),
                "output": builder.accessor(values[[0, 0]] if constant else values),
                "interpolation": "LINEAR",
            }
        )
    taken = {animation.get("name") for animation in builder.document.get("animations", [])}
    name = name.encode(errors="replace").decode() or "clip"
    if name in taken:
        name = next(numbered for n in count(2) if (numbered := f"{name} {n}") not in taken)
    builder.add("animations", {"name": name, "samplers": samplers, "channels": channels})


def _add_mannequin(builder: GlbBuilder) -> None:
    """Fill an empty document, so that each bone's node has the bone's own index."""
    for bone, name in enumerate(BONES):
        node = {"name": name, "translation": STANDARD_RIG.offsets[bone].round(6).tolist()}
        children = np.flatnonzero(np.equal(PARENTS, bone)).tolist()
        builder.add("nodes", node | ({"children": children} if children else {}))
    unbind = np.tile(np.eye(4), (len(BONES), 1, 1))
    unbind[:, :3, 3] = -STANDARD_RIG.positions
    skin = {
        "name": "skeleton",
        "skeleton": 0,
        "joints": list(range(len(BONES))),
        "inverseBindMatrices": builder.accessor(unbind),
    }
    body = {"name": "mannequin", "mesh": _add_mesh(builder), "skin": builder.add("skins", skin)}
    builder.document["scene"] = builder.add("scenes", {"nodes": [0, builder.add("nodes", body)]})


def _add_mesh(builder: GlbBuilder) -> int:
    mesh = mannequin()
    primitives = []
    for paint, colour in COLOURS.items():
        # Importers copy a primitive's whole vertex list, so each gets only the vertices it uses.
        used, corners = np.unique(mesh.triangles[mesh.paints == paint], return_inverse=True)
        attributes = {
            "POSITION": builder.accessor(mesh.positions[used], target=VERTICES, bounds=True),
            "NORMAL": builder.accessor(mesh.normals[used], target=VERTICES),
            "JOINTS_0": builder.accessor(mesh.bones[used], "u1", target=VERTICES),
            "WEIGHTS_0": builder.accessor(mesh.weights[used], target=VERTICES),
        }
        surface = {
            "baseColorFactor": [*map(_linear, colour), 1],
            "metallicFactor": 0,
            "roughnessFactor": 0.8,
        }
        material = {"name": paint.name.lower(), "pbrMetallicRoughness": surface}
        primitives.append(
            {
                "attributes": attributes,
                "indices": builder.accessor(corners.ravel(), "u2", target=INDICES),
                "material": builder.add("materials", material),
            }
        )
    return builder.add("meshes", {"name": "mannequin", "primitives": primitives})


def _linear(channel: int) -> float:
    """Convert an sRGB byte to the linear light that glTF's colour factors are in."""
    value = channel / 255
    return round(value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4, 4)
