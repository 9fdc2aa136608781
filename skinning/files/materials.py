"""Turning the materials and textures of OBJ and FBX into glTF."""

import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from ...motion.disk import read_bytes
from ...motion.errors import quote
from ...motion.files.gltf.builder import GlbBuilder
from ...motion.files.gltf.document import MAX_BYTES, require_few_bytes
from ..limits import require_few

_PICTURES = ("PNG", "JPEG", "BMP", "DDS", "GIF", "PSD", "TIFF", "WEBP", "TGA")


class Materials:
    """Adds materials to a document, with the textures that can be found in the mesh's folder."""

    def __init__(self, builder: GlbBuilder, folder: Path) -> None:
        self.notes: list[str] = []
        self._builder, self._folder = builder, folder.resolve()
        self._textures: dict[Path | bytes, int | None] = {}
        self._spent = 0

    def add(
        self,
        name: str,
        colour: list[float],
        glow: list[float],
        roughness: float,
        maps: Mapping[str, str | bytes],
    ) -> int:
        """`colour` is RGBA. `maps` has a path or content for "colour", "normal" or "glow"."""
        require_few(materials=len(self._builder.document.get("materials", [])) + 1)
        found = {
            role: {"index": index}
            for role, source in maps.items()
            if source and (index := self._texture(source)) is not None
        }
        colour, glow, (roughness,) = (
            np.nan_to_num(values).clip(0, 1).tolist() for values in (colour, glow, [roughness])
        )
        surface = {"baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": roughness}
        material = {"name": name, "pbrMetallicRoughness": surface, "emissiveFactor": glow}
        if "colour" in found:
            surface |= {
                "baseColorTexture": found["colour"],
                "baseColorFactor": [1, 1, 1, colour[3]],
            }
        if "glow" in found:
            material |= {"emissiveTexture": found["glow"], "emissiveFactor": [1, 1, 1]}
        if "normal" in found:
            material["normalTexture"] = found["normal"]
        if colour[3] < 1 or maps.get("opacity"):
            material["alphaMode"] = "BLEND"
        return self._builder.add("materials", material)

    def find(self, name: str) -> Path | None:
        """Find a file that the mesh names, in any letter case, but never outside its folder."""
        parts = PurePosixPath(name.strip('"').replace("\\", "/")).parts
        tails = [parts[start:] for start in range(len(parts))][-8:]
        for tail in (*tails, ("textures", *parts[-1:])):
            path: Path | None = self._folder
            for part in tail:
                entries = sorted(path.glob("*")) if path else []
                matches = [entry for entry in entries if entry.name.lower() == part.lower()]
                path = min(matches, key=lambda entry: entry.name != part, default=None)
            if (
                path
                and path.is_file()
                and Path(os.path.realpath(path)).is_relative_to(self._folder)
            ):
                return path
        self.notes.append(
            f"{quote(name, 200)} is not in the mesh's folder. Copy it there to keep it."
        )
        return None

    def _texture(self, source: str | bytes) -> int | None:
        found = source if isinstance(source, bytes) else self.find(source)
        if isinstance(found, Path) and found not in self._textures:
            self._textures[found] = self._embed(read_bytes(found, MAX_BYTES), quote(found.name))
        elif isinstance(found, bytes) and found not in self._textures:
            self._textures[found] = self._embed(found, "An embedded texture")
        return self._textures[found] if found else None

    def _embed(self, content: bytes, label: str) -> int | None:
        """glTF takes PNG and JPEG as they are; anything else becomes PNG."""
        try:
            with (
                warnings.catch_warnings(action="error"),
                Image.open(io.BytesIO(content), formats=_PICTURES) as image,
            ):
                kind = "jpeg" if image.format == "JPEG" else "png"
                if image.format not in ("JPEG", "PNG"):
                    self._spend(4 * image.width * image.height)
                    image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
                    content = converted.getvalue()
        except (OSError, ValueError, NotImplementedError, Warning, Image.DecompressionBombError):
            self.notes.append(f"{label} is no picture that can be read. Save it as PNG to keep it.")
            return None
        self._spend(len(content))
        view = {"bufferView": self._builder.view(content), "mimeType": f"image/{kind}"}
        return self._builder.add("textures", {"source": self._builder.add("images", view)})

    def _spend(self, size: int) -> None:
        self._spent += size
        require_few_bytes(self._spent)
