import numpy as np

from kinesic.skinning.joints.corrections import read_joints, write_joints

EXAMPLES = 100


def seeds():
    joints = {"hips": np.array([0, 0.95, 0]), "leftLowerArm": np.array([0.45, 1.4, -0.02])}
    return [write_joints(joints).encode(), b'{"Left_Hand": ["0.7", 1.4, 0]}']


def read(data, folder):
    (folder / "joints.json").write_bytes(data)
    places = np.array(list(read_joints(folder / "joints.json").values()))
    assert places.shape[1] == 3 and np.isfinite(places**2).all()
