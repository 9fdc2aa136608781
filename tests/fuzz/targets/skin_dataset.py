import io
from functools import cache

import numpy as np

from kinesic.skinning.dataset.layout import PATHS, body_files, read_body, read_split
from kinesic.skinning.poses import extreme_poses
from support.meshes import sound_figure

EXAMPLES = 10
MARKS = {
    b"\nf ": PATHS[2].format(0),
    b"\nskin ": PATHS[3].format(0),
    b"matrices": PATHS[7].format(0),
    b"": "train_final.txt",
}
"""What tells each file that is read from the others."""


@cache
def sound():
    files = body_files(0, sound_figure(), sound_figure(), {"poses": extreme_poses()[:2]})
    with np.load(io.BytesIO(files[MARKS[b"matrices"]])) as stored:
        np.savez(lighter := io.BytesIO(), matrices=stored["matrices"])
    files |= {MARKS[b"matrices"]: lighter.getvalue(), MARKS[b""]: b"0\n"}
    return {name: files[name] for name in MARKS.values()}


def seeds():
    return list(sound().values())


def read(data, folder):
    replaced = next(name for mark, name in MARKS.items() if mark in data)
    for name, content in (sound() | {replaced: data}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    for number in read_split(folder, "train"):
        figure, frames = read_body(folder, number)
        assert np.isfinite(figure.moved(frames[0]).standing().surface.normals).all()
