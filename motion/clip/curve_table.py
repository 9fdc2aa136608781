"""`CurveTable`: named curves as the rows of one array, since a face has dozens of them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Indices


class CurveTable(Mapping[str, Floats]):
    def __init__(self, names: tuple[str, ...], rows: Floats) -> None:
        """`rows` is (names, frames)."""
        self.names, self.rows = names, rows

    @classmethod
    def of(cls, curves: Mapping[str, Floats], frames: int) -> "CurveTable":
        if type(curves) is CurveTable and curves.rows.shape[1] == frames:
            return curves
        for name, values in curves.items():
            if values.shape != (frames,):
                raise ValueError(f"{name} needs one value for each of {frames} frames.")
        return cls(tuple(curves), np.array([*curves.values()], float).reshape(len(curves), frames))

    def __getitem__(self, name: str) -> Floats:
        return self.rows[_places(self.names)[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def during(self, frames: slice | Indices) -> "CurveTable":
        return CurveTable(self.names, self.rows[:, frames])

    def rows_of(self, names: tuple[str, ...]) -> Floats:
        """Return any curves as (names, frames). Those that it lacks are 0."""
        if names == self.names:
            return self.rows
        rows, (theirs, ours) = (
            np.zeros((len(names), self.rows.shape[1])),
            _shared(names, self.names),
        )
        rows[theirs] = self.rows[ours]
        return rows


def aligned(tables: Sequence[CurveTable]) -> tuple[tuple[str, ...], list[Floats]]:
    """Return all the names of some tables, and each one's rows for them."""
    names = tables[0].names
    if any(table.names != names for table in tables):
        names = tuple(dict.fromkeys(name for table in tables for name in table.names))
    return names, [table.rows_of(names) for table in tables]


@lru_cache(maxsize=256)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}


@lru_cache(maxsize=256)
def _shared(some: tuple[str, ...], others: tuple[str, ...]) -> Indices:
    """Return the places of the names that both have, among the first and the second: (2, n)."""
    places = _places(others)
    pairs = [(place, places[name]) for place, name in enumerate(some) if name in places]
    return np.array(pairs, np.intp).reshape(-1, 2).T
