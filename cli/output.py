"""The options that say whom a clip is for, and how it is written."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..motion import Document, KinesicError, save
from ..motion.disk import read_bytes, require_writable
from ..motion.files.export import extension_of, require_options
from .options import add_character, add_polish

if TYPE_CHECKING:
    from ..motion.rigs.character import Character


def add_output(parser: argparse.ArgumentParser, *, polish: bool = True) -> None:
    add_character(parser)
    parser.add_argument(
        "--fps",
        type=float,
        metavar="N",
        help="frames a second (default: the clip's own; JSON's is 30)",
    )
    parser.add_argument(
        "--in-place", action="store_true", help="take out the travel (default: root motion)"
    )
    if polish:
        add_polish(parser)


def check_output(options: argparse.Namespace, path: Path, to: str | None = None) -> None:
    """Fail now if `write_output` is sure to fail later."""
    require_options(extension_of(path), to, options.fps, options.in_place)
    require_writable(path)
    character = options.character and Path(options.character).resolve()
    if character != path.resolve() and _is_someones_model(path):
        raise KinesicError(
            f"{path} holds a model that kinesic did not animate, which would be lost. To add the "
            f"motion to it, give --character {path} too. Otherwise choose another name."
        )


def _is_someones_model(path: Path) -> bool:
    if path.suffix.lower() != ".glb" or not path.is_file():
        return False
    from ..motion.files.gltf.container import last_added, unwrap
    from ..motion.files.gltf.document import MAX_BYTES

    try:
        document, _ = unwrap(read_bytes(path, MAX_BYTES))
    except KinesicError:
        return False
    return bool(document.get("meshes")) and last_added(document) is None


def write_output(
    options: argparse.Namespace,
    documents: list[Document],
    path: Path,
    character: "Character | None",
    to: str | None = None,
) -> None:
    save(
        documents,
        path,
        to,
        polish=options.polish,
        character=character,
        fps=options.fps,
        in_place=options.in_place,
    )
