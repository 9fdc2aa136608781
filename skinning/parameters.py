"""Trained networks on disk: named arrays in an `.npz` file, readable without PyTorch."""

import io
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ..motion.arrays import Floats
from ..motion.disk import write_whole
from ..motion.errors import KinesicError, quote
from .archives import read_archive

Parameters: TypeAlias = dict[str, Floats]

VERSION = 1
MAX_BYTES = 16 * 2**20
SHIPPED = Path(__file__).parent / "assets"


def load_parameters(name: str, folder: Path | None = None) -> Parameters:
    """Return "joints", "weights" or "skeleton": the shipped network, or that in `folder`."""
    shipped = _shipped(name)
    # A folder of networks need not have a "skeleton".
    if folder is None or (name == "skeleton" and not (folder / f"{name}.npz").exists()):
        return shipped
    theirs = _read(folder / f"{name}.npz")
    if {k: v.shape for k, v in theirs.items()} != {k: v.shape for k, v in shipped.items()}:
        raise KinesicError(f"{folder / name}.npz holds another network. Run skin-train again.")
    return theirs


def save_parameters(path: Path, parameters: Parameters) -> None:
    halves = {name: array.astype(np.float16) for name, array in parameters.items()}
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, version=np.array(VERSION), **halves)
    write_whole(path, content.getvalue())


@lru_cache
def _shipped(name: str) -> Parameters:
    return _read(SHIPPED / f"{name}.npz")


def _read(path: Path) -> Parameters:
    try:
        arrays = read_archive(path, MAX_BYTES)
    except ValueError as error:
        raise KinesicError(
            f"Cannot read the network {path}: {quote(error, 100)}. Run skin-train again."
        ) from None
    if not np.array_equal(arrays.pop("version", 0), VERSION):
        raise KinesicError(f"{path} is from another version of kinesic. Run skin-train again.")
    return arrays
