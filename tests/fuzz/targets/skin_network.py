import io
from zipfile import ZipFile

import numpy as np

from kinesic.skinning.parameters import SHIPPED, load_parameters

EXAMPLES = 40
NETWORK = SHIPPED / "weights.npz"


def seeds():
    with ZipFile(NETWORK) as archive:
        return [NETWORK.read_bytes(), archive.read("head.weight.npy")]


def read(data, folder):
    """The data is the whole archive, or else one array in it, under a sound checksum."""
    if not data.startswith(b"PK"):
        with ZipFile(NETWORK) as sound, ZipFile(content := io.BytesIO(), "w") as archive:
            for name in sound.namelist():
                archive.writestr(name, data if name == "head.weight.npy" else sound.read(name))
        data = content.getvalue()
    (folder / "weights.npz").write_bytes(data)
    assert all(np.isfinite(array).all() for array in load_parameters("weights", folder).values())
