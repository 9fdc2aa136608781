"""Reading an `.npz` file that may be damaged, or may claim to hold far more than it does."""

import io
import warnings
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from ..motion.arrays import Floats
from ..motion.disk import read_bytes


def read_archive(path: Path, limit: int) -> dict[str, Floats]:
    """Return the arrays of numbers, as 32-bit floats, if all unpack to at most `limit` bytes.

    Any fault in the content is a `ValueError`.
    """
    content = io.BytesIO(read_bytes(path, limit))
    try:
        with warnings.catch_warnings(action="error"), ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise ValueError(f"it unpacks to over {limit // 2**20} MiB, the limit")
            stored = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
            arrays = {k: v.astype(np.float32) for k, v in stored.items() if v.dtype.kind in "fiu"}
    except Exception as error:  # zipfile, zlib and NumPy's parser raise a dozen kinds between them.
        raise ValueError(error) from None
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("a number in it is not finite")
    return arrays
