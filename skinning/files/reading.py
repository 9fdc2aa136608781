"""Opening a user's mesh, and finding the skeleton that it may have."""

from pathlib import Path

from ...motion.errors import KinesicError, quote
from ...motion.files.gltf.document import open_gltf
from ...motion.files.gltf.skins import skins_of
from ...motion.files.kinds import mapping_beside
from ...motion.rigs.bone_map import BoneMap, map_bones
from ...motion.rigs.overrides import read_overrides
from ..scene import Scene, read_scene
from .fbx import read_fbx_scene
from .obj import read_obj


def _read_gltf(path: Path) -> Scene:
    return read_scene(open_gltf(path))


_READERS = {".obj": read_obj, ".fbx": read_fbx_scene} | dict.fromkeys(
    (".glb", ".gltf", ".vrm"), _read_gltf
)


def open_scene(path: Path) -> Scene:
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise KinesicError(
            f"Cannot tell what {quote(path, 200)} is. Its name must end in {', '.join(_READERS)}."
        )
    return reader(path)


def own_humanoid(scene: Scene, path: Path) -> BoneMap | None:
    """Return the file's skeleton, or None for a bare mesh. A skin that is no humanoid's fails."""
    overrides = read_overrides(mapping) if (mapping := mapping_beside(path)) else None
    try:
        return map_bones(scene.gltf.skeleton, overrides, skins=skins_of(scene.gltf))
    except KinesicError as error:
        if scene.gltf.document.get("skins"):
            raise KinesicError(f"{error} Or replace it: kinesic skin --new-skeleton.") from None
        return None
