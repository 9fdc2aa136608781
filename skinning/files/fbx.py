"""Reading an FBX's nodes, meshes, skins and materials as glTF, in metres and Y up."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FORWARD, UP, Floats, Quats, cross, dot
from ...motion.files.fbx.reader import ask, read_fbx
from ...motion.files.gltf.builder import GlbBuilder
from ...motion.files.gltf.document import parse_gltf
from ...motion.rigs.limits import require_finite
from ...motion.rigs.overrides import AXES
from ..deform import carry
from ..figure import INFLUENCES
from ..limits import require_few
from ..scene import Scene, read_scene
from .assembly import add_primitive, triangulate
from .materials import Materials

_MAPS = {"base_color": "colour", "emission_color": "glow", "normal_map": "normal"}
_AXES = {
    f"{'POSITIVE' if name[0] == '+' else 'NEGATIVE'}_{name[1].upper()}": axis
    for name, axis in AXES.items()
}


def read_fbx_scene(path: Path) -> Scene:
    source, found, builder = read_fbx(path), ask(path, "meshes"), GlbBuilder()
    skeleton = source.skeleton
    for node, name in enumerate(skeleton.names):
        turn, scale, children = (
            skeleton.rotations[node],
            skeleton.scales[node],
            skeleton.children[node],
        )
        if skeleton.parents[node] < 0:
            turn = _upright(str(found["up"]), str(found["front"]))
            scale = scale * (skeleton.unit or 1.0)
        entry = {"name": name, "translation": skeleton.translations[node].tolist()}
        entry |= {"rotation": turn.tolist(), "scale": scale.tolist()}
        builder.add("nodes", entry | ({"children": children} if children else {}))

    owners: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, values in found.items():
        owner, _, name = key.partition("/")
        owners[owner][name] = values
    meshes = {
        int(owner): arrays
        for owner, arrays in owners.items()
        if "position" in arrays and (arrays["sizes"] > 2).any()
    }
    require_few(
        vertices=sum(arrays["vertices"].max() + 1 for arrays in meshes.values()),
        triangles=sum((arrays["sizes"] - 2).clip(0).sum() for arrays in meshes.values()),
    )
    materials = Materials(builder, path.parent)
    for owner, arrays in owners.items():
        if owner.startswith("material"):
            _add_material(materials, arrays)
    for node, arrays in meshes.items():
        builder.document["nodes"][node] |= _add_mesh(builder, arrays)
    left_out = ("The FBX's own animations are left out.",) if source.animations else ()
    return read_scene(parse_gltf(builder.to_bytes()), (*dict.fromkeys(materials.notes), *left_out))


def _upright(stated_up: str, stated_front: str) -> Quats:
    """Return the turn from a file's axes, as ufbx names them, to glTF's."""
    up, front = _AXES.get(stated_up, UP), _AXES.get(stated_front, FORWARD)
    if dot(up, front):
        return rot.arc(up, UP)
    return rot.from_matrix(np.array([cross(up, front), up, front]))


def _add_material(materials: Materials, arrays: dict[str, Any]) -> None:
    maps = {
        role: arrays[f"{name} content"].tobytes() or str(arrays[f"{name} file"])
        for name, role in _MAPS.items()
        if f"{name} file" in arrays
    }
    colour = [*arrays.get("base_color", [0.8] * 3)[:3], 1.0]
    glow = arrays.get("emission_color", np.zeros(3))[:3] * arrays.get("emission_factor", [1])[0]
    materials.add(str(arrays["name"]), colour, glow, arrays.get("roughness", [0.8])[0], maps)


def _add_mesh(builder: GlbBuilder, arrays: dict[str, Any]) -> dict[str, int]:
    """Return the entries for the mesh's node."""
    require_finite(arrays.values(), "The mesh")
    attributes, entries = {}, {}
    geometry = np.eye(3, 4) if len(arrays["influences"]) else arrays["geometry"].T
    attributes["POSITION"] = carry(geometry, arrays["position"])
    if "normal" in arrays:
        attributes["NORMAL"] = arrays["normal"] @ np.linalg.pinv(geometry[:, :3])
    if "uv" in arrays:
        attributes["TEXCOORD_0"] = arrays["uv"] * (1, -1) + (0, 1)
    if "color" in arrays:
        attributes["COLOR_0"] = arrays["color"].clip(0, 1)
    if len(arrays["influences"]):
        attributes |= _influences(arrays)
        unbind = np.tile(np.eye(4), (len(arrays["joints"]), 1, 1))
        unbind[:, :3] = arrays["unbind"].swapaxes(1, 2)
        skin = {
            "joints": arrays["joints"].tolist(),
            "inverseBindMatrices": builder.accessor(unbind),
        }
        entries["skin"] = builder.add("skins", skin)
    triangles, polygons = triangulate(arrays["sizes"], attributes["POSITION"])
    slots = arrays["slots"][polygons] if len(arrays["slots"]) else np.zeros(len(polygons), int)
    materials = dict(enumerate(arrays["materials"].tolist()))
    primitives = [
        add_primitive(builder, attributes, triangles[slots == slot], materials.get(slot))
        for slot in np.unique(slots)
    ]
    return entries | {"mesh": builder.add("meshes", {"primitives": primitives})}


def _influences(arrays: dict[str, Any]) -> dict[str, Floats]:
    """Return the strongest joints and weights at each corner."""
    rows = arrays["influences"]
    vertices, slots, weights = rows[np.lexsort((-rows[:, 2], rows[:, 0]))].T
    ranks = np.arange(len(rows)) - np.searchsorted(vertices, vertices)
    kept = (ranks < INFLUENCES) & (vertices <= arrays["vertices"].max())
    table = np.zeros((2, arrays["vertices"].max() + 1, INFLUENCES))
    table[:, vertices[kept].astype(int), ranks[kept]] = slots[kept], weights[kept]
    return dict(zip(("JOINTS_0", "WEIGHTS_0"), table[:, arrays["vertices"]], strict=True))
