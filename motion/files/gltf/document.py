"""Opening GLB, glTF, VRM and VRM Animation: its JSON, its arrays, and its node tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import rotations as rot
from ...arrays import Floats, length
from ...disk import read_bytes
from ...errors import KinesicError, quote
from ...rigs.limits import require_few_nodes, require_finite
from ...rigs.skeleton import Skeleton
from .container import is_thing, unwrap
from .uris import embedded, external, is_embedded
from .vrm import ANIMATION, declared_bones

MAX_BYTES = 512 * 2**20
"""For the file, and again for all its external files together."""
MAX_UNSTORED = 4_000_000
"""How many numbers an accessor may claim without storing them."""

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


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
    """The JSON as it came, but that whole numbers are all `int`."""
    binary: bytes | None
    """A GLB's own buffer."""
    folder: Path | None
    """Where its external files are."""
    _buffers: dict[int, bytes] = field(default_factory=dict, repr=False)
    _files: dict[Path, bytes] = field(default_factory=dict, repr=False)

    @property
    def format(self) -> str:
        """One of "vrma", "vrm", "glb" and "gltf"."""
        if self.extension(ANIMATION):
            return "vrma"
        if self.extension("VRMC_vrm") or self.extension("VRM"):
            return "vrm"
        return "gltf" if self.binary is None else "glb"

    @property
    def has_external_files(self) -> bool:
        """Whether it names a buffer or an image that is not inside it."""
        lists = (self.document.get(kind) for kind in ("buffers", "images"))
        items = (item for each in lists if isinstance(each, list) for item in each)
        uris = (item.get("uri") for item in items if isinstance(item, dict))
        return any(isinstance(uri, str) and not is_embedded(uri) for uri in uris)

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
        with well_formed(f"URI {quote(uri, 40)}"):
            if is_embedded(uri):
                return embedded(uri)
            path = external(uri, self.folder)
        if path not in self._files:
            require_few_bytes(sum(map(len, self._files.values())) + path.stat().st_size)
            self._files[path] = read_bytes(path, MAX_BYTES)
        return self._files[path]

    def buffer(self, index: int) -> bytes:
        uri = self.item("buffers", index).get("uri")
        if index not in self._buffers:
            own = self.binary if index == 0 else None
            self._buffers[index] = self.resource(uri) if isinstance(uri, str) else own or b""
        return self._buffers[index]

    def shown(self) -> list[int]:
        """Return the nodes of the scene that the file shows, or all of them if it has no scene."""
        if not self.document.get("scenes"):
            return self.skeleton.order
        roots = set(self.item("scenes", self.document.get("scene", 0)).get("nodes", []))
        return sorted({node for root in roots for node in self.skeleton.subtree(root)})

    def count(self, accessor: Any) -> int:
        """Return how many values an accessor claims, without reading them."""
        with well_formed(f"accessors[{accessor}]"):
            return _whole(self.item("accessors", accessor)["count"])

    def accessor(self, index: int) -> NDArray[Any]:
        """Return an accessor's values: (n,), (n, 2..4), or (n, 4, 4) to turn column vectors.

        Floats and normalised integers come as float64, and other integers as they are stored.
        """
        accessor = self.item("accessors", index)
        with well_formed(f"accessors[{index}]"):
            component = np.dtype(_COMPONENTS[accessor["componentType"]])
            count, width = self.count(index), _WIDTHS[accessor["type"]]
            if "bufferView" in accessor:
                values = self._rows(accessor, component, count, width)
            elif count * width <= MAX_UNSTORED:
                values = np.zeros((count, width), component)
            else:
                raise ValueError(f"it claims {count} values and stores none")
            if sparse := accessor.get("sparse"):
                changed, where = _whole(sparse["count"]), sparse["indices"]
                kind = np.dtype(_COMPONENTS[where["componentType"]])
                if kind.kind != "u" or changed > count:
                    raise ValueError("its sparse indices do not fit it")
                rows = self._rows(where, kind, changed, 1)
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
    def skeleton(self) -> Skeleton:
        with well_formed("node tree"):
            nodes = self.document.get("nodes", [])
            require_few_nodes(len(nodes))
            parents = np.full(len(nodes), -1)
            for index, node in enumerate(nodes):
                for child in node.get("children", []):
                    self.item("nodes", child)
                    if parents[child] not in (-1, index):
                        raise ValueError(f"nodes[{child}] has two parents")
                    parents[child] = index
            # A prop is no part of the body. Under a hand, it would be taken for the fingertips.
            parents[[index for index, node in enumerate(nodes) if is_thing(node)]] = -1
            rest = np.array([_transform(node) for node in nodes]).reshape(-1, 10)
            skinned = [n for skin in self.document.get("skins", []) for n in skin["joints"]]
            for joint in set(skinned):
                self.item("nodes", joint)
            return Skeleton(
                tuple(str(node.get("name") or "") for node in nodes),
                parents,
                rest[:, :3],
                rot.normalise(rest[:, 3:7]),
                rest[:, 7:],
                np.isin(np.arange(len(nodes)), skinned) if skinned else np.full(len(nodes), True),
                declared_bones(self.extension, len(nodes)),
                unit=1.0,
            )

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
    return Gltf(*unwrap(raw), folder)


def require_few_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise KinesicError(
            f"The file's buffers and images are over the limit of {MAX_BYTES // 2**20} MiB in all. "
            "Export it with smaller textures or fewer animations."
        )


def _whole(value: Any) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(f"{value} is no count")
    return value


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
