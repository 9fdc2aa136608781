"""Reading a clip from a file of any kind."""

import os

from .disk import read_text
from .document import Document, parse
from .files.kinds import has_reader, split_animation


def load(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    animation: str | None = None,
    skeleton: str | os.PathLike[str] | None = None,
) -> Document:
    """Read a clip from JSON in a `format`, or from BVH, glTF, GLB, VRMA, FBX or Unity's .anim.

    Of a file's several animations, `animation` or a path such as "hero.glb#Walk" chooses one.
    `skeleton` is the character that a .anim was made for.
    """
    path, named = split_animation(path)
    if has_reader(path):
        from .files.imported import import_clip

        return import_clip(path, named or animation, skeleton=skeleton)
    return parse(read_text(path), format)
