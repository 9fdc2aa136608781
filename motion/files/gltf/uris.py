"""What a glTF's URIs lead to: data in the URI itself, or a file inside the glTF's own folder."""

import base64
import os
import unicodedata
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from ...errors import KinesicError, quote


def is_embedded(uri: str) -> bool:
    return uri.lstrip()[:5].lower() == "data:"


def embedded(uri: str) -> bytes:
    """Return the content of a data URI. Damaged base64 raises ValueError."""
    header, _, content = uri.partition(",")
    raw = unquote_to_bytes(content) if "%" in content else content.encode()
    return base64.b64decode(raw + b"==") if header.lower().endswith("base64") else raw


def external(uri: str, folder: Path | None) -> Path:
    """Return the regular file that a URI names, with every link followed, inside `folder`."""
    name = unquote(uri.strip()).replace("\\", "/")
    if folder and ":" not in name and "\0" not in name and not name.startswith("/"):
        written = Path(os.path.normpath(folder / os.fsdecode(name.encode())))
        if written.is_relative_to(folder):
            path = Path(os.path.realpath(_as_stored(written, folder)))
            if path.is_relative_to(folder):
                if os.path.isfile(path):  # noqa: PTH113
                    return path
                raise KinesicError(
                    f"The file needs {quote(name, 200)}, which is not beside it. Copy it there."
                )
    raise KinesicError(
        f"The file refers to {quote(uri, 200)}, which is outside its own folder. Move that beside "
        "it and correct the name, or export one .glb."
    )


def _as_stored(path: Path, folder: Path) -> Path:
    """Find a name as Windows and macOS do, where letter case and an accent's form do not count."""
    if os.path.lexists(path):
        return path
    found = folder
    for part in path.relative_to(folder).parts:
        try:
            alike = [other for other in found.iterdir() if _folded(other.name) == _folded(part)]
        except OSError:
            return path
        if len(alike) != 1:
            return path
        found = alike[0]
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
