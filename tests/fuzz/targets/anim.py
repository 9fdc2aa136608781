"""Unity's clips, alone and on the character that they were made for."""

from functools import cache, partial

from support.motion_files import brief, use
from support.skeletons import anim_text, bvh_text

EXAMPLES = 25


def seeds():
    writers = anim_text, partial(anim_text, euler=True)
    return [brief(writer, "vrm").encode() for writer in writers]


@cache
def _skeleton():
    return brief(bvh_text, "vrm").encode()


def read(data, folder):
    (folder / "hero.bvh").write_bytes(_skeleton())
    use(folder / "a.anim", data, skeleton=folder / "hero.bvh" if len(data) % 3 == 0 else None)
