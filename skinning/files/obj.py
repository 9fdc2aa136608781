"""Reading Wavefront OBJ, with its MTL materials and their textures."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...motion.arrays import Floats, Indices
from ...motion.disk import read_text
from ...motion.errors import KinesicError, quote
from ...motion.files.gltf.builder import GlbBuilder
from ...motion.files.gltf.document import parse_gltf
from ...motion.rigs.limits import require_finite
from ..limits import require_few
from ..scene import Scene, read_scene
from ..surface import Surface
from .assembly import add_primitive, triangulate
from .materials import Materials

MAX_BYTES = 256 * 2**20
_LISTS = {"v": "vertices", "vt": "UVs", "vn": "normals"}
_MAPS = {"map_kd": "colour", "map_ke": "glow", "map_d": "opacity"} | dict.fromkeys(
    ("norm", "map_bump", "bump"), "normal"
)
_COMMENT = re.compile(r"(^|\s)#.*")
_MAP_OPTIONS = re.compile(r"(?:-\w+(?:\s+(?:[-+]?[\d.]+|on|off|[rgbmlz])(?=\s))*\s+)*")


@dataclass
class _Content:
    lists: dict[str, list[list[float]]] = field(default_factory=lambda: {k: [] for k in _LISTS})
    corners: list[list[int]] = field(default_factory=list)
    """Each one's row in each of `lists`, or -1."""
    sizes: list[int] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    """Each polygon's entry in `groups`."""
    groups: dict[tuple[str, str], int] = field(default_factory=dict)
    """By object and material."""
    libraries: dict[str, None] = field(default_factory=dict)
    """The MTL files, in order and each once."""


def read_obj(path: Path) -> Scene:
    content, builder = _parse(read_text(path, MAX_BYTES), path.stem), GlbBuilder()
    if not content.sizes:
        raise KinesicError("The file has no faces. Export the character's mesh as OBJ again.")
    materials = Materials(builder, path.parent)
    known = {
        name: index
        for library in content.libraries
        for name, index in _read_library(library, materials)
    }
    corners = np.array(content.corners, np.intp)
    positions, uvs, normals = (_padded(content.lists[kind]) for kind in _LISTS)
    for kind, column in zip(_LISTS, corners.T, strict=True):
        if column.max() >= len(content.lists[kind]):
            raise KinesicError(
                f"A face uses {kind} number {column.max() + 1}, and there are only "
                f"{len(content.lists[kind])}. The file may be cut short: export it again."
            )
    require_finite([positions, uvs, normals], "The mesh")
    triangles, polygons = triangulate(np.array(content.sizes), positions[corners[:, 0], :3])
    attributes = _attributes(corners, triangles, positions, uvs, normals)
    if any(len(row) >= 6 for row in content.lists["v"]):
        colours = positions[corners[:, 0], 3:6]
        attributes["COLOR_0"] = (colours / (255 if colours.max() > 1.001 else 1)).clip(0, 1)

    meshes, owners = {}, np.array(content.owners)[polygons]
    for (name, material), group in content.groups.items():
        if material and material not in known:
            known[material] = materials.add(material, [0.8, 0.8, 0.8, 1], [0, 0, 0], 0.8, {})
        primitive = add_primitive(
            builder, attributes, triangles[owners == group], known.get(material)
        )
        meshes.setdefault(name, []).append(primitive)
    for name, primitives in meshes.items():
        mesh = builder.add("meshes", {"name": name, "primitives": primitives})
        builder.add("nodes", {"name": name, "mesh": mesh})
    return read_scene(parse_gltf(builder.to_bytes()), tuple(dict.fromkeys(materials.notes)))


def _attributes(
    corners: Indices, triangles: Indices, positions: Floats, uvs: Floats, normals: Floats
) -> dict[str, Floats]:
    """Return each corner's values. Those without a normal get a smooth one."""
    smooth = Surface(positions[:, :3], corners[triangles, 0]).normals[corners[:, 0]]
    given = normals[corners[:, 2], :3]
    chosen = np.where(given.any(axis=1, keepdims=True), given, smooth)
    chosen[~chosen.any(axis=1), 1] = 1
    attributes = {"POSITION": positions[corners[:, 0], :3], "NORMAL": chosen}
    if corners[:, 1].max() >= 0:
        attributes["TEXCOORD_0"] = uvs[corners[:, 1], :2] * (1, -1) + (0, 1)
    return attributes


def _padded(rows: list[list[float]]) -> Floats:
    """Return six columns, and a last row of zeros for the index -1."""
    return np.array([(row + [0.0] * 6)[:6] for row in [*rows, []]])


def _statements(text: str) -> Iterator[tuple[int, str, str]]:
    joined: list[str] = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        line = line.rstrip()
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            joined.append(line[:-1])
            continue
        line, joined = " ".join([*joined, line]), []
        if words := (_COMMENT.sub("", line) if "#" in line else line).split(None, 1):
            yield number, words[0].lower(), "".join(words[1:]).strip()


def _numbers(text: str) -> list[float]:
    """Exporters that follow the locale write decimal commas."""
    return [float(word) for word in text.replace(",", ".").split()]


def _parse(text: str, name: str) -> _Content:
    content, material, triangles = _Content(), "", 0
    lists = list(content.lists.values())
    for number, kind, rest in _statements(text):
        try:
            if kind in _LISTS:
                row = _numbers(rest)
                if len(row) < (1 if kind == "vt" else 3):
                    raise ValueError
                content.lists[kind].append(row[:6])
                require_few(**{_LISTS[kind]: len(content.lists[kind])})
            elif kind == "f" and len(words := rest.split()) >= 3:
                triangles += len(words) - 2
                require_few(triangles=triangles, parts=len(content.groups))
                content.corners += [_corner(word, lists) for word in words]
                content.sizes.append(len(words))
                content.owners.append(
                    content.groups.setdefault((name, material), len(content.groups))
                )
        except ValueError:
            raise KinesicError(
                f"Line {number}, {quote(f'{kind} {rest}')}, is not valid OBJ. Export it again."
            ) from None
        if kind == "o":
            name = rest
        elif kind == "usemtl":
            material = rest
        elif kind == "mtllib":
            content.libraries |= dict.fromkeys(re.split(r"(?i)(?<=\.mtl)\s+", rest))
            require_few(MTL_files=len(content.libraries))
    return content


def _corner(word: str, lists: list[list[list[float]]]) -> list[int]:
    corner = [-1, -1, -1]
    for slot, part in enumerate(word.split("/")[:3]):
        if slot == 0 or part.strip("0"):
            index = int(part)
            corner[slot] = index - 1 if index >= 0 else len(lists[slot]) + index
            if not 0 <= corner[slot] < 2**31:
                raise ValueError
    return corner


def _read_library(name: str, materials: Materials) -> Iterator[tuple[str, int]]:
    path = materials.find(name)
    described: dict[str, dict[str, str]] = {}
    current: dict[str, str] = {}
    for _, kind, rest in _statements(read_text(path) if path else ""):
        if kind == "newmtl":
            current = described.setdefault(rest, {})
            require_few(materials=len(described))
        current[kind] = rest
    if path and not described:
        materials.notes.append(f"{quote(name, 200)} has no materials. Export it again.")
    for material, lines in described.items():
        try:
            colour, glow = (
                (_numbers(lines.get(k) or d) * 3)[:3] for k, d in (("kd", "0.8"), ("ke", "0"))
            )
            (opacity,), (clear,), (shine,) = (
                _numbers(lines.get(k) or d)[:1] for k, d in (("d", "1"), ("tr", "0"), ("ns", "40"))
            )
        except ValueError:
            raise KinesicError(
                f"The material {quote(material)} in {quote(name)} has an unreadable number. "
                "Export it again."
            ) from None
        opacity = opacity if "d" in lines else 1 - clear
        maps = {role: _MAP_OPTIONS.sub("", lines[k], 1) for k, role in _MAPS.items() if k in lines}
        roughness = 1 - (max(shine, 0) / 1000) ** 0.5
        yield material, materials.add(material, [*colour, opacity], glow, roughness, maps)
