"""Where a page finds three.js: on a CDN at a pinned version, or copied from the user's folder."""

import base64
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from ...motion.disk import decode
from ...motion.errors import KinesicError

VERSION = "0.188.0"
CDN = f"https://cdn.jsdelivr.net/npm/three@{VERSION}/"

_CORE, _ADDONS = "build/three.module.js", "examples/jsm/"
_DECODERS = {
    "EXT_meshopt_compression": "libs/meshopt_decoder.module.js",
    "KHR_meshopt_compression": "libs/meshopt_decoder.module.js",
    "KHR_draco_mesh_compression": "loaders/DRACOLoader.js",
}
_IMPORT = re.compile(r"""^((?:import|export|\}) .*?from )['"](\.[^'"]+)['"]""", re.MULTILINE)
_BESIDE = re.compile(r"""new URL\(\s*['"](\.[^'"]+)['"],\s*import\.meta\.url\s*\)""")


def modules_for(extensions: Iterable[str]) -> list[str]:
    """Return the modules that a page imports to draw a GLB that uses these extensions."""
    decoders = sorted({_DECODERS[name] for name in extensions if name in _DECODERS})
    return ["three", *(f"three/{_ADDONS}{name}" for name in ["loaders/GLTFLoader.js", *decoders])]


def import_map(modules: Iterable[str], folder: Path | None) -> dict[str, str]:
    """Return the import map: each module's URL, on the CDN or as a `data:` URL.

    A page opened from disk may not import other files, so a folder's go inside it.
    """
    if folder is None:
        return {"three": CDN + _CORE, "three/": CDN}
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
        add(module)
    return addresses


def _inline(content: bytes) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(content).decode()}"
