"""The file that each body has of creatures, and of itself with appendages."""

import io
from pathlib import Path

import numpy as np

from ...motion.errors import KinesicError
from ..archives import read_archive
from ..figure import Figure
from .creatures import Specimen, creature, with_appendages
from .layout import damaged

PATH = "specimens/{}.npz"
PEOPLE, CREATURES = 3, 5
_MAX_BYTES, _MOST_JOINTS, _EXTENT = 4 * 2**20, 300, 20


def make_specimens(figure: Figure, seed: int, number: int) -> list[Specimen]:
    random = np.random.default_rng([seed, number, 1])
    people = [with_appendages(figure, random) for _ in range(PEOPLE)]
    return people + [creature(random) for _ in range(CREATURES)]


def specimens_file(specimens: list[Specimen]) -> bytes:
    arrays = {
        f"{index}.{name}": array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
        for index, specimen in enumerate(specimens)
        for name, array in specimen._asdict().items()
    }
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def read_specimens(folder: Path, number: int, figure: Figure) -> list[Specimen]:
    """Return a body's specimens. For a data set that has none, they are made from its `figure`."""
    path = folder / PATH.format(number)
    if not path.parent.exists():
        return make_specimens(figure, 0, number)
    try:
        arrays = read_archive(path, _MAX_BYTES)
        return [
            _checked(*(arrays[f"{index}.{name}"] for name in Specimen._fields))
            for index in range(PEOPLE + CREATURES)
        ]
    except (KinesicError, ValueError, LookupError, TypeError) as error:
        raise damaged(folder, number, error) from None


def _checked(*arrays: np.ndarray) -> Specimen:
    if any(np.abs(array).max() > 2**20 for array in arrays):
        raise ValueError("a number in a specimen is too large")
    vertices, joints = (arrays[index].astype(float) for index in (0, 3))
    triangles, owners, parents = (arrays[index].astype(np.intp) for index in (1, 2, 4))
    sound = (
        vertices.shape[1:] == triangles.shape[1:] == joints.shape[1:] == (3,)
        and (owners.shape, parents.shape) == ((len(vertices),), (len(joints),))
        and 3 <= len(joints) <= _MOST_JOINTS
        and all(0.1 < np.ptp(points) < _EXTENT for points in (vertices, joints))
        and 0 <= triangles.min() <= triangles.max() < len(vertices)
        and 0 <= owners.min() <= owners.max() < len(joints)
        and parents[0] == -1
        and ((parents[1:] >= 0) & (parents[1:] < np.arange(1, len(joints)))).all()
    )
    if not sound:
        raise ValueError("a specimen's mesh and skeleton do not fit")
    return Specimen(vertices, triangles, owners, joints, parents)
