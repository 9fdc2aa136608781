"""Where a page finds three.js and three-vrm: on a CDN at pinned versions, or in a folder."""

import base64
import json
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from ...motion.disk import decode
from ...motion.errors import KinesicError
from .page import script_hash

VERSION = "0.188.0"
CDN = f"https://cdn.jsdelivr.net/npm/three@{VERSION}/"
VRM = "@pixiv/three-vrm"
VRM_VERSION = "3.5.5"
VRM_CDN = CDN.replace(f"three@{VERSION}", f"{VRM}@{VRM_VERSION}")

_VRM_CORE = "lib/three-vrm.module.min.js"
_TOON = {"VRM", "VRMC_materials_mtoon"}
_CORE, _ADDONS = "build/three.module.js", "examples/jsm/"
_DECODERS = {
    "EXT_meshopt_compression": "libs/meshopt_decoder.module.js",
    "KHR_meshopt_compression": "libs/meshopt_decoder.module.js",
    "KHR_draco_mesh_compression": "loaders/DRACOLoader.js",
}
_IMPORT = re.compile(r"""^((?:import|export|\}) .*?from )['"](\.[^'"]+)['"]""", re.MULTILINE)
_BESIDE = re.compile(r"""new URL\(\s*['"](\.[^'"]+)['"],\s*import\.meta\.url\s*\)""")


def modules_for(extensions: Iterable[str], folder: Path | None = None) -> list[str]:
    """Return the modules that a page imports to draw a GLB that uses these extensions.

    `VRM` is left out if the package is not beside three's `folder`.
    """
    used = set(extensions)
    decoders = sorted({_DECODERS[name] for name in used if name in _DECODERS})
    addons = [f"three/{_ADDONS}{name}" for name in ["loaders/GLTFLoader.js", *decoders]]
    toon = used & _TOON and (folder is None or _vrm_beside(folder).is_file())
    return ["three", *addons, *([VRM] if toon else [])]


def importing(modules: Iterable[str], folder: Path | None) -> tuple[str, dict[str, str]]:
    """Return the import map's element, and what `page` must `allow` to load and draw a GLB."""
    imports = json.dumps({"imports": import_map(modules, folder)})
    sources = "data:" if folder else f"{CDN} {VRM_CDN}"
    return f'<script type="importmap">{imports}</script>', {
        "script-src": f"{script_hash(imports)} 'wasm-unsafe-eval' {sources}",
        "connect-src": "data: blob:" + ("" if folder else f" {CDN}"),
        "img-src": "blob:",
        "worker-src": "blob:",
    }


def import_map(modules: Iterable[str], folder: Path | None) -> dict[str, str]:
    """Return the import map: each module's URL, on the CDN or as a `data:` URL.

    A page opened from disk may not import other files, so a folder's go inside it.
    """
    if folder is None:
        return {"three": CDN + _CORE, "three/": CDN, VRM: VRM_CDN + _VRM_CORE}
    addresses: dict[str, str] = {}

    def read(name: str) -> bytes:
        try:
            return (folder / name).read_bytes()
        except OSError:
            raise KinesicError(
                f"{folder} has no {name}. Run `npm install three@{VERSION}`, and name the folder "
                "node_modules/three."
            ) from None

    def add(module: str) -> str:
        name = module.removeprefix("three/") if module != "three" else _CORE

        def beside(relative: str) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))

        if module not in addresses:
            addresses[module] = ""
            code = decode(read(name), folder / name)
            code = _IMPORT.sub(lambda m: f'{m[1]}"{add("three/" + beside(m[2]))}"', code)
            code = _BESIDE.sub(lambda m: f'new URL("{_inline(read(beside(m[1])))}")', code)
            addresses[module] = _inline(code.encode())
        return module

    for module in modules:
        if module == VRM:
            addresses[VRM] = _inline(_vrm_beside(folder).read_bytes())
        else:
            add(module)
    return addresses


def _vrm_beside(folder: Path) -> Path:
    # Links are not followed: pnpm's node_modules/three leads to a folder that has no neighbours.
    return folder.absolute().parent / VRM / _VRM_CORE


def _inline(content: bytes) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(content).decode()}"
