import numpy as np

from kinesic.motion.library import Library
from support.motion_files import as_text, brief, stick_figure
from support.skeletons import bvh_text

EXAMPLES = 40


def seeds():
    figure = stick_figure()
    return [figure.to_bytes(), as_text(figure).encode(), brief(bvh_text).encode()]


def read(data, folder):
    (folder / ("walk.bvh" if b"ROOT" in data[:100] else "walk.glb")).write_bytes(data)
    for gesture in Library([folder]):
        if not gesture.built_in:
            assert np.isfinite(gesture.perform(count=2, size=1.2).clip().rotations).all()
            assert np.isfinite(gesture.loop().root).all()
