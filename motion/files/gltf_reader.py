"""Opening GLB, glTF, VRM and VRM Animation: the JSON untouched, its arrays, and its node tree."""

import base64
import json
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from .. import rotations as rot
from ..arrays import Floats, length
from ..body.skeleton import BONE
from ..errors import KinesicError, quote
from ..rigs.armature import Armature, require_few_nodes, require_finite
from .disk import decode, read_bytes

MAX_BYTES = 512 * 2**20
_MOST_UNBACKED = 2**22
"""How many numbers an accessor may claim without storing them."""

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_VRM0_THUMB = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


@contextmanager
def well_formed(part: str) -> Iterator[None]:
    """Report JSON that lacks a field, or has one of the wrong type, as a damaged file."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else quote(error, 100)
        raise KinesicError(
            f"The file's {part} is not valid glTF ({cause}). Export it again."
        ) from None


@dataclass(frozen=True, eq=False)
class Gltf:
    """Make one with `open_gltf` or `parse_gltf`. Buffers are read when they are first needed."""

    document: dict[str, Any]
    """The JSON as it came."""
    binary: bytes | None
    """A GLB's own buffer."""
    folder: Path | None
    """Where its external files are."""
    _buffers: dict[int, bytes] = field(default_factory=dict, repr=False)

    @property
    def format(self) -> str:
        """One of "vrma", "vrm", "glb" and "gltf"."""
        if self.extension("VRMC_vrm_animation"):
            return "vrma"
        if self.extension("VRMC_vrm") or self.extension("VRM"):
            return "vrm"
        return "gltf" if self.binary is None else "glb"

    def extension(self, name: str) -> dict[str, Any]:
        """Return one of the document's extensions, or an empty object."""
        with well_formed("list of extensions"):
            return dict(self.document.get("extensions", {}).get(name) or {})

    def item(self, kind: str, index: Any) -> dict[str, Any]:
        """Return an entry of one of the document's lists, such as "nodes"."""
        items = self.document.get(kind)
        listed = isinstance(items, list) and type(index) is int and 0 <= index < len(items)
        if not (items and listed and isinstance(items[index], dict)):
            raise KinesicError(
                f"The file refers to {kind}[{quote(index)[1:-1]}], which it lacks. Export it again."
            )
        return items[index]

    def resource(self, uri: str) -> bytes:
        """Return what a buffer's or an image's URI holds. Files must be inside `folder`."""
        if uri[:5].lower() == "data:":
            header, _, content = uri.partition(",")
            with well_formed("embedded data"):
                raw = unquote_to_bytes(content)
                return base64.b64decode(raw + b"==") if header.endswith("base64") else raw
        name = unquote(uri).replace("\\", "/")
        if self.folder and ":" not in name and "\0" not in name and not name.startswith("/"):
            with well_formed("name for an external file"):
                path = Path(os.path.realpath(self.folder / name))
            if path.is_relative_to(self.folder):
                if not os.path.isfile(path):  # noqa: PTH113
                    raise KinesicError(
                        f"The file needs {quote(name, 200)}, which is not beside it. Copy it there."
                    )
                return read_bytes(path, MAX_BYTES)
        raise KinesicError(
            f"The file refers to {quote(uri, 200)}, which is outside its own folder. Move that "
            "beside it and correct the name, or export one .glb."
        )

    def buffer(self, index: int) -> bytes:
        uri = self.item("buffers", index).get("uri")
        if index not in self._buffers:
            own = self.binary if index == 0 else None
            self._buffers[index] = self.resource(uri) if isinstance(uri, str) else own or b""
        return self._buffers[index]

    def accessor(self, index: int) -> NDArray[Any]:
        """Return an accessor's values: (n,), (n, 2..4), or (n, 4, 4) to turn column vectors.

        Floats and normalised integers come as float64, and other integers as they are stored.
        """
        accessor = self.item("accessors", index)
        with well_formed(f"accessors[{index}]"):
            component = np.dtype(_COMPONENTS[accessor["componentType"]])
            count, width = _whole(accessor["count"]), _WIDTHS[accessor["type"]]
            if "bufferView" in accessor:
                values = self._rows(accessor, component, count, width)
            elif count * width <= _MOST_UNBACKED:
                values = np.zeros((count, width), component)
            else:
                raise ValueError(f"it claims {count} values and stores none")
            if sparse := accessor.get("sparse"):
                changed, where = _whole(sparse["count"]), sparse["indices"]
                rows = self._rows(where, np.dtype(_COMPONENTS[where["componentType"]]), changed, 1)
                values[rows[:, 0]] = self._rows(sparse["values"], component, changed, width)
        if component.kind == "f":
            with np.errstate(invalid="ignore"):
                values = values.astype(float)
        elif accessor.get("normalized"):
            values = np.maximum(values / np.iinfo(component.name).max, -1.0)
        if width == 16:
            return values.reshape(-1, 4, 4).swapaxes(1, 2)
        return values[:, 0] if width == 1 else values

    @cached_property
    def armature(self) -> Armature:
        with well_formed("node tree"):
            nodes = self.document.get("nodes", [])
            require_few_nodes(len(nodes))
            parents = np.full(len(nodes), -1)
            for index, node in enumerate(nodes):
                for child in node.get("children", []):
                    self.item("nodes", child)
                    parents[child] = index
            rest = np.array([_transform(node) for node in nodes]).reshape(-1, 10)
            skinned = [n for skin in self.document.get("skins", []) for n in skin["joints"]]
            return Armature(
                tuple(str(node.get("name") or "") for node in nodes),
                parents,
                rest[:, :3],
                rot.normalise(rest[:, 3:7]),
                rest[:, 7:],
                np.isin(np.arange(len(nodes)), skinned) if skinned else np.full(len(nodes), True),
                self._declared_bones(),
                unit=1.0,
            )

    def _declared_bones(self) -> dict[str, int]:
        if table := (self.extension("VRMC_vrm") or self.extension("VRMC_vrm_animation")):
            bones = table.get("humanoid", {}).get("humanBones", {})
        else:
            listed = self.extension("VRM").get("humanoid", {}).get("humanBones", [])
            bones = {str(entry.get("bone")): entry for entry in listed}
        if any("ThumbIntermediate" in name for name in bones) or self.extension("VRM"):
            bones = {_as_in_vrm1(name): entry for name, entry in bones.items()}
        nodes = {name: bones[name].get("node", -1) for name in BONE if name in bones}
        count = len(self.document.get("nodes", []))
        return {name: n for name, n in nodes.items() if type(n) is int and 0 <= n < count}

    def _rows(
        self, at: dict[str, Any], component: np.dtype, count: int, width: int
    ) -> NDArray[Any]:
        view = self.item("bufferViews", at["bufferView"])
        if any(name in view.get("extensions", {}) for name in _MESHOPT):
            raise KinesicError(
                "The data needed here is compressed with meshopt. Export the file without that, or "
                "unpack it with `gltf-transform copy IN OUT`."
            )
        start, size = _whole(view.get("byteOffset", 0)), _whole(view["byteLength"])
        content = memoryview(self.buffer(view["buffer"]))[start : start + size]
        row, offset = component.itemsize * width, _whole(at.get("byteOffset", 0))
        stride = _whole(view.get("byteStride") or row)
        if stride < row or offset + stride * (count - 1) + row > len(content):
            raise ValueError(f"its {count} values reach past the end of their data")
        strides = (stride, component.itemsize)
        return np.ndarray((count, width), component, content, offset, strides).copy()


def open_gltf(path: str | os.PathLike[str]) -> Gltf:
    """Open a .glb, .gltf, .vrm or .vrma."""
    return parse_gltf(read_bytes(path, MAX_BYTES), Path(path).resolve().parent)


def parse_gltf(raw: bytes, folder: Path | None = None) -> Gltf:
    """Read binary or text glTF. Without its resolved `folder`, it can have no external files."""
    text, binary = _chunks(raw) if raw[:4] == b"glTF" else (raw, None)
    try:
        document = json.loads(decode(text).rstrip("\0"))
    except (ValueError, RecursionError):
        document = None
    if not (isinstance(document, dict) and isinstance(document.get("asset"), dict)):
        raise KinesicError("The file is not glTF, or is cut short. Export it again as glTF 2.0.")
    if str(document["asset"].get("version")).startswith("1"):
        raise KinesicError("The file is glTF 1. Export it again as glTF 2.0.")
    return Gltf(document, binary, folder)


def _chunks(raw: bytes) -> tuple[bytes, bytes]:
    if raw[4:8] == b"\1\0\0\0":
        raise KinesicError("The file is glTF 1. Export it again as glTF 2.0.")
    chunks: list[tuple[bytes, bytes]] = []
    offset = 12
    while offset + 8 <= len(raw) and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", raw, offset)
        offset += 8 + size
        if offset > len(raw):
            raise KinesicError("The file is cut short. Copy or export it again.")
        chunks.append((kind, raw[offset - size : offset]))
    return dict(chunks).get(b"JSON", b""), dict(chunks).get(b"BIN\0", b"")


def _whole(value: Any) -> int:
    if int(value) != value or value < 0:
        raise ValueError(f"{value} is no count")
    return int(value)


def _transform(node: dict[str, Any]) -> Floats:
    """Return a node's translation, rotation and scale, end to end: (10,)."""
    if "matrix" not in node:
        defaults = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
        parts = [np.array(node.get(k, v), float).reshape(len(v)) for k, v in defaults.items()]
        require_finite(parts, "The skeleton")
        return np.concatenate(parts)
    matrix = np.array(node["matrix"], float).reshape(4, 4).T
    require_finite([matrix], "The skeleton")
    scale = length(matrix[:3, :3].T) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1, 1, 1)
    rotation = rot.from_matrix(matrix[:3, :3] / np.where(scale == 0, 1.0, scale))
    return np.concatenate([matrix[:3, 3], rotation, scale])


def _as_in_vrm1(bone: str) -> str:
    side, thumb, joint = bone.partition("Thumb")
    return side + _VRM0_THUMB.get(thumb + joint, thumb + joint)
