"""Gathering a glTF's buffers and images into one GLB, without decoding or changing any of them."""

from typing import Any

from .glb import GlbBuilder
from .gltf_reader import Gltf, well_formed

_IMAGE_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"RIFF": "image/webp",
    b"\xabKTX": "image/ktx2",
}


def packed(gltf: Gltf) -> GlbBuilder:
    """Return a builder that holds the whole file. A plain GLB's JSON and bytes stay as they are."""
    with well_formed("list of buffers and images"):
        builder = GlbBuilder(gltf.document)
        document = builder.document
        # A buffer without content is where a meshopt decoder puts what it unpacks.
        kept: list[dict[str, Any]] = [{}]
        moves = []
        for index, buffer in enumerate(document.get("buffers", [])):
            if content := gltf.buffer(index)[: buffer["byteLength"]]:
                moves.append((0, builder.append(content)))
                kept[0] = kept[0] or {k: v for k, v in buffer.items() if k != "uri"}
            else:
                moves.append((len(kept), 0))
                kept.append(buffer)
        document["buffers"] = kept

        for view in document.get("bufferViews", []):
            for user in (view, *view.get("extensions", {}).values()):
                if "buffer" in user:
                    user["buffer"], start = moves[user["buffer"]]
                    if start:
                        user["byteOffset"] = user.get("byteOffset", 0) + start
        for image in document.get("images", []):
            if not image.get("uri", "data:").startswith("data:"):
                content = gltf.resource(image.pop("uri"))
                kinds = (kind for start, kind in _IMAGE_TYPES.items() if content.startswith(start))
                image["mimeType"] = next(kinds, image.get("mimeType", "image/png"))
                image["bufferView"] = builder.view(content)
    return builder
